"""Helpers for Arrow's arrays of text, in which null stands for missing."""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

# So many leading cells are tried first, where going through all of them would be slow.
HEAD = 500


def as_mask(flags: pa.Array | pa.ChunkedArray) -> np.ndarray:
    return np.asarray(flags.fill_null(False), dtype=bool)


def matches(text: pa.Array, pattern: str) -> np.ndarray:
    return as_mask(pc.match_substring_regex(text, pattern))


def without(text: pa.Array, unwanted: np.ndarray) -> pa.Array:
    return pc.if_else(unwanted, None, text) if unwanted.any() else text


def is_one_of(text: pa.Array, values: Iterable[str]) -> np.ndarray:
    return as_mask(pc.is_in(text, pa.array(values, pa.string())))
