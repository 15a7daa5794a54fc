"""Records: named fields that kernels read and write in place."""

from typing import Any

import numpy as np

Record = Any


def record_type(**fields: type) -> np.dtype:
    """A structured dtype whose fields are attributes in plain Python too, as they are in Numba."""
    return np.dtype((np.record, np.dtype(list(fields.items()), align=True)), align=True)


def new_record(dtype: np.dtype) -> Record:
    return np.zeros(1, dtype)[0]
