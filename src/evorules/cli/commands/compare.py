"""`evorules compare`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from evorules.cli.lab import RunOptions, ScoreOptions, notices_once, run_study
from evorules.cli.options import ReadOptions


def compare(
    *data: Annotated[str, Parameter(required=True)],
    models: Annotated[list[str], Parameter(consume_multiple=True)],
    output: Path,
    folds: int = 10,
    repeats: int = 1,
    json: bool = False,
    scoring: ScoreOptions | None = None,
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
    json
        Print the figures as JSON.
    """
    from evorules.lab.studies.study import Study

    scoring = scoring or ScoreOptions()
    with notices_once():
        datasets = [scoring.read(one, reading) for one in data]
    study = Study(
        datasets, models, folds=folds, repeats=repeats, seed=scoring.seed, metric=scoring.metric
    )
    run_study(study, output, running, json)
