"""Where to cut a numeric column into bins."""

import math

import numpy as np

_DATE_UNITS = (86_400, 3_600, 60, 1)
_LARGEST_EXACT_POWER = 22


def default_max_bins(n_rows: int) -> int:
    return min(max(math.isqrt(n_rows), 32), 255)


def bin_edges(values: np.ndarray, max_bins: int, dates: bool = False) -> np.ndarray:
    """The edges of at most `max_bins` bins. A value equal to an edge is in the bin below it."""
    distinct, counts = np.unique(values[np.isfinite(values)], return_counts=True)
    cuts = np.arange(len(distinct) - 1) if len(distinct) <= max_bins else _cuts(counts, max_bins)
    return edges_between(distinct[cuts], distinct[cuts + 1], dates)


def _cuts(counts: np.ndarray, max_bins: int) -> np.ndarray:
    """The distinct values to cut after: round each heavy one, then at the rest's quantiles."""
    heavy = counts > 2 * counts.sum() / (max_bins - 1)
    cuts = np.flatnonzero(heavy[:-1] | heavy[1:])
    light_rows = np.cumsum(np.where(heavy, 0, counts))
    n_parts = max_bins - len(cuts)
    quantiles = np.arange(1, n_parts) * (light_rows[-1] / max(n_parts, 1))
    light_cuts = np.minimum(light_rows.searchsorted(quantiles), len(counts) - 2)
    return np.array(sorted({*cuts.tolist(), *light_cuts.tolist()}), np.int64)


def edges_between(lower: np.ndarray, upper: np.ndarray, dates: bool = False) -> np.ndarray:
    """For each pair, the roundest number in [lower, upper); of several, the most central."""
    if all(
        low % 1 == 0 and high == low + 1
        for low, high in zip(lower.tolist(), upper.tolist(), strict=True)
    ):
        return lower + 0.0  # Counts and flags are common, and need no search.
    middle = lower / 2 + upper / 2
    with np.errstate(all="ignore"):
        # A unit as wide as the gap has at most one multiple in it; the next one has at least one.
        digits = np.floor(-np.log10(upper - lower)) + np.array([[0], [1]])
        digits = digits.clip(-_LARGEST_EXACT_POWER, _LARGEST_EXACT_POWER)
        # Only whole powers of ten are exact, so divide by 100 rather than multiply by 0.01.
        size, parts = 10.0 ** np.maximum(-digits, 0), 10.0 ** np.maximum(digits, 0)
        # The wide unit is no reason to sit on the lower value: from 0 to 3, cut at 2.
        may_touch = np.vstack([(upper - lower) * parts[0] / size[0] > 0.99, np.isfinite(lower)])
        if dates:
            units = np.outer(_DATE_UNITS, np.ones(len(middle)))
            size, parts = np.vstack([units, size]), np.vstack([np.ones_like(units), parts])
            may_touch = np.vstack([units > 0, may_touch])
        position = middle * parts / size
        nearer = np.round(position)
        farther = nearer + np.where(nearer > position, -1, 1)
        candidates = np.stack([nearer * size / parts, farther * size / parts], axis=1)
    candidates = np.where(may_touch[:, None] | (candidates > lower), candidates, np.nan)
    candidates = np.vstack([candidates.reshape(2 * len(size), -1), lower])
    first_fit = ((lower <= candidates) & (candidates < upper)).argmax(axis=0)
    return candidates[first_fit, np.arange(len(lower))] + 0.0  # Adding 0 turns -0 into 0.
