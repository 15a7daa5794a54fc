"""The options that every command that reads a table shares."""

from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING

from cyclopts import Parameter

from evorules.data.reading.options import FileOptions, TableOptions

if TYPE_CHECKING:
    import pandas as pd

# Of the kinds of negative flag, only --no-header is wanted.
_flattened = Parameter(
    name="*", group="Reading the table", show_default=False, negative=None, negative_iterable=()
)


@_flattened
@dataclass(frozen=True, kw_only=True)
class ReadOptions(TableOptions):
    """For a table to learn from. Declare it as `reading: ReadOptions | None = None`."""

    def read(self, source: str, keep: str | None = None) -> "tuple[pd.DataFrame, pd.Series]":
        """The attributes and the target of a file or a built-in problem."""
        from evorules.data.reading.table import read_table

        return read_table(source, keep=keep or (), **asdict(self))


@_flattened
@dataclass(frozen=True, kw_only=True)
class FormatOptions(FileOptions):
    """For a table whose columns a model already knows."""
