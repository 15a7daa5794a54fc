"""A first population: random rules, or any that the caller brings."""

from collections.abc import Mapping

import numpy as np

from evorules.data.attributes import CODE
from evorules.engine.population import Population
from evorules.engine.random import below
from evorules.engine.records import Record
from evorules.engine.snapshot import enrol_all
from evorules.engine.variation import Variation, cover, random_code
from evorules.jit import kernel


def random_rules(
    population: Population, count: int, variation: Variation
) -> tuple[np.ndarray, np.ndarray]:
    """Packed conditions and actions. Each rule covers a row of random codes."""
    index = population.index
    packed, actions = np.empty_like(index.conditions[:count]), np.empty(count, np.int64)
    row, n_actions = np.empty(len(index.fields), CODE), len(population.advocates)
    _fill_at_random(index.fields, variation, population.rng, n_actions, row, packed, actions)
    return packed, actions


def populate(
    population: Population, packed: np.ndarray, actions: np.ndarray, start: Mapping[str, object]
) -> None:
    """Fill an empty population. `start` gives a rule's fields, and `memory`, that are not 0."""
    if not len(packed):
        return
    rules, census = population.rules[: len(packed)], population.census
    rules["action"], rules["birth"] = actions, np.arange(1, len(packed) + 1)
    rules["numerosity"] = rules["niche_size"] = 1
    for name, value in start.items():
        (population.memory[: len(packed)] if name == "memory" else rules[name])[:] = value
    census.n_births, census.fitness_sum = len(packed), rules["fitness"].sum()
    census.top_fitness = rules["fitness"].max()
    enrol_all(population, np.arange(len(packed)), packed)


@kernel
def _fill_at_random(
    fields: np.ndarray,
    variation: Variation,
    rng: Record,
    n_actions: int,
    row: np.ndarray,
    packed: np.ndarray,
    actions: np.ndarray,
) -> None:
    for rule in range(len(packed)):
        for attribute in range(len(row)):
            row[attribute] = random_code(fields[attribute], rng)
        cover(fields, packed[rule], row, variation, rng)
        actions[rule] = below(rng, n_actions)
