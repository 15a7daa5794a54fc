"""A model's scores on labelled rows, which are totalled a chunk at a time."""

import warnings
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from sklearn import metrics

from evorules.data.reading.messages import counted
from evorules.limits import SMALLEST_PROBABILITY, check_limit
from evorules.report.document import Document, Section
from evorules.report.table import Table

MOST_CLASSES_IN_MATRIX = 30
_SCORE_NAMES = {
    "accuracy": "accuracy",
    "majority_rate": "share of the commonest class",
    "balanced_accuracy": "balanced accuracy",
    "macro_f1": "macro F1",
    "kappa": "Cohen's kappa",
    "log_loss": "log loss",
    "r2": "R squared",
    "rmse": "root mean squared error",
    "mae": "mean absolute error",
    "target_sd": "standard deviation of the target",
}

Chunks = Iterable[tuple[pd.DataFrame, pd.Series]]


def evaluate_model(model: Any, chunks: Chunks) -> dict[str, Any]:
    """The scores as JSON data. One that these rows leave undefined is None."""
    score = _score_classifier if hasattr(model, "classes_") else _score_regressor
    return score(model, chunks)


def _score_classifier(model: Any, chunks: Chunks) -> dict[str, Any]:
    # A true class that the model never saw is added after the model's own.
    places = {label: place for place, label in enumerate(model.classes_.tolist())}
    pairs: Counter[tuple[int, int]] = Counter()
    surprise = 0.0
    for X, y in chunks:
        actual = np.array([places.setdefault(label, len(places)) for label in y.tolist()])
        check_limit("classes", len(places) - len(model.classes_))
        probabilities = np.pad(model.predict_proba(X), ((0, 0), (0, 1)))
        pairs.update(zip(actual.tolist(), probabilities.argmax(axis=1).tolist(), strict=True))
        of_actual = probabilities[np.arange(len(y)), actual.clip(max=len(model.classes_))]
        surprise -= np.log(of_actual.clip(min=SMALLEST_PROBABILITY)).sum()

    (actual, predicted), counts = np.array(list(pairs)).T, np.array(list(pairs.values()))
    every_class = {"labels": np.arange(len(places)), "sample_weight": counts}
    with warnings.catch_warnings(action="ignore"):  # About classes that have no rows.
        matrix = metrics.confusion_matrix(actual, predicted, **every_class)
        kappa = metrics.cohen_kappa_score(actual, predicted, **every_class)
        precision, recall, f1, support = metrics.precision_recall_fscore_support(
            actual, predicted, zero_division=np.nan, **every_class
        )
    n_rows = int(counts.sum())
    scores = {
        "accuracy": matrix.trace() / n_rows,
        "majority_rate": support.max() / n_rows,
        "balanced_accuracy": np.nanmean(recall),
        "macro_f1": np.nanmean(f1),
        "kappa": kappa,
        "log_loss": surprise / n_rows,
    }
    by_class = [
        {"class": label if isinstance(label, int | float) else str(label), "rows": int(support[i])}
        | _defined({"precision": precision[i], "recall": recall[i], "f1": f1[i]})
        for label, i in places.items()
    ]
    return {
        "task": "classification",
        "rows": n_rows,
        **_defined(scores),
        "classes": by_class,
        "confusion_matrix": matrix.tolist(),
    }


def _score_regressor(model: Any, chunks: Chunks) -> dict[str, Any]:
    by_chunk = []
    for X, y in chunks:
        actual = y.to_numpy(dtype=float)
        errors = model.predict(X) - actual
        by_chunk.append(
            [len(y), actual.mean(), actual.var(), *np.mean([errors**2, abs(errors)], 1)]
        )
    sizes, means, variances, squared, absolute = np.array(by_chunk).T
    shares = sizes / sizes.sum()
    variance = shares @ (variances + (means - shares @ means) ** 2)
    scores = {
        "r2": 1 - shares @ squared / variance if variance else np.nan,
        "rmse": np.sqrt(shares @ squared),
        "mae": shares @ absolute,
        "target_sd": np.sqrt(variance),
    }
    return {"task": "regression", "rows": int(sizes.sum()), **_defined(scores)}


def _defined(scores: dict[str, Any]) -> dict[str, float | None]:
    return {name: float(score) if np.isfinite(score) else None for name, score in scores.items()}


def evaluation_report(figures: dict[str, Any]) -> Document:
    style = ".4f" if figures["task"] == "classification" else ".5g"

    def shown(score: float | None) -> str:
        return "-" if score is None else format(score, style)

    scores = [[text, shown(figures[key])] for key, text in _SCORE_NAMES.items() if key in figures]
    caption = f"Scores on {counted(figures['rows'], 'row')}"
    tables = [Table("scores", caption, ["score", "value"], scores, leading=True)]
    summary = []
    if classes := figures.get("classes"):
        header = ["class", "rows", "precision", "recall", "f1"]
        rows = [[c["class"], c["rows"], *(shown(c[key]) for key in header[2:])] for c in classes]
        tables.append(Table("classes", "By class", header, rows, leading=True))
        labels = [str(c["class"]) for c in classes]
        rows = [[labels[place], *row] for place, row in enumerate(figures["confusion_matrix"])]
        if len(labels) <= MOST_CLASSES_IN_MATRIX:
            caption = "Confusion matrix: a row for each true class, a column for each predicted"
            tables.append(Table("confusion", caption, ["", *labels], rows, leading=True))
        else:
            summary.append(f"--json has the confusion matrix of these {len(labels):,} classes.")
    return Document("Evaluation", summary, [Section("Scores", tables)])
