"""XCSF's steps a second beside xcsf's, and rows a second in a stream beside River's."""

import logging
import tempfile
import time
from pathlib import Path

import pandas as pd
from river.stream import iter_csv

from benchmarks.datasets import REGRESSION, load, print_table
from benchmarks.streams import air_quality, elec2, in_one_call, ours, rivers, row_by_row
from benchmarks.xcsf_peer import N_STEPS, POPULATION_SIZE, xcsf_peer
from evorules import XCSFRegressor
from evorules.data.reading.options import TableOptions
from evorules.lab.streams.recipe import Recipe
from evorules.lab.streams.run import StreamRun


def seconds(work, repeats=3):
    """The least processor time of several runs, so that compiling and loading do not count."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def cells(count, theirs, mine):
    return [f"{count / theirs:,.0f}", f"{count / mine:,.0f}", f"{theirs / mine:.1f}"]


def steps_row(name):
    X, y = load(name)
    model = XCSFRegressor(population_size=POPULATION_SIZE, n_steps=N_STEPS, random_state=0)
    theirs, mine = seconds(lambda: xcsf_peer().fit(X, y), 1), seconds(lambda: model.fit(X, y))
    return [name, *cells(N_STEPS, theirs, mine)]


def our_file_run(path, task):
    run = StreamRun(Recipe(task=task))
    for X, y in run.batches(path, TableOptions()):
        run.learn(X, y)


def river_file_run(path, task, X, y):
    converters = dict.fromkeys([*X, y.name] if task == "regression" else X, float)
    model = rivers(task)
    for x, target in iter_csv(path, target=y.name, converters=converters):
        model.predict_one(x)
        model.learn_one(x, target)


def stream_rows(label, task, X, y, path):
    rows, targets = X.to_dict("records"), y.tolist()
    pd.concat([X, y], axis=1).to_csv(path, index=False)
    in_memory = seconds(lambda: row_by_row(rivers(task), rows, targets), 2)
    from_file = seconds(lambda: river_file_run(path, task, X, y), 2)
    for way, theirs, work in (
        ("one row at a time", in_memory, lambda: row_by_row(ours(task), rows, targets)),
        ("a table in memory", in_memory, lambda: in_one_call(ours(task), X, y)),
        ("from a file, reading included", from_file, lambda: our_file_run(path, task)),
    ):
        yield [label, way, *cells(len(y), theirs, seconds(work))]


def main():
    logging.getLogger("evorules").setLevel(logging.ERROR)
    print_table(["Steps a second", "xcsf", "XCSFRegressor", "Ratio"], map(steps_row, REGRESSION))
    streams = [
        ("elec2; adaptive forest", "classification", *elec2()),
        ("Air Quality; AMRules", "regression", *air_quality()),
    ]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "stream.csv"
        print_table(
            ["Rows a second", "Way", "River", "evorules", "Ratio"],
            (row for stream in streams for row in stream_rows(*stream, path)),
        )


if __name__ == "__main__":
    main()
