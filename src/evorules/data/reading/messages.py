"""Telling the user about a table: notices, and phrases for them and for errors."""

import logging
from collections.abc import Iterable

notice = logging.getLogger("evorules").warning


def listed(values: Iterable[object], most: int = 8) -> str:
    """The first few values, quoted, for a message."""
    everything = list(values)
    shown = ", ".join(quoted(value) for value in everything[:most])
    return shown + (f" and {len(everything) - most:,} more" if len(everything) > most else "")


def quoted(value: object) -> str:
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
