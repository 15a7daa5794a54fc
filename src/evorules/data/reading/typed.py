"""Tables whose columns already have types: Parquet files, and frames in memory."""

import io
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import types

from evorules.data.attributes import Kind
from evorules.data.reading.cells import Chunk, RawTable, rows_per_chunk
from evorules.data.reading.messages import listed, notice
from evorules.data.reading.names import column_names
from evorules.errors import InputError
from evorules.limits import check_limit


def open_parquet(stream: io.BufferedIOBase) -> RawTable:
    import pyarrow.parquet

    file = pyarrow.parquet.ParquetFile(stream, pre_buffer=False)
    check_limit("rows", file.metadata.num_rows)
    schema = file.schema_arrow
    batches = file.iter_batches(rows_per_chunk(len(schema)), use_threads=False)
    return _open_batches(schema, batches, "Parquet")


def open_frame(frame: Any) -> RawTable:
    """A pandas or Polars frame, or anything else that Arrow can take as a table."""
    if isinstance(frame, pd.DataFrame):
        arrays = [_to_arrow(column) for _, column in frame.items()]
        table = pa.table(arrays, names=[str(name) for name in frame.columns])
    else:
        table = pa.table(frame)
    return _open_batches(table.schema, table.to_batches(rows_per_chunk(table.num_columns)), "frame")


def _to_arrow(column: pd.Series) -> pa.Array:
    if column.dtype == "category" and column.cat.categories.dtype.kind not in "biuf":
        # Intervals, periods and dates get the names by which a model will look them up.
        column = column.map(str, na_action="ignore").astype("category")
    try:
        return pa.array(column)
    except (pa.ArrowException, OverflowError):  # Objects of several types.
        return pa.array(column.astype("string"))


def _open_batches(schema: pa.Schema, batches: Iterable[pa.RecordBatch], format: str) -> RawTable:
    check_limit("columns", len(schema))
    if nested := [field.name for field in schema if not _is_flat(field.type)]:
        notice(f"Left out {listed(nested)}: a cell must be one number, date or text.")
    kept = [
        position
        for position, field in enumerate(schema)
        if _is_flat(field.type) and not field.name.startswith("__index_level_")
    ]
    if not kept:
        raise InputError("The table has no columns.")

    def chunks() -> Iterator[Chunk]:
        n_before = 0
        for batch in filter(len, batches):
            columns = [_cells(batch.column(position)) for position in kept]
            yield Chunk(columns, n_before + 1 + np.arange(len(batch)))
            n_before += len(batch)

    kinds = [_kind(schema.field(position).type) for position in kept]
    return RawTable(
        column_names([schema.field(position).name for position in kept]),
        chunks(),
        format=format,
        kinds={position: kind for position, kind in enumerate(kinds) if kind},
    )


def _is_flat(dtype: pa.DataType) -> bool:
    is_opaque = isinstance(dtype, pa.BaseExtensionType) or types.is_fixed_size_binary(dtype)
    return not (is_opaque or types.is_nested(dtype))


def _kind(dtype: pa.DataType) -> Kind | None:
    """Plain strings and booleans have none, and are understood as they are in a text file."""
    if types.is_integer(dtype) or types.is_floating(dtype) or types.is_decimal(dtype):
        return "number"
    if types.is_timestamp(dtype) or types.is_date(dtype):
        return "date"
    return "category" if types.is_dictionary(dtype) else None


def _cells(column: pa.Array) -> pa.Array:
    if types.is_dictionary(column.type):
        return column.dictionary.cast(pa.string()).take(column.indices)
    if types.is_floating(column.type):
        return pa.array(column.to_numpy(zero_copy_only=False).astype(float), from_pandas=True)
    if types.is_duration(column.type):
        return pa.array(column.to_pandas().dt.total_seconds())
    if types.is_time(column.type):  # With fractions of a second, it would not read as hours.
        column = column.cast(pa.time32("s"), safe=False)
    return column if types.is_integer(column.type) else column.cast(pa.string())
