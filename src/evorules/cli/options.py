"""The options that every command that reads a table shares."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

if TYPE_CHECKING:
    import pandas as pd


@Parameter(name="*", group="Reading the table", show_default=False)
@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """How to read a table. Declare it as `reading: ReadOptions | None = None`.

    Parameters
    ----------
    target
        The column to predict. By default the one that the file declares, or else the last.
    nominal
        A column to read as categories, even if it holds numbers. Repeat for more.
    ignore
        A column to leave out. Repeat for more.
    missing
        A value that stands for a missing one, as in --missing=-200. Repeat for more.
    encoding
        The file's text encoding, such as cp1251.
    sheet
        The sheet of a workbook, by name or number.
    """

    target: str | None = None
    nominal: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    missing: Annotated[tuple[str, ...], Parameter(allow_leading_hyphen=True)] = ()
    encoding: str | None = None
    sheet: str | None = None

    def read(self, source: str) -> "tuple[pd.DataFrame, pd.Series]":
        """The attributes and the target of a file or a built-in problem."""
        from evorules.data.reading.table import read_table

        return read_table(source, **asdict(self))
