"""`XCSAgent` with its defaults in Gymnasium's own environments, over ten seeds."""

import gymnasium
import numpy as np

from benchmarks.datasets import print_table
from evorules import XCSAgent

SEEDS = range(10)
# The environment, the arguments of `learn`, and the episodes of the test.
RUNS = [
    ("FrozenLake-v1", {"n_episodes": 5_000}, 1_000),
    ("CartPole-v1", {"n_episodes": 10_000, "target_reward": 475}, 100),
]


def rows():
    for name, learning, n_tests in RUNS:
        env = gymnasium.make(name)
        agents = [XCSAgent(random_state=seed).learn(env, **learning) for seed in SEEDS]
        rewards = np.array([agent.evaluate(env, n_tests).mean_reward for agent in agents])
        yield [
            name,
            f"{np.median([len(agent.learning_curve_) for agent in agents]):,.0f}",
            *(f"{figure:.3g}" for figure in (rewards.mean(), rewards.min())),
            f"{(rewards >= env.spec.reward_threshold).sum()} reach {env.spec.reward_threshold:g}",
        ]


def main():
    print(f"Mean reward of greedy episodes after learning, over {len(SEEDS)} seeds\n")
    print_table(["Environment", "Episodes (median)", "Mean", "Worst seed", "Seeds"], rows())


if __name__ == "__main__":
    main()
