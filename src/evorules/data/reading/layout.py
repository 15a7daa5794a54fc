"""Where the table is among the first rows of a text file or a sheet."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from evorules.data.reading.cells import NumberedRow, Request
from evorules.data.reading.names import column_names, counted, fold, notice
from evorules.data.reading.numbers import NO_NUMBER
from evorules.errors import InputError
from evorules.limits import check_limit

SAMPLE_ROWS = 1_000
SAMPLE_CELLS = 100_000
MOST_TITLE_ROWS = 50

Row = list[str]

# Loose on purpose: a number, a date or a time, as opposed to a name.
_FIGURE = re.compile(r"[-+−($€£¥]*[.,]?\d[\d\s.,:/'TZ+-]*([eE][-+]?\d+)?[)%€]?")


@dataclass(frozen=True)
class Layout:
    """The header, as written, and how many of the sampled rows come before the data."""

    header: Row
    has_header: bool
    n_leading: int

    def names(self) -> list[str]:
        return column_names(self.header)

    def fit(self, rows: Iterable[tuple[int, Row]], request: Request) -> Iterator[NumberedRow]:
        """Give rows the table's width. Only empty cells are cut, and only unnamed ones added."""
        width = len(self.header)
        needed = _extent(self.header) if self.has_header else width
        for line, row in rows:
            if len(row) == width:
                yield line, row
            elif len(row) >= needed and _extent(row) <= width:
                yield line, (row + [""] * width)[:width]
            elif _extent(row) and not _is_remark(row):
                request.on_malformed(
                    f"Line {line:,} has {counted(len(row), 'cell')}, but the table has "
                    f"{counted(width, 'column')}. Mend the line (a cell that holds the delimiter "
                    "needs quotes), or check --delimiter."
                )


