"""Made-up rows for small tables, each a cross of two real rows of the same class.

A small table has many rules that fit it equally by luck. With some cells swapped between rows, a
rule has to hold with a margin, and the model has to spread its evidence over several columns.
"""

from typing import NamedTuple

import numpy as np

from evorules.data.encoding import Encoding

_LARGEST_TABLE = 1000
_FEWEST_CHILDREN = 600
_SWAP_RATE = 0.2
# Like a prior, they count for less as real rows grow in number.
_WEIGHT_IN_ROWS, _LARGEST_SHARE = 250, 0.6


class Offspring(NamedTuple):
    codes: np.ndarray
    parents: np.ndarray
    """The real row whose class and weight each one takes."""
    share: float
    """Of all the weight."""


def offspring_of(
    codes: np.ndarray, labels: np.ndarray, encoding: Encoding, rng: np.random.Generator
) -> Offspring:
    n_rows = len(codes)
    is_graded = np.array([a.ordered and a.n_values > 2 for a in encoding.attributes])
    # Crossing categories or bits would break the patterns of a truth table.
    if n_rows > _LARGEST_TABLE or not is_graded.any():
        return Offspring(codes[:0], labels[:0], 0.0)
    parents = np.tile(np.arange(n_rows), -(-_FEWEST_CHILDREN // n_rows))
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    classes = labels[parents]
    mates = by_class[(sizes.cumsum() - sizes)[classes] + rng.integers(sizes[classes])]
    is_swapped = (rng.random((len(parents), codes.shape[1])) < _SWAP_RATE) & is_graded
    children = np.where(is_swapped, codes[mates], codes[parents])
    return Offspring(children, parents, min(_WEIGHT_IN_ROWS / n_rows, _LARGEST_SHARE))
