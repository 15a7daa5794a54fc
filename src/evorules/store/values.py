"""Python values as strict JSON. What JSON lacks is an object with one key, which starts with $."""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from evorules.errors import InputError

_AS_THEY_ARE = {str, int, bool, type(None)}
# The others keep a position in a buffer, which NumPy takes on trust.
_GENERATORS = {"MT19937", "PCG64", "PCG64DXSM", "SFC64"}
_MT_WORDS = 624


def to_json(value: Any) -> Any:
    if isinstance(value, np.generic) and value.dtype.kind in "biufU":
        value = value.item()
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else {"$float": str(value)}
    if isinstance(value, list):
        types = set(map(type, value))
        is_plain = types <= _AS_THEY_ARE or (types == {float} and math.isfinite(sum(value)))
        return value if is_plain else [to_json(item) for item in value]
    if isinstance(value, Mapping):
        if all(isinstance(key, str) and not key.startswith("$") for key in value):
            return {key: to_json(item) for key, item in value.items()}
        return {"$dict": [[to_json(key), to_json(item)] for key, item in value.items()]}
    if isinstance(value, tuple | range):
        return {"$tuple": to_json(list(value))}
    if isinstance(value, set | frozenset):
        return {"$set": to_json(sorted(value, key=repr))}
    if isinstance(value, np.random.RandomState):
        return {"$random_state": to_json(value.get_state(legacy=False))}
    if isinstance(value, np.random.Generator):
        _bit_generator(value.bit_generator.state)
        return {"$generator": to_json(value.bit_generator.state)}
    if hasattr(value, "__array__") and (array := np.asarray(value)).dtype.kind in "biufUO":
        dtype = "str" if array.dtype.kind == "U" else array.dtype.name
        return {"$array": [dtype, to_json(array.tolist())]}
    raise InputError(f"a model file cannot hold a {type(value).__name__}")


def from_json(data: Any) -> Any:
    if isinstance(data, list):
        is_plain = {list, dict}.isdisjoint(map(type, data))
        return data if is_plain else [from_json(item) for item in data]
    if not isinstance(data, dict):
        return data
    if len(data) == 1 and (tag := next(iter(data))).startswith("$"):
        return _BUILDERS[tag](from_json(data[tag]))
    return {key: from_json(item) for key, item in data.items()}


def _array(parts: list[Any]) -> np.ndarray:
    dtype = np.dtype(parts[0])
    if dtype.kind not in "biufUO" or dtype.itemsize > 8:
        raise InputError(f"an array cannot have the type {parts[0]!r}")
    return np.array(parts[1], dtype)


def _bit_generator(state: Mapping[str, Any]) -> np.random.BitGenerator:
    name = state["bit_generator"]
    if name not in _GENERATORS:
        raise InputError(f"a model file cannot hold the random generator {name!r}")
    if name == "MT19937" and not (
        0 <= state["state"]["pos"] <= _MT_WORDS and np.any(state["state"]["key"][1:])
    ):
        raise InputError("the state of the random generator is not valid")
    bit_generator = getattr(np.random, name)(0)
    bit_generator.state = state
    return bit_generator


def _random_state(state: dict[str, Any]) -> np.random.RandomState:
    random_state = np.random.RandomState(_bit_generator(state))
    random_state.set_state(state)
    return random_state


_BUILDERS: dict[str, Callable[[Any], Any]] = {
    "$float": float,
    "$dict": dict,
    "$tuple": tuple,
    "$set": set,
    "$array": _array,
    "$random_state": _random_state,
    "$generator": lambda state: np.random.Generator(_bit_generator(state)),
}
