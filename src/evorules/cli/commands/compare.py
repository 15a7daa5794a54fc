from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from evorules.cli.lab import RunOptions, notices_once, run_study
from evorules.cli.options import ReadOptions


def compare(
    *data: Annotated[str, Parameter(required=True)],
    models: Annotated[list[str], Parameter(consume_multiple=True)],
    output: Path,
    folds: int = 10,
    repeats: int = 1,
    seed: int = 0,
    group: str | None = None,
    time: str | None = None,
    task: str | None = None,
    metric: str | None = None,
    json: bool = False,
    running: RunOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Cross-validate models on data sets, and test which is better.

    Parameters
    ----------
    data
        Files, or built-in problems such as builtin:wine.
    models
        Any of rules, xcs, ucs, zcs-dm, xcsf, forest and tree, or a class such as sklearn.svm.SVC.
    output
        The folder for results and the report. A second run does only what it lacks.
    folds
        Folds of each cross-validation.
    repeats
        Cross-validations, each with the rows shuffled anew.
    seed
        Decides the folds and each fit's random numbers.
    group
        A column whose equal values stay in one fold, such as a patient's id.
    time
        A column that orders the rows. Each fold then trains on the past only.
    task
        classification or regression. By default it follows from each target.
    metric
        What ranks the models: accuracy, balanced_accuracy, log_loss, r2, mae or rmse.
    json
        Print the figures as JSON.
    """
    from evorules.lab.datasets import Dataset
    from evorules.lab.study import Study

    options = vars(reading or ReadOptions())
    with notices_once():
        datasets = [Dataset.read(one, task=task, group=group, time=time, **options) for one in data]
    study = Study(datasets, models, folds=folds, repeats=repeats, seed=seed, metric=metric)
    run_study(study, output, running, json)
