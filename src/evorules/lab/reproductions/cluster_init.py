"""The experiment of Tzima, Psomopoulos and Mitkas: ZCS-DM started from clusters or at random."""

import logging
import os
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from evorules.lab.jobs.cluster import Cluster
from evorules.lab.jobs.journal import Outcome
from evorules.lab.jobs.runner import Progress, Runner, open_runner
from evorules.lab.reproductions.claims import (
    QUICK_NOTE,
    Claim,
    Reproduction,
    complete_outcomes,
    points_text,
    verdict_if,
)
from evorules.lab.reproductions.eleven_sets import load_eleven
from evorules.lab.statistics.comparison import Comparison
from evorules.lab.statistics.report import score_table, significance_items
from evorules.lab.statistics.significance import mean_interval
from evorules.lab.studies.study import Results, Study
from evorules.lab.validation.metrics import METRICS
from evorules.lab.validation.models import Model
from evorules.lab.wording import p_text
from evorules.report.comparison_plots import difference_plot
from evorules.report.document import Plot, Section
from evorules.report.table import Table

TITLE = "Clustering-based initialisation of ZCS-DM: a reproduction"
SLIDES_SETTINGS = {
    "population_size": 400,
    "deterministic": True,
    "initial_strength": 100,
    "reward": 1000,
    "penalty": 0.5,
    "tax": 0.1,
    "ga_rate": 0.5,
    "crossover_rate": 0.15,
    "mutation_rate": 0.005,
    "generalisation_rate": 0.1,
    "covering_threshold": 0.1,
    "n_clusters": 10,
    "cluster_generality": 0.5,
}
VARIANTS = {
    f"{init.capitalize()}Init{passes}": (init, passes)
    for passes in (100, 75)
    for init in ("cluster", "random")
}
FAVOURITE, BASELINE, SHORTENED = "ClusterInit100", "RandomInit100", "ClusterInit75"
QUICK_SPEED_UP = 25
RECONSTRUCTION_NOTE = (
    "The slides omit the update equations, so this ZCS-DM is a reconstruction. "
    "The verdicts are about it, and the original may behave otherwise."
)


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
    datasets = load_eleven(data, quick)
    models = _models(QUICK_SPEED_UP if quick else 1)
    folds, repeats = (2, 1) if quick else (10, 20)
    study = Study(datasets, models, folds=folds, repeats=repeats, seed=seed)
    with open_runner(output, datasets, cluster, retry_failed) as runner:
        if not timing_only:
            results = study.run_on(runner, progress)
            for series in study.series.values():
                complete_outcomes(runner, series)
        speed_claim, speed = _speed(_times(runner, study, cluster, afresh=timing_only))
        if timing_only:
            return Reproduction(TITLE, [speed_claim], [QUICK_NOTE] * quick, [speed])
        comparison = results.comparison()
        found = Reproduction(
            TITLE,
            [*accuracy_claims(comparison), speed_claim],
            [*[QUICK_NOTE] * quick, *comparison.conclusion, RECONSTRUCTION_NOTE],
            [_accuracy(results, comparison), speed, _settings(study)],
        )
        found.write(runner.folder)
    return found


