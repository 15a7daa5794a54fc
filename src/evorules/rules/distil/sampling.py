"""A landscape's slopes, centred; and the sample of rows on which a tall table holds its heats."""

import numpy as np

from evorules.rules.distil.covers import rows_in, shards_of
from evorules.rules.distil.landscape import Landscape
from evorules.threads import Mapper, in_turn

SAMPLE_ROWS = 2000
# The share of the sample that is drawn by gradient; the rest is by curvature.
_BY_GRADIENT = 0.7


def with_slopes(landscape: Landscape, slopes: np.ndarray, map_tasks: Mapper) -> Landscape:
    """Take out of the gradients what the starting points would absorb."""
    parts = [slopes[rows_in(words)].T for words in shards_of(len(slopes))]
    totals = map_tasks(lambda part: (part[0].sum(), part[1].sum()), parts)
    gradient, curvature = map(sum, zip(*totals, strict=True))

    def centre(part: np.ndarray) -> None:
        part[0] -= part[1] * (gradient / curvature)

    map_tasks(centre, parts)
    return landscape._replace(slopes=slopes, curvature=float(curvature))


def sample_of(whole: Landscape, rng: np.random.Generator, map_tasks: Mapper) -> Landscape:
    """Rows drawn by the size of their slopes, and weighted so that all sums stay unbiased."""
    gradients, curvatures = whole.slopes.T
    shards = [rows_in(words) for words in shards_of(len(gradients))]
    total_size = sum(map_tasks(lambda rows: np.abs(gradients[rows]).sum(), shards)) or 1
    draws = rng.random(len(gradients))

    def draw(rows: slice) -> tuple[np.ndarray, np.ndarray]:
        shares = np.abs(gradients[rows]) * (_BY_GRADIENT / total_size)
        shares += curvatures[rows] * ((1 - _BY_GRADIENT) / whole.curvature)
        drawn = np.flatnonzero(draws[rows] < SAMPLE_ROWS * shares)
        chances = np.minimum(SAMPLE_ROWS * shares[drawn], 1)
        drawn += rows.start
        return whole.columns.take(drawn, axis=1), whole.slopes[drawn] / chances[:, None]

    columns, slopes = zip(*map_tasks(draw, shards), strict=True)
    return with_slopes(whole._replace(columns=np.hstack(columns)), np.vstack(slopes), in_turn)
