"""A stream's score over time."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from evorules.report.figures import GREY, colour, new_figure

# The spans of history in the moving score.
WINDOW = 8


def stream_figure(
    counts: np.ndarray,
    overall: np.ndarray,
    moving: np.ndarray,
    window: int,
    summary: dict[str, Any],
) -> Figure:
    """The scores are [count, model or baseline]; `moving` is over `window` rows."""
    figure, (axes,) = new_figure(size=(8, 4.2))
    for column, name, ink in (0, summary["model"], colour(0)), (1, "Repeat the last value", GREY):
        axes.plot(counts, overall[:, column], color=ink, linewidth=2, label=f"{name}, so far")
        label = f"{name}, last {window:,} rows"
        axes.plot(counts, moving[:, column], color=ink, linewidth=1, alpha=0.6, label=label)
    axes.set(xlabel="Rows scored", xlim=(0, None))
    axes.set_title(f"Predicting {summary['target']} before learning each row", loc="left")
    axes.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    if summary["metric"] == "accuracy":
        axes.set_ylabel("Accuracy")
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    else:
        axes.set(ylabel="Mean absolute error", ylim=(0, None))
    figure.legend(loc="outside lower center", ncols=2, frameon=False)
    return figure
