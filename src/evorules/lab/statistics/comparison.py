"""`compare_scores`: from a table of scores to ranks, tests and a conclusion."""

import csv
import math
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from scipy import stats

from evorules.errors import InputError
from evorules.lab.statistics.conclusion import conclude
from evorules.lab.statistics.ranking import Ranking
from evorules.lab.statistics.significance import (
    check_fraction,
    critical_difference,
    friedman_test,
    holm,
    nemenyi_p_value,
)

if TYPE_CHECKING:
    from evorules.report.document import Document

# With more models than this, only the best-ranked one is paired with the others.
MAX_MODELS_FOR_ALL_PAIRS = 15


class Comparison(Ranking):
    """What `compare_scores` finds: a ranking that can put itself in words and in a report."""

    @property
    def conclusion(self) -> list[str]:
        """The findings in plain words."""
        return conclude(self)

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
        # Only the report needs Matplotlib, which is slow to import.
        from evorules.lab.statistics.report import scores_report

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
