"""Reading a file as a fitted model's training table was read."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import pandas as pd

from evorules.data.reading.conventions import whole_if_possible
from evorules.data.reading.extra_rows import every_row, without_extra_rows, without_totals
from evorules.data.reading.messages import counted, notice, quoted
from evorules.data.reading.options import FileOptions
from evorules.data.reading.schema import Schema, SchemaReader
from evorules.data.reading.sources import open_table
from evorules.errors import InputError


@contextmanager
def open_for_model(model: Any, source: Any, options: FileOptions) -> Iterator[SchemaReader]:
    schema = Schema.of_model(model)
    with open_table(source, schema.request(options)) as raw:
        yield SchemaReader(raw, schema, options)


def labelled_chunks(
    model: Any, source: Any, options: FileOptions, target: str | None = None
) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
    """The rows that have a target, a chunk at a time."""
    n_labelled = n_unlabelled = 0
    with open_for_model(model, source, options) as reader:
        position = reader.target_position(target)
        for chunk in reader.raw.chunks:
            rows = without_totals(without_extra_rows(chunk, reader.raw))
            X, y = reader.labelled(rows, position)
            n_labelled += y.count()
            n_unlabelled += len(y) - y.count()
            if y.count():
                yield X[y.notna()], y.dropna().infer_objects()
    name = quoted(reader.raw.names[position])
    if not n_labelled:
        raise InputError(f"The table has no rows with a value for {name}.")
    if n_unlabelled:
        notice(f"Left out {counted(n_unlabelled, 'row')} without a value for {name}.")


def read_labelled(
    model: Any, source: Any, options: FileOptions, target: str | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """All the rows that have a target."""
    frames, targets = zip(*labelled_chunks(model, source, options, target), strict=True)
    y = pd.concat(targets, ignore_index=True)
    if y.dtype.kind == "f":
        y = pd.Series(whole_if_possible(y.to_numpy()), name=y.name)
    return pd.concat(frames, ignore_index=True), y


def read_for_model(model: Any, source: Any, reading: FileOptions | None = None) -> pd.DataFrame:
    """The attributes of every row, as the model takes them. The target need not be there."""
    with open_for_model(model, source, reading or FileOptions()) as reader:
        frames = [reader.attributes(chunk) for chunk in every_row(reader.raw.chunks)]
    if not frames:
        raise InputError("The table has no rows of data.")
    return pd.concat(frames, ignore_index=True)
