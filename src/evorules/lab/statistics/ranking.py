"""The ranks of models over data sets, and the tests of them."""

from dataclasses import dataclass

import pandas as pd

from evorules.lab.statistics.significance import Friedman


@dataclass(frozen=True, eq=False)
class Ranking:
    """The figures of a `Comparison`. With one model or one data set there are no tests.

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

    def differ(self, first: str, second: str) -> bool:
        """Whether Friedman's test finds a difference, and Nemenyi's finds it between these two."""
        if self.friedman is None or self.friedman.p_value >= self.alpha:
            return False
        gap = abs(self.mean_ranks[first] - self.mean_ranks[second])
        return bool(gap >= self.critical_difference)
