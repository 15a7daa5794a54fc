"""Attribute scores that see interactions: MultiSURF (Urbanowicz and others, 2018).

An attribute scores if it differs more between near rows of different classes than between near
rows of one class. Idle attributes blur what is near, so on a wide table the worse half is dropped
and the rest are scored again, as in TuRF.
"""

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.data.encoding import Encoding
from evorules.engine.records import record_type
from evorules.jit import kernel
from evorules.threads import spans

_MAX_ROWS = 2_000
_MAX_CELLS = 2**24
_FEW_ATTRIBUTES = 24
_FARTHEST = np.float32(1)
# So many columns at a time stay in the processor's cache, and Ctrl-C is heard between them.
_COLUMNS_FOR_DISTANCES, _COLUMNS_FOR_SCORES = 32, 512
_PAIR = record_type(row=np.uint16, other=np.uint16, weight=np.float32)


def relief_scores(
    codes: np.ndarray, labels: np.ndarray, encoding: Encoding, seeder: np.random.Generator
) -> np.ndarray:
    n_rows = min(_MAX_ROWS, max(_MAX_CELLS // codes.shape[1], 200))
    if len(codes) > n_rows:
        rows = seeder.choice(len(codes), n_rows, replace=False)
        codes, labels = codes[rows], labels[rows]
    points = _points(codes, encoding)
    scores = _multisurf(points, labels)
    kept = np.arange(len(scores))
    while len(kept) > _FEW_ATTRIBUTES:
        kept = kept[np.argsort(-scores[kept], kind="stable")[: len(kept) // 2]]
        scores[kept] = np.maximum(scores[kept], _multisurf(points[:, kept], labels))
    return scores


def _points(codes: np.ndarray, encoding: Encoding) -> np.ndarray:
    """Cells whose difference, capped at 1, is their distance. A missing number is middling."""
    points = codes.astype(np.float32)
    bins = points[:, encoding.ordered]
    scaled = (bins - FIRST_VALUE) / encoding.bin_ranges()
    points[:, encoding.ordered] = np.where(bins == MISSING, 0.5, scaled)
    return points


def _multisurf(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    n_rows, width = points.shape
    distances = np.zeros((n_rows, n_rows), np.float32)
    for columns in spans(width, _COLUMNS_FOR_DISTANCES):
        _add_distances(np.array(points[:, columns].T, order="C"), distances)
    pairs, scores = np.empty(distances.size, _PAIR), np.zeros(width, np.float32)
    pairs = pairs[: _list_near_pairs(distances, labels, pairs)]
    for columns in spans(width, _COLUMNS_FOR_SCORES):
        _add_scores(np.array(points[:, columns], order="C"), pairs, scores[columns])
    return scores.astype(np.float64) / n_rows


@kernel
def _add_distances(by_column: np.ndarray, distances: np.ndarray) -> None:
    """Between each row and those before it."""
    for row in range(len(distances)):
        for attribute in range(len(by_column)):
            value = by_column[attribute, row]
            for other in range(row):
                distances[row, other] += min(abs(by_column[attribute, other] - value), _FARTHEST)


@kernel
def _list_near_pairs(distances: np.ndarray, labels: np.ndarray, pairs: np.ndarray) -> int:
    """Near is half a standard deviation below a row's mean distance. Returns the count."""
    n_rows, count = len(distances), 0
    for row in range(n_rows):
        total = squares = 0.0
        for other in range(row, n_rows):
            distances[row, other] = distances[other, row]
        for other in range(n_rows):
            total += distances[row, other]
            squares += float(distances[row, other]) ** 2
        mean = total / max(n_rows - 1, 1)
        radius = mean - np.sqrt(max(squares / max(n_rows - 1, 1) - mean**2, 0.0)) / 2
        n_near = n_hits = 0
        for other in range(n_rows):
            is_near = (distances[row, other] < radius) & (other != row)
            pairs[count + n_near].other = other
            n_near += is_near
            n_hits += is_near & (labels[other] == labels[row])
        if 0 < n_hits < n_near:
            for place in range(count, count + n_near):
                pair = pairs[place]
                is_hit = labels[pair.other] == labels[row]
                pair.row, pair.weight = (
                    row,
                    (1 - 2 * is_hit) / (n_hits if is_hit else n_near - n_hits),
                )
            count += n_near
    return count


@kernel
def _add_scores(by_row: np.ndarray, pairs: np.ndarray, scores: np.ndarray) -> None:
    for place in range(len(pairs)):
        row, other, weight = pairs[place].row, pairs[place].other, pairs[place].weight
        for attribute in range(len(scores)):
            difference = abs(by_row[other, attribute] - by_row[row, attribute])
            scores[attribute] += weight * min(difference, _FARTHEST)
