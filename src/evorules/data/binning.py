"""Where to cut a numeric column into bins. A value equal to an edge is in the bin below it."""

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise

import numpy as np

_DATE_UNITS = (86_400, 3_600, 60, 1)
_LARGEST_EXACT_POWER = 22


def default_max_bins(n_rows: int) -> int:
    return min(max(math.isqrt(n_rows), 32), 255)


def neighbours_at_cuts(values: np.ndarray, max_bins: int) -> tuple[np.ndarray, np.ndarray]:
    """For at most `max_bins` bins, the value below each cut and the value above it."""
    ordered = np.sort(values)
    ordered = ordered[ordered.searchsorted(-np.inf, "right") : ordered.searchsorted(np.inf)]
    lasts = (ordered[1:] != ordered[:-1]).nonzero()[0]
    if len(lasts) >= max_bins:
        bounds = np.concatenate([[-1], lasts, [len(ordered) - 1]])
        lasts = lasts[_cuts(bounds[1:] - bounds[:-1], max_bins)]
    return ordered[lasts], ordered[lasts + 1]


def edges_of_columns(neighbours: Sequence[tuple[np.ndarray, ...]], dates: bool) -> list[np.ndarray]:
    """`edges_between` for many columns in one call, which costs little more than for one."""
    lower, upper = (np.concatenate(side) for side in zip(*neighbours, strict=True))
    edges = edges_between(lower, upper, dates)
    bounds = accumulate((len(below) for below, _ in neighbours), initial=0)
    return [edges[start:stop] for start, stop in pairwise(bounds)]


def _cuts(counts: np.ndarray, max_bins: int) -> np.ndarray:
    """The distinct values to cut after: round each heavy one, then at the rest's quantiles."""
    heavy = counts > 2 * counts.sum() / (max_bins - 1)
    is_cut = heavy[:-1] | heavy[1:]
    light_rows = (counts * ~heavy).cumsum()
    n_parts = max_bins - np.count_nonzero(is_cut)
    quantiles = np.arange(1, n_parts) * (light_rows[-1] / max(n_parts, 1))
    is_cut[np.minimum(light_rows.searchsorted(quantiles), len(counts) - 2)] = True
    return is_cut.nonzero()[0]


def edges_between(lower: np.ndarray, upper: np.ndarray, dates: bool = False) -> np.ndarray:
    """For each pair, the roundest number in [lower, upper); of several, the most central.

    It is not one that `upper` stands for: 0.61 in 32 bits is a little more, but prints as 0.61.
    """
    if ((upper - 1 == lower) & (lower == np.floor(lower))).all():
        return lower + 0.0  # Counts and flags are common, and need no search.
    middle = lower / 2 + upper / 2
    with np.errstate(all="ignore"):
        # A unit as wide as the gap has at most one multiple in it; the next one has at least one.
        digits = np.floor(-np.log10(upper - lower)) + np.array([[0], [1], [2]])
        digits = digits.clip(-_LARGEST_EXACT_POWER, _LARGEST_EXACT_POWER)
        # Only whole powers of ten are exact, so divide by 100 rather than multiply by 0.01.
        size, parts = 10.0 ** np.maximum(-digits, 0), 10.0 ** np.maximum(digits, 0)
        # The wide unit is no reason to sit on the lower value: from 0 to 3, cut at 2.
        may_touch = np.ones(size.shape, bool)
        may_touch[0] = (upper - lower) * parts[0] / size[0] > 0.99
        if dates:
            units = np.outer(_DATE_UNITS, np.ones(len(middle)))
            size, parts = np.vstack([units, size]), np.vstack([np.ones_like(units), parts])
            may_touch = np.vstack([units > 0, may_touch])
        position = middle * parts / size
        nearer = np.round(position)
        farther = nearer + np.where(nearer > position, -1, 1)
        candidates = np.stack([nearer * size / parts, farther * size / parts], axis=1)
        is_apart = candidates.astype(np.float32) != upper
    candidates[~(is_apart & (may_touch[:, None] | (candidates > lower)))] = np.nan
    candidates = np.vstack([candidates.reshape(2 * len(size), -1), lower])
    first_fit = ((lower <= candidates) & (candidates < upper)).argmax(axis=0)
    return candidates[first_fit, np.arange(len(lower))] + 0.0  # Adding 0 turns -0 into 0.
