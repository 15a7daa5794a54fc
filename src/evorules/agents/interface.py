"""What an agent knows of its environment: the sensors and the moves, and its own memory bits."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Self

import numpy as np
from gymnasium import spaces

from evorules.agents.names import checked_names, names_in
from evorules.agents.sensors import Sensors, describe, needs_sample
from evorules.data.attributes import Attribute
from evorules.data.encoding import Encoding
from evorules.errors import InputError
from evorules.limits import LIMITS, MAX_BINS
from evorules.parameters import whole
from evorules.systems.register import n_actions_with, writes_of

MAX_MEMORY_BITS = 8
_MOST_ACTIONS = 2**16 - 1
_SAMPLE_STEPS = 2000


class Interface:
    def __init__(self, sensors: Sensors, moves: list[str], first_move: int, n_bits: int) -> None:
        self.sensors, self.moves, self.first_move, self.n_bits = sensors, moves, first_move, n_bits
        self.n_actions = n_actions_with(len(moves), n_bits)
        if self.n_actions > _MOST_ACTIONS:
            raise InputError(
                f"{len(moves)} actions with {n_bits} memory bits make {self.n_actions:,} "
                f"combinations; the limit is {_MOST_ACTIONS:,}. Lower memory_bits."
            )
        bits = [Attribute(f"bit_{bit}", "category", categories=(0, 1)) for bit in range(n_bits)]
        self.encoding = Encoding([*sensors.encoding.attributes, *bits])
        """What rules can test: the sensors, and then the memory bits."""

    @classmethod
    def fit(
        cls,
        env: Any,
        given_names: dict[str, Any],
        sample: Sequence[Any] | None,
        max_bins: int,
        n_bits: int,
        seeder: np.random.Generator,
    ) -> Self:
        moves, max_bins = _moves_of(env), whole("max_bins", max_bins, 2, MAX_BINS)
        names = names_in(env) | {key: each for key, each in given_names.items() if each is not None}
        if sample is None:
            is_needed = any(needs_sample(s, max_bins) for s in describe(env.observation_space)[1])
            sample = _random_observations(env, moves, seeder) if is_needed else []
        return cls(
            Sensors.fit(env.observation_space, names, sample, max_bins),
            checked_names("action_names", names.get("action_names", moves), len(moves)),
            moves.start,
            n_bits,
        )

    def check(self, env: Any) -> None:
        moves = range(self.first_move, self.first_move + len(self.moves))
        if _moves_of(env) != moves or not self.sensors.suits(env.observation_space):
            raise InputError(
                f"This agent learned with other observations or actions than "
                f"{env.observation_space} and {env.action_space}. "
                "Use a new agent, or call prepare(env) to start afresh."
            )

    def action_text(self, action: int) -> str:
        """Such as "east", or with memory "east + set bit_0"."""
        writes = writes_of(action, len(self.moves), self.n_bits).items()
        changes = (f"{'set' if value else 'clear'} bit_{bit}" for bit, value in writes)
        return " + ".join([self.moves[action % len(self.moves)], *changes])

    def to_data(self) -> dict[str, Any]:
        return {
            "sensors": self.sensors.to_data(),
            "moves": self.moves,
            "first_move": self.first_move,
            "memory_bits": self.n_bits,
        }

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        n_moves = whole("The number of actions", len(data["moves"]), 1, LIMITS["classes"])
        return cls(
            Sensors.from_data(data["sensors"]),
            checked_names("action_names", data["moves"], n_moves),
            whole("first_move", data["first_move"], -(2**62)),
            whole("memory_bits", data["memory_bits"], 0, MAX_MEMORY_BITS),
        )


def _moves_of(env: Any) -> range:
    if not hasattr(env, "action_space") or not hasattr(env, "observation_space"):
        raise InputError(f"{env!r} is not an environment. Make one with gymnasium.make(name).")
    space = env.action_space
    if not isinstance(space, spaces.Discrete):
        raise InputError(
            f"An agent needs a Discrete action space, not {space}. "
            "A gymnasium.ActionWrapper can map a few numbered actions to these."
        )
    count = whole("The number of actions", space.n, 1, LIMITS["classes"])
    return range(int(space.start), int(space.start) + count)


def _random_observations(env: Any, moves: range, seeder: np.random.Generator) -> list[Any]:
    observations, is_over = [], True
    for move in seeder.integers(moves.start, moves.stop, _SAMPLE_STEPS).tolist():
        if is_over:
            observation, is_over = env.reset(seed=int(seeder.integers(2**31)))[0], False
        else:
            observation, _, terminated, truncated, _ = env.step(move)
            is_over = terminated or truncated
        observations.append(deepcopy(observation))  # An environment may reuse its array.
    return observations
