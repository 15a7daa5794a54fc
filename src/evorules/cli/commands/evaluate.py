"""`evorules evaluate`."""

from pathlib import Path

from evorules.cli.options import FormatOptions
from evorules.store.output import json_text


def evaluate(
    model: Path,
    data: str,
    /,
    *,
    target: str | None = None,
    json: bool = False,
    reading: FormatOptions | None = None,
) -> None:
    """Score a saved model on a table that has the true values, with a confusion matrix.

    Parameters
    ----------
    model
        A file that `evorules fit` saved.
    data
        A file, or - for standard input. It needs the model's columns, in any order.
    target
        The column with the true values, if its name is not the one that it had in training.
    json
        Print the figures as JSON.
    """
    from evorules.data.reading.for_model import labelled_chunks
    from evorules.report.evaluation import evaluate_model, evaluation_report
    from evorules.store.files import load

    fitted = load(model)
    chunks = labelled_chunks(fitted, data, reading or FormatOptions(), target)
    figures = evaluate_model(fitted, chunks)
    if json:
        print(json_text(figures))
    else:
        evaluation_report(figures).show()
