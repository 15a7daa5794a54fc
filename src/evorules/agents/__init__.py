"""The Gymnasium face: agents, and the mazes as environments. Importing it registers the mazes."""

from evorules.data.maze_layouts import LAYOUTS
from evorules.errors import needs_extra

with needs_extra("rl"):
    import gymnasium

MAZE_STEP_LIMIT = 50
_MAZE = "evorules.agents.mazes:MazeEnv"

gymnasium.register("evorules/Maze-v0", _MAZE, max_episode_steps=MAZE_STEP_LIMIT)
for _name, _layout in LAYOUTS.items():
    gymnasium.register(
        f"evorules/{_name}-v0", _MAZE, max_episode_steps=MAZE_STEP_LIMIT, kwargs={"layout": _layout}
    )
