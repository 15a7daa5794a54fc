"""Columns that are already known, such as a fitted model's, and finding them in a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.data.attributes import Category, Kind
from evorules.data.reading.cells import Chunk, RawTable, Request
from evorules.data.reading.columns import BOOLEANS, NO_CATEGORY, Column
from evorules.data.reading.conventions import Conventions
from evorules.data.reading.messages import counted, listed, notice, quoted
from evorules.data.reading.names import NameIndex, default_name, tidy
from evorules.data.reading.numbers import NO_NUMBER, PER_CENT
from evorules.data.reading.options import FileOptions
from evorules.data.reading.understanding import describe_unreadable
from evorules.errors import InputError

_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)


@dataclass(frozen=True)
class Field:
    """A column as training saw it."""

    name: str
    kind: Kind
    categories: Sequence[Category] = ()

    def category(self, text: str) -> Category | None:
        """The known category that a cell stands for, None if it is missing, or else its text."""
        for spelling in (text, re.sub(r"(?<=\d)[.,]0$", "", text)):
            if spelling in self._by_text:
                return self._by_text[spelling]
        if text in NO_CATEGORY:
            return None
        # A model fitted in Python may have numbers or booleans as categories.
        if self._by_value and text.lower() in NO_NUMBER:
            return None
        if self._by_value and _NUMBER.fullmatch(text):
            number = float(text.replace(",", "."))
            return self._by_value.get(number, int(number) if number.is_integer() else number)
        if text.lower() in BOOLEANS:
            known = self._by_value.get(BOOLEANS[text.lower()], text)
            return next((t for t in self._by_text.values() if t.lower() == text.lower()), known)
        return text

    @cached_property
    def _by_text(self) -> dict[str, str]:
        texts = [category for category in self.categories if isinstance(category, str)]
        return {tidy(text): text for text in texts} | {text: text for text in texts}

    @cached_property
    def _by_value(self) -> dict[Category, Category]:
        return {value: value for value in self.categories if not isinstance(value, str)}


@dataclass(frozen=True)
class Schema:
    """The columns that a model takes, and how its training file was read."""

    attributes: Sequence[Field]
    target: Field
    reading: Mapping[str, Any]
    is_named: bool = True

    @classmethod
    def of_model(cls, model: Any) -> Self:
        if not hasattr(model, "reading_"):
            raise InputError(f"This takes a model fitted on a table, not {type(model).__name__}.")
        classes = model.classes_.tolist() if hasattr(model, "classes_") else None
        return cls(
            [Field(a.name, a.kind, a.categories) for a in model.encoding_.attributes],
            Field(model.target_name_ or "", "category" if classes else "number", classes or ()),
            model.reading_,
            hasattr(model, "feature_names_in_"),
        )

    @property
    def needed(self) -> list[str]:
        """The attributes' names, but for those that had no values in training."""
        empty = set(self.reading.get("empty", ()))
        return [field.name for field in self.attributes if field.name not in empty]

    def request(self, options: FileOptions) -> Request:
        return Request(options, self.needed, "headerless_width" in self.reading)


