"""Local search: add, refit and drop a draft's tests until its worth stops rising."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from evorules.engine.calls import without_dispatch
from evorules.jit import inlined, kernel
from evorules.rules.distil.covers import shards_of
from evorules.rules.distil.drafts import FREE, Drafts
from evorules.rules.distil.landscape import (
    Landscape,
    Tally,
    choose_test,
    count_rows,
    mark_passes,
    new_tally,
)
from evorules.rules.distil.splits import CLEARLY
from evorules.threads import Mapper, spans

# With fewer cells than this, handing work to a thread takes longer than doing it.
_CELLS_WORTH_A_THREAD = 50_000


def polish(landscape: Landscape, drafts: Drafts, map_tasks: Mapper) -> np.ndarray:
    """Improve the drafts in place. Returns the worth of each."""
    n_rows, n_slots = len(landscape.slopes), drafts.attributes.shape[1]
    shards = shards_of(n_rows)
    drafts.costs[drafts.attributes == FREE] = 0
    if len(shards) > 1:
        tallies = [new_tally(landscape, n_slots, words) for words in shards]
        on_shards = partial(_by_shards, landscape, tallies, drafts, map_tasks)
        return np.array([on_shards(draft) for draft in range(drafts.size)])

    def by_drafts(part: slice) -> np.ndarray:
        some, worths = drafts.view(part), np.empty(part.stop - part.start)
        _polish(landscape, new_tally(landscape, n_slots, shards[0]), some, worths)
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
        for slot in range(drafts.attributes.shape[1]):
            mark_passes(landscape, tally, drafts, draft, slot)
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
        mark_passes(landscape, tally, drafts, draft, slot)
    return worth


@kernel
def _recount(
    landscape: Landscape,
    drafts: Drafts,
    draft: int,
    changed: np.ndarray,
    slot: int,
    tried: np.ndarray,
    shard: Tally,
) -> None:
    for other in changed:
        mark_passes(landscape, shard, drafts, draft, other)
    count_rows(landscape, shard, slot, tried)


_choose_test = kernel(choose_test)


def _by_shards(
    landscape: Landscape, shards: list[Tally], drafts: Drafts, map_tasks: Mapper, draft: int
) -> float:
    """One draft on a tall table, whose rows are shared among the threads."""
    attributes = drafts.attributes[draft]
    whole = new_tally(landscape, 0, slice(0, 0))

    def fill_slot(changed: list[int], slot: int) -> float:
        held, accepted = attributes[[slot]], drafts.accepted[draft, slot].copy()
        tried = landscape.on_offer if held == FREE else held
        recount = partial(_recount, landscape, drafts, draft, np.array(changed, int), slot, tried)
        map_tasks(without_dispatch(recount, whole), shards)
        cells = slice(landscape.starts[tried.min()], landscape.starts[tried.max() + 1])
        whole.histogram[cells] = sum(shard.histogram[cells] for shard in shards)
        worth = _choose_test(landscape, whole, drafts, draft, slot, tried)
        is_same = held == attributes[slot] and (accepted == drafts.accepted[draft, slot]).all()
        changed[:] = [] if is_same else [slot]
        return worth

    return _climb(attributes, fill_slot, list(range(len(attributes))))
