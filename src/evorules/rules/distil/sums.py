"""Sums over covers, eight rows at a time.

For each byte of a word, a table holds the totals of all 256 subsets of its rows. A word of any
cover then costs eight look-ups, with no branch to mispredict.
"""

from typing import Any

import numpy as np

from evorules.engine.bits import WORD, words_for
from evorules.engine.lanes import N_LANES, load, spread, store
from evorules.jit import inlined, kernel

GRADIENT, CURVATURE, SHARED = range(3)
_SUBSETS = 256
# For each value of four bits, those bits as four numbers.
_BITS_AS_LANES = (np.arange(2**N_LANES)[:, None] >> np.arange(N_LANES) & 1).ravel().astype(float)


def sums_over(
    covers: np.ndarray, slopes: np.ndarray, n_leading: int = 0, first_word: int = 0
) -> np.ndarray:
    """For each cover: its gradient, its curvature, and the curvature shared with each leading one.

    `slopes` are those of the rows from `first_word` on.
    """
    sums, bits = np.zeros((len(covers), SHARED + n_leading)), np.empty(len(covers), WORD)
    _sum_over(covers, first_word, slopes, np.zeros((8, _SUBSETS)), bits, sums)
    return sums


def totals_by_row(covers: np.ndarray, points: np.ndarray, words: slice) -> np.ndarray:
    """For each row of some words, the total of the points of the covers that hold it."""
    totals = np.empty(64 * (words.stop - words.start))
    _total_by_row(covers, words.start, points, _BITS_AS_LANES, totals)
    return totals


@inlined
def _tabulate(slopes: np.ndarray, part: int, word: int, tables: np.ndarray) -> None:
    # No cover holds a row past the last, so any number may stand in for it.
    last = len(slopes) - 1
    for byte in range(8):
        table, first = tables[byte], 64 * word + 8 * byte
        one, other = slopes[min(first, last), part], slopes[min(first + 1, last), part]
        table[1], table[2], table[3] = one, other, one + other
    for bit in range(2, 8, 2):
        for byte in range(8):
            table, row = tables[byte], 64 * word + 8 * byte + bit
            added = spread(slopes[min(row, last), part])
            second = spread(slopes[min(row + 1, last), part])
            for subset in range(0, 1 << bit, N_LANES):
                without = load(table, subset)
                store(table, subset + (1 << bit), without + added)
                store(table, subset + (2 << bit), without + second)
                store(table, subset + (3 << bit), without + (added + second))


@inlined
def _total_of(tables: np.ndarray, bits: Any) -> float:
    return (
        (tables[0, bits & 255] + tables[1, bits >> 8 & 255])
        + (tables[2, bits >> 16 & 255] + tables[3, bits >> 24 & 255])
    ) + (
        (tables[4, bits >> 32 & 255] + tables[5, bits >> 40 & 255])
        + (tables[6, bits >> 48 & 255] + tables[7, bits >> 56 & 255])
    )


@kernel
def _sum_over(
    covers: np.ndarray,
    first_word: int,
    slopes: np.ndarray,
    tables: np.ndarray,
    bits: np.ndarray,
    sums: np.ndarray,
) -> None:
    n_leading = sums.shape[1] - SHARED
    for word in range(words_for(len(slopes))):
        _tabulate(slopes, GRADIENT, word, tables)
        for cover in range(len(covers)):
            bits[cover] = covers[cover, first_word + word]
            sums[cover, GRADIENT] += _total_of(tables, bits[cover])
        _tabulate(slopes, CURVATURE, word, tables)
        for cover in range(len(covers)):
            own = bits[cover]
            sums[cover, CURVATURE] += _total_of(tables, own)
            for other in range(min(cover, n_leading)):
                sums[cover, SHARED + other] += _total_of(tables, own & bits[other])
    for cover in range(n_leading):
        sums[cover, SHARED + cover] = sums[cover, CURVATURE]
        for other in range(cover):
            sums[other, SHARED + cover] = sums[cover, SHARED + other]


@kernel
def _total_by_row(
    covers: np.ndarray,
    first_word: int,
    points: np.ndarray,
    as_lanes: np.ndarray,
    totals: np.ndarray,
) -> None:
    for row in range(0, len(totals), 2 * N_LANES):
        low = high = spread(0.0)
        for cover in range(len(covers)):
            bits = covers[cover, first_word + (row >> 6)] >> (row & 63)
            amount = spread(points[cover])
            low = low + amount * load(as_lanes, N_LANES * (bits & 15))
            high = high + amount * load(as_lanes, N_LANES * (bits >> 4 & 15))
        store(totals, row, low)
        store(totals, row + N_LANES, high)
