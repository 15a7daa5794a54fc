"""Choosing a stream's model, which may have to wait for the first rows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from evorules.data.reading.messages import notice, quoted
from evorules.data.task import MOST_NUMBERED_CLASSES, infer_task
from evorules.estimators.catalog import REGRESSORS, make_estimator

DEFAULT_MODELS = {"classification": "ucs", "regression": "xcsf"}
# Small populations keep a row to a few microseconds. Larger ones learn hard concepts better.
STREAM_SETTINGS = {"ucs": {"population_size": 500}, "xcsf": {"population_size": 100}}
_ROWS_TO_JUDGE_BY = 100


def stream_model(name: str | None, task: str, parameters: Mapping[str, Any]) -> Any:
    """An unfitted model with the settings that suit a stream."""
    name = name or DEFAULT_MODELS[task]
    return make_estimator(name, task, STREAM_SETTINGS.get(name, {}) | dict(parameters))


@dataclass
class Recipe:
    """How to make the model, once the first target has been seen."""

    name: str | None = None
    task: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    seed: int = 0

    def task_for(self, y: pd.Series) -> str:
        if self.task or self.name:
            return self.task or ("regression" if self.name in REGRESSORS else "classification")
        task = infer_task(y)
        if y.dtype.kind not in "if":
            return task
        # The first rows of a pipe are too few to show whether their numbers recur.
        if len(y) < _ROWS_TO_JUDGE_BY and y.abs().max() > MOST_NUMBERED_CLASSES:
            task = "regression"
        taken_as, other = "a number", "classification"
        if task == "classification":
            taken_as, other = "classes", "regression"
        notice(f"Predicting {quoted(y.name)} as {taken_as}. If that is wrong, use --task {other}.")
        return task
