"""Calling a kernel again and again, as for one row or one move at a time."""

from functools import partial
from typing import Any

import numba


def without_dispatch(call: Any, *examples: Any) -> Any:
    """A `partial` of a kernel that goes straight to its machine code.

    Numba works out the types of some fifty arguments at each call, which takes longer than a step.
    The kernel must only ever be given one set of types. `examples` stand for its open arguments.
    """
    kernel = call.func
    if not hasattr(kernel, "signatures"):
        return call
    known = kernel.signatures
    types = known[0] if len(known) == 1 else tuple(map(numba.typeof, (*call.args, *examples)))
    return partial(kernel.compile(types), *call.args)
