"""Attribute scores that see interactions: MultiSURF (Urbanowicz and others, 2018).

An attribute scores if it differs more between near rows of different classes than between near
rows of one class. Idle attributes blur what is near, so on a wide table the worse half is dropped
and the rest are scored again, as in TuRF.
"""

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.data.encoding import Encoding
from evorules.jit import kernel

_MAX_ROWS = 2_000
_MAX_CELLS = 2**24
_FEW_ATTRIBUTES = 24
# Pairs of cells compared in one call, so that Ctrl-C is heard.
_WORK_AT_A_TIME = 2**29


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
    spans = [max(encoding.attributes[index].n_values - 1, 1) for index in encoding.ordered]
    bins = points[:, encoding.ordered]
    points[:, encoding.ordered] = np.where(bins == MISSING, 0.5, (bins - FIRST_VALUE) / spans)
    return points


def _multisurf(points: np.ndarray, labels: np.ndarray) -> np.ndarray:
    by_row, by_column = np.array(points, order="C"), np.array(points.T, order="C")
    scores, distances = np.zeros(points.shape[1], np.float32), np.empty(len(points), np.float32)
    size = max(_WORK_AT_A_TIME // points.size, 1)
    for start in range(0, len(points), size):
        stop = min(start + size, len(points))
        _add_scores(by_row, by_column, labels, start, stop, distances, scores)
    return scores.astype(np.float64) / len(points)


@kernel
def _add_scores(
    by_row: np.ndarray,
    by_column: np.ndarray,
    labels: np.ndarray,
    start: int,
    stop: int,
    distances: np.ndarray,
    scores: np.ndarray,
) -> None:
    n_rows, width = by_row.shape
    one = np.float32(1)
    for row in range(start, stop):
        for other in range(n_rows):
            distances[other] = 0
        for attribute in range(width):
            value = by_column[attribute, row]
            for other in range(n_rows):
                distances[other] += min(abs(by_column[attribute, other] - value), one)
        total = squares = 0.0
        for other in range(n_rows):
            total += distances[other]
            squares += float(distances[other]) ** 2
        mean = total / max(n_rows - 1, 1)
        radius = mean - np.sqrt(max(squares / max(n_rows - 1, 1) - mean**2, 0.0)) / 2
        distances[row] = np.inf
        n_near = n_hits = 0
        for other in range(n_rows):
            n_near += distances[other] < radius
            n_hits += (distances[other] < radius) & (labels[other] == labels[row])
        if n_hits == 0 or n_hits == n_near:
            continue
        for other in range(n_rows):
            if distances[other] < radius:
                is_hit = labels[other] == labels[row]
                weight = np.float32(-1 / n_hits if is_hit else 1 / (n_near - n_hits))
                for attribute in range(width):
                    difference = abs(by_row[other, attribute] - by_row[row, attribute])
                    scores[attribute] += weight * min(difference, one)
