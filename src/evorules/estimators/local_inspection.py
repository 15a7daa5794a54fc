"""Explaining and exporting a population of local linear models."""

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.data.columns import Table
from evorules.data.terms import NUMBER, term_values
from evorules.engine.population import TINY
from evorules.errors import InputError
from evorules.estimators.inspection import InspectableEstimator
from evorules.rules import sql
from evorules.rules.explanation import Contributions
from evorules.rules.linear import LinearModel
from evorules.systems.xcsf import MARGIN, Shared


class InspectableLocalModels(InspectableEstimator):
    shared_: Shared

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

    def _sql(self, table: str) -> str:
        terms, rules = list(map(self._term_sql, self.shared_.terms)), self.rules_

        def formula(model: LinearModel) -> str:
            products = zip(model.coefficients.values(), terms, strict=True)
            return f"({model.intercept}{''.join(f' + {s} * {term}' for s, term in products)})"

        tests, fitness = sql.tests_of(rules), np.maximum(rules.statistics["fitness"], TINY).tolist()
        votes = [f"{f} * {formula(m)}" for f, m in zip(fitness, rules.outcomes, strict=True)]
        mean = sql.mean(tests, votes, fitness, formula(rules.default))
        track = self.shared_.track
        margin = MARGIN * (track.highest - track.lowest)
        return sql.clipped(rules, table, mean, track.lowest - margin, track.highest + margin)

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
