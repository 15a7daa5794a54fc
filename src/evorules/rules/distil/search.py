"""The search for one rule: many starting drafts, each polished against the residuals."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition
from evorules.rules.distil.covers import covers_of, overlaps, sums_over
from evorules.rules.distil.drafts import FREE, MAX_SLOTS, Drafts, blank_drafts, drafts_of, joined
from evorules.rules.distil.ensemble import ALONE, Ensemble
from evorules.rules.distil.knobs import K
from evorules.rules.distil.polish import Landscape, polish
from evorules.rules.distil.starts import seeded, varied
from evorules.threads import Mapper

# With fewer cells than this, handing a draft to a thread takes longer than polishing it.
_CELLS_WORTH_A_THREAD = 15_000
_FINALISTS, _FINALISTS_FROM_A_SAMPLE = 8, 2
_MAX_POOL = 400


class Found(NamedTuple):
    draft: Drafts
    cover: np.ndarray


class Searcher:
    def __init__(
        self,
        codes: np.ndarray,
        encoding: Encoding,
        pool: Sequence[Condition],
        max_conditions: int,
        rng: np.random.Generator,
        map_tasks: Mapper,
    ) -> None:
        self._rng, self._map = rng, map_tasks
        sizes = np.array([attribute.n_codes for attribute in encoding.attributes])
        ordered = np.array([attribute.ordered for attribute in encoding.attributes])
        # Neighbouring thresholds are so alike that they count as far fewer choices.
        bound_costs = K.bcost * np.log(np.maximum(sizes - FIRST_VALUE - 1, 1))
        self._table = Landscape(
            codes,
            np.ascontiguousarray(codes.T),
            np.empty((0, 2)),
            np.cumsum([0, *sizes]).astype(np.uint32),
            np.where(ordered, bound_costs, -1.0),
            test_cost=float(np.log(2 * len(sizes))),
            ridge=0.0,
            curvature=0.0,
            price=0.0,
            discount=K.discount,
        )
        self._shape = min(max_conditions, MAX_SLOTS, len(sizes)), int(sizes.max())
        self._pool = drafts_of(pool, *self._shape)
        self._pool_covers = self.covers_of(self._pool)

    def blank(self, count: int) -> Drafts:
        return blank_drafts(count, *self._shape)

    def covers_of(self, drafts: Drafts) -> np.ndarray:
        return covers_of(drafts, self._table.columns)

    def new_rule(
        self, rules: Ensemble, output: np.ndarray, price: float, thorough: bool
    ) -> Found | None:
        """The best rule to add for one output."""
        whole = self._landscape(rules, output, ALONE, price)
        kin = rules.gives[:, output[0]].nonzero()[0]
        n_seeded = K.starts + thorough * self._n_pairs()
        starts = self._starts(whole, n_seeded, rules.drafts.take(kin[1:]))
        finalists = self._finalists(whole, starts, self.blank(0))
        covers = self.covers_of(finalists)
        best = self._choose(whole, finalists, covers, rules, kin)
        self._enlarge_pool(finalists, covers)
        return best

    def replacement(
        self, without: Ensemble, rules: Ensemble, rule: int, price: float
    ) -> Found | None:
        """A better rule than one that was taken out, for the outputs that it served."""
        outputs, own = rules.gives[rule].nonzero()[0], rules.drafts.take([rule])
        points = rules.points[rule, outputs]
        if not points.any():
            return None
        whole = self._landscape(without, outputs, points / np.linalg.norm(points), price)
        finalists = self._finalists(whole, self._starts(whole, K.rstarts, own), own)
        kin = without.gives[:, outputs[np.abs(points).argmax()]].nonzero()[0]
        best = self._choose(whole, finalists, self.covers_of(finalists), without, kin)
        return None if best is None or (best.cover == rules.covers[rule]).all() else best

    def _n_pairs(self) -> int:
        """Enough random pairs of tests to meet most pairs of attributes, within a budget."""
        n_rows, width = self._table.codes.shape
        return min(width * (width - 1), K.deep, n_rows // 4)

    def _landscape(
        self, rules: Ensemble, outputs: np.ndarray, direction: np.ndarray, price: float
    ) -> Landscape:
        landscape = self._table._replace(ridge=rules.ridge, price=price)
        return _with_slopes(landscape, rules.loss.slopes(outputs, direction))

    def _starts(self, whole: Landscape, n_seeded: int, kin: Drafts) -> Drafts:
        gradients, curvatures = sums_over(self._pool_covers, whole.slopes)
        gains = gradients**2 / (curvatures * (1 - curvatures / whole.curvature) + whole.ridge)
        return joined(
            self._pool.take(np.argsort(-gains, kind="stable")[: K.pool]),
            seeded(self.blank(n_seeded), whole, self._rng),
            varied(kin, K.kin, self._rng),
        )

    def _finalists(self, whole: Landscape, starts: Drafts, own: Drafts) -> Drafts:
        """The best distinct drafts, polished on all rows. A large table's heats use a sample."""
        if len(whole.codes) <= 2 * K.sample:
            return self._best_polished(whole, joined(starts, own), _FINALISTS)
        sample = _sample_of(whole, K.sample, self._rng)
        winners = self._best_polished(sample, starts, _FINALISTS_FROM_A_SAMPLE - own.size)
        return self._best_polished(whole, joined(winners, own), _FINALISTS)

    def _best_polished(self, landscape: Landscape, drafts: Drafts, count: int) -> Drafts:
        n_parts = 1 if landscape.codes.size < _CELLS_WORTH_A_THREAD else min(drafts.size, 4)
        parts = drafts.split(n_parts)
        worths = np.concatenate(self._map(partial(polish, landscape), parts))
        _, distinct = np.unique(-worths.round(7), return_index=True)
        return drafts.take(distinct[:count])

    def _choose(
        self, whole: Landscape, drafts: Drafts, covers: np.ndarray, rules: Ensemble, kin: np.ndarray
    ) -> Found | None:
        """The draft of most worth once the `kin` among the rules have adjusted their points."""
        basis = rules.covers[kin]
        gradients, curvatures = sums_over(covers, whole.slopes)
        shared = overlaps(np.concatenate([basis, covers]), whole.slopes, len(kin))
        hessian, shared = shared[: len(kin)] + np.diag(rules.ridges()[kin]), shared[len(kin) :]
        novelty = curvatures - (np.linalg.solve(hessian, shared.T).T * shared).sum(axis=1)
        lengths = (drafts.attributes != FREE).sum(axis=1)
        gains = (
            gradients**2 / (novelty + whole.ridge * (1 + K.l1 * lengths)) * whole.discount**lengths
        )
        worths = gains - whole.price * drafts.costs.sum(axis=1)
        # A rule or its opposite twice over would only serve to dodge the ridge penalty.
        differences = covers[:, None] ^ basis
        is_repeat = ~differences.any(axis=2) | (differences == basis[0]).all(axis=2)
        worths[is_repeat.any(axis=1)] = -np.inf
        best = int(worths.argmax())
        return Found(drafts.take([best]), covers[[best]]) if worths[best] > -np.inf else None

    def _enlarge_pool(self, drafts: Drafts, covers: np.ndarray) -> None:
        """Keep the runners-up, which often win later. The oldest drafts make room."""
        self._pool = Drafts(*(part[-_MAX_POOL:] for part in joined(self._pool, drafts)))
        self._pool_covers = np.concatenate([self._pool_covers, covers])[-_MAX_POOL:]


def _with_slopes(landscape: Landscape, slopes: np.ndarray) -> Landscape:
    """Take out of the gradients what the starting points would absorb."""
    gradients, curvatures = slopes.T
    curvature = float(curvatures.sum())
    gradients -= curvatures * (gradients.sum() / curvature)
    return landscape._replace(slopes=slopes, curvature=curvature)


def _sample_of(whole: Landscape, size: int, rng: np.random.Generator) -> Landscape:
    """Rows drawn by the size of their slopes, and weighted so that all sums stay unbiased."""
    gradients, curvatures = whole.slopes.T
    sizes = np.abs(gradients)
    sizes = sizes * (0.7 * size / (sizes.sum() or 1)) + curvatures * (0.3 * size / whole.curvature)
    chances = np.minimum(sizes, 1)
    rows = np.flatnonzero(rng.random(len(chances)) < chances)
    codes = whole.codes[rows]
    sample = whole._replace(codes=codes, columns=np.ascontiguousarray(codes.T))
    return _with_slopes(sample, whole.slopes[rows] / chances[rows, None])