class SchemaReader:
    """Turns the chunks of an open file into a schema's columns."""

    def __init__(self, raw: RawTable, schema: Schema, options: FileOptions) -> None:
        self.raw = raw
        self.schema = schema
        self._conventions = Conventions(raw, options, schema.reading)
        self.index = NameIndex(_names_by_position(raw, schema, options) or raw.names)
        self._positions = _positions(self.index, schema.needed)
        self._reported: set[str] = set()

    def target_position(self, name: str | None) -> int:
        if name is not None:
            return self.index.find(name, "target")
        name = self.schema.target.name
        spare = set(range(len(self.raw.names))).difference(self._positions.values())
        position = self.index.get(name) if name else spare.pop() if len(spare) == 1 else None
        if position is None:
            wanted = f"no column {name!r}" if name else "no obvious column"
            raise InputError(f"The file has {wanted} with the true values. Name it with --target.")
        return position

    def attributes(self, chunk: Chunk) -> pd.DataFrame:
        """A frame that the model takes, with a row for each of the chunk's."""
        columns = {
            field.name if self.schema.is_named else place: (
                self.values(chunk, self._positions[field.name], field)
                if field.name in self._positions
                else np.full(len(chunk), np.nan)
            )
            for place, field in enumerate(self.schema.attributes)
        }
        X = pd.DataFrame(columns, copy=False)
        X.attrs["reading"] = dict(self.schema.reading)
        return X

    def target(self, chunk: Chunk, position: int) -> pd.Series:
        values = self.values(chunk, position, self.schema.target)
        name = self.schema.target.name or self.raw.names[position]
        return pd.Series(values, name=name, dtype=None if values.dtype.kind == "f" else object)

    def labelled(self, chunk: Chunk, position: int) -> tuple[pd.DataFrame, pd.Series]:
        """The attributes and the target, which is missing in the rows that have none."""
        return self.attributes(chunk), self.target(chunk, position)

    def values(self, chunk: Chunk, position: int, field: Field) -> Any:
        unit = self._conventions.units.get(field.name)
        column = self._column(chunk, position, unit)
        if field.kind == "category":
            return self._categories(column, field)
        convert = self._conventions.numbers if field.kind == "number" else self._conventions.dates
        values, unreadable = convert(
            column, lambda: (self._column(chunk, p) for p in range(len(chunk.columns)))
        )
        if unreadable is not None:
            self.on_unreadable(column, unreadable, field)
        if not unit and self._conventions.units.get(field.name) == PER_CENT:
            notice(
                f"Column {quoted(field.name)} has % signs, which it lacked in training. 51% is "
                "read as 51. If training had that as 0.51, write it so here."
            )
        return values

    def on_unreadable(self, column: Column, unreadable: np.ndarray, field: Field) -> None:
        if self._is_news(field):
            notice(describe_unreadable(column, unreadable, field.kind))

    def on_unseen(self, categories: list[Category], field: Field) -> None:
        if self._is_news(field):
            notice(f"Column {quoted(field.name)}: the model does not know {listed(categories)}.")

    def _is_news(self, field: Field) -> bool:
        is_news = field.name not in self._reported
        self._reported.add(field.name)
        return is_news

    def _column(self, chunk: Chunk, position: int, unit: str | None = None) -> Column:
        return Column(
            self.index.names[position],
            chunk.columns[position],
            chunk.lines,
            declared=self.raw.kinds.get(position),
            missing=self._conventions.missing,
            unit=unit,
        )

    def _categories(self, column: Column, field: Field) -> pd.Categorical:
        texts = column.categories(no_category=())
        places, distinct = pd.factorize(
            np.array([*map(field.category, texts.categories.tolist()), None], dtype=object)
        )
        known = set(field.categories)
        if unseen := [category for category in distinct if category not in known]:
            self.on_unseen(unseen, field)
        return pd.Categorical.from_codes(places[texts.codes], pd.Index(distinct, dtype=object))


def _names_by_position(raw: RawTable, schema: Schema, options: FileOptions) -> list[str] | None:
    """The model's names for the file's columns, where one of the two has no names of its own."""
    if set(schema.needed) <= set(raw.names) and raw.has_header:
        return None
    if width := schema.reading.get("headerless_width"):
        with_target = [default_name(position) for position in range(width)]
    elif not schema.is_named or options.header is False:
        with_target = [*(field.name for field in schema.attributes), schema.target.name]
    else:
        return None
    if len(raw.names) == len(with_target):
        return [ours or theirs for ours, theirs in zip(with_target, raw.names, strict=True)]
    if len(raw.names) == len(with_target) - 1:
        return [name for name in with_target if name != schema.target.name]
    raise InputError(
        f"The file has {counted(len(raw.names), 'column')}. With no names to go by, the model "
        f"needs {len(with_target) - 1:,} in their order of training, or those and the target."
    )


def _positions(index: NameIndex, names: Sequence[str]) -> dict[str, int]:
    """Where each name is. A column that is exactly one name cannot stand in for another."""
    exact = {name: position for name in names if (position := index.exact(name)) is not None}
    taken = set(exact.values())
    positions = dict(exact)
    for name in names:
        if (
            name not in exact
            and (position := index.get(name)) not in taken
            and position is not None
        ):
            positions[name] = position
            taken.add(position)
    if absent := [name for name in names if name not in positions]:
        raise InputError(
            f"The file lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(absent)}. It has {listed(index.names, 20)}."
        )
    return positions
