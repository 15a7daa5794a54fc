"""The terms of a linear model: standardised numbers, and 0 or 1 for a category or a gap."""

from typing import Any

import numpy as np

from evorules.data.attributes import FIRST_VALUE, MISSING, Attribute
from evorules.data.encoding import Encoding
from evorules.data.recent import Rows
from evorules.errors import InputError

NUMBER = -1
TERM = np.dtype(
    (
        np.record,
        [
            ("attribute", np.int64),
            ("code", np.int64),  # the code that makes the term 1, or NUMBER
            ("place", np.int64),  # a number's column among the ordered attributes
            ("centre", np.float64),
            ("scale", np.float64),
        ],
    )
)
_MOST_CATEGORIES = 64
_SAMPLE_CELLS = 2**22
_ROWS_FOR_A_CHOICE, _ROWS_FOR_A_TRIAL = 8, 64
_LITTLE_EFFECT = 0.1
# A scale is out of date once recent rows reach this far, or vary this little, in its units.
_TOO_FAR, _TOO_NARROW = 3.0, 0.02
_LARGEST = 1e150


def new_terms(encoding: Encoding, keys: list[tuple[int, int]]) -> np.ndarray:
    """Terms for pairs of an attribute and a code, not yet standardised."""
    places = {attribute: place for place, attribute in enumerate(encoding.ordered.tolist())}
    return np.array([(a, code, places.get(a, 0), 0, 1) for a, code in keys], TERM)


