"""A roulette wheel whose shares can change in constant time.

Shares are whole tickets, so the running sums are exact however long a run lasts.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.random import below
from evorules.engine.records import Record
from evorules.jit import inlined

_BLOCK_BITS = 4


class Wheel(NamedTuple):
    tickets: np.ndarray  # [slot]
    blocks: np.ndarray  # the sums of 16 slots each
    sections: np.ndarray  # the sums of 16 blocks each


def new_wheel(n_slots: int) -> Wheel:
    return Wheel(*(np.zeros((n_slots >> level * _BLOCK_BITS) + 1, np.int64) for level in range(3)))


@inlined
def set_tickets(wheel: Wheel, slot: int, tickets: int) -> None:
    change = tickets - wheel.tickets[slot]
    wheel.tickets[slot] = tickets
    wheel.blocks[slot >> _BLOCK_BITS] += change
    wheel.sections[slot >> 2 * _BLOCK_BITS] += change


@inlined
def spin(wheel: Wheel, rng: Record) -> int:
    """A slot, drawn in proportion to its tickets. Some slot must have one."""
    total = 0
    for section in range(len(wheel.sections)):
        total += wheel.sections[section]
    section, ticket = _holder(wheel.sections, 0, min(below(rng, total), total - 1))
    block, ticket = _holder(wheel.blocks, section << _BLOCK_BITS, ticket)
    return _holder(wheel.tickets, block << _BLOCK_BITS, ticket)[0]


@inlined
def _holder(shares: np.ndarray, place: int, ticket: int) -> tuple[int, int]:
    """Which share from `place` on holds a ticket, and the ticket's number within that share."""
    while ticket >= shares[place]:
        ticket -= shares[place]
        place += 1
    return place, ticket
