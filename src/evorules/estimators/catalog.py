"""The estimators by the short names that the command line and studies use."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import Any

import evorules
from evorules.data.task import infer_task
from evorules.errors import InputError

CLASSIFIERS = {
    "rules": "RuleClassifier",
    "xcs": "XCSClassifier",
    "ucs": "UCSClassifier",
    "zcs-dm": "ZCSDMClassifier",
}
REGRESSORS = {"rules": "RuleRegressor", "xcsf": "XCSFRegressor"}
MODELS = {"classification": CLASSIFIERS, "regression": REGRESSORS}


def choose_task(name: str, y: Any) -> str:
    """The one task that a model can do, or else the one that the target asks for."""
    task = infer_task(y)
    if name in MODELS[task]:
        return task
    if task == "classification":
        return "regression"
    raise InputError(
        f"The target {y.name!r} is continuous, and {name} is a classifier. Use --model "
        f"{' or '.join(REGRESSORS)}; or, if the numbers are classes, --task classification."
    )


def make_estimator(name: str, task: str, parameters: Mapping[str, Any]) -> Any:
    """An unfitted estimator for "classification" or "regression"."""
    if name not in MODELS[task]:
        raise InputError(f"No model {name!r} for {task}. Choose from: {', '.join(MODELS[task])}.")
    return with_parameters(getattr(evorules, MODELS[task][name])(), parameters)


def with_parameters(model: Any, parameters: Mapping[str, Any]) -> Any:
    """`set_params`, with a hint for a misspelt name."""
    known = list(model.get_params())
    for name in parameters:
        if name not in known:
            hints = get_close_matches(name, known) or known
            raise InputError(
                f"{type(model).__name__} has no parameter {name!r}. Try: {', '.join(hints)}."
            )
    return model.set_params(**parameters)
