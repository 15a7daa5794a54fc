"""The evidence in the report of the two-step reproduction."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evorules.lab.dynamics.report import figure_one
from evorules.lab.dynamics.update import PAPER_RATES
from evorules.lab.reproductions import multiplexers
from evorules.lab.reproductions.claims import points_text
from evorules.lab.reproductions.curve_claims import Curves, final, gains, speed, summarised
from evorules.lab.reproductions.multiplexers import ARMS, CONTROL, TWO_STEP, VARIED_BITS, Design
from evorules.lab.statistics.report import score_table, significance_items
from evorules.lab.studies.study import Results
from evorules.lab.validation.metrics import METRICS
from evorules.lab.wording import rates_text
from evorules.report.curve_plots import curves_plot, map_plot
from evorules.report.document import Item, Plot, Section
from evorules.report.table import Table

DEFAULTS = "defaults"
_ARM_HEADER = [*map(str.capitalize, ARMS), "Over one step", "Over the control"]


def arm_name(arm: str, beta: float, eta: float) -> str:
    return f"{arm}, {rates_text(beta, [eta])}"


def figures(design: Design, curves: Curves) -> Section:
    items: list[Item] = [figure_one()]
    for number, (bits, contrasts) in enumerate(design.figures.items(), 2):
        panels = {each.rates_text: curves[each] for each in contrasts}
        caption = (
            f"The paper's Figure {number}, with the control: accuracy over covered rows on the "
            f"{bits}-bit multiplexer. Means of {design.size.runs} runs, with 95% bands."
        )
        items.append(Plot(f"figure-{number}", caption, curves_plot(panels, design.steps(bits))))
    for name, title, summary in (("speed", "Speed", speed), ("final", "Final accuracy", final)):
        rows = [
            (each.bits, each.rates_text, *_cells(summarised(curves, each, summary)))
            for each in design.published()
        ]
        caption = f"{title} (%), and the gain of two steps in points."
        items.append(Table(name, caption, ["Bits", "Rates", *_ARM_HEADER], rows, 2))
    return Section("The paper's figures", items)


def sensitivity(design: Design, curves: Curves) -> Section:
    speeds = pd.DataFrame(
        {
            "β": each.beta,
            "η": each.eta,
            **{arm: 100 * runs.mean() for arm, runs in curves[each].items()},
        }
        for each in design.map
    ).set_index(["η", "β"])
    plot = map_plot(speeds[TWO_STEP].unstack(), (speeds[TWO_STEP] - speeds[CONTROL]).unstack())
    caption = (
        f"Speed on {VARIED_BITS} bits over β and η, from {design.size.map_runs} runs a cell. "
        "The row η = 1 is one-step XCS, and blank cells are unstable."
    )
    return Section("Sensitivity to the rates", [Plot("sensitivity", caption, plot)])


def variations(design: Design, curves: Curves) -> Section:
    rows = [
        (each.variation, each.rates_text, *_cells(summarised(curves, each, speed)))
        for each in design.variations
    ]
    caption = (
        f"Speed (%) on {VARIED_BITS} bits, from {design.size.variation_runs} runs. Noise is a "
        "standard deviation, with R = 1000. Three steps split 1 − η evenly over two past values, "
        "and have their own matched rate."
    )
    table = Table("variations", caption, ["Variation", "Rates", *_ARM_HEADER], rows, 2)
    return Section("Generality, noise and three steps", [table])


def real_data(results: Results) -> Section:
    comparison = results.comparison()
    rows = [
        (
            rates_text(beta, [eta]),
            *_cells({arm: comparison.scores[arm_name(arm, beta, eta)].to_numpy() for arm in ARMS}),
        )
        for beta, eta in PAPER_RATES
    ]
    caption = (
        f"Test accuracy (%) on {len(comparison.scores)} real data sets, in "
        f"{results.study.folds.folds} folds, with XCS's defaults but for the rates. Intervals are "
        f"over the data sets. The default rates score {comparison.scores[DEFAULTS].mean():.2%}."
    )
    items: list[Item] = [
        Table("real-data", caption, ["Rates", *_ARM_HEADER], rows),
        " ".join(comparison.conclusion),
        replace(score_table(comparison, METRICS["accuracy"]), leading=False),
        next(significance_items(comparison, "real-data")),
    ]
    return Section("Real data", items)


def times(seconds: pd.DataFrame) -> Section:
    means = seconds.groupby(level=["bits", "beta", "eta"]).mean()[list(ARMS)]
    rows = [
        (bits, rates_text(beta, [eta]), *(f"{value:.3f}" for value in values))
        for (bits, beta, eta), *values in means.itertuples(name=None)
    ]
    header = ["Bits", "Rates", *map(str.capitalize, ARMS)]
    table = Table("times", "Processor seconds a run.", header, rows, 2, leading=True)
    return Section("Run times", [table])


def settings(design: Design) -> Section:
    rows = [
        *((name, str(value), "the paper") for name, value in multiplexers.PAPER_SETTINGS.items()),
        *((name, str(value), "assumed") for name, value in multiplexers.ASSUMED_SETTINGS.items()),
    ]
    for bits, problem in multiplexers.PROBLEMS.items():
        for name, value in (problem | {"n_steps": design.steps(bits)}).items():
            is_given = bits in multiplexers.SAMPLE_ROWS and name != "n_steps"
            rows.append(
                (f"{name}, {bits} bits", str(value), "the paper" if is_given else "assumed")
            )
    note = (
        "The paper's text names one pair of rates, β 0.25 with η 0.8. The other two are assumed. "
        "On 20 bits all runs train on one sample of 2,000 rows. Each row is scored just before it "
        f"is learned from. The seed is {design.seed}, and runs.csv has every run."
    )
    table = Table("settings", "XCS on the multiplexers.", ["Parameter", "Value", "From"], rows, 3)
    return Section("Settings", [note, table])


def _cells(scores: Mapping[str, NDArray[np.float64]]) -> list[str]:
    return [*(f"{100 * scores[arm].mean():.2f}" for arm in ARMS), *map(points_text, gains(scores))]
