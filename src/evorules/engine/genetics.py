"""The steps of the genetic algorithm. Each system calls them in order, with its own in between."""

from typing import NamedTuple

import numpy as np

from evorules.engine.population import (
    NO_SLOT,
    Population,
    add_copies,
    add_rule,
    copy_statistics,
    cradle,
    find_twin,
)
from evorules.engine.random import below, uniform
from evorules.engine.selection import roulette, tournament
from evorules.engine.subsumption import subsumes
from evorules.engine.variation import Variation, cross
from evorules.jit import inlined

# The share of its parent's fitness per copy that an offspring starts with.
CHILD_FITNESS = 0.1


class NicheGA(NamedTuple):
    theta_ga: float
    tournament_size: float  # 0 selects by roulette
    subsumption: bool


@inlined
def ga_is_due(population: Population, niche: np.ndarray, theta_ga: float) -> bool:
    """Whether a niche has waited long enough. If so, its wait starts again."""
    rules, time = population.rules, population.census.time
    waited, n_copies = 0, 0
    for slot in niche:
        waited += (time - rules[slot].timestamp) * rules[slot].numerosity
        n_copies += rules[slot].numerosity
    if n_copies == 0 or waited < theta_ga * n_copies:
        return False
    for slot in niche:
        rules[slot].timestamp = time
    return True


@inlined
def select_parents(
    population: Population, niche: np.ndarray, tournament_size: float, scratch: np.ndarray
) -> tuple[int, int]:
    for place in range(len(niche)):
        rule = population.rules[niche[place]]
        scratch[place] = rule.fitness / rule.numerosity if 0 < rule.fitness < np.inf else 0.0
    mother = father = 0
    for _ in range(2):
        mother = father
        if tournament_size > 0:
            father = tournament(population, niche, tournament_size, scratch)
        else:
            father = roulette(population, niche)
    return mother, father


@inlined
def breed(population: Population, parents: tuple[int, int], variation: Variation) -> bool:
    """Put a copy of each parent in a cradle. Returns whether they were crossed, and averaged."""
    rules, memory, index = population.rules, population.memory, population.index
    first = cradle(population)
    for number in range(2):
        parent, child = parents[number], first + number
        copy_statistics(population, parent, child)
        for word in range(index.conditions.shape[1]):
            index.conditions[child, word] = index.conditions[parent, word]
        rule = rules[child]
        rule.fitness /= rule.numerosity
        rule.numerosity, rule.experience, rule.can_subsume = 1, 0, False
    crossed = parents[0] != parents[1] and uniform(population.rng) < variation.crossover_rate
    if crossed:
        conditions = index.conditions[first], index.conditions[first + 1]
        cross(index.fields, conditions[0], conditions[1], variation.crossover, population.rng)
        one, other = rules[first], rules[first + 1]
        one.prediction = other.prediction = (one.prediction + other.prediction) / 2
        one.error = other.error = (one.error + other.error) / 2
        one.fitness = other.fitness = (one.fitness + other.fitness) / 2
        for place in range(memory.shape[1]):
            mean = (memory[first, place] + memory[first + 1, place]) / 2
            memory[first, place] = memory[first + 1, place] = mean
    return crossed


@inlined
def mutate_action(population: Population, child: int, rate: float) -> None:
    n_actions = len(population.advocates)
    if n_actions > 1 and uniform(population.rng) < rate:
        rule = population.rules[child]
        rule.action = (rule.action + 1 + below(population.rng, n_actions - 1)) % n_actions


@inlined
def insert(population: Population, newborn: int, absorber: int) -> None:
    """Add a rule from its cradle, or else a copy to `absorber` or to an identical rule."""
    if absorber == NO_SLOT:
        absorber = find_twin(population, newborn)
    if absorber == NO_SLOT:
        add_rule(population, newborn)
    else:
        add_copies(population, absorber, 1)


@inlined
def insert_child(
    population: Population, child: int, parents: tuple[int, int], subsumption: bool
) -> None:
    absorber = NO_SLOT
    for parent in parents:
        if subsumption and absorber == NO_SLOT and subsumes(population, parent, child):
            absorber = parent
    insert(population, child, absorber)


@inlined
def blank_rule(population: Population, action: int) -> int:
    """A cradle holding one copy of a rule that knows nothing yet. Its condition is not set."""
    newborn = cradle(population)
    rule = population.rules[newborn]
    rule.prediction = rule.error = rule.fitness = 0.0
    rule.action, rule.timestamp = action, population.census.time
    rule.numerosity, rule.niche_size, rule.experience, rule.can_subsume = 1, 1.0, 0, False
    for place in range(population.memory.shape[1]):
        population.memory[newborn, place] = 0.0
    return newborn
