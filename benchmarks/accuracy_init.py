"""Held-out accuracy as training goes on, for each way to start each classifier system.

`python -m benchmarks.accuracy_init [PICTURE]`
"""

import sys
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from sklearn.model_selection import StratifiedKFold

from benchmarks.datasets import ELEVEN, load, print_table
from evorules import UCSClassifier, XCSClassifier, ZCSDMClassifier

STARTS = ["empty", "random", "cluster", "focused_cluster"]
# ZCS-DM orders its list when a fit ends, so each point is a fit of its own.
BUDGETS = {
    XCSClassifier: ("n_steps", [1_000, 5_000, 20_000, 100_000]),
    UCSClassifier: ("n_steps", [1_000, 5_000, 20_000, 100_000]),
    ZCSDMClassifier: ("n_passes", [1, 5, 20, 100]),
}


def splits():
    for name in ELEVEN:
        X, y = load(name)
        for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
            yield (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])


def accuracy(model):
    scores = [
        model.set_params(random_state=seed).fit(*train).score(*test)
        for seed, (train, test) in enumerate(splits())
    ]
    return 100 * np.mean(scores)


def main():
    figure = Figure(figsize=(10, 3.3), layout="constrained")
    all_axes = figure.subplots(1, 3, sharey=True)
    for axes, (kind, (budget, sizes)) in zip(all_axes, BUDGETS.items(), strict=True):
        curves = {
            start: [accuracy(kind(init=start, **{budget: size})) for size in sizes]
            for start in STARTS
        }
        print_table(
            [f"{kind.__name__}, {budget}", *(f"{size:,}" for size in sizes)],
            ([start, *(f"{score:.1f}" for score in curve)] for start, curve in curves.items()),
        )
        for start, curve in curves.items():
            axes.plot(sizes, curve, marker="o", label=start)
        axes.set(title=kind.__name__, xlabel=budget, xscale="log")
        axes.grid(alpha=0.3)
    all_axes[0].set_ylabel("Held-out accuracy (%)")
    all_axes[-1].legend(title="init")
    if len(sys.argv) > 1:
        figure.savefig(Path(sys.argv[1]), dpi=100)


if __name__ == "__main__":
    main()
