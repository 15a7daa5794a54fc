"""The agents in the ten mazes, over ten seeds, and the one- and two-step updates compared."""

import gymnasium
import numpy as np
from scipy import stats

from benchmarks.datasets import print_table
from evorules import XCSAgent, ZCSAgent
from evorules.engine.update import rates_of

SEEDS = range(10)
MARKOV = ("Woods1", "Woods2", "Maze4", "Maze5", "Maze6", "Woods14")
# The agent, its settings, the maze, and the episodes.
RUNS = [
    *((XCSAgent, {}, maze, 5_000) for maze in MARKOV),
    *((XCSAgent, {}, maze, 2_000) for maze in ("Woods101", "Maze7")),
    *((XCSAgent, {"memory_bits": 1}, maze, 10_000) for maze in ("Woods101", "Maze7")),
    (XCSAgent, {"memory_bits": 2}, "Woods101half", 30_000),
    (XCSAgent, {"memory_bits": 2}, "Woods102", 30_000),
    (ZCSAgent, {}, "Woods1", 10_000),
    (ZCSAgent, {"greedy_interval": None}, "Woods1", 10_000),
]
RATES = [(0.25, 0.8), (0.5, 0.7), (0.8, 0.5)]
UPDATE_EPISODES = 1_000


def final_rows():
    for kind, settings, maze, n_episodes in RUNS:
        env = gymnasium.make(f"evorules/{maze}-v0")
        n_settling = n_episodes // 10 if "memory_bits" in settings else 0
        agents = (kind(random_state=seed, **settings) for seed in SEEDS)
        agents = (agent.learn(env, n_episodes, n_settling=n_settling) for agent in agents)
        steps = np.array([agent.evaluate(env).mean_steps for agent in agents])
        optimum = env.unwrapped.maze.optimum
        arguments = ", ".join(f"{name}={value}" for name, value in settings.items())
        yield [
            maze,
            f"`{kind.__name__}({arguments})`",
            f"{n_episodes:,}" + (f" ({n_settling:,} settling)" if n_settling else ""),
            *(f"{figure:.3f}" for figure in (optimum, steps.mean(), steps.max())),
            f"{steps.mean() / optimum - 1 + 1e-12:+.1%}",
        ]


def steps_while_learning(env, **rates):
    """For each seed, the mean steps of its greedy episodes. MAM would hide the rates."""
    agents = (XCSAgent(mam=False, random_state=seed, **rates) for seed in SEEDS)
    curves = (agent.learn(env, UPDATE_EPISODES).learning_curve_ for agent in agents)
    return np.array([curve.steps[curve.greedy].mean() for curve in curves])


def update_rows():
    for maze in MARKOV:
        env = gymnasium.make(f"evorules/{maze}-v0")
        for beta, eta in RATES:
            matched_rate = rates_of(beta, eta).matched_rate
            one = steps_while_learning(env, beta=beta)
            two = steps_while_learning(env, beta=beta, eta=eta)
            matched = steps_while_learning(env, beta=matched_rate)
            yield [
                maze,
                f"{beta}, {eta} ({matched_rate:.3f})",
                *(f"{steps.mean():.2f} ± {stats.sem(steps):.2f}" for steps in (one, two, matched)),
            ]


def main():
    print(f"Greedy steps to food from every cell after learning, over {len(SEEDS)} seeds\n")
    header = ["Maze", "Agent", "Episodes", "Optimum", "Mean", "Worst seed", "Mean over optimum"]
    print_table(header, final_rows())
    print(
        f"\nGreedy steps to food during the first {UPDATE_EPISODES:,} episodes (standard error)\n"
    )
    print_table(
        ["Maze", "β, η (matched rate)", "One-step", "Two-step", "One-step, matched"], update_rows()
    )


if __name__ == "__main__":
    main()
