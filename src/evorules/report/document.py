"""A report as plain data, shown on a terminal and written as HTML, LaTeX and image files."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text

from evorules.report.latex import latex_table
from evorules.report.page import render_page
from evorules.report.table import Table, terminal_table
from evorules.store.output import replacing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PAGE = "report.html"
# Lists the plots and tables that the last report wrote, so that the next removes those only.
_WRITTEN = ".report-files"
_OWN_FILE = re.compile(r"(plots|tables)/[\w-]+\.(png|pdf|tex)")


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

    def write(self, folder: Path | str) -> None:
        """Write the page, each table as LaTeX and each plot as PNG and PDF."""
        from evorules.report.figures import save_figure

        folder = Path(folder).expanduser()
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

    def show(self, console: Console | None = None) -> None:
        """Print the leading tables and the summary."""
        console = console or Console()
        for item in self._items():
            if isinstance(item, Table) and item.leading:
                console.print(Text(item.caption))
                console.print(terminal_table(item, console), crop=False)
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
