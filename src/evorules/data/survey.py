"""From the columns of a training table to their attributes: kinds, bins and categories."""

from collections import Counter
from typing import Any

import numpy as np

from evorules.data.attributes import Attribute, Kind
from evorules.data.binning import default_max_bins, edges_of_columns, neighbours_at_cuts
from evorules.data.columns import (
    Column,
    Table,
    categories_of,
    column_names,
    column_of,
    kind_of,
    numbers_of,
)
from evorules.errors import InputError
from evorules.limits import MAX_BINS, MAX_CATEGORIES
from evorules.parameters import whole
from evorules.threads import Mapper, spans

_CELLS_AT_A_TIME = 2**20
# In a column with more categories than this, those seen only once share the unseen code.
_MANY_CATEGORIES = 64


def attributes_of(
    X: Table, categorical_features: Any, max_bins: int | None, map_tasks: Mapper
) -> list[Attribute]:
    names = column_names(X)
    nominal = _chosen_columns(categorical_features, names)
    limit = (
        default_max_bins(len(X)) if max_bins is None else whole("max_bins", max_bins, 2, MAX_BINS)
    )
    columns = [(name, column_of(X, index)) for index, name in enumerate(names)]
    groups = [columns[span] for span in spans(len(columns), _CELLS_AT_A_TIME // len(X) + 1)]
    surveyed = map_tasks(lambda group: _survey(group, nominal, limit), groups)
    return [attribute for group in surveyed for attribute in group]


def _survey(columns: list[tuple[str, Column]], nominal: set[str], max_bins: int) -> list[Attribute]:
    attributes: dict[str, Attribute] = {}
    ordered: dict[Kind, list[tuple[str, bool, tuple[np.ndarray, ...]]]] = {}
    for name, column in columns:
        kind = "category" if name in nominal else kind_of(column)
        if kind == "category":
            attributes[name] = nominal_attribute(column, name)
        else:
            numbers = numbers_of(column, name, kind)
            found = name, bool(np.isnan(numbers).any()), neighbours_at_cuts(numbers, max_bins)
            ordered.setdefault(kind, []).append(found)
    for kind, group in ordered.items():
        all_edges = edges_of_columns([neighbours for *_, neighbours in group], kind == "date")
        for (name, has_missing, _), edges in zip(group, all_edges, strict=True):
            attributes[name] = Attribute(name, kind, has_missing, edges)
    return [attributes[name] for name, _ in columns]


def nominal_attribute(column: Column, name: str) -> Attribute:
    places, values = categories_of(column, name)
    counts: Counter[Any] = Counter()
    for value, count in zip(values, np.bincount(places).tolist(), strict=False):
        counts[value] += count
    has_missing = counts.pop(None, 0) > 0
    fewest = 2 if len(counts) > _MANY_CATEGORIES else 1
    kept = [value for value, count in counts.most_common(MAX_CATEGORIES) if count >= fewest]
    kept.sort(key=lambda value: (isinstance(value, str), value))
    return Attribute(
        name, "category", has_missing, categories=tuple(kept), has_rare=len(kept) < len(counts)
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
