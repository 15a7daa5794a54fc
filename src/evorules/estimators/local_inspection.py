"""Printing, explaining and exporting a population of local linear models."""

from typing import Any

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.data.columns import Table
from evorules.data.terms import NUMBER, term_values
from evorules.engine.population import TINY, Population, live_slots
from evorules.engine.snapshot import live_conditions
from evorules.engine.update import rates_of
from evorules.errors import InputError
from evorules.estimators.inspection import InspectableEstimator
from evorules.estimators.local_models import weights_of
from evorules.rules import sql
from evorules.rules.explanation import Contributions
from evorules.rules.linear import LinearModel, LinearRuleSet, linear_models, stand_ins
from evorules.systems.xcsf import Shared, limits

_STATISTICS = ("fitness", "numerosity", "experience", "niche_size")


class InspectableLocalModels(InspectableEstimator):
    population_: Population
    shared_: Shared
    support_counts_: np.ndarray
    beta: float
    eta: Any

    def _rule_set(self) -> LinearRuleSet:
        population, shared, slots = self.population_, self.shared_, live_slots(self.population_)
        rules, counts, track = population.rules[slots], self.support_counts_[slots], shared.track
        *models, fallback = linear_models(
            weights_of(population, shared, slots),
            shared.terms,
            self.encoding_,
            self.target_name_ or "y",
            track.spread,
        )
        support = np.where(counts[:, 0] == rules["birth"], counts[:, 1], 0)
        # The two-step update settles at β/g times the mean absolute error.
        rates = rates_of(self.beta, self.eta)
        statistics = {"support": support, "error": rules["error"] * rates.gain / rates.beta}
        lowest, highest = limits(track)
        preamble = (
            "The prediction is the mean of the matching rules, weighted by fitness, and kept "
            f"between {lowest:.6g} and {highest:.6g}."
        )
        if gaps := stand_ins(shared.terms, self.encoding_):
            preamble += f"\nIn a formula, a missing value counts as: {gaps}."
        everything = LinearRuleSet(
            self.encoding_,
            live_conditions(population, self.encoding_),
            models,
            statistics | {name: rules[name].copy() for name in _STATISTICS},
            preamble,
            fallback,
            shown=("error", "fitness"),
        )
        return everything.subset(np.argsort(-rules["fitness"] * support, kind="stable"))

    def _contributions(self, table: Table, rows: np.ndarray, rules: np.ndarray) -> Contributions:
        """Each rule adds its own prediction times its share of the matching rules' fitness.

        The start is the default model where nothing matches, or what the limits take off.
        """
        terms, models = self.shared_.terms, self.rules_.outcomes
        values = term_values(terms, self.encoding_.encode(table), self.encoding_.numbers(table))
        values = values * terms["scale"] + terms["centre"]
        local = np.array([model.intercept for model in models])[rules]
        slopes = zip(*(model.coefficients.values() for model in models), strict=True)
        for slope, column in zip(slopes, values.T, strict=False):
            local += np.array(slope)[rules] * column[rows]
        fitness = np.maximum(self.rules_.statistics["fitness"], TINY)[rules]
        added = local * fitness / np.bincount(rows, fitness)[rows]
        totals = self.predict(table)
        start = totals - np.bincount(rows, added, len(totals))
        start[np.abs(start) < 1e-9 * self.shared_.track.spread] = 0
        return Contributions(rows, rules, added[:, None], start[:, None], totals[:, None])

    def _sql(self, table: sql.Source) -> str:
        terms, rules = list(map(self._term_sql, self.shared_.terms)), self.rules_

        def formula(model: LinearModel) -> str:
            products = zip(model.coefficients.values(), terms, strict=True)
            return f"({model.intercept}{''.join(f' + {s} * {term}' for s, term in products)})"

        tests, fitness = sql.tests_of(rules), np.maximum(rules.statistics["fitness"], TINY).tolist()
        votes = [f"{f} * {formula(m)}" for f, m in zip(fitness, rules.outcomes, strict=True)]
        mean = sql.mean(tests, votes, fitness, formula(rules.default))
        return sql.clipped(table, mean, *limits(self.shared_.track))

    def _term_sql(self, term: np.record) -> str:
        attribute = self.encoding_.attributes[term["attribute"]]
        column = sql.column_sql(attribute)
        if term["code"] == NUMBER:
            if attribute.kind == "date":
                raise InputError(
                    f"The formulas use the dates of {attribute.name!r} as numbers, for which SQL "
                    "has no standard form. Turn that column into numbers, and fit again."
                )
            return f"COALESCE({column}, {term['centre']})"
        test = "IS NULL"
        if term["code"] != MISSING:
            test = f"= {sql.literal(attribute.categories[term['code'] - FIRST_VALUE])}"
        return f"CASE WHEN {column} {test} THEN 1 ELSE 0 END"
