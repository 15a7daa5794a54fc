"""How evorules compiles: `kernel` for what Python calls, `inlined` for what kernels call.

Neither may allocate an array: both are compiled without Numba's runtime, which removes all
reference counting from the loops and shortens compilation. Callers pass in any scratch space.
Nor may either use a negative index.
"""

import gc
import hashlib
import logging
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import register_jitable

from evorules.compiler import InlineCompiler, KernelCompiler, keep_on_disk

Function = TypeVar("Function", bound=Callable[..., Any])

OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
# Gives small or unsigned integers the one type that kernels pass, so that nothing compiles twice.
integer: Callable[[Any], int] = cast(Any, np.int64)
_IMPORT = re.compile(rb"^from (evorules[\w.]+) import", re.MULTILINE)


def inlined(function: Function) -> Function:
    """Compile a function into each kernel that calls it. From Python it stays plain Python."""
    register = register_jitable(forceinline=True, pipeline_class=InlineCompiler, **OPTIONS)
    return cast(Function, register(function))


def viewing(function: Function) -> Function:
    """`inlined` for a function that returns a view: only pasting its source in permits that."""
    return cast(Function, numba.njit(inline="always")(function))


def kernel(function: Function) -> Function:
    """Compile a function on its first call, keep the result on disk, and release the GIL."""
    if numba.config.DISABLE_JIT:
        # Hashes and random numbers wrap round on purpose, and compiled code never warns.
        return np.errstate(all="ignore")(function)
    # Numba names its cache file after the function and watches only the function's own file.
    function.__qualname__ += "_" + _source_digest(function.__module__)
    dispatcher = compiled(function)
    with suppress(RuntimeError):  # With nowhere to write, each process compiles for itself.
        keep_on_disk(dispatcher)
    return dispatcher


def compiled(function: Function) -> Function:
    """Only what is compiled this way can call an `inlined` function."""
    compile_lazily = numba.njit(nogil=True, pipeline_class=KernelCompiler, **OPTIONS)
    return cast(Function, compile_lazily(function))


@cache
def _source_digest(module: str) -> str:
    """A hash of a module's source and of all that it imports from this package."""
    path = Path(__file__).parents[1].joinpath(*module.split("."))
    source = (path / "__init__.py" if path.is_dir() else path.with_suffix(".py")).read_bytes()
    imported = "".join(_source_digest(name.decode()) for name in _IMPORT.findall(source))
    # Code compiled with and without bounds checks must not stand in for each other.
    settings = f"{imported}{numba.config.BOUNDSCHECK}"
    return hashlib.sha256(source + settings.encode()).hexdigest()[:12]


class _CompilationWatch(event.Listener):
    """Says once why a call is slow, and pauses garbage collection, which only slows compiling."""

    has_told = False
    paused_for = None

    def on_start(self, started: event.Event) -> None:
        dispatcher = started.data["dispatcher"]
        if not dispatcher.__module__.startswith("evorules."):
            return
        if not self.has_told:
            self.has_told = True
            logging.getLogger("evorules").warning(
                "Compiling for this machine. This takes some seconds, the first time only."
            )
        if gc.isenabled():
            gc.disable()
            self.paused_for = dispatcher

    def on_end(self, ended: event.Event) -> None:
        if ended.data["dispatcher"] is self.paused_for:
            self.paused_for = None
            gc.enable()


event.register("numba:compile", _CompilationWatch())
