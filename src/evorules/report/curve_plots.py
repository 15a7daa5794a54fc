"""Learning curves over many runs, and maps of a score over two parameters."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter
from scipy import stats

from evorules.report.figures import colour, legend_above, new_figure

LINE_STYLES = ("-", ":", "--")


def curves_plot(panels: Mapping[str, Mapping[str, np.ndarray]], steps: int) -> Figure:
    """In each panel, a mean with its 95% band for each array of accuracy by [run, point]."""
    figure, all_axes = new_figure(1, len(panels), size=(9.5, 3.4), share_y=True)
    for axes, (title, curves) in zip(all_axes, panels.items(), strict=True):
        for index, (name, runs) in enumerate(curves.items()):
            times = np.linspace(0, steps, runs.shape[1] + 1)[1:]
            mean = 100 * runs.mean(axis=0)
            margin = 100 * stats.t.isf(0.025, len(runs) - 1) * stats.sem(runs)
            shade = colour(index)
            axes.plot(times, mean, LINE_STYLES[index % len(LINE_STYLES)], color=shade, label=name)
            axes.fill_between(times, mean - margin, mean + margin, color=shade, alpha=0.2, lw=0)
        axes.set(title=title, xlabel="Steps")
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
    all_axes[0].set_ylabel("Accuracy (%)")
    legend_above(figure, all_axes[0].lines)
    return figure


def map_plot(scores: pd.DataFrame, gains: pd.DataFrame) -> Figure:
    """Two heat maps with their values written in: scores, and gains over a control."""
    figure, (left, right) = new_figure(1, 2, size=(9.5, 3.7))
    reach = 1.6 * max(np.nanmax(np.abs(gains)), 1)
    low, high = np.nanmin(scores), np.nanmax(scores)
    # Both scales stop short of their dark ends, so that black text stays readable.
    for axes, table, title, palette, limits, style in (
        (left, scores, "Speed (%)", "Blues", (low, low + 1.6 * (high - low)), ".1f"),
        (right, gains, "Over the control (points)", "RdBu", (-reach, reach), "+z.1f"),
    ):
        axes.imshow(table, cmap=palette, clim=limits, origin="lower", aspect="auto")
        for (row, column), value in np.ndenumerate(table.to_numpy()):
            if not np.isnan(value):
                axes.text(column, row, format(value, style), ha="center", va="center", size=9)
        axes.set_xticks(range(table.shape[1]), [f"{value:g}" for value in table.columns])
        axes.set_yticks(range(table.shape[0]), [f"{value:g}" for value in table.index])
        axes.set(title=title, xlabel=table.columns.name, ylabel=table.index.name)
        axes.grid(False)
    return figure
