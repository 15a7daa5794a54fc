"""Pictures of how an agent learned, and of what it does in a maze."""

from itertools import groupby
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from evorules.agents.environments import reward_threshold
from evorules.agents.mazes import maze_in
from evorules.data.attributes import FIRST_VALUE
from evorules.data.mazes import COMPASS
from evorules.errors import InputError
from evorules.report.figures import colour, new_figure, save_figure

_POINTS = 100
# In the order of `THINGS`.
_CELL_COLOURS = ListedColormap(["white", "#555555", "#a6dba0", "#888888", "#cdeac8"])


def save_plot(agent: Any, env: Any, path: Path) -> None:
    """The learning curve, and beside it for a maze the policy."""
    is_maze = maze_in(env) is not None
    figure, panels = new_figure(1, 1 + is_maze, size=(12, 4.8) if is_maze else (7, 4))
    _draw_curve(panels[0], agent, env)
    if is_maze:
        _draw_policy(panels[1], agent, env)
    save_figure(figure, path)


def plot_learning_curve(agent: Any, env: Any) -> Figure:
    """Steps to food against the optimum in a maze; else reward against the solved threshold."""
    figure, (axes,) = new_figure()
    _draw_curve(axes, agent, env)
    return figure


def plot_maze_policy(agent: Any, env: Any) -> Figure:
    """An arrow for each greedy move, coloured by the memory with which the agent makes it."""
    figure, (axes,) = new_figure(size=(7, 6))
    _draw_policy(axes, agent, env)
    return figure


def _draw_curve(axes: Axes, agent: Any, env: Any) -> None:
    curve, maze = agent.learning_curve_, maze_in(env)
    measure = "reward" if maze is None else "steps"
    width = max(len(curve) // _POINTS, 1)
    for is_greedy, episodes in curve.groupby("greedy"):
        means = episodes.groupby((episodes.episode - 1) // width)[["episode", measure]].mean()
        label, shade = ("greedy", colour(0)) if is_greedy else ("exploring", "#bbbbbb")
        axes.plot(means.episode, means[measure], color=shade, label=label)
    threshold = reward_threshold(env)
    name, level = ("threshold", threshold) if maze is None else ("optimum", maze.optimum)
    if level is not None:
        axes.axhline(level, color=colour(1), linestyle="--", label=f"{name} {level:.4g}")
    if maze is not None:
        axes.set_ylim(bottom=0)
    axes.set(xlabel="Episode", ylabel="Reward" if maze is None else "Steps to food")
    axes.set_title(f"Learning, in means over {width:,} episodes" if width > 1 else "Learning")
    if axes.lines:
        axes.legend(frameon=False)


def _draw_policy(axes: Axes, agent: Any, env: Any) -> None:
    maze = maze_in(env)
    if maze is None:
        raise InputError(f"Only a policy for an evorules maze can be drawn, not one for {env}.")
    axes.pcolormesh(
        maze.grid, cmap=_CELL_COLOURS, vmin=0, vmax=4, edgecolors="#dddddd", linewidth=0.3
    )
    axes.set(aspect="equal", title="Greedy moves")
    axes.invert_yaxis()
    axes.set_axis_off()
    for cell in np.flatnonzero(maze.is_goal).tolist():
        row, column = maze.place_of(cell)
        axes.text(column + 0.5, row + 0.5, "F", ha="center", va="center_baseline")
    arrows = _greedy_moves(agent, env)
    memories = sorted({memory for _, memory, _ in arrows})
    for cell, group in groupby(arrows, key=lambda arrow: arrow[0]):
        (row, column), choices = maze.place_of(cell), list(group)
        size = 0.6 / len(choices) ** 0.6
        style = {"width": size / 14, "head_width": size / 3, "head_length": size / 3}
        for rank, (_, memory, move) in enumerate(choices):
            way = np.array(list(COMPASS.values())[move][::-1])
            way = size * way / np.hypot(*way)
            # A cell's arrows lie along its diagonal.
            x, y = np.array([column, row]) + (rank + 1) / (len(choices) + 1) - way / 2
            shade = colour(memories.index(memory))
            axes.arrow(x, y, *way, length_includes_head=True, color=shade, linewidth=0, **style)
    if memories != [""]:
        keys = [Line2D([], [], color=colour(rank), linewidth=3) for rank in range(len(memories))]
        place: Any = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
        axes.legend(keys, memories, title="Memory", frameon=False, **place)


def _greedy_moves(agent: Any, env: Any) -> list[tuple[int, str, int]]:
    """Each cell, memory and move that occur on the way from some start."""
    maze, n_sensors, found = env.unwrapped.maze, len(agent.interface_.sensors), set()
    for seed, cell in enumerate(maze.starts.tolist()):
        rows, actions = agent.greedy_steps(env, 1, seed=seed)
        for row, action in zip(rows, actions.tolist(), strict=True):
            move = action % len(COMPASS)
            found.add((cell, "".join(map(str, row[n_sensors:] - FIRST_VALUE)), move))
            cell = int(maze.moves[cell, move])
    return sorted(found)
