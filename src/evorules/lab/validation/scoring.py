"""One job of a study: fit a model on a fold's training rows, and score it on the rest."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from evorules.lab.jobs.compiling import clocks
from evorules.lab.jobs.journal import Outcome, Series
from evorules.lab.validation import metrics
from evorules.lab.validation.datasets import Dataset
from evorules.lab.validation.folds import Folds, derive_seed
from evorules.lab.validation.models import Model
from evorules.lab.validation.preparation import as_numbers, seeded, takes_tables


@dataclass(frozen=True)
class CrossValidation:
    """Job number n is fold n % folds of repeat n // folds."""

    estimator: Any
    raw: bool
    folds: Folds

    def __call__(self, dataset: Dataset, job: int) -> Outcome:
        repeat, fold = divmod(job, self.folds.folds)
        X, splits = dataset.splits(self.folds, repeat)
        train, test = splits[fold]
        model = seeded(self.estimator, fit_seed(self.folds, job))
        tables = X.take(train), X.take(test)
        X_train, X_test = tables if self.raw else as_numbers(model, *tables)
        y = dataset.y.to_numpy()
        return fit_and_score(model, dataset.task, X_train, y[train], X_test, y[test])


def cross_validation(dataset: Dataset, model: Model, folds: Folds) -> Series:
    """The jobs that score a model on a data set. More repeats only lengthen the series."""
    estimator = model.build(dataset.task)
    raw = takes_tables(estimator) if model.raw is None else model.raw
    job = CrossValidation(estimator, raw, replace(dataset.own_folds(folds), repeats=1))
    inputs = dataset.digest, estimator, raw, vars(job.folds)
    return Series.of(inputs, folds.repeats * folds.folds, dataset.name, job)


def fit_seed(folds: Folds, job: int) -> int:
    """The same for every model, so that variants of one model start alike."""
    return derive_seed(folds.seed, *divmod(job, folds.folds), 1)


def fit_and_score(
    model: Any, task: str, X_train: Any, y_train: Any, X_test: Any, y_test: Any
) -> Outcome:
    started = clocks()
    model.fit(X_train, y_train)
    fitted = clocks()
    predicted = np.asarray(model.predict(X_test))
    ended = clocks()
    if task == "regression":
        scores = metrics.regression_scores(y_test, predicted)
    else:
        scores = metrics.class_scores(y_test, predicted)
        if hasattr(model, "predict_proba"):
            probabilities = np.asarray(model.predict_proba(X_test))
            scores["log_loss"] = metrics.log_loss(y_test, probabilities, model.classes_)
    if pd.isna(predicted).any() or not np.isfinite(list(scores.values())).all():
        raise ValueError("The model predicted values that are missing or infinite.")
    return scores | {
        "rules": count_rules(model),
        "fit_seconds": round((fitted - started)[0], 6),
        "fit_cpu_seconds": round((fitted - started)[1], 6),
        "predict_seconds": round((ended - fitted)[0], 6),
    }


def count_rules(model: Any) -> int | None:
    """A model's rules, or its trees' leaves, each of which is a rule."""
    if isinstance(model, Pipeline):
        return count_rules(model[-1])
    if hasattr(model, "best_estimator_"):
        return count_rules(model.best_estimator_)
    if hasattr(model, "rules_"):
        return len(model.rules_)
    if hasattr(model, "get_n_leaves"):
        return int(model.get_n_leaves())
    members = getattr(model, "estimators_", [])
    counts = [count_rules(member) for member in getattr(members, "flat", members)]
    return None if not counts or None in counts else sum(filter(None, counts))
