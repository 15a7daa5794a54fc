"""The search for one rule: many starting drafts, each polished against the residuals."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition
from evorules.rules.distil.covers import covers_of
from evorules.rules.distil.drafts import FREE, MAX_SLOTS, Drafts, blank_drafts, drafts_of, joined
from evorules.rules.distil.ensemble import Ensemble
from evorules.rules.distil.landscape import Landscape, landscape_of
from evorules.rules.distil.polish import polish
from evorules.rules.distil.sampling import SAMPLE_ROWS, sample_of, with_slopes
from evorules.rules.distil.shards import ALONE
from evorules.rules.distil.starts import seeded, varied
from evorules.rules.distil.sums import SHARED, sums_over
from evorules.threads import Mapper

# How many drafts a search starts from, by their source.
_FROM_THE_POOL, _VARIED, _SEEDED, _SEEDED_IF_THOROUGH = 3, 4, 4, 60
_FINALISTS, _FINALISTS_AFTER_HEATS = 8, 2
# A table with over twice a sample's rows or columns has heats on a sample.
_SAMPLE_COLUMNS = 50
_SMALLEST_POOL_LIMIT = 400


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
        self._table = table = landscape_of(codes, encoding, map_tasks)
        self.threshold_cost = table.test_cost + max(table.bound_costs.max(), 0)
        """The nats in the dearest test with one bound."""
        n_slots = min(max_conditions, MAX_SLOTS, codes.shape[1])
        self._shape = n_slots, int(np.diff(table.starts).max())
        self._pool = drafts_of(pool, *self._shape)
        self._pool_limit = max(2 * len(pool), _SMALLEST_POOL_LIMIT)
        self._is_tall = len(codes) > 2 * SAMPLE_ROWS
        # A tall table's pool is matched anew against each sample.
        self._pool_covers = None if self._is_tall else self.covers_of(self._pool)

    def blank(self, count: int) -> Drafts:
        return blank_drafts(count, *self._shape)

    def covers_of(self, drafts: Drafts) -> np.ndarray:
        return covers_of(drafts, self._table.columns, self._map)

    def new_rule(
        self, rules: Ensemble, output: np.ndarray, price: float, thorough: bool
    ) -> Found | None:
        """The best rule to add for one output."""
        whole = self._landscape(rules, output, ALONE, price)
        kin = rules.gives[:, output[0]].nonzero()[0]
        n_seeded = _SEEDED_IF_THOROUGH if thorough else _SEEDED
        finalists = self._finalists(whole, n_seeded, rules.drafts.take(kin[1:]), self.blank(0))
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
        finalists = self._finalists(whole, 0, own, own)
        kin = without.gives[:, outputs[np.abs(points).argmax()]].nonzero()[0]
        best = self._choose(whole, finalists, self.covers_of(finalists), without, kin)
        return None if best is None or (best.cover == rules.covers[rule]).all() else best

    def _landscape(
        self, rules: Ensemble, outputs: np.ndarray, direction: np.ndarray, price: float
    ) -> Landscape:
        landscape = self._table._replace(ridge=rules.ridge, price=price)
        return with_slopes(landscape, rules.loss.slopes(outputs, direction), self._map)

    def _finalists(self, whole: Landscape, n_seeded: int, kin: Drafts, own: Drafts) -> Drafts:
        """The best distinct drafts, polished on the whole table. `own` has a place for sure."""
        heats = sample_of(whole, self._rng, self._map) if self._is_tall else whole
        starts = joined(
            self._best_of_pool(heats),
            seeded(self.blank(n_seeded), heats, self._rng) if n_seeded else self.blank(1),
            varied(kin, _VARIED, self._rng),
        )
        if len(whole.on_offer) > 2 * _SAMPLE_COLUMNS:
            heats = heats._replace(on_offer=self._some_attributes())
            # A greedy search of all columns finds those that no draft has met yet.
            own = own if own.size else self.blank(1)
        if heats is not whole:
            starts = self._best_polished(heats, starts, _FINALISTS_AFTER_HEATS - own.size)
        return self._best_polished(whole, joined(starts, own), _FINALISTS)

    def _best_of_pool(self, heats: Landscape) -> Drafts:
        covers = self._pool_covers
        if covers is None:
            covers = covers_of(self._pool, heats.columns, self._map)
        gradients, curvatures = sums_over(covers, heats.slopes).T
        gains = gradients**2 / (curvatures * (1 - curvatures / heats.curvature) + heats.ridge)
        return self._pool.take(np.argsort(-gains, kind="stable")[:_FROM_THE_POOL])

    def _some_attributes(self) -> np.ndarray:
        """Half are those that the pool's newest drafts test, and half are drawn at random."""
        tested = self._pool.attributes[self._pool.attributes != FREE][-_SAMPLE_COLUMNS // 2 :]
        return np.union1d(tested, self._rng.choice(self._table.on_offer, _SAMPLE_COLUMNS // 2))

    def _best_polished(self, landscape: Landscape, drafts: Drafts, count: int) -> Drafts:
        worths = polish(landscape, drafts, self._map)
        _, distinct = np.unique(-worths.round(7), return_index=True)
        return drafts.take(distinct[:count])

    def _choose(
        self, whole: Landscape, drafts: Drafts, covers: np.ndarray, rules: Ensemble, kin: np.ndarray
    ) -> Found | None:
        """The draft of most worth once the `kin` among the rules have adjusted their points."""
        basis = rules.covers_of(kin)
        sums = rules.loss.sums_over(np.concatenate([basis, covers]), whole.slopes, len(kin))
        hessian = sums[: len(kin), SHARED:] + np.diag(rules.ridges()[kin])
        (gradients, curvatures), shared = sums[len(kin) :, :SHARED].T, sums[len(kin) :, SHARED:]
        novelty = curvatures - (np.linalg.solve(hessian, shared.T).T * shared).sum(axis=1)
        lengths = (drafts.attributes != FREE).sum(axis=1)
        gains = gradients**2 / (novelty + whole.ridge) * whole.discount**lengths
        worths = gains - whole.price * drafts.costs.sum(axis=1)
        # A rule or its opposite twice over would only serve to dodge the ridge penalty.
        differences = covers[:, None] ^ basis
        is_repeat = ~differences.any(axis=2) | (differences == basis[0]).all(axis=2)
        worths[is_repeat.any(axis=1)] = -np.inf
        best = int(worths.argmax())
        return Found(drafts.take([best]), covers[[best]]) if worths[best] > -np.inf else None

    def _enlarge_pool(self, drafts: Drafts, covers: np.ndarray) -> None:
        """Keep the runners-up, which often win later. The oldest drafts make room."""
        self._pool = joined(self._pool, drafts).view(slice(-self._pool_limit, None))
        if self._pool_covers is not None:
            self._pool_covers = np.concatenate([self._pool_covers, covers])[-self._pool_limit :]
