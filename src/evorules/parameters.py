"""Checks on users' parameters. Each returns the value in the plain type that kernels take."""

import math
from collections.abc import Callable, Collection
from numbers import Integral
from typing import Any

import numpy as np

from evorules.errors import InputError

Callback = Callable[[Any, int, int], bool | None]
"""Takes the model, the work done and the work in all. Returning True stops the work."""

LARGEST_WHOLE = 2**62
_NUMBERS: Any = (int, float, np.integer, np.floating)


def real(
    name: str, value: Any, low: float = -math.inf, high: float = math.inf, *, above: bool = False
) -> float:
    """A finite number from `low` to `high`. With `above`, `low` itself is refused."""
    is_number = isinstance(value, _NUMBERS) and not isinstance(value, bool)
    if isinstance(value, np.generic):
        value = value.item()
    if is_number and abs(value) < 1e300 and low <= value <= high and not (above and value == low):
        return float(value)
    opening = "(" if above or low == -math.inf else "["
    closing = ")" if high == math.inf else "]"
    raise InputError(
        f"{name} must be a number in {opening}{low:g}, {high:g}{closing}, not {value!r}."
    )


def probability(name: str, value: Any) -> float:
    return real(name, value, 0, 1)


def whole(name: str, value: Any, low: int = 0, high: int = LARGEST_WHOLE) -> int:
    """A whole number from `low` to `high`, also if written like 1e6."""
    is_whole = isinstance(value, Integral) or (isinstance(value, float) and value.is_integer())
    if is_whole and not isinstance(value, bool) and low <= value <= high:
        return int(value)
    span = f"of at least {low:,}" if high == LARGEST_WHOLE else f"from {low:,} to {high:,}"
    raise InputError(f"{name} must be a whole number {span}, not {value!r}.")


def flag(name: str, value: Any) -> bool:
    if isinstance(value, bool | np.bool_):
        return bool(value)
    raise InputError(f"{name} must be True or False, not {value!r}.")


def choice(name: str, value: Any, options: Collection[str]) -> str:
    if isinstance(value, str) and value in options:
        return value
    raise InputError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")


def generator(random_state: Any) -> np.random.Generator:
    """NumPy's generator for any form of seed that scikit-learn or NumPy takes."""
    if isinstance(random_state, np.random.RandomState):
        random_state = int(random_state.randint(2**31))
    elif not (random_state is None or isinstance(random_state, np.random.Generator)):
        random_state = whole("random_state", random_state, high=2**64)
    return np.random.default_rng(random_state)
