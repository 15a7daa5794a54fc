"""The last rows of a stream, from which its encoding grows.

Rows are never saved. A review looks at each column on its own and in no order, so a saved model
needs only each column's sorted values since the last review to go on exactly as it would have.
"""

from typing import Any, NamedTuple, Self

import numpy as np

from evorules.data.attributes import CODE, Category
from evorules.data.columns import Table, categories_of, column_of
from evorules.data.encoding import Encoding
from evorules.errors import InputError
from evorules.parameters import whole

MOST_ROWS = 2048
_USUAL_WAIT = 256
_FIRST_WAIT = 4
_MOST_CELLS = 2**19


class Rows(NamedTuple):
    """Cells as plain values, which outlast any encoding, beside their codes in the present one."""

    numbers: np.ndarray  # [row, ordered attribute]
    categories: np.ndarray  # [row, nominal attribute], as objects
    codes: np.ndarray  # [row, attribute]
    targets: np.ndarray
    weights: np.ndarray

    def take(self, rows: np.ndarray | slice) -> "Rows":
        return Rows(*(part[rows] for part in self))


def rows_of(table: Table, encoding: Encoding, targets: np.ndarray, weights: np.ndarray) -> Rows:
    """Rows whose codes are still to be filled in."""
    categories = np.empty((len(table), len(encoding.nominal)), object)
    for place, index in enumerate(encoding.nominal.tolist()):
        places, values = categories_of(column_of(table, index), encoding.names[index])
        categories[:, place] = np.array(values, object)[places]
    return Rows(encoding.numbers(table), categories, np.empty(table.shape, CODE), targets, weights)


def fill_codes(rows: Rows, encoding: Encoding) -> None:
    encoding.bin(rows.numbers, rows.codes)
    for place, index in enumerate(encoding.nominal.tolist()):
        cells = rows.categories[:, place].tolist()
        codes = {cell: encoding.attributes[index].code_of(cell) for cell in set(cells)}
        rows.codes[:, index] = np.fromiter(map(codes.__getitem__, cells), CODE, len(cells))


def unlinked(rows: Rows) -> Rows:
    """Each column of numbers or codes sorted on its own, and the targets with their weights."""
    order = np.lexsort([rows.weights, rows.targets])
    numbers, codes = np.sort(rows.numbers, axis=0), np.sort(rows.codes, axis=0)
    return Rows(numbers, rows.categories, codes, rows.targets[order], rows.weights[order])


class RecentRows:
    """A ring of rows, and the count of rows at which they are next reviewed.

    Reviews depend on nothing but the rows, so it never matters how those were cut into batches.
    """

    def __init__(self, encoding: Encoding, target_type: Any) -> None:
        width = len(encoding.attributes)
        self.size = min(max(_MOST_CELLS // width, 64), MOST_ROWS)
        self.ring = Rows(
            np.full((self.size, len(encoding.ordered)), np.nan),
            np.full((self.size, len(encoding.nominal)), None),
            np.zeros((self.size, width), CODE),
            np.zeros(self.size, target_type),
            np.zeros(self.size),
        )
        self.n_seen = 0
        # The rows before this one were restored, as sorted columns, and are no real rows.
        self.n_restored = 0
        self.wait = self.next_review = _FIRST_WAIT

    def add(self, rows: Rows) -> None:
        """Keep rows that reach no further than the next review."""
        start = self.n_seen % self.size
        n_fitting = min(len(rows.codes), self.size - start)
        for kept, new in zip(self.ring, rows, strict=True):
            kept[start : start + n_fitting] = new[:n_fitting]
            kept[: len(new) - n_fitting] = new[n_fitting:]
        self.n_seen += len(rows.codes)

    def add_one(
        self,
        numbers: np.ndarray,
        categories: np.ndarray,
        codes: np.ndarray,
        target: Any,
        weight: float,
    ) -> None:
        place, ring = self.n_seen % self.size, self.ring
        ring.numbers[place], ring.codes[place] = numbers, codes
        ring.targets[place], ring.weights[place] = target, weight
        if len(categories):
            ring.categories[place] = categories
        self.n_seen += 1

    def last(self, count: int) -> Rows:
        count, stop = min(count, self.n_seen, self.size), (self.n_seen - 1) % self.size + 1
        return self.ring.take(
            slice(stop - count, stop) if count <= stop else np.r_[stop - count : stop]
        )

    def whole_rows(self) -> Rows:
        return self.last(self.n_seen - self.n_restored)

    def unreviewed(self) -> Rows:
        return self.last(self.n_seen - (self.next_review - self.wait))

    def plan_review(self, has_changed: bool) -> None:
        """A column such as a clock calls for a change every time, so changes lengthen the wait."""
        self.wait = min(2 * self.wait, self.size if has_changed else min(_USUAL_WAIT, self.size))
        self.next_review = self.n_seen + self.wait

    def recode(self, old: Encoding, new: Encoding) -> None:
        """Only a column that has had no value may change its kind."""
        if len(old.ordered) != len(new.ordered):
            numbers = np.full((self.size, len(new.ordered)), np.nan)
            numbers[:, np.isin(new.ordered, old.ordered)] = self.ring.numbers
            categories = self.ring.categories[:, np.isin(old.nominal, new.nominal)]
            self.ring = self.ring._replace(numbers=numbers, categories=categories)
        fill_codes(self.ring.take(slice(self.n_seen)), new)

    def to_data(self) -> dict[str, Any]:
        rows = unlinked(self.unreviewed())
        return {
            "n_seen": self.n_seen,
            "wait": self.wait,
            "next_review": self.next_review,
            "numbers": np.where(np.isnan(rows.numbers), np.array(None), rows.numbers).T.tolist(),
            "categories": [sorted(column, key=repr) for column in rows.categories.T.tolist()],
            "targets": rows.targets.tolist(),
            "weights": rows.weights.tolist(),
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], encoding: Encoding, target_type: Any) -> Self:
        recent = cls(encoding, target_type)
        n_seen = whole("n_seen", data["n_seen"])
        recent.wait = whole("wait", data["wait"], 1, recent.size)
        recent.next_review = whole(
            "next_review", data["next_review"], max(n_seen + 1, recent.wait), n_seen + recent.wait
        )
        count = n_seen - (recent.next_review - recent.wait)
        rows = Rows(
            np.array(data["numbers"], np.float64).reshape(len(encoding.ordered), count).T.copy(),
            np.array(data["categories"], object).reshape(len(encoding.nominal), count).T,
            np.empty((count, len(encoding.attributes)), CODE),
            np.array(data["targets"], target_type).reshape(count),
            np.array(data["weights"], np.float64).reshape(count),
        )
        if not (
            all(cell is None or isinstance(cell, Category) for cell in rows.categories.flat)
            and np.isfinite(rows.targets).all()
            and (np.isfinite(rows.weights) & (rows.weights > 0)).all()
        ):
            raise InputError("The model's recent values are not valid.")
        fill_codes(rows, encoding)
        recent.n_seen, recent.n_restored = n_seen - count, n_seen
        recent.add(rows)
        return recent