def _models(speed_up: int) -> list[Model]:
    return [
        Model("zcs-dm", name, SLIDES_SETTINGS | {"init": init, "n_passes": passes // speed_up})
        for name, (init, passes) in VARIANTS.items()
    ]


def accuracy_claims(comparison: Comparison) -> list[Claim]:
    scores, ranks, friedman = comparison.scores, comparison.mean_ranks, comparison.friedman
    assert friedman is not None

    def measured(first: str, second: str) -> str:
        gain = mean_interval(scores[first] - scores[second])
        return (
            f"{points_text(gain)} points over the data sets. "
            f"Mean rank {ranks[first]:.2f} against {ranks[second]:.2f}, and the critical "
            f"difference is {comparison.critical_difference:.2f}."
        )

    means = scores.mean()
    runner_up = means.drop(FAVOURITE).idxmax()
    return [
        Claim(
            "The four variants differ (Friedman's test).",
            f"F{friedman.degrees_of_freedom} = {friedman.f:.2f} against a critical "
            f"{friedman.critical_f:.2f}, {p_text(friedman.p_value)}.",
            verdict_if(friedman.p_value < comparison.alpha),
        ),
        *(
            Claim(
                f"{FAVOURITE} is significantly better than {rival}.",
                measured(FAVOURITE, rival),
                verdict_if(comparison.differ(FAVOURITE, rival) and ranks[FAVOURITE] < ranks[rival]),
            )
            for rival in scores.columns.drop(FAVOURITE)
        ),
        Claim(
            f"{SHORTENED} does not differ significantly from {BASELINE}.",
            measured(SHORTENED, BASELINE),
            verdict_if(not comparison.differ(SHORTENED, BASELINE)),
        ),
        Claim(
            f"{FAVOURITE} has the best mean accuracy.",
            f"{means[FAVOURITE]:.2%}, against {means[runner_up]:.2%} for {runner_up}: "
            f"{points_text(mean_interval(scores[FAVOURITE] - scores[runner_up]))} points.",
            verdict_if(means[FAVOURITE] > means[runner_up]),
        ),
    ]


def _accuracy(results: Results, comparison: Comparison) -> Section:
    gains = {}
    for name in comparison.scores.index:
        gain = results.difference(name, FAVOURITE, BASELINE)
        gains[name] = gain.mean, gain.low, gain.high
    plot = Plot(
        "gain-by-data-set",
        "The gain from clustering on each set, with 95% intervals corrected for overlapping folds.",
        difference_plot(100 * pd.DataFrame(gains).T, f"{FAVOURITE} − {BASELINE} (points)"),
    )
    table = score_table(comparison, METRICS["accuracy"])
    return Section("Accuracy", [table, *significance_items(comparison, "accuracy"), plot])


def _times(runner: Runner, study: Study, cluster: Cluster, afresh: bool) -> Outcome:
    """One cross-validation of each variant, on one worker here and on the cluster."""
    key = "times of " + next(iter(study.series.values())).key
    if afresh:
        runner.journal.forget(key)
    if not runner.journal.count_done(key, 1):
        logging.getLogger("evorules").warning("Timing one worker against several.")
        runner.disconnect()
        times = {"one": _time_on(Cluster(workers=1), study), "all": _time_on(cluster, study)}
        runner.journal.record([(key, 0, times)])
    return next(runner.journal.outcomes(key, 1))[1]


def _time_on(cluster: Cluster, study: Study) -> Outcome:
    datasets = study.datasets
    warm_up = Model("zcs-dm", parameters={"n_passes": 1})  # So that no timed fit compiles.
    seconds = []
    with TemporaryDirectory() as folder, open_runner(folder, datasets, cluster) as runner:
        for model in (warm_up, *study.models):
            once = Study(datasets, [model], folds=study.folds.folds, seed=study.folds.seed)
            started = time.perf_counter()
            runner.run(list(once.series.values()))
            seconds.append(time.perf_counter() - started)
        return {"workers": runner.count_threads(), "fits": len(once), "seconds": seconds}


def _speed(times: Outcome) -> tuple[Claim, Section]:
    one, several = (np.array(times[where]["seconds"]) for where in ("one", "all"))
    workers = times["all"]["workers"]
    gain = mean_interval(np.log(one / several)[1:])
    claim = Claim(
        "Running the fits side by side saves time (the slides' PC against the Grid).",
        f"{workers} workers are {np.exp(gain.mean):.2f} [{np.exp(gain.low):.2f}, "
        f"{np.exp(gain.high):.2f}] times as fast as one.",
        verdict_if(gain.low > 0) if workers > 1 else "not tested",
    )
    names = ["Starting and warming up", *VARIANTS]
    rows = [(name, f"{a:.1f}", f"{b:.1f}") for name, a, b in zip(names, one, several, strict=True)]
    caption = f"Seconds for one cross-validation on every set, {times['all']['fits']} fits."
    table = Table("times", caption, ["", "1 worker", f"{workers} workers"], rows, leading=True)
    return claim, Section("Time", [table])


def _settings(study: Study) -> Section:
    return Section(
        "Settings",
        [
            f"{len(study):,} fits: {study.folds.repeats} × {study.folds.folds} stratified folds "
            f"with seed {study.folds.seed}. Each is a row of results.csv. These settings are the "
            "slides'; study.json also has the assumed ones.",
            Table("settings", "ZCS-DM.", ["Parameter", "Value"], list(SLIDES_SETTINGS.items())),
        ],
    )
