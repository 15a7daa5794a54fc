"""Excel workbooks. Cells become text, so that a sheet is understood as its CSV export would be."""

import datetime
import io
import math
import re
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from decimal import Decimal
from itertools import chain, islice
from typing import Any

from evorules.data.reading.cells import RawTable, Request, chunks_of
from evorules.data.reading.header import MOST_TITLE_ROWS, Row
from evorules.data.reading.layout import SAMPLE_ROWS, find_layout
from evorules.data.reading.messages import listed, notice
from evorules.data.reading.names import NameIndex
from evorules.errors import InputError

# A sign in quotes, or after a backslash, is only a label: it does not scale the number.
_IN_PER_CENT = re.compile(r"""("[^"]*"|\\.|[^"\\%])*%""")


def open_workbook(stream: io.BufferedIOBase, request: Request, cleanup: ExitStack) -> RawTable:
    import openpyxl

    with _reading():
        book = openpyxl.load_workbook(stream, read_only=True, data_only=True, keep_links=False)
    cleanup.callback(book.close)
    sheet = _choose_sheet(book.worksheets, request.options.sheet)
    rows = _rows(sheet, _percentages(sheet), request.options.decimal or ".")
    sample = list(islice(rows, SAMPLE_ROWS))
    # A table may start anywhere on its sheet.
    margin = min((_indent(row) for _, row in sample), default=0)
    width = max((len(row) for _, row in sample), default=0)

    def aligned(row: Row) -> Row:
        return (row + [""] * (width - len(row)))[margin:]

    layout = find_layout([aligned(row) for _, row in sample], request)
    data = ((line, aligned(row)) for line, row in chain(sample[layout.n_leading :], rows))
    return RawTable(
        layout.names(),
        chunks_of(layout.fit(data, request), len(layout.header)),
        format=f"Excel, sheet {sheet.title!r}",
        has_header=layout.has_header,
    )


@contextmanager
def _reading() -> Iterator[None]:
    """openpyxl warns about styles, and meets a damaged file with whatever exception comes."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except Exception as error:
        raise InputError(
            f"The file is a zip archive, but not a readable .xlsx workbook ({error}). "
            "Unpack it, or save it as .xlsx or CSV."
        ) from error


def _choose_sheet(sheets: list[Any], wanted: str | None) -> Any:
    titles = [sheet.title for sheet in sheets]
    if wanted is not None:
        try:
            return sheets[NameIndex(titles).find(wanted, "sheet")]
        except InputError:
            raise InputError(
                f"--sheet: no sheet is {wanted!r}. There are {listed(titles)}."
            ) from None
    if not sheets:
        raise InputError("The workbook has no sheets.")
    tables = [sheet for sheet in sheets if sheet.sheet_state == "visible" and _has_table(sheet)]
    if len(tables) > 1:
        others = listed(sheet.title for sheet in tables[1:])
        notice(f"Reading sheet {tables[0].title!r}. Use --sheet for {others}.")
    return (tables or sheets)[0]


def _has_table(sheet: Any) -> bool:
    first_rows = islice(_rows(sheet, {}, "."), MOST_TITLE_ROWS)
    return sum(sum(map(bool, row)) > 1 for _, row in first_rows) > 1


def _percentages(sheet: Any) -> dict[int, int]:
    """The columns that show most of their numbers in per cent, and the line where each starts.

    They are taken whole, or a cell that lacks the format would be on another scale.
    """
    sheet.reset_dimensions()
    starts: dict[int, int] = {}
    leads: Counter[int] = Counter()
    with _reading():
        for line, cells in enumerate(islice(sheet.iter_rows(), SAMPLE_ROWS), start=1):
            for position, cell in enumerate(cells):
                if type(cell.value) in (int, float):
                    if is_percentage := _IN_PER_CENT.match(cell.number_format):
                        starts.setdefault(position, line)
                    if position in starts:
                        leads[position] += 1 if is_percentage else -1
    return {position: line for position, line in starts.items() if leads[position] > 0}


def _rows(sheet: Any, percentages: dict[int, int], mark: str) -> Iterator[tuple[int, Row]]:
    """The rows that hold anything, each up to its last such cell."""
    sheet.reset_dimensions()  # Some programs record the wrong size.
    numbered = enumerate(sheet.iter_rows(values_only=True), start=1)
    while True:
        with _reading():
            batch = list(islice(numbered, MOST_TITLE_ROWS))
        if not batch:
            return
        for line, values in batch:
            row = [
                _text(value, mark, line >= percentages.get(position, math.inf))
                for position, value in enumerate(values)
            ]
            while row and not row[-1]:
                row.pop()
            if row:
                yield line, row


def _indent(row: Row) -> int:
    return next(position for position, cell in enumerate(row) if cell)


def _text(value: object, mark: str, in_per_cent: bool) -> str:
    if value is None:
        return ""
    if in_per_cent and type(value) in (int, float):
        return _text(float(Decimal(repr(value)).scaleb(2)), mark, False) + "%"
    if isinstance(value, datetime.datetime) and value.time() == datetime.time():
        return value.date().isoformat()
    if isinstance(value, float):
        # A fourth decimal shows that the point in 1.234 does not group thousands.
        text = repr(value).removesuffix(".0").replace(".", mark)
        return text + "0" if text[-4:-3] == mark and "e" not in text else text
    return str(value).strip()
