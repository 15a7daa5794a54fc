"""What a study will fit: data sets × models × parameter grids × folds."""

import os
from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.base import is_classifier, is_regressor

from evorules.errors import InputError
from evorules.lab.statistics.significance import check_fraction
from evorules.lab.validation.datasets import Dataset
from evorules.lab.validation.folds import Folds
from evorules.lab.validation.metrics import Metric, choose_metric
from evorules.lab.validation.models import Model
from evorules.lab.validation.scoring import cross_validation


class Plan:
    """A `Study`'s arguments, checked, and a series of jobs for each data set and model."""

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
        _check_distinct((dataset.name for dataset in self.datasets), "data sets")
        _check_distinct((model.label for model in self.models), "models")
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


def _check_distinct(names: Iterable[str], what: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"{count} {what} are called {name!r}. Give each its own name.")
