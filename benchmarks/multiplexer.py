"""Solve a large multiplexer with XCS, to 99.9% on fresh rows.

`python -m benchmarks.multiplexer BITS [one-step|two-step] [SEED]`
"""

import sys
import time

from scipy.optimize import brentq

from evorules import XCSClassifier
from evorules.data.problems import multiplexer

GOAL = 0.999
TRAINING_ROWS, FRESH_ROWS = 1_000_000, 100_000
POPULATIONS = {20: 2_000, 37: 5_000, 70: 20_000, 135: 100_000}
ETA = 0.7


def theory(n_address):
    """Nakata and Browne's θsub, β and ε₀, which tell accurate rules from nearly accurate ones."""
    theta = 2 ** (n_address + 1) - 1
    q = theta / (theta + 1)

    def terms(beta):
        return (1 - beta) ** theta, theta * beta * (1 - beta) ** (theta - 1)

    def imbalance(beta):
        a, b = terms(beta)
        return a + b - 2 * q * (1 - q) * (1 - a) + (1 - q) * (2 * q - 1) * b

    beta = brentq(imbalance, 1e-4, 0.5)
    return theta, beta, 1000 * sum(terms(beta))


def model_for(bits, two_step, seed):
    theta_sub, beta, epsilon_0 = theory(bits.bit_length() - 1)
    eta = 1.0
    if two_step:
        # The same mean delay, and the same tolerance once equation (18)'s gain is allowed for.
        eta = ETA
        gain = beta * (2 - eta)
        beta = gain + 1 - eta
        epsilon_0 *= beta / gain
    return XCSClassifier(
        population_size=POPULATIONS[bits],
        n_steps=20_000_000,
        beta=beta,
        eta=eta,
        epsilon_0=epsilon_0,
        theta_sub=theta_sub,
        mam=False,
        initial_prediction=0,
        initial_error=0,
        p_wildcard=1.0,
        mutation_rate=0.01,
        action_set_subsumption=True,
        curve_interval=20_000,
        curve_window=2_000,
        random_state=seed,
    )


def solve(model, bits):
    X, y = multiplexer(bits, TRAINING_ROWS, seed=0)
    fresh = multiplexer(bits, FRESH_ROWS, seed=1)
    XCSClassifier(n_steps=1).fit(X[:9], y[:9]).predict(X[:9])  # Compile outside the clock.
    started = time.perf_counter()

    def is_solved(fitted, done, total):
        if done % fitted.curve_interval:
            return False
        point = fitted.learning_curve_.iloc[-1]
        if done % (10 * fitted.curve_interval) == 0:
            elapsed = time.perf_counter() - started
            print(f"{done:,} steps, {elapsed:.0f} s: {point.accuracy:.1%}", file=sys.stderr)
        return point.accuracy >= GOAL and fitted.score(*fresh) >= GOAL

    model.fit(X, y, callback=is_solved)
    elapsed = time.perf_counter() - started
    # The rows that decided when to stop are not the ones reported.
    accuracy = model.score(*multiplexer(bits, FRESH_ROWS, seed=2))
    return f"{model.n_steps_:,} steps, {elapsed:.1f} s, {accuracy:.2%} on fresh rows"


def main():
    bits, update, seed = [*sys.argv[1:], *["37", "one-step", "0"][len(sys.argv) - 1 :]]
    model = model_for(int(bits), update == "two-step", int(seed))
    print(f"{bits} bits, {update}: {solve(model, int(bits))}")


if __name__ == "__main__":
    main()
