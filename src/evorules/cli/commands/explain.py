"""`evorules explain`."""

from pathlib import Path

from evorules.cli.options import FormatOptions
from evorules.errors import InputError
from evorules.store.output import json_text


def explain(
    model: Path,
    data: str,
    /,
    *,
    row: tuple[int, ...] = (),
    json: bool = False,
    reading: FormatOptions | None = None,
) -> None:
    """Show, for each row of a table, the rules that fired, what each added, and the total.

    Parameters
    ----------
    model
        A file that `evorules fit` saved.
    data
        A file, or - for standard input. It needs the model's columns, in any order.
    row
        Explain this row only. The first row of data is 1. Repeat for more.
    json
        Print a JSON list, with an item for each row.
    """
    from evorules.data.reading.for_model import read_for_model
    from evorules.store.files import load

    fitted = load(model)
    X = read_for_model(fitted, data, reading)
    X.index += 1
    if absent := [number for number in row if not 1 <= number <= len(X)]:
        raise InputError(f"There is no row {absent[0]}: the rows run from 1 to {len(X):,}.")
    explanation = fitted.explain(X.loc[list(row)] if row else X)
    if json:
        print(json_text(list(explanation.records())))
        return
    for place in range(len(explanation)):
        print(explanation.row_text(place), end="\n\n")
