"""Records: named fields that kernels read and write in place."""

from functools import cached_property
from typing import Any

import numpy as np

Record = Any
CACHE_LINE = 64


class _Fields(np.void):  # type: ignore[misc]
    """Like `np.record`, which takes microseconds over every attribute, NumPy's own included."""

    def __getattr__(self, name: str) -> Any:
        if name not in (self.dtype.fields or ()):
            raise AttributeError(name)
        return self[name]

    def __setattr__(self, name: str, value: Any) -> None:
        self[name] = value

    @cached_property
    def data(self) -> memoryview:
        """Numba asks for this at each call of a kernel, and NumPy takes microseconds to answer."""
        return super().data


def record_type(**fields: type) -> np.dtype:
    """A structured dtype whose fields are attributes in plain Python too, as they are in Numba."""
    return np.dtype((_Fields, np.dtype(list(fields.items()), align=True)), align=True)


def new_records(dtype: np.dtype, count: int) -> np.ndarray:
    """Zeroed records that start at a cache line, as NumPy's own need not."""
    memory = np.zeros(count * dtype.itemsize + CACHE_LINE, np.uint8)
    start = -memory.__array_interface__["data"][0] % CACHE_LINE
    return np.ndarray(count, dtype, memory, start)


def new_record(dtype: np.dtype) -> Record:
    return np.zeros(1, dtype)[0]
