"""A page of rules that classifies."""

from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np

from evorules.estimators.base import TrainingSet
from evorules.estimators.classifier import TabularClassifier
from evorules.estimators.distilled import DistilledEstimator
from evorules.rules.distil.tasks import Classification, Task

RULES_A_CLASS = 10


@dataclass(repr=False, eq=False)
class RuleClassifier(DistilledEstimator, TabularClassifier):
    """A few IF-THEN rules that add points to classes. The class with the most points wins.

    A population of rules is evolved with UCS, and then distilled into the few that best add up to
    the target. The printed rules are the whole model: anyone can check a prediction by hand.

    Parameters
    ----------
    max_rules : The most rules. None allows 10 for each class. Fewer are used if they do as well.
    max_conditions : The most attributes that a rule may test.
    population_size, n_steps : The size of the evolving population and its number of learning
        steps. None follows the data. With 0 steps, rules come from the local search alone.
    class_weight : None, "balanced", or a dict of a weight for each class.
    categorical_features : Numeric columns to treat as categories: names, positions, a mask or
        "all". Text, boolean and `category` columns always are.
    max_bins : The most bins for a numeric column. None follows the number of rows.
    n_jobs : Threads for large tables, or -1 for every core. Results do not depend on it.
    random_state : A seed, a generator, or None.

    Attributes
    ----------
    rules_ : The model, to print, index or export.
    sizes_ : The training accuracy of each smaller size. See also `score_sizes` and `with_size`.
    feature_importances_, interactions_ : The attributes that matter, and those that act together.

    Examples
    --------
    >>> from evorules import RuleClassifier, read_table
    >>> X, y = read_table("builtin:mux11")
    >>> RuleClassifier(random_state=0).fit(X, y).score(X, y)
    1.0
    """

    _: KW_ONLY
    class_weight: Any = None

    _score_name = "accuracy"

    @property
    def _default_max_rules(self) -> int:
        return RULES_A_CLASS * len(self.classes_)

    def _task(self, data: TrainingSet) -> Task:
        return Classification(data.targets, len(self.classes_), data.weights)

    def predict_proba(self, X: Any) -> np.ndarray:
        """The softmax of each class's total of points."""
        return self._totals(X, self._softmax)

    def _softmax(self, totals: np.ndarray) -> np.ndarray:
        odds = np.exp(self.rules_.amounts(totals - totals.max(axis=1, keepdims=True)))
        return odds / odds.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        """The class with the most points; of equals, the first in `classes_`."""
        return self._totals(X, lambda totals: self.classes_[totals.argmax(axis=1)])
