"""`evorules reproduce`."""

from importlib import import_module
from pathlib import Path
from typing import Literal

from evorules.cli.lab import RunOptions, show_findings
from evorules.cli.progress import progress_bar


def reproduce(
    publication: Literal["two-step", "cluster-init"],
    /,
    *,
    output: Path,
    data: Path | None = None,
    quick: bool = False,
    timing_only: bool = False,
    seed: int = 0,
    json: bool = False,
    running: RunOptions | None = None,
) -> None:
    """Run a publication's experiments, and give a verdict on each of its claims.

    Parameters
    ----------
    publication
        The paper on the two-step update for XCS, or the slides on starting ZCS-DM from clusters.
    output
        The folder for results and the report. A second run does only what it lacks.
    data
        A folder with the eleven UCI sets, such as balance.csv. By default OpenML has them.
    quick
        A tiny form, which shows that the experiment runs.
    timing_only
        Only measure the run times anew, as on a quiet machine. The next report uses them.
    seed
        Decides the folds and each fit's random numbers.
    json
        Print the claims as JSON.
    """
    from evorules.lab.jobs.cluster import Cluster

    running = running or RunOptions()
    experiment = import_module(f"evorules.lab.reproductions.{publication.replace('-', '_')}")
    with progress_bar(publication) as progress:
        found = experiment.reproduce(
            output,
            Cluster(running.workers, running.scheduler),
            data=data,
            quick=quick,
            timing_only=timing_only,
            seed=seed,
            retry_failed=running.retry_failed,
            progress=progress,
        )
    show_findings(found, None if timing_only else output, json)
