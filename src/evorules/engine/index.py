"""The match index: for each code of each attribute, a bitmap of the slots that reject it.

Matching a row is then one bitwise pass for each attribute in use, at 64 rules to a word.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.bits import WORD, flip_bit, list_bits, lowest_bit, words_for
from evorules.jit import inlined, kernel, viewing

SLOT = np.uint32
# No code has this row of `rejects`: the first rows stand for the attributes themselves.
_BLANK_ROW = 0


class Index(NamedTuple):
    fields: np.ndarray
    conditions: np.ndarray  # [slot, word]; a free slot keeps the condition that it last had
    rejects: np.ndarray  # [bit of a condition, word of slots]
    users: np.ndarray  # [attribute] how many slots specify it
    alive: np.ndarray  # [word of slots]


class Matches(NamedTuple):
    """Space for one row's matches. It is not part of an index, so that threads can share one."""

    bitmap: np.ndarray
    slots: np.ndarray
    passes: np.ndarray  # the rows of `rejects` to go through


def new_index(fields: np.ndarray, n_slots: int) -> Index:
    n_bits = int(fields["stop"][-1])
    return Index(
        fields,
        np.zeros((n_slots, words_for(n_bits)), WORD),
        np.zeros((n_bits, words_for(n_slots)), WORD),
        np.zeros(len(fields), np.int64),
        np.zeros(words_for(n_slots), WORD),
    )


def new_matches(index: Index) -> Matches:
    return Matches(
        np.empty_like(index.alive),
        np.empty(len(index.conditions), SLOT),
        np.empty(len(index.fields) + 4, SLOT),
    )


@inlined
def occupy(index: Index, slot: int, condition: np.ndarray) -> None:
    """Put a condition in a free slot, writing only where it differs from the last one there."""
    held = index.conditions[slot]
    slot_word, slot_bit = slot >> 6, np.int64(1) << (slot & 63)
    for word in range(len(held)):
        changed = held[word] ^ condition[word]
        held[word] = condition[word]
        while changed:
            place = lowest_bit(changed)
            bit = 64 * word + place
            if bit < len(index.fields):
                index.users[bit] += 2 * ((held[word] >> place) & 1) - 1
            else:
                index.rejects[bit, slot_word] ^= slot_bit
            changed &= changed - 1
    flip_bit(index.alive, slot)


@inlined
def match(index: Index, n_words: int, row: np.ndarray, matches: Matches) -> None:
    """Set the first `n_words` of `matches.bitmap` to the slots that match a row of codes."""
    rejects, passes, bitmap = index.rejects, matches.passes, matches.bitmap
    n_passes = 0
    for attribute in range(len(row)):
        passes[n_passes] = index.fields[attribute].start + row[attribute]
        n_passes += index.users[attribute] > 0
    for spare in range(3):
        passes[n_passes + spare] = _BLANK_ROW
    for word in range(n_words):
        bitmap[word] = index.alive[word]
    # Four attributes at a time, which saves three of every four writes.
    for first in range(0, n_passes, 4):
        a, b, c, d = passes[first], passes[first + 1], passes[first + 2], passes[first + 3]
        for word in range(n_words):
            bitmap[word] &= ~(
                rejects[a, word] | rejects[b, word] | rejects[c, word] | rejects[d, word]
            )


@viewing
def list_matches(matches: Matches, n_words: int, among: np.ndarray) -> np.ndarray:
    """The matching slots that are also in the bitmap `among`, as a view of `matches.slots`."""
    return matches.slots[: _gather(matches, n_words, among)]


@inlined
def _gather(matches: Matches, n_words: int, among: np.ndarray) -> int:
    count = 0
    for word in range(n_words):
        count = list_bits(matches.bitmap[word] & among[word], 64 * word, matches.slots, count)
    return count


@kernel
def occupy_all(index: Index, slots: np.ndarray, conditions: np.ndarray) -> None:
    for place in range(len(slots)):
        occupy(index, slots[place], conditions[place])