def find_layout(sample: Sequence[Row], request: Request) -> Layout:
    """Find the header, if there is one, below any titles and above any row of units."""
    rows = [[cell.strip() for cell in row] for row in sample]
    filled = [index for index, row in enumerate(rows) if any(row)]
    if not filled:
        raise InputError("The file is empty.")
    check_limit("columns", max(_extent(rows[index]) for index in filled))
    figures = _figure_columns([rows[index] for index in filled[len(filled) // 2 :]])
    leading = filled[:MOST_TITLE_ROWS]

    start = None if request.options.header is False else _named_row(rows, leading, request.expected)
    has_header = True
    if start is None:
        start = _first_row(rows, leading, figures)
        # Where files were joined, the header itself recurs.
        others = [rows[index] for index in filled if index > start]
        is_unusual = _has_words_for_figures(rows[start], figures) and len(figures) > 1
        below = [row for row in others if not (is_unusual and row == rows[start])]
        if request.options.header is not None:
            has_header = request.options.header
        elif request.likely_headerless and not _has_words_for_figures(rows[start], figures):
            has_header = False
        else:
            has_header = _is_header(rows[start], below, figures)
    if n_titles := filled.index(start):
        notice(f"Skipped {counted(n_titles, 'line')} of titles above the table.")

    body = [row for row in rows[start + has_header :] if any(row)]
    usual_length = commonest(map(len, body), default=0)
    width = max((_extent(row) for row in body if len(row) == usual_length), default=0)
    if not has_header:
        return Layout([""] * width, False, start)
    header = rows[start][: max(_extent(rows[start]), width)]
    if usual_length == width == len(header) + 1 and _are_row_names([row[0] for row in body]):
        header = ["", *header]
    has_units = start + 2 < len(rows) and _is_units(rows[start + 1], figures)
    if has_units:
        notice("Skipped the row below the header, which holds units and no numbers.")
    return Layout(header, True, start + 1 + has_units)


def commonest(counts: Iterable[int], default: int) -> int:
    """The most frequent count, and the largest of them in a tie."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count), default=default)


def names_found(row: Row, expected: Sequence[str]) -> int:
    return len(set(map(fold, expected)).intersection(map(fold, row))) if expected else 0


def _extent(row: Row) -> int:
    """The number of cells up to the last that holds anything."""
    return next((end for end in range(len(row), 0, -1) if row[end - 1].strip()), 0)


def _is_remark(row: Row) -> bool:
    return row[0].lstrip().startswith(("#", "```"))


def _is_word(cell: str) -> bool:
    return cell.lower() not in NO_NUMBER and not _FIGURE.fullmatch(cell)


def _figure_columns(body: Sequence[Row]) -> set[int]:
    """The positions at which most rows hold a figure."""
    balance: Counter[int] = Counter()
    for row in body[-100:]:
        for position, cell in enumerate(row):
            if cell.lower() not in NO_NUMBER:
                balance[position] += 1 if _FIGURE.fullmatch(cell) else -1
    return {position for position, votes in balance.items() if votes > 0}


def _has_words_for_figures(row: Row, figures: set[int]) -> bool:
    cells = [row[position] for position in figures if position < len(row)]
    return sum(map(_is_word, cells)) > len(cells) / 2


def _named_row(rows: Sequence[Row], leading: Sequence[int], expected: Sequence[str]) -> int | None:
    """The first row that holds most of the expected names."""
    for index in leading:
        if names_found(rows[index], expected) > len(expected) / 2:
            return index
    return None


def _first_row(rows: Sequence[Row], leading: Sequence[int], figures: set[int]) -> int:
    """The table's first row: the fullest of the rows of words at the top, if figures follow."""
    sizes = {index: sum(map(bool, rows[index])) for index in leading}
    usual_length = commonest((len(rows[index]) for index in leading), default=0)
    widest = max(sizes.values())

    def is_title(index: int) -> bool:
        row = rows[index]
        if len(row) != usual_length and (_is_remark(row) or sizes[index] <= widest / 2):
            return True
        return sizes[index] == 1 < widest and bool(row[0]) and _is_word(row[0])

    candidates = [index for index in leading if not is_title(index)] or list(leading)
    wordy = []
    for index in candidates if figures else ():
        if _has_words_for_figures(rows[index], figures):
            wordy.append(index)
        # Data ends the search, but a caption such as "Year:,2024" does not.
        elif sizes[index] > widest / 2 or not _is_word(rows[index][0]):
            break
    fullest = max(wordy, key=sizes.__getitem__, default=candidates[0])
    # A header may lack the name of its first column, as above row numbers.
    is_whole = all(rows[candidates[0]][1 : _extent(rows[fullest])])
    return candidates[0] if is_whole and len(rows[candidates[0]]) >= usual_length - 1 else fullest


def _is_header(row: Row, below: Sequence[Row], figures: set[int]) -> bool:
    """Whether a row is unlike the rows below it."""
    if not below:
        return any(map(_is_word, row))
    for_header = for_data = 0
    whole_numbers = []
    for position, cell in enumerate(row):
        if position in figures and _FIGURE.fullmatch(cell):
            whole_numbers.append(int(cell) if re.fullmatch(r"[0-9]{1,9}", cell) else None)
        elif cell:
            column = [other[position] for other in below if position < len(other)]
            if cell in column:
                for_data += 1
            elif position in figures:
                for_header += _is_word(cell)
            else:
                for_header += len(set(column)) <= max(len(column) / 2, 2)
    if not _is_a_series(whole_numbers):
        for_data += len(whole_numbers)
    elif not for_header and not for_data:
        return len(whole_numbers) > 2 and whole_numbers[0] != 1
    return for_header >= for_data


def _is_a_series(numbers: Sequence[int | None]) -> bool:
    """Columns are sometimes named 0, 1, 2, ... or by years."""
    whole = [number for number in numbers if number is not None]
    steps = {after - before for before, after in pairwise(whole)}
    return len(whole) == len(numbers) and len(steps) == 1 and steps.pop() > 0


def _are_row_names(cells: Sequence[str]) -> bool:
    """R writes each row's name or number first, and leaves that column out of the header."""
    are_names = len(set(cells)) == len(cells) and all(map(_is_word, cells))
    return len(cells) > 2 and (are_names or cells == [str(n + 1) for n in range(len(cells))])


def _is_units(row: Row, figures: set[int]) -> bool:
    cells = {position: cell for position, cell in enumerate(row) if cell}
    return (
        cells.keys() <= figures
        and any(map(_is_word, cells.values()))
        and not any(character.isdecimal() for cell in cells.values() for character in cell[:1])
    )
