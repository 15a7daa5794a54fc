"""Splitting rows for cross-validation: stratified, plain, grouped or in time order."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import GroupKFold, KFold, StratifiedGroupKFold, TimeSeriesSplit

from evorules.errors import InputError
from evorules.parameters import whole

Rows = NDArray[np.intp]
Split = tuple[Rows, Rows]


@dataclass(frozen=True)
class Folds:
    """A plan of `repeats` × `folds` splits, which depends on nothing but the seed and the data.

    Parameters
    ----------
    group : a column whose equal values stay on one side of each split, such as a patient's id.
    time : a column that orders the rows. Each fold trains on the past and tests on what follows.

    Examples
    --------
    >>> plan = Folds(folds=5, group="patient")
    >>> splits = plan.split(X, y, "classification")     # (train, test) row positions
    >>> X = plan.features(X)                            # without the `patient` column
    """

    folds: int = 10
    repeats: int = 1
    seed: int = 0
    group: str | None = None
    time: str | None = None

    def __post_init__(self) -> None:
        for name, least in (("folds", 2), ("repeats", 1), ("seed", 0)):
            object.__setattr__(self, name, whole(name, getattr(self, name), least))
        if self.group is not None and self.time is not None:
            raise InputError("Folds are either grouped or in time order. Give one of the two.")

    def features(self, X: pd.DataFrame) -> pd.DataFrame:
        """The table without its group or time column, from which no model should learn."""
        key = self._key(X)
        return X if key is None else X.drop(columns=key.name)

    def split(self, X: pd.DataFrame, y: ArrayLike, task: str) -> Iterator[Split]:
        """Every split of every repeat."""
        for repeat in range(self.repeats):
            yield from self.split_once(X, y, task, repeat)

    def split_once(self, X: pd.DataFrame, y: ArrayLike, task: str, repeat: int) -> list[Split]:
        """The splits of one repeat. In time order, every repeat has the same ones."""
        key = self._key(X)
        if self.time is not None:
            return self._in_time_order(key)
        seed = derive_seed(self.seed, repeat)
        classes = pd.factorize(np.asarray(y))[0] if task == "classification" else None
        if key is not None:
            return self._grouped(pd.factorize(key)[0], classes, seed)
        self._need(self.folds, len(X), "rows")
        if classes is None:
            return list(KFold(self.folds, shuffle=True, random_state=seed).split(X))
        return self._stratified(classes, seed)

    def _stratified(self, classes: Rows, seed: int) -> list[Split]:
        """Deal the rows out like cards, class by class.

        Unlike scikit-learn's splitter, this takes classes that all have fewer rows than folds.
        """
        shuffled = np.random.RandomState(seed).permutation(len(classes))
        dealt = shuffled[np.argsort(classes[shuffled], kind="stable")]
        fold_of = np.empty(len(classes), np.intp)
        fold_of[dealt] = np.arange(len(classes)) % self.folds
        return [
            (np.flatnonzero(fold_of != fold), np.flatnonzero(fold_of == fold))
            for fold in range(self.folds)
        ]

    def _grouped(self, groups: Rows, classes: Rows | None, seed: int) -> list[Split]:
        self._need(self.folds, groups.max() + 1, f"groups in {self.group!r}")
        if classes is not None and np.bincount(classes).max() >= self.folds:
            # Renumbering shuffles the groups and keeps the splitter's balance of classes.
            renumbered = np.random.RandomState(seed).permutation(groups.max() + 1)[groups]
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "The least populated class")
                splits = list(StratifiedGroupKFold(self.folds).split(groups, classes, renumbered))
            if all(len(test) for _, test in splits):
                return splits
        splitter = GroupKFold(self.folds, shuffle=True, random_state=seed)
        return list(splitter.split(groups, groups=groups))

    def _in_time_order(self, column: Any) -> list[Split]:
        """Equal times stay together, so that no model trains on the moment it predicts."""
        moment_of, moments = pd.factorize(_as_times(column), sort=True)
        self._need(self.folds + 1, len(moments), f"distinct times in {self.time!r}")
        order = np.argsort(moment_of, kind="stable")
        starts = np.searchsorted(moment_of[order], np.arange(len(moments) + 1))
        return [
            (order[: starts[test[0]]], order[starts[test[0]] : starts[test[-1] + 1]])
            for _, test in TimeSeriesSplit(self.folds).split(moments)
        ]

    def _key(self, X: pd.DataFrame) -> Any:
        name = self.time if self.group is None else self.group
        if name is None:
            return None
        if name not in X.columns:
            columns = ", ".join(map(str, X.columns[:30]))
            raise InputError(f"No column {name!r} to split by. The columns are: {columns}.")
        if n_empty := X[name].isna().sum():
            raise InputError(
                f"Column {name!r} has empty cells, so it can't split the rows. Fill them in, or "
                f"drop those rows: {n_empty:,} of {len(X):,}."
            )
        return X[name]

    def _need(self, least: int, found: int, what: str) -> None:
        if found < least:
            raise InputError(
                f"{self.folds} folds need at least {least} {what}, and there are {found}. "
                "Use fewer folds."
            )


def derive_seed(*numbers: int) -> int:
    """A seed that follows from the numbers, and is unrelated to that of any others."""
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])


def _as_times(column: pd.Series) -> pd.Series:
    if pd.api.types.is_numeric_dtype(column) or pd.api.types.is_datetime64_any_dtype(column):
        return column
    try:
        return pd.to_datetime(column.astype(str), format="ISO8601", utc=True)
    except ValueError as error:
        raise InputError(
            f"Column {column.name!r} can't order the rows. "
            "It needs numbers, or dates written as 2024-12-31."
        ) from error
