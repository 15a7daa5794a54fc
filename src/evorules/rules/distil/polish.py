"""Local search: add, refit and drop a draft's tests until its worth stops rising."""

import math
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.jit import inlined, kernel
from evorules.rules.distil.drafts import FAILURES, FREE, MAX_SLOTS, Drafts
from evorules.rules.distil.splits import CLEARLY, MAX_LISTED, Terms, best_run, best_set, gain

# Without it, rules gather tests that fit a few rows each, and crowd out better rules.
_DISCOUNT = 0.94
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


class _Scratch(NamedTuple):
    failures: np.ndarray  # [row]
    rows: np.ndarray
    histogram: np.ndarray
    listed: np.ndarray
    held: np.ndarray


def landscape_of(codes: np.ndarray, encoding: Encoding) -> Landscape:
    """A table, as yet without slopes."""
    sizes = np.array([attribute.n_codes for attribute in encoding.attributes])
    ordered = np.array([attribute.ordered for attribute in encoding.attributes])
    # Neighbouring thresholds are so alike that they count as the root of their number.
    bound_costs = np.log(np.maximum(sizes - FIRST_VALUE - 1, 1)) / 2
    return Landscape(
        codes,
        np.ascontiguousarray(codes.T),
        np.empty((0, 2)),
        np.cumsum([0, *sizes]).astype(np.uint32),
        np.where(ordered, bound_costs, -1.0),
        math.log(2 * len(sizes)),
        np.arange(len(sizes)),
        _DISCOUNT,
    )


def polish(landscape: Landscape, drafts: Drafts) -> np.ndarray:
    """Improve the drafts in place. Returns the worth of each."""
    n_rows, worths = len(landscape.codes), np.empty(drafts.size)
    scratch = _Scratch(
        np.empty(n_rows, FAILURES),
        np.empty(n_rows + 1, np.uint32),
        np.empty((landscape.starts[-1], 2)),
        np.empty(MAX_LISTED, np.int64),
        np.empty(1, np.int64),
    )
    _polish(landscape, drafts, scratch, worths)
    return worths


@kernel
def _polish(landscape: Landscape, drafts: Drafts, scratch: _Scratch, worths: np.ndarray) -> None:
    n_slots = drafts.attributes.shape[1]
    for draft in range(len(worths)):
        attributes, costs = drafts.attributes[draft], drafts.costs[draft]
        for row in range(len(scratch.failures)):
            scratch.failures[row] = 0
        for slot in range(n_slots):
            if attributes[slot] == FREE:
                costs[slot] = 0.0
            else:
                _mark_failures(landscape, scratch, attributes, drafts.accepted[draft], slot)

        # Adding comes first: a pair of tests may mean nothing until it meets a third.
        worth = -np.inf
        for _ in range(n_slots + 2):
            before, free = worth, -1
            for slot in range(n_slots):
                if attributes[slot] == FREE:
                    free = slot
            for turn in range(-1, n_slots):
                slot = free if turn < 0 else turn
                if slot >= 0 and (turn < 0 or attributes[slot] != FREE):
                    worth = _fill_slot(landscape, scratch, drafts, draft, slot)
                    if turn < 0 and worth <= before + CLEARLY and attributes[slot] == FREE:
                        break
            if worth <= before + CLEARLY:
                break
        worths[draft] = worth


@inlined
def _fill_slot(
    landscape: Landscape, scratch: _Scratch, drafts: Drafts, draft: int, slot: int
) -> float:
    """Give a slot its best test, or none. A slot in use keeps its attribute. Returns the worth."""
    attributes, costs = drafts.attributes[draft], drafts.costs[draft]
    held, starts = attributes[slot], landscape.starts
    scratch.held[0] = held
    tried = landscape.on_offer if held == FREE else scratch.held
    gradient, curvature = _fill_histogram(landscape, scratch, slot, tried)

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
        histogram = scratch.histogram[starts[attribute] : starts[attribute + 1]]
        bound_cost = landscape.bound_costs[attribute]
        if bound_cost < 0:
            worth, cost = best_set(histogram, terms, best, accepted, scratch.listed)
        else:
            # A second bound costs as much as a second test. Only a refit looks for one.
            closing_cost = -1.0 if held == FREE else bound_cost + landscape.test_cost
            worth, cost = best_run(histogram, terms, bound_cost, closing_cost, best, accepted)
        if worth > best:
            best, attributes[slot], costs[slot] = worth, attribute, cost + landscape.test_cost
    if held != FREE or attributes[slot] != FREE:
        _mark_failures(landscape, scratch, attributes, drafts.accepted[draft], slot)
    return best - test_price - price * other_costs


@inlined
def _fill_histogram(
    landscape: Landscape, scratch: _Scratch, slot: int, tried: np.ndarray
) -> tuple[float, float]:
    """Total the rows that pass all tests but this slot's, by their codes in some attributes."""
    histogram, starts, others = scratch.histogram, landscape.starts, _ALL_SLOTS ^ (1 << slot)
    for attribute in tried:
        for cell in range(starts[attribute], starts[attribute + 1]):
            histogram[cell, 0] = histogram[cell, 1] = 0.0
    count = 0
    for row in range(len(scratch.failures)):
        scratch.rows[count] = row
        count += int(scratch.failures[row] & others == 0)
    total_gradient = total_curvature = 0.0
    for place in range(count):
        row = scratch.rows[place]
        gradient, curvature = landscape.slopes[row, 0], landscape.slopes[row, 1]
        total_gradient += gradient
        total_curvature += curvature
        for turn in range(len(tried)):
            attribute = tried[turn]
            cell = starts[attribute] + landscape.codes[row, attribute]
            histogram[cell, 0] += gradient
            histogram[cell, 1] += curvature
    return total_gradient, total_curvature


@inlined
def _mark_failures(
    landscape: Landscape, scratch: _Scratch, attributes: np.ndarray, accepted: np.ndarray, slot: int
) -> None:
    is_free, failures, passes = attributes[slot] == FREE, scratch.failures, accepted[slot]
    column = landscape.columns[0 if is_free else attributes[slot]]
    others, bit = _ALL_SLOTS ^ (1 << slot), 0 if is_free else 1 << slot
    for row in range(len(failures)):
        failures[row] = failures[row] & others | (0 if passes[column[row]] else bit)
