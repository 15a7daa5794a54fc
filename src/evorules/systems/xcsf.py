"""XCSF (Wilson, 2002): XCS without actions, where each rule computes its prediction.

A rule's `memory` holds the histories that XCS keeps, the time of its birth, and its local model.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.deletion import delete_excess
from evorules.engine.population import TINY, Population, add_rule
from evorules.engine.records import Record, record_type
from evorules.engine.votes import FITNESS, PAYOFF, Workspace, form_match_set, match_set
from evorules.jit import inlined, kernel
from evorules.systems.local_models import (
    add_multiple,
    dot,
    fill_inputs,
    loosen,
    reset_matrix,
    update_least_squares,
)
from evorules.systems.xcs import XCS, covering_rule, evolve, update_error, update_fitness

TRACK = record_type(
    lowest=np.float64,  # of the targets so far
    highest=np.float64,
    spread=np.float64,  # the targets' standard deviation
    offset_drift=np.float64,
    last_miss=np.float64,
)
# A prediction may pass the targets so far by this share of their range.
_MARGIN = 0.25
# Variances for one step, in units of the noise's. Chance agreements must not add up to a rise.
LEAST_DRIFT, _MOST_DRIFT = 1e-6, 10.0
_DRIFT_RISE, _DRIFT_FALL = 1.1, 0.89
_SLOPE_SHARE = 0.01
# A rule that has its rows by heart misses nothing. It is charged on this share of the spread.
_LEAST_NOISE = 0.15


class Lessons(NamedTuple):
    """As in `systems.lessons`, with the numbers that the ordered attributes' codes stand for."""

    codes: np.ndarray
    numbers: np.ndarray
    targets: np.ndarray
    order: np.ndarray
    votes: np.ndarray


class Shared(NamedTuple):
    """What XCSF learns besides its rules."""

    terms: np.ndarray
    fallback: np.ndarray  # a local model that learns from every row
    track: Record


class Fitting(NamedTuple):
    least_squares: bool
    learning_rate: float  # of NLMS
    rls_scale: float
    drift: float
    penalty: float  # for each weight of a model, divided by the table's rows; 0 in a stream
    learning_span: float  # the age after which a rule's model stays as it is


class Scratch(NamedTuple):
    inputs: np.ndarray
    gain: np.ndarray
    drifts: np.ndarray


@kernel
def learn(
    population: Population,
    work: Workspace,
    xcs: XCS,
    fitting: Fitting,
    shared: Shared,
    scratch: Scratch,
    lessons: Lessons,
) -> None:
    first_tested = len(lessons.order) - len(lessons.votes)
    start, inputs, track = _model_start(population, shared), scratch.inputs, shared.track
    born = start - 1
    for step in range(len(lessons.order)):
        number = lessons.order[step]
        row, target = lessons.codes[number], lessons.targets[number]
        population.census.time += 1
        fill_inputs(shared.terms, row, lessons.numbers[number], inputs)
        form_match_set(population, row, work.matches)
        niche = match_set(population, work.matches)
        weight, prediction = mix(population, niche, shared, inputs, work.numbers)
        if step >= first_tested:
            lessons.votes[step - first_tested, 0, FITNESS] = weight
            lessons.votes[step - first_tested, 0, PAYOFF] = prediction
        track.lowest, track.highest = min(track.lowest, target), max(track.highest, target)
        if fitting.drift > 0:
            _follow_drift(track, target - prediction, fitting.drift, scratch.drifts)
        miss = target - dot(shared.fallback, 0, inputs)
        _update_model(shared.fallback, 0, population.census.time, miss, fitting, shared, scratch)
        if len(niche) == 0:
            _cover(population, row, abs(miss), xcs, shared)
            continue
        for place in range(len(niche)):
            slot, miss = niche[place], target - work.numbers[place]
            rule, memory = population.rules[slot], population.memory[slot]
            rule.experience += 1
            if rule.experience == 1:
                memory[born] = rule.timestamp
            age = population.census.time - memory[born]
            if age <= fitting.learning_span or rule.experience == 1:
                _update_model(memory, start, rule.experience, miss, fitting, shared, scratch)
            miss = abs(miss)
            if fitting.penalty > 0:
                miss += _optimism(age / rule.experience, miss, fitting, track)
            update_error(population, slot, miss, xcs)
        update_fitness(population, niche, xcs, work.numbers)
        evolve(population, niche, row, xcs, work.numbers)


