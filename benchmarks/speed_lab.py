"""What a study costs beyond its fits, and whether a very large one starts fast and stays small."""

import multiprocessing
import resource
import time
from collections.abc import Callable
from tempfile import TemporaryDirectory

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import RepeatedStratifiedKFold

from benchmarks.datasets import print_table

FIT_SECONDS = 0.05
SMALL_FITS, MANY_FITS = 1_000, 100_000
WORKERS = 2


class FirstClass(ClassifierMixin, BaseEstimator):
    """Costs nothing, so that all the time and memory are the lab's own."""

    def fit(self, X, y):
        self.classes_ = y[:1]
        return self

    def predict(self, X):
        return self.classes_.repeat(len(X))


def forest_of_the_right_size() -> RandomForestClassifier:
    X, y = load_breast_cancer(return_X_y=True)
    started = time.process_time()
    RandomForestClassifier(100).fit(X[:512], y[:512])
    return RandomForestClassifier(round(100 * FIT_SECONDS / (time.process_time() - started)))


def bare_share(model: RandomForestClassifier, worker: int) -> None:
    X, y = load_breast_cancer(return_X_y=True)
    folds = RepeatedStratifiedKFold(n_splits=10, n_repeats=SMALL_FITS // 10, random_state=0)
    for train, test in list(folds.split(X, y))[worker::WORKERS]:
        fitted = clone(model).fit(X[train], y[train])
        fitted.predict(X[test])
        fitted.predict_proba(X[test])


def bare(model: RandomForestClassifier) -> None:
    with multiprocessing.get_context("spawn").Pool(WORKERS) as pool:
        pool.starmap(bare_share, [(model, worker) for worker in range(WORKERS)], chunksize=1)


def in_a_study(model: RandomForestClassifier) -> None:
    from evorules.lab import Study

    study = Study(
        {"cancer": load_breast_cancer(return_X_y=True)}, [model], repeats=SMALL_FITS // 10
    )
    with TemporaryDirectory() as folder:
        assert study.run(folder, workers=WORKERS, report=False).failures.empty


def timed(work: Callable[[RandomForestClassifier], None], model: RandomForestClassifier):
    """Wall and processor seconds, with the imports and the start and end of all processes."""

    def clocks() -> np.ndarray:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        used = time.process_time() + children.ru_utime + children.ru_stime
        return np.array([time.perf_counter(), used])

    started = clocks()
    work(model)
    return clocks() - started


def overhead() -> None:
    model = forest_of_the_right_size()
    plain, study = timed(bare, model), timed(in_a_study, model)
    print_table(
        [f"{SMALL_FITS:,} fits of {1000 * FIT_SECONDS:.0f} ms", "Wall (s)", "Processor (s)"],
        [
            (f"{WORKERS} bare processes", *plain.round(1)),
            (f"A study on {WORKERS} workers, without its report", *study.round(1)),
            ("Overhead", *(f"{share:+.1%}" for share in study / plain - 1)),
        ],
    )


def scale() -> None:
    import psutil

    from evorules.lab import Study

    me, rows = psutil.Process(), []
    marks = [1, MANY_FITS // 10, MANY_FITS // 2, MANY_FITS]

    def note(done: float, total: float) -> None:
        if marks and done >= marks[0]:
            largest = max(child.memory_info().rss for child in me.children())
            megabytes = (round(size / 1e6) for size in (me.memory_info().rss, largest))
            rows.append((f"{marks.pop(0):,}", round(time.perf_counter() - started, 1), *megabytes))

    started = time.perf_counter()
    data = {"rows": (np.arange(100.0)[:, None], np.arange(100) % 2)}
    study = Study(data, [FirstClass()], repeats=MANY_FITS // 10)
    with TemporaryDirectory() as folder:
        assert (
            len(study.run(folder, workers=WORKERS, report=False, progress=note).fits) == MANY_FITS
        )
    header = [f"Fits done of {MANY_FITS:,}", "Seconds", "Command and scheduler (MB)", "Worker (MB)"]
    print_table(header, rows)


def main() -> None:
    overhead()
    scale()


if __name__ == "__main__":
    main()
