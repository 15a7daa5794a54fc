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
    has_bit,
    list_bits,
    lowest_bit,
    words_for,
)
from evorules.engine.conditions import next_specified
from evorules.jit import inlined, kernel, viewing

SLOT = np.uint32
# No code has this row of `rejects`: the first rows stand for the attributes themselves.
_BLANK_ROW = 0
_PASSES_AT_A_TIME = 4
# A test is its attribute, where its field starts, and a copy of the words that hold that field.
# The copy keeps all tests close together in memory. After a rule's last test the start is `_END`.
_ATTRIBUTE, _START, _COPY = range(3)
_END = 0
# Measured costs, in words of a pass: of starting a pass, of trying one rule, and of starting to.
_WORDS_FOR_A_PASS, _WORDS_FOR_A_RULE, _SPARE_RULES = 5, 8, 16


class Index(NamedTuple):
    fields: np.ndarray
    conditions: np.ndarray  # [slot, word]; a free slot keeps the condition that it last had
    rejects: np.ndarray  # [bit of a condition, word of slots]
    users: np.ndarray  # [attribute] how many slots specify it
    alive: np.ndarray  # [word of slots]
    tests: np.ndarray  # [rank, slot, part]; with no ranks, matching goes by passes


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
    test_words = int((((fields["stop"] - 1) >> 6) - (fields["start"] >> 6)).max()) + 1
    by_tests = (n_slots + _SPARE_RULES) * _WORDS_FOR_A_RULE * (_COPY + test_words)
    n_ranks = width + 1 if by_tests < width * (n_words + _WORDS_FOR_A_PASS) else 0
    return Index(
        fields,
        np.zeros((n_slots, words_for(n_bits)), WORD),
        np.zeros((n_bits, n_words), WORD),
        np.zeros(width, np.int64),
        np.zeros(n_words, WORD),
        np.zeros((n_ranks, n_slots, _COPY + test_words), WORD),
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
    if len(index.tests):
        _list_tests(index, slot)


@inlined
def _list_tests(index: Index, slot: int) -> None:
    fields, condition, rank = index.fields, index.conditions[slot], 0
    attribute = next_specified(fields, condition, 0)
    while attribute < len(fields):
        test, field = index.tests[rank, slot], fields[attribute]
        test[_ATTRIBUTE], test[_START] = attribute, 64 * _COPY + (field.start & 63)
        for word in range(field.start >> 6, words_for(field.stop)):
            test[_COPY + word - (field.start >> 6)] = condition[word]
        attribute, rank = next_specified(fields, condition, attribute + 1), rank + 1
    index.tests[rank, slot, _START] = _END


@inlined
def match(index: Index, n_words: int, row: np.ndarray, matches: Matches) -> None:
    """Set the first `n_words` of `matches.bitmap` to the slots that match a row of codes."""
    for word in range(whole_vectors(n_words)):
        matches.bitmap[word] = index.alive[word]
    if len(index.tests):
        _reject_by_tests(index, n_words, row, matches)
    else:
        _reject_by_passes(index, n_words, row, matches)


@inlined
def _reject_by_tests(index: Index, n_words: int, row: np.ndarray, matches: Matches) -> None:
    """Try every rule's first test, then the second of those that passed, and so on."""
    queue = matches.queue
    n_waiting, rank = _gather(matches.bitmap, n_words, index.alive, queue), 0
    while n_waiting:
        n_passed = 0
        for place in range(n_waiting):
            slot = queue[place]
            test = index.tests[rank, slot]
            is_test = test[_START] != _END
            fails = is_test & has_bit(test, test[_START] + row[test[_ATTRIBUTE]])
            matches.bitmap[slot >> 6] ^= np.int64(fails) << (slot & 63)
            queue[n_passed] = slot
            n_passed += is_test & (not fails)
        n_waiting, rank = n_passed, rank + 1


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
