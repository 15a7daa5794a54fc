"""The time and peak memory of calls, as tables in which our models stand beside their peers."""

import re
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import NamedTuple

from benchmarks.datasets import print_table
from benchmarks.timing import duration, seconds

_PROCESS = Path("/proc/self")
_WORST_SHOWN = 12


class Cost(NamedTuple):
    seconds: float
    megabytes: float | None
    is_scaled: bool = False

    def __str__(self):
        memory = f", {self.megabytes:,.0f} MB" if (self.megabytes or 0) >= 1 else ""
        return f"{'~' * self.is_scaled}{duration(self.seconds)}{memory}"


def cost_of(action, *arguments, scale=1, warm=False):
    """Memory is the most that the process rose by, on Linux. `scale` extrapolates the time."""
    if warm:
        action(*arguments)
    if not _PROCESS.exists():
        return Cost(scale * seconds(action, *arguments, warm=False), None, scale != 1)
    (_PROCESS / "clear_refs").write_text("5")  # Resets the peak to the present size.
    before = _peak_megabytes()
    time = seconds(action, *arguments, warm=False)
    return Cost(scale * time, _peak_megabytes() - before, scale != 1)


def _peak_megabytes():
    return int(re.search(r"VmHWM:\s*(\d+)", (_PROCESS / "status").read_text())[1]) / 1024


def compare(cases, ours, peers):
    """Print a table for each case, and then the calls in which we do worst against the best peer.

    `ours` and `peers` give for each name a function from a case to the cost of each of its calls.
    Each runs in a process of its own.
    """
    ratios = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for label, case in cases:
            costs = {name: pool.submit(run, case).result() for name, run in (ours | peers).items()}
            costs = {name: found for name, found in costs.items() if found}
            calls = list(dict.fromkeys(call for found in costs.values() for call in found))
            print_table(["", *calls], map(partial(_row, calls), costs.items()))
            ratios += [(*ratio, label) for ratio in _ratios(costs, ours, peers)]
    worst = sorted(ratios, reverse=True)[:_WORST_SHOWN]
    print(f"Quicker than the best peer in {sum(r < 1 for r, *_ in ratios)} of {len(ratios)}.\n")
    print_table(
        ["Time over the best peer's", "Call", "Ours", "Peer", "Case"],
        ([f"{ratio:.1f}x", *rest] for ratio, *rest in worst),
    )


def _row(calls, named_costs):
    name, costs = named_costs
    return [name, *(costs.get(call, "") for call in calls)]


def _ratios(costs, ours, peers):
    for name in ours.keys() & costs.keys():
        alike = [peer for peer in peers if _regresses(peer) == _regresses(name)]
        for call, cost in costs[name].items():
            rivals = [
                (costs[peer][call].seconds, peer) for peer in alike if call in costs.get(peer, ())
            ]
            if rivals:
                best, peer = min(rivals)
                yield cost.seconds / best, call, name, peer


def _regresses(name):
    return name.lower().endswith("regressor")
