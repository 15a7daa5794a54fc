"""A study's `results.csv` and `study.json`."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import Any

import pandas as pd

from evorules.lab.jobs.journal import Outcome
from evorules.lab.jobs.runner import Finished, Runner
from evorules.lab.studies.plan import Plan
from evorules.lab.validation.metrics import metrics_for
from evorules.lab.validation.scoring import fit_seed
from evorules.lab.versions import versions
from evorules.report.document import remove_report
from evorules.store.output import refuse_overwrite, replacing, write_csv, write_json

COSTS = ("rules", "fit_seconds", "fit_cpu_seconds", "predict_seconds")
CHUNK_ROWS = 2_000


class ResultsFile:
    """`results.csv`, as a view of the journal: it grows as fits arrive, and ends up in order."""

    def __init__(self, study: Plan, runner: Runner) -> None:
        self.study, self.journal = study, runner.journal
        self.path = runner.folder / "results.csv"
        refuse_overwrite(self.path, *(dataset.source for dataset in study.datasets))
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
        write_json(_describe(study), runner.folder / "study.json")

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


def _describe(study: Plan) -> dict[str, Any]:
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
