"""The rows as the search sees them, and the best test that they offer for a slot of a draft."""

import math
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.engine.bits import BITS_AT_A_TIME, WORD, list_bits
from evorules.jit import inlined
from evorules.rules.distil.covers import all_rows, passing_rows
from evorules.rules.distil.drafts import FREE, Drafts
from evorules.rules.distil.splits import MAX_LISTED, Terms, best_run, best_set, gain, totals_of
from evorules.threads import Mapper, spans

# Without it, rules gather tests that fit a few rows each, and crowd out better rules.
_DISCOUNT = 0.94
_ROWS_IN_A_BLOCK = 4096


class Landscape(NamedTuple):
    """The rows to search, and how the loss of each would change with its score."""

    columns: np.ndarray  # the codes, as [attribute, row]
    slopes: np.ndarray  # [row, (gradient, curvature)]
    starts: np.ndarray  # of each attribute's codes in one histogram, then its end
    bound_costs: np.ndarray  # of a threshold on each attribute; negative if it is nominal
    test_cost: float  # of naming an attribute
    on_offer: np.ndarray  # the attributes that a draft may take up
    discount: float  # of a rule's gain, for each test
    ridge: float = 0.0
    curvature: float = 0.0  # of all rows
    price: float = 0.0  # of a nat


class Tally(NamedTuple):
    """How a run of rows fares under one draft."""

    first_word: int
    passing: np.ndarray  # [slot, word of rows] the cover of each test
    histogram: np.ndarray  # [code, (gradient, curvature)]
    rows: np.ndarray  # scratch
    listed: np.ndarray  # scratch
    held: np.ndarray  # scratch


def landscape_of(codes: np.ndarray, encoding: Encoding, map_tasks: Mapper) -> Landscape:
    """A table, as yet without slopes."""
    sizes = encoding.n_codes
    # Neighbouring thresholds are so alike that they count as the root of their number.
    bound_costs = np.log(np.maximum(sizes - FIRST_VALUE - 1, 1)) / 2
    return Landscape(
        _transposed(codes, map_tasks),
        np.empty((0, 2)),
        np.cumsum([0, *sizes]).astype(np.uint32),
        np.where(encoding.is_ordered, bound_costs, -1.0),
        math.log(2 * len(sizes)),
        np.arange(len(sizes)),
        _DISCOUNT,
    )


def _transposed(codes: np.ndarray, map_tasks: Mapper) -> np.ndarray:
    """In blocks that fit the processor's cache, which is several times quicker than all at once."""
    columns = np.empty(codes.shape[::-1], codes.dtype)
    blocks = spans(len(codes), _ROWS_IN_A_BLOCK)
    map_tasks(lambda rows: np.copyto(columns[:, rows], codes[rows].T), blocks)
    return columns


def new_tally(landscape: Landscape, n_slots: int, words: slice) -> Tally:
    n_words = words.stop - words.start
    return Tally(
        words.start,
        np.empty((n_slots, n_words), WORD),
        np.zeros((landscape.starts[-1], 2)),
        np.empty(64 * n_words + BITS_AT_A_TIME, np.uint32),
        np.empty(MAX_LISTED, np.int64),
        np.empty(1, np.int64),
    )


@inlined
def choose_test(
    landscape: Landscape, tally: Tally, drafts: Drafts, draft: int, slot: int, tried: np.ndarray
) -> float:
    """Give a slot its best test of the attributes `tried`, or none. Returns the draft's worth."""
    attributes, costs = drafts.attributes[draft], drafts.costs[draft]
    held, starts = attributes[slot], landscape.starts
    gradient, curvature = totals_of(tally.histogram, starts[tried[0]], starts[tried[0] + 1])
    attributes[slot], costs[slot] = FREE, 0.0
    scale, other_costs = 1.0, 0.0
    for other in range(len(attributes)):
        other_costs += costs[other]
        scale *= 1.0 if attributes[other] == FREE else landscape.discount
    ridge, price = landscape.ridge, landscape.price
    test_price = price * landscape.test_cost
    best = gain(gradient, curvature, Terms(scale, ridge, landscape.curvature, price)) + test_price
    if scale == 1:
        best = -np.inf  # A rule needs one test at least.
    terms = Terms(scale * landscape.discount, ridge, landscape.curvature, price)

    accepted = drafts.accepted[draft, slot]
    for attribute in tried:
        is_taken = False
        for other in range(len(attributes)):
            is_taken |= attributes[other] == attribute
        if is_taken:
            continue
        histogram = tally.histogram[starts[attribute] : starts[attribute + 1]]
        bound_cost = landscape.bound_costs[attribute]
        if bound_cost < 0:
            worth, cost = best_set(histogram, terms, best, accepted, tally.listed)
        else:
            # A second bound costs as much as a second test. Only a refit looks for one.
            closing_cost = -1.0 if held == FREE else bound_cost + landscape.test_cost
            worth, cost = best_run(histogram, terms, bound_cost, closing_cost, best, accepted)
        if worth > best:
            best, attributes[slot], costs[slot] = worth, attribute, cost + landscape.test_cost
    return best - test_price - price * other_costs


@inlined
def count_rows(landscape: Landscape, tally: Tally, slot: int, tried: np.ndarray) -> None:
    """Total the rows that pass all tests but this slot's, by their codes in some attributes."""
    histogram, starts, slopes = tally.histogram, landscape.starts, landscape.slopes
    count = 0
    for word in range(tally.passing.shape[1]):
        passing = all_rows(landscape.columns, tally.first_word + word)
        for other in range(len(tally.passing)):
            passing &= -1 if other == slot else tally.passing[other, word]
        count = list_bits(passing, 64 * (tally.first_word + word), tally.rows, count)
    # An attribute at a time, so that its cells stay in the processor's cache.
    for attribute in tried:
        column, start = landscape.columns[attribute], starts[attribute]
        for cell in range(start, starts[attribute + 1]):
            histogram[cell, 0] = histogram[cell, 1] = 0.0
        for place in range(count):
            row = tally.rows[place]
            cell = start + column[row]
            gradient = histogram[cell, 0] + slopes[row, 0]
            curvature = histogram[cell, 1] + slopes[row, 1]
            histogram[cell, 0], histogram[cell, 1] = gradient, curvature


@inlined
def mark_passes(landscape: Landscape, tally: Tally, drafts: Drafts, draft: int, slot: int) -> None:
    for word in range(tally.passing.shape[1]):
        place = tally.first_word + word
        tally.passing[slot, word] = passing_rows(drafts, draft, slot, landscape.columns, place)
