"""Rows that are not data: empty ones, copies of the header, and totals."""

import re
from collections.abc import Iterable, Iterator

import numpy as np

from evorules.data.reading.cells import Chunk, RawTable
from evorules.data.reading.columns import Column
from evorules.data.reading.header import is_word
from evorules.data.reading.messages import notice

_TOTAL = re.compile(r"(grand )?(totals?|sum|summe|gesamt):?", re.IGNORECASE)


def without_extra_rows(chunk: Chunk, raw: RawTable) -> Chunk:
    """Drop empty rows, and copies of the header where files were joined."""
    extra = chunk.empty_rows()
    # Below a header of figures alone, such as 0,1,2, an equal row may well be data.
    if raw.has_header and raw.delimiter and any(map(is_word, raw.names)):
        extra |= chunk.rows_equal_to(raw.names)
    return chunk.select(~extra)


def without_totals(chunk: Chunk) -> Chunk:
    """Drop a last row that is called a total, if one of its cells is indeed its column's sum."""
    if len(chunk) < 3 or not _TOTAL.fullmatch(str(chunk.columns[0][-1].as_py()).strip()):
        return chunk
    for cells in chunk.columns[1:]:
        column = Column("", cells, chunk.lines)
        numerals = column.numerals
        numbers = numerals.values(numerals.mark or ".", strict=False)[column.codes]
        if numbers[-1] and np.isclose(np.nansum(numbers[:-1]), numbers[-1], rtol=1e-3):
            notice(f"Left out the totals on line {chunk.lines[-1]:,}.")
            return chunk.select(np.arange(len(chunk)) < len(chunk) - 1)
    return chunk


def every_row(chunks: Iterable[Chunk]) -> Iterator[Chunk]:
    """All rows, even empty ones, but for the run of them that spreadsheets leave at the end."""
    held: list[Chunk] = []
    for chunk in chunks:
        is_padding = np.logical_and.accumulate(chunk.empty_rows()[::-1])[::-1]
        if not is_padding.all():
            yield from held
            yield chunk.select(~is_padding)
            held = []
        if is_padding.any():
            held.append(chunk.select(is_padding))
    if (n_empty := sum(map(len, held))) > 1:
        notice(f"Skipped {n_empty:,} empty rows at the end of the file.")
    else:
        yield from held
