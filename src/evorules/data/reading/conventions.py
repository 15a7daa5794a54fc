"""Turning cells into numbers and dates, by the conventions that the whole file shows."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

import numpy as np

from evorules.data.reading.arrays import HEAD, matches
from evorules.data.reading.cells import RawTable
from evorules.data.reading.columns import Column
from evorules.data.reading.dates import ANY_DATE
from evorules.data.reading.messages import notice, quoted
from evorules.data.reading.numbers import PER_CENT
from evorules.data.reading.options import FileOptions
from evorules.errors import InputError

# Called only for a column in doubt, as going through the others takes time.
EveryColumn = Callable[[], Iterable[Column]]


class Conventions:
    """Settles what 1,234 and 01/02/2024 mean in a file.

    The user's option decides. Without one: the column's other values, then the other columns,
    then what the model's training file did. If none of them tells, the user is asked.
    """

    def __init__(self, table: RawTable, options: FileOptions, earlier: Mapping[str, Any]) -> None:
        self._delimiter = table.delimiter
        self._options = options
        self.missing = tuple(dict.fromkeys([*earlier.get("missing", ()), *options.missing]))
        self.units: dict[str, str] = dict(earlier.get("units", {}))
        self._earlier = earlier
        self._marks: dict[str, str] = {}
        self._orders: dict[str, str] = {}
        self._doubted: set[str] = set()
        self._missing_numbers = []
        for marker in self.missing:
            with suppress(ValueError):
                self._missing_numbers.append(float(marker.replace(",", ".")))

    def to_remember(self) -> dict[str, Any]:
        """What a later file needs in order to be read in the same way."""
        is_mixed = len(set(self._orders.values())) > 1
        return ({"date_orders": self._orders} if is_mixed else {}) | {
            "missing": list(self.missing),
            "delimiter": self._delimiter,
            "decimal": self._options.decimal or _agreed(self._marks.values()),
            "date_order": self._options.date_order or _agreed(self._orders.values()),
            "units": self.units,
        }

    def numbers(self, column: Column, others: EveryColumn) -> tuple[np.ndarray, np.ndarray | None]:
        """Each row's number or NaN, and by text which cells are unreadable, if any are."""
        unreadable = None
        if column.holds_text:
            mark = "." if column.declared else self._options.decimal or self._mark(column, others)
            by_text = column.numerals.values(mark, strict=self._options.decimal is not None)
            unreadable = _if_any(column.present & np.isnan(by_text))
            numbers = by_text[column.codes]
            if column.numerals.unit:
                self.units[column.name] = column.numerals.unit
        else:
            numbers = np.asarray(column.cells).copy()  # Arrow's own memory is read-only.
            if np.isinf(numbers).any():
                unreadable = column.present & ~column.numerals.readable
                numbers[np.isinf(numbers)] = np.nan
        if self._missing_numbers and (marked := np.isin(numbers, self._missing_numbers)).any():
            numbers = np.where(marked, np.nan, numbers)
        if self.units.get(column.name) == PER_CENT and column.name not in self._doubted:
            self._check_percentages(column, numbers)
        return numbers, unreadable

    def _check_percentages(self, column: Column, numbers: np.ndarray) -> None:
        """Programs differ on whether 51% without its sign is 51 or 0.51."""
        is_bare = ~matches(column.text, PER_CENT)
        is_bare[column.codes[np.isnan(numbers) | (numbers == 0)]] = False
        if is_bare[column.codes].any():
            self._doubted.add(column.name)
            notice(
                f"Column {quoted(column.name)} is in per cent, and {column.cite(is_bare)} has no % "
                "sign. It is read as if it had one. If it is a fraction of 1, multiply it by 100."
            )

    def dates(self, column: Column, others: EveryColumn) -> tuple[np.ndarray, np.ndarray | None]:
        """Each row's date or NaT, and by text which cells are unreadable, if any are."""
        by_text = column.dates.values(self._options.date_order or self._order(column, others))
        return by_text[column.codes], _if_any(column.present & np.isnat(by_text))

    def _mark(self, column: Column, others: EveryColumn) -> str:
        numerals = column.numerals
        if numerals.mark:
            return self._marks.setdefault(column.name, numerals.mark)
        if column.name in self._marks or not numerals.in_doubt.any():
            return self._marks.get(column.name, ".")

        has_commas = (numerals.in_doubt & matches(column.text, ",")).any()
        mark = _agreed(self._marks.values()) or _agreed(
            other.numerals.mark
            for other in others()
            if other.holds_text and other.numerals.readable.sum() > other.present.sum() / 2
        )
        if not mark and self._earlier.get("delimiter") == self._delimiter:
            mark = self._earlier.get("decimal")
        if not mark and self._delimiter == "," and has_commas:
            mark = "."
            notice(
                f"Column {quoted(column.name)}: took the comma of {column.cite(numerals.in_doubt)} "
                "to group thousands. If it is a decimal comma, use --decimal ,"
            )
        if not mark and (has_commas or self._delimiter == ";"):
            raise InputError(
                f"Column {quoted(column.name)}: {column.cite(numerals.in_doubt)} may have a "
                "decimal mark or a thousands separator. Give the file's decimal mark: "
                "--decimal . or --decimal ,"
            )
        return self._marks.setdefault(column.name, mark or ".")

    def _order(self, column: Column, others: EveryColumn) -> str:
        dates, earlier = column.dates, self._earlier.get("date_order")
        own = self._earlier.get("date_orders", {}).get(column.name)
        with_dots = own or earlier or "dmy"
        if order := dates.order(with_dots):
            return self._orders.setdefault(column.name, order)
        if column.name in self._orders or not dates.in_doubt.any():
            return self._orders.get(column.name, "dmy")
        order = own or _agreed(
            other.dates.order(with_dots)
            for other in others()
            if other.holds_text and matches(other.text[:HEAD], ANY_DATE).any()
        )
        if not (order := order or earlier):
            raise InputError(
                f"Column {quoted(column.name)}: {column.cite(dates.in_doubt)} may have the day or "
                "the month first. Say which: --date-order dmy or --date-order mdy"
            )
        return self._orders.setdefault(column.name, order)


def _agreed(answers: Iterable[str | None]) -> str | None:
    given = set(answers) - {None}
    return given.pop() if len(given) == 1 else None


def _if_any(mask: np.ndarray) -> np.ndarray | None:
    return mask if mask.any() else None


def whole_if_possible(numbers: np.ndarray) -> np.ndarray:
    """Integers, if every number is one and none is missing."""
    is_float = numbers.dtype.kind == "f"
    if is_float and all(_all_whole(part) for part in (numbers[:HEAD], numbers)):
        return numbers.astype(np.int64)
    return numbers


def _all_whole(numbers: np.ndarray) -> bool:
    return bool(((numbers == np.floor(numbers)) & (np.abs(numbers) < 2**53)).all())
