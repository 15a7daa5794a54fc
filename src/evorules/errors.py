"""The errors that mean a user's mistake. Anything else is a fault in evorules."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A bad parameter, table or file. The message names it, and the remedy."""


class MissingExtraError(ImportError):
    """An optional dependency is not installed."""


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    """Turn a failed import of an optional dependency into the command that installs it."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"This needs {error.name}, which comes with the '{extra}' extra. "
            f'In the evorules folder, run: pip install ".[{extra}]"'
        ) from error
