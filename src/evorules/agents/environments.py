"""Environments by the names that the command line takes."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import gymnasium

from evorules.agents.mazes import make_maze
from evorules.data.maze_layouts import LAYOUTS
from evorules.data.mazes import MAX_CELLS
from evorules.errors import InputError


def make_environment(name: str, options: Mapping[str, Any]) -> gymnasium.Env:
    """A built-in maze such as "maze4", a text file that draws a maze, or any Gymnasium id."""
    mazes = {maze.lower(): f"evorules/{maze}-v0" for maze in LAYOUTS}
    try:
        if name.lower() not in mazes and Path(name).is_file():
            with Path(name).open(encoding="utf-8-sig", errors="replace") as file:
                return make_maze(file.read(4 * MAX_CELLS), **options)
        return gymnasium.make(mazes.get(name.lower(), name), **options)
    except InputError:
        raise
    except (gymnasium.error.UnregisteredEnv, ModuleNotFoundError) as error:
        raise InputError(
            f"No file or environment {name!r}: {error} The mazes are {', '.join(LAYOUTS)}."
        ) from error
    except (gymnasium.error.Error, AssertionError, KeyError, TypeError, ValueError) as error:
        raise InputError(f"Cannot make the environment {name!r}: {error}") from error


def reward_threshold(env: Any) -> float | None:
    """The mean reward at which an environment counts as solved, if it names one."""
    return getattr(getattr(env, "spec", None), "reward_threshold", None)
