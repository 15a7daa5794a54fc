"""The models of a study: ours by name, ready peers, or any scikit-learn estimator."""

import pkgutil
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import Any

import numpy as np
from sklearn.base import clone

from evorules.errors import InputError
from evorules.estimators.catalog import MODELS, make_estimator, with_parameters

PEERS = {
    "forest": {
        "classification": "sklearn.ensemble.RandomForestClassifier",
        "regression": "sklearn.ensemble.RandomForestRegressor",
    },
    "tree": {
        "classification": "sklearn.tree.DecisionTreeClassifier",
        "regression": "sklearn.tree.DecisionTreeRegressor",
    },
}


@dataclass(frozen=True)
class Model:
    """One model of a study, or with a `grid` one for each combination of its values.

    Parameters
    ----------
    model : a ready name ("xcs", "forest"), a class's path ("sklearn.svm.SVC"), or an estimator.
    raw : whether it takes the table as it is, or as numbers with nominal columns one-hot.
        By default it does if it holds an evorules estimator or a `ColumnTransformer`.
    """

    model: Any
    name: str | None = None
    parameters: Mapping[str, Any] = field(default_factory=dict)
    grid: Mapping[str, Sequence[Any]] = field(default_factory=dict)
    raw: bool | None = None

    @property
    def label(self) -> str:
        if self.name is not None:
            return self.name
        if isinstance(self.model, str):
            return _with_values(self.model.rpartition(".")[2], self.parameters)
        return _with_values(type(self.model).__name__, self.parameters)

    def variants(self) -> Iterator["Model"]:
        """The points of the grid, each named by its values."""
        for parameter, values in self.grid.items():
            if isinstance(values, str) or not isinstance(values, Sequence | np.ndarray):
                raise InputError(f"The grid for {parameter!r} must be a list, not {values!r}.")
            if not len(values):
                raise InputError(f"The grid for {parameter!r} has no values.")
        for combination in product(*self.grid.values()):
            point = dict(zip(self.grid, combination, strict=True))
            name = _with_values(self.label, point)
            yield Model(self.model, name, {**self.parameters, **point}, raw=self.raw)

    def build(self, task: str) -> Any:
        """An unfitted estimator for "classification" or "regression"."""
        if not isinstance(self.model, str):
            estimator = clone(_checked(self.model, self.model))
        elif self.model in MODELS[task]:
            return make_estimator(self.model, task, self.parameters)
        elif self.model in PEERS:
            estimator = _instantiate(PEERS[self.model][task])
        elif "." in self.model:
            estimator = _instantiate(self.model)
        else:
            raise InputError(
                f"No model {self.model!r} for {task}. Choose from: "
                f"{', '.join([*MODELS[task], *PEERS])}, or a class such as sklearn.svm.SVC."
            )
        return with_parameters(estimator, self.parameters)


def _with_values(name: str, values: Mapping[str, Any]) -> str:
    return " ".join([name, *(f"{parameter}={value}" for parameter, value in values.items())])


def _instantiate(path: str) -> Any:
    try:
        return _checked(pkgutil.resolve_name(path), path)()
    except (ImportError, AttributeError, TypeError, ValueError) as error:
        raise InputError(f"Can't make the model {path!r}: {error}") from error


def _checked(candidate: Any, given: Any) -> Any:
    if not all(hasattr(candidate, method) for method in ("get_params", "fit", "predict")):
        raise InputError(f"{given!r} is not a scikit-learn estimator with `fit` and `predict`.")
    return candidate
