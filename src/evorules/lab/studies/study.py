"""A study: data sets × models × parameter grids × folds."""

import logging
import os
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from sklearn.base import is_classifier, is_regressor

from evorules.errors import InputError
from evorules.lab.jobs.cluster import Cluster
from evorules.lab.jobs.runner import Progress, Runner, open_runner
from evorules.lab.statistics.comparison import check_fraction
from evorules.lab.studies.results import Results, ResultsFile
from evorules.lab.validation.datasets import Dataset, check_distinct
from evorules.lab.validation.folds import Folds
from evorules.lab.validation.metrics import Metric, choose_metric
from evorules.lab.validation.models import Model
from evorules.lab.validation.scoring import cross_validation

if TYPE_CHECKING:
    from distributed import Client

log = logging.getLogger("evorules")


class Study:
    """Every model on every data set, on the same folds.

    Parameters
    ----------
    data : files, built-in problems or `Dataset`s; or a mapping from names to `(X, y)`.
    models : ready names, estimators or `Model`s; or a mapping from names to the first two.
    folds, repeats, seed, group, time : see `Folds`.
    metric : what ranks the models. By default accuracy, and R² for regression.
    alpha : the level of the tests.
    """

    def __init__(
        self,
        data: Iterable[Any] | Mapping[str, tuple[Any, Any]],
        models: Iterable[Any] | Mapping[str, Any],
        *,
        folds: int = 10,
        repeats: int = 1,
        seed: int = 0,
        group: str | None = None,
        time: str | None = None,
        metric: str | None = None,
        alpha: float = 0.05,
    ) -> None:
        check_fraction("alpha", alpha)
        self.alpha = alpha
        self.folds = Folds(folds, repeats, seed, group, time)
        self.datasets = _as_datasets(data, self.folds)
        self.models = [variant for model in _as_models(models) for variant in model.variants()]
        if not self.datasets or not self.models:
            raise InputError("A study needs at least one data set and one model.")
        check_distinct((dataset.name for dataset in self.datasets), "data sets")
        check_distinct((model.label for model in self.models), "models")
        self.metrics = choose_metric(metric, sorted({dataset.task for dataset in self.datasets}))
        for dataset in self.datasets:
            # Folds that can't be made are refused now, and not once for each fit.
            dataset.splits(dataset.own_folds(self.folds), 0)
            for model in self.models:
                _check_suits(model, dataset, self.metrics[dataset.task])
        self.series = {
            (dataset.name, model.label): cross_validation(dataset, model, self.folds)
            for dataset in self.datasets
            for model in self.models
        }

    def __len__(self) -> int:
        """The number of fits."""
        return sum(series.count for series in self.series.values())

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
        data = {dataset.name: dataset for dataset in self.datasets}
        with open_runner(output, data, cluster, retry_failed) as runner:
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


def _as_datasets(data: Any, folds: Folds) -> list[Dataset]:
    if isinstance(data, Mapping):
        return [Dataset(name, *pair) for name, pair in data.items()]
    sources = [data] if isinstance(data, str | os.PathLike | Dataset) else data
    return [
        source
        if isinstance(source, Dataset)
        else Dataset.read(source, group=folds.group, time=folds.time)
        for source in sources
    ]


def _as_models(models: Any) -> list[Model]:
    if isinstance(models, Mapping):
        return [Model(model, name) for name, model in models.items()]
    given = [models] if isinstance(models, str | Model) or hasattr(models, "fit") else models
    return [model if isinstance(model, Model) else Model(model) for model in given]


def _check_suits(model: Model, dataset: Dataset, metric: Metric) -> None:
    try:
        estimator = model.build(dataset.task)
    except InputError as error:
        raise InputError(f"{dataset.name}: {error}") from error
    if metric.name == "log_loss" and not hasattr(estimator, "predict_proba"):
        raise InputError(f"{model.label} gives no probabilities, so log-loss can't rank it.")
    is_for_other_task = is_regressor if dataset.task == "classification" else is_classifier
    if hasattr(estimator, "__sklearn_tags__") and is_for_other_task(estimator):
        raise InputError(
            f"{model.label} is not for {dataset.task}, which the target of {dataset.name} asks "
            "for. Choose another model, or set the data set's task."
        )
