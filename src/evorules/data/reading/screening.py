"""Columns and rows that would let a model look better than it is."""

import re

import numpy as np
import pandas as pd

from evorules.data.reading.names import default_name
from evorules.data.task import infer_task

FEWEST_ROWS = 20
SAMPLE_ROWS = 2_000

_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uuid|guid|identifier)$|^id[\W_]|^(index|row|rowid|rownames|unnamed: 0)$)"
    r"|[a-z](Id|ID)$"
)
_SERIAL_NAME = re.compile(r"(?i:(^|[\W_])(no|nr|number|code|key|serial)\.?$|^#$)|[a-z](No|Number)$")
_TIME_NAME = re.compile(r"^t$|time|step|period|second|minute|hour|day|week|month|year", re.I)


def why_not_an_attribute(values: pd.Series, *, is_first: bool = False) -> str | None:
    """The reason to leave out an identifier or free text, and None for any other column."""
    name = str(values.name)
    if isinstance(values.dtype, pd.CategoricalDtype):
        counts = np.bincount(values.cat.codes + 1)[1:]
        n_present = counts.sum()
        is_unique = len(counts) == n_present >= FEWEST_ROWS / 2
        mostly_unique = len(counts) > FEWEST_ROWS and (counts == 1).sum() > n_present / 2
        if is_unique or mostly_unique:
            some = values.cat.categories[:100]
            is_prose = np.mean([len(text.split()) for text in some]) >= 4
            return "free text" if is_prose else "an identifier"
        return "an identifier" if _is_named_id(name, len(counts), n_present) else None

    may_be_one = is_first or _ID_NAME.search(name) or _SERIAL_NAME.search(name)
    if not may_be_one or values.dtype.kind not in "iuf":
        return None
    numbers = values.dropna().to_numpy()
    if not len(numbers) or (numbers % 1).any():
        return None
    n_distinct = len(pd.unique(numbers))
    if _is_named_id(name, n_distinct, len(numbers)):
        return "an identifier"
    if len(numbers) < FEWEST_ROWS or n_distinct < 0.9 * len(numbers):
        return None
    counts_up = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    counts_rows = is_first and counts_up and not _TIME_NAME.search(name)
    is_long_code = name == default_name(0) and np.median(numbers) >= 100_000
    return "an identifier" if counts_rows or is_long_code or _SERIAL_NAME.search(name) else None


def _is_named_id(name: str, n_distinct: int, n_present: int) -> bool:
    """A `patient_id` names rows even if each has a few. A `store_id` with many is a category."""
    has_few_rows_each = n_distinct > FEWEST_ROWS and n_distinct >= n_present / 5
    return bool(_ID_NAME.search(name)) and (has_few_rows_each or 0 < n_distinct == n_present)


def giveaways(X: pd.DataFrame, y: pd.Series) -> list[str]:
    """The columns from which, alone, the target follows all but exactly."""
    if len(X) < FEWEST_ROWS or X.shape[1] < 2:
        return []
    # In random order, or in a file sorted by class any column with ties would look perfect.
    rows = np.random.default_rng(0).choice(len(X), min(len(X), SAMPLE_ROWS), replace=False)
    y = y.iloc[rows]
    target = pd.factorize(y, sort=True)[0]
    if len(y) - np.bincount(target).max() < FEWEST_ROWS / 4:
        return []
    follows = _decides_class if infer_task(y) == "classification" else _ranks_alike
    return [
        str(name)
        for name, values in X.items()
        if follows(_ranks(values, rows), values.dtype.kind in "iufM", target)
    ]


def _ranks(values: pd.Series, rows: np.ndarray) -> np.ndarray:
    """Each row's place among the distinct values, and -1 if it has none."""
    cells = values.to_numpy() if isinstance(values.dtype, np.dtype) else values.array
    return pd.factorize(cells[rows], sort=True)[0]


def _decides_class(ranks: np.ndarray, is_ordered: bool, classes: np.ndarray) -> bool:
    n_classes = classes.max() + 1
    if ranks.max() < len(ranks) / 4:
        pairs = (ranks + 1) * n_classes + classes
        table = np.bincount(pairs, minlength=(ranks.max() + 2) * n_classes).reshape(-1, n_classes)
        errors = len(ranks) - table.max(axis=1).sum()
    elif is_ordered and n_classes < len(ranks) / 4:
        in_order = classes[np.argsort(ranks, kind="stable")]
        errors = (np.count_nonzero(np.diff(in_order)) - (n_classes - 1)) / 2
    else:
        return False
    return bool(errors <= 0.01 * (len(classes) - np.bincount(classes).max()))


def _ranks_alike(ranks: np.ndarray, is_ordered: bool, target_ranks: np.ndarray) -> bool:
    present = ranks >= 0
    ranks, target_ranks = ranks[present], target_ranks[present]
    if not is_ordered or present.mean() < 0.5 or not (np.ptp(ranks) and np.ptp(target_ranks)):
        return False
    return bool(abs(np.corrcoef(ranks, target_ranks)[0, 1]) > 0.999)
