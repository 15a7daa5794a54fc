"""Multi-step XCS's steps a second on Maze4, compiled and through Gymnasium, beside xcsf.

Both sides have the textbook settings, sense the classic 16 bits, and alternate exploring and
greedy episodes. xcsf's clock runs only while xcsf does, and ours includes the environment.
"""

import statistics
import time

import gymnasium
import xcsf

from benchmarks.datasets import print_table
from evorules import XCSAgent
from evorules.data.mazes import FOOD_REWARD

N_EPISODES = 2000
POPULATION_SIZE = 1600
REPEATS = 5


def time_ours(env):
    """The median steps a second, and the last agent's steps to food."""
    speeds = []
    for seed in range(REPEATS + 1):
        agent = XCSAgent(
            population_size=POPULATION_SIZE,
            gamma=0.71,
            exploration=1.0,
            specify_rate=0.0,
            epsilon_0=5,
            p_wildcard=0.3,
            mutation_rate=0.04,
            random_state=seed,
        )
        started = time.perf_counter()
        agent.learn(env, N_EPISODES)
        seconds = time.perf_counter() - started
        speeds.append(agent.learning_curve_.steps.sum() / seconds)
    return statistics.median(speeds[1:]), agent.learning_curve_.steps[1::2][-200:].mean()


def time_xcsf(env):
    peer = xcsf.XCS(
        x_dim=env.observation_space.n,
        y_dim=1,
        n_actions=8,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=POPULATION_SIZE,
        gamma=0.71,
        p_explore=1.0,
        e0=5 / FOOD_REWARD,
        beta=0.2,
        theta_sub=20,
        ea={"select_type": "tournament", "select_size": 0.4, "theta_ea": 25, "subsumption": True},
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": 0.3}},
        action={"type": "integer"},
        prediction={"type": "constant"},
    )
    lengths, seconds = [], 0.0
    for episode in range(N_EPISODES):
        observation, is_over = env.reset(seed=episode // 2)[0], False
        lengths.append(0)
        peer.init_trial()
        while not is_over:
            state = observation.astype(float)
            started = time.perf_counter()
            peer.init_step()
            action = peer.decision(state, episode % 2 == 0)
            seconds += time.perf_counter() - started
            observation, reward, terminated, truncated, _ = env.step(action)
            started = time.perf_counter()
            peer.update(reward / FOOD_REWARD, terminated)
            peer.end_step()
            seconds += time.perf_counter() - started
            lengths[-1] += 1
            is_over = terminated or truncated
        peer.end_trial()
    return sum(lengths) / seconds, statistics.mean(lengths[1::2][-200:])


def main():
    env = gymnasium.make("evorules/Maze4-v0", sensors="bits")
    results = {
        "xcsf": time_xcsf(env),
        # Any wrapper of a user's own turns the compiled maze off.
        "XCSAgent, through Gymnasium's step": time_ours(gymnasium.Wrapper(env)),
        "XCSAgent, compiled maze": time_ours(env),
    }
    print(f"Maze4: N {POPULATION_SIZE:,}, {N_EPISODES:,} episodes\n")
    print_table(
        ["System", "Steps a second", "Ratio", "Steps to food at the end"],
        (
            [name, f"{speed:,.0f}", f"{speed / results['xcsf'][0]:.1f}x", f"{steps:.2f}"]
            for name, (speed, steps) in results.items()
        ),
    )


if __name__ == "__main__":
    main()
