"""Writing files: all or nothing, never over an input, and with text that stays text."""

import csv
import json
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

from evorules.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

PathLike = str | os.PathLike[str]

_PLOT_SUFFIXES = (".png", ".svg", ".pdf")
_FORMULA = re.compile(r"\s*[=+\-@].*\w|[\t\r]", re.DOTALL)
_SIGNED_NUMBER = re.compile(r"\s*[-+][\d.,]+([eE][-+]?\d+)?%?\s*")


@contextmanager
def replacing(path: PathLike, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Yield a file that takes the place of `path` once it is whole and on the disk.

    Until then, and after any failure, what was at `path` is untouched.
    """
    destination = Path(path).expanduser()
    style: dict[str, Any] = {} if binary else {"encoding": "utf-8", "newline": ""}
    suffix = "b" if binary else ""
    if destination.exists() and not destination.is_file():
        # A pipe or a device cannot be replaced, only written to.
        with _explaining(path, destination), destination.open("w" + suffix, **style) as file:
            yield file
        return

    destination = destination.resolve()  # A link goes on pointing to the file.
    draft = destination.with_name(f".{destination.name[:50]}.{secrets.token_hex(4)}.tmp")
    try:
        with _explaining(path, draft):
            with draft.open("x" + suffix, **style) as file:
                with suppress(OSError):
                    shutil.copymode(destination, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(destination)
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def _explaining(path: PathLike, written: Path) -> Iterator[None]:
    """Put the user's path, and not that of the draft, in an error about writing."""
    try:
        yield
    except OSError as error:
        if error.errno is None or error.filename not in (None, str(written)):
            raise
        raise OSError(error.errno, f"Cannot write {path}: {error.strerror}") from error


def refuse_overwrite(output: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse an output that is one of the inputs, under any name. `-` is standard input."""
    for source in inputs:
        try:
            is_same = bool(output and source) and os.path.samestat(_stat(output), _stat(source))
        except (OSError, ValueError):  # One of them is not a file, or not yet.
            continue
        if is_same and Path(output or "").expanduser().is_file():
            raise InputError(f"The output {output} is also an input. Choose another name for it.")


def _stat(path: Any) -> os.stat_result:
    return os.fstat(sys.stdin.fileno()) if path == "-" else Path(path).expanduser().stat()


def check_destination(output: PathLike | None, *inputs: PathLike | None) -> None:
    """Refuse, before any long work, an output file that is an input or cannot be written."""
    if output is None:
        return
    refuse_overwrite(output, *inputs)
    path = Path(output).expanduser()
    if path.is_dir():
        raise InputError(f"The output {output} is a folder. Give the name of a file.")
    if not path.parent.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {path.parent}.")
    if not os.access(path if path.exists() else path.parent, os.W_OK):
        raise InputError(f"Cannot write {output}: permission denied.")


def check_plot_destination(plot: Path | None, *inputs: PathLike | None) -> None:
    """As `check_destination`, for a plot, whose suffix chooses its format."""
    check_destination(plot, *inputs)
    if plot is not None and plot.suffix.lower() not in _PLOT_SUFFIXES:
        raise InputError(
            f"A plot's name must end in one of {', '.join(_PLOT_SUFFIXES)}, unlike {plot}."
        )


def json_text(data: Any) -> str:
    """For people as well as programs. NaN and infinity become null, and other objects text."""
    strict = json.loads(json.dumps(data, default=str), parse_constant=lambda _: None)
    return json.dumps(strict, indent=2, ensure_ascii=False)


def write_json(data: Any, path: PathLike) -> None:
    with replacing(path) as file:
        print(json_text(data), file=file)


def as_spreadsheet_text(cell: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(cell, str) and _FORMULA.match(cell) and not _SIGNED_NUMBER.fullmatch(cell):
        return "'" + cell
    return cell


def write_csv(frame: "pd.DataFrame", file: IO[str], *, header: bool = True) -> None:
    """Write a frame without its index, so that a spreadsheet shows its text as text."""
    safe = frame.set_axis(range(frame.shape[1]), axis=1)
    names = [as_spreadsheet_text(str(name)) for name in frame.columns]
    has_return = "\r" in "".join(names)
    for position, column in list(safe.items()):
        if column.dtype.kind == "O":
            texts = [cell for cell in column.unique().tolist() if isinstance(cell, str)]
            has_return |= "\r" in "".join(texts)
            if any(as_spreadsheet_text(text) != text for text in texts):
                safe[position] = column.astype(object).map(as_spreadsheet_text)
    # Some versions of Python leave a lone carriage return unquoted, where it would start a row.
    quoting = csv.QUOTE_ALL if has_return else csv.QUOTE_MINIMAL
    safe.to_csv(
        file, header=names if header else False, index=False, lineterminator="\n", quoting=quoting
    )