@kernel
def predict(
    population: Population,
    work: Workspace,
    shared: Shared,
    inputs: np.ndarray,
    numbers: np.ndarray,
    codes: np.ndarray,
    votes: np.ndarray,
) -> None:
    """Each row's vote: the weight of its rules, and their prediction."""
    for row in range(len(codes)):
        fill_inputs(shared.terms, codes[row], numbers[row], inputs)
        form_match_set(population, codes[row], work.matches)
        niche = match_set(population, work.matches)
        weight, prediction = mix(population, niche, shared, inputs, work.numbers)
        votes[row, 0, FITNESS], votes[row, 0, PAYOFF] = weight, prediction


@inlined
def mix(
    population: Population,
    niche: np.ndarray,
    shared: Shared,
    inputs: np.ndarray,
    predictions: np.ndarray,
) -> tuple[float, float]:
    """The rules' total fitness and their mean prediction by it. Each one's own is filled in."""
    start = _model_start(population, shared)
    weights, weighted = 0.0, 0.0
    for place in range(len(niche)):
        predictions[place] = dot(population.memory[niche[place]], start, inputs)
        weight = max(population.rules[niche[place]].fitness, TINY)
        weights += weight
        weighted += weight * predictions[place]
    mean = weighted / weights if len(niche) else dot(shared.fallback, 0, inputs)
    lowest, highest = limits(shared.track)
    return weights, min(max(mean, lowest), highest)


@inlined
def limits(track: Record) -> tuple[float, float]:
    margin = _MARGIN * (track.highest - track.lowest)
    return track.lowest - margin, track.highest + margin


@inlined
def _model_start(population: Population, shared: Shared) -> int:
    return population.memory.shape[1] - len(shared.fallback)


@inlined
def _optimism(mean_wait: float, miss: float, fitting: Fitting, track: Record) -> float:
    """How much a miss on a row met before understates one on a new row.

    That is in proportion to a rule's weights for each distinct row that it matches (Akaike's final
    prediction error), and the wait between its matches tells how many those are.
    """
    return fitting.penalty * mean_wait * (miss + _LEAST_NOISE * track.spread)


@inlined
def _cover(population: Population, row: np.ndarray, miss: float, xcs: XCS, shared: Shared) -> None:
    """A new rule starts from the fallback, which has just learned from the row."""
    newborn, start = covering_rule(population, row, 0, xcs), _model_start(population, shared)
    population.rules[newborn].error = miss
    for place in range(len(shared.fallback)):
        population.memory[newborn, start + place] = shared.fallback[place]
    add_rule(population, newborn)
    delete_excess(population)


@inlined
def _update_model(
    model: np.ndarray,
    start: int,
    experience: int,
    miss: float,
    fitting: Fitting,
    shared: Shared,
    scratch: Scratch,
) -> None:
    inputs, n_inputs = scratch.inputs, len(shared.terms) + 1
    if not fitting.least_squares:
        # With no terms this is a constant, which starts as a plain mean.
        rate = max(fitting.learning_rate, (n_inputs == 1) / experience)
        add_multiple(model, start, rate * miss / dot(inputs, 0, inputs), inputs)
        return
    # Offspring inherit their parents' weights, but not how sure those were.
    is_sound = experience > 1
    for _ in range(2):
        if not is_sound:
            reset_matrix(model, start, n_inputs, len(inputs), fitting.rls_scale)
        is_sound = update_least_squares(model, start, n_inputs, inputs, miss, scratch.gain)
        if is_sound:
            break
    if fitting.drift > 0:
        loosen(model, start, n_inputs, len(inputs), scratch.drifts, fitting.rls_scale)


@inlined
def _follow_drift(track: Record, miss: float, drift: float, drifts: np.ndarray) -> None:
    """Weights move faster while misses keep their sign, and slower while they alternate.

    A Kalman filter's misses are uncorrelated just when it assumes the right amount of drift.
    """
    factor = _DRIFT_RISE if np.sign(miss) * np.sign(track.last_miss) > 0 else _DRIFT_FALL
    track.offset_drift = min(max(track.offset_drift * factor, LEAST_DRIFT), _MOST_DRIFT)
    track.last_miss = miss
    drifts[0] = drift + track.offset_drift
    for place in range(1, len(drifts)):
        drifts[place] = drift + _SLOPE_SHARE * track.offset_drift
