"""A named table with its target, as a study takes it."""

import os
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from evorules.data.columns import as_table
from evorules.data.problems import PREFIX
from evorules.data.task import infer_task
from evorules.errors import InputError
from evorules.lab.fingerprint import fingerprint
from evorules.lab.validation.folds import Folds, Rows, Split

TASKS = ("classification", "regression")


class Dataset:
    """Attributes `X` and a target `y` under a name.

    Parameters
    ----------
    task : "classification" or "regression". By default it follows from `y`.
    group, time : a column of `X` to split by, in place of the study's own. See `Folds`.
    """

    def __init__(
        self,
        name: str,
        X: Any,
        y: Any,
        *,
        task: str | None = None,
        group: str | None = None,
        time: str | None = None,
    ) -> None:
        X = as_table(X)
        if np.shape(y) != (len(X),):
            raise InputError(f"{name}: y must have one value for each of the {len(X):,} rows.")
        if task not in (None, *TASKS):
            raise InputError(f"{name}: task must be {' or '.join(TASKS)}, not {task!r}.")
        self.name, self.group, self.time = name, group, time
        self.X = X if isinstance(X, pd.DataFrame) else pd.DataFrame(X).infer_objects()
        self.y = pd.Series(np.asarray(y), name=getattr(y, "name", None))
        if self.y.isna().any():
            raise InputError(f"{name}: {self.y.isna().sum()} rows have no target. Drop them.")
        self.task = task or infer_task(y)  # As given, since a categorical one holds classes.
        self.source: str | None = None
        self._last_splits: tuple[Any, pd.DataFrame, list[Split]] = (None, self.X, [])

    @classmethod
    def read(
        cls,
        source: str | os.PathLike[str],
        *,
        name: str | None = None,
        task: str | None = None,
        group: str | None = None,
        time: str | None = None,
        nominal: Iterable[str] = (),
        keep: Iterable[str] = (),
        **reading: Any,
    ) -> "Dataset":
        """A file or a built-in problem. Other arguments are those of `read_table`."""
        from evorules.data.reading.table import read_table

        # Named as nominal, a column of ids is kept.
        nominal, keep = [*nominal, *filter(None, [group])], [*keep, *filter(None, [time])]
        X, y = read_table(source, nominal=nominal, keep=keep, **reading)
        dataset = cls(name or _short_name(str(source)), X, y, task=task, group=group, time=time)
        dataset.source = str(source)
        return dataset

    def take(self, rows: Rows, name: str) -> "Dataset":
        X, y = self.X.take(rows), self.y.take(rows)
        return Dataset(name, X, y, task=self.task, group=self.group, time=self.time)

    @cached_property
    def digest(self) -> str:
        return fingerprint(self.X, self.y, self.task)

    def own_folds(self, folds: Folds) -> Folds:
        """A study's folds, by this set's own column if it names one."""
        if self.group is None and self.time is None:
            return folds
        return replace(folds, group=self.group, time=self.time)

    def splits(self, folds: Folds, repeat: int) -> tuple[pd.DataFrame, list[Split]]:
        """The attributes to learn from and one repeat's splits, kept for the folds that follow."""
        last = self._last_splits
        if last[0] != (folds, repeat):
            try:
                splits = folds.split_once(self.X, self.y, self.task, repeat)
            except InputError as error:
                raise InputError(f"{self.name}: {error}") from error
            last = self._last_splits = (folds, repeat), folds.features(self.X), splits
        return last[1:]

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_last_splits": (None, self.X, [])}

    def describe(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "source": self.source,
            "task": self.task,
            "rows": len(self.X),
            "columns": self.X.shape[1],
            "target": self.y.name,
            "nominal": [str(name) for name in self.X.select_dtypes("category")],
            "digest": self.digest,
        }


def _short_name(source: str) -> str:
    if source.startswith(PREFIX):
        return source.removeprefix(PREFIX)
    return Path(source.removesuffix(".gz")).stem
