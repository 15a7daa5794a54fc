"""Conditions as plain data, as flat arrays of tests, and packed for the kernels."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE, UNSEEN
from evorules.data.encoding import Encoding
from evorules.engine.bits import WORD, words_for
from evorules.engine.conditions import Condition, fields_of


class Tests(NamedTuple):
    """Of many conditions, in order of rule and then of attribute."""

    rules: np.ndarray
    attributes: np.ndarray
    masks: np.ndarray  # each test's accepted codes, in as many whole bytes as its field needs


class _Bytes(NamedTuple):
    """Where each byte of some tests' masks belongs."""

    firsts: np.ndarray  # [test] its first byte
    owners: np.ndarray  # [byte] its test
    bits: np.ndarray  # [byte] the place of its lowest bit in a packed condition
    codes: np.ndarray  # [byte] those of its bits that stand for a code


def pack(conditions: Sequence[Condition], encoding: Encoding) -> np.ndarray:
    fields = fields_of(encoding)
    return pack_tests(tests_of(conditions, fields), len(conditions), fields)


def unpack(packed: np.ndarray, encoding: Encoding) -> list[Condition]:
    fields = fields_of(encoding)
    tests = unpack_tests(packed, fields)
    masks, sizes = tests.masks.tobytes(), mask_sizes(fields)[tests.attributes].tolist()
    conditions: list[Condition] = [{} for _ in range(len(packed))]
    places = tests.rules.tolist(), tests.attributes.tolist(), sizes, accumulate(sizes)
    for rule, attribute, size, stop in zip(*places, strict=True):
        conditions[rule][attribute] = int.from_bytes(masks[stop - size : stop], "little")
    return conditions


def mask_sizes(fields: np.ndarray) -> np.ndarray:
    return (fields["stop"] - fields["start"] + 7) >> 3


def tests_of(conditions: Sequence[Condition], fields: np.ndarray) -> Tests:
    sizes = mask_sizes(fields).tolist()
    pairs = list(chain.from_iterable(sorted(condition.items()) for condition in conditions))
    masks = b"".join([mask.to_bytes(sizes[attribute], "little") for attribute, mask in pairs])
    return Tests(
        np.repeat(np.arange(len(conditions)), [len(condition) for condition in conditions]),
        np.array([attribute for attribute, _ in pairs], np.int64),
        np.frombuffer(masks, np.uint8),
    )


def pack_tests(tests: Tests, n_rules: int, fields: np.ndarray) -> np.ndarray:
    size, places = 8 * words_for(int(fields["stop"][-1])), _bytes_of(tests.attributes, fields)
    rejected = (~tests.masks & places.codes).astype(np.int64)
    is_specified = np.bincount(places.owners, rejected, len(tests.rules)) > 0
    rejected <<= places.bits & 7
    low = tests.rules[places.owners] * size + (places.bits >> 3)
    as_bytes = np.zeros(n_rules * size + 1, np.uint8)
    # No two tests share a bit, so adding sets them.
    for place, bits in (
        (low, rejected),
        (low + 1, rejected >> 8),
        (tests.rules * size + (tests.attributes >> 3), is_specified << (tests.attributes & 7)),
    ):
        np.add.at(as_bytes, place, bits.astype(np.uint8))
    return as_bytes[:-1].view("<i8").astype(WORD, copy=False).reshape(n_rules, size // 8)


def unpack_tests(packed: np.ndarray, fields: np.ndarray) -> Tests:
    as_bytes = np.ascontiguousarray(packed, "<i8").view(np.uint8)
    is_specified = np.unpackbits(as_bytes, 1, len(fields), bitorder="little").view(np.bool_)
    rules, attributes = np.divmod(np.flatnonzero(is_specified), len(fields))
    places = _bytes_of(attributes, fields)
    low = rules[places.owners] * as_bytes.shape[1] + (places.bits >> 3)
    pairs = as_bytes.take(low) | as_bytes.take(low + 1, mode="clip").astype(np.int64) << 8
    masks = ~(pairs >> (places.bits & 7)).astype(np.uint8) & places.codes
    masks[places.firsts[fields["ordered"][attributes]]] &= ~np.uint8(1 << UNSEEN)
    return Tests(rules, attributes, masks)


def faulty_attributes(tests: Tests, fields: np.ndarray) -> np.ndarray:
    """Those with a test that accepts a code that cannot occur, or more than one run of bins."""
    places = _bytes_of(tests.attributes, fields)
    bins = tests.masks.copy()
    bins[places.firsts] &= ~np.uint8((1 << FIRST_VALUE) - 1)
    run_starts = np.bitwise_count(bins & ~(bins << 1 | np.roll(bins, 1) >> 7))
    n_runs = np.bincount(places.owners, run_starts, len(tests.rules))
    takes_unseen = tests.masks[places.firsts] & (1 << UNSEEN) != 0
    is_faulty = fields["ordered"][tests.attributes] & ((n_runs > 1) | takes_unseen)
    is_faulty[places.owners[tests.masks & ~places.codes != 0]] = True
    return tests.attributes[is_faulty]


def _bytes_of(attributes: np.ndarray, fields: np.ndarray) -> _Bytes:
    sizes = mask_sizes(fields)[attributes]
    firsts, owners = sizes.cumsum() - sizes, np.repeat(np.arange(len(sizes)), sizes)
    bits = (fields["start"][attributes] - 8 * firsts)[owners] + 8 * np.arange(len(owners))
    codes = np.full(len(owners), 255, np.uint8)
    codes[firsts + sizes - 1] = 255 >> (fields["start"] - fields["stop"] & 7)[attributes]
    return _Bytes(firsts, owners, bits, codes)
