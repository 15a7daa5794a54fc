"""What every format is read into: named columns of cells, a chunk of rows at a time."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NoReturn

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evorules.data.attributes import Kind
from evorules.data.reading.arrays import as_mask
from evorules.data.reading.options import FileOptions
from evorules.errors import InputError

NumberedRow = tuple[int, Sequence[str | None]]

_CELLS_PER_CHUNK = (1_000_000, 10_000_000)
_ROWS_PER_CHUNK = 10_000


def refuse_row(problem: str) -> NoReturn:
    raise InputError(problem)


@dataclass(frozen=True)
class Request:
    """What the caller knows and wants before a file is opened."""

    options: FileOptions
    # Names that the header should hold. They settle where it is, even above a single row.
    expected: Sequence[str] = ()
    # Whether a first row of words is taken for data, unless there are figures below it.
    likely_headerless: bool = False
    # A first row that holds this name is a header, whatever else it holds.
    target: str | None = None
    # If this returns, the row is skipped.
    on_malformed: Callable[[str], None] = refuse_row

    @property
    def streaming(self) -> bool:
        """Whether rows are wanted as they arrive, with bad ones skipped."""
        return self.on_malformed is not refuse_row


@dataclass(frozen=True)
class Chunk:
    """Some rows. A column holds text, or numbers if the format stores them as such."""

    columns: list[pa.Array | pa.ChunkedArray]
    lines: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def select(self, wanted: np.ndarray) -> "Chunk":
        if wanted.all():
            return self
        mask = pa.array(wanted)
        return Chunk([column.filter(mask) for column in self.columns], self.lines[wanted])

    def rows_equal_to(self, cells: Sequence[str]) -> np.ndarray:
        """Which rows hold just these cells, spaces aside."""
        found = np.ones(len(self), dtype=bool)
        for column, cell in zip(self.columns, cells, strict=True):
            text = pc.utf8_trim_whitespace(column.cast(pa.string()).fill_null(""))
            found &= as_mask(pc.equal(text, cell))
            if not found.any():
                break
        return found

    def empty_rows(self) -> np.ndarray:
        return self.rows_equal_to([""] * len(self.columns))


@dataclass
class RawTable:
    """An open file. Its chunks can be read once."""

    names: list[str]
    chunks: Iterator[Chunk]
    format: str
    has_header: bool = True
    delimiter: str | None = None
    # What the file itself says about its columns, by position.
    kinds: dict[int, Kind] = field(default_factory=dict)
    target: int | None = None
    unused: set[int] = field(default_factory=set)


def join_chunks(chunks: Sequence[Chunk]) -> Chunk:
    by_column = zip(*(chunk.columns for chunk in chunks), strict=True)
    columns = [pa.chunked_array(pieces) for pieces in by_column]
    if any(column.nbytes >= 2**31 for column in columns):
        raise InputError("A column holds more text than the limit of 2 GiB.")
    return Chunk(columns, np.concatenate([chunk.lines for chunk in chunks]))


def rows_per_chunk(width: int) -> int:
    """Enough to outweigh the fixed cost of each column, and few enough to fit in memory."""
    return int(np.clip(_ROWS_PER_CHUNK * width, *_CELLS_PER_CHUNK)) // max(width, 1)


def chunks_of(rows: Iterable[NumberedRow], width: int) -> Iterator[Chunk]:
    """Gather rows, each of `width` cells, into chunks."""
    remaining = iter(rows)
    while batch := list(islice(remaining, rows_per_chunk(width))):
        cells = pa.array(list(chain.from_iterable(row for _, row in batch)), pa.string())
        starts = np.arange(len(batch)) * width
        columns = [cells.take(starts + position) for position in range(width)]
        yield Chunk(columns, np.array([line for line, _ in batch]))
