"""Roulette deletion, without a pass over the population.

A vote depends on the mean fitness, which moves at every step, but never falls as that mean rises.
So the wheel holds the votes at a ceiling a little above the mean, and a rule drawn from it is
accepted with the ratio of its true vote to its tickets. That gives exactly the plain roulette.
"""

from evorules.engine.population import (
    TICKETS_PER_VOTE,
    Population,
    add_copies,
    cradle,
    deletion_vote,
    mean_fitness,
    update_vote,
)
from evorules.engine.random import uniform
from evorules.engine.wheel import spin
from evorules.jit import inlined

_HEADROOM = 1.1


@inlined
def choose_victim(population: Population) -> int:
    census, wheel = population.census, population.deletion_wheel
    mean = mean_fitness(census)
    if not mean <= census.fitness_ceiling <= mean * _HEADROOM**2:
        census.fitness_ceiling = mean * _HEADROOM
        for slot in range(min(64 * census.n_words, cradle(population))):
            update_vote(population, slot)
    while True:
        slot = spin(wheel, population.rng)
        vote = deletion_vote(population.rules[slot], census, mean)
        if uniform(population.rng) * wheel.tickets[slot] <= vote * TICKETS_PER_VOTE:
            return slot


@inlined
def delete_excess(population: Population) -> None:
    while population.census.n_copies > population.census.capacity:
        add_copies(population, choose_victim(population), -1)
