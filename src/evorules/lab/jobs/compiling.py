"""Workers on one machine take turns with Numba, so that one compiles and the rest load its work."""

import threading
import time
from functools import cache
from pathlib import Path

import locket
import numpy as np
from numba.core import event
from numpy.typing import NDArray


class _ThisThread(threading.local):
    depth = 0
    entered = np.zeros(2)
    spent = np.zeros(2)


_thread = _ThisThread()


def clocks() -> NDArray[np.float64]:
    """This thread's wall and processor seconds. Both stand still for compilation."""
    return np.array([time.perf_counter(), time.thread_time()]) - _thread.spent


@cache
def take_turns(folder: Path) -> None:
    """From now on, compile only while holding a lock in `folder`."""
    event.register("numba:compiler_lock", _Turns(folder / "evorules-compiler.lock"))


class _Turns(event.Listener):
    """Extends Numba's own lock, inside which it also looks in its cache, to other processes."""

    def __init__(self, path: Path) -> None:
        self.lock = locket.lock_file(str(path))

    def on_start(self, started: event.Event) -> None:
        if _thread.depth == 0:
            _thread.entered = clocks()
            self.lock.acquire()
        _thread.depth += 1

    def on_end(self, ended: event.Event) -> None:
        if _thread.depth == 1:
            self.lock.release()
            _thread.spent = _thread.spent + clocks() - _thread.entered
        _thread.depth = max(_thread.depth - 1, 0)
