"""Whether a target asks for classification or regression."""

from typing import Any, Literal

import pandas as pd
from pandas.api.types import is_bool_dtype, is_numeric_dtype

MOST_NUMBERED_CLASSES = 20


def infer_task(y: Any) -> Literal["classification", "regression"]:
    """Words, booleans and a few whole numbers that recur are classes. Other numbers are amounts."""
    values = pd.Series(y).dropna().infer_objects()
    if is_bool_dtype(values) or not is_numeric_dtype(values):
        return "classification"
    distinct = values.unique()
    few = len(distinct) <= min(MOST_NUMBERED_CLASSES, max(3, len(values) // 2))
    return "classification" if few and (distinct % 1 == 0).all() else "regression"
