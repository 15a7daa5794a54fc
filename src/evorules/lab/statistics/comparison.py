"""Comparing several models over several data sets, as Demšar (2006) recommends."""

import csv
import math
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import stats

from evorules.errors import InputError

if TYPE_CHECKING:
    from evorules.report.document import Document

# With more models than this, only the best-ranked one is paired with the others.
MAX_MODELS_FOR_ALL_PAIRS = 15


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


@dataclass(frozen=True, eq=False)
class Comparison:
    """What `compare_scores` finds. With one model or one data set there are no tests.

    `mean_ranks` has the best model first. `pairs` has a row for two models, the better-ranked one
    `first`: its `wins`, `ties` and `losses`, `rank_gap`, `nemenyi_p`, and Wilcoxon's
    `signed_rank_sum`, `wilcoxon_p` and `holm_p`.
    """

    scores: pd.DataFrame
    ranks: pd.DataFrame
    mean_ranks: pd.Series
    alpha: float
    friedman: Friedman | None
    critical_difference: float | None
    pairs: pd.DataFrame

    @property
    def conclusion(self) -> list[str]:
        """The findings in plain words."""
        from evorules.lab.statistics.conclusion import conclude

        return conclude(self)

    def differ(self, first: str, second: str) -> bool:
        """Whether Friedman's test finds a difference, and Nemenyi's finds it between these two."""
        if self.friedman is None or self.friedman.p_value >= self.alpha:
            return False
        gap = abs(self.mean_ranks[first] - self.mean_ranks[second])
        return bool(gap >= self.critical_difference)

    def to_dict(self) -> dict[str, Any]:
        return {
            "alpha": self.alpha,
            "mean_ranks": self.mean_ranks.to_dict(),
            "friedman": None if self.friedman is None else vars(self.friedman),
            "critical_difference": self.critical_difference,
            "pairs": self.pairs.to_dict("records"),
            "conclusion": self.conclusion,
        }

    @cached_property
    def report(self) -> "Document":
        from evorules.lab.studies.report import scores_report

        return scores_report(self)

    def __str__(self) -> str:
        return "\n".join(self.conclusion)


def compare_scores(
    scores: pd.DataFrame, *, higher_is_better: bool = True, alpha: float = 0.05
) -> Comparison:
    """Rank and test a table with a row for each data set and a column for each model.

    A missing score stands for a failure. It ranks last, and is never left out.
    """
    check_fraction("alpha", alpha)
    scores = _as_scores(scores)
    merit = (scores if higher_is_better else -scores).fillna(-np.inf)
    ranks = merit.rank(axis="columns", ascending=False)
    mean_ranks = ranks.mean().sort_values(kind="stable")
    sets, models = scores.shape
    if sets < 2 or models < 2:
        return Comparison(scores, ranks, mean_ranks, alpha, None, None, pd.DataFrame())
    return Comparison(
        scores,
        ranks,
        mean_ranks,
        alpha,
        friedman_test(ranks, alpha),
        critical_difference(models, sets, alpha),
        _test_pairs(merit, mean_ranks),
    )


def read_scores(path: Path) -> pd.DataFrame:
    """A CSV file of scores, whose first column names the data sets."""
    try:
        return pd.read_csv(path, index_col=0, sep=None, engine="python", encoding="utf-8-sig")
    except (ValueError, csv.Error) as error:
        raise InputError(f"Can't read {path} as a table of scores: {error}.") from error


def _test_pairs(merit: pd.DataFrame, mean_ranks: pd.Series) -> pd.DataFrame:
    sets, models = merit.shape
    best, *others = mean_ranks.index
    if models <= MAX_MODELS_FOR_ALL_PAIRS:
        pairs = list(combinations(mean_ranks.index, 2))
    else:
        pairs = [(best, other) for other in others]
    rows = []
    for first, second in pairs:
        # Two failures tie, and one is a greater loss than any other.
        gains = np.nan_to_num((merit[first] - merit[second]).to_numpy())
        decided = gains[gains != 0]
        gap = mean_ranks[second] - mean_ranks[first]
        rows.append(
            {
                "first": first,
                "second": second,
                "wins": int((gains > 0).sum()),
                "ties": int((gains == 0).sum()),
                "losses": int((gains < 0).sum()),
                "rank_gap": gap,
                "nemenyi_p": nemenyi_p_value(gap, models, sets),
                "signed_rank_sum": float(np.sign(decided) @ stats.rankdata(abs(decided))),
                "wilcoxon_p": float(stats.wilcoxon(gains).pvalue) if gains.any() else 1.0,
            }
        )
    table = pd.DataFrame(rows)
    return table.assign(holm_p=holm(table["wilcoxon_p"], math.comb(models, 2)))


def _as_scores(scores: pd.DataFrame) -> pd.DataFrame:
    try:
        scores = pd.DataFrame(scores).astype(float).rename(columns=str, index=str)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"Scores must be numbers, with the data sets' names as the index: {error}."
        ) from error
    if scores.empty or scores.columns.has_duplicates:
        raise InputError("Scores need a row for each data set, and one column for each model.")
    return scores


def check_fraction(name: str, value: float) -> None:
    if not 0 < value < 1:
        raise InputError(f"{name} must be between 0 and 1, not {value!r}.")
