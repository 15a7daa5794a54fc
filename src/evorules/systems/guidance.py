"""What ExSTraCS (Urbanowicz and Moore, 2015) adds for wide, noisy tables.

Scores steer which attributes covering and mutation specify. Tracking adds up, for each row, which
attributes its correct rules use, and feeds that back. All of it costs time by a rule's conditions,
not by the table's width.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.bits import has_bit, lowest_bit, part_of_span, words_for
from evorules.engine.conditions import accept_all, n_specified, next_specified, swap_attribute
from evorules.engine.population import Population
from evorules.engine.random import below, draw_by_weight, failures_before_success, uniform
from evorules.engine.records import Record
from evorules.engine.variation import Variation, adjust, nth_specified, specify, trim
from evorules.jit import inlined, integer

# The share of draws that ignores the scores, which may be wrong.
_UNGUIDED_SHARE = 0.5
_ATTEMPTS = 8


class Guide(NamedTuple):
    running_weights: np.ndarray  # [attribute]; empty if there are no scores
    change_rate: float  # the chance of each further change to an offspring
    tracking: np.ndarray  # [row, attribute], and last the row's greatest; no rows if it is off
    feedback_steps: float  # T: feedback is used with probability time / T


def running_weights_of(scores: np.ndarray) -> np.ndarray:
    """Squaring lets a few telling attributes outweigh the scatter of a thousand idle ones."""
    positive = np.maximum(scores, 0) if scores.max() > 0 else scores - scores.min()
    weights = (positive / positive.max()) ** 2 if positive.any() else np.ones(len(scores))
    shares = (1 - _UNGUIDED_SHARE) * weights / weights.sum() + _UNGUIDED_SHARE / len(scores)
    return np.cumsum(shares)


@inlined
def guided_cover(
    population: Population, child: int, row: np.ndarray, variation: Variation, guide: Guide
) -> None:
    """Specify from one attribute up to the limit."""
    fields, condition = population.index.fields, population.index.conditions[child]
    for word in range(len(condition)):
        condition[word] = 0
    for _ in range(1 + below(population.rng, variation.max_conditions)):
        attribute = _unspecified(condition, guide, population.rng)
        specify(
            fields, condition, attribute, integer(row[attribute]), variation.spread, population.rng
        )


@inlined
def guided_mutate(
    population: Population,
    child: int,
    row: np.ndarray,
    variation: Variation,
    guide: Guide,
    advice: int,
) -> None:
    """Add, drop or adjust tests. `advice` is a row of tracking to follow, or -1."""
    fields, condition, rng = (
        population.index.fields,
        population.index.conditions[child],
        population.rng,
    )
    for _ in range(failures_before_success(rng, 1 - guide.change_rate)):
        count, kind = n_specified(fields, condition), below(rng, 3)
        if count == 0 or kind == 0:
            attribute = _unspecified(condition, guide, rng)
            if advice < 0 or uniform(rng) < _tracked(guide, advice, attribute):
                trim(fields, condition, variation.max_conditions - 1, rng)
                specify(
                    fields, condition, attribute, integer(row[attribute]), variation.spread, rng
                )
            continue
        attribute = nth_specified(condition, below(rng, count))
        if kind == 1:
            adjust(fields, condition, attribute, integer(row[attribute]), rng)
        elif advice < 0 or uniform(rng) > _tracked(guide, advice, attribute):
            accept_all(fields, condition, attribute)
    trim(fields, condition, variation.max_conditions, rng)


@inlined
def _unspecified(condition: np.ndarray, guide: Guide, rng: Record) -> int:
    """An attribute drawn by weight; one already specified only if others are hard to find."""
    attribute = 0
    for _ in range(_ATTEMPTS):
        attribute = draw_by_weight(guide.running_weights, uniform(rng))
        if not has_bit(condition, attribute):
            break
    return attribute


@inlined
def track(population: Population, correct_set: np.ndarray, tracked: np.ndarray) -> None:
    """Credit each attribute of each correct rule with the rule's accuracy, for one row."""
    fields = population.index.fields
    width = len(fields)
    for slot in correct_set:
        accuracy = 1 - population.rules[slot].error
        condition = population.index.conditions[slot]
        attribute = next_specified(fields, condition, 0)
        while attribute < width:
            tracked[attribute] += accuracy
            tracked[width] = max(tracked[width], tracked[attribute])
            attribute = next_specified(fields, condition, attribute + 1)


@inlined
def sort_by_tracking(population: Population, first: int, guide: Guide, advice: int) -> None:
    """Hand each test that only one offspring has to the first, as likely as it is tracked."""
    fields, conditions = population.index.fields, population.index.conditions
    one, other = conditions[first], conditions[first + 1]
    for word in range(words_for(len(fields))):
        unshared = (one[word] ^ other[word]) & part_of_span(word, 0, len(fields))
        while unshared:
            attribute = 64 * word + lowest_bit(unshared)
            wanted = uniform(population.rng) < _tracked(guide, advice, attribute)
            if wanted != has_bit(one, attribute):
                swap_attribute(fields, one, other, attribute)
            unshared &= unshared - 1


@inlined
def _tracked(guide: Guide, row: int, attribute: int) -> float:
    tracked = guide.tracking[row]
    return tracked[attribute] / max(tracked[len(tracked) - 1], 1e-9)
