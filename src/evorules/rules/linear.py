"""Rules whose outcome is a linear model, written in the user's own names and units."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING
from evorules.data.encoding import Encoding
from evorules.data.terms import NUMBER
from evorules.rules.conditions import quoted
from evorules.rules.ruleset import RuleSet

# Printed coefficients are good to this share of the target's standard deviation.
_PRECISION = 1e-4


class LinearModel(NamedTuple):
    intercept: float
    coefficients: dict[str, float]
    """By term: a column's name, or a test in brackets, which counts as 1 if true and else 0."""
    text: str

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class LinearRuleSet(RuleSet):
    """`outcomes` and `default` are `LinearModel`s."""

    def then_text(self, number: int) -> str:
        return str(self.outcomes[number])

    def closing(self) -> str:
        return f"ELSE {self.default}"


def linear_models(
    weights: np.ndarray, terms: np.ndarray, encoding: Encoding, target: str, spread: float
) -> list[LinearModel]:
    """From weights on 1 and the standardised terms: [model, 1 + term]."""
    names = [term_name(term, encoding) for term in terms]
    slopes = weights[:, 1:] / terms["scale"]
    intercepts = weights[:, 0] - slopes @ terms["centre"]
    # A slope needs more digits the further its column lies from zero.
    reaches = np.append(1, np.abs(terms["centre"]) + terms["scale"])
    places = np.ceil(np.log10(reaches) - np.log10(_PRECISION * spread)).astype(int).tolist()
    models = []
    for row in np.column_stack([intercepts, slopes]).tolist():
        rounded = [round(value, n_places) for value, n_places in zip(row, places, strict=True)]
        text = f"{quoted(target)} = {rounded[0] + 0.0:.15g}" + "".join(
            f" {'-' if slope < 0 else '+'} {abs(slope):.15g} * {name}"
            for slope, name in zip(rounded[1:], names, strict=True)
            if slope
        )
        models.append(LinearModel(row[0], dict(zip(names, row[1:], strict=True)), text))
    return models


def term_name(term: np.record, encoding: Encoding) -> str:
    attribute = encoding.attributes[term["attribute"]]
    name = quoted(attribute.name)
    if term["code"] == NUMBER:
        return f"seconds({name})" if attribute.kind == "date" else name
    if term["code"] == MISSING:
        return f"[{name} is missing]"
    return f"[{name} = {quoted(attribute.categories[term['code'] - FIRST_VALUE])}]"


def stand_ins(terms: np.ndarray, encoding: Encoding) -> str:
    """What missing numbers count as, for the columns that have had any."""
    return ", ".join(
        f"{term_name(term, encoding)} {term['centre']:.6g}"
        for term in terms[terms["code"] == NUMBER]
        if encoding.attributes[term["attribute"]].has_missing
    )
