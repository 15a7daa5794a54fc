"""The options that every command that reads a table shares."""

from dataclasses import dataclass

from cyclopts import Parameter

from evorules.data.reading.options import FileOptions, TableOptions

# Of the kinds of negative flag, only --no-header is wanted.
_flattened = Parameter(
    name="*", group="Reading the table", show_default=False, negative=None, negative_iterable=()
)


@_flattened
@dataclass(frozen=True, kw_only=True)
class ReadOptions(TableOptions):
    """For a table to learn from. Declare it as `reading: ReadOptions | None = None`."""


@_flattened
@dataclass(frozen=True, kw_only=True)
class FormatOptions(FileOptions):
    """For a table whose columns a model already knows."""
