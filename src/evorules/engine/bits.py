"""Bitmaps held in arrays of 64-bit words.

Words are signed, because Numba turns any mix of signed and unsigned 64-bit integers into a float.
"""

from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic, overload

from evorules.jit import OPTIONS, inlined

WORD = np.int64
BITS_AT_A_TIME = 4


@inlined
def words_for(n_bits: int) -> int:
    return (n_bits + 63) >> 6


def lowest_bit(word: Any) -> int:
    """The place of the lowest set bit of a word. That of 0 has no meaning."""
    return max((int(word) & -int(word)).bit_length() - 1, 0)


def count_bits(word: Any) -> int:
    return (int(word) % 2**64).bit_count()


@intrinsic
def _trailing_zeros(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda target, builder, signature, arguments: builder.cttz(
        arguments[0], target.get_constant(types.boolean, False)
    )


@intrinsic
def _set_bits(context: Any, word: Any) -> Any:
    return types.int64(types.int64), lambda target, builder, signature, arguments: builder.ctpop(
        arguments[0]
    )


# Compiled, each is one machine instruction.
overload(lowest_bit, jit_options=OPTIONS, strict=False)(lambda _: lambda w: _trailing_zeros(w))
overload(count_bits, jit_options=OPTIONS, strict=False)(lambda _: lambda w: _set_bits(w))


@inlined
def has_bit(words: np.ndarray, place: int) -> bool:
    return (words[place >> 6] >> (place & 63)) & 1 == 1


@inlined
def flip_bit(words: np.ndarray, place: int) -> None:
    words[place >> 6] ^= np.int64(1) << (place & 63)


@inlined
def part_of_span(word: int, start: int, stop: int) -> Any:
    """The bits of one word that lie from `start` up to `stop`. The span must touch the word."""
    below_start = max(start - 64 * word, 0)
    below_last = min(stop - 1 - 64 * word, 63)
    return (np.int64(-1) << below_start) & ~(np.int64(-2) << below_last)


@inlined
def fill_span(words: np.ndarray, start: int, stop: int, filler: int) -> None:
    """Set (`filler` -1) or clear (0) the bits from `start` up to `stop`."""
    for word in range(start >> 6, ((stop - 1) >> 6) + 1):
        words[word] ^= (words[word] ^ filler) & part_of_span(word, start, stop)


@inlined
def swap_span(first: np.ndarray, second: np.ndarray, start: int, stop: int) -> None:
    for word in range(start >> 6, ((stop - 1) >> 6) + 1):
        difference = (first[word] ^ second[word]) & part_of_span(word, start, stop)
        first[word] ^= difference
        second[word] ^= difference


@inlined
def count_span(words: np.ndarray, start: int, stop: int) -> int:
    count = 0
    for word in range(start >> 6, ((stop - 1) >> 6) + 1):
        count += count_bits(words[word] & part_of_span(word, start, stop))
    return count


@inlined
def list_bits(word: Any, first_place: int, places: np.ndarray, count: int) -> int:
    """Append the places of a word's set bits to the `count` in `places`. Returns the new count.

    It writes `BITS_AT_A_TIME` places whether or not there are so many bits, and `places` must have
    room for those. A loop whose length followed the bits would be mispredicted at every word.
    """
    total = count + count_bits(word)
    while True:
        for _ in range(BITS_AT_A_TIME):
            places[count] = first_place + lowest_bit(word)
            count += 1
            word &= word - 1
        if count >= total:
            return total
