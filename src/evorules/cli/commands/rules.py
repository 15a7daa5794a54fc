"""`evorules rules`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Literal

from evorules.cli.options import FormatOptions
from evorules.errors import InputError


def rules(
    model: Path,
    /,
    *,
    format: Literal["text", "csv", "json", "sql", "html"] | None = None,
    output: Path | None = None,
    data: str | None = None,
    size: int | None = None,
    sizes: bool = False,
    check: bool = False,
    table: str = "data",
    target: str | None = None,
    reading: FormatOptions | None = None,
) -> None:
    """Print a saved model's rules, or export them.

    Parameters
    ----------
    model
        A file that `evorules fit` saved.
    format
        By default it follows the suffix of --output, or else is text.
    output
        The file to write, in place of standard output.
    data
        A table that the model was not trained on, for the HTML page, --sizes and --check.
    size
        Keep this many of the leading rules, with their points fitted anew.
    sizes
        List the accuracy of each smaller size, instead of the rules.
    check
        List the rules that are subsumed, never fire or disagree, instead of the rules.
    table
        The table that the SQL query reads.
    target
        The column of --data with the true values, if its name is not the one of training.
    """
    from evorules.data.reading.for_model import read_for_model, read_labelled
    from evorules.report import exports
    from evorules.store.files import load
    from evorules.store.output import check_destination, replacing

    check_destination(output, model, data)
    form, options = format or exports.format_of(output), reading or FormatOptions()
    if check and (sizes or data is None):
        raise InputError("--check needs --data, and cannot go with --sizes.")
    if data is not None and not (check or sizes or form == "html"):
        raise InputError("--data is for --format html, --sizes and --check.")
    fitted = load(model) if size is None else exports.with_sizes(load(model)).with_size(size)
    if check:
        text = exports.export_check(fitted, form, read_for_model(fitted, data, options))
    else:
        X, y = (None, None) if data is None else read_labelled(fitted, data, options, target)
        if sizes:
            text = exports.export_sizes(fitted, form, X, y)
        else:
            text = exports.export(fitted, form, X=X, y=y, table=table)
    with replacing(output) if output else nullcontext(sys.stdout) as file:
        file.write(text)
