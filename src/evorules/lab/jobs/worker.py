"""What runs on a Dask worker."""

import pickle
import time
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

import cloudpickle
from distributed import Worker, WorkerPlugin, get_worker
from joblib import parallel_config
from threadpoolctl import threadpool_limits

from evorules.errors import InputError
from evorules.lab.jobs.compiling import take_turns
from evorules.lab.jobs.journal import Job, Outcome
from evorules.lab.versions import learning_code

# Long enough to hide Dask's cost for a task, and short enough to lose little in a crash.
BATCH_SECONDS = 1.0


class SharedData(WorkerPlugin):
    """Takes the data to each worker once, also to one that joins late or is restarted."""

    def __init__(self, data: Mapping[str, Any]) -> None:
        self.pickled = cloudpickle.dumps(dict(data))
        self.code = learning_code()

    def setup(self, worker: Worker) -> None:
        take_turns(Path(worker.local_directory).parent)

    @cached_property
    def data(self) -> dict[str, Any]:
        for name, edition in learning_code().items():
            if edition != self.code[name]:
                raise InputError(
                    f"A worker has {name} {edition}, and this machine {self.code[name]}. "
                    "Install the same versions on both, and restart the workers."
                )
        return pickle.loads(self.pickled)


def run_batch(shared: str, pickled_jobs: bytes) -> tuple[list[Outcome], float]:
    """The outcomes of as many of the jobs as fit the time, and the seconds that they took."""
    plugin: Any = get_worker().plugins[shared]
    data = plugin.data
    try:
        jobs: list[Job] = pickle.loads(pickled_jobs)
    except (ImportError, AttributeError) as error:
        raise InputError(f"A worker can't load a model: {error}. Install it there.") from error
    outcomes = []
    started = time.perf_counter()
    # Dask gives a task one core, whatever `n_jobs` or a BLAS library would like.
    with threadpool_limits(1), parallel_config(backend="sequential"):
        for series, number in jobs:
            try:
                outcomes.append(series.function(data[series.data], number))
            except (Exception, SystemExit) as error:
                outcomes.append({"error": f"{type(error).__name__}: {error}"})
            if time.perf_counter() - started > 2 * BATCH_SECONDS:
                break
    return outcomes, time.perf_counter() - started
