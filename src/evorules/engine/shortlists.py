"""Matching for very wide tables: a list of each rule's first tests, which are tried in turn.

The lists are one array: [rank, slot, part]. A test's parts are its attribute, the bit at which its
field starts, and a copy of the words that hold that field, so that all tests lie close together.
"""

import numpy as np

from evorules.engine.bits import WORD, has_bit, words_for
from evorules.engine.conditions import next_specified
from evorules.jit import inlined

_ATTRIBUTE, _START, _COPY = range(3)
_END = 0  # The start of what follows a rule's last test.
_RANKS = 32
# Measured costs, in words of a bitwise pass: of starting a pass, and of each word of a rule's test.
_PASS_COST, _WORD_COST = 5, 8
_START_COST = 16  # In rules.


def new_shortlists(fields: np.ndarray, n_slots: int) -> np.ndarray:
    """They have no ranks if a pass over the slots for each attribute would be quicker."""
    n_parts = _COPY + int((((fields["stop"] - 1) >> 6) - (fields["start"] >> 6)).max()) + 1
    by_tests = (n_slots + _START_COST) * n_parts * _WORD_COST
    by_passes = len(fields) * (words_for(n_slots) + _PASS_COST)
    return np.zeros((_RANKS if by_tests < by_passes else 0, n_slots, n_parts), WORD)


@inlined
def write_shortlist(
    shortlists: np.ndarray, slot: int, fields: np.ndarray, condition: np.ndarray
) -> None:
    attribute = -1
    for rank in range(len(shortlists)):
        test, attribute = shortlists[rank, slot], next_specified(fields, condition, attribute + 1)
        if attribute >= len(fields):
            test[_START] = _END
            break
        field = fields[attribute]
        test[_ATTRIBUTE], test[_START] = attribute, 64 * _COPY + (field.start & 63)
        for word in range(field.start >> 6, words_for(field.stop)):
            test[_COPY + word - (field.start >> 6)] = condition[word]


@inlined
def reject_by_shortlists(
    shortlists: np.ndarray, row: np.ndarray, slots: np.ndarray, bitmap: np.ndarray
) -> int:
    """Clear the bits of the `slots` that fail: try all first tests, then second ones, and so on.

    Returns how many passed a full list, and so may have more tests. They lead `slots`.
    """
    n_waiting = len(slots)
    for rank in range(len(shortlists)):
        n_passed = 0
        for place in range(n_waiting):
            slot = slots[place]
            test = shortlists[rank, slot]
            is_test = test[_START] != _END
            fails = is_test & has_bit(test, test[_START] + row[test[_ATTRIBUTE]])
            bitmap[slot >> 6] ^= np.int64(fails) << (slot & 63)
            slots[n_passed] = slot
            n_passed += is_test & (not fails)
        n_waiting = n_passed
    return n_waiting
