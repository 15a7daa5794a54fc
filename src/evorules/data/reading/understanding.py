"""From a file's cells to attributes and a target, with an account of each column."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evorules.data.attributes import Kind
from evorules.data.reading.cells import Chunk, RawTable
from evorules.data.reading.columns import BOOLEANS, Column
from evorules.data.reading.conventions import Conventions, EveryColumn, whole_if_possible
from evorules.data.reading.kinds import kind_of
from evorules.data.reading.messages import counted, notice, quoted
from evorules.data.reading.names import NameIndex, default_name
from evorules.data.reading.numbers import NO_NUMBER, TIME_OF_DAY
from evorules.data.reading.options import TableOptions
from evorules.data.reading.screening import why_not_an_attribute
from evorules.errors import InputError

_TARGET = re.compile(r"class|target|label|outcome", re.IGNORECASE)


@dataclass
class ReadColumn:
    """A column of the file. `left_out` gives the reason if it is not used."""

    values: pd.Series
    kind: Kind
    left_out: str | None = None

    @property
    def name(self) -> str:
        return str(self.values.name)


@dataclass
class ReadTable:
    """All the columns of a file, in its order, with the rows that lack a target still there."""

    columns: list[ReadColumn]
    target: ReadColumn
    format: str
    reading: dict[str, Any]

    @property
    def attributes(self) -> list[ReadColumn]:
        return [c for c in self.columns if c is not self.target and not c.left_out]

    @property
    def empty_names(self) -> list[str]:
        """Of the attributes that hold no value at all."""
        return [column.name for column in self.attributes if not column.values.count()]


def understand(
    raw: RawTable, chunk: Chunk, options: TableOptions, keep: Sequence[str] = ()
) -> ReadTable:
    """Read each column as what it holds, or as the options say. Those in `keep` are never ids."""
    index = NameIndex(raw.names)
    forced = _forced_kinds(index, options)
    ignored = set(index.find_all(options.ignore, "ignore"))
    conventions = Conventions(raw, options, {})

    def every_column() -> Iterator[Column]:
        for position, (name, cells) in enumerate(zip(raw.names, chunk.columns, strict=True)):
            declared = raw.kinds.get(position)
            yield Column(name, cells, chunk.lines, declared=declared, missing=conventions.missing)

    columns = {}
    for position, column in enumerate(every_column()):
        if column.name == default_name(position) and raw.has_header and _is_blank(column):
            continue
        kind = "category" if position in ignored else forced.get(position) or kind_of(column)
        values = _values(column, kind, conventions, every_column)
        series = pd.Series(values, name=column.name, copy=False)
        columns[position] = ReadColumn(series, kind, "ignored" if position in ignored else None)

    target = _choose_target(columns, raw, index, options.target)
    for position in raw.unused.difference(forced, ignored):
        if columns[position] is not target:
            columns[position].left_out = "not among the file's @inputs"
    table = ReadTable(list(columns.values()), target, raw.format, conventions.to_remember())
    suspects = {p: c for p, c in columns.items() if p not in forced and c.name not in keep}
    _leave_out_identifiers(table, suspects)
    if not table.attributes:
        raise InputError(
            f"There is no column to learn from beside the target {quoted(target.name)}."
            + (" If the file has several, give its --delimiter." if len(columns) == 1 else "")
        )
    for attribute in table.attributes:
        if attribute.kind == "category":
            attribute.values = _as_booleans(attribute.values)
    if not raw.has_header:
        table.reading["headerless_width"] = len(raw.names)
    return table


def _forced_kinds(index: NameIndex, options: TableOptions) -> dict[int, Kind]:
    forced: dict[int, Kind] = dict.fromkeys(index.find_all(options.nominal, "nominal"), "category")
    for position in index.find_all(options.numeric, "numeric"):
        if forced.setdefault(position, "number") != "number":
            raise InputError(f"{quoted(index.names[position])} cannot be --nominal and --numeric.")
    return forced


def _leave_out_identifiers(table: ReadTable, suspects: dict[int, ReadColumn]) -> None:
    # A lone attribute that counts 1, 2, 3 is all there is to learn from, and so no row number.
    is_lone = len(table.attributes) == 1
    for position, column in suspects.items():
        if column is table.target or column.left_out:
            continue
        if reason := why_not_an_attribute(column.values, is_first=position == 0 and not is_lone):
            column.left_out = reason
            option = "--nominal" if column.kind == "category" else "--numeric"
            notice(f"Left out {quoted(column.name)}, which looks like {reason}. {option} keeps it.")


def describe_unreadable(column: Column, unreadable: np.ndarray, kind: Kind) -> str:
    count = int(column.counts[unreadable].sum())
    others = f", like {counted(count - 1, 'other cell')}," if count > 1 else ""
    unit = column.numerals.unit if kind == "number" else None
    wanted = unit if unit == TIME_OF_DAY else f"number in {unit}" if unit else kind
    return (
        f"Column {quoted(column.name)}: {column.cite(unreadable)}{others} is not a {wanted}, and "
        "is read as missing."
    )


def _is_blank(column: Column) -> bool:
    return bool(column.text.null_count == len(column.text))


def _values(column: Column, kind: Kind, conventions: Conventions, others: EveryColumn) -> Any:
    if kind == "category":
        return column.categories()
    convert = conventions.numbers if kind == "number" else conventions.dates
    values, unreadable = convert(column, others)
    if unreadable is not None:
        notice(f"{describe_unreadable(column, unreadable, kind)} For categories, use --nominal.")
    if conventions.units.get(column.name) == TIME_OF_DAY:
        notice(f"Column {quoted(column.name)} is read as hours, so 18:30 is 18.5.")
    return whole_if_possible(values)


def _as_booleans(values: pd.Series) -> pd.Series:
    """True and false, in any letter case, as booleans. Other categories stay as they are."""
    categories = values.cat.categories
    words = [text.lower() for text in categories[:20]]
    if len(categories) > 20 or BOOLEANS.keys().isdisjoint(words):
        return values
    if not all(word in BOOLEANS or word in NO_NUMBER for word in words):
        return values
    truths = pd.array([*map(BOOLEANS.get, words), None], "boolean")[values.cat.codes.to_numpy()]
    return pd.Series(truths, name=values.name, dtype="boolean" if truths.isna().any() else bool)


def _choose_target(
    columns: dict[int, ReadColumn], raw: RawTable, index: NameIndex, wanted: str | None
) -> ReadColumn:
    position = raw.target if wanted is None else index.find(wanted, "target")
    if position is None:
        position = _default_target(columns)
    name = quoted(raw.names[position])
    if position not in columns:
        raise InputError(f"The target {name} has no values.")
    if columns[position].left_out:
        raise InputError(f"{name} cannot be both the target and ignored.")
    return columns[position]


def _default_target(columns: dict[int, ReadColumn]) -> int:
    """The last column, but for dates and ignored ones."""
    usable = [place for place, c in columns.items() if c.kind != "date" and not c.left_out]
    if not usable:
        raise InputError("No column can be the target: all are dates, or ignored.")
    likely = [columns[place].name for place in usable if _TARGET.fullmatch(columns[place].name)]
    name = columns[usable[-1]].name
    other = quoted(likely[0]) if likely and name not in likely else "another"
    notice(f"Taking {quoted(name)} as the target. For {other}, use --target.")
    return usable[-1]
