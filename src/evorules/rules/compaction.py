"""The classic ways to pick a subset of a population (Tan, Moore and Urbanowicz, 2013).

Each returns the numbers of the rules to keep. A rule's accuracy is measured on the given rows.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from evorules.engine.index import Index
from evorules.rules.firing import match_batches


class Candidates(NamedTuple):
    matcher: Index
    actions: np.ndarray
    numerosities: np.ndarray
    n_conditions: np.ndarray
    is_ordered: bool = False
    """In an ordered list, a rule counts as matching only the rows that it decides."""


def quick_rule_filter(rules: Candidates, codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """QRF: drop rules that are no better than even, or spend several tests on one row."""
    accuracy, n_right = _record(rules, codes, labels)
    return np.flatnonzero((accuracy > 0.5) & ((n_right > 1) | (rules.n_conditions <= 1)))


def quick_rule_compaction(rules: Candidates, codes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """QRC: by falling accuracy, keep each rule that matches a row which no earlier one did.

    That is to keep each row's most accurate match. Of equals, the one with more rows comes first.
    """
    accuracy, n_right = _record(rules, codes, labels)
    return _best_of_each_row(rules, codes, np.lexsort([-n_right, -accuracy]), None)


def parameter_driven_compaction(
    rules: Candidates, codes: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """PDRC: keep each row's correct rule of highest accuracy × generality × numerosity."""
    accuracy, _ = _record(rules, codes, labels)
    merit = accuracy * (1 - rules.n_conditions / codes.shape[1]) * rules.numerosities
    return _best_of_each_row(rules, codes, np.lexsort([-accuracy, -merit]), labels)


METHODS: dict[str, Callable[[Candidates, np.ndarray, np.ndarray], np.ndarray]] = {
    "qrf": quick_rule_filter,
    "qrc": quick_rule_compaction,
    "pdrc": parameter_driven_compaction,
}


def _matches(rules: Candidates, codes: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    for rows, matched in match_batches(rules.matcher, codes):
        yield rows, matched & (matched.cumsum(axis=1) == 1) if rules.is_ordered else matched


def _record(
    rules: Candidates, codes: np.ndarray, labels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    n_matched, n_right = np.zeros((2, len(rules.actions)), np.int64)
    for rows, matched in _matches(rules, codes):
        n_matched += matched.sum(axis=0)
        n_right += (matched & (labels[rows, None] == rules.actions)).sum(axis=0)
    return n_right / np.maximum(n_matched, 1), n_right


def _best_of_each_row(
    rules: Candidates, codes: np.ndarray, ranking: np.ndarray, labels: np.ndarray | None
) -> np.ndarray:
    """The first rule in the ranking that matches each row and, with `labels`, has its class."""
    is_kept = np.zeros(len(ranking), np.bool_)
    for rows, matched in _matches(rules, codes):
        if labels is not None:
            matched &= labels[rows, None] == rules.actions
        ranked = matched[matched.any(axis=1)][:, ranking]
        if len(ranked):
            is_kept[ranking[ranked.argmax(axis=1)]] = True
    return np.flatnonzero(is_kept)
