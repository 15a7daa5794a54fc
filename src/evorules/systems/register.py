"""The memory register of XCSM (Lanzi, 1998): bits that rules test as sensors, and write.

An action is a move and an internal action, numbered `move + n_moves * internal`. The internal
action has a ternary digit for each bit, which keeps, clears or sets it.
"""

from typing import NamedTuple

from evorules.data.attributes import FIRST_VALUE
from evorules.jit import inlined
from evorules.systems.episodes import Episode

KEEP, CLEAR, SET = range(3)


class Register(NamedTuple):
    n_bits: int
    n_moves: int
    # XCSMH (Lanzi and Wilson, 2000) has the first of these, and XCSM the second.
    writes_on_change: bool
    explores_writes: bool


def n_actions_with(n_moves: int, n_bits: int) -> int:
    return n_moves * 3**n_bits


def writes_of(action: int, n_moves: int, n_bits: int) -> dict[int, int]:
    """The value that an action gives to each bit that it does not keep."""
    digits = (action // n_actions_with(n_moves, bit) % 3 for bit in range(n_bits))
    return {bit: digit - CLEAR for bit, digit in enumerate(digits) if digit != KEEP}


@inlined
def clear_register(episode: Episode, register: Register) -> None:
    for attribute in range(len(episode.row) - register.n_bits, len(episode.row)):
        episode.row[attribute] = FIRST_VALUE


@inlined
def write_register(episode: Episode, register: Register) -> None:
    """Carry out the last step's internal action: in XCSMH, only if the sensation has changed."""
    row, last = episode.row, episode.state.n_steps - 1
    n_sensors = len(row) - register.n_bits
    internal = episode.trail[last].action // register.n_moves
    if internal and register.writes_on_change:
        n_changed = 0
        for sensor in range(n_sensors):
            n_changed += row[sensor] != episode.trail_rows[last, sensor]
        if not n_changed:
            return
    for attribute in range(n_sensors, len(row)):
        internal, digit = divmod(internal, 3)
        if digit != KEEP:
            row[attribute] = FIRST_VALUE + digit - CLEAR
