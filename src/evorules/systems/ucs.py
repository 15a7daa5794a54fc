"""UCS (Bernadó-Mansilla and Garrell, 2003), with optional fitness sharing and guidance."""

from typing import NamedTuple

import numpy as np

from evorules.engine.deletion import delete_excess
from evorules.engine.genetics import (
    CHILD_FITNESS,
    NicheGA,
    blank_rule,
    breed,
    ga_is_due,
    insert_child,
    mutate_action,
    select_parents,
)
from evorules.engine.population import TINY, Population, add_rule, cradle, set_fitness
from evorules.engine.random import uniform
from evorules.engine.update import power
from evorules.engine.variation import Variation, cover, mutate
from evorules.engine.votes import Workspace, action_set, form_match_set, match_set, tally
from evorules.jit import inlined, kernel
from evorules.systems.accuracy import Scoring, record_outcome, start_record
from evorules.systems.guidance import Guide, guided_cover, guided_mutate, sort_by_tracking, track
from evorules.systems.lessons import Lessons

INITIAL_FITNESS = 0.01


class UCS(NamedTuple):
    scoring: Scoring
    nu: float
    accuracy_threshold: float
    theta_sub: int
    fitness_sharing: bool
    alpha: float
    beta: float
    ga: NicheGA
    variation: Variation


@kernel
def learn(
    population: Population, work: Workspace, ucs: UCS, guide: Guide | None, lessons: Lessons
) -> None:
    """With None for a guide, Numba leaves all guidance out, and compiles sooner."""
    first_tested = len(lessons.order) - len(lessons.votes)
    for step in range(len(lessons.order)):
        number = lessons.order[step]
        row, label = lessons.codes[number], lessons.targets[number]
        population.census.time += 1
        form_match_set(population, row, work.matches)
        if step >= first_tested:
            tally(population, work.matches, lessons.votes[step - first_tested])
        update(population, match_set(population, work.matches), label, ucs, work.numbers)
        correct_set = action_set(population, work.matches, label)
        if len(correct_set) == 0:
            add_rule(population, covering_rule(population, row, label, ucs, guide))
        elif guide is not None and len(guide.tracking):
            track(population, correct_set, guide.tracking[number])
        if ga_is_due(population, correct_set, ucs.ga.theta_ga):
            run_ga(population, correct_set, row, number, ucs, guide, work.numbers)
        delete_excess(population)


@inlined
def update(
    population: Population, matched: np.ndarray, label: int, ucs: UCS, shares: np.ndarray
) -> None:
    """Accuracy and fitness throughout the match set; niche size in the correct set."""
    n_correct, total = 0, TINY
    for place in range(len(matched)):
        rule = population.rules[matched[place]]
        is_right = rule.action == label
        record_outcome(population, matched[place], is_right, ucs.scoring)
        is_accurate = 1 - rule.error > ucs.accuracy_threshold
        rule.can_subsume = is_accurate & (rule.experience > ucs.theta_sub)
        n_correct += is_right * rule.numerosity
        shares[place] = power(rule.prediction, ucs.nu) * rule.numerosity
        if ucs.fitness_sharing:
            falling = ucs.alpha * shares[place] / power(ucs.accuracy_threshold, ucs.nu)
            shares[place] = is_right * (rule.numerosity if is_accurate else falling)
            total += shares[place]
    for place in range(len(matched)):
        rule = population.rules[matched[place]]
        rule.niche_size += (rule.action == label) * ucs.beta * (n_correct - rule.niche_size)
        fitness = shares[place]
        if ucs.fitness_sharing:
            fitness = rule.fitness + ucs.beta * (shares[place] / total - rule.fitness)
        set_fitness(population, matched[place], max(fitness, TINY))


@inlined
def covering_rule(
    population: Population, row: np.ndarray, label: int, ucs: UCS, guide: Guide | None
) -> int:
    newborn, index = blank_rule(population, label), population.index
    if guide is not None and len(guide.running_weights):
        guided_cover(population, newborn, row, ucs.variation, guide)
    else:
        cover(index.fields, index.conditions[newborn], row, ucs.variation, population.rng)
    start_record(population, newborn)
    record_outcome(population, newborn, True, ucs.scoring)
    population.rules[newborn].fitness = INITIAL_FITNESS
    return newborn


@inlined
def run_ga(
    population: Population,
    correct_set: np.ndarray,
    row: np.ndarray,
    row_number: int,
    ucs: UCS,
    guide: Guide | None,
    scratch: np.ndarray,
) -> None:
    index, first = population.index, cradle(population)
    advice = -1
    if (
        guide is not None
        and len(guide.tracking)
        and uniform(population.rng) * guide.feedback_steps < population.census.time
    ):
        advice = row_number
    parents = select_parents(population, correct_set, ucs.ga.tournament_size, scratch)
    crossed = breed(population, parents, ucs.variation)
    if guide is not None and crossed and advice >= 0:
        sort_by_tracking(population, first, guide, advice)
    for child in range(first, first + 2):
        if guide is not None and len(guide.running_weights):
            guided_mutate(population, child, row, ucs.variation, guide, advice)
        else:
            mutate(index.fields, index.conditions[child], row, ucs.variation, population.rng)
        mutate_action(population, child, ucs.variation.mutation_rate)
        start_record(population, child)
        population.rules[child].fitness *= CHILD_FITNESS
        insert_child(population, child, parents, ucs.ga.subsumption)
