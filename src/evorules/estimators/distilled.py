"""What `RuleClassifier` and `RuleRegressor` share: evolve a pool, distil it, and keep the sizes."""

from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import is_regressor

from evorules.data.columns import Table
from evorules.engine.conditions import Condition
from evorules.estimators.base import TrainingSet
from evorules.estimators.inspection import InspectableEstimator
from evorules.limits import LIMITS
from evorules.parameters import Callback, generator, whole
from evorules.rules.distil.distiller import Distiller
from evorules.rules.distil.pool import evolve_pool
from evorules.rules.distil.result import sizes_of
from evorules.rules.distil.search import Searcher
from evorules.rules.distil.shards import Shards
from evorules.rules.distil.tasks import Task
from evorules.rules.explanation import Contributions
from evorules.rules.sizes import Sizes
from evorules.rules.sql import Source, points_sql
from evorules.systems.settings import capacity_of, given_or
from evorules.threads import threads

_ROWS_AT_A_TIME = 2**16
_POPULATION_SIZE = 500
_STEPS_A_ROW, _MOST_STEPS = 10, 30_000


@dataclass(repr=False, eq=False)
class DistilledEstimator(InspectableEstimator):
    _: KW_ONLY
    max_rules: int | None = None
    max_conditions: int = 6
    population_size: int | None = None
    n_steps: int | None = None
    categorical_features: Any = None
    max_bins: int | None = None
    n_jobs: int | None = None
    random_state: Any = None

    @property
    def _score_name(self) -> str:
        raise NotImplementedError

    @property
    def _default_max_rules(self) -> int:
        raise NotImplementedError

    def _task(self, data: TrainingSet) -> Task:
        raise NotImplementedError

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, callback: Callback | None = None
    ) -> Self:
        """Evolve a pool of rules, and distil it.

        `callback(model, searches_done, n_searches)` is called after each search for a rule.
        If it returns True, the model is made from the rules found so far.
        """
        return self._distil(self._start_afresh(X, y, sample_weight), None, callback)

    def _distil(
        self, data: TrainingSet, pool: Sequence[Condition] | None, callback: Callback | None = None
    ) -> Self:
        rng, task = generator(self.random_state), self._task(data)
        max_rules = given_or(self.max_rules, self._default_max_rules)
        max_rules = whole("max_rules", max_rules, 1, LIMITS["rules"])
        max_conditions = whole("max_conditions", self.max_conditions, 1)
        n_steps = given_or(self.n_steps, min(_STEPS_A_ROW * len(data.codes), _MOST_STEPS))
        with threads(self.n_jobs) as map_tasks:
            if pool is None:
                pool = evolve_pool(
                    data.codes,
                    task.labels,
                    data.weights,
                    self.encoding_,
                    n_steps=whole("n_steps", n_steps),
                    capacity=capacity_of(self, _POPULATION_SIZE),
                    max_conditions=max_conditions,
                    rng=rng,
                )
            codes, loss_of = task.material(data.codes, self.encoding_, rng)
            searcher = Searcher(codes, self.encoding_, pool, max_conditions, rng, map_tasks)
            distiller = Distiller(Shards(loss_of, len(codes), map_tasks), searcher, max_rules)
            for done, _ in enumerate(distiller.searches(), 1):
                if callback and callback(self, done, max(done, distiller.n_searches)):
                    break
            return self._adopt(sizes_of(distiller, task, self.encoding_))

    def _adopt(self, path: Sizes) -> Self:
        self.rules_ = path.rules(self.encoding_, self._outputs, is_regressor(self))
        self.path_ = path
        return self

    def _totals(self, X: Any, then: Callable[[np.ndarray], np.ndarray] = np.asarray) -> np.ndarray:
        """[row, output], in units; or what `then` makes of that, which it does on the threads."""
        table = self._checked_table(X)
        rules = self.rules_
        encode = partial(self.encoding_.encode, needed=rules.index.users > 0)
        return self._by_parts(lambda part: then(rules.totals(encode(part))), table, _ROWS_AT_A_TIME)

    def _contributions(self, table: Table, rows: np.ndarray, rules: np.ndarray) -> Contributions:
        totals, model = self._totals(table), self.rules_
        parts = model.points[rules], np.broadcast_to(model.start, totals.shape), totals
        return Contributions(rows, rules, *map(model.amounts, parts))

    @property
    def _amount_style(self) -> str:
        return f".{max(-self.rules_.exponent, 0)}f"

    def _sql(self, table: Source) -> str:
        return points_sql(self.rules_, table)

    def with_size(self, n_rules: int) -> Self:
        """This model with at most `n_rules` of its leading rules, and points refitted to them."""
        self._check_fitted()
        return copy(self)._adopt(self.path_.up_to(whole("n_rules", n_rules)))

    @property
    def sizes_(self) -> pd.DataFrame:
        """A row for each size that `with_size` gives, with its score on the training rows."""
        self._check_fitted()
        lengths = np.cumsum([0, *map(len, self.path_.conditions)])
        counts = [size.n_rules for size in self.path_.sizes]
        return pd.DataFrame(
            {
                "n_rules": counts,
                "n_conditions": lengths[counts],
                f"train_{self._score_name}": [size.score for size in self.path_.sizes],
            }
        )

    def score_sizes(self, X: Any, y: Any, sample_weight: Any = None) -> pd.DataFrame:
        """`sizes_`, with the score of each size on other rows, such as held-out ones."""
        sizes = self.sizes_
        scores = [self.with_size(n).score(X, y, sample_weight) for n in sizes["n_rules"]]
        return sizes.assign(**{self._score_name: scores})

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "path_")

    def export_state(self) -> dict[str, Any]:
        return super().export_state() | {"path": self.path_.to_data()}

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        self._adopt(Sizes.from_data(state["path"], self.encoding_, len(self._outputs)))
