"""Rules from text, in the form in which they are printed."""

import json
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN, Attribute
from evorules.data.columns import numbers_of
from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition
from evorules.errors import InputError
from evorules.limits import MAX_BINS
from evorules.rules.conditions import ALWAYS, Predicate

_QUOTED = re.compile(r'"(?:[^"\\]|\\.)*"')
_RULE = re.compile(r"IF (.+?) THEN (?:NOT )?(.+)")
_OR_MISSING = re.compile(r"\((.+) or missing\)")
_IS_MISSING = re.compile(r"(.+) is (not )?missing")
_IN_SET = re.compile(r"(.+?) (not )?in ?\{(.*)\}")
_COMPARISON = re.compile(r"(?:([^<>=!]+)<)?([^<>=!]+)(<=|>|!=|=)([^<>=!]+)")
_FORMS = "a <= 3, a > 3, 3 < a <= 5, b = x, b != x, b in {x, y}, b not in {x, y}, a is missing"


class WrittenRule(NamedTuple):
    predicates: list[Predicate]
    outcome: str


def parse_rules(text: str, encoding: Encoding) -> list[WrittenRule]:
    """One rule for each line of `IF ... THEN ...`. Remarks after # and ELSE lines are skipped."""
    by_name = dict(zip(encoding.names, encoding.attributes, strict=True))
    rules = []
    for number, line in enumerate(text.split("\n"), 1):
        try:
            reader = _LineReader(line, by_name)
            if reader.text and not reader.text.startswith("ELSE "):
                rules.append(reader.rule())
        except ValueError as error:
            raise InputError(f"Line {number} of the rules, {line.strip()!r}: {error}") from error
    return rules


def with_bounds_of(rules: Iterable[WrittenRule], encoding: Encoding) -> Encoding:
    """The encoding with an edge at each bound of the rules, so that they mean what they say."""
    bounds: dict[str, set[float | None]] = {name: set() for name in encoding.names}
    for rule in rules:
        for predicate in rule.predicates:
            bounds[predicate.attribute.name] |= {predicate.above, predicate.at_most}
    attributes = []
    for attribute in encoding.attributes:
        edges = np.union1d(attribute.edges, [b for b in bounds[attribute.name] if b is not None])
        if len(edges) >= MAX_BINS:
            raise InputError(f"The rules cut {attribute.name!r} into more than {MAX_BINS} bins.")
        attributes.append(replace(attribute, edges=edges))
    return Encoding(attributes)


def condition_of(rule: WrittenRule, encoding: Encoding) -> Condition:
    """`encoding` must have the rule's bounds as edges."""
    condition: Condition = {}
    for predicate in rule.predicates:
        index = encoding.names.index(predicate.attribute.name)
        attribute = encoding.attributes[index]
        mask = _mask_of(predicate, attribute) | predicate.accepts_missing << MISSING
        condition[index] = condition.get(index, attribute.all_codes) & mask
    return dict(sorted(condition.items()))


def _mask_of(predicate: Predicate, attribute: Attribute) -> int:
    if not predicate.accepts_values:
        return 0
    if attribute.ordered:
        edges = attribute.edges.tolist()
        first = 0 if predicate.above is None else edges.index(predicate.above) + 1
        last = len(edges) if predicate.at_most is None else edges.index(predicate.at_most)
        return max((2 << last) - (1 << first), 0) << FIRST_VALUE
    listed = sum({1 << attribute.code_of(category) for category in predicate.categories})
    return ~(listed | 1 << MISSING) if predicate.negated else listed


class _LineReader:
    """Quoted words are set aside as "0", "1" and so on, so that nothing in them is syntax."""

    def __init__(self, line: str, by_name: dict[str, Attribute]) -> None:
        self._by_name = by_name
        self._quoted: list[str] = []
        self.text = " ".join(_QUOTED.sub(self._set_aside, line).partition("#")[0].split())

    def _set_aside(self, found: re.Match[str]) -> str:
        self._quoted.append(json.loads(found[0]))
        return f'"{len(self._quoted) - 1}"'

    def _word(self, text: str) -> str:
        text = text.strip()
        if _QUOTED.fullmatch(text):
            return self._quoted[int(text[1:-1])]
        if '"' in text:
            raise ValueError("Put quotes round a whole name or value.")
        return text

    def rule(self) -> WrittenRule:
        if not (found := _RULE.fullmatch(self.text)):
            raise ValueError("A rule reads IF test AND test THEN class.")
        tests = [test for test in found[1].split(" AND ") if test != ALWAYS]
        return WrittenRule([self._predicate(test) for test in tests], self._word(found[2]))

    def _predicate(self, text: str) -> Predicate:
        if or_missing := _OR_MISSING.fullmatch(text):
            text = or_missing[1]
        missing = bool(or_missing)
        if found := _IS_MISSING.fullmatch(text):
            is_not = bool(found[2])
            return Predicate(
                self._attribute(found[1]), missing or not is_not, is_not, negated=is_not
            )
        if found := _IN_SET.fullmatch(text):
            values = found[3].split(",") if found[3].strip() else []
            return self._set(self._attribute(found[1]), values, bool(found[2]), missing)
        found = _COMPARISON.fullmatch(text)
        if not found or (found[1] and found[3] != "<="):
            raise ValueError(f"Each test must have one of these forms: {_FORMS}.")
        lower, name, sign, value = found.groups()
        attribute = self._attribute(name)
        if sign in ("=", "!="):
            return self._set(attribute, [value], sign == "!=", missing)
        bounds = (value, None) if sign == ">" else (lower, value)
        above, at_most = (self._bound(attribute, bound) if bound else None for bound in bounds)
        return Predicate(attribute, missing, True, above, at_most)

    def _attribute(self, text: str) -> Attribute:
        if (name := self._word(text)) not in self._by_name:
            raise ValueError(f"There is no column {name!r}.")
        return self._by_name[name]

    def _set(
        self, attribute: Attribute, texts: list[str], negated: bool, missing: bool
    ) -> Predicate:
        values = tuple(map(self._word, texts))
        if attribute.ordered and (values or negated):
            raise ValueError(f"Column {attribute.name!r} is ordered: compare it with <= or >.")
        for value in values:
            if attribute.code_of(value) == UNSEEN:
                raise ValueError(f"Column {attribute.name!r} has no category {value!r}.")
        return Predicate(
            attribute, missing, negated or bool(values), categories=values, negated=negated
        )

    def _bound(self, attribute: Attribute, text: str) -> float:
        if not attribute.ordered:
            raise ValueError(f"Column {attribute.name!r} holds categories: use =, != or in.")
        cell = np.array([self._word(text)], dtype=object)
        bound = float(numbers_of(cell, attribute.name, attribute.kind)[0])
        if not np.isfinite(bound):
            raise ValueError(f"{text.strip()} is not a finite bound.")
        return bound + 0.0  # Binning would put 0 above an edge of -0.
