"""XCS's learning steps a second on the multiplexers, through `fit`, beside xcsf."""

import statistics
import time
from itertools import chain

import numpy as np
import xcsf

from benchmarks.datasets import print_table
from evorules import XCSClassifier
from evorules.data.problems import multiplexer

# Bits, population size, steps, P#.
PROBLEMS = [
    (6, 400, 10_000, 0.5),
    (11, 800, 20_000, 0.5),
    (20, 2_000, 100_000, 0.5),
    (37, 5_000, 30_000, 0.65),
]
ONE_STEP = {"beta": 0.2, "eta": 1.0}
TWO_STEP = {"beta": 0.5, "eta": 0.7}
REPEATS, SECONDS_OF_ROUNDS = 15, 20


def time_ours(X, y, size, n_steps, p_wildcard, rates):
    """The median time of a whole fit, from the raw table to counted rules, and an accuracy."""
    seconds = []
    for seed in range(REPEATS + 1):
        model = XCSClassifier(
            population_size=size,
            n_steps=n_steps,
            p_wildcard=p_wildcard,
            theta_ga=25,
            tournament_size=0.4,
            crossover_rate=0.8,
            mutation_rate=0.04,
            epsilon_0=10,
            nu=5,
            random_state=seed,
            **rates,
        )
        started = time.perf_counter()
        model.fit(X, y)
        seconds.append(time.perf_counter() - started)
    return statistics.median(seconds[1:]), model.score(X[:2000], y[:2000])


def time_xcsf(X, y, size, n_steps, p_wildcard):
    peer = xcsf.XCS(
        x_dim=X.shape[1],
        y_dim=1,
        n_actions=2,
        omp_num_threads=1,
        random_state=1,
        pop_init=False,
        pop_size=size,
        e0=0.01,
        alpha=0.1,
        nu=5,
        beta=0.2,
        delta=0.1,
        theta_del=20,
        theta_sub=20,
        set_subsumption=False,
        ea={
            "select_type": "tournament",
            "select_size": 0.4,
            "theta_ea": 25,
            "p_crossover": 0.8,
            "subsumption": True,
        },
        condition={"type": "ternary", "args": {"bits": 1, "p_dontcare": p_wildcard}},
        action={"type": "integer"},
        prediction={"type": "constant"},
    )
    rng = np.random.default_rng(0)
    rows, actions = rng.integers(len(X), size=n_steps), rng.integers(2, size=n_steps)
    states = np.ascontiguousarray(X, float)
    lessons = list(
        zip(
            states[rows], actions.tolist(), (y[rows] == actions).astype(float).tolist(), strict=True
        )
    )
    started = time.perf_counter()
    for state, action, reward in lessons:
        peer.fit(state, action, reward)
    seconds = time.perf_counter() - started
    return seconds, (peer.predict(states[:2000]).argmax(axis=1) == y[:2000]).mean()


def rows():
    for bits, size, n_steps, p_wildcard in PROBLEMS:
        X, y = (
            part.to_numpy() for part in multiplexer(bits, n_steps if 2**bits > n_steps else None)
        )
        setting = X, y, size, n_steps, p_wildcard
        rounds, deadline = [], time.monotonic() + SECONDS_OF_ROUNDS
        # The sides take turns, so that a busy spell of the machine slows both.
        while time.monotonic() < deadline:
            rounds.append(
                [time_xcsf(*setting), *(time_ours(*setting, r) for r in (ONE_STEP, TWO_STEP))]
            )
        times, accuracies = np.median(rounds, axis=0).T
        xcsf_speed, *speeds = (
            f"{n_steps / t:,.0f} ({a:.0%})" for t, a in zip(times, accuracies, strict=True)
        )
        ratios = (f"{times[0] / ours:.0f}x" for ours in times[1:])
        yield (
            f"{bits}, {size:,}, {n_steps:,}",
            xcsf_speed,
            *chain(*zip(speeds, ratios, strict=True)),
        )


def main():
    print("XCS: learning steps a second (accuracy at the end)\n")
    print_table(["Bits, N, steps", "xcsf", "One-step", "Ratio", "Two-step", "Ratio"], rows())


if __name__ == "__main__":
    main()
