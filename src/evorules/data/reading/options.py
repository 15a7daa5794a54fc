"""What a user can say about a file. The command line shows these docstrings as its help."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Literal

from evorules.errors import InputError
from evorules.limits import LIMITS

Decimal = Literal[".", ","]
DateOrder = Literal["dmy", "mdy"]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class FileOptions:
    """How a file is written. What is not given is worked out from the file.

    Parameters
    ----------
    missing
        A value that stands for a missing one, as in --missing=-200. Repeat for more.
    encoding
        The text encoding, such as cp1251.
    sheet
        The sheet of a workbook, by name or number.
    delimiter
        The character between cells, or "tab" or "space".
    decimal
        The decimal mark, where 1,234 could be read both ways.
    date_order
        Day first or month first, where 01/02/2024 could be read both ways.
    header
        Whether the first row holds the column names.
    """

    missing: tuple[str, ...] = ()
    encoding: str | None = None
    sheet: str | None = None
    delimiter: str | None = None
    decimal: Decimal | None = None
    date_order: DateOrder | None = None
    header: bool | None = None

    def __post_init__(self) -> None:
        if self.decimal not in (None, ".", ","):
            raise InputError(f"decimal must be '.' or ',', not {self.decimal!r}.")
        if self.date_order not in (None, "dmy", "mdy"):
            raise InputError(f"date_order must be 'dmy' or 'mdy', not {self.date_order!r}.")
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise InputError(
                f"delimiter must be one character, 'tab' or 'space', not {self.delimiter!r}."
            )

    @property
    def separator(self) -> str | None:
        """The delimiter as a character."""
        return _DELIMITER_NAMES.get(self.delimiter or "", self.delimiter)


@dataclass(frozen=True, kw_only=True)
class TableOptions(FileOptions):
    """How a file is written, and what its columns are.

    Parameters
    ----------
    target
        The column to predict. By default the one that the file declares, or else the last.
    nominal
        A column to keep as categories, whatever it holds. Repeat for more.
    numeric
        A column to keep as numbers, whatever it holds. Repeat for more.
    ignore
        A column to leave out. Repeat for more.
    """

    target: str | None = None
    nominal: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()


def check_remembered(reading: Mapping[str, Any]) -> None:
    """Refuse a model file's account of how its table was read, if it is not one of ours."""
    FileOptions(decimal=reading.get("decimal"), date_order=reading.get("date_order"))
    for order in reading.get("date_orders", {}).values():
        FileOptions(date_order=order)
    units = reading.get("units", {})
    lists = [reading.get(key, []) for key in ("missing", "empty", "empty_at_first")]
    width = reading.get("headerless_width", 1)
    if not (type(width) is int and 1 <= width <= LIMITS["columns"]) or not all(
        isinstance(texts, list) and all(isinstance(text, str) for text in texts)
        for texts in [*lists, list(units.values())]
    ):
        raise InputError("The account of how its table was read is not valid.")
