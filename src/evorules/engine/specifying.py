"""After a growth, offspring that use the new codes, in the manner of Lanzi's specify operator.

Rules that grew up on a coarse encoding match everything new, so covering never comes to it,
and mutation alone would take thousands of rows to find it.
"""

import numpy as np

from evorules.data.encoding import Encoding
from evorules.data.growth import old_codes
from evorules.engine.bits import has_bit
from evorules.engine.deletion import delete_excess
from evorules.engine.genetics import breed, insert
from evorules.engine.population import NO_SLOT, Population, cradle, live_slots
from evorules.engine.random import below
from evorules.engine.variation import UNIFORM, Variation, specify, trim
from evorules.jit import integer, kernel

_SPREAD = 0.5


def use_new_codes(
    population: Population, old: Encoding, new: Encoding, codes: np.ndarray, max_conditions: int
) -> None:
    """`codes` are those of recent cells, in the new encoding: [cell, attribute]."""
    is_new = np.zeros(codes.shape, bool)
    for index, (before, after) in enumerate(zip(old.attributes, new.attributes, strict=True)):
        if before is not after:
            sources = old_codes(before, after)
            is_new[:, index] = (np.bincount(sources)[sources] > 1)[codes[:, index]]
    cells, slots = np.flatnonzero(is_new), live_slots(population)
    if not (len(cells) and len(slots)):
        return
    # In proportion to how much of the recent rows is new, so that a mere clock disturbs little.
    count = min(int(population.census["capacity"] * is_new.mean()) + 2, 2 * len(cells))
    parents = slots.repeat(population.rules["numerosity"][slots])
    copying = Variation(1.0, _SPREAD, UNIFORM, 0.0, 0.0, False, max_conditions)
    _specialise(population, parents, codes, cells, count, copying)


@kernel
def _specialise(
    population: Population,
    parents: np.ndarray,
    codes: np.ndarray,
    cells: np.ndarray,
    count: int,
    variation: Variation,
) -> None:
    """Copy a rule that accepts a cell, and give the copy a test of its own for that cell."""
    index, rng, child = population.index, population.rng, cradle(population)
    for _ in range(count):
        row, attribute = divmod(cells[below(rng, len(cells))], codes.shape[1])
        parent, code = parents[below(rng, len(parents))], integer(codes[row, attribute])
        rejects = has_bit(index.conditions[parent], index.fields[attribute].start + code)
        if population.rules[parent].numerosity > 0 and not rejects:
            breed(population, (parent, parent), variation)
            specify(index.fields, index.conditions[child], attribute, code, variation.spread, rng)
            trim(index.fields, index.conditions[child], variation.max_conditions, rng)
            insert(population, child, NO_SLOT)
            delete_excess(population)
