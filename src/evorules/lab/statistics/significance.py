"""Tests and intervals, on plain numbers."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from evorules.errors import InputError


@dataclass(frozen=True)
class Friedman:
    """Friedman's χ², and Iman and Davenport's F, to which `p_value` belongs."""

    chi_square: float
    chi_square_p_value: float
    f: float
    critical_f: float
    degrees_of_freedom: tuple[int, int]
    p_value: float


@dataclass(frozen=True)
class Interval:
    """An estimate with its confidence interval, and the two-sided p-value against zero."""

    mean: float
    low: float
    high: float
    p_value: float = math.nan


def friedman_test(ranks: ArrayLike, alpha: float = 0.05) -> Friedman:
    """Whether models (columns) differ in rank over data sets (rows). Corrected for ties."""
    ranks = np.asarray(ranks, float)
    sets, models = ranks.shape
    centred = ranks - (models + 1) / 2
    spread = (centred**2).sum()
    chi_square = (models - 1) * (centred.sum(axis=0) ** 2).sum() / spread if spread else 0.0
    freedom = (models - 1, (models - 1) * (sets - 1))
    if spread and (ranks == ranks[0]).all():
        # F divides by zero. Its p-value would be 0 even for two data sets, so give the exact
        # chance that all the others repeat the first one's order.
        ties = np.unique(ranks[0], return_counts=True)[1]
        log_orders = math.lgamma(models + 1) - sum(math.lgamma(tied + 1) for tied in ties)
        f, p_value = math.inf, math.exp(-log_orders * (sets - 1))
    else:
        f = iman_davenport(chi_square, models, sets)
        p_value = stats.f.sf(f, *freedom)
    return Friedman(
        chi_square=float(chi_square),
        chi_square_p_value=float(stats.chi2.sf(chi_square, models - 1)),
        f=float(f),
        critical_f=float(stats.f.isf(alpha, *freedom)),
        degrees_of_freedom=freedom,
        p_value=float(p_value),
    )


def iman_davenport(chi_square: float, models: int, sets: int) -> float:
    return (sets - 1) * chi_square / (sets * (models - 1) - chi_square)


def critical_difference(models: int, sets: int, alpha: float = 0.05) -> float:
    """The gap in mean rank at which Nemenyi's test tells two models apart."""
    return float(stats.studentized_range.isf(alpha, models, np.inf) * _rank_error(models, sets))


def nemenyi_p_value(rank_gap: float, models: int, sets: int) -> float:
    q = abs(rank_gap) / _rank_error(models, sets)
    return float(stats.studentized_range.sf(q, models, np.inf))


def _rank_error(models: int, sets: int) -> float:
    return math.sqrt(models * (models + 1) / (12 * sets))


def holm(p_values: ArrayLike, tests: int | None = None) -> NDArray[np.float64]:
    """P-values adjusted by Holm's method. Any further `tests` count as having found nothing."""
    p_values = np.asarray(p_values, float)
    order = np.argsort(p_values)
    remaining = (tests or len(order)) - np.arange(len(order))
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * remaining).clip(max=1)
    return adjusted


def hoeffding_runs(tolerance: float, risk: float) -> int:
    """The runs that bring a mean score in [0, 1] within `tolerance`, but for a chance `risk`."""
    check_fraction("tolerance", tolerance)
    check_fraction("risk", risk)
    return math.ceil(math.log(2 / risk) / (2 * tolerance**2))


def mean_interval(values: ArrayLike, alpha: float = 0.05, overlap: float = 0.0) -> Interval:
    """Student's interval for a mean.

    Folds share training rows, so their scores are not independent. Give the ratio of test rows to
    training rows as `overlap`, for the correction of Nadeau and Bengio (2003).
    """
    values = np.asarray(values, float)
    mean = float(values.mean())
    error = math.sqrt(values.var(ddof=1) * (1 / len(values) + overlap))
    if error == 0:
        return Interval(mean, mean, mean, float(mean == 0))
    student = stats.t(len(values) - 1)
    margin = float(student.isf(alpha / 2)) * error
    return Interval(mean, mean - margin, mean + margin, float(2 * student.sf(abs(mean) / error)))


def check_fraction(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{name} must be between 0 and 1, not {value!r}.")
