"""`evorules predict`."""

import sys
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from evorules.cli.options import FormatOptions


def predict(
    model: Path,
    data: str,
    /,
    *,
    keep: Annotated[tuple[str, ...], Parameter(show_default=False)] = (),
    output: Path | None = None,
    reading: FormatOptions | None = None,
) -> None:
    """Write a CSV row for each row of a table: the prediction, and each class's probability.

    Parameters
    ----------
    model
        A file that `evorules fit` saved.
    data
        A file, or - for standard input. It needs the model's columns, in any order.
    keep
        A column to copy to the output, such as an identifier. Repeat for more.
    output
        The file to write, in place of standard output.
    """
    from evorules.report.predictions import write_predictions
    from evorules.store.files import load
    from evorules.store.output import check_destination, replacing

    check_destination(output, model, data)
    fitted = load(model)
    with replacing(output) if output else nullcontext(sys.stdout) as file:
        write_predictions(fitted, data, file, reading or FormatOptions(), keep)
