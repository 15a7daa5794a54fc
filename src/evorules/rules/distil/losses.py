"""The two losses. Each holds the rows' current scores, with one row of scores for each output."""

from copy import copy
from typing import Protocol, Self

import numpy as np

from evorules.rules.distil.knobs import K

# Keeps a curvature above zero, by which the search knows that a bin holds rows.
_LEAST_CURVATURE = 1e-12


class Loss(Protocol):
    n_outputs: int
    n_rows: int
    ridge: float
    longest_step: float
    """How far a Newton step is trusted to move any points."""

    def clone(self) -> Self: ...

    def shift(self, output: int, amounts: np.ndarray) -> None:
        """Add to each row's score."""

    def deviance(self) -> float:
        """Twice the total loss."""

    def slopes(self, outputs: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """Minus the gradient, and the curvature, as outputs move in a direction: [row, 2]."""

    def output_slopes(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The same for each output alone, summed over some rows."""

    def dispersion(self) -> float:
        """The variance of the residuals, as a share of what the curvature expects."""


class SoftmaxLoss:
    """Log-loss. Two classes share one output: the second's score less the first's."""

    longest_step = 3.0

    def __init__(self, labels: np.ndarray, n_classes: int, weights: np.ndarray) -> None:
        self.ridge = K.ridge
        self._n_fixed = int(n_classes == 2)
        self.n_outputs, self.n_rows = n_classes - self._n_fixed, len(labels)
        self._outputs, self._weights = labels - self._n_fixed, weights
        # Arrays are replaced, never changed, so that clones can share them.
        self._odds = [np.ones(len(labels))] * self.n_outputs
        self._total = np.full(len(labels), float(n_classes))
        self._own_scores = np.zeros(len(labels))

    def clone(self) -> Self:
        twin = copy(self)
        twin._odds = list(self._odds)
        return twin

    def shift(self, output: int, amounts: np.ndarray) -> None:
        before = self._odds[output]
        self._odds[output] = after = before * np.exp(amounts)
        self._total = after + (self._n_fixed or np.maximum(self._total - before, 0))
        self._own_scores = self._own_scores + amounts * (self._outputs == output)

    def deviance(self) -> float:
        return 2 * float(self._weights @ (np.log(self._total) - self._own_scores))

    def slopes(self, outputs: np.ndarray, direction: np.ndarray) -> np.ndarray:
        slopes = np.empty((self.n_rows, 2))
        mean = square = own = 0.0
        for output, step in zip(outputs.tolist(), direction.tolist(), strict=True):
            moved = step * self._odds[output] / self._total
            mean, square = mean + moved, square + step * moved
            own = own + step * (self._outputs == output)
        np.multiply(self._weights, own - mean, out=slopes[:, 0])
        np.maximum(self._weights * (square - mean * mean), _LEAST_CURVATURE, out=slopes[:, 1])
        return slopes

    def output_slopes(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        shares = np.array([odds[rows] for odds in self._odds]) / self._total[rows]
        weights = self._weights[rows]
        observed = np.bincount(self._outputs[rows] + 1, weights, self.n_outputs + 1)[1:]
        return observed - shares @ weights, (shares - shares * shares) @ weights

    def dispersion(self) -> float:
        squares = curvature = 0.0
        for output, odds in enumerate(self._odds):
            shares = odds / self._total
            gradients = self._weights * ((self._outputs == output) - shares)
            squares += gradients @ gradients
            curvature += self._weights @ (shares - shares * shares)
        return max(squares / (curvature + _LEAST_CURVATURE), K.floor)


class SquaredLoss:
    """Squared error, of targets with variance 1."""

    n_outputs = 1
    longest_step = np.inf

    def __init__(self, targets: np.ndarray, weights: np.ndarray) -> None:
        self.ridge = K.ridge_sq
        self.n_rows = len(targets)
        self._residuals, self._weights = targets, weights

    def clone(self) -> Self:
        return copy(self)

    def shift(self, output: int, amounts: np.ndarray) -> None:
        self._residuals = self._residuals - amounts

    def deviance(self) -> float:
        return float(self._weights @ self._residuals**2)

    def slopes(self, outputs: np.ndarray, direction: np.ndarray) -> np.ndarray:
        return np.column_stack([direction[0] * self._weights * self._residuals, self._weights])

    def output_slopes(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        weights = self._weights[rows]
        return np.array([weights @ self._residuals[rows]]), weights.sum(keepdims=True)

    def dispersion(self) -> float:
        return max(float(np.mean((self._weights * self._residuals) ** 2)), 1e-3)
