"""The short way into the compiled loops, for one row at a time.

Checking a table and choosing a kernel for its types cost many times what a learning step does.
Here both are done once, and each row only fills in a few small arrays.
"""

import logging
from collections.abc import Callable, Mapping, Sequence
from operator import is_, itemgetter
from threading import Lock
from typing import Any

import numpy as np
import pandas as pd

from evorules.data.attributes import CODE, as_category
from evorules.data.columns import numbers_of
from evorules.data.encoding import Encoding
from evorules.data.growth import is_blank
from evorules.data.recent import Rows
from evorules.errors import InputError


def named_cells(x: Any) -> Mapping[str, Any] | None:
    """A row's cells by the names that their columns would get, or None if it has no names."""
    if not hasattr(x, "items"):
        return None
    return {key if isinstance(key, str) else f"x{key}": cell for key, cell in x.items()}


def first_table(x: Any) -> Any:
    """The first row of a stream as a table. A missing cell says nothing about its column's kind."""
    if isinstance(x, str) or not hasattr(x, "__len__"):
        raise InputError(f"A row must be a dict or a sequence of values: {x!r:.80}")
    cells = list(dict(x).values() if hasattr(x, "items") else x)
    row = _object_row([None if pd.isna(cell) is True else cell for cell in cells])
    return pd.DataFrame(row, columns=list(x.keys()), dtype=object) if hasattr(x, "items") else row


class OneRow:
    """Space for a row and its votes. Whoever uses it holds `lock`."""

    vote: Callable[[], None]
    decide: Callable[[], Any]

    def __init__(self, encoding: Encoding, target_type: Any, votes: np.ndarray) -> None:
        self.encoding, self.votes, self.lock = encoding, votes, Lock()
        self.rows = Rows(
            np.empty((1, len(encoding.ordered))),
            np.empty((1, len(encoding.nominal)), object),
            np.empty((1, len(encoding.attributes)), CODE),
            np.empty(1, target_type),
            np.empty(1),
        )
        self.learn: Callable[[], None] | None = None
        attributes = encoding.attributes
        self._ordered = encoding.ordered.tolist()
        self._nominal = [(index, attributes[index]) for index in encoding.nominal.tolist()]
        self.blank = [index for index, attribute in self._nominal if is_blank(attribute)]
        self._is_plain = all(attribute.kind != "date" for attribute in attributes)
        self._has_warned = False
        self._cells: Sequence[Any] = ()
        names = encoding.names
        self._pick: Any = itemgetter(*names) if len(names) > 1 else lambda x: [x[names[0]]]
        self.numbers, self.categories, self.codes = (part[0] for part in self.rows[:3])
        self.target, self.weight = self.rows.targets, self.rows.weights

    def cells_of(self, x: Any) -> Sequence[Any]:
        """A row's cells in column order. A name that a mapping lacks is a missing value."""
        names = self.encoding.names
        if type(x) is dict and len(x) == len(names):
            try:
                return self._pick(x)
            except KeyError:
                pass
        if (cells := named_cells(x)) is not None:
            self._check_names(cells)
            return [cells.get(name) for name in names]
        if isinstance(x, str) or not hasattr(x, "__len__") or len(x) != len(names):
            raise InputError(
                f"A row must be a dict or a sequence of {len(names)} values: {x!r:.80}"
            )
        return x.tolist() if isinstance(x, np.ndarray) and x.dtype.kind != "M" else list(x)

    def _check_names(self, cells: Mapping[str, Any]) -> None:
        if not self._has_warned and (strangers := cells.keys() - self.encoding.names):
            self._has_warned = True
            logging.getLogger("evorules").warning(
                f"Ignoring {', '.join(map(repr, sorted(strangers)))}: a model keeps the columns "
                "of its first row. Give each column there, as None if it has no value yet."
            )

    def table_of(self, cells: Sequence[Any], named: bool) -> Any:
        row = _object_row(cells)
        return pd.DataFrame(row, columns=self.encoding.names, dtype=object) if named else row

    def wakes(self, cells: Sequence[Any]) -> bool:
        return any(pd.isna(cells[index]) is not True for index in self.blank)

    def fill(self, cells: Sequence[Any]) -> None:
        # A row is usually learned just after it is predicted.
        if self._cells and all(map(is_, cells, self._cells)):
            return
        self._cells = ()
        ordered = [cells[index] for index in self._ordered] if self._nominal else cells
        try:
            self.numbers[:] = ordered if self._is_plain else self._converted(ordered)
        except (TypeError, ValueError):
            self.numbers[:] = self._converted(ordered)
        self.encoding.bin(self.rows.numbers, self.rows.codes)
        for place, (index, attribute) in enumerate(self._nominal):
            category = self.categories[place] = as_category(cells[index], attribute.name)
            self.codes[index] = attribute.code_of(category)
        self._cells = cells

    def _converted(self, cells: Sequence[Any]) -> list[float]:
        attributes = (self.encoding.attributes[index] for index in self._ordered)
        return [
            cell
            if isinstance(cell, float | int) and attribute.kind == "number"
            else numbers_of(_object_row([cell])[0], attribute.name, attribute.kind)[0]
            for cell, attribute in zip(cells, attributes, strict=True)
        ]


def _object_row(cells: Sequence[Any]) -> np.ndarray:
    return np.fromiter(cells, object, len(cells)).reshape(1, -1)
