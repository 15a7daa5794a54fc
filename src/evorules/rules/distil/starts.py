"""Drafts for the local search to start from."""

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.rules.distil.drafts import FREE, Drafts
from evorules.rules.distil.landscape import Landscape

_MOST_SINGLES = 3


def seeded(blank: Drafts, landscape: Landscape, rng: np.random.Generator) -> Drafts:
    """Give each draft two random tests that a badly fitted row passes.

    The first stays empty, which makes its search a greedy one, and the next few get one test.
    """
    count, width = blank.size, len(landscape.columns)
    n_tests = min(blank.attributes.shape[1], 2)
    errors = np.abs(landscape.slopes[:, 0]).cumsum()
    rows = errors.searchsorted(rng.random((count, 1)) * errors[-1])
    # The second attribute is any but the first.
    steps = (rng.random((count, 2)) * (width, width - 1)).astype(np.int64) + 1
    attributes = steps.cumsum(axis=1)[:, :n_tests] % width

    codes = landscape.columns[attributes, rows][..., None]
    sizes = landscape.starts[attributes + 1] - landscape.starts[attributes]
    middles = (FIRST_VALUE + sizes[..., None] - 1) / 2
    every, bounds = np.arange(blank.accepted.shape[2]), (codes + middles) / 2
    run = np.where(codes < middles, every <= bounds, every >= bounds) & (every >= FIRST_VALUE)
    is_bin = (landscape.bound_costs[attributes] >= 0)[..., None] & (codes != MISSING)
    blank.accepted[:, :n_tests] = np.where(is_bin, run, every == codes)
    blank.attributes[1:, :n_tests] = attributes[1:]
    blank.attributes[: min(count // 2, 1 + _MOST_SINGLES), 1:] = FREE
    return blank


def varied(drafts: Drafts, count: int, rng: np.random.Generator) -> Drafts:
    """Copies of random drafts, each with one test dropped or reversed: parents and siblings."""
    if not drafts.size:
        return drafts
    copies, numbers = drafts.take(rng.integers(drafts.size, size=count)), np.arange(count)
    slots = (rng.random(copies.attributes.shape) * (copies.attributes != FREE)).argmax(axis=1)
    copies.accepted[numbers, slots] ^= True
    copies.attributes[numbers[::2], slots[::2]] = FREE
    return copies
