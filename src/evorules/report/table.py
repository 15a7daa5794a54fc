"""A report's table, and how it fits a terminal."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as TerminalTable
from rich.text import Text

_WIDEST = 10_000
_UNWRAPPED = 24
_GAP = 3


@dataclass(frozen=True)
class Table:
    """`best` holds (row, column) pairs to stress. Only `leading` tables go to a terminal."""

    name: str
    caption: str
    header: Sequence[str]
    rows: Sequence[Sequence[Any]]
    text_columns: int = 1
    best: Collection[tuple[int, int]] = ()
    leading: bool = False


def terminal_table(table: Table, console: Console) -> TerminalTable:
    columns = [
        Column(
            Text(name), justify="left" if index < table.text_columns else "right", overflow="fold"
        )
        for index, name in enumerate(table.header)
    ]
    shown = TerminalTable(*columns, box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for row, cells in enumerate(table.rows):
        styles = ["bold" if (row, column) in table.best else "" for column in range(len(cells))]
        shown.add_row(*map(Text, map(str, cells), styles))
    roomy = console.options.update_width(_WIDEST)
    if console.measure(shown, options=roomy).maximum > console.width:
        # Headings and long texts wrap. Then the table runs over the edge, as a cut number misleads.
        for index, column in enumerate(columns):
            heading = console.measure(column.header, options=roomy).minimum
            widest = max(
                console.measure(cell, options=roomy).maximum for cell in ("", *column.cells)
            )
            if index >= table.text_columns or widest <= _UNWRAPPED:
                column.width = max(heading, widest)
        gaps = _GAP * (len(columns) - 1)
        narrowest = gaps + sum(column.width or _UNWRAPPED for column in columns)
        shown.width = narrowest if narrowest > console.width else None
    return shown
