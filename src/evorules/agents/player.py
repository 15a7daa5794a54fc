"""Playing episodes: a compiled loop, driven by an environment or left to run in a maze."""

import math
import time
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Any

import numpy as np

from evorules.agents.interface import Interface
from evorules.agents.mazes import plain_maze
from evorules.data.attributes import CODE
from evorules.engine.calls import without_dispatch
from evorules.engine.records import Record, new_record
from evorules.errors import InputError
from evorules.systems.episodes import (
    BEGUN,
    FROZEN,
    NO_COURSE,
    POSITION,
    READY,
    Course,
    Episode,
    event_after,
)

Loop = Callable[[Episode, Course, int, float], int]
"""A system's entry point, bound to a population and to settings."""
Play = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""Plays an episode for each seed and fills in its result. Returns those that it got to."""

# An environment without a limit of its own could keep a greedy agent walking into a wall for ever.
_FALLBACK_STEP_LIMIT = 10_000
_LARGEST_REWARD = 1e100
_SECONDS_PER_SLICE = 0.2


def step_limit(env: Any) -> int:
    limit = getattr(getattr(env, "spec", None), "max_episode_steps", None)
    return int(limit or _FALLBACK_STEP_LIMIT)


class Player:
    """Speaks Gymnasium's language to one `Episode`."""

    def __init__(self, loop: Loop, episode: Episode, interface: Interface, census: Record) -> None:
        self._loop, self._episode, self._interface, self._census = loop, episode, interface, census

    @cached_property
    def _respond(self) -> Callable[[int, float], int]:
        return without_dispatch(partial(self._loop, self._episode, NO_COURSE), BEGUN, 0.0)

    def begin(self, observation: Any, mode: int) -> int:
        self._interface.sensors.write(observation, self._episode.row)
        self._episode.state["mode"] = mode
        return self._interface.first_move + self._respond(BEGUN, 0.0)

    def step(self, observation: Any, reward: float, terminated: bool, truncated: bool) -> int:
        # Nothing is asked of a final observation, which some environments let leave their space.
        if not terminated:
            self._interface.sensors.write(observation, self._episode.row)
        event = event_after(terminated, truncated)
        return self._interface.first_move + self._respond(event, reward)

    def in_environment(self, env: Any, max_steps: int) -> Play:
        self._interface.check(env)
        maze_env = plain_maze(env)
        if maze_env is None:
            return partial(self._play_by_steps, env, max_steps)
        maze = maze_env.maze
        codes = np.empty((len(maze.moves), len(self._interface.sensors)), CODE)
        for observation, row in zip(maze_env.observations, codes, strict=True):
            self._interface.sensors.write(observation, row)

        def play_compiled(seeds: np.ndarray, results: np.ndarray) -> np.ndarray:
            tables = maze.moves, codes, maze.rewards, maze.is_goal
            course = Course(
                *tables, max_steps, maze.start_for(seeds), results, new_record(POSITION)
            )
            self._loop(self._episode, course, READY, 0.0)
            return results

        return play_compiled

    def watch(self, env: Any, seeds: np.ndarray, max_steps: int) -> tuple[np.ndarray, np.ndarray]:
        """The row and the action, with its internal part, of each step of some frozen episodes."""
        self._interface.check(env)
        episode, rows, actions = self._episode, [], []
        for seed in seeds.tolist():
            for _ in self._walk(env, seed, FROZEN, max_steps):
                rows.append(episode.row.copy())
                actions.append(episode.trail["action"][0])
        return np.array(rows), np.array(actions)

    def _play_by_steps(
        self, env: Any, max_steps: int, seeds: np.ndarray, results: np.ndarray
    ) -> np.ndarray:
        """An environment can be slow, so this returns after a moment, with the results so far."""
        deadline = time.monotonic() + _SECONDS_PER_SLICE
        for number, mode in enumerate(results["mode"].tolist()):
            rewards, ends = zip(*self._walk(env, int(seeds[number]), mode, max_steps), strict=True)
            results[number] = mode, sum(rewards), len(rewards), ends[-1], self._census["n_rules"]
            if time.monotonic() > deadline:
                return results[: number + 1]
        return results

    def _walk(self, env: Any, seed: int, mode: int, max_steps: int) -> Iterator[tuple[float, bool]]:
        """Play one episode. Yields each reward, and whether its step terminated the episode."""
        action = self.begin(env.reset(seed=seed)[0], mode)
        for steps_left in range(max_steps - 1, -1, -1):
            observation, reward, terminated, truncated, _ = env.step(action)
            reward = checked_reward(reward)
            yield reward, terminated
            action = self.step(observation, reward, terminated, truncated or not steps_left)
            if terminated or truncated:
                return


def checked_reward(reward: Any) -> float:
    try:
        number = math.nan if isinstance(reward, str) else float(reward)
    except (TypeError, ValueError, OverflowError):
        number = math.nan
    if not abs(number) <= _LARGEST_REWARD:
        raise InputError(f"A reward must be a finite number, not {reward!r}.")
    return number
