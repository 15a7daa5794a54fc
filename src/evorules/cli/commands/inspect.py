"""`evorules inspect`."""

from evorules.cli.options import ReadOptions
from evorules.store.output import json_text


def inspect(data: str, /, *, json: bool = False, reading: ReadOptions | None = None) -> None:
    """Show how a table is read: its rows, and each column's type, values and missing cells.

    Parameters
    ----------
    data
        A file, - for standard input, or a built-in problem such as builtin:wine.
    json
        Print the figures as JSON.
    """
    from evorules.data.reading.table import read_columns
    from evorules.report.inspection import describe_table, inspection_report

    figures = describe_table(read_columns(data, reading or ReadOptions()))
    if json:
        print(json_text(figures))
    else:
        inspection_report(figures).show()
