"""A study's fits as a table, and the means and tests that follow from it."""

from dataclasses import dataclass
from functools import cached_property
from statistics import fmean

import pandas as pd

from evorules.lab.statistics.comparison import Comparison, compare_scores
from evorules.lab.statistics.significance import Interval, mean_interval
from evorules.lab.studies.plan import Plan


@dataclass(frozen=True, eq=False)
class ScoredFits:
    """`fits` has a row for each fit, as `results.csv` does."""

    study: Plan
    fits: pd.DataFrame

    @cached_property
    def failures(self) -> pd.DataFrame:
        return self.fits[self.fits["error"].notna()]

    def scores(self, column: str | None = None, task: str | None = None) -> pd.DataFrame:
        """Means of the study's metric, or of another column, by data set and model.

        Where any fit failed there is no mean, as the remaining folds may be the easy ones.
        """
        task = task or next(iter(self.study.metrics))
        cells = self.fits.groupby(["dataset", "model"], observed=False)
        values = cells[column or self.study.metrics[task].name]
        means = values.mean().where(values.count() == cells.size()).unstack()
        names = [dataset.name for dataset in self.study.datasets if dataset.task == task]
        # Rounded, so that the order of a sum does not break a tie.
        return means.rename(index=str, columns=str).loc[names].round(12)

    def comparison(self, task: str | None = None) -> Comparison:
        metric = self.study.metrics[task or next(iter(self.study.metrics))]
        return compare_scores(
            self.scores(task=metric.task),
            higher_is_better=metric.higher_is_better,
            alpha=self.study.alpha,
        )

    def difference(self, dataset: str, first: str, second: str) -> Interval:
        """One model's score less another's on one data set, by the corrected resampled t-test."""
        (data,) = (each for each in self.study.datasets if each.name == dataset)
        _, splits = data.splits(data.own_folds(self.study.folds), 0)
        overlap = fmean(len(test) / len(train) for train, test in splits)
        fits, metric = self.fits[self.fits["dataset"] == dataset], self.study.metrics[data.task]
        one, other = (fits.loc[fits["model"] == model, metric.name] for model in (first, second))
        return mean_interval(one.to_numpy() - other.to_numpy(), self.study.alpha, overlap)
