"""Subsumption: an accurate, experienced rule absorbs the rules that it contains."""

import numpy as np

from evorules.engine.conditions import contains, n_rejected
from evorules.engine.population import NO_SLOT, Population, add_copies
from evorules.jit import inlined, integer


@inlined
def subsumes(population: Population, general: int, specific: int) -> bool:
    rules, conditions = population.rules, population.index.conditions
    return (
        rules[general].can_subsume
        and rules[general].action == rules[specific].action
        and contains(conditions[general], conditions[specific])
    )


@inlined
def subsume_niche(population: Population, niche: np.ndarray) -> int:
    """Let the most general subsumer absorb all it can. Returns how many of `niche` are left."""
    index = population.index
    subsumer, fewest = NO_SLOT, 0
    for member in niche:
        if population.rules[member].can_subsume:
            rejected = n_rejected(index.fields, index.conditions[member])
            if subsumer == NO_SLOT or rejected < fewest:
                subsumer, fewest = integer(member), rejected
    if subsumer == NO_SLOT:
        return len(niche)
    n_left, n_absorbed = 0, 0
    for member in niche:
        slot = integer(member)
        if slot != subsumer and subsumes(population, subsumer, slot):
            n_absorbed += population.rules[slot].numerosity
            add_copies(population, slot, -integer(population.rules[slot].numerosity))
        else:
            niche[n_left] = slot
            n_left += 1
    add_copies(population, subsumer, n_absorbed)
    return n_left
