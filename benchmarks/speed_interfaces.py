"""Every table estimator through every Python interface, as one dimension at a time grows.

`python -m benchmarks.speed_interfaces [CASE]...` runs those cases, or all but `million`. Each
model runs in a process of its own, so that its peak memory is its own. The peer is a forest.
"""

import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import joblib
import pandas as pd
from sklearn.base import clone, is_classifier
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier

import evorules
from benchmarks.datasets import print_table
from benchmarks.timing import duration, seconds

USUAL = {"rows": 2_000, "columns": 10, "classes": 2, "population": None}
CASES = {
    "usual": {},
    "wide": {"columns": 5_000},
    "classes": {"classes": 100},
    "small-population": {"population": 400},
    "large-population": {"population": 100_000},
    "million": {"rows": 1_000_000},
}
MODELS = [
    "RuleClassifier",
    "XCSClassifier",
    "UCSClassifier",
    "ZCSDMClassifier",
    "RuleRegressor",
    "XCSFRegressor",
    "Forest",
]
HEADER = [
    "Model",
    "fit",
    "predict all",
    "predict a row",
    "explain a row",
    "partial_fit 100",
    "save",
    "load",
    "Peak MB",
]


def measure(name, case):
    X, y = make_classification(
        case["rows"], case["columns"], n_informative=8, n_classes=case["classes"], random_state=1
    )
    X = pd.DataFrame(X).add_prefix("c")
    is_peer = name == "Forest"
    model = (RandomForestClassifier if is_peer else getattr(evorules, name))(random_state=0)
    if case["population"]:
        if "population_size" not in model.get_params():
            return None
        model.set_params(population_size=case["population"])
    if not is_classifier(model):
        y = X["c0"] * X["c1"] + X["c2"].abs()
    save, load = (joblib.dump, joblib.load) if is_peer else (evorules.save, evorules.load)
    clone(model).fit(X.iloc[:200, :10], y[:200]).predict(X.iloc[:1, :10])
    with tempfile.TemporaryDirectory() as folder:
        path, row = Path(folder) / "model", X.iloc[:1]
        times = [
            seconds(model.fit, X, y, warm=False),
            seconds(model.predict, X, warm=False),
            seconds(model.predict, row, budget=0.1),
            seconds(model.explain, row, budget=0.1) if hasattr(model, "explain") else None,
            seconds(save, model, path, budget=0.1, warm=False),
            seconds(load, path, budget=0.1),
        ]
    can_stream = hasattr(model, "partial_fit")
    times.insert(4, seconds(model.partial_fit, X[:100], y[:100]) if can_stream else None)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if sys.platform == "darwin" else 2**10
    )
    return [name, *("" if time is None else duration(time) for time in times), f"{peak:,.0f}"]


def main():
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for label in sys.argv[1:] or [label for label in CASES if label != "million"]:
            case = USUAL | CASES[label]
            print(
                f"{label}: {', '.join(f'{key} {size:,}' for key, size in case.items() if size)}\n"
            )
            print_table(HEADER, filter(None, pool.map(measure, MODELS, [case] * len(MODELS))))


if __name__ == "__main__":
    main()
