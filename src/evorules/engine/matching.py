"""Whole tables against an index: which rules match, how often, and what they add up to."""

import numpy as np

from evorules.engine.bits import WORD, words_for
from evorules.engine.index import (
    Index,
    Matches,
    list_matches,
    match,
    new_index,
    new_matches,
    occupy_all,
)
from evorules.jit import kernel

# Kernels return this often, in rows times rules, so that Ctrl-C is heard.
_WORK_AT_A_TIME = 2**27


def index_of(fields: np.ndarray, packed: np.ndarray) -> Index:
    """An index of fixed rules, each in the slot of its number."""
    index = new_index(fields, len(packed))
    occupy_all(index, np.arange(len(packed)), packed)
    return index


def batches(index: Index, n_rows: int) -> list[slice]:
    size = max(_WORK_AT_A_TIME // (len(index.conditions) * words_for(len(index.fields)) + 64), 1)
    return [slice(start, start + size) for start in range(0, n_rows, size)]


def words_in_use(index: Index) -> int:
    return int(np.flatnonzero(index.alive).max(initial=-1)) + 1


def match_table(index: Index, codes: np.ndarray) -> np.ndarray:
    """Whether each slot matches each row: bool [row, slot]."""
    bitmaps = np.empty((len(codes), len(index.alive)), WORD)
    for rows in batches(index, len(codes)):
        _match_rows(index, new_matches(index), codes[rows], bitmaps[rows])
    as_bytes = bitmaps.astype("<i8", copy=False).view(np.uint8)
    return np.unpackbits(as_bytes, 1, len(index.conditions), bitorder="little").view(np.bool_)


def count_support(
    index: Index, codes: np.ndarray, labels: np.ndarray, actions: np.ndarray
) -> np.ndarray:
    """For each slot, the rows that it matches, and those labelled with its action: [slot, 2]."""
    counts = np.zeros((len(index.conditions), 2), np.int64)
    matches, n_words = new_matches(index), words_in_use(index)
    actions = actions.astype(np.int64)
    for rows in batches(index, len(codes)):
        _count_support(index, n_words, matches, codes[rows], labels[rows], actions, counts)
    return counts


@kernel
def _match_rows(index: Index, matches: Matches, codes: np.ndarray, bitmaps: np.ndarray) -> None:
    for row in range(len(codes)):
        into_result = Matches(bitmaps[row], matches.slots, matches.queue)
        match(index, len(index.alive), codes[row], into_result)


@kernel
def _count_support(
    index: Index,
    n_words: int,
    matches: Matches,
    codes: np.ndarray,
    labels: np.ndarray,
    actions: np.ndarray,
    counts: np.ndarray,
) -> None:
    for row in range(len(codes)):
        match(index, n_words, codes[row], matches)
        for slot in list_matches(matches, n_words, index.alive):
            counts[slot, 0] += 1
            counts[slot, 1] += actions[slot] == labels[row]
