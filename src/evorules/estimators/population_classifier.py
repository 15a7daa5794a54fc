"""What XCS, UCS and ZCS-DM share as classifiers."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

import numpy as np
import pandas as pd

from evorules.data.columns import Table
from evorules.data.encoding import Encoding
from evorules.engine.population import live_slots
from evorules.engine.snapshot import live_conditions
from evorules.engine.votes import FITNESS, votes_for
from evorules.estimators.initial import written_rules
from evorules.estimators.online_classifier import OnlineClassifier
from evorules.estimators.population_inspection import InspectablePopulation
from evorules.rules.parse import with_bounds_of
from evorules.rules.ruleset import RuleSet

_VOTES_AT_A_TIME = 2**21
_ROWS_AT_A_TIME = 2**14
_PRIOR_WEIGHT = 1e-9


@dataclass(repr=False, eq=False)
class PopulationClassifier(OnlineClassifier, InspectablePopulation):
    _: KW_ONLY
    init: Any = "empty"
    n_clusters: int = 10
    cluster_generality: float = 0.5
    rules_per_cluster: int = 1
    curve_interval: int | None = None
    curve_window: int | None = None
    class_weight: Any = None
    categorical_features: Any = None
    max_bins: int | None = None
    n_jobs: int | None = None
    random_state: Any = None

    def _fit_encoding(self, table: Table) -> Encoding:
        encoding = super()._fit_encoding(table)
        written = written_rules(self.init, encoding)
        return with_bounds_of(written, encoding) if written else encoding

    @property
    def _n_actions(self) -> int:
        return len(self.classes_)

    def _class_scores(self, votes: np.ndarray) -> np.ndarray:
        """[row, class], not negative, from the sums of `engine.votes`."""
        raise NotImplementedError

    def predict_proba(self, X: Any) -> np.ndarray:
        """Each class's share of the matching rules' vote; with no match, of the training rows."""
        table = self._checked_table(X)
        size = min(_ROWS_AT_A_TIME, _VOTES_AT_A_TIME // self._n_actions)
        return self._by_parts(self._probabilities_of, table, size)

    def _probabilities_of(self, table: Table) -> np.ndarray:
        codes = self.encoding_.encode(table, needed=self.population_.index.users > 0)
        return self._probabilities(votes_for(self.population_, codes))

    def _probabilities(self, votes: np.ndarray) -> np.ndarray:
        scores = self._class_scores(votes)
        totals = scores.sum(axis=1, keepdims=True)
        # A trace of the prior settles ties, and decides alone where nothing has a score.
        scores = scores + np.where(totals > 0, _PRIOR_WEIGHT * totals, 1) * self.class_prior_
        return scores / scores.sum(axis=1, keepdims=True)

    def _score_votes(self, votes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        probabilities = self._probabilities(votes)
        chosen = probabilities.argmax(axis=1)
        covered = votes[..., FITNESS].any(axis=1)
        errors = self._errors(votes, probabilities, chosen, targets)
        return np.array([covered, chosen == targets, errors]).T

    def _errors(
        self, votes: np.ndarray, probabilities: np.ndarray, chosen: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """How far the confidence in each chosen class was from the outcome."""
        return np.abs(probabilities.max(axis=1) - (chosen == targets))

    def _live_rules(
        self, statistics: Mapping[str, str], preamble: str, shown: Sequence[str] = ()
    ) -> RuleSet:
        """The rules in slot order. `statistics` gives users' names for the fields of a rule."""
        slots = live_slots(self.population_)
        rules, counts = self.population_.rules[slots], self.support_counts_[slots]
        _, support, correct = np.where(counts[:, 0] == rules["birth"], counts.T, 0)
        precision = np.divide(correct, support, out=np.full(len(slots), np.nan), where=support > 0)
        classes = self.classes_.tolist()
        return RuleSet(
            self.encoding_,
            live_conditions(self.population_, self.encoding_),
            [classes[action] for action in rules["action"].tolist()],
            {"support": support, "precision": precision}
            | {name: rules[field].copy() for name, field in statistics.items()},
            preamble,
            classes[self._probabilities(np.zeros((1, len(classes), 2))).argmax()],
            shown,
        )


def most_useful_first(rules: RuleSet) -> RuleSet:
    """Order by fitness times the rows that a rule gets right, less those it gets wrong.

    The classes take turns, so that the leading rules are not all about the largest one.
    """
    statistics = rules.statistics
    margin = np.nan_to_num(2 * statistics["precision"] - 1) * statistics["support"]
    usefulness = pd.Series(margin * statistics["fitness"])
    turn = usefulness.groupby(pd.factorize(np.array(rules.outcomes, object))[0]).rank(
        ascending=False
    )
    return rules.subset(np.lexsort([-usefulness, turn.where(usefulness > 0, np.inf)]))
