"""After a growth, offspring that use the new codes, in the manner of Lanzi's specify operator.

Rules that grew up on a coarse encoding match everything new, so covering never comes to it,
and mutation alone would take thousands of rows to find it.
"""

import numpy as np

from evorules.data.encoding import Encoding
from evorules.data.growth import old_codes
from evorules.engine.deletion import delete_excess
from evorules.engine.genetics import breed, insert
from evorules.engine.index import Matches, new_matches
from evorules.engine.population import NO_SLOT, Population, cradle
from evorules.engine.random import below
from evorules.engine.selection import roulette
from evorules.engine.variation import UNIFORM, Variation, specify, trim
from evorules.engine.votes import action_set, form_match_set
from evorules.jit import integer, kernel


def use_new_codes(
    population: Population,
    old: Encoding,
    new: Encoding,
    codes: np.ndarray,
    actions: np.ndarray,
    spread: float,
    max_conditions: int,
) -> None:
    """`codes` and `actions` are those of recent rows, in the new encoding."""
    is_new = np.zeros(codes.shape, bool)
    for index, (before, after) in enumerate(zip(old.attributes, new.attributes, strict=True)):
        if before is not after:
            sources = old_codes(before, after)
            is_new[:, index] = (np.bincount(sources)[sources] > 1)[codes[:, index]]
    cells = np.flatnonzero(is_new)
    # In proportion to how much of the recent rows is new, so that a mere clock disturbs little.
    count = int(population.census["capacity"] * is_new.mean()) + 2
    copying = Variation(1.0, spread, UNIFORM, 0.0, 0.0, False, max_conditions)
    matches = new_matches(population.index)
    _specialise(population, matches, codes, actions, cells, min(count, 2 * len(cells)), copying)


@kernel
def _specialise(
    population: Population,
    matches: Matches,
    codes: np.ndarray,
    actions: np.ndarray,
    cells: np.ndarray,
    count: int,
    variation: Variation,
) -> None:
    """Copy a rule that is right about a cell's row, and give the copy a test of that cell."""
    index, rng, child = population.index, population.rng, cradle(population)
    for _ in range(count):
        row, attribute = divmod(cells[below(rng, len(cells))], codes.shape[1])
        form_match_set(population, codes[row], matches)
        niche = action_set(population, matches, actions[row])
        if len(niche):
            parent = roulette(population, niche)
            breed(population, (parent, parent), variation)
            condition, code = index.conditions[child], integer(codes[row, attribute])
            specify(index.fields, condition, attribute, code, variation.spread, rng)
            trim(index.fields, condition, variation.max_conditions, rng)
            insert(population, child, NO_SLOT)
            delete_excess(population)
