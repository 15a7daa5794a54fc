"""Long arrays in saved state, as base64 text: writing out each number costs fifty times more."""

import math
from base64 import b64decode, b64encode
from typing import Any

import numpy as np

from evorules.errors import InputError

NUMBERS, BYTES = "<f8", "u1"


def array_to_text(values: Any, dtype: str = NUMBERS) -> str:
    return b64encode(np.asarray(values, dtype).tobytes()).decode()


def array_from_text(text: str, dtype: str = NUMBERS) -> np.ndarray:
    return np.frombuffer(b64decode(text, validate=True), dtype)


def checked_array(
    data: dict[str, Any], name: str, shape: tuple[int, ...], low: float, high: float
) -> np.ndarray:
    """The numbers under a key. The shape (-1,) takes any count of them."""
    values = array_from_text(data[name])
    fits = shape == (-1,) or len(values) == math.prod(shape)
    if not fits or not ((low <= values) & (values <= high)).all():
        raise InputError(f"The model's {name!r} is not {shape} numbers from {low} to {high}.")
    return values.reshape(shape)
