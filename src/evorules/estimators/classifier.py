"""What every classifier does with labels."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import ClassifierMixin

from evorules.data.attributes import Category
from evorules.errors import InputError
from evorules.estimators.base import TabularEstimator
from evorules.limits import check_limit
from evorules.parameters import real


class TabularClassifier(ClassifierMixin, TabularEstimator):
    """Subclasses take the parameter `class_weight`, and define `predict_proba`."""

    class_weight: Any
    classes_: np.ndarray
    class_totals_: np.ndarray

    def predict_proba(self, X: Any) -> np.ndarray:
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        """The most probable class of each row; of equals, the first in `classes_`."""
        probabilities = self.predict_proba(X)
        return self.classes_[probabilities.argmax(axis=1)]

    @property
    def class_prior_(self) -> np.ndarray:
        """Each class's share of the training weight."""
        return self.class_totals_ / self.class_totals_.sum()

    def _fit_targets(
        self, y: np.ndarray, weights: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        self.classes_, labels = classes_of(y)
        totals = np.bincount(labels, weights, len(self.classes_)).astype(np.float64)
        if self.class_weight is not None:
            factors = self._class_factors(totals)
            totals *= factors
            weights = factors[labels] * (1 if weights is None else weights)
        self.class_totals_ = totals
        return labels, weights

    def _class_factors(self, totals: np.ndarray) -> np.ndarray:
        """The weight that `class_weight` gives each class, whose rows weigh `totals` without it."""
        if isinstance(self.class_weight, str) and self.class_weight == "balanced":
            even_share = totals.sum() / max(np.count_nonzero(totals), 1)
            return np.divide(even_share, totals, out=np.ones_like(totals), where=totals > 0)
        if not isinstance(self.class_weight, Mapping):
            raise InputError(
                f"class_weight must be None, 'balanced' or a dict, not {self.class_weight!r}."
            )
        classes = self.classes_.tolist()
        strangers = [label for label in self.class_weight if label not in classes]
        # A fold may lack a class, so a stranger is a mistake only if some class has no weight.
        if strangers and any(label not in self.class_weight for label in classes):
            raise InputError(f"class_weight names {strangers}, but the classes are {classes}.")
        return np.array([real("class_weight", self.class_weight.get(c, 1), 0) for c in classes])

    def export_state(self) -> dict[str, Any]:
        state = super().export_state()
        is_time = self.classes_.dtype.kind == "M"
        labels = (self.classes_.astype(str) if is_time else self.classes_).tolist()
        labels = [label.item() if isinstance(label, np.generic) else label for label in labels]
        if odd := [label for label in labels if not isinstance(label, Category)]:
            raise InputError(
                f"A model file holds labels that are text, numbers or booleans, unlike {odd[0]!r}."
            )
        return state | {
            "classes": labels,
            "class_type": "str" if self.classes_.dtype.kind == "U" else self.classes_.dtype.name,
            "class_totals": self.class_totals_.tolist(),
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        labels, dtype = state["classes"], np.dtype(state["class_type"])
        check_limit("classes", len(labels))
        self.class_totals_ = np.array([real("class_totals", t, 0) for t in state["class_totals"]])
        if not (
            isinstance(labels, list)
            and all(isinstance(label, Category) for label in labels)
            and dtype.kind in "biufUOM"
            and dtype.itemsize <= 8
            and len(set(labels)) == len(labels) == len(self.class_totals_)
            and self.class_totals_.sum() > 0
        ):
            raise InputError("The model's classes are not valid.")
        self.classes_ = np.array(labels, dtype)


def classes_of(y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The distinct labels in order, and each row's place among them."""
    if y.dtype == object and pd.api.types.infer_dtype(y) != "string":
        y = pd.Series(y).infer_objects().to_numpy()
    if y.dtype.kind == "f" and (y != np.floor(y)).any():
        raise InputError(
            f"Unknown label type: the target is continuous, with values such as "
            f"{y[y != np.floor(y)][0]:g}. Use a regressor, or cut it into classes."
        )
    if y.dtype == object:
        labels, classes = pd.factorize(y, sort=True)
    else:
        classes, labels = np.unique(y, return_inverse=True)
    check_limit("classes", len(classes))
    return classes, labels.astype(np.int64, copy=False)
