"""Plots that compare models."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from evorules.report.figures import COLOURS, GREY, colour, new_figure

MARKERS = "osD"
INCHES_A_LETTER = 0.085


def critical_difference_plot(mean_ranks: pd.Series, difference: float, models: int) -> Figure:
    """Demšar's diagram for mean ranks in rising order, which may be the best of more `models`."""
    ranks = mean_ranks.to_numpy()
    last = models if models == len(ranks) else math.ceil(ranks[-1])
    right = max(last, 1 + difference)
    groups = tied_groups(ranks, difference)
    on_left = math.ceil(len(ranks) / 2)
    first_label = 0.9 + 0.4 * len(groups)
    depth = first_label + on_left - 0.5
    margins = 2 * INCHES_A_LETTER * (max(map(len, mean_ranks.index)) + 8)
    figure, (axes,) = new_figure(size=(4.5 + margins, 0.9 + 0.28 * depth))
    axes.set(xlim=(1, right), ylim=(depth, -2.4))
    axes.set_axis_off()

    def line(x: list[float], y: list[float], shade: str = "black", width: float = 1) -> None:
        axes.plot(x, y, color=shade, linewidth=width, clip_on=False, solid_capstyle="round")

    line([1, last], [0, 0])
    for tick in MaxNLocator(10, integer=True).tick_values(1, last):
        if 1 <= tick <= last:
            line([tick, tick], [0, -0.25])
            axes.text(tick, -0.35, f"{tick:g}", ha="center", va="bottom")
    axes.plot([1, 1 + difference], [-1.6, -1.6], color="black", marker="|", clip_on=False)
    axes.text(1, -1.85, f"critical difference {difference:.2f}", va="bottom")
    for index, (name, rank) in enumerate(mean_ranks.items()):
        left = index < on_left
        height = first_label + (index if left else len(ranks) - 1 - index)
        end = 1 - 0.03 * (right - 1) if left else last + 0.03 * (right - 1)
        line([rank, rank, end], [0, height, height], GREY)
        side, offset = ("right", -0.01) if left else ("left", 0.01)
        axes.text(end + offset * right, height, f"{name} ({rank:.2f})", ha=side, va="center")
    for level, (start, stop) in enumerate(groups):
        line([ranks[start], ranks[stop]], [0.45 + 0.4 * level] * 2, COLOURS[0], 4)
    return figure


def tied_groups(ranks: np.ndarray, difference: float) -> list[tuple[int, int]]:
    """The first and last index of each longest run of rising ranks that differ by too little."""
    groups: list[tuple[int, int]] = []
    for start, rank in enumerate(ranks):
        stop = int(np.searchsorted(ranks, rank + difference)) - 1
        if stop > start and (not groups or stop > groups[-1][1]):
            groups.append((start, stop))
    return groups


def cost_plot(scores: pd.Series, heading: str, costs: Mapping[str, pd.Series]) -> Figure:
    """A panel for each cost, with a point for each model."""
    legend_width = 0.7 + INCHES_A_LETTER * max(map(len, scores.index))
    size = (7 + legend_width, max(3.4, 0.23 * len(scores)))
    figure, panels = new_figure(1, len(costs), size=size, share_y=True)
    styles: list[dict[str, Any]] = [
        {"color": colour(index), "marker": MARKERS[index // len(COLOURS) % len(MARKERS)]}
        for index in range(len(scores))
    ]
    for axes, (name, cost) in zip(panels, costs.items(), strict=True):
        known = cost[scores.dropna().index].loc[lambda values: values > 0]
        for model, style in zip(scores.index, styles, strict=True):
            if model in known:
                axes.plot(known[model], scores[model], markersize=8, **style)
        if len(known) and known.max() > 10 * known.min():
            axes.set_xscale("log")
        else:
            axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.set_xlabel(name)
        axes.margins(0.1)
    panels[0].set_ylabel(heading)
    handles = [Line2D([], [], linestyle="", **style) for style in styles]
    legend = figure.legend(handles, ["-"] * len(handles), loc="outside right upper", frameon=False)
    # Named afterwards, as a legend may drop a label that starts with an underscore.
    for text, model in zip(legend.get_texts(), scores.index, strict=True):
        text.set_text(model)
    return figure


def difference_plot(intervals: pd.DataFrame, heading: str) -> Figure:
    """A point and a bar for each row of mean, low and high."""
    figure, (axes,) = new_figure(size=(7, 0.8 + 0.25 * len(intervals)))
    mean, low, high = intervals.to_numpy().T
    axes.axvline(0, color=GREY)
    axes.errorbar(mean, list(intervals.index), xerr=[mean - low, high - mean], fmt="o")
    axes.invert_yaxis()
    axes.set_xlabel(heading)
    return figure
