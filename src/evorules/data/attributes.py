"""An attribute: how the values of one column map to small integer codes."""

from dataclasses import dataclass, field
from functools import cached_property
from numbers import Real
from typing import Any, Literal, Self

import numpy as np
import pandas as pd

from evorules.errors import InputError
from evorules.limits import MAX_BINS, MAX_CATEGORIES

MISSING = 0
UNSEEN = 1
FIRST_VALUE = 2
CODE = np.uint16
_LAST_DATE = 9e12

Category = str | int | float | bool
Kind = Literal["number", "date", "category"]


@dataclass(frozen=True, eq=False)
class Attribute:
    """Code `FIRST_VALUE + i` is category i, or the bin from `edges[i-1]` (excluded) to `edges[i]`.

    The first and last bins are unbounded. Dates are held as seconds since 1970.
    """

    name: str
    kind: Kind
    has_missing: bool = False
    edges: np.ndarray = field(default_factory=lambda: np.empty(0))
    categories: tuple[Category, ...] = ()
    has_rare: bool = False
    """Whether some training rows had categories so rare that they share the unseen code."""

    @property
    def ordered(self) -> bool:
        return self.kind != "category"

    @property
    def n_values(self) -> int:
        return len(self.edges) + 1 if self.ordered else len(self.categories)

    @property
    def n_codes(self) -> int:
        return FIRST_VALUE + self.n_values

    @cached_property
    def all_codes(self) -> int:
        """A bit for each code that a value can get. No number is ever unseen."""
        return (1 << self.n_codes) - 1 - (self.ordered << UNSEEN)

    def code_of(self, value: Any) -> int:
        """The code of one cell of a nominal column."""
        category = as_category(value, self.name)
        if category is None:
            return MISSING
        return self._codes.get(category) or self._codes.get(str(category), UNSEEN)

    @cached_property
    def _codes(self) -> dict[Category, int]:
        codes = {category: code for code, category in enumerate(self.categories, FIRST_VALUE)}
        # One source reads a code as 3 and another as "3".
        return {str(category): code for category, code in codes.items()} | codes

    def to_data(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "kind": self.kind,
            "has_missing": self.has_missing,
            "has_rare": self.has_rare,
            "edges": self.edges.tolist(),
            "categories": list(self.categories),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        edges = np.array(data["edges"], dtype=np.float64)
        categories = tuple(data["categories"])
        if not (
            isinstance(data["name"], str)
            and data["kind"] in ("number", "date", "category")
            and edges.ndim == 1
            and len(edges) < MAX_BINS
            and np.isfinite(edges).all()
            and (data["kind"] != "date" or (abs(edges) < _LAST_DATE).all())
            and (edges[1:] > edges[:-1]).all()
            and all(isinstance(category, Category) for category in categories)
            and len(set(categories)) == len(categories) <= MAX_CATEGORIES
        ):
            raise InputError(f"The description of column {data['name']!r} is not valid.")
        has_missing, has_rare = bool(data["has_missing"]), bool(data["has_rare"])
        return cls(data["name"], data["kind"], has_missing, edges, categories, has_rare)


def as_category(value: Any, column: str) -> Category | None:
    """A cell as a plain Python value, or None if it is missing."""
    if type(value) is str:
        return value
    if isinstance(value, bool | np.bool_):
        return bool(value)
    if not pd.api.types.is_hashable(value):
        raise unusable_cell(value, column)
    if pd.isna(value) is True:
        return None
    if isinstance(value, Real) and abs(value) != np.inf:
        # A missing cell turns a column of integer codes into floats.
        return int(value) if value == value // 1 else float(value)  # type: ignore[call-overload]
    return str(value)


def unusable_cell(value: Any, column: str) -> TypeError:
    return TypeError(
        f"Column {column!r} holds a {type(value).__name__}: "
        "each argument must be a string, a number, a boolean or a date."
    )
