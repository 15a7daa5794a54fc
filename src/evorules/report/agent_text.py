"""An agent's score in words, and a warning where it lacks the memory to do well."""

import logging
from typing import Any

from evorules.agents.environments import reward_threshold
from evorules.agents.mazes import maze_in
from evorules.agents.results import Evaluation


def score_text(agent: Any, env: Any, score: Evaluation) -> str:
    n_rules, maze = agent.population_.census.n_rules, maze_in(env)
    lines = [f"Learned {n_rules:,} rules in {len(agent.history_):,} episodes.", f"{score}."]
    if maze is not None and maze.optimum is not None:
        excess = score.mean_steps / maze.optimum - 1
        verdict = f"{excess:.1%} more" if excess > 1e-9 else "no more"
        lines.append(f"The optimum is {maze.optimum:.4g} steps; the agent takes {verdict}.")
    elif (threshold := reward_threshold(env)) is not None:
        verdict = "reached" if score.mean_reward >= threshold else "not reached"
        lines.append(f"The environment's threshold of {threshold:g} is {verdict}.")
    return "\n".join(lines)


def warn_of_aliasing(agent: Any, env: Any) -> None:
    maze = maze_in(env)
    if maze is not None and maze.needs_memory and not agent.interface_.n_bits:
        logging.getLogger("evorules").warning(
            "Some cells of this maze look alike but need different moves. "
            "Give XCS memory with --set memory_bits=1, or 2 if four cells look alike."
        )
