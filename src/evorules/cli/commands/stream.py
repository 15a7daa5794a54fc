"""`evorules stream`."""

import logging
import sys
from functools import partial
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from evorules.cli.options import ReadOptions
from evorules.cli.settings import parse_settings
from evorules.errors import InputError
from evorules.store.output import json_text


def stream(
    data: str,
    /,
    *,
    model: Literal["xcs", "ucs", "zcs-dm", "xcsf"] | None = None,
    set: tuple[str, ...] = (),
    seed: int = 0,
    task: Literal["classification", "regression"] | None = None,
    output: Annotated[str | None, Parameter(allow_leading_hyphen=True)] = None,
    checkpoint: Path | None = None,
    resume: bool = False,
    skip: int | None = None,
    plot: Path | None = None,
    save_every: float = 60,
    report_every: int | None = None,
    max_rows: int | None = None,
    json: bool = False,
    reading: ReadOptions | None = None,
) -> None:
    """Predict each row of a file or a live pipe, and then learn from it.

    Parameters
    ----------
    data
        A file, - for standard input, or a built-in problem such as builtin:mux11.
    model
        By default ucs for classes and xcsf for a number.
    set
        A parameter of the model, as NAME=VALUE. Repeat for more.
    seed
        The same seed gives the same predictions.
    task
        By default this is judged from the first rows.
    output
        Write predictions to this CSV file as they are made; - for standard output.
    checkpoint
        Keep the model and its scores in this file. It is a model file for the other commands.
    resume
        Go on from the checkpoint, if it exists. Rows that it has seen are passed over.
    skip
        Pass over just this many rows; 0 takes every row as new.
    plot
        Draw the score over time in this PNG, SVG or PDF file.
    save_every
        The seconds between renewals of the checkpoint and the plot. Stopping renews them too.
    report_every
        The rows between lines of the running score. By default the lines thin out.
    max_rows
        Stop after this many rows.
    json
        Print the final figures as JSON.
    """
    from evorules.lab.streams.recipe import Recipe
    from evorules.lab.streams.run import open_run
    from evorules.lab.streams.session import Outputs, follow
    from evorules.parameters import real, whole

    _check_files(data, None if output == "-" else output, checkpoint, plot)
    outputs = Outputs(
        output,
        checkpoint,
        plot,
        real("--save-every", save_every, 0),
        None if report_every is None else whole("--report-every", report_every, 1),
    )
    run = open_run(Recipe(model, task, parse_settings(set), seed), checkpoint, resume)
    # Standard output holds one kind of thing: predictions, or else JSON, or else the scores.
    show = partial(print, file=sys.stderr if json or output == "-" else sys.stdout, flush=True)
    batches = run.batches(data, reading or ReadOptions(), skip, max_rows)
    has_ended = follow(run, batches, outputs, lambda report: show(_line(report, run.scores.metric)))
    if run.model is not None:
        summary = run.summary()
        if json:
            print(json_text(summary), file=sys.stderr if output == "-" else sys.stdout)
        else:
            show(_closing(summary))
        if checkpoint is not None:
            logging.getLogger("evorules").warning(f"Saved the checkpoint to {checkpoint}.")
    if not has_ended:
        raise KeyboardInterrupt
    if run.model is None:
        raise InputError("The stream ended without a row that has a value for the target.")


def _check_files(data: str, output: str | None, checkpoint: Path | None, plot: Path | None) -> None:
    from evorules.store.output import check_destination, check_plot_destination

    check_destination(output, data)
    check_destination(checkpoint, data)
    check_plot_destination(plot, data)
    paths = [Path(path).expanduser() for path in (output, checkpoint, plot) if path is not None]
    if any(one.resolve() == other.resolve() for one, other in combinations(paths, 2)):
        raise InputError("--output, --checkpoint and --plot must name different files.")


def _score(score: float, metric: str) -> str:
    return f"{score:.1%}" if metric == "accuracy" else f"{score:#.4g}"


def _line(report: Any, metric: str) -> str:
    model, baseline, recent, recent_baseline = (
        f"{_score(score, metric):>6}" for score in (*report.overall, *report.recent)
    )
    return (
        f"{report.n_scored:>9,} rows: {'accuracy' if metric == 'accuracy' else 'error'} {model} "
        f"(last value {baseline}); lately {recent} ({recent_baseline})"
    )


def _closing(summary: dict[str, Any]) -> str:
    text = (
        f"Rows read: {summary['rows']:,}; scored: {summary['scored']:,}; without a target: "
        f"{summary['unlabelled']:,}; malformed and skipped: {summary['malformed']:,}."
    )
    if not summary["scored"]:
        return text
    metric = summary["metric"]
    return (
        f"{text}\n{metric.replace('_', ' ').capitalize()} of {summary['model']}: "
        f"{_score(summary['score'], metric)}. Of repeating the last value: "
        f"{_score(summary['last_value_score'], metric)}."
    )
