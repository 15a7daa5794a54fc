"""The report of a study."""

import pandas as pd

from evorules.lab.statistics.comparison import Comparison
from evorules.lab.statistics.report import (
    MAX_PLOTTED_MODELS,
    cut_note,
    score_table,
    significance_items,
)
from evorules.lab.statistics.significance import holm
from evorules.lab.studies.fits import ScoredFits
from evorules.lab.validation.metrics import Metric, metrics_for
from evorules.lab.versions import version_note
from evorules.lab.wording import listing, p_text
from evorules.report.comparison_plots import cost_plot
from evorules.report.document import Document, Item, Plot, Section
from evorules.report.table import Table


def study_report(results: ScoredFits) -> Document:
    study = results.study
    summary, sections = [], []
    for task, metric in study.metrics.items():
        comparison = results.comparison(task)
        findings = comparison.conclusion
        items: list[Item] = [score_table(comparison, metric), _overview(results, comparison, task)]
        if len(comparison.scores) == 1:
            findings += _on_one_data_set(results, comparison)
        items += [*significance_items(comparison, metric.name), _costs(results, comparison, metric)]
        if len(study.metrics) > 1:
            findings[0] = f"{task.capitalize()}: {findings[0]}"
        summary += findings
        sections.append(Section(task.capitalize(), items))
    if len(results.failures):
        summary.append(f"{len(results.failures):,} of {len(results.fits):,} fits failed.")
        sections.append(Section("Failed fits", [_failure_table(results)]))
    return Document("Comparison of models", summary, [*sections, _method(results)])


def _failure_table(results: ScoredFits) -> Table:
    groups = results.failures.groupby(["dataset", "model", "error"], observed=True).size()
    rows = [(*cell, f"{count:,}") for cell, count in groups.items()]
    header = ["Data set", "Model", "Error", "Fits"]
    return Table("failures", "Fits that failed.", header, rows, text_columns=3)


def _means(results: ScoredFits, column: str, task: str) -> pd.Series:
    return results.scores(column, task).astype(float).mean(skipna=False)


def _overview(results: ScoredFits, comparison: Comparison, task: str) -> Table:
    columns = {
        **{
            metric.heading: _means(results, metric.name, task).map(metric.text, na_action="ignore")
            for metric in metrics_for(task)
        },
        "Rules": _means(results, "rules", task).map("{:,.0f}".format, na_action="ignore"),
        "Fit (s)": _means(results, "fit_seconds", task).map("{:.3f}".format, na_action="ignore"),
    }
    cells = pd.DataFrame(columns, dtype=object).loc[comparison.mean_ranks.index].fillna("–")
    caption = "Means over the data sets. A tree's rules are its leaves."
    rows = list(cells.itertuples(name=None))
    return Table(f"{task}-overview", caption, ["Model", *columns], rows, leading=True)


def _costs(results: ScoredFits, comparison: Comparison, metric: Metric) -> Plot:
    shown = comparison.mean_ranks.index[:MAX_PLOTTED_MODELS]
    costs = {
        "Rules": _means(results, "rules", metric.task),
        "Seconds a fit": _means(results, "fit_seconds", metric.task),
    }
    scores = comparison.scores.mean(skipna=False)[shown] * metric.scale
    return Plot(
        f"{metric.name}-size-time",
        f"{metric.title} against size and time.{cut_note(len(comparison.mean_ranks))}",
        cost_plot(scores, metric.heading, costs),
    )


def _on_one_data_set(results: ScoredFits, comparison: Comparison) -> list[str]:
    """The folds of one data set still say something about that set."""
    name = comparison.scores.index[0]
    scored = comparison.scores.loc[name].dropna().index
    ranked = [model for model in comparison.mean_ranks.index if model in scored]
    if len(ranked) < 2:
        return []
    best, *others = ranked
    tests = [results.difference(name, best, other) for other in others]
    # The best model was picked after the fact, so every pair counts as a test.
    adjusted = holm([test.p_value for test in tests], len(ranked) * len(others) // 2)
    verdicts: dict[str, list[str]] = {}
    for other, p_value in zip(others, adjusted, strict=True):
        verdict = "is better than" if p_value < comparison.alpha else "can't be told apart from"
        verdicts.setdefault(verdict, []).append(f"{other} ({p_text(p_value)})")
    found = ", and ".join(f"{verdict} {listing(models)}" for verdict, models in verdicts.items())
    return [
        f"On {name}, {best} scores best. By the corrected resampled t-test with Holm's "
        f"correction, it {found}."
    ]


def _method(results: ScoredFits) -> Section:
    study = results.study
    rows = []
    for dataset in study.datasets:
        folds = dataset.own_folds(study.folds)
        kind = "stratified" if dataset.task == "classification" else "shuffled"
        if folds.group is not None:
            kind = f"grouped by {folds.group}"
        elif folds.time is not None:
            kind = f"in order of {folds.time}"
        rows.append((dataset.name, dataset.task, kind, f"{len(dataset.X):,}", dataset.X.shape[1]))
    return Section(
        "Method",
        [
            f"{len(study):,} fits: {study.folds.repeats} × {study.folds.folds} folds with seed "
            f"{study.folds.seed}, the same for all models. Each fit is a row of results.csv, and "
            "study.json has the settings.",
            Table("data", "The data.", ["Data set", "Task", "Folds", "Rows", "Columns"], rows, 3),
            version_note(),
        ],
    )
