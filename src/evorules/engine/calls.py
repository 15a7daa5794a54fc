"""Calling a kernel again and again, as for one row or one move at a time."""

from functools import partial
from typing import Any

import numba

_ENTRY_POINTS: dict[Any, Any] = {}


def without_dispatch(call: Any, *examples: Any) -> Any:
    """A `partial` of a kernel that goes straight to its machine code.

    Numba works out the types of some fifty arguments at each call, which takes longer than a step.
    A kernel must always come here with the same types. `examples` stand for its open arguments.
    """
    kernel = call.func
    if not hasattr(kernel, "signatures"):
        return call
    if kernel not in _ENTRY_POINTS:
        _ENTRY_POINTS[kernel] = kernel.compile(tuple(map(numba.typeof, (*call.args, *examples))))
    return partial(_ENTRY_POINTS[kernel], *call.args)
