"""CSV and its kin: cells parted by commas, semicolons, tabs, bars or runs of spaces."""

import csv
import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.csv

from evorules.data.reading.cells import Chunk, RawTable, Request, chunks_of
from evorules.data.reading.header import MOST_TITLE_ROWS, Row, commonest, names_found
from evorules.data.reading.layout import SAMPLE_ROWS, Layout, find_layout
from evorules.data.reading.messages import notice
from evorules.data.reading.text import Lines

SPACES = " "
ONE_COLUMN = "\x1f"
# In order of preference. A comma is also a decimal mark, so it comes after the semicolon.
DELIMITERS = {"\t": "tabs", ";": "semicolons", ",": "commas", "|": "bars", SPACES: "spaces"}

_SAMPLE_CHARACTERS = 500_000
_EXCEL_HINT = re.compile(r'"?sep=(.)"?')
_TWO_NUMBERS = re.compile(r"(^|\s)[-\d.]+\s+[-\d.]+(\s|$)")


def open_delimited(lines: Lines, request: Request) -> RawTable:
    delimiter = request.options.separator
    if lines.wait() and (hint := _EXCEL_HINT.fullmatch(lines.at_hand()[0])):
        delimiter = delimiter or hint[1]
        next(lines)
    sample = _sample(lines)
    delimiter = delimiter or _find_delimiter(sample, request.expected)
    records = _sample_records(sample, delimiter)
    layout = find_layout([row for _, row in records], request)
    for _ in range(records[layout.n_leading - 1][0] if layout.n_leading else 0):
        next(lines)
    return RawTable(
        layout.names(),
        _chunks(lines, delimiter, layout, request),
        format=f"text with {DELIMITERS[delimiter]}" if delimiter in DELIMITERS else "text",
        has_header=layout.has_header,
        delimiter=delimiter,
    )


def _sample(lines: Lines) -> list[str]:
    """The first lines. From a live pipe, those that have come, once two look like rows."""
    if lines.live:
        while sum(bool(line.strip()) and line[0] != "#" for line in lines.at_hand()) < 2:
            if not lines.wait(len(lines.at_hand()) + 1):
                break
    else:
        lines.wait(MOST_TITLE_ROWS)
    sample: list[str] = []
    size = 0
    for line in islice(lines.at_hand(), SAMPLE_ROWS):
        if size > _SAMPLE_CHARACTERS and len(sample) >= 10:
            break
        sample.append(line)
        size += len(line)
    return sample


def _reader(lines: Iterable[str], delimiter: str) -> Any:
    if delimiter == SPACES:
        lines = (line.replace("\t", " ").strip() for line in lines)
    return csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True)


def _sample_records(sample: Sequence[str], delimiter: str) -> list[tuple[int, Row]]:
    """Each row with the line that it ends on. A fault is reported later, in reading for real."""
    reader = _reader(sample, delimiter)
    records: list[tuple[int, Row]] = []
    with suppress(csv.Error):
        records.extend((reader.line_num, row) for row in reader)
    return records


def _find_delimiter(sample: Sequence[str], expected: Sequence[str]) -> str:
    """The delimiter that gives the most rows the same number of cells."""
    sample = [line for line in sample if line.strip()][: 4 * MOST_TITLE_ROWS]
    if len(expected) == 1 and sample and names_found([sample[0].strip('"')], expected):
        return ONE_COLUMN
    sample = [line for line in sample if not line.startswith("#")] or sample
    agreement = {}
    for delimiter in DELIMITERS:
        rows = [row for _, row in _sample_records(sample, delimiter)]
        width = commonest((len(row) for row in rows if len(row) > 1), default=0)
        regular = [row for row in rows if len(row) == width]
        # In a file laid out with spaces, a tab or a decimal comma leaves numbers side by side.
        glued = all(any(map(_TWO_NUMBERS.search, row)) for row in regular)
        if regular and (delimiter == SPACES or not glued):
            agreement[delimiter] = len(regular) / len(rows)
    spaces = agreement.pop(SPACES, 0)
    best = max(agreement, key=agreement.__getitem__, default=ONE_COLUMN)
    if agreement.get(best, 0) >= 0.5:
        return best
    return SPACES if spaces >= 0.75 else best


def _chunks(lines: Lines, delimiter: str, layout: Layout, request: Request) -> Iterator[Chunk]:
    width = len(layout.header)
    lines.expect_columns(width)
    while lines.wait():
        if chunk := _regular_chunk(lines, delimiter, width):
            lines.skip_all_at_hand()
            yield chunk
        else:
            rows = _rows_at_hand(lines, delimiter, width, request)
            yield from chunks_of(layout.fit(rows, request), width)


def _regular_chunk(lines: Lines, delimiter: str, width: int) -> Chunk | None:
    """The lines at hand through Arrow's parser, which is much faster, if each is one whole row."""
    block = lines.at_hand()
    text = "\n".join(block)
    if delimiter == SPACES or not delimiter.isascii() or ' "' in text:
        return None
    names = [str(position) for position in range(width)]
    # A last line of our own, which a quote that is still open would swallow.
    data = f"{text}\n{delimiter.join('0' * width)}\n".encode()
    try:
        table = pyarrow.csv.read_csv(
            pa.BufferReader(data),
            pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data)),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if table.num_rows != len(block) + 1:
        return None
    columns = [column.combine_chunks()[:-1] for column in table.columns]
    return Chunk(columns, lines.number + 1 + np.arange(len(block)))


def _rows_at_hand(
    lines: Lines, delimiter: str, width: int, request: Request
) -> Iterator[tuple[int, Row]]:
    """The rows that start in the lines at hand, one by one."""
    last = lines.number + len(lines.at_hand())
    is_open = False

    def lines_of_rows() -> Iterator[str]:
        nonlocal is_open
        # In a stream, a stray quote must not swallow the rows that follow.
        while not (request.streaming and lines.number >= line) and lines.wait():
            yield next(lines)
        is_open = True

    reader = _reader(lines_of_rows(), delimiter)
    while (line := lines.number + 1) <= last:
        try:
            row = next(reader)
        except csv.Error:
            is_open = True
        if is_open:
            request.on_malformed(
                f"Line {line:,} opens a quote that is not closed, or has a cell longer than the "
                f"limit of {csv.field_size_limit():,} characters."
            )
            reader, is_open = _reader(lines_of_rows(), delimiter), False
            continue
        if lines.number > line and any(cell.count(delimiter) >= width > 1 for cell in row):
            notice(f"Quotes join lines {line:,} to {lines.number:,} into one row. Is one stray?")
        yield line, row
