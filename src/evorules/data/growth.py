"""How an encoding follows a stream: bins split, categories join, and disused edges retire."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN, Attribute
from evorules.data.binning import bin_edges
from evorules.data.encoding import Encoding, fit_attribute
from evorules.data.recent import Rows
from evorules.limits import MAX_CATEGORIES

DEFAULT_MAX_BINS = 96
_LEAST_RESOLUTION = 32
# A bin is split if it holds this many times its share of the rows. With no room left, edges
# must retire first, which is only worth it for a bin that holds most of them.
_CROWDING = 3


def is_blank(attribute: Attribute) -> bool:
    """Whether a column has had no value yet, so that its kind is still open."""
    return not (attribute.ordered or attribute.categories or attribute.has_rare)


def grown(
    encoding: Encoding, rows: Rows, max_bins: int, edge_users: Callable[[int], np.ndarray]
) -> Encoding:
    """The encoding that recent rows call for; the same object if they call for no change.

    `edge_users(attribute)` counts the rules with a bound at each of its edges.
    """
    changed: dict[int, Attribute] = {}
    resolution = max(max_bins // _CROWDING, min(max_bins, _LEAST_RESOLUTION))
    values, codes = np.sort(rows.numbers, axis=0), np.empty_like(rows.codes)
    encoding.bin(values, codes)
    bins = codes[:, encoding.ordered]
    reach = max(_CROWDING * len(values) // max(resolution, 2 * _CROWDING), 1)
    for place in np.flatnonzero(_crowded(values, bins, reach).any(axis=0)).tolist():
        index = int(encoding.ordered[place])
        attribute, column = encoding.attributes[index], (values[:, place], bins[:, place])
        is_full = attribute.n_values >= max_bins
        if is_full and not _crowded(*column, max(len(values) * 2 // 3, reach)).any():
            continue
        new = _new_edges(attribute, *column, reach, resolution)
        edges = _within_limit(attribute.edges, new, column[1], max_bins, edge_users(index))
        if not np.array_equal(edges, attribute.edges):
            changed[index] = replace(attribute, edges=edges)

    unseen = rows.codes[:, encoding.nominal] == UNSEEN
    for place in np.flatnonzero(unseen.any(axis=0)).tolist():
        index = int(encoding.nominal[place])
        attribute = encoding.attributes[index]
        found = fit_attribute(rows.categories[unseen[:, place], place], "", "category", max_bins)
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


def _crowded(values: np.ndarray, bins: np.ndarray, reach: int) -> np.ndarray:
    """For sorted values: whether each shares its bin with a greater one `reach` places on."""
    return (bins[:-reach] == bins[reach:]) & (values[:-reach] < values[reach:])


def _new_edges(
    attribute: Attribute, values: np.ndarray, bins: np.ndarray, reach: int, resolution: int
) -> np.ndarray:
    """The edges that a fresh start would put in the crowded bins."""
    is_crowded = np.zeros(attribute.n_codes, bool)
    is_crowded[bins[:-reach][_crowded(values, bins, reach)]] = True
    edges = bin_edges(values, resolution, dates=attribute.kind == "date")
    above = np.searchsorted(values, edges, side="right")
    return edges[(bins[above - 1] == bins[above]) & is_crowded[bins[above]]]


def _within_limit(
    old: np.ndarray, new: np.ndarray, bins: np.ndarray, max_bins: int, users: np.ndarray
) -> np.ndarray:
    """Both sets of edges. To make room, the least used of those that no row is near retire."""
    room = max(max_bins - 1 - len(old), 0)
    if len(new) > room:
        counts = np.bincount(bins, minlength=FIRST_VALUE + len(old) + 1)[FIRST_VALUE:]
        idle = np.flatnonzero((counts[:-1] == 0) | (counts[1:] == 0))
        retired = idle[np.argsort(users[idle], kind="stable")[: len(new) - room]]
        old, room = np.delete(old, retired), room + len(retired)
    if len(new) > room:
        new = new[(2 * np.arange(room) + 1) * len(new) // (2 * max(room, 1))]
    return np.sort(np.concatenate([old, new]))
