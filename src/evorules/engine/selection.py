"""Choosing a parent from a niche."""

import numpy as np

from evorules.engine.population import Population
from evorules.engine.random import below, failures_before_success, uniform
from evorules.jit import inlined, integer


@inlined
def roulette(population: Population, niche: np.ndarray) -> int:
    """A rule drawn in proportion to its fitness."""
    rules = population.rules
    total = 0.0
    for slot in niche:
        total += rules[slot].fitness
    point = uniform(population.rng) * total
    for slot in niche:
        point -= rules[slot].fitness
        if point < 0:
            return integer(slot)
    return integer(niche[below(population.rng, len(niche))])


@inlined
def tournament(population: Population, niche: np.ndarray, size: float, merits: np.ndarray) -> int:
    """The fittest copy in a tournament that each copy enters with probability `size`.

    `merits` holds the fitness per copy of each rule in the niche. Going down from the fittest
    copy, the first to enter wins, so one draw gives the winner's rank. Wrapping round at the end
    is the same as starting again when none has entered.
    """
    rules = population.rules
    rank = failures_before_success(population.rng, size)
    merit, n_tied, n_passed = np.inf, 0, 0
    while rank >= n_passed:
        ceiling, merit = merit, -1.0
        for place in range(len(niche)):
            merit = max(merit, merits[place] if merits[place] < ceiling else -1.0)
        if merit < 0:
            rank, merit, n_passed = rank % n_passed, np.inf, 0
            continue
        n_tied = 0
        for place in range(len(niche)):
            n_tied += rules[niche[place]].numerosity * (merits[place] == merit)
        n_passed += n_tied
    copy, place = below(population.rng, n_tied), -1
    while copy >= 0:
        place += 1
        copy -= rules[niche[place]].numerosity * (merits[place] == merit)
    return integer(niche[place])
