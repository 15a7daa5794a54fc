"""A model as one SQL query. It gives a table's own columns, any scores, and `prediction`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evorules.data.attributes import Attribute
from evorules.errors import InputError
from evorules.rules.conditions import Predicate, bound_text, predicates_of, quoted
from evorules.rules.points import PointRules
from evorules.rules.ruleset import RuleSet

# SQLite refuses expressions that are 1,000 deep, so longer chains are put in brackets.
_LONGEST_CHAIN = 100
_NEXT_TERM = "\n      + "


class Source(NamedTuple):
    """The table to read. The query's own columns get names that none of its `columns` has."""

    name: str
    columns: Sequence[str]

    @property
    def prediction_name(self) -> str:
        name = "prediction"
        while name in map(str.lower, self.columns):
            name = f"rule_{name}"
        return name

    def score_names(self, count: int) -> list[str]:
        prefix = "score_"
        while any(name.lower().startswith(prefix) for name in self.columns):
            prefix = f"rule_{prefix}"
        return [f"{prefix}{number + 1}" for number in range(count)]


def points_sql(rules: PointRules, table: Source) -> str:
    tests = tests_of(rules)
    sums = [
        total(tests, points.tolist(), start)
        for start, points in zip(rules.start.tolist(), rules.points.T, strict=True)
    ]
    note = f"Scores are in units of {rules.amount_text(1, sign='')}."
    if not rules.is_numeric:
        return highest_wins(table, dict(zip(rules.outputs, sums, strict=True)), note)
    (name,) = table.score_names(1)
    amount = f"{name} {'/' if rules.exponent < 0 else '*'} {10.0 ** abs(rules.exponent)!r}"
    return _query(table, {name: sums[0]}, amount, [note])


def highest_wins(table: Source, scores: dict[Any, str], note: str = "") -> str:
    """The query for a score for each class. Of equal scores, the first wins."""
    names, labels = table.score_names(len(scores)), list(scores)
    cases = [
        (_chain([f"{name} >= {later}" for later in names[place + 1 :]], " AND "), labels[place])
        for place, name in enumerate(names[:-1])
    ]
    legend = [f"{name}: {quoted(label)}" for name, label in zip(names, labels, strict=True)]
    columns = dict(zip(names, scores.values(), strict=True))
    return _query(table, columns, _first_case(cases, labels[-1]), [note, *legend])


def first_match_wins(rules: RuleSet, table: Source) -> str:
    cases = list(zip(tests_of(rules), rules.outcomes, strict=True))
    prediction = _first_case(cases, rules.default)
    column = f"{prediction} AS {table.prediction_name}"
    return f"SELECT t.*,\n  {column}\nFROM {identifier(table.name)} AS t;"


def clipped(table: Source, amount: str, lowest: float, highest: float) -> str:
    """The query for an amount that is kept within limits."""
    (name,) = table.score_names(1)
    limits = f"WHEN {name} < {lowest} THEN {lowest} WHEN {name} > {highest} THEN {highest}"
    return _query(table, {name: amount}, f"CASE {limits} ELSE {name} END", [])


def tests_of(rules: RuleSet) -> list[str]:
    """Each rule's condition. It may be NULL for a missing cell, which CASE takes as false."""
    return [
        " AND ".join(map(predicate_sql, predicates_of(condition, rules.encoding))) or "1 = 1"
        for condition in rules.conditions
    ]


def total(tests: Sequence[str], amounts: Sequence[Any], start: Any = 0) -> str:
    """The sum of the amounts, which are numbers or SQL, whose tests hold."""
    terms = [
        f"CASE WHEN {test} THEN {amount} ELSE 0 END"
        for test, amount in zip(tests, amounts, strict=True)
        if amount
    ]
    return _chain([str(start), *terms], _NEXT_TERM)


def mean(tests: Sequence[str], votes: Sequence[Any], weights: Sequence[float], default: Any) -> str:
    """The total of the votes whose tests hold, over that of their weights."""
    return f"COALESCE(({total(tests, votes)}) / NULLIF({total(tests, weights)}, 0), {default})"


def predicate_sql(predicate: Predicate) -> str:
    column, tests = column_sql(predicate.attribute), []
    if not predicate.accepts_values:
        return f"{column} IS NULL" if predicate.accepts_missing else "1 = 0"
    for sign, bound in (">", predicate.above), ("<=", predicate.at_most):
        if bound is not None:
            tests.append(f"{column} {sign} {_bound(predicate.attribute, bound)}")
    if predicate.categories:
        listed = ", ".join(map(literal, predicate.categories))
        tests.append(f"{column} {'NOT IN' if predicate.negated else 'IN'} ({listed})")
    test = " AND ".join(tests) or f"{column} IS NOT NULL"
    return f"({test} OR {column} IS NULL)" if predicate.accepts_missing else test


def column_sql(attribute: Attribute) -> str:
    # Without the table's name, SQLite would take an unknown column for a string.
    return f"t.{identifier(attribute.name)}"


def identifier(name: str) -> str:
    return _enclosed(name, '"')


def literal(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).upper()
    return repr(value) if isinstance(value, int | float) else _enclosed(str(value), "'")


def _enclosed(text: str, mark: str) -> str:
    if "\0" in text:
        raise InputError(f"SQL cannot hold the null character in {text!r}. Rename it, and refit.")
    return mark + text.replace(mark, 2 * mark) + mark


def _bound(attribute: Attribute, bound: float) -> str:
    if attribute.kind != "date":
        return repr(bound)
    moment = np.datetime64(bound_text(attribute, bound)) + np.timedelta64(0, "s")
    return literal(str(moment).replace("T", " "))


def _chain(terms: Sequence[str], joint: str) -> str:
    if len(terms) <= _LONGEST_CHAIN:
        return joint.join(terms)
    starts = range(0, len(terms), _LONGEST_CHAIN)
    return _chain([f"({joint.join(terms[at : at + _LONGEST_CHAIN])})" for at in starts], joint)


def _first_case(cases: Sequence[tuple[str, Any]], default: Any) -> str:
    whens = "".join(f"\n    WHEN {test} THEN {literal(outcome)}" for test, outcome in cases)
    return f"CASE{whens}\n    ELSE {literal(default)}\n  END" if cases else literal(default)


def _query(table: Source, scores: dict[str, str], prediction: str, notes: Sequence[str]) -> str:
    comments = "".join(f"-- {note}\n" for note in notes if note)
    columns = "".join(f",\n    {score} AS {name}" for name, score in scores.items())
    return (
        f"{comments}SELECT scored.*,\n  {prediction} AS {table.prediction_name}\n"
        f"FROM (\n  SELECT t.*{columns}\n  FROM {identifier(table.name)} AS t\n) AS scored;"
    )
