"""How the time and memory of reading, fitting and predicting grow with rows and with columns.

    python -m benchmarks.speed_scaling [MODEL]

Each stage runs in a forked process of its own, so that its peak memory is its own. Unix only.
"""

import multiprocessing
import os
import pickle
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evorules import load, read_table, save
from evorules.data.reading.options import FileOptions
from evorules.estimators.catalog import make_estimator
from evorules.report.predictions import write_predictions

SERIES = {
    "rows": [(100_000, 20), (1_000_000, 20)],
    "columns": [(10_000, 100), (10_000, 1_000)],
}
MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def write_table(folder: Path, n_rows: int, n_columns: int) -> None:
    """Every fourth column is nominal. The class depends on three, with 5% noise."""
    rng = np.random.default_rng(0)
    words = np.array(["north", "south", "east", "west"])
    columns = {
        f"c{i}": rng.choice(words, n_rows) if i % 4 == 3 else rng.normal(size=n_rows).round(3)
        for i in range(n_columns)
    }
    is_positive = (columns["c0"] > 0) & (columns["c1"] < 1) | (columns["c3"] == "north")
    columns["class"] = np.where(is_positive ^ (rng.random(n_rows) < 0.05), "yes", "no")
    pyarrow.csv.write_csv(pa.table(columns), folder / "table.csv")


def measured(work):
    """The result, the seconds of CPU, and the growth of peak memory in MB."""
    peak, started = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss, time.process_time()
    result = work()
    seconds = time.process_time() - started
    growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - peak
    return result, (seconds, growth * MAXRSS_BYTES / 1e6)


def reading(folder: Path):
    table, cost = measured(lambda: read_table(folder / "table.csv", "class"))
    with (folder / "table.pickle").open("wb") as file:
        pickle.dump(table, file, protocol=5)
    return cost


def fitting(name: str, folder: Path):
    with (folder / "table.pickle").open("rb") as file:
        X, y = pickle.load(file)
    estimator = make_estimator(name, "classification", {"random_state": 0})
    model, cost = measured(lambda: estimator.fit(X, y))
    save(model, folder / "model.json")
    return cost


def predicting(folder: Path):
    model = load(folder / "model.json")
    with Path(os.devnull).open("w") as sink:
        return measured(
            lambda: write_predictions(model, folder / "table.csv", sink, FileOptions())
        )[1]


def forked(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(function, *arguments).result()


def main(model: str = "rules") -> None:
    stages = {"read": reading, f"fit {model}": partial(fitting, model), "predict": predicting}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_table(folder, 300, 8)
        for stage in stages.values():  # Imports and compilation are not measured.
            stage(folder)

        print("| Growing | Rows × columns | Stage | CPU seconds | Growth | Peak MB | Growth |")
        print("|---|---|---|---|---|---|---|")
        for growing, shapes in SERIES.items():
            costs = []
            for shape in shapes:
                forked(write_table, folder, *shape)
                costs.append({title: forked(stage, folder) for title, stage in stages.items()})
            sizes = " to ".join(f"{n_rows:,} × {n_columns:,}" for n_rows, n_columns in shapes)
            for title in stages:
                (time_1, memory_1), (time_2, memory_2) = (cost[title] for cost in costs)
                print(
                    f"| {growing} | {sizes} | {title} | {time_1:.2f} to {time_2:.2f} "
                    f"| {time_2 / time_1:.1f}× | {memory_1:.0f} to {memory_2:.0f} "
                    f"| {memory_2 / max(memory_1, 1):.1f}× |"
                )


if __name__ == "__main__":
    main(*sys.argv[1:])
