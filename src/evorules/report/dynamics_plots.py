"""Plots of the update as a linear system."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Circle, Patch

from evorules.report.figures import GREY, colour, legend_above, new_figure

REGIONS = {"stable, (25)": "#cfe5f3", "stable with no negative weight, (27)": "#6db3dc"}


def stability_plot(
    beta: np.ndarray,
    eta: np.ndarray,
    stable: np.ndarray,
    allowed: np.ndarray,
    point: tuple[float, float],
    poles: np.ndarray,
) -> Figure:
    figure, (rates, plane) = new_figure(1, 2, size=(8.5, 3.9))
    rates.contourf(beta, eta, stable + allowed * 1.0, [0.5, 1.5, 2.5], colors=[*REGIONS.values()])
    (marker,) = rates.plot(*point, "o", color=colour(1), label="these rates")
    rates.set(xlabel="β", ylabel="η")
    patches = [Patch(color=shade, label=name) for name, shade in REGIONS.items()]
    legend_above(figure, [*patches, marker])
    plane.add_patch(Circle((0, 0), 1, fill=False, color=GREY))
    plane.plot(poles.real, poles.imag, "x", color=colour(1), markersize=9, markeredgewidth=2)
    plane.set(xlabel="Re z", ylabel="Im z", aspect="equal")
    return figure


def step_plot(responses: Mapping[str, pd.DataFrame]) -> Figure:
    titles = {"prediction": "Prediction p", "error": "Error ε", "fitness": "Fitness F"}
    figure, panels = new_figure(1, 3, size=(9.5, 3.3))
    for axes, (column, title) in zip(panels, titles.items(), strict=True):
        for (name, response), style in zip(responses.items(), ("-", ":", "--"), strict=False):
            axes.plot(np.r_[0, response[column]], style, label=name)
        axes.set(title=title, xlabel="Updates")
    legend_above(figure, panels[0].lines)
    return figure


def amplitude_plot(frequencies: np.ndarray, amplitudes: Mapping[str, np.ndarray]) -> Figure:
    figure, (whole, magnified) = new_figure(1, 2, size=(8.5, 3.5))
    for axes in (whole, magnified):
        for name, amplitude in amplitudes.items():
            axes.plot(frequencies, amplitude, label=name)
        axes.axhline(1, color=GREY, linestyle=":")
        axes.set_xticks(np.linspace(-np.pi, np.pi, 5), ["−π", "−π/2", "0", "π/2", "π"])
        axes.set(xlabel="ω", ylabel="|H|")
    magnified.set_ylim(0.2, 1.8)
    legend_above(figure, whole.lines[:-1])
    return figure
