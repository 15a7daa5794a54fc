"""The encoding: a whole table as small integer codes, which is all that the engine sees."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.data.attributes import CODE, FIRST_VALUE, MISSING, Attribute, Kind
from evorules.data.binning import bin_edges, default_max_bins
from evorules.data.columns import (
    Column,
    Table,
    as_table,
    categories_of,
    column_names,
    column_of,
    kind_of,
    numbers_of,
    take_rows,
)
from evorules.errors import InputError
from evorules.jit import kernel
from evorules.limits import MAX_BINS, MAX_CATEGORIES, check_limit
from evorules.parameters import whole

_CELLS_AT_A_TIME = 2**21
# Below this many rows, asking pandas for each column costs more than visiting each cell.
_FEW_ROWS = 128
# In a column with more categories than this, those seen only once share the unseen code.
_MANY_CATEGORIES = 64


class Encoding:
    """The attributes of a table, in column order."""

    def __init__(self, attributes: Iterable[Attribute]) -> None:
        self.attributes = tuple(attributes)
        self.names = [attribute.name for attribute in self.attributes]
        is_ordered = np.array([attribute.ordered for attribute in self.attributes])
        self.ordered = np.flatnonzero(is_ordered)
        self.nominal = np.flatnonzero(~is_ordered)
        edges = [self.attributes[index].edges for index in self.ordered]
        self._edges = np.concatenate([np.empty(0), *edges])
        self._edge_starts = np.cumsum([0, *map(len, edges)])
        self._has_dates = any(attribute.kind == "date" for attribute in self.attributes)

    @classmethod
    def fit(cls, X: Any, categorical_features: Any = None, max_bins: int | None = None) -> Self:
        X = as_table(X)
        names = column_names(X)
        nominal = _chosen_columns(categorical_features, names)
        if max_bins is None:
            max_bins = default_max_bins(len(X))
        max_bins = whole("max_bins", max_bins, 2, MAX_BINS)
        columns = (column_of(X, index) for index in range(len(names)))
        return cls(
            fit_attribute(
                column, name, "category" if name in nominal else kind_of(column), max_bins
            )
            for column, name in zip(columns, names, strict=True)
        )

    def encode(self, X: Any, needed: np.ndarray | None = None) -> np.ndarray:
        """The code of each cell: [rows, attributes].

        Nominal columns that the mask `needed` leaves out are not read, and come out as missing.
        """
        X = as_table(X)
        if X.shape[1] != len(self.attributes):
            raise InputError(f"X has {X.shape[1]} columns, but {len(self.names)} were expected.")
        if len(X) < _FEW_ROWS and isinstance(X, pd.DataFrame) and not self._has_dates:
            X = X.to_numpy(dtype=object if len(self.nominal) else None)
        codes = np.zeros(X.shape, CODE)
        for index in (
            self.nominal if needed is None else self.nominal[needed[self.nominal]]
        ).tolist():
            codes[:, index] = _nominal_codes(column_of(X, index), self.attributes[index])
        if len(self.ordered):
            size = max(_CELLS_AT_A_TIME // len(self.ordered), 8192)
            for start in range(0, len(X), size):
                rows = slice(start, start + size)
                self.bin(self.numbers(take_rows(X, rows) if len(X) > size else X), codes[rows])
        return codes

    def numbers(self, X: Table) -> np.ndarray:
        """The ordered columns as floats, with NaN where missing: [rows, ordered attributes]."""
        if not self._has_dates and (block := self._plain_numbers(X)) is not None:
            return np.array(block, dtype=np.float64, order="C")
        numbers = np.empty((len(X), len(self.ordered)))
        for place, index in enumerate(self.ordered.tolist()):
            attribute = self.attributes[index]
            numbers[:, place] = numbers_of(column_of(X, index), attribute.name, attribute.kind)
        return numbers

    def _plain_numbers(self, X: Table) -> np.ndarray | None:
        """The ordered columns in one piece, if they need no conversion column by column."""
        if isinstance(X, pd.DataFrame):
            block = (X.take(self.ordered, axis=1) if len(self.nominal) else X).to_numpy()
        else:
            block = X[:, self.ordered] if len(self.nominal) else X
        if block.dtype == object:
            return block if set(map(type, block.flat)) <= {int, float} else None
        return block if block.dtype.kind in "biuf" else None

    def bin(self, numbers: np.ndarray, codes: np.ndarray) -> None:
        """Write the codes of the ordered attributes, given their `numbers`."""
        _find_bins(numbers, self._edges, self._edge_starts, self.ordered, codes)

    def to_data(self) -> list[dict[str, Any]]:
        return [attribute.to_data() for attribute in self.attributes]

    @classmethod
    def from_data(cls, data: Sequence[dict[str, Any]]) -> Self:
        check_limit("columns", len(data))
        if not data:
            raise InputError("A model must have at least one column.")
        return cls(map(Attribute.from_data, data))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_data, (self.to_data(),)


def fit_attribute(column: Column, name: str, kind: Kind, max_bins: int) -> Attribute:
    if kind != "category":
        numbers = numbers_of(column, name, kind)
        edges = bin_edges(numbers, max_bins, dates=kind == "date")
        return Attribute(name, kind, bool(np.isnan(numbers).any()), edges)

    places, values = categories_of(column, name)
    counts: Counter[Any] = Counter()
    for value, count in zip(values, np.bincount(places).tolist(), strict=False):
        counts[value] += count
    has_missing = counts.pop(None, 0) > 0
    fewest = 2 if len(counts) > _MANY_CATEGORIES else 1
    kept = [value for value, count in counts.most_common(MAX_CATEGORIES) if count >= fewest]
    kept.sort(key=lambda value: (isinstance(value, str), value))
    return Attribute(
        name, kind, has_missing, categories=tuple(kept), has_rare=len(kept) < len(counts)
    )


def _chosen_columns(chosen: Any, names: list[str]) -> set[str]:
    """The names that `categorical_features` gives as names, positions, a mask or "all"."""
    if chosen is None:
        return set()
    if isinstance(chosen, str) and chosen == "all":
        return set(names)
    items = [chosen] if np.ndim(chosen) == 0 and not isinstance(chosen, set) else list(chosen)
    if len(items) == len(names) and all(isinstance(item, bool | np.bool_) for item in items):
        return {name for name, marked in zip(names, items, strict=True) if marked}
    by_name_or_place: dict[Any, str] = dict(enumerate(names)) | {name: name for name in names}
    for item in items:
        is_key = isinstance(item, str | int | np.integer) and not isinstance(item, bool)
        if not is_key or item not in by_name_or_place:
            raise InputError(
                f"categorical_features has {item!r}, which is not the name or position of one of "
                f"the {len(names)} columns. Give names, positions, a full mask, or 'all'."
            )
    return {by_name_or_place[item] for item in items}


def _nominal_codes(column: Column, attribute: Attribute) -> Any:
    if len(column) < _FEW_ROWS:
        return [attribute.code_of(cell) for cell in column.tolist()]
    cells = getattr(column, "array", column)
    if isinstance(cells, pd.Categorical) and len(cells.categories) <= len(cells):
        # A missing cell's place is -1, which is that of the None.
        places, values = cells.codes, [*np.asarray(cells.categories.array, object), None]
    else:
        places, values = categories_of(column, attribute.name)
    return np.array([attribute.code_of(value) for value in values], CODE).take(places)


@kernel
def _find_bins(
    numbers: np.ndarray,
    edges: np.ndarray,
    edge_starts: np.ndarray,
    columns: np.ndarray,
    codes: np.ndarray,
) -> None:
    for row in range(len(numbers)):
        for place in range(len(columns)):
            value = numbers[row, place]
            first = edge_starts[place]
            low, remaining = first, edge_starts[place + 1] - first
            # A binary search by signs: a comparison would compile to an unpredictable branch.
            while remaining > 0:
                half = remaining >> 1
                sign = int(np.copysign(1.0, edges[np.uint64(low + half)] - value))
                low += (remaining - half) & (sign >> 1)
                remaining = half
            codes[row, columns[place]] = MISSING if np.isnan(value) else FIRST_VALUE + low - first
