"""Which rules fire on which rows, a batch at a time so that memory stays bounded."""

from collections.abc import Iterator

import numpy as np

from evorules.engine.index import Index
from evorules.engine.matching import match_table
from evorules.threads import spans

_CELLS_AT_A_TIME = 2**23


def match_batches(index: Index, codes: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """Some rows, and whether each rule matches each of them: bool [row, rule]."""
    for rows in spans(len(codes), _CELLS_AT_A_TIME // (len(index.conditions) + 1) + 1):
        yield rows, match_table(index, codes[rows])


def firings(index: Index, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each row with each rule that matches it, in order of row and then of rule."""
    offset_pairs = (
        np.argwhere(matched) + np.array([rows.start, 0])
        for rows, matched in match_batches(index, codes)
    )
    rows, rules = np.concatenate(list(offset_pairs)).T
    return rows, rules
