"""Making an estimator ready for one fit: its seed, and numbers for those that need numbers."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.utils import get_tags

MAX_ONE_HOT_COLUMNS = 256
_READ_TABLES = ("evorules.", "sklearn.compose._column_transformer")


def seeded(estimator: Any, seed: int) -> Any:
    """A fresh copy with the seed in each `random_state` that the user left open."""
    estimator = clone(estimator)
    unset = [
        name
        for name, value in estimator.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    return estimator.set_params(**dict.fromkeys(unset, seed)) if unset else estimator


def takes_tables(estimator: Any) -> bool:
    return any(module.startswith(_READ_TABLES) for module in _modules(estimator))


def as_numbers(
    estimator: Any, train: pd.DataFrame, test: pd.DataFrame
) -> tuple[NDArray[np.float64], ...]:
    """Both tables as numbers. Categories, scales and medians come from the training rows alone."""
    ordered = np.array([dtype.kind in "biufmM" for dtype in train.dtypes])
    tables = (train, test)
    blocks = [_floats(table if ordered.all() else table.loc[:, ordered]) for table in tables]
    # As counts of microseconds, times would swamp every other column of a linear model.
    is_time = np.array([dtype.kind in "mM" for dtype in train.dtypes])[ordered]
    if (is_time := is_time & ~np.isnan(blocks[0]).all(axis=0)).any():
        scaler = StandardScaler().fit(blocks[0][:, is_time])
        for block in blocks:
            block[:, is_time] = scaler.transform(block[:, is_time])
    if any(np.isnan(block).any() for block in blocks) and not _takes_gaps(estimator):
        imputer = SimpleImputer(strategy="median", keep_empty_features=True).fit(blocks[0])
        blocks = [imputer.transform(block) for block in blocks]
    if ordered.all():
        return tuple(blocks)
    # As text, a missing value is one more category.
    nominal = [table.loc[:, ~ordered].to_numpy(object).astype(str) for table in tables]
    encoder = OneHotEncoder(
        handle_unknown="ignore", sparse_output=False, max_categories=MAX_ONE_HOT_COLUMNS
    ).fit(nominal[0])
    return tuple(
        np.hstack([block, encoder.transform(cells)])
        for block, cells in zip(blocks, nominal, strict=True)
    )


def _floats(table: pd.DataFrame) -> NDArray[np.float64]:
    times = [name for name, dtype in table.dtypes.items() if dtype.kind in "mM"]
    if times:
        table = table.copy()
        for name in times:
            table[name] = pd.to_numeric(table[name]).where(table[name].notna())
    return table.to_numpy(float, copy=bool(times), na_value=np.nan)


def _takes_gaps(estimator: Any) -> bool:
    if any(module.startswith("sklearn.impute") for module in _modules(estimator)):
        return True
    return hasattr(estimator, "__sklearn_tags__") and get_tags(estimator).input_tags.allow_nan


def _modules(estimator: Any) -> Iterator[str]:
    """Where an estimator, the estimators within it and their base classes are defined."""
    for part in (estimator, *estimator.get_params().values()):
        yield from (kind.__module__ for kind in type(part).__mro__)
