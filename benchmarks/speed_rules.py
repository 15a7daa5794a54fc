"""RuleClassifier's speed beside a random forest's: fitting, predicting, threads and a large table.

With --million the large table has a million rows, which takes about three minutes.
"""

import sys
import time
import timeit
import tracemalloc

import numpy as np
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier

from benchmarks import datasets
from benchmarks.timing import duration
from evorules import RuleClassifier

RULES = RuleClassifier(random_state=0)
# A forest's time is in proportion to its trees, so on the large table only a few are grown.
TREES_TIMED = 2
ROUNDS = 5


def best_seconds(work, *arguments, repeats=3) -> float:
    return min(timeit.repeat(lambda: work(*arguments), number=1, repeat=repeats))


def large_table(n_rows: int, seed: int = 0):
    """Fifty columns, of which six matter: a conjunction, a slope, a bend and a product."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n_rows, 50), np.float32)
    a, b, c, d, e, f = X[:, :6].T
    logits = 4 * (a > 0.5) * (b < 0) + 2 * c - 2 * np.abs(d) + 3 * e * f + 1
    return X, logits + rng.logistic(size=n_rows) > 0


def seconds_on(name: str) -> np.ndarray:
    """[fit, predict the table or predict a row, rules or forest]"""
    X, y = datasets.load(name)
    models, row = [clone(RULES), datasets.forest()], X.iloc[:1]
    return np.array(
        [
            [best_seconds(model.fit, X, y, repeats=1 if len(X) > 5000 else 3) for model in models],
            [best_seconds(model.predict, X) for model in models],
            [best_seconds(model.predict, row, repeats=10) for model in models],
        ]
    )


def public_tables():
    for label, names in ("the eleven sets, mean", datasets.ELEVEN), ("adult", ["adult"]):
        seconds = np.mean([seconds_on(name) for name in names], axis=0)
        for task, (ours, theirs) in zip(("fit", "predict", "one row"), seconds, strict=True):
            yield label, task, duration(ours), duration(theirs), f"{theirs / ours:.1f}"


def large(n_rows: int):
    (X, y), held_out = large_table(n_rows), large_table(100_000, seed=1)
    seconds = {1: np.inf, 2: np.inf}
    # The two take turns, so that a busy spell of the machine slows both.
    for n_jobs in [1, 2] * ROUNDS:
        model = clone(RULES).set_params(n_jobs=n_jobs)
        times = best_seconds(model.fit, X, y, repeats=1), best_seconds(model.predict, X, repeats=5)
        seconds[n_jobs] = np.minimum(seconds[n_jobs], times)
    for n_jobs, times in seconds.items():
        yield f"fit and predict, n_jobs={n_jobs}", "{:.1f} s and {:.3f} s".format(*times)
    yield "gain from two threads", "{:.2f} and {:.2f}".format(*seconds[1] / seconds[2])

    started = time.perf_counter()
    RandomForestClassifier(TREES_TIMED).fit(X, y)
    forest = (time.perf_counter() - started) * 100 / TREES_TIMED
    yield f"forest's fit, from {TREES_TIMED} of its 100 trees", f"{forest:.0f} s"

    tracemalloc.start()
    clone(RULES).set_params(n_jobs=2).fit(X, y)
    yield (
        "peak memory, with the table",
        f"{(tracemalloc.get_traced_memory()[1] + X.nbytes) >> 20} MB",
    )
    tracemalloc.stop()
    tenth = clone(RULES).fit(X[: n_rows // 10], y[: n_rows // 10])
    scores = f"{model.score(*held_out):.2%} and {tenth.score(*held_out):.2%}"
    yield "accuracy from all rows, and from a tenth", scores


def main() -> None:
    clone(RULES).fit(*datasets.load("iris")).predict(datasets.load("iris")[0])
    datasets.print_table(["table", "task", "rules", "forest", "ratio"], public_tables())
    n_rows = 1_000_000 if "--million" in sys.argv else 250_000
    datasets.print_table([f"{n_rows:,} rows by 50 columns", "result"], large(n_rows))


if __name__ == "__main__":
    main()
