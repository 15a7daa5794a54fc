"""The largest inputs that evorules takes, and other bounds."""

from evorules.errors import InputError

LIMITS = {
    "rows": 100_000_000,
    "columns": 100_000,
    "classes": 1_000,
    "rules": 1_000_000,
}

# Beyond this many, a column's rarest categories share the code for unseen ones.
MAX_CATEGORIES = 10_000
MAX_BINS = 1_024
MAX_SPARSE_CELLS = 10**9
MAX_POPULATION_BYTES = 8 * 2**30
# What log-loss takes a probability of 0 for, as scikit-learn does.
SMALLEST_PROBABILITY = 2.0**-52


def check_limit(what: str, count: int) -> None:
    """Refuse more rows, columns, classes or rules than the limit."""
    if count > LIMITS[what]:
        raise InputError(f"{count:,} {what} is more than the limit of {LIMITS[what]:,}.")
