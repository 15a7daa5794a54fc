"""Telling titles, the header and a row of units from the data, by how unlike the data they are."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

import numpy as np

from evorules.data.reading.cells import Request
from evorules.data.reading.names import fold
from evorules.data.reading.numbers import NO_NUMBER

MOST_TITLE_ROWS = 50

Row = list[str]

# Loose on purpose: a number, a date or a time, as opposed to a name.
_FIGURE = re.compile(r"[-+−($€£¥]*[.,]?\d[\d\s.,:/'TZ+-]*([eE][-+]?\d+)?[)%€]?")


class FirstRows:
    """The first rows of a file, of which at least one holds something."""

    def __init__(self, rows: Sequence[Row], request: Request) -> None:
        self._rows = rows
        self._request = request
        self._filled = [index for index, row in enumerate(rows) if any(row)]
        self._leading = self._filled[:MOST_TITLE_ROWS]
        body = [rows[index] for index in self._filled[len(self._filled) // 2 :]][-100:]
        self._length = commonest(map(len, body), default=0)
        self._width = max(extent(row) for row in body if len(row) == self._length)
        self._most_cells = max(self._n_cells(index) for index in self._leading)
        self._figures = _figure_columns(body)

    def find_start(self) -> tuple[int, bool]:
        """The index of the table's first row, and whether that is a header."""
        request = self._request
        for index in self._leading if request.options.header is not False else ():
            if names_found(self._rows[index], request.expected) > len(request.expected) / 2:
                return index, True
        start = self._first_row()
        if request.options.header is not None:
            return start, request.options.header
        if self._names_target(start):
            return start, True
        if request.likely_headerless and not self._has_words_for_figures(start):
            return start, False
        for_header, for_data = self._votes(start)
        return start, for_header >= for_data

    def holds_units(self, index: int) -> bool:
        """Whether a row has words where the figures go, and nothing else."""
        cells = {position: cell for position, cell in enumerate(self._rows[index]) if cell}
        return (
            cells.keys() <= self._figures
            and any(map(is_word, cells.values()))
            and not any(cell[0].isdecimal() for cell in cells.values())
        )

    def _first_row(self) -> int:
        """Of the rows above the data that could be a header, the most complete."""
        first, *later = [i for i in self._leading if not self._is_title(i)] or self._leading
        if self._request.options.header is False or not any(map(is_word, self._rows[first])):
            return first
        candidates = [first]
        for index in later:
            for_header, for_data = self._votes(index)
            if for_header and not for_data:
                candidates.append(index)
            elif self._fits(index) and self._n_cells(index) > self._most_cells / 2:
                break
        return max(candidates, key=self._merit)

    def _merit(self, index: int) -> tuple[int, ...]:
        row = self._rows[index]
        runs_on = index + 1 in self._filled
        # The first cell does not count, as a header may leave it empty above row numbers.
        n_names = sum(map(bool, row[1:]))
        return self._fits(index), self._names_target(index), n_names, runs_on

    def _n_cells(self, index: int) -> int:
        return sum(map(bool, self._rows[index]))

    def _fits(self, index: int) -> bool:
        row = self._rows[index]
        return len(row) >= self._width and extent(row) <= self._length

    def _is_title(self, index: int) -> bool:
        row, n_cells = self._rows[index], self._n_cells(index)
        if len(row) != self._length and (is_remark(row) or n_cells <= self._most_cells / 2):
            return True
        return n_cells == 1 < self._most_cells and is_word(row[0])

    def _names_target(self, index: int) -> bool:
        target = self._request.target or ""
        return is_word(target) and bool(names_found(self._rows[index], [target]))

    def _has_words_for_figures(self, index: int) -> bool:
        cells = [cell for place, cell in enumerate(self._rows[index]) if place in self._figures]
        return sum(map(is_word, cells)) > len(cells) / 2

    def _votes(self, index: int) -> tuple[int, int]:
        """How many cells of a row are unlike those below them, and how many are alike."""
        row = self._rows[index]
        below = [self._rows[other] for other in self._filled if other > index]
        if len(self._figures) > 1 and self._has_words_for_figures(index):
            # Where files were joined, the header itself recurs.
            below = [other for other in below if other != row]
        if not below:
            return (1, 0) if index == self._filled[0] and any(map(is_word, row)) else (0, 1)
        unlike = alike = 0
        numbers = []
        for position, cell in enumerate(row):
            if position in self._figures and _FIGURE.fullmatch(cell):
                numbers.append(cell)
            elif cell:
                column = [other[position] for other in below if position < len(other)]
                if cell in column:
                    alike += 1
                elif position in self._figures:
                    unlike += is_word(cell)
                else:
                    unlike += len(set(column)) <= max(len(column) / 2, 2)
        if not _is_a_series(numbers):
            return unlike, alike + len(numbers)
        if unlike or alike:
            return unlike, alike
        return (1, 0) if len(numbers) > 2 and numbers[0] != "1" else (0, 1)


def commonest(counts: Iterable[int], default: int) -> int:
    """The most frequent count, and the largest of them in a tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=default)


def names_found(row: Row, expected: Sequence[str]) -> int:
    return len(set(map(fold, expected)).intersection(map(fold, row))) if expected else 0


def extent(row: Row) -> int:
    """The number of cells up to the last that holds anything."""
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def is_remark(row: Row) -> bool:
    return row[0].lstrip().startswith(("#", "```"))


def is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER and not _FIGURE.fullmatch(cell)


def _figure_columns(body: Sequence[Row]) -> set[int]:
    """The positions at which most rows hold a figure."""
    balance: Counter[int] = Counter()
    for row in body:
        for position, cell in enumerate(row):
            if cell.lower() not in NO_NUMBER:
                balance[position] += 1 if _FIGURE.fullmatch(cell) else -1
    return {position for position, votes in balance.items() if votes > 0}


def _is_a_series(cells: Sequence[str]) -> bool:
    """Columns are sometimes named 0, 1, 2, ..., or by years or wavelengths."""
    if not all(re.fullmatch(r"[0-9]+([.,][0-9]+)?", cell) for cell in cells):
        return False
    steps = np.diff([float(cell.replace(",", ".")) for cell in cells])
    return bool(set(steps) == {1} or (len(steps) > 3 and 0 < steps.max() / 2 < steps.min()))
