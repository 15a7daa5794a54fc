"""Plots of a search for parameters."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from evorules.report.figures import GREY, colour, legend_above, new_figure


def search_plot(scores: Sequence[float], heading: str, higher_is_better: bool) -> Figure:
    """The first score is that of the defaults."""
    figure, (axes,) = new_figure(size=(7, 3.4))
    best = (np.fmax if higher_is_better else np.fmin).accumulate(scores)
    axes.plot(scores, "o", color=colour(0), markersize=4, label="trial")
    axes.plot(best, drawstyle="steps-post", color=colour(1), label="best so far")
    axes.axhline(scores[0], color=GREY, linestyle=":", label="defaults")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="Trial", ylabel=heading)
    legend_above(figure, axes.lines)
    return figure


def importance_plot(shares: Mapping[str, float]) -> Figure:
    figure, (axes,) = new_figure(size=(7, 0.8 + 0.3 * len(shares)))
    axes.barh(list(shares), list(shares.values()))
    axes.invert_yaxis()
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.set_xlabel("Importance")
    return figure
