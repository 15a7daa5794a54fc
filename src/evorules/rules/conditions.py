"""Conditions in the user's own names and units. What is printed is exactly what is matched."""

import json
import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN, Attribute, Category
from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition, places_of
from evorules.errors import InputError

ALWAYS = "always"
_NEEDS_QUOTES = re.compile(
    r"""^$ | ^[\s(] | \s$ | \s\s | [<>={},;"!\#] | ^((is\ )?missing|always)$
        | \b(IF|AND|THEN|ELSE|NOT)\b | \s(in|is|not|or)(\s|$)""",
    re.VERBOSE,
)


@dataclass(frozen=True)
class Predicate:
    """What a rule asks of one attribute, in values rather than codes.

    An ordered attribute's value passes if `above < value <= at_most`, where None is no bound.
    A nominal one's passes if it is among `categories`, or, with `negated`, if it is not.
    """

    attribute: Attribute
    accepts_missing: bool
    accepts_values: bool
    above: float | None = None
    at_most: float | None = None
    categories: tuple[Category, ...] = ()
    negated: bool = False


def predicate_of(attribute: Attribute, accepted: int) -> Predicate:
    missing, values = bool(accepted >> MISSING & 1), accepted >> FIRST_VALUE
    if attribute.ordered:
        if not values:
            return Predicate(attribute, missing, accepts_values=False)
        first, last = (values & -values).bit_length() - 1, values.bit_length() - 1
        above = float(attribute.edges[first - 1]) if first > 0 else None
        at_most = float(attribute.edges[last]) if last < len(attribute.edges) else None
        return Predicate(attribute, missing, True, above, at_most)
    negated = bool(accepted >> UNSEEN & 1)
    listed = ~values & ((1 << attribute.n_values) - 1) if negated else values
    categories = tuple(attribute.categories[place] for place in places_of(listed))
    return Predicate(
        attribute, missing, negated or bool(values), categories=categories, negated=negated
    )


def predicates_of(condition: Condition, encoding: Encoding) -> list[Predicate]:
    return [predicate_of(encoding.attributes[a], mask) for a, mask in condition.items()]


def quoted(value: Any) -> str:
    """A name, category or label, in double quotes if it could be taken for part of a rule."""
    text = str(value)
    if not text.isprintable():
        return json.dumps(text)
    return json.dumps(text, ensure_ascii=False) if _NEEDS_QUOTES.search(text) else text


def bound_text(attribute: Attribute, bound: float) -> str:
    if attribute.kind == "date":
        moment = str(np.datetime64(round(bound * 1e6), "us")).removesuffix(".000000")
        return moment.removesuffix("T00:00:00")
    return repr(bound).removesuffix(".0")


def predicate_text(predicate: Predicate) -> str:
    name = quoted(predicate.attribute.name)
    if not predicate.accepts_values:
        return f"{name} is missing" if predicate.accepts_missing else f"{name} in {{}}"
    test = (_interval_text if predicate.attribute.ordered else _set_text)(name, predicate)
    if test is None:
        return ALWAYS if predicate.accepts_missing else f"{name} is not missing"
    return f"({test} or missing)" if predicate.accepts_missing else test


def _interval_text(name: str, predicate: Predicate) -> str | None:
    above, at_most = (
        None if bound is None else bound_text(predicate.attribute, bound)
        for bound in (predicate.above, predicate.at_most)
    )
    if at_most is None:
        return None if above is None else f"{name} > {above}"
    return f"{name} <= {at_most}" if above is None else f"{above} < {name} <= {at_most}"


def _set_text(name: str, predicate: Predicate) -> str | None:
    values = [quoted(category) for category in predicate.categories]
    if not values:
        return None
    if len(values) == 1:
        return f"{name} {'!=' if predicate.negated else '='} {values[0]}"
    return f"{name} {'not in' if predicate.negated else 'in'} {{{', '.join(values)}}}"


def condition_text(condition: Condition, encoding: Encoding) -> str:
    return " AND ".join(map(predicate_text, predicates_of(condition, encoding))) or ALWAYS


def ternary_text(condition: Condition, encoding: Encoding) -> str:
    """The classic form, such as `01##0#`: 0 is a column's lower or first value, 1 its other."""
    symbols = ["#"] * len(encoding.attributes)
    for index, accepted in condition.items():
        attribute = encoding.attributes[index]
        if attribute.n_values != 2 or attribute.has_missing:
            raise InputError(
                f"Ternary form needs columns of two values and no gaps, unlike {attribute.name!r}."
            )
        symbols[index] = "-01#"[accepted >> FIRST_VALUE]
    return "".join(symbols)
