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
    units = (1, "s"), (1e3, "ms"), (1e6, "µs"), (1e9, "ns")
    scale, unit = next((each for each in units if time * each[0] >= 0.9995), units[-1])
    return f"{time * scale:,.0f} {unit}" if time >= 999.5 else f"{time * scale:.3g} {unit}"
