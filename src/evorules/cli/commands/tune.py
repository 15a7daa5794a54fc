import sys
from pathlib import Path

from evorules.cli.lab import RunOptions, show_findings
from evorules.cli.options import ReadOptions
from evorules.cli.progress import progress_bar


def tune(
    data: str,
    /,
    *,
    model: str = "rules",
    output: Path | None = None,
    trials: int = 40,
    folds: int = 5,
    seed: int = 0,
    group: str | None = None,
    time: str | None = None,
    task: str | None = None,
    metric: str | None = None,
    json: bool = False,
    running: RunOptions | None = None,
    reading: ReadOptions | None = None,
) -> None:
    """Search for a model's best parameters, score them on held-out rows, and save the model.

    Parameters
    ----------
    data
        A file, or a built-in problem such as builtin:wine.
    model
        One of rules, xcs, ucs, zcs-dm, xcsf, forest and tree.
    output
        The folder for the model, the trials and the report. By default tune-DATA-MODEL.
        A second run does only what it lacks, also with more trials.
    trials
        Sets of parameters to try, besides the defaults.
    folds
        Folds of each trial's cross-validation.
    seed
        Decides the search, the folds and each fit's random numbers.
    group
        A column whose equal values stay in one fold, such as a patient's id.
    time
        A column that orders the rows. The latest ones are then held out.
    task
        classification or regression. By default it follows from the target.
    metric
        What to optimise: accuracy, balanced_accuracy, log_loss, r2, mae or rmse.
    json
        Print the figures as JSON.
    """
    from evorules.lab import tuning
    from evorules.lab.datasets import Dataset

    options = vars(reading or ReadOptions())
    dataset = Dataset.read(data, task=task, group=group, time=time, **options)
    output = output or Path(f"tune-{dataset.name}-{model}".replace(":", "-"))
    with progress_bar(f"{trials:,} trials") as progress:
        found = tuning.tune(
            dataset,
            model,
            output=output,
            trials=trials,
            folds=folds,
            seed=seed,
            metric=metric,
            progress=progress,
            **vars(running or RunOptions()),
        )
    show_findings(found, output, json)
    if found.model is not None:
        print(f"The model, trained on all rows, is {output / 'model.json'}", file=sys.stderr)
