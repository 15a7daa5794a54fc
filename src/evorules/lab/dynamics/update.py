"""XCS's update as a linear system. Equation numbers are those of the two-step paper."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from scipy import linalg, signal

from evorules.engine.update import MAX_HISTORY, rates_of
from evorules.errors import InputError
from evorules.parameters import real, whole

Floats = NDArray[np.float64]

# A margin below this is rounding: 0.2 + 0.8 - 1 need not come out as 0.
ON_THE_EDGE = 1e-9
SETTLED_WITHIN = 0.02
LARGEST_RATE = 100
MAX_UPDATES = 2_000_000
# The paper names the first pair. Its figures are lost from our copy, so the others are assumed.
PAPER_RATES = ((0.25, 0.8), (0.5, 0.7), (0.8, 0.5))


@dataclass(frozen=True)
class JuryCondition:
    """One of Jury's conditions. It is met if its margin is positive."""

    text: str
    margin: float

    @property
    def met(self) -> bool:
        return self.margin > ON_THE_EDGE


class LinearUpdate:
    """The mathematics of `Dynamics`, which describes the parameters."""

    def __init__(
        self,
        beta: float,
        eta: float | Sequence[float] = 1.0,
        *,
        reward: float = 1000,
        epsilon_0: float = 1e-4,
    ) -> None:
        self.beta = real("beta", beta, -LARGEST_RATE, LARGEST_RATE)
        etas: list[Any] = np.ravel(np.array(eta, dtype=object)).tolist()
        whole("The number of rates in eta", len(etas), 0, MAX_HISTORY)
        self.eta = [real("eta", each, -LARGEST_RATE, LARGEST_RATE) for each in etas]
        while self.eta and self.eta[-1] == 1:
            self.eta.pop()
        self.reward = real("reward", reward, 0, 1e100, above=True)
        self.epsilon_0 = real("epsilon_0", epsilon_0, 0, above=True)
        self.polynomial = characteristic_polynomial(self.beta, *self.eta)
        self.steps = len(self.polynomial) - 1
        self.gain = float(self.polynomial.sum())
        self.poles = np.array(sorted(np.roots(self.polynomial), key=abs, reverse=True))
        self.jury = [JuryCondition(text, float(margin)) for text, margin in jury(self.polynomial)]
        self.stable = all(condition.met for condition in self.jury)

    def with_rates(self, beta: float, eta: float | Sequence[float] = 1.0) -> Self:
        return type(self)(beta, eta, reward=self.reward, epsilon_0=self.epsilon_0)

    @property
    def refusal(self) -> str | None:
        """Why XCS would refuse these rates, as outside (27)."""
        try:
            rates_of(self.beta, self.eta)
        except InputError as error:
            return str(error)
        return None

    @property
    def matched_rate(self) -> float | None:
        """The one-step rate with the same mean delay, for rates that XCS takes."""
        return None if self.refusal else rates_of(self.beta, self.eta).matched_rate

    def response(self, rewards: ArrayLike, relative_accuracy: ArrayLike = 1.0) -> pd.DataFrame:
        """p, ε and F after each update, from a start at zero: (17), (18) and (39)."""
        rewards = np.asarray(rewards, float)
        prediction = signal.lfilter([self.gain], self.polynomial, rewards)
        misses = np.abs(rewards - np.r_[0, prediction[:-1]])
        accuracies = np.broadcast_to(np.asarray(relative_accuracy, float), rewards.shape)
        estimates = {
            "prediction": prediction,
            "error": signal.lfilter([self.beta], self.polynomial, misses),
            "fitness": signal.lfilter([self.gain], self.polynomial, accuracies),
        }
        return pd.DataFrame(estimates, index=pd.RangeIndex(1, len(rewards) + 1, name="update"))

    def step_response(self, updates: int) -> pd.DataFrame:
        """The response to a constant reward, of a rule that is alone in its niche."""
        return self.response(np.full(whole("updates", updates, 1, MAX_UPDATES), self.reward))

    @cached_property
    def settling_time(self) -> int | None:
        """The updates after which p stays within 2% of the reward, and F of 1."""
        if not self.stable:
            return None
        return _settles(np.abs(self._until_settled["fitness"] - 1) > SETTLED_WITHIN)

    @cached_property
    def updates_to_accuracy(self) -> int | None:
        """The updates after which ε stays below ε₀."""
        if not self.stable:
            return None
        return _settles(np.abs(self._until_settled["error"]) >= self.epsilon_0)

    @cached_property
    def _until_settled(self) -> pd.DataFrame:
        slowest = max(abs(self.poles[0]), 0.1)
        # The error has each pole twice, so it decays as t·rᵗ and needs more than the plain time.
        decay = max(math.log(self.reward) - math.log(self.epsilon_0), 0) + 20
        return self.step_response(min(math.ceil(2 * decay / -math.log(slowest)), MAX_UPDATES))

    @cached_property
    def noise_gain(self) -> float | None:
        """The variance of p in the long run, for each unit of variance in the reward."""
        if not self.stable:
            return None
        state, drive, _, _ = signal.tf2ss([1], self.polynomial)
        return float(self.gain**2 * linalg.solve_discrete_lyapunov(state, drive @ drive.T)[0, 0])

    @property
    def error_gain(self) -> float | None:
        """ε in the long run, as a multiple of the true mean absolute error."""
        return self.beta / self.gain if self.stable else None

    @property
    def error_transfer(self) -> tuple[Floats, Floats]:
        """From R to ε while p ≤ R, as numerator and denominator in falling powers of z.

        This is (43) for one step, and (44) for two.
        """
        return self.beta * np.convolve(self._zeros, [1, -1]), _squared(self.polynomial)

    @property
    def error_ratio(self) -> tuple[Floats, Floats]:
        """H of (45): `error_transfer` over that of one step at the same β."""
        one_step = characteristic_polynomial(self.beta)
        return np.convolve(self._zeros, _squared(one_step)), _squared(self.polynomial)

    @property
    def _zeros(self) -> Floats:
        """What `error_transfer` has above the line besides β(z − 1): z(z + 1 − η) for two steps."""
        shift = np.r_[1, np.zeros(self.steps - 1)]
        missed = np.polysub(self.polynomial, self.gain * shift)
        return np.convolve(shift, np.polydiv(missed, [1, -1])[0])

    def ratio_amplitude(self, frequencies: ArrayLike) -> Floats:
        """|H| at frequencies in radians an update: (51)."""
        radians = np.atleast_1d(np.asarray(frequencies, float))
        # Factor by factor: with a pole near 1, squaring the polynomials first loses every digit.
        _, zeros = signal.freqz(self._zeros, worN=radians)
        _, poles = signal.freqz(characteristic_polynomial(self.beta), self.polynomial, worN=radians)
        return np.abs(zeros * poles**2)

    @property
    def ratio_limits(self) -> tuple[float, float] | None:
        """|H| at ω = 0 and at ω = π: (46) and (48)."""
        return tuple(self.ratio_amplitude([0, np.pi]).tolist()) if self.stable else None


