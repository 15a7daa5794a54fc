"""`read_table`: a file or a built-in problem as attributes and a target."""

import os
from collections.abc import Iterable
from typing import Any

import pandas as pd

from evorules.data.problems import PREFIX, load_problem
from evorules.data.task import infer_task as infer_task
from evorules.errors import InputError


def read_table(
    source: str | os.PathLike[str],
    target: str | None = None,
    *,
    nominal: Iterable[str] = (),
    ignore: Iterable[str] = (),
    missing: Iterable[Any] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a table, and split it into its attributes and its target."""
    if str(source).startswith(PREFIX):
        frame = pd.concat(load_problem(str(source).removeprefix(PREFIX)), axis=1)
    else:
        frame = pd.read_csv(source, encoding=encoding, na_values=["?", *missing])
    target = frame.columns[-1] if target is None else target
    if target not in frame:
        raise InputError(f"No column is called {target!r}.")
    frame = frame.dropna(subset=target).drop(columns=list(ignore))
    for name in nominal:
        frame[name] = frame[name].astype("str").astype("category")
    X = frame.drop(columns=target)
    X.attrs["reading"] = {}
    return X, frame[target]
