"""How evorules compiles: `kernel` for what Python calls, `inlined` for what kernels call.

Neither may allocate an array: both are compiled without Numba's runtime, which removes all
reference counting from the loops and shortens compilation. Callers pass in any scratch space.
"""

import hashlib
import logging
import re
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
_IMPORT = re.compile(rb"^from (evorules[\w.]+) import", re.MULTILINE)


def inlined(function: Function) -> Function:
    """Compile a function into each kernel that calls it. From Python it stays plain Python."""
    return cast(Function, register_jitable(forceinline=True, **OPTIONS)(function))


def kernel(function: Function) -> Function:
    """Compile a function on its first call, keep the result on disk, and release the GIL."""
    if numba.config.DISABLE_JIT:
        # Hashes and random numbers wrap round on purpose, and compiled code never warns.
        return np.errstate(all="ignore")(function)
    # Numba names its cache file after the function and watches only the function's own file.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    try:
        return cast(Function, numba.njit(cache=True, nogil=True, **OPTIONS)(function))
    except RuntimeError:  # No folder is writable, so each process compiles for itself.
        return cast(Function, numba.njit(nogil=True, **OPTIONS)(function))


@cache
def _source_digest(module: str) -> str:
    """A hash of a module's source and of all that it imports from this package."""
    path = Path(__file__).parents[1].joinpath(*module.split("."))
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    imported = "".join(_source_digest(name.decode()) for name in _IMPORT.findall(source))
    # Code compiled with and without bounds checks must not stand in for each other.
    settings = f"{imported}{numba.config.BOUNDSCHECK}"
    return hashlib.sha256(source + settings.encode()).hexdigest()[:12]


class _CompilationNotice(event.Listener):
    """Says, once in a process, why a call is slow."""

    given = False

    def on_start(self, started: event.Event) -> None:
        if not self.given and started.data["dispatcher"].__module__.startswith("evorules."):
            self.given = True
            logging.getLogger("evorules").warning(
                "Compiling for this machine. This takes some seconds, the first time only."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _CompilationNotice())
