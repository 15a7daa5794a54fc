"""The steps that bring a state of an older format version up to the next one."""

from typing import Any

from evorules.data.encoding import Encoding
from evorules.engine.arrays import BYTES, array_to_text


def _arrays_as_text(state: dict[str, Any]) -> dict[str, Any]:
    """Version 1 held a population's arrays as lists, and each condition as pairs."""
    if "population" not in state:
        return state
    old = dict(state["population"])
    columns = state["columns"] if "columns" in state else state["interface"]["sensors"]["columns"]
    sizes = {n: (a.n_codes + 7) // 8 for n, a in enumerate(Encoding.from_data(columns).attributes)}
    tests = [
        (rule, a, mask) for rule, pairs in enumerate(old.pop("conditions")) for a, mask in pairs
    ]
    # An agent's memory bits come after its sensors, and need one byte each.
    masks = b"".join(int(mask, 16).to_bytes(sizes.get(a, 1), "little") for _, a, mask in tests)
    population = {
        **{key: array_to_text(x) if isinstance(x, list) else x for key, x in old.items()},
        "test_rules": array_to_text([rule for rule, _, _ in tests]),
        "test_columns": array_to_text([attribute for _, attribute, _ in tests]),
        "test_masks": array_to_text(memoryview(masks), BYTES),
    }
    support = {"support": array_to_text(state["support"])} if "support" in state else {}
    return state | support | {"population": population}


_STEPS = [_arrays_as_text]
FORMAT_VERSION = len(_STEPS) + 1


def upgraded(state: dict[str, Any], version: int) -> dict[str, Any]:
    for step in _STEPS[version - 1 :]:
        state = step(state)
    return state
