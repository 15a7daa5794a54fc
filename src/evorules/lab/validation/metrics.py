"""What a study measures on the test rows.

These are scikit-learn's metrics without its checks of the input, which cost more than a small fit.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evorules.errors import InputError
from evorules.limits import SMALLEST_PROBABILITY


@dataclass(frozen=True)
class Metric:
    name: str
    title: str
    task: str
    higher_is_better: bool = True
    percent: bool = False

    @property
    def heading(self) -> str:
        return f"{self.title} (%)" if self.percent else self.title

    @property
    def scale(self) -> int:
        return 100 if self.percent else 1

    def text(self, value: float) -> str:
        if self.percent:
            return f"{100 * value:.1f}"
        return f"{value:.3f}" if 0.01 <= abs(value) < 100 else f"{value:.4g}"


METRICS = {
    metric.name: metric
    for metric in (
        Metric("accuracy", "Accuracy", "classification", percent=True),
        Metric("balanced_accuracy", "Balanced accuracy", "classification", percent=True),
        Metric("log_loss", "Log-loss", "classification", higher_is_better=False),
        Metric("r2", "R²", "regression"),
        Metric("mae", "Mean absolute error", "regression", higher_is_better=False),
        Metric("rmse", "Root mean square error", "regression", higher_is_better=False),
    )
}


def metrics_for(task: str) -> list[Metric]:
    return [metric for metric in METRICS.values() if metric.task == task]


def choose_metric(name: str | None, tasks: list[str]) -> dict[str, Metric]:
    """For each task the metric that is named, or else accuracy and R²."""
    known = [metric.name for task in tasks for metric in metrics_for(task)]
    if name is not None and name not in known:
        raise InputError(f"No metric {name!r} for this data. Choose from: {', '.join(known)}.")
    chosen = {task: metrics_for(task)[0] for task in tasks}
    return chosen if name is None else chosen | {METRICS[name].task: METRICS[name]}


def class_scores(truth: NDArray[Any], predicted: NDArray[Any]) -> dict[str, float]:
    right = truth == predicted.reshape(truth.shape)
    classes = pd.factorize(truth)[0]
    recalls = np.bincount(classes, right) / np.bincount(classes)
    return {"accuracy": float(right.mean()), "balanced_accuracy": float(recalls.mean())}


def log_loss(truth: NDArray[Any], probabilities: NDArray[Any], classes: NDArray[Any]) -> float:
    """A class that the training rows lacked has probability 0."""
    of_truth = (probabilities * (truth[:, None] == classes)).sum(axis=1, dtype=float)
    return float(-np.log(of_truth.clip(min=SMALLEST_PROBABILITY)).mean())


def regression_scores(truth: NDArray[Any], predicted: NDArray[Any]) -> dict[str, float]:
    errors = truth.astype(float) - predicted.reshape(truth.shape)
    square, variance = (errors**2).mean(), truth.var()
    return {
        "r2": float(1 - square / variance if variance else square == 0),
        "mae": float(np.abs(errors).mean()),
        "rmse": float(np.sqrt(square)),
    }
