"""Local search: add, refit and drop a draft's tests until its worth stops rising."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evorules.jit import inlined, kernel
from evorules.rules.distil.drafts import FREE, Drafts
from evorules.rules.distil.landscape import (
    Landscape,
    Tally,
    choose_test,
    count_rows,
    mark_failures,
    new_tally,
)
from evorules.rules.distil.splits import CLEARLY
from evorules.threads import Mapper, spans

# With fewer cells than this, handing work to a thread takes longer than doing it.
_CELLS_WORTH_A_THREAD = 50_000
_ROWS_IN_A_SHARD = 2**16


def polish(landscape: Landscape, drafts: Drafts, map_tasks: Mapper) -> np.ndarray:
    """Improve the drafts in place. Returns the worth of each."""
    n_rows = len(landscape.codes)
    drafts.costs[drafts.attributes == FREE] = 0
    if n_rows > _ROWS_IN_A_SHARD:
        return np.array(
            [_by_shards(landscape, drafts, draft, map_tasks) for draft in range(drafts.size)]
        )

    def by_drafts(part: slice) -> np.ndarray:
        some, worths = drafts.view(part), np.empty(part.stop - part.start)
        _polish(landscape, new_tally(landscape, slice(0, n_rows)), some, worths)
        return worths

    is_quick = n_rows * len(landscape.on_offer) < _CELLS_WORTH_A_THREAD
    return np.concatenate(map_tasks(by_drafts, spans(drafts.size, drafts.size if is_quick else 1)))


@inlined
def _climb(attributes: np.ndarray, fill_slot: Callable[[Any, int], float], context: Any) -> float:
    """Fill a free slot and then each used one again, in rounds. Returns the last worth."""
    n_slots, worth = len(attributes), -np.inf
    for _ in range(n_slots + 2):
        before, free = worth, -1
        for slot in range(n_slots):
            if attributes[slot] == FREE:
                free = slot
        # Adding comes first: a pair of tests may mean nothing until it meets a third.
        for turn in range(-1, n_slots):
            slot = free if turn < 0 else turn
            if slot >= 0 and (turn < 0 or attributes[slot] != FREE):
                worth = fill_slot(context, slot)
                if turn < 0 and worth <= before + CLEARLY and attributes[slot] == FREE:
                    break
        if worth <= before + CLEARLY:
            break
    return worth


@kernel
def _polish(landscape: Landscape, tally: Tally, drafts: Drafts, worths: np.ndarray) -> None:
    for draft in range(len(worths)):
        for row in range(len(tally.failures)):
            tally.failures[row] = 0
        for slot in range(drafts.attributes.shape[1]):
            if drafts.attributes[draft, slot] != FREE:
                mark_failures(landscape, tally, drafts, draft, slot)
        context = landscape, tally, drafts, draft
        worths[draft] = _climb(drafts.attributes[draft], _fill_slot, context)


@inlined
def _fill_slot(context: tuple[Landscape, Tally, Drafts, int], slot: int) -> float:
    """A slot in use keeps its attribute, or is freed."""
    landscape, tally, drafts, draft = context
    tally.held[0] = held = drafts.attributes[draft, slot]
    tried = landscape.on_offer if held == FREE else tally.held
    count_rows(landscape, tally, slot, tried)
    worth = choose_test(landscape, tally, drafts, draft, slot, tried)
    if held != FREE or drafts.attributes[draft, slot] != FREE:
        mark_failures(landscape, tally, drafts, draft, slot)
    return worth


# The same steps, for Python to call.
_count_rows = kernel(count_rows)
_choose_test = kernel(choose_test)
_mark_failures = kernel(mark_failures)


def _by_shards(landscape: Landscape, drafts: Drafts, draft: int, map_tasks: Mapper) -> float:
    """One draft on a tall table, whose rows are shared among the threads."""
    attributes = drafts.attributes[draft]
    shards = [new_tally(landscape, rows) for rows in spans(len(landscape.codes), _ROWS_IN_A_SHARD)]
    whole = new_tally(landscape, slice(0, 0))

    def count(changed: list[int], slot: int, tried: np.ndarray, shard: Tally) -> None:
        for other in changed:
            _mark_failures(landscape, shard, drafts, draft, other)
        _count_rows(landscape, shard, slot, tried)

    def fill_slot(changed: list[int], slot: int) -> float:
        held = attributes[[slot]]
        tried = landscape.on_offer if held == FREE else held
        map_tasks(partial(count, changed, slot, tried), shards)
        cells = slice(landscape.starts[tried.min()], landscape.starts[tried.max() + 1])
        whole.histogram[cells] = sum(shard.histogram[cells] for shard in shards)
        whole.totals[:] = sum(shard.totals for shard in shards)
        worth = _choose_test(landscape, whole, drafts, draft, slot, tried)
        changed[:] = [slot] if held != FREE or attributes[slot] != FREE else []
        return worth

    return _climb(attributes, fill_slot, np.flatnonzero(attributes != FREE).tolist())
