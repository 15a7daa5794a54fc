"""Timing one call."""

import statistics
import time


def seconds(action, *arguments, budget=0.3, warm=True, **keywords):
    """The median of as many calls as fit in `budget` seconds, after one to warm up."""
    if warm:
        action(*arguments, **keywords)
    times = []
    while sum(times) < budget:
        started = time.perf_counter()
        action(*arguments, **keywords)
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def duration(time):
    scale, unit = (1, "s") if time >= 1 else (1e3, "ms") if time >= 1e-3 else (1e6, "µs")
    return f"{time * scale:.3g} {unit}"
