"""The match index: for each code of each attribute, a bitmap of the slots that reject it.

Matching a row is then one bitwise pass for each attribute in use, at 64 rules to a word. Where
attributes far outnumber what the rules can test, it is quicker to try each rule's own tests.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.bits import (
    BITS_AT_A_TIME,
    WORD,
    flip_bit,
    list_bits,
    lowest_bit,
    words_for,
)
from evorules.engine.conditions import accepts
from evorules.engine.shortlists import new_shortlists, reject_by_shortlists, write_shortlist
from evorules.jit import inlined, integer, kernel, viewing

SLOT = np.uint32
# No code has this row of `rejects`: the first rows stand for the attributes themselves.
_BLANK_ROW = 0
_PASSES_AT_A_TIME = 4


class Index(NamedTuple):
    fields: np.ndarray
    conditions: np.ndarray  # [slot, word]; a free slot keeps the condition that it last had
    rejects: np.ndarray  # [bit of a condition, word of slots]
    users: np.ndarray  # [attribute] how many slots specify it
    alive: np.ndarray  # [word of slots]
    shortlists: np.ndarray  # empty unless the table is wide


class Matches(NamedTuple):
    """Space for one row's matches. It is not part of an index, so that threads can share one."""

    bitmap: np.ndarray
    slots: np.ndarray
    queue: np.ndarray  # the rows of `rejects` to go through, or the slots still to be tested


@inlined
def whole_vectors(n_words: int) -> int:
    """Bitmaps of slots are padded to this length, so that no loop over them has a remainder."""
    return (n_words + 3) & ~3


def new_index(fields: np.ndarray, n_slots: int) -> Index:
    n_bits, width, n_words = int(fields["stop"][-1]), len(fields), whole_vectors(words_for(n_slots))
    return Index(
        fields,
        np.zeros((n_slots, words_for(n_bits)), WORD),
        np.zeros((n_bits, n_words), WORD),
        np.zeros(width, np.int64),
        np.zeros(n_words, WORD),
        new_shortlists(fields, n_slots),
    )


def new_matches(index: Index) -> Matches:
    n_slots = len(index.conditions) + BITS_AT_A_TIME
    queue = np.empty(max(n_slots, len(index.fields) + _PASSES_AT_A_TIME), SLOT)
    return Matches(np.empty_like(index.alive), np.empty(n_slots, SLOT), queue)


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
    write_shortlist(index.shortlists, slot, index.fields, held)


@inlined
def match(index: Index, n_words: int, row: np.ndarray, matches: Matches) -> None:
    """Set the first `n_words` of `matches.bitmap` to the slots that match a row of codes."""
    for word in range(whole_vectors(n_words)):
        matches.bitmap[word] = index.alive[word]
    if len(index.shortlists):
        _reject_by_tests(index, n_words, row, matches)
    else:
        _reject_by_passes(index, n_words, row, matches)


@inlined
def _reject_by_tests(index: Index, n_words: int, row: np.ndarray, matches: Matches) -> None:
    slots = matches.queue[: _gather(matches.bitmap, n_words, index.alive, matches.queue)]
    for place in range(reject_by_shortlists(index.shortlists, row, slots, matches.bitmap)):
        if not accepts(index.fields, index.conditions[slots[place]], row):
            flip_bit(matches.bitmap, integer(slots[place]))


@inlined
def _reject_by_passes(index: Index, n_words: int, row: np.ndarray, matches: Matches) -> None:
    rejects, passes, bitmap = index.rejects, matches.queue, matches.bitmap
    n_passes = 0
    for attribute in range(len(row)):
        passes[n_passes] = index.fields[attribute].start + row[attribute]
        n_passes += index.users[attribute] > 0
    for spare in range(_PASSES_AT_A_TIME - 1):
        passes[n_passes + spare] = _BLANK_ROW
    # Four attributes at a time, which saves three of every four writes.
    for first in range(0, n_passes, _PASSES_AT_A_TIME):
        a, b, c, d = passes[first], passes[first + 1], passes[first + 2], passes[first + 3]
        for word in range(whole_vectors(n_words)):
            bitmap[word] &= ~(
                rejects[a, word] | rejects[b, word] | rejects[c, word] | rejects[d, word]
            )


@viewing
def list_matches(matches: Matches, n_words: int, among: np.ndarray) -> np.ndarray:
    """The matching slots that are also in the bitmap `among`, as a view of `matches.slots`."""
    return matches.slots[: _gather(matches.bitmap, n_words, among, matches.slots)]


@inlined
def _gather(bitmap: np.ndarray, n_words: int, among: np.ndarray, slots: np.ndarray) -> int:
    count = 0
    for word in range(n_words):
        count = list_bits(bitmap[word] & among[word], 64 * word, slots, count)
    return count


@kernel
def occupy_all(index: Index, slots: np.ndarray, conditions: np.ndarray) -> None:
    for place in range(len(slots)):
        occupy(index, slots[place], conditions[place])
