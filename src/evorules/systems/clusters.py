"""Clustering-based initialisation (Tzima, Psomopoulos and Mitkas): rules from k-means clusters."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN, Attribute
from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition

_MAX_ROWS_OF_A_CLASS = 2_000
_MAX_CELLS = 2**23
_MAX_ONE_HOT = 16
_FOCUSED_CONDITIONS = 4


class Cluster(NamedTuple):
    label: int
    masks: list[int]  # for each attribute: its range of bins, or its commonest value
    contrast: np.ndarray  # for each attribute: how much better that fits it than other classes


def find_clusters(
    codes: np.ndarray,
    labels: np.ndarray,
    encoding: Encoding,
    n_clusters: int,
    seeder: np.random.Generator,
) -> list[Cluster]:
    """Up to `n_clusters` within each class, from a sample of its rows."""
    n_rows = max(min(_MAX_ROWS_OF_A_CLASS, _MAX_CELLS // codes.shape[1]), n_clusters)
    order = seeder.permutation(len(codes))
    shuffled_labels = labels[order]
    clusters = []
    for label in np.unique(labels).tolist():
        rows = codes[order[shuffled_labels == label][:n_rows]]
        rivals = codes[order[shuffled_labels != label][:200]]
        assigned = _k_means(_points(rows, encoding), n_clusters, seeder)
        for cluster in np.unique(assigned):
            clusters.append(_describe(label, rows[assigned == cluster], rivals, encoding))
    return clusters


def rules_from(
    clusters: list[Cluster],
    count: int,
    generality: float,
    focused: bool,
    encoding: Encoding,
    seeder: np.random.Generator,
) -> tuple[list[Condition], list[int]]:
    """`count` rules, from each cluster in turn.

    As published, each attribute is off with probability `generality`. On a wide table such a rule
    matches little but its own cluster, so a `focused` one keeps only a few that tell classes apart.
    """
    attributes, width = encoding.attributes, len(encoding.attributes)
    sources = [clusters[place] for place in np.resize(seeder.permutation(len(clusters)), count)]
    conditions = []
    for cluster in sources:
        draws = seeder.random(width)
        if focused:
            n_kept = seeder.integers(_FOCUSED_CONDITIONS) + 1
            active = np.sort(np.argsort(-np.log1p(-draws) / (cluster.contrast**2 + 1e-9))[:n_kept])
        else:
            # No rule has everything off.
            active = np.flatnonzero((draws > generality) | (draws == draws.max()))
        masks = {a: _widened(cluster.masks[a], attributes[a], seeder) for a in active.tolist()}
        conditions.append({a: mask for a, mask in masks.items() if _excludes(mask, attributes[a])})
    return conditions, [cluster.label for cluster in sources]


def _widened(mask: int, attribute: Attribute, seeder: np.random.Generator) -> int:
    """A nominal attribute also gets each of its values with probability 0.5."""
    if attribute.ordered:
        return mask
    coins = 0
    for _ in range(0, attribute.n_values, 64):
        coins = coins << 64 | seeder.bit_generator.random_raw()
    return mask | (coins << FIRST_VALUE & attribute.all_codes)


def _excludes(mask: int, attribute: Attribute) -> bool:
    possible = attribute.all_codes & ~(1 << UNSEEN | (not attribute.has_missing) << MISSING)
    return bool(possible & ~mask)


def _points(rows: np.ndarray, encoding: Encoding) -> np.ndarray:
    """Bins scaled to [0, 1], with the mean for a gap, and the commonest categories one-hot."""
    bins = rows[:, encoding.ordered].astype(np.float64)
    present = bins != MISSING
    means = bins.sum(axis=0) / np.maximum(present.sum(axis=0), 1)
    parts = [np.where(present, bins, means) / encoding.bin_ranges()]
    for index in encoding.nominal:
        commonest = np.argsort(-np.bincount(rows[:, index]), kind="stable")[:_MAX_ONE_HOT]
        # Scaled so that two categories are as far apart as the ends of a numeric range.
        parts.append((rows[:, [index]] == commonest) * np.sqrt(0.5))
    return np.hstack(parts)


@cache
def _thread_pools() -> Any:
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController()


def _k_means(points: np.ndarray, n_clusters: int, seeder: np.random.Generator) -> np.ndarray:
    from sklearn.cluster import KMeans

    first_seen: dict[bytes, int] = {}
    distinct = [first_seen.setdefault(point.tobytes(), len(first_seen)) for point in points]
    if len(first_seen) <= n_clusters:
        return np.array(distinct)
    k_means = KMeans(n_clusters, n_init=1, random_state=int(seeder.integers(2**31)))
    # The order of a sum over threads would make a seeded result depend on their number.
    with _thread_pools().limit(limits=1):
        return k_means.fit_predict(points)


def _describe(label: int, rows: np.ndarray, rivals: np.ndarray, encoding: Encoding) -> Cluster:
    has_gap = (rows == MISSING).any(axis=0)
    highest = rows.max(axis=0)
    lowest = np.where(rows == MISSING, highest, rows).min(axis=0)
    for index in encoding.nominal:
        lowest[index] = highest[index] = np.bincount(rows[:, index]).argmax()
    masks = [
        (2 << high) - (1 << low) | gap << MISSING
        for low, high, gap in zip(lowest.tolist(), highest.tolist(), has_gap.tolist(), strict=True)
    ]
    own, other = (
        ((lowest <= part) & (part <= highest) | (part == MISSING) & has_gap).sum(axis=0)
        / max(len(part), 1)
        for part in (rows, rivals)
    )
    return Cluster(label, masks, np.maximum(own - other, 0))
