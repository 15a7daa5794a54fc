"""The two losses. Each holds the current scores of some rows, with a score for each output.

They replace their arrays and never change them, so that a shallow copy is an independent one.
"""

from typing import ClassVar, NamedTuple, Protocol

import numpy as np

from evorules.jit import kernel

# Keeps a curvature above zero, by which the search knows that a bin holds rows.
_LEAST_CURVATURE = 1e-12


class Loss(Protocol):
    ridge: ClassVar[float]
    """The penalty on squared points, where the dispersion is 1."""
    least_dispersion: ClassVar[float]
    longest_step: ClassVar[float]
    """How far a Newton step is trusted to move any points."""
    n_outputs: int
    n_rows: int
    n_observations: float

    def shift(self, output: int, amounts: np.ndarray) -> None:
        """Add to each row's score."""

    def deviance(self) -> float:
        """Twice the total loss."""

    def slopes(self, outputs: np.ndarray, direction: np.ndarray, out: np.ndarray) -> np.ndarray:
        """Minus the gradient, and the curvature, as outputs move in a direction: [row, 2]."""

    def output_slopes(self, rows: np.ndarray) -> np.ndarray:
        """The same for each output alone, summed over some rows: [2, output]."""

    def scatter(self) -> np.ndarray:
        """The total of the squared gradients, and that of the curvatures."""


class _Output(NamedTuple):
    """One output of the log-loss, for the two kernels that every Newton step calls."""

    number: int
    odds: np.ndarray  # [row]
    total: np.ndarray  # [row] the odds of all classes
    wanted: np.ndarray  # [row] the output of its own class
    weights: np.ndarray  # [row]


class SoftmaxLoss:
    """Log-loss. Two classes share one output: the second's score less the first's."""

    ridge: ClassVar = 6.0
    least_dispersion: ClassVar = 0.1
    longest_step: ClassVar = 3.0

    def __init__(
        self, labels: np.ndarray, n_classes: int, weights: np.ndarray, portions: np.ndarray
    ) -> None:
        """`portions` says how much of one observation each row is."""
        self._n_fixed = int(n_classes == 2)
        self.n_outputs, self.n_rows = n_classes - self._n_fixed, len(labels)
        self.n_observations = float(portions.sum())
        self._outputs = (labels - self._n_fixed).astype(np.int16)
        self._weights, self._full_weights = weights * portions, weights
        self._odds = (np.ones(len(labels)),) * self.n_outputs
        self._total = np.full(len(labels), float(n_classes))
        self._own_scores = 0.0  # the weighted total of each row's score for its own class

    def shift(self, output: int, amounts: np.ndarray) -> None:
        after, total = np.exp(amounts), np.empty(self.n_rows)
        self._own_scores += _shift(self._view_of(output), self._n_fixed, amounts, after, total)
        self._odds, self._total = (*self._odds[:output], after, *self._odds[output + 1 :]), total

    def _view_of(self, output: int) -> _Output:
        return _Output(output, self._odds[output], self._total, self._outputs, self._weights)

    def deviance(self) -> float:
        return 2 * float(self._weights @ np.log(self._total) - self._own_scores)

    def slopes(self, outputs: np.ndarray, direction: np.ndarray, out: np.ndarray) -> np.ndarray:
        if len(outputs) == 1:
            _slopes(self._view_of(int(outputs[0])), direction[0], out)
            return out
        shares = np.array([self._odds[output] for output in outputs]) / self._total
        mean, square = direction @ shares, direction**2 @ shares
        own = direction @ (self._outputs == outputs[:, None])
        return _paired(self._weights * (own - mean), self._weights * (square - mean * mean), out)

    def output_slopes(self, rows: np.ndarray) -> np.ndarray:
        shares = np.array([odds.take(rows) for odds in self._odds])
        shares /= self._total[rows]
        weights = self._weights[rows]
        expected = shares @ weights
        observed = np.bincount(self._outputs[rows] + 1, weights, self.n_outputs + 1)[1:]
        return np.array([observed - expected, expected - np.square(shares, out=shares) @ weights])

    def scatter(self) -> np.ndarray:
        totals, squared_weights = (
            np.array([0, _LEAST_CURVATURE]),
            self._weights * self._full_weights,
        )
        for output, odds in enumerate(self._odds):
            shares = odds / self._total
            residuals = (self._outputs == output) - shares
            totals += squared_weights @ residuals**2, self._weights @ (shares - shares * shares)
        return totals


class SquaredLoss:
    """Squared error, of targets with variance 1."""

    ridge: ClassVar = 20.0
    least_dispersion: ClassVar = 1e-3
    longest_step: ClassVar = np.inf

    def __init__(self, targets: np.ndarray, weights: np.ndarray) -> None:
        self.n_outputs, self.n_rows, self.n_observations = 1, len(targets), float(len(targets))
        self._residuals, self._weights = targets, weights

    def shift(self, output: int, amounts: np.ndarray) -> None:
        self._residuals = self._residuals - amounts

    def deviance(self) -> float:
        return float(self._weights @ self._residuals**2)

    def slopes(self, outputs: np.ndarray, direction: np.ndarray, out: np.ndarray) -> np.ndarray:
        return _paired(direction[0] * self._weights * self._residuals, self._weights, out)

    def output_slopes(self, rows: np.ndarray) -> np.ndarray:
        weights = self._weights[rows]
        return np.array([[weights @ self._residuals[rows]], [weights.sum()]])

    def scatter(self) -> np.ndarray:
        return np.array([np.sum((self._weights * self._residuals) ** 2), self._weights.sum()])


def _paired(gradients: np.ndarray, curvatures: np.ndarray, slopes: np.ndarray) -> np.ndarray:
    slopes[:, 0] = gradients
    np.maximum(curvatures, _LEAST_CURVATURE, out=slopes[:, 1])
    return slopes


@kernel
def _shift(
    output: _Output, n_fixed: int, amounts: np.ndarray, factors: np.ndarray, total: np.ndarray
) -> float:
    """Turn `factors` into the new odds. Returns the weighted rise in the rows' own scores."""
    rise = 0.0
    for row in range(len(amounts)):
        factors[row] *= output.odds[row]
        others = 1.0 if n_fixed else max(output.total[row] - output.odds[row], 0.0)
        total[row] = factors[row] + others
        rise += output.weights[row] * (amounts[row] * (output.wanted[row] == output.number))
    return rise


@kernel
def _slopes(output: _Output, sign: float, slopes: np.ndarray) -> None:
    for row in range(len(slopes)):
        share, weight = output.odds[row] / output.total[row], output.weights[row]
        slopes[row, 0] = sign * weight * ((output.wanted[row] == output.number) - share)
        slopes[row, 1] = max(weight * (share - share * share), _LEAST_CURVATURE)
