"""`evorules tune`."""

import sys
from pathlib import Path

from evorules.cli.lab import RunOptions, ScoreOptions, show_findings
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
    json: bool = False,
    scoring: ScoreOptions | None = None,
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
    json
        Print the figures as JSON.
    """
    from evorules.lab.tuning import search

    scoring = scoring or ScoreOptions()
    dataset = scoring.read(data, reading)
    output = output or Path(f"tune-{dataset.name}-{model}".replace(":", "-"))
    with progress_bar(f"{trials:,} trials") as progress:
        found = search.tune(
            dataset,
            model,
            output=output,
            trials=trials,
            folds=folds,
            seed=scoring.seed,
            metric=scoring.metric,
            progress=progress,
            **vars(running or RunOptions()),
        )
    show_findings(found, output, json)
    if found.model is not None:
        print(f"The model, trained on all rows, is {output / 'model.json'}", file=sys.stderr)
