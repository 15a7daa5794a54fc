"""Feeding the jobs that are not yet in the journal to Dask, a few batches at a time."""

import logging
import os
import socket
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager, suppress
from itertools import islice
from pathlib import Path
from typing import Any

from evorules.errors import needs_extra
from evorules.lab.fingerprint import fingerprint
from evorules.lab.jobs.cluster import Cluster
from evorules.lab.jobs.journal import Job, Journal, Outcome, Series, open_journal

with needs_extra("lab"):
    import cloudpickle
    from distributed import Client, Future, KilledWorker, as_completed

    from evorules.lab.jobs.worker import BATCH_SECONDS, SharedData, run_batch

Progress = Callable[[float, float], None]
Finished = list[tuple[Job, Outcome]]

MAX_BATCH = 1_000
WORKER_DIED = "The worker died whenever it ran this fit: a crash, or too little memory."

log = logging.getLogger("evorules")


class Runner:
    """Runs series of jobs for one output folder. Workers start when the first job is missing."""

    def __init__(
        self, folder: Path, journal: Journal, data: Mapping[str, Any], cluster: Cluster
    ) -> None:
        self.folder, self.journal = folder, journal
        self._data, self._cluster, self._cleanup = data, cluster, ExitStack()
        self._client: Client | None = None
        # A run that is started again replaces what its killed forerunner left on the cluster.
        self._shared = "evorules-" + fingerprint(socket.gethostname(), str(folder.resolve()))

    def count_done(self, plan: Sequence[Series]) -> int:
        return sum(self.journal.count_done(series.key, series.count) for series in _distinct(plan))

    def outcomes(self, series: Series) -> list[Outcome]:
        return [outcome for _, outcome in self.journal.outcomes(series.key, series.count)]

    def announce(self, plan: Sequence[Series]) -> None:
        """Say what the folder already holds."""
        done = self.count_done(plan)
        if done:
            log.warning(f"Using {done:,} finished fits from {self.folder}.")
        if others := len(self.journal) - done:
            log.warning(
                f"{self.folder} also holds {others:,} fits from other data, settings or versions. "
                "They are kept, and not used."
            )

    def run(
        self,
        plan: Sequence[Series],
        progress: Progress | None = None,
        arrived: Callable[[Finished], None] | None = None,
    ) -> None:
        """Do each missing job, and store its outcome as it arrives."""
        plan = _distinct(plan)
        done, total = self.count_done(plan), sum(series.count for series in plan)
        if done == total:
            return
        missing = (
            (series, number)
            for series in plan
            for number in self.journal.missing(series.key, series.count)
        )
        feed = _Feed(self._connect(total - done), self._shared, missing, total - done)
        for finished in feed:
            self.journal.record((job[0].key, job[1], outcome) for job, outcome in finished)
            done += len(finished)
            if arrived is not None:
                arrived(finished)
            if progress is not None:
                progress(done, total)

    def count_threads(self) -> int:
        return 0 if self._client is None else sum(self._client.nthreads().values())

    def disconnect(self) -> None:
        """Stop any workers of our own. Another run starts new ones."""
        self._cleanup.close()
        self._client = None

    def _connect(self, jobs: int) -> Client:
        if self._client is None:
            self._client = self._cleanup.enter_context(self._cluster.connect(jobs))
            self._client.register_plugin(SharedData(self._data), name=self._shared)
            self._cleanup.callback(self._withdraw_data, self._client)
            if not self._client.nthreads():
                log.warning("The cluster has no workers yet. Waiting for them.")
        return self._client

    def _withdraw_data(self, client: Client) -> None:
        if client.status == "running":
            with suppress(OSError):
                client.unregister_worker_plugin(self._shared)


@contextmanager
def open_runner(
    output: str | os.PathLike[str],
    datasets: Iterable[Any],
    cluster: Cluster,
    retry_failed: bool = False,
) -> Iterator[Runner]:
    """A runner for the folder `output`. A series finds its data set by that one's `name`."""
    folder = Path(output).expanduser()
    with open_journal(folder) as journal:
        if retry_failed:
            journal.forget_failures()
        runner = Runner(folder, journal, {dataset.name: dataset for dataset in datasets}, cluster)
        try:
            yield runner
        finally:
            runner.disconnect()


def _distinct(plan: Sequence[Series]) -> list[Series]:
    """Of series that differ only in name or length, the longest does the work of all."""
    longest: dict[str, Series] = {}
    for series in plan:
        if series.key not in longest or series.count > longest[series.key].count:
            longest[series.key] = series
    return list(longest.values())


class _Feed:
    """Keeps two batches in Dask's hands for each thread, so that memory does not grow with a study.

    Dask places the batches, and runs them again when a worker dies. If it gives one up, each of
    its jobs later runs alone, so that only a job that kills workers by itself is blamed.
    """

    def __init__(self, client: Client, shared: str, jobs: Iterator[Job], count: int) -> None:
        self.client, self.shared = client, shared
        self.jobs, self.unfinished = jobs, count
        self.handed_back: deque[Job] = deque()
        self.suspects: deque[Job] = deque()
        self.running: dict[Future, list[Job]] = {}
        self.completed = as_completed(loop=client.loop)
        self.batch_size = 1

    def __iter__(self) -> Iterator[Finished]:
        try:
            self._top_up()
            for future in self.completed:
                finished = self._collect(future)
                self._top_up()
                if finished:
                    yield finished
            while self.suspects:
                yield self._run_alone(self.suspects.popleft())
        except CancelledError as error:
            raise ConnectionError(
                "The Dask cluster went away. Finished fits are kept: run this again to go on."
            ) from error
        finally:
            for future in self.running:
                future.release()

    def _top_up(self) -> None:
        window = 2 * max(sum(self.client.nthreads().values()), 1)
        # Batches shrink towards the end, so that the workers finish together.
        size = max(min(self.batch_size, self.unfinished // (2 * window)), 1)
        while len(self.running) < window:
            batch = [self.handed_back.popleft() for _ in range(min(size, len(self.handed_back)))]
            batch += islice(self.jobs, size - len(batch))
            if not batch:
                return
            future = self._submit(batch)
            self.running[future] = batch
            self.completed.add(future)

    def _submit(self, batch: list[Job]) -> Future:
        # As bytes, the scheduler can pass on models that only the workers can import.
        return self.client.submit(run_batch, self.shared, cloudpickle.dumps(batch), pure=False)

    def _collect(self, future: Future) -> Finished:
        batch = self.running.pop(future)
        try:
            outcomes, seconds = future.result()
        except KilledWorker:
            self.suspects.extend(batch)
            return []
        self.handed_back.extend(batch[len(outcomes) :])
        self.unfinished -= len(outcomes)
        self.batch_size = min(round(BATCH_SECONDS * len(outcomes) / (seconds + 1e-9)), MAX_BATCH)
        return list(zip(batch, outcomes, strict=False))

    def _run_alone(self, job: Job) -> Finished:
        try:
            (outcome,), _ = self._submit([job]).result()
        except KilledWorker:
            outcome = {"error": WORKER_DIED}
        return [(job, outcome)]
