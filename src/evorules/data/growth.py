"""How an encoding follows a stream: bins split, categories join, and disused edges retire."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evorules.data.attributes import CODE, FIRST_VALUE, MISSING, UNSEEN, Attribute
from evorules.data.binning import edges_between
from evorules.data.encoding import Encoding
from evorules.data.recent import Rows
from evorules.data.survey import nominal_attribute
from evorules.jit import kernel
from evorules.limits import MAX_CATEGORIES

DEFAULT_MAX_BINS = 96
_LEAST_RESOLUTION = 32
# A bin is split if it holds this many times its share of the rows. With no room left, edges
# must retire first, which is only worth it for a bin that holds most of them.
_CROWDING, _OVERWHELMING = 3, 2 / 3


def is_blank(attribute: Attribute) -> bool:
    """Whether a column has had no value yet, so that its kind is still open."""
    return not (attribute.ordered or attribute.categories or attribute.has_rare)


def grown(
    encoding: Encoding, rows: Rows, max_bins: int, edge_users: Callable[[int], np.ndarray]
) -> Encoding:
    """The encoding that recent rows call for; the same object if they call for no change.

    `edge_users(attribute)` counts the rules with a bound at each of its edges.
    """
    changed = _with_split_bins(encoding, rows.numbers, max_bins, edge_users)
    unseen = rows.codes[:, encoding.nominal] == UNSEEN
    for place in np.flatnonzero(unseen.any(axis=0)).tolist():
        index = int(encoding.nominal[place])
        attribute = encoding.attributes[index]
        found = nominal_attribute(rows.categories[unseen[:, place], place], "")
        categories = (attribute.categories + found.categories)[:MAX_CATEGORIES]
        if len(categories) > attribute.n_values:
            has_rare = attribute.has_rare or found.has_rare
            changed[index] = replace(attribute, categories=categories, has_rare=has_rare)

    for index in np.flatnonzero((rows.codes == MISSING).any(axis=0)).tolist():
        attribute = changed.get(index, encoding.attributes[index])
        if not (attribute.has_missing or is_blank(attribute)):
            changed[index] = replace(attribute, has_missing=True)
    return with_attributes(encoding, changed)


def with_attributes(encoding: Encoding, changed: dict[int, Attribute]) -> Encoding:
    if not changed:
        return encoding
    return Encoding(changed.get(index, old) for index, old in enumerate(encoding.attributes))


def old_codes(old: Attribute, new: Attribute) -> np.ndarray:
    """For each new code, the one that its values had before."""
    codes = np.arange(new.n_codes)
    if old.ordered and new.ordered:
        codes[FIRST_VALUE:] = FIRST_VALUE + np.searchsorted(old.edges, np.append(new.edges, np.inf))
    else:
        codes[old.n_codes :] = UNSEEN
    return codes


def _with_split_bins(
    encoding: Encoding, numbers: np.ndarray, max_bins: int, edge_users: Callable[[int], np.ndarray]
) -> dict[int, Attribute]:
    values = np.sort(numbers, axis=0)
    bins = np.empty((len(values), len(encoding.attributes)), CODE)
    encoding.bin(values, bins)
    resolution = max(max_bins // _CROWDING, min(max_bins, _LEAST_RESOLUTION))
    share = max(len(values) // resolution, 1)
    is_full = np.array([each.n_values >= max_bins for each in encoding.attributes])
    most_rows = np.where(is_full, _OVERWHELMING, min(_CROWDING / resolution, 0.5)) * len(values)
    is_cut = np.zeros(values.shape[::-1], np.bool_)
    _mark_cuts(values, bins, encoding.ordered, most_rows, share, is_cut)
    places, rows = np.nonzero(is_cut)
    if not len(rows):
        return {}
    lower, upper = values[rows - 1, places], values[rows, places]
    edges, changed = edges_between(lower, upper), {}
    for place in np.flatnonzero(is_cut.any(axis=1)).tolist():
        index, own = int(encoding.ordered[place]), places == place
        attribute = encoding.attributes[index]
        old, new = attribute.edges, edges[own]
        if attribute.kind == "date":
            new = edges_between(lower[own], upper[own], dates=True)
        if len(old) + len(new) >= max_bins:
            old, new = _within_limit(old, new, bins[:, index], max_bins, edge_users(index))
        if len(new):
            changed[index] = replace(attribute, edges=np.sort(np.concatenate([old, new])))
    return changed


@kernel
def _mark_cuts(
    values: np.ndarray,
    bins: np.ndarray,
    columns: np.ndarray,
    most_rows: np.ndarray,
    share: int,
    is_cut: np.ndarray,
) -> None:
    """Cut each crowded bin of the sorted `values` after every `share` rows, and before a value
    that has that many rows itself."""
    for place in range(len(columns)):
        column, start = columns[place], 0
        for stop in range(1, len(values) + 1):
            if stop < len(values) and bins[stop, column] == bins[start, column]:
                continue
            if stop - start > most_rows[column]:
                last_cut = start
                for row in range(start + 1, stop):
                    lower, upper = values[row - 1, place], values[row, place]
                    is_heavy = row + share <= stop and values[row + share - 1, place] == upper
                    is_due = row - last_cut >= share and 2 * (stop - row) > share
                    is_due |= row >= start + share and values[row - share, place] == lower
                    if -np.inf < lower < upper < np.inf and (is_heavy or is_due):
                        is_cut[place, row], last_cut = True, row
            start = stop


def _within_limit(
    old: np.ndarray, new: np.ndarray, bins: np.ndarray, max_bins: int, users: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """As many edges as fit. To make room, the least used of those beside an empty bin retire."""
    room = max(max_bins - 1 - len(old), 0)
    if len(new) > room:
        counts = np.bincount(bins, minlength=FIRST_VALUE + len(old) + 1)[FIRST_VALUE:]
        idle = np.flatnonzero((counts[:-1] == 0) | (counts[1:] == 0))
        retired = idle[np.argsort(users[idle], kind="stable")[: len(new) - room]]
        old, room = np.delete(old, retired), room + len(retired)
    if len(new) > room:
        new = new[(2 * np.arange(room) + 1) * len(new) // (2 * max(room, 1))]
    return old, new
