"""A table as its rows arrive, from a file or a live pipe."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from evorules.data.attributes import Category
from evorules.data.reading.cells import Chunk, RawTable, Request
from evorules.data.reading.columns import Column
from evorules.data.reading.conventions import whole_if_possible
from evorules.data.reading.extra_rows import without_extra_rows
from evorules.data.reading.messages import notice, quoted
from evorules.data.reading.options import TableOptions
from evorules.data.reading.schema import Field, Schema, SchemaReader
from evorules.data.reading.sources import open_table
from evorules.data.reading.understanding import ReadColumn, understand

MOST_REPORTS = 100


class TableStream:
    """Yields `(X, y)` for the rows that have arrived, indexed by line number.

    The columns are those of `model`, or else are understood from the first rows. `y` is missing
    in a row without a target. A malformed row is reported, counted and skipped: one with the
    wrong number of cells, or with a word where a number or a date belongs.
    """

    def __init__(self, source: Any, options: TableOptions | None = None, model: Any = None) -> None:
        self.n_malformed = 0
        self._source = source
        self._options = options or TableOptions()
        self._schema = None if model is None else _schema_to_resume(model)

    def __iter__(self) -> Iterator[tuple[pd.DataFrame, pd.Series]]:
        options, schema, reader = self._options, self._schema, None
        request = schema.request(options) if schema else Request(options, target=options.target)
        with open_table(self._source, replace(request, on_malformed=self._report)) as raw:
            for chunk in filter(len, (without_extra_rows(chunk, raw) for chunk in raw.chunks)):
                if reader is None:
                    reader = _StreamReader(raw, schema or _schema_of(raw, chunk, options), options)
                    position = reader.target_position(options.target)
                X, y = reader.labelled(chunk, position)
                X.index = y.index = pd.Index(chunk.lines, name="line")
                if faults := reader.take_faults():
                    for line in sorted(faults):
                        self._report(faults[line])
                    X, y = X.drop(index=list(faults)), y.drop(index=list(faults))
                if y.dtype.kind == "f":
                    y = pd.Series(whole_if_possible(y.to_numpy()), y.index, name=y.name)
                if len(y):
                    yield X, y.infer_objects()

    def _report(self, problem: str) -> None:
        self.n_malformed += 1
        if self.n_malformed <= MOST_REPORTS:
            notice(f"Skipped a row. {problem}")
        if self.n_malformed == MOST_REPORTS:
            notice("Further malformed rows are only counted.")


class _StreamReader(SchemaReader):
    """Collects the rows with unreadable cells, and takes new categories as a matter of course."""

    def __init__(self, raw: RawTable, schema: Schema, options: TableOptions) -> None:
        super().__init__(raw, schema, options)
        self._faults: dict[int, str] = {}

    def take_faults(self) -> dict[int, str]:
        faults, self._faults = self._faults, {}
        return faults

    def on_unreadable(self, column: Column, unreadable: np.ndarray, field: Field) -> None:
        if field.name in self.schema.reading.get("empty_at_first", ()):
            # That it holds numbers was a guess, which is no reason to lose whole rows.
            super().on_unreadable(column, unreadable, field)
            return
        for row in np.flatnonzero(unreadable[column.codes]).tolist():
            line, cell = int(column.lines[row]), column.text[column.codes[row]].as_py()
            self._faults[line] = (
                f"Line {line:,}: {quoted(cell)} in {quoted(field.name)} is not a {field.kind}."
            )

    def on_unseen(self, categories: list[Category], field: Field) -> None:
        pass


def _schema_to_resume(model: Any) -> Schema:
    """Among classes that are numbers, a word is malformed, as it was before the stream stopped."""
    schema = Schema.of_model(model)
    if all(type(label) in (int, float) for label in schema.target.categories):
        return replace(schema, target=Field(schema.target.name, "number"))
    return schema


def _schema_of(raw: RawTable, chunk: Chunk, options: TableOptions) -> Schema:
    table = understand(raw, chunk, options)
    fields = [_field_of(column) for column in table.attributes]
    reading = table.reading | {"empty_at_first": table.empty_names}
    return Schema(fields, _field_of(table.target), reading)


def _field_of(column: ReadColumn) -> Field:
    if column.values.dtype.kind == "b":
        return Field(column.name, column.kind, (False, True))
    is_nominal = column.kind == "category"
    return Field(
        column.name, column.kind, column.values.cat.categories.tolist() if is_nominal else ()
    )
