"""Mazes as Gymnasium environments."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces, wrappers

from evorules.agents import MAZE_STEP_LIMIT
from evorules.data.mazes import COMPASS, Maze
from evorules.errors import InputError
from evorules.parameters import choice

_DRAWN = ".#FQG"
# These change neither what a maze shows nor what it pays.
_HARMLESS_WRAPPERS = (wrappers.OrderEnforcing, wrappers.PassiveEnvChecker)


class MazeEnv(gymnasium.Env):
    """Find food, sensing the eight neighbouring cells clockwise from north.

    Actions move in the same order. Food pays 1000 and ends the episode; other steps pay nothing.
    An episode starts in a random empty cell, and the seeds 0, 1, 2... give each of those in turn.

    Parameters
    ----------
    layout : A line for each row: `.` is empty, `#` or `O` a wall and `F` food. Edges wrap round.
    sensors : "cells" observes what each neighbour is, and "bits" Wilson's binary code for that.
    render_mode : None or "ansi".
    """

    metadata: dict[str, Any] = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, layout: str, sensors: str = "cells", render_mode: str | None = None) -> None:
        self.maze, self.render_mode = Maze(layout), render_mode
        self.action_space = spaces.Discrete(len(COMPASS))
        self.metadata = self.metadata | {"action_names": list(COMPASS)}
        if choice("sensors", sensors, ("cells", "bits")) == "cells":
            self.observations = self.maze.sensations
            self.observation_space = spaces.MultiDiscrete([len(self.maze.things)] * len(COMPASS))
            self.metadata["sensor_names"] = list(COMPASS)
            self.metadata["sensor_values"] = [self.maze.things] * len(COMPASS)
        else:
            self.observations = self.maze.bits()
            self.observation_space = spaces.MultiBinary(self.observations.shape[1])
            bits = range(self.observations.shape[1] // len(COMPASS))
            self.metadata["sensor_names"] = [f"{way}_{bit}" for way in COMPASS for bit in bits]
        self.cell = int(self.maze.starts[0])

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[np.ndarray, dict[str, Any]]:
        super().reset(seed=seed)
        number = int(self.np_random.integers(len(self.maze.starts))) if seed is None else seed
        self.cell = int(self.maze.start_for(number))
        return self.observations[self.cell].copy(), {}

    def step(self, action: Any) -> tuple[np.ndarray, float, bool, bool, dict[str, Any]]:
        if action not in range(len(COMPASS)):
            raise InputError(f"A move in a maze is a number from 0 to 7, not {action!r}.")
        maze = self.maze
        cell = self.cell = maze.moves.item(self.cell, int(action))
        reward, terminated = maze.rewards.item(cell), maze.is_goal.item(cell)
        return self.observations[cell].copy(), reward, terminated, False, {}

    def render(self) -> Any:
        """The maze as text, with the agent as `*`."""
        if self.render_mode != "ansi":
            return None
        symbols = np.array(list(_DRAWN))[self.maze.grid]
        symbols.flat[self.cell] = "*"
        return "".join("".join(row) + "\n" for row in symbols)


def make_maze(layout: str, **options: Any) -> gymnasium.Env:
    """Your own maze, with a step limit that suits its size. `options` go to `gymnasium.make`."""
    limit = max(MAZE_STEP_LIMIT, 2 * int(Maze(layout).distances.max()))
    return gymnasium.make(
        "evorules/Maze-v0", **{"layout": layout, "max_episode_steps": limit, **options}
    )


def maze_in(env: Any) -> Maze | None:
    core = getattr(env, "unwrapped", env)
    return core.maze if isinstance(core, MazeEnv) else None


def plain_maze(env: Any) -> MazeEnv | None:
    """The maze inside `env`, if compiled code can stand in for it and all its wrappers."""
    if type(env) is wrappers.TimeLimit and env.spec is not None:
        env = env.env
    while type(env) in _HARMLESS_WRAPPERS:
        env = env.env
    return env if type(env) is MazeEnv else None
