"""All that differs between distilling classes and distilling amounts."""

import math
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from evorules.data.encoding import Encoding
from evorules.rules.distil.covers import rows_in
from evorules.rules.distil.losses import Loss, SoftmaxLoss, SquaredLoss
from evorules.rules.distil.offspring import offspring_of
from evorules.rules.distil.sums import totals_by_row
from evorules.rules.sizes import MAX_EXPONENT, MAX_UNITS

# The unit of a numeric target is at most this share of its standard deviation.
_UNIT_SHARE = 0.01
_POOL_CLASSES = 3


class Material(NamedTuple):
    """The rows to distil on, with the real ones first."""

    codes: np.ndarray
    loss_of: Callable[[slice], Loss]


class Task(Protocol):
    exponent: int
    """Points are whole multiples of 10 to this power."""
    labels: np.ndarray
    """The classes that the pool evolves to tell apart."""

    def material(
        self, codes: np.ndarray, encoding: Encoding, rng: np.random.Generator
    ) -> Material: ...

    def whole_points(self, points: np.ndarray) -> np.ndarray:
        """The loss's points, [the start and then each rule, output], in the user's units."""

    def misses(self, points: np.ndarray, covers: np.ndarray, words: slice) -> float:
        """The total error of whole points on some words of rows. The score is 1 less its mean."""

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        """The total of some rows' targets, for each output."""


class Classification:
    exponent = -1

    def __init__(self, labels: np.ndarray, n_classes: int, weights: np.ndarray | None) -> None:
        self.labels, self._n_classes = labels, n_classes
        self._weights = _averaging_one(weights, len(labels))

    def material(self, codes: np.ndarray, encoding: Encoding, rng: np.random.Generator) -> Material:
        children, parents, share = offspring_of(codes, self.labels, encoding, rng)
        rows = np.append(np.arange(len(codes)), parents)
        portions = np.full(len(rows), share * len(codes) / max(len(children), 1))
        portions[: len(codes)] = 1 - share
        labels, weights = self.labels[rows], self._weights[rows]
        return Material(
            np.concatenate([codes, children]) if share else codes,
            lambda part: SoftmaxLoss(labels[part], self._n_classes, weights[part], portions[part]),
        )

    def whole_points(self, points: np.ndarray) -> np.ndarray:
        units = np.rint(points * 10.0**-self.exponent).astype(np.int64)
        if self._n_classes == 2:
            return np.maximum(units * [-1, 1], 0)
        # Only differences between classes count, so the least likely class can start from 0.
        units[0] -= units[0].min()
        return units

    def misses(self, points: np.ndarray, covers: np.ndarray, words: slice) -> float:
        labels, weights = self.labels[rows_in(words)], self._weights[rows_in(words)]
        totals = np.column_stack([_totals(covers, column, words) for column in points.T])
        return float(np.sum(weights * (totals[: len(labels)].argmax(axis=1) != labels)))

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        return np.bincount(self.labels[rows], minlength=self._n_classes)


class Regression:
    def __init__(self, amounts: np.ndarray, weights: np.ndarray | None) -> None:
        self._amounts, self._weights = amounts, _averaging_one(weights, len(amounts))
        self._mean = float(np.mean(self._weights * amounts))
        reach = float(np.abs(amounts - self._mean).max()) or 1.0
        deviations = (amounts - self._mean) / reach  # whose squares cannot underflow
        deviation = reach * math.sqrt(np.mean(self._weights * deviations**2))
        self._scale = deviation or abs(self._mean) * 1e-9 or 1.0
        unit = max(_UNIT_SHARE * self._scale, 1000 * np.abs(amounts).max() / MAX_UNITS, 1e-300)
        self.exponent = max(math.floor(math.log10(unit)), -MAX_EXPONENT)
        cuts = np.quantile(amounts, np.arange(1, _POOL_CLASSES) / _POOL_CLASSES)
        self.labels = cuts.searchsorted(amounts)

    def material(self, codes: np.ndarray, encoding: Encoding, rng: np.random.Generator) -> Material:
        targets = (self._amounts - self._mean) / self._scale
        return Material(codes, lambda part: SquaredLoss(targets[part], self._weights[part]))

    def whole_points(self, points: np.ndarray) -> np.ndarray:
        amounts = points * self._scale
        amounts[0] += self._mean
        return np.rint(amounts / 10.0**self.exponent).astype(np.int64)

    def misses(self, points: np.ndarray, covers: np.ndarray, words: slice) -> float:
        amounts, weights = self._amounts[rows_in(words)], self._weights[rows_in(words)]
        predicted = _totals(covers, points[:, 0], words)[: len(amounts)] * 10.0**self.exponent
        return float(np.sum(weights * ((predicted - amounts) / self._scale) ** 2))

    def evidence(self, rows: np.ndarray) -> np.ndarray:
        return self._amounts[rows].sum(keepdims=True)


def _averaging_one(weights: np.ndarray | None, n_rows: int) -> np.ndarray:
    if weights is None:
        return np.ones(n_rows)
    shares = weights / weights.max()
    return shares / shares.mean()


def _totals(covers: np.ndarray, points: np.ndarray, words: slice) -> np.ndarray:
    givers = points.nonzero()[0]
    part = covers[givers, words]  # This copies, so it takes only the shard's own words.
    return totals_by_row(part, points[givers].astype(np.float64), slice(0, part.shape[1]))
