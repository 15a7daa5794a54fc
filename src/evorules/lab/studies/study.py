"""Running a study, and what it gives back."""

import logging
import os
from functools import cached_property
from typing import TYPE_CHECKING, Any

from evorules.lab.jobs.cluster import Cluster
from evorules.lab.jobs.runner import Progress, Runner, open_runner
from evorules.lab.studies.fits import ScoredFits
from evorules.lab.studies.plan import Plan
from evorules.lab.studies.results_file import ResultsFile
from evorules.report.document import Document

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("evorules")


class Results(ScoredFits):
    """What `Study.run` finds: scored fits that can show themselves as a report or as JSON data."""

    @cached_property
    def report(self) -> Document:
        # Only the report needs Matplotlib, which is slow to import.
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


class Study(Plan):
    """Every model on every data set, on the same folds.

    Parameters
    ----------
    data : files, built-in problems or `Dataset`s; or a mapping from names to `(X, y)`.
    models : ready names, estimators or `Model`s; or a mapping from names to the first two.
    folds, repeats, seed, group, time : see `Folds`.
    metric : what ranks the models. By default accuracy, and R² for regression.
    alpha : the level of the tests.
    """

    def run(
        self,
        output: str | os.PathLike[str],
        *,
        workers: int | None = None,
        scheduler: str | None = None,
        client: "Client | None" = None,
        retry_failed: bool = False,
        report: bool = True,
        progress: Progress | None = None,
    ) -> Results:
        """Do the fits that the folder `output` lacks, and write the results and the report there.

        The fits run on `workers` new processes, by default one for each core, or on the existing
        cluster of `scheduler` or `client`. `progress` is called with the fits done and in all.
        """
        cluster = Cluster(workers, scheduler, client)
        with open_runner(output, self.datasets, cluster, retry_failed) as runner:
            runner.announce(list(self.series.values()))
            results = self.run_on(runner, progress)
            if report:
                results.report.write(runner.folder)
        return results

    def run_on(self, runner: Runner, progress: Progress | None = None) -> Results:
        """As part of a larger experiment, whose runner shares this study's data sets."""
        file = ResultsFile(self, runner)
        file.rewrite()
        runner.run(list(self.series.values()), progress, file.append)
        results = Results(self, file.rewrite())
        if len(results.failures):
            first = results.failures.iloc[0]
            log.warning(
                f"{len(results.failures):,} of {len(self):,} fits failed. The first, "
                f"{first['model']} on {first['dataset']}: {first['error']}"
            )
        return results
