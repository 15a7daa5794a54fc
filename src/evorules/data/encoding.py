"""The encoding: a whole table as small integer codes, which is all that the engine sees."""

from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.data.attributes import CODE, FIRST_VALUE, MISSING, Attribute
from evorules.data.columns import (
    Column,
    Table,
    as_table,
    categories_of,
    column_of,
    numbers_of,
    take_rows,
)
from evorules.data.survey import attributes_of
from evorules.errors import InputError
from evorules.jit import kernel
from evorules.limits import check_limit
from evorules.threads import Mapper, in_turn

_CELLS_AT_A_TIME = 2**21
# Below this many rows, asking pandas for each column costs more than visiting each cell.
_FEW_ROWS = 128
# So many rows of a column are binned in a run, while its edges are in the processor's cache.
_TILE = 128


class Encoding:
    """The attributes of a table, in column order."""

    def __init__(self, attributes: Iterable[Attribute]) -> None:
        self.attributes = tuple(attributes)
        self.names = [attribute.name for attribute in self.attributes]
        self.n_codes = np.array([attribute.n_codes for attribute in self.attributes])
        self.has_missing = np.array([attribute.has_missing for attribute in self.attributes])
        self.is_ordered = np.array([attribute.ordered for attribute in self.attributes])
        (self.ordered,), (self.nominal,) = self.is_ordered.nonzero(), (~self.is_ordered).nonzero()
        self._places = np.arange(len(self.ordered))
        edges = [attribute.edges for attribute in self.attributes if attribute.ordered]
        self._edges = np.concatenate([np.empty(0), *edges])
        self._edge_starts = np.cumsum([0, *map(len, edges)])
        self._has_dates = any(attribute.kind == "date" for attribute in self.attributes)

    @classmethod
    def fit(
        cls,
        X: Any,
        categorical_features: Any = None,
        max_bins: int | None = None,
        map_tasks: Mapper = in_turn,
    ) -> Self:
        return cls(attributes_of(as_table(X), categorical_features, max_bins, map_tasks))

    def encode(self, X: Any, needed: np.ndarray | None = None) -> np.ndarray:
        """The code of each cell: [rows, attributes].

        Columns that the mask `needed` leaves out come out as missing.
        """
        X = as_table(X)
        if X.shape[1] != len(self.attributes):
            raise InputError(f"X has {X.shape[1]} columns, but {len(self.names)} were expected.")
        if len(X) < _FEW_ROWS and isinstance(X, pd.DataFrame) and not self._has_dates:
            X = X.to_numpy(dtype=object if len(self.nominal) else None)
        codes = np.zeros(X.shape, CODE)
        nominal, places = self.nominal, self._places
        if needed is not None:
            nominal, places = nominal[needed[nominal]], places[needed[self.ordered]]
        for index in nominal.tolist():
            codes[:, index] = _nominal_codes(column_of(X, index), self.attributes[index])
        if len(self.ordered):
            size = max(_CELLS_AT_A_TIME // len(self.ordered), 8192)
            for start in range(0, len(X), size):
                rows = slice(start, start + size)
                numbers = self._floats(take_rows(X, rows) if len(X) > size else X)
                _find_bins(
                    numbers, self._edges, self._edge_starts, self.ordered, places, codes[rows]
                )
        return codes

    def numbers(self, X: Table) -> np.ndarray:
        """The ordered columns as floats, with NaN where missing: [rows, ordered attributes]."""
        return np.array(self._floats(X), order="C")

    def _floats(self, X: Table) -> np.ndarray:
        """`numbers`, but in any layout, and so perhaps the table's own memory."""
        if not self._has_dates and (block := self._plain_numbers(X)) is not None:
            return np.require(block, np.float64, ["ALIGNED", "ENSUREARRAY"])
        numbers = np.empty((len(X), len(self.ordered)), order="F")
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
        _find_bins(numbers, self._edges, self._edge_starts, self.ordered, self._places, codes)

    def bin_ranges(self) -> np.ndarray:
        """For each ordered attribute, the steps from its first bin to its last, or at least 1."""
        return np.maximum(np.diff(self._edge_starts), 1)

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
    places: np.ndarray,
    codes: np.ndarray,
) -> None:
    """Bin those `places` of `numbers`, each into its own of the `columns` of `codes`.

    The binary searches of a tile's rows advance together, so that none waits for its own last step.
    """
    for top in range(0, len(numbers), _TILE):
        rows = range(top, min(top + _TILE, len(numbers)))
        for place in places:
            column, remaining = columns[place], edge_starts[place + 1] - edge_starts[place]
            for row in rows:
                codes[row, column] = FIRST_VALUE
            while remaining > 0:
                half = remaining >> 1
                middle = edge_starts[place] + half - FIRST_VALUE
                for row in rows:
                    # By its sign, as a comparison would compile to an unpredictable branch.
                    gap = np.float64(edges[middle + codes[row, column]] - numbers[row, place])
                    codes[row, column] += (remaining - half) & (gap.view(np.int64) >> 63)
                remaining = half
            for row in rows:
                if np.isnan(numbers[row, place]):
                    codes[row, column] = MISSING
