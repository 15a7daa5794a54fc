"""A report as plain data, shown on a terminal and written as HTML, LaTeX and image files."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column
from rich.table import Table as TerminalTable
from rich.text import Text

from evorules.report.latex import latex_table
from evorules.report.page import render_page
from evorules.store.output import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"
# Lists the plots and tables that the last report wrote, so that the next removes those only.
_WRITTEN = ".report-files"
_OWN_FILE = re.compile(r"(plots|tables)/[\w-]+\.(png|pdf|tex)")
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


@dataclass(frozen=True)
class Plot:
    name: str
    caption: str
    figure: "Figure"


Item = str | Table | Plot


@dataclass(frozen=True)
class Section:
    title: str
    items: Sequence[Item]


@dataclass(frozen=True)
class Document:
    title: str
    summary: Sequence[str]
    sections: Sequence[Section]

    def write(self, folder: Path | str) -> Path:
        """Write the page, each table as LaTeX and each plot as PNG and PDF. Return the page."""
        from evorules.report.figures import save_figure

        folder = Path(folder)
        remove_report(folder)
        folder.mkdir(parents=True, exist_ok=True)
        with replacing(folder / PAGE) as file:
            file.write(render_page("document.html", self.title, document=self))
        files: dict[str, Table | Plot] = {}
        for item in self._items():
            if isinstance(item, Table):
                files[f"tables/{item.name}.tex"] = item
            elif isinstance(item, Plot):
                files |= {f"plots/{item.name}.{suffix}": item for suffix in ("png", "pdf")}
        (folder / _WRITTEN).write_text("\n".join(files))
        for name, item in files.items():
            path = folder / name
            path.parent.mkdir(exist_ok=True)
            if isinstance(item, Table):
                path.write_text(latex_table(item), "utf-8")
            else:
                save_figure(item.figure, path)
        return folder / PAGE

    def show(self, console: Console | None = None) -> None:
        """Print the leading tables and the summary."""
        console = console or Console()
        for item in self._items():
            if isinstance(item, Table) and item.leading:
                console.print(Text(item.caption))
                console.print(_terminal_table(item, console), crop=False)
                console.print()
        for paragraph in self.summary:
            console.print(Text(paragraph), soft_wrap=not console.is_terminal)

    def __str__(self) -> str:
        console = Console(color_system=None, width=100, force_jupyter=False)
        with console.capture() as captured:
            self.show(console)
        return captured.get().rstrip()

    def _items(self) -> Iterator[Item]:
        for section in self.sections:
            yield from section.items


def remove_report(folder: Path) -> None:
    """Remove the files that `Document.write` made in a folder, if it did."""
    listing = folder / _WRITTEN
    if listing.exists():
        for name in [PAGE, *filter(_OWN_FILE.fullmatch, listing.read_text().splitlines())]:
            (folder / name).unlink(missing_ok=True)
        listing.unlink()


def _terminal_table(table: Table, console: Console) -> TerminalTable:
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
