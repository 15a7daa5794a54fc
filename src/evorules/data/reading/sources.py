"""Opening a source. Its first bytes tell its format, whatever the file is called."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from evorules.data.problems import PREFIX, load_problem
from evorules.data.reading.arff import is_arff, open_arff
from evorules.data.reading.cells import Chunk, RawTable, Request
from evorules.data.reading.delimited import open_delimited
from evorules.data.reading.text import Lines
from evorules.data.reading.typed import open_frame, open_parquet
from evorules.data.reading.workbook import open_workbook
from evorules.errors import InputError

STANDARD_INPUT = "-"
BUILT_IN = "built-in problem"

_COMPRESSIONS: dict[bytes, Callable[[Any], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_OTHER_FORMATS = {
    rb"\xd0\xcf\x11\xe0": "an old .xls workbook, or one with a password",
    rb"%PDF-": "a PDF document",
    rb"SQLite format": "an SQLite database",
    rb"(?i)\s*<(\?xml|!doctype|html)": "HTML or XML",
    rb'\s*(\[\s*)?\{\s*"': "JSON",
}


@contextmanager
def open_table(source: Any, request: Request) -> Iterator[RawTable]:
    """Open a path, `-`, `builtin:NAME`, an open file or a frame."""
    with ExitStack() as cleanup:
        with _explaining_damage():
            table = _open(source, request, cleanup)
        yield replace(table, chunks=_guarded(table.chunks))


def _open(source: Any, request: Request, cleanup: ExitStack) -> RawTable:
    if isinstance(source, pd.DataFrame) or hasattr(source, "__arrow_c_stream__"):
        return open_frame(source)
    if isinstance(source, str) and source.startswith(PREFIX):
        table = open_frame(pd.concat(load_problem(source.removeprefix(PREFIX)), axis=1))
        return replace(table, format=BUILT_IN, target=len(table.names) - 1)

    stream = _open_bytes(source, cleanup)
    is_pipe = not stream.seekable()
    for signature, decompress in _COMPRESSIONS.items():
        if re.match(signature, stream.peek(8)):
            stream = cleanup.enter_context(decompress(stream))
    start = stream.peek(64)[:64]
    for signature, description in _OTHER_FORMATS.items():
        if re.match(signature, start):
            raise InputError(f"The file is {description}. Save the table as CSV or .xlsx.")
    if start.startswith(b"PK\x03\x04"):
        return open_workbook(io.BytesIO(stream.read()) if is_pipe else stream, request, cleanup)
    if request.options.sheet is not None:
        raise InputError("--sheet is for Excel workbooks, and this file is not one.")
    if start.startswith(b"PAR1\x15"):
        return open_parquet(io.BytesIO(stream.read()) if is_pipe else stream)
    lines = Lines(stream, request, live=request.streaming and is_pipe)
    return open_arff(lines, request) if is_arff(lines) else open_delimited(lines, request)


def _open_bytes(source: Any, cleanup: ExitStack) -> io.BufferedReader:
    if isinstance(source, str) and source == STANDARD_INPUT:
        source = getattr(sys.stdin, "buffer", sys.stdin)
    if isinstance(source, str | os.PathLike):
        try:
            return cleanup.enter_context(Path(source).expanduser().open("rb"))
        except OSError as error:
            raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    if not hasattr(source, "read"):
        raise InputError(f"Expected a path, an open file or a frame, not {type(source).__name__}.")
    if isinstance(source, io.TextIOBase):
        source = io.BytesIO(source.read().encode())
    if hasattr(source, "peek"):
        return source
    stream = io.BufferedReader(source)
    cleanup.callback(stream.detach)  # The caller's file stays open.
    return stream


def _guarded(chunks: Iterator[Chunk]) -> Iterator[Chunk]:
    with _explaining_damage():
        yield from chunks


@contextmanager
def _explaining_damage() -> Iterator[None]:
    try:
        yield
    except (
        OSError,
        EOFError,
        UnicodeError,
        zlib.error,
        lzma.LZMAError,
        pa.ArrowException,
    ) as error:
        raise InputError(f"The file is damaged or cut short: {error}") from error
