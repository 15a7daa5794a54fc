"""What a search for parameters found, as data and as a report."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
from scipy.stats import binomtest

from evorules.lab.jobs.journal import Outcome
from evorules.lab.validation.metrics import Metric
from evorules.lab.versions import version_note
from evorules.report.document import Document, Item, Plot, Section
from evorules.report.table import Table
from evorules.report.tuning_plots import importance_plot, search_plot


@dataclass(frozen=True)
class Trial:
    parameters: dict[str, Any]
    score: float
    error: str | None


@dataclass(frozen=True, eq=False)
class Tuning:
    """What `tune` finds.

    `trials` starts with the defaults, which win unless another trial beats them. `held_out` has
    the scores of the "tuned" and the "default" parameters on the rows that the search never saw.
    `model` is the winner fitted on all rows, or None if it is not an evorules model.
    """

    name: str
    metric: Metric
    trials: list[Trial]
    best: Trial
    importance: dict[str, float]
    held_out: dict[str, Outcome]
    held_out_rows: int
    model: Any

    def to_frame(self) -> pd.DataFrame:
        rows = [
            {"trial": number, self.metric.name: trial.score, **trial.parameters}
            for number, trial in enumerate(self.trials)
        ]
        return pd.DataFrame(rows).assign(error=[trial.error for trial in self.trials])

    def to_dict(self) -> dict[str, Any]:
        return {
            "metric": self.metric.name,
            "parameters": self.best.parameters,
            "search_score": self.best.score,
            "held_out": self.held_out,
            "held_out_rows": self.held_out_rows,
            "importance": self.importance,
            "trials": len(self.trials) - 1,
            "failed": sum(trial.error is not None for trial in self.trials),
        }

    @cached_property
    def report(self) -> Document:
        return _report(self)

    def __str__(self) -> str:
        return str(self.report)


def _report(tuning: Tuning) -> Document:
    metric = tuning.metric
    scores = [trial.score * metric.scale for trial in tuning.trials]
    items: list[Item] = [
        _parameter_table(tuning),
        _score_table(tuning),
        Plot(
            "search",
            "Each trial's cross-validated score, and the best so far.",
            search_plot(scores, metric.heading, metric.higher_is_better),
        ),
    ]
    if tuning.importance:
        caption = "Which parameters set the best trials apart (PED-ANOVA)."
        items.append(Plot("importance", caption, importance_plot(tuning.importance)))
    section = Section("Search", [*items, version_note()])
    return Document(f"Tuning {tuning.name}", _summary(tuning), [section])


def _summary(tuning: Tuning) -> list[str]:
    others = len(tuning.trials) - 1
    if tuning.best is tuning.trials[0]:
        summary = [f"None of the {others} trials beat the defaults in the search."]
    else:
        summary = [f"Trial {tuning.trials.index(tuning.best)} of {others} did best in the search."]
    summary.append(
        "The search's score flatters its winner. Quote the one on the "
        f"{tuning.held_out_rows:,} held-out rows, which the search never saw."
    )
    accuracy = tuning.held_out["tuned"].get("accuracy")
    if accuracy is not None:
        right = round(accuracy * tuning.held_out_rows)
        low, high = binomtest(right, tuning.held_out_rows).proportion_ci(method="wilson")
        summary.append(
            f"Its accuracy there is {accuracy:.1%}, with a 95% interval of {low:.1%} to {high:.1%}."
        )
    if errors := [trial.error for trial in tuning.trials if trial.error is not None]:
        summary.append(f"{len(errors)} trials failed. The first: {errors[0]}")
    if tuning.model is None:
        summary.append("Only evorules models are saved. The parameters are in tuning.json.")
    return summary


def _parameter_table(tuning: Tuning) -> Table:
    rows = [
        (
            name,
            _value_text(tuning.best.parameters.get(name, "default")),
            f"{tuning.importance[name]:.0%}" if name in tuning.importance else "–",
        )
        for name in {**tuning.importance, **tuning.trials[-1].parameters, **tuning.best.parameters}
    ]
    header = ["Parameter", "Best", "Importance"]
    return Table("parameters", "The winner's parameters.", header, rows, leading=True)


def _score_table(tuning: Tuning) -> Table:
    metric = tuning.metric
    rows = []
    for name, trial in (("tuned", tuning.best), ("default", tuning.trials[0])):
        held_out = tuning.held_out[name]
        rows.append(
            (
                name,
                "failed" if trial.error else metric.text(trial.score),
                metric.text(held_out[metric.name]) if metric.name in held_out else "failed",
                held_out.get("rules") or "–",
            )
        )
    header = ["Parameters", "In the search", "Held out", "Rules"]
    return Table("scores", f"{metric.heading}.", header, rows, leading=True)


def _value_text(value: Any) -> str:
    return f"{value:.4g}" if isinstance(value, float) else str(value)
