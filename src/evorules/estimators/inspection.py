"""What every model can say about itself, from its `rules_`."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from evorules.data.columns import Table
from evorules.estimators.base import TabularEstimator
from evorules.rules.consistency import Consistency, check_consistency
from evorules.rules.explanation import Contributions, Explanation
from evorules.rules.firing import firings
from evorules.rules.importance import attribute_importances, attribute_pairs
from evorules.rules.sql import Source


class InspectableEstimator(TabularEstimator):
    """Subclasses have `rules_` and `predict`, and say how their rules combine."""

    rules_: Any
    predict: Any
    predict_proba: Any

    def _contributions(self, table: Table, rows: np.ndarray, rules: np.ndarray) -> Contributions:
        """What was added by these pairs of a row and a rule that matches it."""
        raise NotImplementedError

    def _sql(self, table: Source) -> str:
        raise NotImplementedError

    @property
    def _outputs(self) -> list[Any]:
        """What rules add to: the classes, or the target."""
        return self.classes_.tolist() if is_classifier(self) else [self.target_name_ or "y"]

    @property
    def _amount_style(self) -> str:
        return ".3f" if is_classifier(self) else ".6g"

    def explain(self, X: Any) -> Explanation:
        """For each row: the rules that fired, what each added, and the totals that decide."""
        table = self._checked_table(X)
        fired = firings(self.rules_.index, self.encoding_.encode(table))
        return Explanation(
            self.rules_,
            self._outputs,
            _row_names(table),
            self._contributions(table, *fired),
            self.predict(table),
            self.predict_proba(table).max(axis=1) if is_classifier(self) else None,
            self._amount_style,
        )

    def check_rules(self, X: Any) -> Consistency:
        """Rules that are subsumed, never fire on X or disagree, and rows that none covers."""
        table = self._checked_table(X)
        return check_consistency(self.rules_, self.encoding_.encode(table), _row_names(table))

    def to_sql(self, table: str = "data") -> str:
        """A query that adds a `prediction` column to a table with the columns of training."""
        self._check_fitted()
        return self._sql(Source(table, [*self.encoding_.names, self.target_name_ or ""]))

    @property
    def feature_importances_(self) -> np.ndarray:
        """Each column's share in the rules' influence. They sum to 1, unless there are no rules."""
        self._check_fitted()
        return attribute_importances(self.rules_)

    @property
    def interactions_(self) -> pd.DataFrame:
        """Pairs of columns that are tested in the same rules, with those rules' influence."""
        self._check_fitted()
        return attribute_pairs(self.rules_)

    def _repr_mimebundle_(self, **options: Any) -> dict[str, str]:
        """In a notebook, a fitted model shows its rules below its parameters."""
        bundle = super()._repr_mimebundle_(**options)
        if "text/html" in bundle and self.__sklearn_is_fitted__():
            bundle["text/html"] += self.rules_._repr_html_()
        return bundle


def _row_names(table: Table) -> pd.Index:
    return table.index if isinstance(table, pd.DataFrame) else pd.RangeIndex(len(table))
