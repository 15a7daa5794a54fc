"""A cover is the set of rows that a rule matches, as a bitmap."""

from typing import Any

import numpy as np

from evorules.engine.bits import WORD, part_of_span, words_for
from evorules.jit import inlined, kernel
from evorules.rules.distil.drafts import FREE, Drafts
from evorules.threads import Mapper, spans

_WORDS_IN_A_SHARD = 1024


def covers_of(drafts: Drafts, columns: np.ndarray, map_tasks: Mapper) -> np.ndarray:
    """[draft, word], given codes as [attribute, row]."""
    covers = np.empty((drafts.size, words_for(columns.shape[1])), WORD)
    shards = shards_of(columns.shape[1])
    map_tasks(lambda words: _cover(drafts, columns, words.start, words.stop, covers), shards)
    return covers


def shards_of(n_rows: int) -> list[slice]:
    """Runs of words that suit the processor's cache, and its threads."""
    return spans(words_for(n_rows), _WORDS_IN_A_SHARD)


def rows_in(words: slice) -> slice:
    return slice(64 * words.start, 64 * words.stop)


def rows_of(cover: np.ndarray) -> np.ndarray:
    as_bytes = cover.astype("<i8", copy=False).view(np.uint8)
    return np.flatnonzero(np.unpackbits(as_bytes, bitorder="little").view(np.bool_))


@inlined
def all_rows(columns: np.ndarray, word: int) -> Any:
    """One word of the cover that holds every row."""
    return part_of_span(word, 0, columns.shape[1])


@inlined
def passing_rows(drafts: Drafts, draft: int, slot: int, columns: np.ndarray, word: int) -> Any:
    """One word of the cover of a single test. Every row passes a free slot."""
    attribute = drafts.attributes[draft, slot]
    if attribute == FREE:
        return all_rows(columns, word)
    column, passes = columns[attribute], drafts.accepted[draft, slot]
    bits = np.int64(0)
    for bit in range(min(columns.shape[1] - 64 * word, 64)):
        bits |= np.int64(passes[column[64 * word + bit]]) << bit
    return bits


@kernel
def _cover(drafts: Drafts, columns: np.ndarray, start: int, stop: int, covers: np.ndarray) -> None:
    for draft in range(len(covers)):
        for word in range(start, stop):
            passing = np.int64(-1)
            for slot in range(drafts.attributes.shape[1]):
                passing &= passing_rows(drafts, draft, slot, columns, word)
            covers[draft, word] = passing
