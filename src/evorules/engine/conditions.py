"""The one kind of condition: for each attribute, the set of codes that it accepts.

A packed condition is a bitmap. Bit `a` says that attribute `a` is specified. After those come the
attributes' fields, with a bit for each code that is *rejected*, so that a wildcard is all zeros.
"""

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.engine.bits import (
    WORD,
    count_span,
    fill_span,
    flip_bit,
    has_bit,
    lowest_bit,
    swap_span,
    words_for,
)
from evorules.engine.records import record_type
from evorules.jit import inlined

Condition = dict[int, int]
"""As plain data: for each specified attribute, a bit mask of the codes that it accepts."""

FIELD = record_type(start=np.int64, stop=np.int64, ordered=np.bool_, has_missing=np.bool_)


def fields_of(encoding: Encoding) -> np.ndarray:
    """Where each attribute's codes lie in a packed condition."""
    attributes = encoding.attributes
    bounds = list(accumulate((each.n_codes for each in attributes), initial=len(attributes)))
    return np.array(
        [
            (start, stop, attribute.ordered, attribute.has_missing)
            for start, stop, attribute in zip(bounds, bounds[1:], attributes, strict=False)
        ],
        FIELD,
    )


def pack(conditions: Sequence[Condition], encoding: Encoding) -> np.ndarray:
    fields = fields_of(encoding)
    starts, stops = fields["start"].tolist(), fields["stop"].tolist()
    packed = np.zeros((len(conditions), words_for(stops[-1])), WORD)
    for words, condition in zip(packed, conditions, strict=True):
        # Shifting one long integer would cost as much as the table is wide, for every test.
        as_bytes = memoryview(words.view(np.uint8))
        for attribute, accepted in condition.items():
            start = starts[attribute]
            rejected = (~accepted & ((1 << stops[attribute] - start) - 1)) << (start & 7)
            as_bytes[attribute >> 3] |= bool(rejected) << (attribute & 7)
            for place, byte in enumerate(
                rejected.to_bytes((rejected.bit_length() + 7) >> 3, "little"), start >> 3
            ):
                as_bytes[place] |= byte
    return packed.view("<i8").astype(WORD, copy=False)


def unpack(packed: np.ndarray, encoding: Encoding) -> list[Condition]:
    fields, width = fields_of(encoding), len(encoding.attributes)
    starts, stops = fields["start"].tolist(), fields["stop"].tolist()
    all_codes = [attribute.all_codes for attribute in encoding.attributes]
    as_bytes = np.ascontiguousarray(packed, "<i8").view(np.uint8)
    rules, attributes = np.unpackbits(as_bytes, 1, width, bitorder="little").nonzero()
    data, size = as_bytes.tobytes(), as_bytes.shape[1]
    conditions: list[Condition] = [{} for _ in range(len(packed))]
    for rule, a in zip(rules.tolist(), attributes.tolist(), strict=True):
        field = data[rule * size + (starts[a] >> 3) : rule * size + (stops[a] + 7 >> 3)]
        conditions[rule][a] = ~(int.from_bytes(field, "little") >> (starts[a] & 7)) & all_codes[a]
    return conditions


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
