"""What every regressor does with its target."""

from typing import Any

import numpy as np
from sklearn.base import RegressorMixin

from evorules.errors import InputError
from evorules.estimators.base import TabularEstimator

# Its square, summed over any number of rows, is still a float.
LARGEST_TARGET = 1e100


class TabularRegressor(RegressorMixin, TabularEstimator):
    """Subclasses define `predict`."""

    def _fit_targets(
        self, y: np.ndarray, weights: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        return amounts_of(y), weights


def amounts_of(y: Any) -> np.ndarray:
    """A numeric target as floats."""
    if y.dtype.kind in "mM":
        raise InputError("A regressor needs a numeric target, but y holds dates or durations.")
    try:
        amounts = np.array(y, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"A regressor needs a numeric target ({error}). Use a classifier for labels."
        ) from error
    if not (np.abs(amounts) <= LARGEST_TARGET).all():
        raise InputError(f"y must lie within ±{LARGEST_TARGET:g}. Rescale it, or drop those rows.")
    return amounts
