"""A fitted model in each form that it can leave in."""

from io import StringIO
from pathlib import Path
from typing import Any

import pandas as pd

from evorules.errors import InputError
from evorules.parameters import choice
from evorules.rules.conditions import Predicate, bound_text, predicates_of
from evorules.rules.linear import LinearRuleSet
from evorules.rules.points import PointRules
from evorules.rules.ruleset import RuleSet
from evorules.store.output import json_text, write_csv

FORMATS = ("text", "csv", "json", "sql", "html")


def export(
    model: Any, format: str = "text", *, X: Any = None, y: Any = None, table: str = "data"
) -> str:
    """A model's rules as "text", "csv", "json", "sql" or "html".

    The HTML page also scores the model, if given `X` and `y`: rows that it was not trained on.
    The SQL query reads from `table`.
    """
    choice("format", format, FORMATS)
    if format == "text":
        return f"{model.rules_}\n"
    if not hasattr(model, "explain"):
        raise InputError(f"The rules of {type(model).__name__} can be exported as text only.")
    model._check_fitted()
    if format == "html":
        # Only the page needs Matplotlib, which is slow to import.
        from evorules.report.model_page import model_page

        return model_page(model, X, y)
    if format == "sql":
        return model.to_sql(table) + "\n"
    return _csv(_as_frame(model.rules_)) if format == "csv" else _json(_as_data(model))


def export_sizes(model: Any, format: str, X: Any = None, y: Any = None) -> str:
    """The score of each smaller size."""
    choice("The format of sizes", format, ("text", "csv", "json"))
    sizes = with_sizes(model).sizes_ if X is None else with_sizes(model).score_sizes(X, y)
    if format == "text":
        return sizes.to_string(index=False, float_format="{:.4f}".format) + "\n"
    return _csv(sizes) if format == "csv" else _json(sizes.to_dict("records"))


def export_check(model: Any, format: str, X: pd.DataFrame) -> str:
    """The consistency report, with rows counted from 1."""
    choice("The format of a check", format, ("text", "json"))
    report = model.check_rules(X.set_axis(range(1, len(X) + 1)))
    return f"{report}\n" if format == "text" else _json(report.to_data())


def with_sizes(model: Any) -> Any:
    if not hasattr(model, "with_size"):
        raise InputError(
            f"Only distilled rules have smaller sizes, not {type(model).__name__}. "
            "Compact it first."
        )
    return model


def format_of(path: Path | None) -> str:
    suffix = "" if path is None else path.suffix.lower().removeprefix(".")
    return suffix if suffix in FORMATS else "text"


def _json(data: Any) -> str:
    return json_text(data) + "\n"


def _csv(frame: pd.DataFrame) -> str:
    text = StringIO()
    write_csv(frame, text)
    return text.getvalue()


def _as_frame(rules: RuleSet) -> pd.DataFrame:
    """A row for each rule, and a last one, with no number, for the start or the default."""
    frame = rules.to_frame()
    if isinstance(rules, LinearRuleSet):
        frame["outcome"] = list(map(str, rules.outcomes))
    frame.insert(0, "number", range(1, len(frame) + 1))
    frame = frame.astype(object).reindex(range(len(frame) + 1))
    frame.loc[len(rules), "rule"] = rules.closing()
    if isinstance(rules, PointRules):
        frame.iloc[-1, -len(rules.outputs) :] = rules.amounts(rules.start)
    return frame


def _as_data(model: Any) -> dict[str, Any]:
    rules = model.rules_
    described = [
        {
            "number": number + 1,
            "text": rule.text,
            "conditions": list(map(_test_data, predicates_of(rule.condition, rules.encoding))),
            **_outcome_data(rules, number),
            # JSON has no NaN.
            **{name: value if value == value else None for name, value in rule.statistics.items()},
        }
        for number, rule in enumerate(rules)
    ]
    data = {"model": type(model).__name__, "target": model.target_name_, "method": rules.preamble}
    if hasattr(model, "classes_"):
        data["classes"] = model.classes_.tolist()
    if isinstance(rules, PointRules):
        data |= {"unit": rules.amounts(1), "start": rules.amounts(rules.start).tolist()}
    else:
        data["default"] = _plain(rules.default)
    return data | {"rules": described}


def _outcome_data(rules: RuleSet, number: int) -> dict[str, Any]:
    data = {"outcome": _plain(rules.outcomes[number])}
    if len(rules.opposed):
        data["opposed"] = bool(rules.opposed[number])
    if isinstance(rules, PointRules):
        data["points"] = rules.amounts(rules.points[number]).tolist()
    return data


def _plain(outcome: Any) -> Any:
    """A label, or a local model's named parts."""
    return outcome._asdict() if hasattr(outcome, "_asdict") else outcome


def _test_data(predicate: Predicate) -> dict[str, Any]:
    attribute = predicate.attribute
    data: dict[str, Any] = {"column": attribute.name, "or_missing": predicate.accepts_missing}
    if not (attribute.ordered and predicate.accepts_values):
        return data | {"not_in" if predicate.negated else "in": list(predicate.categories)}
    for name, bound in ("above", predicate.above), ("at_most", predicate.at_most):
        if bound is not None:
            data[name] = bound_text(attribute, bound) if attribute.kind == "date" else bound
    return data
