"""Deciding whether a column of text holds numbers, dates or categories."""

import numpy as np

from evorules.data.attributes import Kind
from evorules.data.reading.arrays import HEAD, matches
from evorules.data.reading.columns import Column
from evorules.data.reading.dates import ANY_DATE
from evorules.data.reading.messages import listed, notice, quoted
from evorules.data.reading.numbers import units_beside
from evorules.data.task import MOST_NUMBERED_CLASSES

# 007 is a code, and so is a run of digits too long for a float to hold.
_CODE = r"^(0\d+|\d{17,})$"
_AMOUNT = r"^\PL{0,2}\d[\d.,]* ?\D*$"
_FEW_UNITS = 5


def kind_of(column: Column) -> Kind:
    """What most of the cells are. A column with nothing in it counts as numbers."""
    if column.declared:
        return column.declared
    n_present = column.counts[column.present].sum()
    if not n_present:
        is_empty = not len(column.categories().categories)
        return "number" if is_empty else "category"
    if not column.numerals.are_plain:
        some = column.text.filter(column.present)[:HEAD]
        if not matches(some, r"\pN").any():
            return "category"
        has_dates = matches(some, ANY_DATE).any()
        if has_dates and column.counts[column.dates.readable].sum() > 0.8 * n_present:
            return "date"
    readable = column.numerals.readable
    if column.counts[readable].sum() <= n_present / 2:
        _point_out_mixed_units(column)
        return "category"

    name = quoted(column.name)
    words = column.present & ~readable
    if words.any() and not _are_slips(column, words):
        notice(
            f"Column {name} is read as categories, because of {column.cite(words)}. "
            "For numbers, use --missing or --numeric."
        )
        return "category"
    first = column.text.filter(readable)[:20].to_pylist()
    if (
        not any("." in cell or "," in cell for cell in first)
        and (codes := matches(column.text, _CODE)).any()
    ):
        notice(
            f"Column {name} is read as categories, because {column.cite(codes)} looks like a "
            "code. For numbers, use --numeric."
        )
        return "category"
    return "number"


def _point_out_mixed_units(column: Column) -> None:
    some = column.text.filter(column.present)[:HEAD]
    amounts = some.filter(matches(some, _AMOUNT))
    units = units_beside(amounts).unique().to_pylist()
    if len(amounts) > max(len(some) / 2, MOST_NUMBERED_CLASSES) and 1 < len(units) <= _FEW_UNITS:
        notice(
            f"Column {quoted(column.name)} is not read as numbers, because it has the units "
            f"{listed(units)}. Convert them to one."
        )


def _are_slips(column: Column, words: np.ndarray) -> bool:
    """Whether words among numbers are mistakes and gaps, unlike the last of 2, 3, 4, 5more."""
    counts = column.counts[words]
    are_rare = counts.sum() <= max(1, 0.05 * len(column.codes))
    if column.numerals.readable.sum() <= MOST_NUMBERED_CLASSES:
        return bool(are_rare and counts.max() <= 2)
    # Among measurements, "not done" may be common. Many different words are codes.
    return bool(are_rare or len(column.text.filter(words).unique()) <= MOST_NUMBERED_CLASSES)
