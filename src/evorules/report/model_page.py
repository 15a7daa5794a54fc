"""One self-contained HTML page about a model: its rules, how well they do, and what they use."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evorules.data.reading.messages import counted
from evorules.errors import InputError
from evorules.report.evaluation import evaluate_model, evaluation_report
from evorules.report.figures import GREY, colour, new_figure
from evorules.report.page import render_page
from evorules.report.table import Table
from evorules.rules.conditions import ALWAYS, predicate_text, predicates_of
from evorules.rules.firing import match_batches
from evorules.rules.points import PointRules
from evorules.rules.ruleset import RuleSet

_MOST_RULES = 200
_MOST_BARS = 15
_MOST_PAIRS = 8
_LONGEST_LABEL = 40


class _Line(NamedTuple):
    tests: list[str]
    outcome: str
    training: str
    share: float
    """Of the rows; or, where their number is not known, of the widest rule's."""
    held_out: str


def model_page(model: Any, X: Any = None, y: Any = None) -> str:
    """With held-out rows `X` and `y`, the page has the scores and the confusion matrix too."""
    if (X is None) != (y is None):
        raise InputError("To score the model on its page, give both X and y.")
    rules = model.rules_
    shown, figures, tables = rules[:_MOST_RULES], None, []
    held_out = [""] * len(shown)
    if X is not None:
        X = model._checked_table(X)
        y = pd.Series(model._checked_targets(X, y, None)[0])
        figures = evaluate_model(model, [(X, y)])
        tables = list(evaluation_report(figures).sections[0].items)
        held_out = _held_out_evidence(shown, X, y, hasattr(model, "classes_"))
    target = model.target_name_
    return render_page(
        "model.html",
        "Rules" if target is None else f"Rules for {target}",
        summary=_summary(model, figures),
        method=rules.preamble.splitlines(),
        lines=_lines(shown, held_out),
        n_hidden=len(rules) - len(shown),
        closing=rules.closing().partition(" "),
        tables=tables,
        size_plot=_size_plot(model, X, y) if hasattr(model, "sizes_") and len(rules) else None,
        importance_plot=_importance_plot(model) if any(rules.conditions) else None,
        pairs=_pairs(model),
    )


def _summary(model: Any, figures: dict[str, Any] | None) -> list[str]:
    rules = model.rules_
    n_tests, used = sum(map(len, rules.conditions)), set().union(*rules.conditions)
    size = (
        f"A {type(model).__name__} of {counted(len(rules), 'rule')}, with "
        f"{counted(n_tests, 'condition')} on {len(used):,} of "
        f"{counted(model.n_features_in_, 'column')}."
    )
    if figures is None:
        return [size, "No held-out rows were given, so this page does not show how well it does."]
    rows = counted(figures["rows"], "held-out row")
    if figures["task"] == "regression":
        return [size, f"On {rows} it is off by {figures['mae']:.4g} on average."]
    return [
        size,
        f"On {rows} it is right {figures['accuracy']:.1%} of the time. Always answering with "
        f"their commonest class would be right {figures['majority_rate']:.1%} of the time.",
    ]


def _lines(rules: RuleSet, held_out: list[str]) -> list[_Line]:
    support = rules.statistics["support"]
    whole = rules.n_rows if isinstance(rules, PointRules) else support.max(initial=0)
    return [
        _Line(
            list(map(predicate_text, predicates_of(condition, rules.encoding))) or [ALWAYS],
            rules.then_text(number),
            rules.remark(number),
            support[number] / max(whole, 1),
            held_out[number],
        )
        for number, condition in enumerate(rules.conditions)
    ]


def _held_out_evidence(rules: RuleSet, X: Any, y: pd.Series, has_classes: bool) -> list[str]:
    support, totals = np.zeros(len(rules), np.int64), np.zeros(len(rules))
    for rows, matched in match_batches(rules.index, rules.encoding.encode(X)):
        targets = y.to_numpy()[rows, None]
        values = targets == np.array(rules.outcomes, object) if has_classes else targets
        support += matched.sum(axis=0)
        totals += (matched * values).sum(axis=0)
    style = "{:.0%}" if has_classes else "mean {:.4g}"
    return [
        counted(count, "row") + (f", {style.format(total / count)}" if count else "")
        for count, total in zip(support.tolist(), totals.tolist(), strict=True)
    ]


def _size_plot(model: Any, X: Any, y: Any) -> Figure:
    sizes = model.sizes_ if X is None else model.score_sizes(X, y)
    figure, (axes,) = new_figure(size=(7, 3.2))
    styles = [("training rows", GREY), ("held-out rows", colour(0))]
    for column, (label, tint) in zip(sizes.columns[2:], styles, strict=False):
        axes.plot(sizes["n_rules"], sizes[column], ".-", label=label, color=tint)
    axes.set(xlabel="rules", ylabel="R²")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    if hasattr(model, "classes_"):
        axes.set_ylabel("accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.legend(frameon=False, loc="lower right")
    return figure


def _importance_plot(model: Any) -> Figure:
    shares = pd.Series(model.feature_importances_, model.encoding_.names)
    shares = shares[shares > 0].nlargest(_MOST_BARS)[::-1]
    labels = [n if len(n) <= _LONGEST_LABEL else f"{n[:_LONGEST_LABEL]}…" for n in shares.index]
    figure, (axes,) = new_figure(size=(7, 0.8 + 0.27 * len(shares)))
    axes.barh(range(len(shares)), shares, tick_label=labels, color=colour(0))
    axes.set_xlabel("share of the rules' influence")
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
    axes.yaxis.grid(False)
    return figure


def _pairs(model: Any) -> Table:
    pairs = model.interactions_.head(_MOST_PAIRS).itertuples(index=False)
    rows = [[first, second, f"{strength:.0%}", count] for first, second, strength, count in pairs]
    caption = "Columns that are tested together, and the influence of the rules that do so"
    return Table("pairs", caption, ["column", "with", "influence", "rules"], rows, text_columns=2)
