"""Explaining, exporting and compacting the population of a classifier."""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import numpy as np
import pandas as pd

from evorules.data.columns import Table
from evorules.engine.conditions import fields_of
from evorules.engine.matching import index_of
from evorules.engine.packing import unpack
from evorules.engine.population import TINY, Population, live_slots
from evorules.engine.regrowth import keep_only
from evorules.errors import InputError
from evorules.estimators.catalog import with_parameters
from evorules.estimators.classifier import TabularClassifier
from evorules.estimators.inspection import InspectableEstimator
from evorules.estimators.rule_classifier import RULES_A_CLASS, RuleClassifier
from evorules.parameters import choice
from evorules.rules import sql
from evorules.rules.compaction import METHODS, Candidates
from evorules.rules.explanation import Contributions

# Of scores that differ only by rounding, that of the commoner class wins, as in `predict`.
_TIE_BREAK = 1e-9
_LARGEST_POOL = 2000


class InspectablePopulation(InspectableEstimator, TabularClassifier):
    population_: Population

    def _unspoken_scores(self) -> np.ndarray | None:
        """If classes score the mean of their rules, not the sum: their scores with no rules."""
        return None

    def _votes(self) -> tuple[np.ndarray, np.ndarray]:
        """For each of `rules_`, its class, and what it adds to that class's sum."""
        rules, votes = self.rules_, np.ones(len(self.rules_))
        for name in rules.shown:
            values = rules.statistics[name]
            votes *= np.maximum(values, TINY) if name == "fitness" else values
        return pd.Index(self._outputs).get_indexer(rules.outcomes), votes

    def _contributions(self, table: Table, rows: np.ndarray, rules: np.ndarray) -> Contributions:
        """Each class's probability is shared among its matching rules, by their votes."""
        if self.population_.census.is_ordered:
            rows, firsts = np.unique(rows, return_index=True)
            rules = rules[firsts]
        probabilities = self.predict_proba(table)
        classes, votes = (values[rules] for values in self._votes())
        sums = np.zeros_like(probabilities)
        np.add.at(sums, (rows, classes), votes)
        worth_of_a_vote = np.divide(probabilities, sums, out=np.zeros_like(sums), where=sums != 0)
        added = np.zeros((len(rows), len(self.classes_)))
        added[np.arange(len(rows)), classes] = votes * worth_of_a_vote[rows, classes]
        return Contributions(rows, rules, added, probabilities * (sums == 0), probabilities)

    def _sql(self, table: sql.Source) -> str:
        if self.population_.census.is_ordered:
            return sql.first_match_wins(self.rules_, table)
        tests, (classes, votes) = sql.tests_of(self.rules_), self._votes()
        unspoken, prior, scores = self._unspoken_scores(), self.class_prior_, {}
        for place in np.argsort(-prior, kind="stable"):
            own_votes = (votes * (classes == place)).tolist()
            if unspoken is None:
                score = sql.total(tests, own_votes)
            else:
                fitness = np.maximum(self.rules_.statistics["fitness"], TINY) * (classes == place)
                score = sql.mean(tests, own_votes, fitness.tolist(), unspoken[place])
            scores[self._outputs[place]] = f"({score}) * {1 + _TIE_BREAK * prior[place]}"
        return sql.highest_wins(table, scores)

    def compact(self, X: Any, y: Any, method: str = "distil", **parameters: Any) -> Any:
        """A new model with fewer rules, chosen on these rows: usually those of training.

        "distil" gives a `RuleClassifier`, with any of its `parameters`, that has this population
        as its pool. "qrf", "qrc" and "pdrc" give a copy of this model with a subset of its rules.
        """
        method = choice("method", method, ["distil", *METHODS])
        table = self._checked_table(X)
        if method == "distil":
            inherited = ("class_weight", "categorical_features", "max_bins", "random_state")
            model = RuleClassifier(**{name: getattr(self, name) for name in inherited})
            model.max_rules = min(RULES_A_CLASS * len(self.classes_), len(self.rules_)) or None
            data = with_parameters(model, parameters)._start_afresh(table, y, None)
            model.encoding_, model.reading_ = self.encoding_, self.reading_
            pool = self.rules_.conditions[:_LARGEST_POOL]
            return model._distil(data._replace(codes=self.encoding_.encode(data.table)), pool)
        if parameters:
            raise InputError(f"{method!r} takes no parameters, but got {', '.join(parameters)}.")

        labels = pd.Index(self.classes_).get_indexer(self._checked_targets(table, y, None)[0])
        codes, choose = self.encoding_.encode(table), METHODS[method]
        kept = [
            slots[choose(self._candidates(slots, claims), codes, truths)]
            for slots, claims, truths in self._contests(labels)
        ]
        smaller = deepcopy(self)
        keep_only(smaller.population_, np.concatenate(kept))
        return smaller

    def _contests(self, labels: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """Groups of rules to compact: their slots, what each claims, and the truth of each row."""
        slots, rules = live_slots(self.population_), self.population_.rules
        if self.population_.census.is_ordered:
            slots = slots[rules["prediction"][slots] > 0]
            slots = slots[np.argsort(-rules["prediction"][slots], kind="stable")]
        if (unspoken := self._unspoken_scores()) is None:
            yield slots, rules["action"][slots], labels
            return
        # XCS needs its rules against a class as much as those for it, so each class has a contest.
        for action, usual in enumerate(unspoken):
            own = slots[rules["action"][slots] == action]
            yield own, rules["prediction"][own] >= usual, labels == action

    def _candidates(self, slots: np.ndarray, claims: np.ndarray) -> Candidates:
        packed = self.population_.index.conditions[slots]
        return Candidates(
            index_of(fields_of(self.encoding_), packed),
            claims,
            self.population_.rules["numerosity"][slots],
            np.array([len(condition) for condition in unpack(packed, self.encoding_)]),
            bool(self.population_.census.is_ordered),
        )
