"""The rows that a supervised system learns from, and the order in which they come."""

from typing import NamedTuple

import numpy as np

from evorules.engine.population import Population
from evorules.engine.random import below, draw_by_weight, new_generator, uniform
from evorules.engine.records import Record
from evorules.jit import kernel


class Lessons(NamedTuple):
    codes: np.ndarray  # [row, attribute]
    targets: np.ndarray  # [row]
    order: np.ndarray  # the row for each step
    votes: np.ndarray  # filled in for the last len(votes) steps, each before it learns


def steps_per_slice(population: Population) -> int:
    """Steps that take at most about half a second, even if every rule matches every row."""
    index = population.index
    per_rule = 20 + len(index.fields) / 64 + 2 * population.memory.shape[1]
    per_action = 10 + len(index.alive)
    nanoseconds = len(population.rules) * per_rule + len(population.advocates) * per_action
    return max(int(5e8 / (nanoseconds + 20 * index.conditions.shape[1] + 1000)), 1)


class Shuffler:
    """Deals rows in shuffled passes, or by their weights. Hand sizes never change the order."""

    def __init__(self, n_rows: int, weights: np.ndarray | None, seeder: np.random.Generator):
        self._rng = new_generator(seeder)
        self._deck = np.arange(n_rows)
        self._running_weights = np.empty(0) if weights is None else np.cumsum(weights)
        self._n_dealt = 0

    def deal(self, n_steps: int) -> np.ndarray:
        order = np.empty(n_steps, np.int64)
        _deal(self._deck, self._n_dealt % len(self._deck), self._running_weights, self._rng, order)
        self._n_dealt += n_steps
        return order


@kernel
def _deal(
    deck: np.ndarray, place: int, running_weights: np.ndarray, rng: Record, order: np.ndarray
) -> None:
    for step in range(len(order)):
        other = place + below(rng, len(deck) - place)
        deck[place], deck[other] = deck[other], deck[place]
        row = deck[place]
        if len(running_weights):
            # The cards are equal slices of the total weight, so each pass is a stratified draw.
            row = draw_by_weight(running_weights, (row + uniform(rng)) / len(deck))
        order[step] = row
        place = place + 1 if place + 1 < len(deck) else 0
