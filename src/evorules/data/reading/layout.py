"""Where the table is among the rows of a text file or a sheet, and how wide."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from evorules.data.reading.cells import NumberedRow, Request
from evorules.data.reading.header import FirstRows, Row, commonest, extent, is_remark, is_word
from evorules.data.reading.messages import counted, notice
from evorules.data.reading.names import column_names
from evorules.errors import InputError
from evorules.limits import check_limit

SAMPLE_ROWS = 1_000


@dataclass(frozen=True)
class Layout:
    """The header, as written, and how many of the sampled rows come before the data."""

    header: Row
    has_header: bool
    n_leading: int

    def names(self) -> list[str]:
        return column_names(self.header)

    def fit(self, rows: Iterable[tuple[int, Row]], request: Request) -> Iterator[NumberedRow]:
        """Give rows the table's width. Only empty cells are cut, and only unnamed ones added."""
        width = len(self.header)
        needed = extent(self.header) if self.has_header else width
        for line, row in rows:
            if len(row) == width:
                yield line, row
            elif len(row) >= needed and extent(row) <= width:
                yield line, (row + [""] * width)[:width]
            elif extent(row) and not is_remark(row):
                request.on_malformed(
                    f"Line {line:,} has {counted(len(row), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Mend the line (a cell that holds the delimiter "
                    "needs quotes), remove it if it is a note, or check --delimiter."
                )


def find_layout(sample: Sequence[Row], request: Request) -> Layout:
    """Find the header, if there is one, below any titles and above any row of units."""
    rows = [[cell.strip() for cell in row] for row in sample]
    if not any(map(any, rows)):
        raise InputError("The file is empty.")
    check_limit("columns", max(map(extent, rows)))
    first_rows = FirstRows(rows, request)
    start, has_header = first_rows.find_start()
    if n_titles := sum(map(any, rows[:start])):
        notice(f"Skipped {counted(n_titles, 'line')} of titles above the table.")

    body = [row for row in rows[start + has_header :] if any(row)]
    usual_length = commonest(map(len, body), default=0)
    width = max((extent(row) for row in body if len(row) == usual_length), default=0)
    if not has_header:
        return Layout([""] * width, False, start)
    header = rows[start][: max(extent(rows[start]), width)]
    if usual_length == width == len(header) + 1 and _are_row_names([row[0] for row in body]):
        header = ["", *header]
    has_units = start + 2 < len(rows) and first_rows.holds_units(start + 1)
    if has_units:
        notice("Skipped the row below the header, which holds units and no numbers.")
    return Layout(header, True, start + 1 + has_units)


def _are_row_names(cells: Sequence[str]) -> bool:
    """R writes each row's name or number first, and leaves that column out of the header."""
    are_names = len(set(cells)) == len(cells) and all(map(is_word, cells))
    return len(cells) > 2 and (are_names or cells == [str(n + 1) for n in range(len(cells))])