def characteristic_polynomial(*rates: ArrayLike) -> Floats:
    """Δ of (24) for β, η₁, η₂ and so on, in falling powers. Rates may be arrays."""
    return np.array(np.broadcast_arrays(1.0, *(np.subtract(rate, 1) for rate in rates)))


def jury(polynomial: Floats) -> Iterator[tuple[str, Any]]:
    """Jury's conditions with their margins, which are all positive if all poles have |z| < 1."""
    degree = len(polynomial) - 1
    yield "Δ(1) > 0", polynomial.sum(axis=0)
    yield f"Δ(−1) {'<' if degree % 2 else '>'} 0", polynomial[::2].sum(0) - polynomial[1::2].sum(0)
    yield "|Δ(0)| < 1", 1 - np.abs(polynomial[-1])
    row = polynomial
    for number in range(2, degree):
        row = (row[0] * row - row[-1] * row[::-1])[:-1]
        # Only the ratios within a row matter, and unscaled rows soon overflow.
        row = row / np.maximum(np.abs(row).max(axis=0), np.finfo(float).tiny)
        yield f"|last| < |first| in row {number} of the table", np.abs(row[0]) - np.abs(row[-1])


def _squared(polynomial: Floats) -> Floats:
    return np.convolve(polynomial, polynomial)


def _settles(unsettled: pd.Series) -> int | None:
    if unsettled.iloc[-1]:
        return None
    return int(unsettled.index[unsettled].max()) + 1 if unsettled.any() else 1
