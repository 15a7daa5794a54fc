"""Making and changing conditions: covering, mutation and crossover.

Only here does it matter whether an attribute is ordered. On an ordered attribute a condition
always accepts one run of bins, or none, with or without missing values.
"""

from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.engine.bits import flip_bit, has_bit, lowest_bit, part_of_span
from evorules.engine.conditions import (
    accept_all,
    accept_only,
    drop_if_vacuous,
    n_specified,
    swap_attribute,
)
from evorules.engine.random import below, failures_before_success, random_word, uniform
from evorules.engine.records import Record
from evorules.jit import inlined, integer

CROSSOVERS = UNIFORM, TWO_POINT, ONE_POINT = range(3)
CROSSOVER_NAMES = ("uniform", "two_point", "one_point")
# The most that mutation moves a bound, as a share of the bins.
_BOUND_STEP = 0.2
_MOST_NEW_VALUES = 16


class Variation(NamedTuple):
    p_wildcard: float
    spread: float  # how far a new test may reach beyond the row's value, as a share of all
    crossover: int
    crossover_rate: float
    mutation_rate: float
    free_mutation: bool  # whether a mutant may stop matching the current row
    max_conditions: int


@inlined
def specify(
    fields: np.ndarray, condition: np.ndarray, attribute: int, code: int, spread: float, rng: Record
) -> None:
    """Give an attribute a new random test that accepts `code`."""
    field = fields[attribute]
    last = field.stop - field.start - 1
    n_values = last + 1 - FIRST_VALUE
    if n_values + field.has_missing < 2:
        return
    low = high = code
    if field.ordered and n_values > 2 and code >= FIRST_VALUE:
        low = max(code - int(uniform(rng) * spread * n_values), FIRST_VALUE)
        high = min(code + int(uniform(rng) * spread * n_values), last)
        if high - low == n_values - 1:
            cut = FIRST_VALUE + below(rng, n_values - 1)
            low, high = (low, cut) if code <= cut else (cut + 1, high)
    accept_only(fields, condition, attribute, low, high)
    if field.has_missing and code != MISSING and n_values > 1 and uniform(rng) < 0.5:
        flip_bit(condition, field.start + MISSING)
    if not field.ordered and n_values > 2:
        # One value stays out, so that the test tests something.
        left_out = FIRST_VALUE + below(rng, n_values - 1)
        left_out += left_out >= code
        for _ in range(int(uniform(rng) * spread * min(n_values, _MOST_NEW_VALUES))):
            other = FIRST_VALUE + below(rng, n_values)
            if other != left_out and has_bit(condition, field.start + other):
                flip_bit(condition, field.start + other)


@inlined
def adjust(
    fields: np.ndarray, condition: np.ndarray, attribute: int, code: int, rng: Record
) -> None:
    """Move a bound of an attribute's test, or add or remove one value, but never `code`."""
    field = fields[attribute]
    last = field.stop - field.start - 1
    n_values = last + 1 - FIRST_VALUE
    other = FIRST_VALUE + below(rng, n_values + field.has_missing)
    if other > last or not field.ordered:
        other = MISSING if other > last else other
        if other != code:
            flip_bit(condition, field.start + other)
    else:
        _move_bound(field, condition, code, other, rng)
    drop_if_vacuous(fields, condition, attribute)


@inlined
def _move_bound(field: Record, condition: np.ndarray, code: int, seed: int, rng: Record) -> None:
    """Grow or shrink a run of bins at one end. If there is no run yet, start one at `seed`."""
    first, last = field.start + FIRST_VALUE, field.stop - 1
    outwards = 1 if uniform(rng) < 0.5 else -1
    bound = last if outwards > 0 else first
    while first <= bound <= last and has_bit(condition, bound):
        bound -= outwards
    if not first <= bound <= last:
        flip_bit(condition, field.start + seed)
        return
    grows = uniform(rng) < 0.5 and first <= bound + outwards <= last
    place, direction = (bound + outwards, outwards) if grows else (bound, -outwards)
    for _ in range(1 + int(uniform(rng) * _BOUND_STEP * (last - first))):
        if not first <= place <= last or has_bit(condition, place) != grows:
            break
        if not grows and place == field.start + code:
            break
        flip_bit(condition, place)
        place += direction


