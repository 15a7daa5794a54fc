"""The best test of one attribute, from a histogram: [code, (gradient, curvature)].

A test's worth is the gain of the rule that it completes, less the price of describing it.
Each function writes its test to `accepted` only if that is worth more than `to_beat`, and
returns the worth and the cost in nats.
"""

import math
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN
from evorules.jit import inlined

# A longer list of categories is no longer read at a glance.
MAX_LISTED = 10
# Totals differ by rounding with the order of their terms. That must not break a tie.
CLEARLY = 1e-9
# A rule and its complement gain the same; this prefers the one with fewer rows.
_CENTRING = 0.98
_MISSING_COST = 1.0


class Terms(NamedTuple):
    """What turns sums over a rule's rows into its worth."""

    scale: float
    ridge: float
    curvature: float  # of all rows
    price: float  # of a nat


@inlined
def gain(gradient: float, curvature: float, terms: Terms) -> float:
    """Twice the fall in loss from a Newton step on a rule's points and the starting points."""
    centred = curvature * (1 - _CENTRING * curvature / terms.curvature)
    return terms.scale * gradient * gradient / (centred + terms.ridge)


@inlined
def totals_of(histogram: np.ndarray, start: int, stop: int) -> tuple[float, float]:
    gradient = curvature = 0.0
    for code in range(start, stop):
        gradient += histogram[code, 0]
        curvature += histogram[code, 1]
    return gradient, curvature


@inlined
def best_run(
    histogram: np.ndarray,
    terms: Terms,
    bound_cost: float,
    closing_cost: float,
    to_beat: float,
    accepted: np.ndarray,
) -> tuple[float, float]:
    """The best run of bins. It may have a second bound, unless `closing_cost` is negative."""
    may_close, last = int(closing_cost >= 0), len(histogram) - 1
    gradient, curvature = totals_of(histogram, FIRST_VALUE, last + 1)
    gap_gradient, gap_curvature = histogram[MISSING, 0], histogram[MISSING, 1]
    has_gaps = gap_curvature > 0

    best, cost, low, high, takes_gaps = -np.inf, 0.0, FIRST_VALUE, last, False
    if has_gaps:
        best = gain(gradient, curvature, terms)
        if gain(gap_gradient, gap_curvature, terms) > best:
            best, high, takes_gaps = gain(gap_gradient, gap_curvature, terms), 0, True

    # Each pass cuts the run from `start` to `stop` in two, and keeps either part.
    start, stop, bounds_cost = FIRST_VALUE, last, bound_cost
    for _ in range(1 + may_close):
        for with_gaps in range(1 + has_gaps):
            extra_gradient, extra_curvature = with_gaps * gap_gradient, with_gaps * gap_curvature
            cut_cost = bounds_cost + with_gaps * _MISSING_COST
            needed = best + terms.price * cut_cost + CLEARLY
            below_gradient = below_curvature = 0.0
            previous = -1
            for code in range(start, stop + 1):
                if histogram[code, 1] == 0:
                    continue
                below = gain(
                    below_gradient + extra_gradient, below_curvature + extra_curvature, terms
                )
                above = gain(
                    gradient - below_gradient + extra_gradient,
                    curvature - below_curvature + extra_curvature,
                    terms,
                )
                if max(below, above) > needed and previous >= 0:
                    needed = max(below, above)
                    best, cost, takes_gaps = (
                        needed - terms.price * cut_cost,
                        cut_cost,
                        with_gaps > 0,
                    )
                    # Bins that hold none of these rows are shared out, for the widest margin.
                    cut = (previous + code + 1) >> 1
                    low, high = (start, cut - 1) if below > above else (cut, stop)
                below_gradient += histogram[code, 0]
                below_curvature += histogram[code, 1]
                previous = code
        if may_close:
            start, stop, bounds_cost = low, high, bound_cost + closing_cost
            gradient, curvature = totals_of(histogram, start, stop + 1)

    if best > to_beat:
        for code in range(last + 1):
            accepted[code] = low <= code <= high
        accepted[MISSING] = takes_gaps
    return best, cost


@inlined
def best_set(
    histogram: np.ndarray, terms: Terms, to_beat: float, accepted: np.ndarray, listed: np.ndarray
) -> tuple[float, float]:
    """The best `in` or `not in` list, of the categories with the highest or lowest residuals."""
    gradient, curvature = totals_of(histogram, 0, len(histogram))
    n_present = 0
    for code in range(len(histogram)):
        n_present += histogram[code, 1] > 0

    best, best_cost = -np.inf, 0.0
    for sign in range(-1, 2, 2):
        listed_gradient = listed_curvature = 0.0
        n_lists, ceiling = 0.5, np.inf
        for count in range(min(n_present >> 1, MAX_LISTED)):
            chosen, highest = -1, -np.inf
            for code in range(len(histogram)):
                if histogram[code, 1] > 0 and code != UNSEEN:
                    # The nudge by code makes the order strict.
                    ratio = sign * histogram[code, 0] / (histogram[code, 1] + 1) + CLEARLY * code
                    if highest < ratio < ceiling:
                        chosen, highest = code, ratio
            if chosen < 0:
                break
            listed[count], ceiling = chosen, highest
            listed_gradient += histogram[chosen, 0]
            listed_curvature += histogram[chosen, 1]
            n_lists *= (n_present - count) / (count + 1)

            inside = gain(listed_gradient, listed_curvature, terms)
            outside = gain(gradient - listed_gradient, curvature - listed_curvature, terms)
            # Of two halves, each is listed in its turn: `in` reads better than `not in`.
            negated = outside > inside and (2 * count + 2 < n_present or histogram[UNSEEN, 1] > 0)
            worth = outside if negated else inside
            if worth > max(best, to_beat):
                cost = math.log(n_lists)
                worth -= terms.price * cost
                if worth > max(best, to_beat):
                    best, best_cost = worth, cost
                    for code in range(len(histogram)):
                        accepted[code] = negated
                    accepted[MISSING] = negated and histogram[MISSING, 1] > 0
                    for place in range(count + 1):
                        accepted[listed[place]] = not negated
    return best, best_cost
