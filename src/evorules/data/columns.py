"""Users' tables in Python, whatever their type, as columns of numbers or of categories."""

from collections import Counter
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from evorules.data.attributes import Category, Kind, as_category, unusable_cell
from evorules.errors import InputError
from evorules.limits import MAX_SPARSE_CELLS, check_limit

Table: TypeAlias = pd.DataFrame | np.ndarray
Column: TypeAlias = pd.Series | np.ndarray

_NUMBER_OBJECTS = ("integer", "floating", "mixed-integer-float", "decimal")
_DATE_OBJECTS = ("date", "datetime", "datetime64")


def as_table(X: Any) -> Table:
    """A pandas frame or a two-dimensional array, with at least one cell."""
    if not isinstance(X, pd.DataFrame):
        X = X.to_pandas() if hasattr(X, "to_pandas") else _as_array(X)
    if X.ndim != 2:
        raise InputError(
            f"X must be a table of rows and columns, but its shape is {X.shape}. Reshape your "
            "data with X.reshape(-1, 1) for one column, or X.reshape(1, -1) for one row."
        )
    for size, what in zip(X.shape, ("sample", "feature"), strict=True):
        if size == 0:
            raise InputError(
                f"X has 0 {what}(s) (shape={X.shape}) while a minimum of 1 is required."
            )
    check_limit("rows", X.shape[0])
    check_limit("columns", X.shape[1])
    return X


def _as_array(X: Any) -> np.ndarray:
    if hasattr(X, "toarray"):
        if np.prod(X.shape, dtype=float) > MAX_SPARSE_CELLS:
            raise InputError(
                f"A sparse matrix of shape {X.shape} has more than the limit of "
                f"{MAX_SPARSE_CELLS:,} cells, zeros included."
            )
        return X.toarray()
    if isinstance(X, np.ma.MaskedArray):
        return np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    try:
        array = np.asarray(X)
    except ValueError as error:
        raise InputError("The rows of X differ in length.") from error
    # In a list of mixed rows, NumPy would turn the numbers into text.
    return np.array(X, dtype=object) if array.dtype.kind == "U" else array


def column_names(X: Table) -> list[str]:
    if not isinstance(X, pd.DataFrame):
        return [f"x{index}" for index in range(X.shape[1])]
    names = [name if isinstance(name, str) else f"x{name}" for name in X.columns]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise InputError(f"{count} columns are named {name!r}. Give each its own name.")
    return names


def column_of(X: Table, index: int) -> Column:
    if not isinstance(X, pd.DataFrame):
        return X[:, index]
    # By name is several times quicker than by position.
    return X[X.columns[index]] if X.columns.is_unique else X.iloc[:, index]


def take_rows(X: Table, rows: np.ndarray | slice) -> Table:
    return X.iloc[rows] if isinstance(X, pd.DataFrame) else X[rows]


def kind_of(column: Column) -> Kind:
    if column.dtype.kind in "iufcm":
        return "number"
    held = pd.api.types.infer_dtype(column) if column.dtype == object else None
    if column.dtype.kind == "M" or held in _DATE_OBJECTS:
        return "date"
    return "number" if held in _NUMBER_OBJECTS else "category"


def numbers_of(column: Column, name: str, kind: Kind) -> np.ndarray:
    """A column of numbers or dates as floats, with NaN where it is missing."""
    if column.dtype.kind == "c":
        raise InputError(f"Complex data not supported, as in column {name!r}.")
    if kind == "number" and isinstance(column.dtype, np.dtype) and column.dtype.kind in "biuf":
        return np.asarray(column, dtype=np.float64)
    series = pd.Series(column)
    if series.isna().all():
        return np.full(len(series), np.nan)
    requirement = f"Column {name!r} must hold {kind}s, as it did in training"
    if (kind == "date") != (kind_of(series) == "date") and kind_of(series) != "category":
        raise InputError(f"{requirement}.")
    try:
        if kind == "date":
            dates = pd.to_datetime(series, utc=True, format="ISO8601").dt.tz_localize(None)
            series = dates.dt.as_unit("us") - np.datetime64(0, "us")
        if series.dtype.kind == "m":
            series = series / pd.Timedelta(seconds=1)
        return series.to_numpy(dtype=np.float64, na_value=np.nan)
    except TypeError as error:
        odd = [cell for cell in series.dropna() if not isinstance(cell, str | int | float)]
        raise (unusable_cell(odd[0], name) if odd else InputError(f"{requirement}.")) from error
    except ValueError as error:
        raise InputError(f"{requirement}: {str(error).splitlines()[0]}") from error


def categories_of(column: Column, name: str) -> tuple[np.ndarray, list[Category | None]]:
    """Each cell's place in a list of the distinct values, which ends with None for missing."""
    try:
        places, distinct = pd.factorize(column)
    except TypeError as error:
        odd = next(cell for cell in column if not pd.api.types.is_hashable(cell))
        raise unusable_cell(odd, name) from error
    values = [as_category(value, name) for value in distinct.tolist()]
    return np.where(places < 0, len(values), places), [*values, None]
