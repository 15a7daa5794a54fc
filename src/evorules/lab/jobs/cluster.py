"""Where jobs run: on workers of our own, or on an existing Dask cluster."""

import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.machinery import ModuleSpec

from evorules.errors import InputError, needs_extra
from evorules.parameters import whole

with needs_extra("lab"):
    import dask
    from dask.system import CPU_COUNT
    from distributed import Client, LocalCluster

CONNECT_SECONDS = 10
MAX_LOCAL_WORKERS = 1_024

LOCAL_SETTINGS = {
    # With no dashboard to feed, these would only take processor time from the fits.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.low-level-log-length": 0,
    # A fit that holds the GIL for an hour is slow, not dead. The nanny sees a real death.
    "distributed.scheduler.worker-ttl": None,
    "distributed.scheduler.allowed-failures": 1,
    # Dask's default has `malloc` hand memory back so eagerly that array code slows down.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
}
# Ctrl-C reaches the workers too, but it is for the command to stop them.
_IGNORE_INTERRUPTS = "import signal\nsignal.signal(signal.SIGINT, signal.SIG_IGN)\n"


@dataclass(frozen=True)
class Cluster:
    """At most one of: a number of local workers, a scheduler's address, or a client."""

    workers: int | None = None
    scheduler: str | None = None
    client: Client | None = None

    def __post_init__(self) -> None:
        if sum(choice is not None for choice in (self.workers, self.scheduler, self.client)) > 1:
            raise InputError("Give a number of workers or an existing cluster, not both.")
        if self.workers is not None:
            whole("workers", self.workers, 1, MAX_LOCAL_WORKERS)

    @contextmanager
    def connect(self, jobs: int) -> Iterator[Client]:
        """A client for so many jobs. What this starts it stops, and nothing else."""
        if self.client is not None:
            yield self.client
        elif self.scheduler is not None:
            with _dask_quiet(), _remote_client(self.scheduler) as client:
                yield client
        else:
            with local_client(min(self.workers or CPU_COUNT, jobs)) as client:
                yield client


def _remote_client(address: str) -> Client:
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"No Dask scheduler answers at {address!r} ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://10.0.0.5:8786."
        ) from error


@contextmanager
def local_client(workers: int) -> Iterator[Client]:
    """Single-threaded worker processes that listen on loopback only."""
    with (
        dask.config.set(LOCAL_SETTINGS),
        _script_hidden(),
        _dask_quiet(),
        LocalCluster(
            n_workers=workers,
            threads_per_worker=1,
            # A worker that pauses at a limit, with nothing to spill, would never go on.
            memory_limit=0,
            host="127.0.0.1",
            # Without an address of its own, the scheduler serves HTTP on every interface.
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0", "dashboard": False},
            preload=[_IGNORE_INTERRUPTS],
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _dask_quiet() -> Iterator[None]:
    """We report what matters ourselves. `silence_logs` would leave the program's handlers on."""
    logger = logging.getLogger("distributed")
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)


@contextmanager
def _script_hidden() -> Iterator[None]:
    """Keep spawned workers from running the user's script, which may have no `__main__` guard.

    Python does not import a main module that goes by this name. Its classes travel by value.
    """
    main = sys.modules["__main__"]
    spec = getattr(main, "__spec__", None)
    main.__spec__ = ModuleSpec("__main__", None)
    try:
        yield
    finally:
        main.__spec__ = spec
