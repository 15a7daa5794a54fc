"""A page of rules that predicts a number."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evorules.estimators.base import TrainingSet
from evorules.estimators.distilled import DistilledEstimator
from evorules.estimators.regressor import TabularRegressor
from evorules.rules.distil.tasks import Regression, Task


@dataclass(repr=False, eq=False)
class RuleRegressor(DistilledEstimator, TabularRegressor):
    """A few IF-THEN rules that each add an amount, in the target's units, to a starting value.

    This is `RuleClassifier`'s distillation with a squared loss. It has the same parameters, less
    `class_weight`, and the same attributes, with R² for accuracy. `max_rules=None` allows 20.

    Examples
    --------
    >>> import numpy as np
    >>> from evorules import RuleRegressor
    >>> X = np.arange(100).reshape(-1, 1)
    >>> model = RuleRegressor(random_state=0).fit(X, np.where(X[:, 0] < 40, 5.0, 2.0))
    >>> model.predict([[10], [90]]).round(1).tolist()
    [5.0, 2.0]
    """

    _score_name = "r2"
    _default_max_rules = 20

    def _task(self, data: TrainingSet) -> Task:
        return Regression(data.targets, data.weights)

    def predict(self, X: Any) -> np.ndarray:
        """The starting value plus the amounts of the rules that match."""
        totals = self._totals(X)
        return self.rules_.amounts(totals[:, 0])
