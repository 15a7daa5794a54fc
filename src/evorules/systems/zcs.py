"""The steps of ZCS (Wilson, 1994), which ZCS-DM and the agent share.

A rule's strength is its `fitness` field, as that is what breeding and deletion go by. There is no
numerosity: each copy is a rule of its own.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.conditions import accept_all, n_specified
from evorules.engine.deletion import delete_excess
from evorules.engine.genetics import blank_rule, breed, mutate_action
from evorules.engine.population import TINY, Population, add_rule, cradle, set_fitness
from evorules.engine.random import below, uniform
from evorules.engine.selection import roulette
from evorules.engine.variation import Variation, cover, mutate, nth_specified
from evorules.jit import inlined, integer

# With θdel = 0 and this δ every rule counts as weak, so its deletion vote is 1/strength.
DELETE_BY_WEAKNESS = 0, 1e100


class ZCS(NamedTuple):
    tax: float
    covering_threshold: float
    ga_rate: float
    generalisation_rate: float
    variation: Variation


@inlined
def set_strength(population: Population, slot: int, strength: float) -> None:
    set_fitness(population, slot, max(strength, TINY))
    population.census.top_fitness = max(population.census.top_fitness, strength)


@inlined
def total_strength(population: Population, niche: np.ndarray) -> float:
    total = 0.0
    for slot in niche:
        total += population.rules[slot].fitness
    return total


@inlined
def choose_action(
    population: Population, matched: np.ndarray, greedy: bool, totals: np.ndarray
) -> int:
    """The action with the most strength, or one drawn in proportion to it, from a match set."""
    if not greedy:
        return integer(population.rules[roulette(population, matched)].action)
    n_actions = len(population.advocates)
    for action in range(n_actions):
        totals[action] = 0.0
    for slot in matched:
        totals[population.rules[slot].action] += population.rules[slot].fitness
    best = 0
    for action in range(n_actions):
        best = action if totals[action] > totals[best] else best
    return best


@inlined
def covering_rule(
    population: Population, row: np.ndarray, action: int, strength: float, zcs: ZCS
) -> int:
    """A new rule for a row, in its cradle."""
    newborn, index = blank_rule(population, action), population.index
    cover(index.fields, index.conditions[newborn], row, zcs.variation, population.rng)
    population.rules[newborn].fitness = max(strength, TINY)
    return newborn


@inlined
def admit(population: Population, count: int) -> None:
    """Add the first `count` cradles' rules, in place of others drawn by 1/strength."""
    census = population.census
    census.capacity -= count
    delete_excess(population)
    census.capacity += count
    for newborn in range(cradle(population), cradle(population) + count):
        add_rule(population, newborn)
        census.top_fitness = max(census.top_fitness, population.rules[newborn].fitness)


@inlined
def conceive(population: Population, row: np.ndarray, zcs: ZCS) -> None:
    """The GA, up to two offspring in their cradles. Each parent gives half its strength."""
    index, first, rng = population.index, cradle(population), population.rng
    mother = father = 0
    for _ in range(2):
        mother, father = father, draw_by_strength(population)
    # A rule that is both parents pays for both offspring out of one half.
    share = 0.5 if mother != father else 0.25
    breed(population, (mother, father), zcs.variation)
    for child in range(first, first + 2):
        parent, condition = mother if child == first else father, index.conditions[child]
        if child == first or mother != father:
            set_strength(population, parent, population.rules[parent].fitness / 2)
        population.rules[child].fitness = max(population.rules[child].fitness * share, TINY)
        mutate(index.fields, condition, row, zcs.variation, rng)
        mutate_action(population, child, zcs.variation.mutation_rate)
        count = n_specified(index.fields, condition)
        if count > 1 and uniform(rng) < zcs.generalisation_rate:
            accept_all(index.fields, condition, nth_specified(condition, below(rng, count)))


@inlined
def draw_by_strength(population: Population) -> int:
    """Roulette over the whole population, by rejection under the greatest strength."""
    census, rules, rng = population.census, population.rules, population.rng
    n_slots = min(64 * census.n_words, cradle(population))
    is_stale = census.top_fitness == 0 or below(rng, n_slots) == 0
    while True:
        # The bound only rises by itself, so it is measured anew about once in N draws.
        if is_stale:
            census.top_fitness = 0.0
            for slot in range(n_slots):
                census.top_fitness = max(census.top_fitness, rules[slot].fitness)
        for _ in range(n_slots):
            slot = below(rng, n_slots)
            if uniform(rng) * census.top_fitness <= rules[slot].fitness and rules[slot].numerosity:
                return slot
        is_stale = True
