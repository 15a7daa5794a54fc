"""A ranking's tables and plots."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from evorules.lab.statistics.conclusion import conclude
from evorules.lab.statistics.ranking import Ranking
from evorules.lab.validation.metrics import Metric
from evorules.report.comparison_plots import critical_difference_plot
from evorules.report.document import Document, Item, Plot, Section
from evorules.report.table import Table

MAX_PLOTTED_MODELS = 20
MAX_MODELS_ACROSS = 8


def scores_report(ranking: Ranking) -> Document:
    """The report of a user's own table."""
    table = score_table(ranking, Metric("scores", "Scores", ""))
    items = [table, *significance_items(ranking, "scores")]
    return Document("Comparison of models", conclude(ranking), [Section("Scores", items)])


def score_table(ranking: Ranking, metric: Metric) -> Table:
    cells = ranking.scores.map(lambda score: "failed" if np.isnan(score) else metric.text(score))
    best = ranking.ranks.eq(ranking.ranks.min(axis=1), axis=0) & ranking.scores.notna()
    if len(cells) > 1:
        means = ranking.scores.mean(skipna=False)
        totals = {
            "Mean": means.map(lambda mean: "–" if np.isnan(mean) else metric.text(mean)),
            "Mean rank": ranking.ranks.mean().map("{:.2f}".format),
        }
        cells = pd.concat([cells, pd.DataFrame(totals).T])
    corner = "Data set"
    if cells.shape[1] > max(MAX_MODELS_ACROSS, len(cells)):
        cells, best, corner = cells.T, best.T, "Model"
    return Table(
        metric.name,
        f"{metric.heading}. The best on each data set is in bold.",
        [corner, *cells.columns],
        list(cells.itertuples(name=None)),
        best={(int(row), int(column) + 1) for row, column in np.argwhere(best.to_numpy())},
        leading=True,
    )


def significance_items(ranking: Ranking, name: str) -> Iterator[Item]:
    """The critical-difference diagram, and the tests of pairs."""
    if ranking.critical_difference is None:
        return
    ranks = ranking.mean_ranks
    yield Plot(
        f"{name}-critical-difference",
        "Mean ranks, with the best on the left. A bar joins models that Nemenyi's test can't tell "
        f"apart at the {ranking.alpha:g} level.{cut_note(len(ranks))}",
        critical_difference_plot(
            ranks.iloc[:MAX_PLOTTED_MODELS], ranking.critical_difference, len(ranks)
        ),
    )
    rows = [
        (
            pair.first,
            pair.second,
            f"{pair.wins} / {pair.ties} / {pair.losses}",
            f"{pair.rank_gap:.2f}",
            *(f"{p_value:.3f}" for p_value in (pair.nemenyi_p, pair.wilcoxon_p, pair.holm_p)),
        )
        for pair in ranking.pairs.itertuples()
    ]
    header = ["Model", "Against", "Wins / ties / losses", "Rank gap", "Nemenyi p", "Wilcoxon p"]
    yield Table(f"{name}-pairs", "Tests of pairs.", [*header, "Holm p"], rows, text_columns=2)


def cut_note(models: int) -> str:
    """For the caption of a plot that has no room for all the models."""
    return f" The best {MAX_PLOTTED_MODELS} of {models} are shown." * (models > MAX_PLOTTED_MODELS)
