"""A study's results: `results.csv` and `study.json` on disk, and tables in memory."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from statistics import fmean
from typing import TYPE_CHECKING, Any

import pandas as pd

from evorules.lab.jobs.journal import Outcome
from evorules.lab.jobs.runner import Finished, Runner
from evorules.lab.statistics.comparison import Comparison, Interval, compare_scores, mean_interval
from evorules.lab.validation.metrics import metrics_for
from evorules.lab.validation.scoring import fit_seed
from evorules.lab.versions import versions
from evorules.report.document import Document, remove_report
from evorules.store.output import refuse_overwrite, replacing, write_csv

if TYPE_CHECKING:
    from evorules.lab.studies.study import Study

COSTS = ("rules", "fit_seconds", "fit_cpu_seconds", "predict_seconds")
CHUNK_ROWS = 2_000


@dataclass(frozen=True, eq=False)
class Results:
    """`fits` has a row for each fit, as `results.csv` does."""

    study: "Study"
    fits: pd.DataFrame

    @cached_property
    def failures(self) -> pd.DataFrame:
        return self.fits[self.fits["error"].notna()]

    def scores(self, column: str | None = None, task: str | None = None) -> pd.DataFrame:
        """Means of the study's metric, or of another column, by data set and model.

        Where any fit failed there is no mean, as the remaining folds may be the easy ones.
        """
        task = task or next(iter(self.study.metrics))
        cells = self.fits.groupby(["dataset", "model"], observed=False)
        values = cells[column or self.study.metrics[task].name]
        means = values.mean().where(values.count() == cells.size()).unstack()
        names = [dataset.name for dataset in self.study.datasets if dataset.task == task]
        # Rounded, so that the order of a sum does not break a tie.
        return means.rename(index=str, columns=str).loc[names].round(12)

    def comparison(self, task: str | None = None) -> Comparison:
        metric = self.study.metrics[task or next(iter(self.study.metrics))]
        return compare_scores(
            self.scores(task=metric.task),
            higher_is_better=metric.higher_is_better,
            alpha=self.study.alpha,
        )

    def difference(self, dataset: str, first: str, second: str) -> Interval:
        """One model's score less another's on one data set, by the corrected resampled t-test."""
        (data,) = (each for each in self.study.datasets if each.name == dataset)
        _, splits = data.splits(data.own_folds(self.study.folds), 0)
        overlap = fmean(len(test) / len(train) for train, test in splits)
        fits, metric = self.fits[self.fits["dataset"] == dataset], self.study.metrics[data.task]
        one, other = (fits.loc[fits["model"] == model, metric.name] for model in (first, second))
        return mean_interval(one.to_numpy() - other.to_numpy(), self.study.alpha, overlap)

    @cached_property
    def report(self) -> Document:
        from evorules.lab.studies.report import study_report

        return study_report(self)

    def to_dict(self) -> dict[str, Any]:
        figures: dict[str, Any] = {"fits": len(self.fits), "failed": len(self.failures)}
        for task, metric in self.study.metrics.items():
            scores = {"metric": metric.name, "scores": self.scores(task=task).to_dict("index")}
            figures[task] = scores | self.comparison(task).to_dict()
        return figures

    def __str__(self) -> str:
        return str(self.report)


class ResultsFile:
    """`results.csv`, as a view of the journal: it grows as fits arrive, and ends up in order."""

    def __init__(self, study: "Study", runner: Runner) -> None:
        self.study, self.journal = study, runner.journal
        self.path = runner.folder / "results.csv"
        refuse_overwrite(self.path, *filter(None, (dataset.source for dataset in study.datasets)))
        measures = [metric.name for task in study.metrics for metric in metrics_for(task)]
        self.types = {
            "dataset": pd.CategoricalDtype([dataset.name for dataset in study.datasets]),
            "model": pd.CategoricalDtype([model.label for model in study.models]),
            **dict.fromkeys(("repeat", "fold", "seed"), "int64"),
            **dict.fromkeys((*measures, *COSTS), "float64"),
            "error": "object",
        }
        self.cells_of = defaultdict(list)
        for cell, series in study.series.items():
            self.cells_of[series.key].append(cell)
        # An older study's report must not lie beside these results.
        remove_report(runner.folder)
        with replacing(runner.folder / "study.json") as file:
            json.dump(_describe(study), file, indent=2, ensure_ascii=False, default=repr)

    def rewrite(self) -> pd.DataFrame:
        rows = self._stored_rows()
        chunks = [self._frame([])]
        with replacing(self.path) as file:
            write_csv(chunks[0], file)
            while chunk := list(islice(rows, CHUNK_ROWS)):
                chunks.append(self._frame(chunk))
                write_csv(chunks[-1], file, header=False)
        return pd.concat(chunks[1:] or chunks, ignore_index=True)

    def append(self, finished: Finished) -> None:
        rows = [
            self._row(cell, job, outcome)
            for (series, job), outcome in finished
            for cell in self.cells_of[series.key]
        ]
        with self.path.open("a", encoding="utf-8", newline="") as file:
            write_csv(self._frame(rows), file, header=False)

    def _stored_rows(self) -> Iterator[Outcome]:
        for cell, series in self.study.series.items():
            for job, outcome in self.journal.outcomes(series.key, series.count):
                yield self._row(cell, job, outcome)

    def _row(self, cell: tuple[str, str], job: int, outcome: Outcome) -> Outcome:
        repeat, fold = divmod(job, self.study.folds.folds)
        place = {"dataset": cell[0], "model": cell[1], "repeat": repeat, "fold": fold}
        return place | {"seed": fit_seed(self.study.folds, job)} | outcome

    def _frame(self, rows: list[Outcome]) -> pd.DataFrame:
        frame = pd.DataFrame(rows, columns=list(self.types))
        return frame.astype(self.types | {"rules": "Int64"})


def _describe(study: "Study") -> dict[str, Any]:
    return {
        **vars(study.folds),
        "metrics": {task: metric.name for task, metric in study.metrics.items()},
        "data": [
            dataset.describe() | {"folds": vars(dataset.own_folds(study.folds))}
            for dataset in study.datasets
        ],
        "models": {
            model.label: {task: _settings(model.build(task)) for task in study.metrics}
            for model in study.models
        },
        "versions": versions(),
    }


def _settings(estimator: Any) -> dict[str, Any]:
    kind = type(estimator)
    return {"class": f"{kind.__module__}.{kind.__name__}", **estimator.get_params(deep=False)}
