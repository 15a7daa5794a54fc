"""ZCS-DM (Tzima, Psomopoulos and Mitkas): ZCS for classification.

The published slides omit the update equations, so these are a reconstruction; the manual lists
its choices. What the slides call a rule's fitness is its smoothed accuracy, which orders the list.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.population import Population, cradle, mean_fitness
from evorules.engine.random import uniform
from evorules.engine.votes import Workspace, action_set, form_match_set, match_set, tally
from evorules.jit import inlined, kernel
from evorules.systems.accuracy import Scoring, record_outcome, start_record
from evorules.systems.lessons import Lessons
from evorules.systems.zcs import (
    ZCS,
    admit,
    choose_action,
    conceive,
    covering_rule,
    set_strength,
    total_strength,
)


class Payoffs(NamedTuple):
    initial_strength: float
    reward: float
    penalty: float
    deterministic: bool
    scoring: Scoring


@kernel
def learn(
    population: Population, work: Workspace, zcs: ZCS, payoffs: Payoffs, lessons: Lessons
) -> None:
    first_tested = len(lessons.order) - len(lessons.votes)
    for step in range(len(lessons.order)):
        row, label = lessons.codes[lessons.order[step]], lessons.targets[lessons.order[step]]
        population.census.time += 1
        form_match_set(population, row, work.matches)
        if step >= first_tested:
            tally(population, work.matches, lessons.votes[step - first_tested])
        backing = total_strength(population, action_set(population, work.matches, label))
        if backing <= zcs.covering_threshold * mean_fitness(population.census):
            start_record(
                population, covering_rule(population, row, label, payoffs.initial_strength, zcs)
            )
            admit(population, 1)
            form_match_set(population, row, work.matches)
        matched = match_set(population, work.matches)
        action = choose_action(population, matched, payoffs.deterministic, work.numbers)
        reinforce(population, matched, action, label, zcs.tax, payoffs)
        if uniform(population.rng) < zcs.ga_rate:
            conceive(population, row, zcs)
            for child in range(cradle(population), cradle(population) + 2):
                start_record(population, child)
            admit(population, 2)


@inlined
def reinforce(
    population: Population,
    matched: np.ndarray,
    action: int,
    label: int,
    tax: float,
    payoffs: Payoffs,
) -> None:
    """A right action set shares the reward and a wrong one is fined. The rest of [M] pays tax."""
    n_acting = 0
    for slot in matched:
        n_acting += population.rules[slot].action == action
    kept, share = (
        (1.0, payoffs.reward / n_acting) if action == label else (1 - payoffs.penalty, 0.0)
    )
    for slot in matched:
        rule = population.rules[slot]
        record_outcome(population, slot, rule.action == label, payoffs.scoring)
        is_acting = rule.action == action
        strength = rule.fitness * (kept if is_acting else 1 - tax) + share * is_acting
        set_strength(population, slot, strength)
