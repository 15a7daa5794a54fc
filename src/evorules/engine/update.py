"""The one-, two- and n-step update (Razeghi-Jahromi, Nazmi and Homaifar), as one piece of logic.

An estimate x with past values x₋ᵢ moves by x′ = (1 − β)·x + Σ (1 − ηᵢ)·x₋ᵢ + drive. The drive is
g·target for prediction and fitness, where the gain g makes the weights add up to 1, and β·target
for the error, as published in equation (18).
"""

from typing import Any, NamedTuple

import numpy as np

from evorules.errors import InputError
from evorules.jit import inlined
from evorules.parameters import real

# In floating point 1 - 0.8 < 0.2, so a gain of zero can look positive.
_LEAST_GAIN = 1e-9
# Keeps an estimate that decays to zero out of the subnormal numbers, which are slow.
_FLOOR = 1e-250
MAX_HISTORY = 64


class Rates(NamedTuple):
    beta: float
    history_weights: np.ndarray  # 1 - η for each past value; empty for one step
    gain: float
    matched_rate: float  # the one-step rate with the same mean delay


def rates_of(beta: Any, eta: Any = 1.0) -> Rates:
    """Check β and η, which is one number or a sequence, against the stable region (27)."""
    beta = real("beta", beta, 0, 1, above=True)
    etas = list(eta) if isinstance(eta, list | tuple) or np.ndim(eta) == 1 else [eta]
    if len(etas) > MAX_HISTORY:
        raise InputError(f"eta has {len(etas)} rates; the limit is {MAX_HISTORY}.")
    weights = [1 - real("eta", each, 0, 1, above=True) for each in etas]
    while weights and weights[-1] == 0:
        weights.pop()
    gain = beta - sum(weights)
    if gain <= _LEAST_GAIN:
        remedy = (
            f"With this eta, beta must be in ({sum(weights):g}, 1]."
            if sum(weights) < 1 - _LEAST_GAIN
            else "No beta would do: raise eta until the sum of 1 - eta is below beta."
        )
        raise InputError(f"The update does not converge with beta={beta} and eta={eta}. {remedy}")
    delay = 1 + sum(lag * weight for lag, weight in enumerate(weights, 1))
    return Rates(beta, np.array(weights, np.float64), gain, gain / delay)


@inlined
def advanced(value: float, drive: float, rates: Rates, memory: np.ndarray, estimate: int) -> float:
    """An estimate's next value. Its history, part number `estimate` of `memory`, moves along."""
    depth = len(rates.history_weights)
    result = (1 - rates.beta) * value + (drive + _FLOOR)
    for lag in range(depth):
        place = estimate * depth + lag
        result += rates.history_weights[lag] * memory[place]
        memory[place], value = value, memory[place]
    return result


@inlined
def restarted(value: float, rates: Rates, memory: np.ndarray, estimate: int) -> float:
    """Make an estimate's history say that it has always had this value."""
    depth = len(rates.history_weights)
    for lag in range(depth):
        memory[estimate * depth + lag] = value
    return value


@inlined
def power(base: float, exponent: float) -> float:
    """Whole exponents are the usual ones, and multiplying is several times faster than `pow`."""
    remaining = int(exponent)
    if remaining != exponent:
        return base**exponent
    result = 1.0
    while remaining:
        if remaining & 1:
            result *= base
        base *= base
        remaining >>= 1
    return result
