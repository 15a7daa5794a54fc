"""What the lab's commands share: where the fits run, and how findings are shown."""

import logging
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from cyclopts import Parameter

from evorules.cli.options import ReadOptions
from evorules.cli.progress import progress_bar
from evorules.errors import InputError
from evorules.store.output import json_text

if TYPE_CHECKING:
    from evorules.lab.validation.datasets import Dataset


@Parameter(name="*", group="Running the fits", show_default=False)
@dataclass(frozen=True, kw_only=True)
class RunOptions:
    """Where and what to run.

    Parameters
    ----------
    workers
        Worker processes to start on this machine. By default one for each core.
    scheduler
        The address of an existing Dask cluster to use instead, such as tcp://10.0.0.5:8786.
    retry_failed
        Run again the fits that failed in an earlier run.
    """

    workers: int | None = None
    scheduler: str | None = None
    retry_failed: bool = False


@Parameter(name="*", group="Scoring")
@dataclass(frozen=True, kw_only=True)
class ScoreOptions:
    """How to split and score a table.

    Parameters
    ----------
    seed
        Decides the folds and all other random numbers.
    group
        A column whose equal values stay in one fold, such as a patient's id.
    time
        A column that orders the rows. Models are then tested on rows later than they trained on.
    task
        By default it follows from the target.
    metric
        What counts as better: accuracy, balanced_accuracy or log_loss; r2, mae or rmse.
    """

    seed: int = 0
    group: str | None = None
    time: str | None = None
    task: Literal["classification", "regression"] | None = None
    metric: str | None = None

    def read(self, source: str, reading: ReadOptions | None) -> "Dataset":
        from evorules.lab.validation.datasets import Dataset

        options = vars(reading or ReadOptions())
        return Dataset.read(source, task=self.task, group=self.group, time=self.time, **options)


@contextmanager
def notices_once() -> Iterator[None]:
    """Many files give the same notice."""
    given: Counter[str] = Counter()

    def is_new(record: logging.LogRecord) -> bool:
        given[record.getMessage()] += 1
        return given[record.getMessage()] == 1

    logger = logging.getLogger("evorules")
    logger.addFilter(is_new)
    try:
        yield
    finally:
        logger.removeFilter(is_new)


def show_findings(findings: Any, folder: Path | None, as_json: bool) -> None:
    """Print anything that has `to_dict` and `report`, and say where its files are."""
    if as_json:
        print(json_text(findings.to_dict()))
    else:
        findings.report.show()
    if folder is not None:
        print(f"\nThe report is {folder / 'report.html'}", file=sys.stderr)


def run_study(study: Any, output: Path, running: RunOptions | None, as_json: bool) -> None:
    with progress_bar(f"{len(study):,} fits") as progress:
        results = study.run(output, progress=progress, **vars(running or RunOptions()))
    show_findings(results, output, as_json)
    if len(results.failures) == len(study):
        raise InputError(f"Every fit failed. The first: {results.failures['error'].iloc[0]}")
