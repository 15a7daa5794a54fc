"""What every estimator does with a table: validate it, encode it, and remember its columns."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils.validation import column_or_1d, validate_data

from evorules.data.columns import Table, as_table, take_rows
from evorules.data.encoding import Encoding
from evorules.errors import InputError
from evorules.threads import spans, threads

_ROWS_AT_A_TIME = 2**16


class TrainingSet(NamedTuple):
    """The rows that have weight."""

    table: Table
    codes: np.ndarray  # [row, attribute]
    targets: np.ndarray  # a class's index, or a number
    weights: np.ndarray | None  # None if all are equal


class TabularEstimator(BaseEstimator):
    """Subclasses have the parameters that are annotated here."""

    categorical_features: Any
    max_bins: int | None
    n_jobs: int | None
    random_state: Any

    def _fit_targets(
        self, y: np.ndarray, weights: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        """Learn what the target is like. Returns it as kernels take it, and the rows' weights."""
        raise NotImplementedError

    def _start_afresh(self, X: Any, y: Any, sample_weight: Any) -> TrainingSet:
        """Forget any earlier fit, and learn the encoding of a new table."""
        for name in [name for name in vars(self) if name.endswith("_") and name[0] != "_"]:
            delattr(self, name)
        table = as_table(X)
        targets, weights = self._fit_targets(*self._checked_targets(table, y, sample_weight))
        self.n_features_in_ = table.shape[1]
        if isinstance(table, pd.DataFrame) and all(isinstance(n, str) for n in table.columns):
            self.feature_names_in_ = np.array(table.columns, dtype=object)
        self.reading_ = dict(getattr(table, "attrs", {}).get("reading", {}))
        target_name = getattr(y, "name", None)
        self.target_name_ = None if target_name is None else str(target_name)
        if weights is not None and not weights.all():
            kept = np.flatnonzero(weights)
            if not len(kept):
                raise InputError("The weights of all rows are zero: there is nothing to learn.")
            table, targets, weights = take_rows(table, kept), targets[kept], weights[kept]
        if weights is not None and weights.min() == weights.max():
            weights = None
        self.encoding_ = self._fit_encoding(table)
        codes = self._by_parts(self.encoding_.encode, table, _ROWS_AT_A_TIME)
        return TrainingSet(table, codes, targets, weights)

    def _fit_encoding(self, table: Table) -> Encoding:
        with threads(self.n_jobs) as map_tasks:
            return Encoding.fit(table, self.categorical_features, self.max_bins, map_tasks)

    def _checked_targets(
        self, table: Table, y: Any, sample_weight: Any
    ) -> tuple[np.ndarray, np.ndarray | None]:
        if y is None:
            raise InputError(
                f"{type(self).__name__} requires y to be passed, but the target y is None."
            )
        values = np.asarray(y)
        if values.dtype.kind == "U" and not isinstance(y, np.ndarray):
            # NumPy makes text of every item of a mixed list, even of a NaN.
            as_given = np.array(y, dtype=object)
            values = (
                values if pd.api.types.infer_dtype(as_given, skipna=False) == "string" else as_given
            )
        if values.ndim != 1:
            if values.shape[1:] != (1,):
                raise InputError(f"y should be a 1d array, but its shape is {values.shape}.")
            values = column_or_1d(values, warn=True)
        if len(values) != len(table):
            raise InputError(f"X has {len(table):,} rows, but y has {len(values):,}.")
        if n_missing := pd.isna(values).sum():
            raise InputError(f"y contains NaN: {n_missing:,} rows have no target. Drop them.")
        if values.dtype.kind == "c":
            raise InputError("Complex data not supported, as in y.")
        if values.dtype.kind == "f" and np.isinf(values).any():
            raise InputError("y contains infinity. Drop those rows.")
        return values, _checked_weights(sample_weight, len(table))

    def _checked_table(self, X: Any) -> Table:
        """New rows, which must have the columns of training, in their order."""
        self._check_fitted()
        table = as_table(X)
        named = hasattr(self, "feature_names_in_")
        if isinstance(table, pd.DataFrame):
            is_as_trained = named and table.columns.tolist() == self.encoding_.names
        else:
            is_as_trained = not named and table.shape[1] == self.n_features_in_
        # Only a table that differs pays for scikit-learn's check, with its warnings and errors.
        if not is_as_trained:
            try:
                validate_data(self, table, reset=False, skip_check_array=True)
            except ValueError as error:
                raise InputError(str(error)) from error
        return table

    def _by_parts(self, work: Callable[[Table], np.ndarray], table: Table, size: int) -> np.ndarray:
        """The joined results for parts of at most `size` rows, on `n_jobs` threads."""
        if len(table) <= size:
            return work(table)
        with threads(self.n_jobs) as map_tasks:
            parts = spans(len(table), size)
            return np.concatenate(map_tasks(lambda rows: work(take_rows(table, rows)), parts))

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet. Call fit first.")

    def __sklearn_is_fitted__(self) -> bool:
        raise NotImplementedError

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.input_tags.sparse = True
        return tags

    def export_state(self) -> dict[str, Any]:
        """All that was learned, as plain JSON data. Subclasses add to it."""
        self._check_fitted()
        return {
            "columns": self.encoding_.to_data(),
            "named_columns": hasattr(self, "feature_names_in_"),
            "target": self.target_name_,
            "reading": self.reading_,
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        """Become the model that exported `state`, which is not trusted."""
        self.encoding_ = Encoding.from_data(state["columns"])
        self.n_features_in_ = len(self.encoding_.attributes)
        if state["named_columns"]:
            self.feature_names_in_ = np.array(self.encoding_.names, dtype=object)
        self.target_name_ = None if state["target"] is None else str(state["target"])
        self.reading_ = dict(state["reading"])


def _checked_weights(sample_weight: Any, n_rows: int) -> np.ndarray | None:
    if sample_weight is None:
        return None
    try:
        weights = np.array(sample_weight, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"sample_weight must hold numbers: {error}") from error
    if weights.shape not in ((), (n_rows,)):
        raise InputError(f"sample_weight has shape {weights.shape}, but X has {n_rows:,} rows.")
    if not (np.isfinite(weights) & (weights >= 0)).all():
        raise InputError("sample_weight must be finite and not negative.")
    return weights * np.ones(n_rows)
