"""Threads for kernels, which release the GIL. Work is cut up alike for any number of them."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any

from joblib import effective_n_jobs

from evorules.errors import InputError
from evorules.parameters import whole

MAX_THREADS = 1024

Mapper = Callable[[Callable[[Any], Any], Sequence[Any]], list[Any]]


def in_turn(task: Callable[[Any], Any], items: Sequence[Any]) -> list[Any]:
    return [task(item) for item in items]


@contextmanager
def threads(n_jobs: int | None) -> Iterator[Mapper]:
    """Yield a `map` that returns a list. `n_jobs` is as in scikit-learn: -1 is every core."""
    if n_jobs is not None and (n_jobs := whole("n_jobs", n_jobs, -MAX_THREADS, MAX_THREADS)) == 0:
        raise InputError("n_jobs must not be 0. Give a number of threads, or -1 for every core.")
    n_threads = 1 if n_jobs is None else effective_n_jobs(n_jobs)
    if n_threads == 1:
        yield in_turn
        return
    with ThreadPoolExecutor(n_threads - 1) as pool:
        yield partial(_shared, pool, n_threads - 1)


def _shared(
    pool: ThreadPoolExecutor, n_helpers: int, task: Callable[[Any], Any], items: Sequence[Any]
) -> list[Any]:
    """The caller works too, as waking a thread for each item would take as long as a short task."""
    results: list[Any] = [None] * len(items)
    waiting = deque(range(len(items)))

    def work() -> None:
        try:
            while (place := _next_of(waiting)) is not None:
                results[place] = task(items[place])
        finally:
            waiting.clear()  # After an error or Ctrl-C, the others stop too.

    helpers = [pool.submit(work) for _ in range(min(n_helpers, len(items) - 1))]
    work()
    for helper in helpers:
        # One that has not started has nothing to do, and may be queued behind this very thread.
        if not helper.cancel():
            helper.result()
    return results


def _next_of(waiting: deque[int]) -> int | None:
    try:
        return waiting.popleft()
    except IndexError:
        return None


def spans(length: int, longest: int) -> list[slice]:
    """Slices of equal length, or nearly, that together make up `length`."""
    count = -(-length // longest)
    return [slice(length * part // count, length * (part + 1) // count) for part in range(count)]
