"""Fitting one model, with an honest estimate of how it does on rows that it did not train on."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone

from evorules.lab.validation.folds import Folds, Split
from evorules.lab.validation.metrics import class_scores, regression_scores

# One fold of a table this large measures well enough, at a fraction of the wait.
_ROWS_FOR_ONE_FOLD = 10_000


def fit_with_estimate(
    model: Any,
    X: pd.DataFrame,
    y: pd.Series,
    task: str,
    plan: Folds | None,
    report: Callable[[float, float], None],
) -> dict[str, Any] | None:
    """Fit `model` on all rows. Returns the held-out scores of its clones, if there is a plan."""
    splits = [] if plan is None else list(plan.split(X, y, task))
    if len(X) >= _ROWS_FOR_ONE_FOLD:
        splits = splits[-1:]
    X = X if plan is None else plan.features(X)

    def fit(number: int, estimator: Any, rows: Any) -> Any:
        def progress(_: Any, done: int, total: int) -> None:
            report(number + done / max(total, 1), len(splits) + 1)

        return estimator.fit(X.iloc[rows], y.iloc[rows], callback=progress)

    fit(0, model, slice(None))
    if plan is None:
        return None
    predicted = [
        fit(number, clone(model), train).predict(X.iloc[test])
        for number, (train, test) in enumerate(splits, 1)
    ]
    return {"method": _method(plan, splits)} | _scores(y, task, splits, np.concatenate(predicted))


def _scores(y: pd.Series, task: str, splits: list[Split], predicted: np.ndarray) -> dict[str, Any]:
    truth = y.to_numpy()[np.concatenate([test for _, test in splits])]
    if task == "regression":
        spread = float(np.abs(truth - truth.mean()).mean())
        return {"rows": len(truth), **regression_scores(truth, predicted), "mae_of_mean": spread}
    majority = float(pd.Series(truth).value_counts(normalize=True).max())
    return {"rows": len(truth), **class_scores(truth, predicted), "majority_rate": majority}


def _method(plan: Folds, splits: list[Split]) -> str:
    method = "one held-out fold" if len(splits) == 1 else f"{len(splits)}-fold cross-validation"
    if plan.group is not None:
        return f"{method}, grouped by {plan.group}"
    return method if plan.time is None else f"{method}, in the order of {plan.time}"


def estimate_text(scores: dict[str, Any]) -> str:
    where = f"on {scores['rows']:,} rows not trained on ({scores['method']})"
    if "r2" in scores:
        return (
            f"R² {where}: {scores['r2']:.3f}\n"
            f"Mean absolute error: {scores['mae']:.4g}; "
            f"of always predicting the mean: {scores['mae_of_mean']:.4g}"
        )
    return (
        f"Accuracy {where}: {scores['accuracy']:.1%}\n"
        f"Always predicting the majority class: {scores['majority_rate']:.1%}. "
        f"Balanced accuracy: {scores['balanced_accuracy']:.1%}"
    )
