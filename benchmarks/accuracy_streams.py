"""Test-then-train scores beside River's, and how soon a flipped concept is learned again."""

import numpy as np
import pandas as pd
from sklearn.datasets import make_friedman1

from benchmarks.datasets import load, print_table
from benchmarks.streams import air_quality, elec2, in_one_call, ours, rivers, row_by_row
from evorules.data.problems import multiplexer

CLASSIFIERS = ["ucs", "xcs", "zcs-dm"]
SEEDS = range(5)
N_ROWS = 10_000
WINDOW = 200


def shuffled(name):
    X, y = load(name)
    order = np.random.default_rng(0).permutation(len(y))[:N_ROWS]
    return X.iloc[order], y.iloc[order]


def sea():
    """Street and Kim's concepts: a moving threshold on a sum, with a tenth of the labels wrong."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((N_ROWS, 3)) * 10, columns=["a", "b", "c"])
    thresholds = np.repeat([8, 9, 7, 9.5], N_ROWS // 4)
    return X, (X["a"] + X["b"] > thresholds) ^ (rng.random(N_ROWS) < 0.1)


def friedman():
    X, y = make_friedman1(N_ROWS, noise=1, random_state=0)
    return pd.DataFrame(X).add_prefix("x"), pd.Series(y)


def score_row(label, task, names, X, y):
    actual = y.to_numpy()
    runs = [[in_one_call(ours(task, name, seed), X, y) for seed in SEEDS] for name in names]
    runs += [[row_by_row(rivers(task), X.to_dict("records"), y.tolist())], [actual[:-1]]]
    if task == "regression":
        return [label, *(f"{np.abs(np.array(run) - actual[1:]).mean():#.3g}" for run in runs)]
    return [label, *(f"{100 * (np.array(run) == actual[1:]).mean():.1f}" for run in runs)]


def concepts(seed, n_rows=20_000):
    X = pd.DataFrame(np.random.default_rng(seed).random((n_rows, 4)))
    return {
        "x > 0.5": (X, X[0] > 0.5),
        "x + y > 0.8": (X, X[0] + X[1] > 0.8),
        "x > 0.5 xor y > 0.3": (X, (X[0] > 0.5) ^ (X[1] > 0.3)),
        "6-bit multiplexer": multiplexer(6, n_rows, seed),
        "11-bit multiplexer": multiplexer(11, n_rows, seed),
    }


def rows_to_learn(model, X, y):
    """Before and after a flip halfway: until a window is within 2 points of the level before."""
    half = len(y) // 2
    flipped = y.to_numpy(bool) ^ (np.arange(len(y)) >= half)
    before, after = np.split(in_one_call(model, X, flipped) == flipped[1:], [half - 1])
    counts = []
    for hits in before, after:
        moving = np.convolve(hits, np.ones(WINDOW) / WINDOW, "valid")
        reached = np.flatnonzero(moving >= before[-2000:].mean() - 0.02)
        counts.append(reached[0] + WINDOW if len(reached) else np.inf)
    return counts


def flip_row(label):
    cells = [label]
    for name in CLASSIFIERS:
        runs = [rows_to_learn(ours("classification", name, s), *concepts(s)[label]) for s in SEEDS]
        first, again = np.transpose(runs)
        in_time = f"{(again <= 2 * first).sum()} of {len(runs)}"
        cells.append(f"{np.median(first):,.0f} / {np.median(again):,.0f} ({in_time})")
    return cells


def main():
    labelled = {"elec2": elec2(), "SEA": sea()}
    labelled |= {f"{name}, shuffled": shuffled(name) for name in ("magic", "pendigits")}
    print_table(
        ["Accuracy, %", *CLASSIFIERS, "River's adaptive forest", "Last value"],
        (
            score_row(label, "classification", CLASSIFIERS, *data)
            for label, data in labelled.items()
        ),
    )
    amounts = {f"Air Quality, {target}": air_quality(target) for target in ("NO2(GT)", "CO(GT)")}
    amounts |= {"Friedman": friedman(), "airfoil, shuffled": shuffled("airfoil")}
    print_table(
        ["Mean absolute error", "xcsf", "River's AMRules", "Last value"],
        (score_row(label, "regression", ["xcsf"], *data) for label, data in amounts.items()),
    )
    print_table(
        ["Median rows to learn / relearn (runs within twice)", *CLASSIFIERS],
        map(flip_row, concepts(0)),
    )


if __name__ == "__main__":
    main()
