"""A cover is the set of rows that a rule matches, as a bitmap. Here are sums over covers."""

import numpy as np

from evorules.engine.bits import WORD, lowest_bit, words_for
from evorules.jit import kernel
from evorules.rules.distil.drafts import FREE, Drafts


def covers_of(drafts: Drafts, columns: np.ndarray) -> np.ndarray:
    """[draft, word], given codes as [attribute, row]."""
    covers = np.empty((drafts.size, words_for(columns.shape[1])), WORD)
    _cover(drafts.attributes, drafts.accepted, columns, covers)
    return covers


def rows_of(cover: np.ndarray) -> np.ndarray:
    as_bytes = cover.astype("<i8", copy=False).view(np.uint8)
    return np.flatnonzero(np.unpackbits(as_bytes, bitorder="little").view(np.bool_))


def sums_over(covers: np.ndarray, pairs: np.ndarray) -> np.ndarray:
    """The totals of `pairs` [row, 2] over each cover: [2, cover]."""
    sums = np.empty((2, len(covers)))
    _sum_pairs(covers, pairs, sums)
    return sums


def overlaps(covers: np.ndarray, pairs: np.ndarray, n_leading: int) -> np.ndarray:
    """The total of `pairs[:, 1]` over the rows that each cover shares with each leading one."""
    sums = np.empty((len(covers), n_leading))
    _sum_overlaps(covers, pairs, sums)
    return sums


def spread(covers: np.ndarray, points: np.ndarray, n_rows: int) -> np.ndarray:
    """For each row, the total of the points of the covers that hold it."""
    totals = np.zeros(n_rows)
    _spread(covers, points, totals)
    return totals


@kernel
def _cover(
    attributes: np.ndarray, accepted: np.ndarray, columns: np.ndarray, covers: np.ndarray
) -> None:
    n_rows = columns.shape[1]
    for draft in range(len(covers)):
        for word in range(covers.shape[1]):
            n_bits = min(n_rows - 64 * word, 64)
            passing = ~(np.int64(-2) << (n_bits - 1))
            for slot in range(attributes.shape[1]):
                if attributes[draft, slot] != FREE:
                    column, passes = columns[attributes[draft, slot]], accepted[draft, slot]
                    bits = np.int64(0)
                    for bit in range(n_bits):
                        bits |= np.int64(passes[column[64 * word + bit]]) << bit
                    passing &= bits
            covers[draft, word] = passing


@kernel
def _sum_pairs(covers: np.ndarray, pairs: np.ndarray, sums: np.ndarray) -> None:
    for cover in range(len(covers)):
        first = second = 0.0
        for word in range(covers.shape[1]):
            bits = covers[cover, word]
            while bits:
                row = 64 * word + lowest_bit(bits)
                first += pairs[row, 0]
                second += pairs[row, 1]
                bits &= bits - 1
        sums[0, cover], sums[1, cover] = first, second


@kernel
def _sum_overlaps(covers: np.ndarray, pairs: np.ndarray, sums: np.ndarray) -> None:
    n_leading = sums.shape[1]
    for cover in range(len(covers)):
        for other in range(min(cover + 1, n_leading)):
            total = 0.0
            for word in range(covers.shape[1]):
                bits = covers[cover, word] & covers[other, word]
                while bits:
                    total += pairs[64 * word + lowest_bit(bits), 1]
                    bits &= bits - 1
            sums[cover, other] = total
            if cover < n_leading:
                sums[other, cover] = total


@kernel
def _spread(covers: np.ndarray, points: np.ndarray, totals: np.ndarray) -> None:
    for word in range(covers.shape[1]):
        for cover in range(len(covers)):
            bits, amount = covers[cover, word], points[cover]
            while bits:
                totals[64 * word + lowest_bit(bits)] += amount
                bits &= bits - 1
