"""The one kind of condition: for each attribute, the set of codes that it accepts.

A packed condition is a bitmap. Bit `a` says that attribute `a` is specified. After those come the
attributes' fields, with a bit for each code that is *rejected*, so that a wildcard is all zeros.
"""

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.engine.bits import (
    count_span,
    fill_span,
    flip_bit,
    has_bit,
    lowest_bit,
    swap_span,
)
from evorules.engine.records import record_type
from evorules.jit import inlined

Condition = dict[int, int]
"""As plain data: for each specified attribute, a bit mask of the codes that it accepts."""

FIELD = record_type(start=np.int64, stop=np.int64, ordered=np.bool_, has_missing=np.bool_)


def fields_of(encoding: Encoding) -> np.ndarray:
    """Where each attribute's codes lie in a packed condition."""
    fields = np.zeros(len(encoding.attributes), FIELD)
    fields["stop"] = len(fields) + encoding.n_codes.cumsum()
    fields["start"] = fields["stop"] - encoding.n_codes
    fields["ordered"], fields["has_missing"] = encoding.is_ordered, encoding.has_missing
    return fields


def places_of(mask: int) -> list[int]:
    """The places of an integer's set bits, in rising order."""
    places = []
    while mask:
        places.append((mask & -mask).bit_length() - 1)
        mask &= mask - 1
    return places


@inlined
def contains(general: np.ndarray, specific: np.ndarray) -> bool:
    """Whether `general` matches every row that `specific` does."""
    only_general_rejects = 0
    for word in range(len(general)):
        only_general_rejects |= general[word] & ~specific[word]
    return only_general_rejects == 0


@inlined
def n_specified(fields: np.ndarray, condition: np.ndarray) -> int:
    return count_span(condition, 0, len(fields))


@inlined
def next_specified(fields: np.ndarray, condition: np.ndarray, start: int) -> int:
    """The first attribute from `start` on that is specified; if none is, `len(fields)` or more."""
    word = start >> 6
    later = condition[word] & (np.int64(-1) << (start & 63))
    while later == 0 and 64 * (word + 1) < len(fields):
        word += 1
        later = condition[word]
    return 64 * word + lowest_bit(later) if later else len(fields)


@inlined
def accepts(fields: np.ndarray, condition: np.ndarray, row: np.ndarray) -> bool:
    attribute = next_specified(fields, condition, 0)
    while attribute < len(fields):
        if has_bit(condition, fields[attribute].start + row[attribute]):
            return False
        attribute = next_specified(fields, condition, attribute + 1)
    return True


@inlined
def n_rejected(fields: np.ndarray, condition: np.ndarray) -> int:
    return count_span(condition, len(fields), 64 * len(condition))


@inlined
def accept_all(fields: np.ndarray, condition: np.ndarray, attribute: int) -> None:
    """Make an attribute a wildcard."""
    if has_bit(condition, attribute):
        flip_bit(condition, attribute)
        fill_span(condition, fields[attribute].start, fields[attribute].stop, 0)


@inlined
def accept_only(
    fields: np.ndarray, condition: np.ndarray, attribute: int, low: int, high: int
) -> None:
    """Make an attribute accept the codes from `low` to `high`, and no others."""
    field = fields[attribute]
    if not has_bit(condition, attribute):
        flip_bit(condition, attribute)
    fill_span(condition, field.start, field.stop, -1)
    fill_span(condition, field.start + low, field.start + high + 1, 0)


@inlined
def drop_if_vacuous(fields: np.ndarray, condition: np.ndarray, attribute: int) -> None:
    """Make a wildcard of an attribute that rejects nothing that training has."""
    field = fields[attribute]
    rejects_gaps = field.has_missing and has_bit(condition, field.start)
    if not rejects_gaps and count_span(condition, field.start + FIRST_VALUE, field.stop) == 0:
        accept_all(fields, condition, attribute)


@inlined
def swap_attribute(
    fields: np.ndarray, first: np.ndarray, second: np.ndarray, attribute: int
) -> None:
    swap_span(first, second, attribute, attribute + 1)
    swap_span(first, second, fields[attribute].start, fields[attribute].stop)