def best_terms(encoding: Encoding, rows: Rows, limit: int) -> np.ndarray:
    """All the terms that a table offers or, if those are too many, the most useful."""
    terms = new_terms(encoding, _offered(encoding, rows.codes) if limit else [])
    _standardise(terms, rows.numbers)
    if len(terms) <= limit:
        return terms
    sample = slice(None, None, -(-len(rows.codes) * len(terms) // _SAMPLE_CELLS))
    values = term_values(terms, rows.codes[sample], rows.numbers[sample])
    count = min(limit, max(len(values) // _ROWS_FOR_A_CHOICE, 1))
    return terms[_forward_selection(values, rows.targets[sample], count)]


def next_terms(
    terms: np.ndarray, effects: np.ndarray, encoding: Encoding, rows: Rows, limit: int
) -> np.ndarray:
    """A stream takes up new terms while it has room. Then those of little effect, in standard
    deviations of the target, make way for untried ones, in column order."""
    held = terms[["attribute", "code"]].tolist()
    offered = sorted(set(_offered(encoding, rows.codes)).difference(held))
    kept = np.arange(len(held))
    if len(held) >= limit and len(rows.codes) >= _ROWS_FOR_A_TRIAL:
        last = max(held, default=(np.inf,))
        offered = [key for key in offered if key > last]
        weakest = np.argsort(effects, kind="stable")[: min(-(-limit // 2), len(offered))]
        kept = np.delete(kept, weakest[effects[weakest] < _LITTLE_EFFECT])
    added = offered[: max(limit - len(kept), 0)]
    joined = new_terms(encoding, [held[place] for place in kept] + added)
    joined[["centre", "scale"]][: len(kept)] = terms[kept][["centre", "scale"]]
    if added:
        _standardise(joined[len(kept) :], rows.numbers)
    return joined


def restandardised(terms: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """The terms, with a new centre and scale for each number that has left its old ones."""
    numeric = np.flatnonzero(terms["code"] == NUMBER)
    centres, scales = moments(numbers[:, terms["place"][numeric]])
    old = terms[numeric]
    reach = np.hypot(centres - old["centre"], scales) / old["scale"]
    stale = (scales > 0) & ((reach > _TOO_FAR) | (scales < _TOO_NARROW * old["scale"]))
    if not stale.any():
        return terms
    terms = terms.copy()
    terms["centre"][numeric[stale]], terms["scale"][numeric[stale]] = centres[stale], scales[stale]
    return terms


def conversion(old: np.ndarray, new: np.ndarray) -> np.ndarray:
    """The matrix that turns weights on 1 and the old terms into the same function of the new.

    A term that is gone counts as 0, which for a number is its centre.
    """
    matrix = np.zeros((len(old) + 1, len(new) + 1))
    matrix[0, 0] = 1
    places = {key: place for place, key in enumerate(new[["attribute", "code"]].tolist(), 1)}
    for row, (attribute, code, _, centre, scale) in enumerate(old.tolist(), 1):
        if place := places.get((attribute, code)):
            *_, new_centre, new_scale = new[place - 1].item()
            matrix[row, place], matrix[row, 0] = new_scale / scale, (new_centre - centre) / scale
            if code == NUMBER and (gap := places.get((attribute, MISSING))):
                matrix[row, gap] = -matrix[row, 0]
    return matrix


def term_values(terms: np.ndarray, codes: np.ndarray, numbers: np.ndarray) -> np.ndarray:
    """[row, term]"""
    values = (codes[:, terms["attribute"]] == terms["code"]).astype(np.float64)
    numeric = terms["code"] == NUMBER
    chosen = terms[numeric]
    given = numbers[:, chosen["place"]]
    given = np.where(np.abs(given) < _LARGEST, given, chosen["centre"])
    values[:, numeric] = (given - chosen["centre"]) / chosen["scale"]
    return values


def moments(columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each column's mean and standard deviation, without its gaps and infinities."""
    usable = np.abs(columns) < _LARGEST
    counts = np.maximum(usable.sum(axis=0), 1)
    means = np.where(usable, columns, 0).sum(axis=0) / counts
    deviations = np.sqrt((np.where(usable, columns - means, 0) ** 2).sum(axis=0) / counts)
    # The mean of equal numbers may be rounded.
    return means, np.where(deviations > 1e-13 * np.abs(means), deviations, 0)


def terms_to_data(terms: np.ndarray) -> list[list[Any]]:
    return [list(term) for term in terms[["attribute", "code", "centre", "scale"]].tolist()]


def terms_from_data(data: list[list[Any]], encoding: Encoding) -> np.ndarray:
    terms = new_terms(encoding, [(int(a), int(code)) for a, code, _, _ in data])
    terms["centre"], terms["scale"] = [term[2] for term in data], [term[3] for term in data]
    for index, code, _, centre, scale in terms.tolist():
        attribute = encoding.attributes[index] if 0 <= index < len(encoding.names) else None
        if not (
            attribute is not None
            and (code == MISSING or code in _value_codes(attribute))
            and abs(centre) < np.inf
            and 0 < scale < np.inf
        ):
            raise InputError("A term of the local models is not valid.")
    return terms


def _value_codes(attribute: Attribute) -> range:
    return range(NUMBER, NUMBER + 1) if attribute.ordered else range(FIRST_VALUE, attribute.n_codes)


def _offered(encoding: Encoding, codes: np.ndarray) -> list[tuple[int, int]]:
    keys, patterns = [], {np.zeros(len(codes), bool).tobytes()}
    for index, attribute in enumerate(encoding.attributes):
        wanted = []
        if attribute.has_missing and attribute.n_values:
            # Columns that go missing together need only one term for it.
            pattern = (codes[:, index] == MISSING).tobytes()
            wanted = [] if pattern in patterns else [MISSING]
            patterns.add(pattern)
        if attribute.ordered:
            wanted = [NUMBER, *wanted] if attribute.n_values > 1 else wanted
        elif attribute.n_values > _MOST_CATEGORIES:
            counts = np.bincount(codes[:, index], minlength=attribute.n_codes)[FIRST_VALUE:]
            commonest = np.argsort(-counts, kind="stable")[:_MOST_CATEGORIES]
            wanted += (FIRST_VALUE + np.sort(commonest)).tolist()
        else:
            # Of two categories, one says it all.
            wanted += range(FIRST_VALUE + (attribute.n_values <= 2), attribute.n_codes)
        keys += [(index, code) for code in wanted]
    return keys


def _standardise(terms: np.ndarray, numbers: np.ndarray) -> None:
    numeric = terms["code"] == NUMBER
    centres, scales = moments(numbers[:, terms["place"][numeric]])
    terms["centre"][numeric], terms["scale"][numeric] = centres, np.where(scales > 0, scales, 1)


def _forward_selection(values: np.ndarray, targets: np.ndarray, count: int) -> list[int]:
    """One after another, the column that explains most of what is still unexplained."""
    values, targets = values - values.mean(axis=0), targets - targets.mean()
    floors = 1e-9 * (values**2).sum(axis=0)
    chosen: list[int] = []
    for _ in range(count):
        sizes = np.einsum("ij,ij->j", values, values)
        is_fresh = sizes > floors
        gains = np.where(is_fresh, np.abs(targets @ values) / np.sqrt(sizes + 1e-300), -1)
        if not is_fresh[best := int(gains.argmax())]:
            break
        chosen.append(best)
        values -= np.outer(values[:, best], values[:, best] @ values / sizes[best])
    return sorted(chosen)
