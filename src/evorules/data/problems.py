"""Built-in problems: multiplexers, parity, and the data sets that scikit-learn ships."""

import re

import numpy as np
import pandas as pd

from evorules.errors import InputError
from evorules.limits import check_limit

PREFIX = "builtin:"
SHIPPED = ("iris", "wine", "breast-cancer", "digits", "diabetes")

_GENERATED = re.compile(r"(mux|parity)(\d{1,9})(?::(\d{1,18}))?")
_LARGEST_TRUTH_TABLE = 16  # bits
_SAMPLE_ROWS = 100_000
_MAX_CELLS = 2**31


def multiplexer(
    bits: int, n_rows: int | None = None, seed: int = 0
) -> tuple[pd.DataFrame, pd.Series]:
    """The class is the data bit (`d0`, ...) that the address bits (`a0` is highest) point to.

    Without `n_rows`: the whole truth table up to 16 bits, and 100,000 random rows beyond.
    """
    n_address = max(bits.bit_length() - 1, 1)
    if bits != n_address + 2**n_address:
        raise InputError(
            f"No multiplexer has {bits} bits. The sizes are k + 2^k: 3, 6, 11, 20, 37, 70, 135, ..."
        )
    cells = _bit_rows(bits, n_rows, seed)
    address = cells[:, :n_address] @ (1 << np.arange(n_address)[::-1])
    names = [f"a{i}" for i in range(n_address)] + [f"d{i}" for i in range(2**n_address)]
    classes = cells[np.arange(len(cells)), n_address + address]
    return pd.DataFrame(cells, columns=names), pd.Series(classes, name="class")


def parity(bits: int, n_rows: int | None = None, seed: int = 0) -> tuple[pd.DataFrame, pd.Series]:
    """The class is 1 where an odd number of the bits are. Rows are as for `multiplexer`."""
    if bits < 1:
        raise InputError(f"Parity needs at least one bit, not {bits}.")
    cells = _bit_rows(bits, n_rows, seed)
    names = [f"b{i}" for i in range(bits)]
    classes = np.bitwise_xor.reduce(cells, axis=1)
    return pd.DataFrame(cells, columns=names), pd.Series(classes, name="class")


def load_problem(name: str) -> tuple[pd.DataFrame, pd.Series]:
    """A problem by its name: `wine`, `mux11`, `parity5`, or with its rows, `mux37:50000`."""
    key = name.lower().replace("_", "-")
    if generated := _GENERATED.fullmatch(key):
        family, bits, n_rows = generated.groups()
        generate = multiplexer if family == "mux" else parity
        return generate(int(bits), int(n_rows) if n_rows else None)
    if key in SHIPPED:
        return _shipped(key)
    raise InputError(
        f"No built-in problem is called {name!r}. Choose from: {', '.join(SHIPPED)}, "
        "muxN (mux6, mux11, mux20, ...) and parityN. mux37:50000 sets the rows."
    )


def _bit_rows(bits: int, n_rows: int | None, seed: int) -> np.ndarray:
    check_limit("columns", bits)
    if n_rows is None and bits <= _LARGEST_TRUTH_TABLE:
        return (np.arange(2**bits)[:, None] >> np.arange(bits)[::-1] & 1).astype(np.uint8)
    n_rows = _SAMPLE_ROWS if n_rows is None else n_rows
    if not 1 <= n_rows <= _MAX_CELLS // bits:
        raise InputError(
            f"A problem of {bits:,} bits takes 1 to {_MAX_CELLS // bits:,} rows, not {n_rows:,}."
        )
    check_limit("rows", n_rows)
    return np.random.default_rng(seed).integers(2, size=(n_rows, bits), dtype=np.uint8)


def _shipped(name: str) -> tuple[pd.DataFrame, pd.Series]:
    from sklearn import datasets

    if name == "diabetes":
        # Unscaled, so that rules speak of years and blood pressure.
        X, y = datasets.load_diabetes(return_X_y=True, as_frame=True, scaled=False)
        return X, y.rename("progression")
    bunch = getattr(datasets, f"load_{name.replace('-', '_')}")(as_frame=True)
    return bunch.data, pd.Series(bunch.target_names[bunch.target], name="class")
