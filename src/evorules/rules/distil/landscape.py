"""The rows as the search sees them, and the best test that they offer for a slot of a draft."""

import math
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.jit import inlined
from evorules.rules.distil.drafts import FAILURES, FREE, MAX_SLOTS, Drafts
from evorules.rules.distil.splits import MAX_LISTED, Terms, best_run, best_set, gain
from evorules.threads import spans

# Without it, rules gather tests that fit a few rows each, and crowd out better rules.
_DISCOUNT = 0.94
_ROWS_IN_A_BLOCK = 1024
_ALL_SLOTS = 2**MAX_SLOTS - 1


class Landscape(NamedTuple):
    """The rows to search, and how the loss of each would change with its score."""

    codes: np.ndarray  # [row, attribute]
    columns: np.ndarray  # [attribute, row]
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

    first_row: int
    failures: np.ndarray  # [row] a bit for each slot whose test it fails
    histogram: np.ndarray  # [code, (gradient, curvature)]
    totals: np.ndarray  # (gradient, curvature)
    rows: np.ndarray  # scratch
    listed: np.ndarray  # scratch
    held: np.ndarray  # scratch


def landscape_of(codes: np.ndarray, encoding: Encoding) -> Landscape:
    """A table, as yet without slopes."""
    sizes = encoding.n_codes
    # Neighbouring thresholds are so alike that they count as the root of their number.
    bound_costs = np.log(np.maximum(sizes - FIRST_VALUE - 1, 1)) / 2
    return Landscape(
        codes,
        _transposed(codes),
        np.empty((0, 2)),
        np.cumsum([0, *sizes]).astype(np.uint32),
        np.where(encoding.is_ordered, bound_costs, -1.0),
        math.log(2 * len(sizes)),
        np.arange(len(sizes)),
        _DISCOUNT,
    )


def _transposed(codes: np.ndarray) -> np.ndarray:
    """In blocks that fit the processor's cache, which is several times quicker than all at once."""
    columns = np.empty(codes.shape[::-1], codes.dtype)
    for rows in spans(len(codes), _ROWS_IN_A_BLOCK):
        columns[:, rows] = codes[rows].T
    return columns


def new_tally(landscape: Landscape, rows: slice) -> Tally:
    count = rows.stop - rows.start
    return Tally(
        rows.start,
        np.zeros(count, FAILURES),
        np.zeros((landscape.starts[-1], 2)),
        np.zeros(2),
        np.empty(count + 1, np.uint32),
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
    gradient, curvature = tally.totals[0], tally.totals[1]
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
    histogram, starts, others = tally.histogram, landscape.starts, _ALL_SLOTS ^ (1 << slot)
    for attribute in tried:
        for cell in range(starts[attribute], starts[attribute + 1]):
            histogram[cell, 0] = histogram[cell, 1] = 0.0
    count = 0
    for row in range(len(tally.failures)):
        tally.rows[count] = tally.first_row + row
        count += int(tally.failures[row] & others == 0)
    total_gradient = total_curvature = 0.0
    for place in range(count):
        row = tally.rows[place]
        gradient, curvature = landscape.slopes[row, 0], landscape.slopes[row, 1]
        total_gradient += gradient
        total_curvature += curvature
        for turn in range(len(tried)):
            attribute = tried[turn]
            cell = starts[attribute] + landscape.codes[row, attribute]
            histogram[cell, 0] += gradient
            histogram[cell, 1] += curvature
    tally.totals[0], tally.totals[1] = total_gradient, total_curvature


@inlined
def mark_failures(
    landscape: Landscape, tally: Tally, drafts: Drafts, draft: int, slot: int
) -> None:
    attribute, passes = drafts.attributes[draft, slot], drafts.accepted[draft, slot]
    is_free, failures = attribute == FREE, tally.failures
    column = landscape.columns[0 if is_free else attribute]
    others, bit = _ALL_SLOTS ^ (1 << slot), 0 if is_free else 1 << slot
    for row in range(len(failures)):
        failures[row] = failures[row] & others | (
            0 if passes[column[tally.first_row + row]] else bit
        )