@inlined
def mutate_attribute(
    fields: np.ndarray, condition: np.ndarray, attribute: int, code: int, spread: float, rng: Record
) -> None:
    """Specify a wildcard; drop or adjust a test. With two values, that toggles # and the bit."""
    field = fields[attribute]
    if not has_bit(condition, attribute):
        specify(fields, condition, attribute, code, spread, rng)
    elif field.stop - field.start - FIRST_VALUE + field.has_missing <= 2 or uniform(rng) < 0.5:
        accept_all(fields, condition, attribute)
    else:
        adjust(fields, condition, attribute, code, rng)


@inlined
def random_code(field: Record, rng: Record) -> int:
    n_values = field.stop - field.start - FIRST_VALUE
    return FIRST_VALUE + below(rng, n_values) if n_values > 0 else MISSING


@inlined
def cover(
    fields: np.ndarray, condition: np.ndarray, row: np.ndarray, variation: Variation, rng: Record
) -> None:
    """Make a condition that matches a row, leaving each attribute a wildcard with `p_wildcard`."""
    for word in range(len(condition)):
        condition[word] = 0
    attribute = failures_before_success(rng, 1 - variation.p_wildcard)
    while attribute < len(fields):
        specify(fields, condition, attribute, integer(row[attribute]), variation.spread, rng)
        attribute += 1 + failures_before_success(rng, 1 - variation.p_wildcard)
    trim(fields, condition, variation.max_conditions, rng)


@inlined
def mutate(
    fields: np.ndarray, condition: np.ndarray, row: np.ndarray, variation: Variation, rng: Record
) -> None:
    attribute = failures_before_success(rng, variation.mutation_rate)
    while attribute < len(fields):
        code = integer(row[attribute])
        if variation.free_mutation:
            code = random_code(fields[attribute], rng)
            # Either other symbol: a test for another value replaces the one that was there.
            if has_bit(condition, fields[attribute].start + code):
                accept_all(fields, condition, attribute)
        mutate_attribute(fields, condition, attribute, code, variation.spread, rng)
        attribute += 1 + failures_before_success(rng, variation.mutation_rate)
    trim(fields, condition, variation.max_conditions, rng)


@inlined
def nth_specified(condition: np.ndarray, rank: int) -> int:
    word, remaining = 0, condition[0]
    while remaining == 0 or rank > 0:
        if remaining == 0:
            word += 1
            remaining = condition[word]
        else:
            remaining &= remaining - 1
            rank -= 1
    return 64 * word + lowest_bit(remaining)


@inlined
def trim(fields: np.ndarray, condition: np.ndarray, max_conditions: int, rng: Record) -> None:
    """Drop tests at random until few enough are left."""
    if max_conditions < len(fields):
        for count in range(n_specified(fields, condition), max_conditions, -1):
            accept_all(fields, condition, nth_specified(condition, below(rng, count)))


@inlined
def cross(
    fields: np.ndarray, first: np.ndarray, second: np.ndarray, kind: int, rng: Record
) -> None:
    """Swap whole attributes between two conditions, visiting only those that either specifies."""
    start, stop = 0, len(fields)
    if kind != UNIFORM:
        start = below(rng, len(fields) + 1)
    if kind == TWO_POINT:
        other = below(rng, len(fields) + 1)
        start, stop = min(start, other), max(start, other)
    if start == stop:
        return
    for word in range(start >> 6, ((stop - 1) >> 6) + 1):
        chosen = (first[word] | second[word]) & part_of_span(word, start, stop)
        if kind == UNIFORM:
            chosen &= random_word(rng)
        while chosen:
            swap_attribute(fields, first, second, 64 * word + lowest_bit(chosen))
            chosen &= chosen - 1
