"""The experiments of Razeghi-Jahromi, Nazmi and Homaifar, and those they leave to future work."""

import logging
import os
from pathlib import Path

import numpy as np
import pandas as pd

from evorules.lab.dynamics.update import PAPER_RATES
from evorules.lab.jobs.cluster import Cluster
from evorules.lab.jobs.runner import Progress, Runner, open_runner
from evorules.lab.reproductions import two_step_report as sections
from evorules.lab.reproductions.claims import QUICK_NOTE, Reproduction, complete_outcomes
from evorules.lab.reproductions.curve_claims import (
    JUDGING_NOTE,
    Curves,
    curve_claims,
    final,
    speed,
    time_claim,
)
from evorules.lab.reproductions.eleven_sets import UnreachableError, load_eleven
from evorules.lab.reproductions.lemmas import mathematical_claims
from evorules.lab.reproductions.multiplexers import FULL, QUICK, Design, arm_rates
from evorules.lab.studies.study import Study
from evorules.lab.validation.models import Model
from evorules.store.output import replacing, write_csv

TITLE = "The two-step update for XCS: a reproduction"
QUICK_STEPS = 1_000


def reproduce(
    output: str | os.PathLike[str],
    cluster: Cluster,
    *,
    data: Path | None = None,
    quick: bool = False,
    timing_only: bool = False,
    seed: int = 0,
    retry_failed: bool = False,
    progress: Progress | None = None,
) -> Reproduction:
    """Run what `output` lacks and write the report. `timing_only` just measures the times anew."""
    design = Design(QUICK if quick else FULL, seed)
    notes = [QUICK_NOTE] * quick
    try:
        study = None if timing_only else _real_data(design, data)
    except UnreachableError as error:
        study = None
        notes.append(f"The part on real data is left out. {error}")
        logging.getLogger("evorules").warning(notes[-1])
    datasets = [*design.datasets.values(), *(study.datasets if study else [])]
    with open_runner(output, datasets, cluster, retry_failed) as runner:
        if timing_only:
            seconds = _times(runner, design, progress, afresh=True)
            return Reproduction(TITLE, [time_claim(seconds)], notes, [sections.times(seconds)])
        curves = _curves(runner, design, study, progress)
        seconds = _times(runner, design, progress, afresh=False)
        evidence = [
            sections.figures(design, curves),
            sections.sensitivity(design, curves),
            sections.variations(design, curves),
            *([sections.real_data(study.run_on(runner))] if study else []),
            sections.times(seconds),
            sections.settings(design),
        ]
        claims = [*mathematical_claims(), *curve_claims(curves, design.figures)]
        found = Reproduction(
            TITLE, [*claims, time_claim(seconds)], [*notes, JUDGING_NOTE], evidence
        )
        _write_runs(curves, runner.folder)
        found.write(runner.folder)
    return found


def _real_data(design: Design, folder: Path | None) -> Study:
    """XCS with its own defaults, which suit tables as the paper's settings do not."""
    datasets = load_eleven(folder, quick=design.size == QUICK)
    settings = {"n_steps": QUICK_STEPS} if design.size == QUICK else {}
    models = [Model("xcs", sections.DEFAULTS, settings)] + [
        Model("xcs", sections.arm_name(arm, *pair), settings | rates)
        for pair in PAPER_RATES
        for arm, rates in arm_rates(*pair).items()
    ]
    return Study(datasets, models, folds=design.size.folds, seed=design.seed)


def _curves(
    runner: Runner, design: Design, study: Study | None, progress: Progress | None
) -> Curves:
    contrasts = [*design.published(), *design.variations, *design.map]
    plan = {contrast: design.curves(contrast) for contrast in contrasts}
    on_tables = list(study.series.values()) if study else []
    runner.run([*(each for arms in plan.values() for each in arms.values()), *on_tables], progress)
    for series in on_tables:
        complete_outcomes(runner, series)
    return {
        contrast: {
            arm: np.array([run["accuracy"] for run in complete_outcomes(runner, series)])
            for arm, series in arms.items()
        }
        for contrast, arms in plan.items()
    }


def _times(runner: Runner, design: Design, progress: Progress | None, afresh: bool) -> pd.DataFrame:
    """Seconds by bits, β, η and run, with a column for each arm."""
    plan = {(each.bits, each.beta, each.eta): design.times(each) for each in design.published()}
    if afresh:
        for series in plan.values():
            runner.journal.forget(series.key)
    runner.run(list(plan.values()), progress)
    tables = {case: pd.DataFrame(complete_outcomes(runner, each)) for case, each in plan.items()}
    return pd.concat(tables, names=["bits", "beta", "eta", "run"])


def _write_runs(curves: Curves, folder: Path) -> None:
    rows = [
        vars(contrast) | {"arm": arm, "run": run, "speed": mean, "final": last}
        for contrast, arms in curves.items()
        for arm, runs in arms.items()
        for run, (mean, last) in enumerate(zip(speed(runs), final(runs), strict=True))
    ]
    table = pd.DataFrame(rows).drop(columns="runs").drop_duplicates()
    with replacing(folder / "runs.csv") as file:
        write_csv(table.round(6), file)
