"""Digests of data and models, by which stored results are recognised."""

import hashlib
import inspect
import sys
from collections.abc import Mapping
from functools import partial
from types import CodeType
from typing import Any

import joblib
import pandas as pd


def fingerprint(*parts: Any) -> str:
    """Equal in any process for equal parts, and different if what they compute may differ."""
    return hashlib.sha256(repr(_describe(parts)).encode()).hexdigest()[:24]


def _describe(value: Any) -> Any:
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return sorted((str(key), _describe(item)) for key, item in value.items())
    if isinstance(value, list | tuple):
        return [_describe(item) for item in value]
    if isinstance(value, pd.DataFrame):
        return [_describe(column) for _, column in value.items()]
    if isinstance(value, pd.Series):
        cells = pd.util.hash_pandas_object(value, index=False).to_numpy()
        order = [value.cat.ordered, *value.cat.categories] if value.dtype == "category" else None
        return str(value.name), str(value.dtype), order, hashlib.sha256(cells.tobytes()).hexdigest()
    if isinstance(value, partial):
        return _describe([value.func, value.args, value.keywords])
    if inspect.isfunction(value):
        captured = [cell.cell_contents for cell in value.__closure__ or ()]
        return _definition(value), _describe([item for item in captured if item is not value])
    if inspect.isclass(value):
        return _definition(value)
    if hasattr(value, "get_params"):
        return _definition(type(value)), _describe(value.get_params(deep=False))
    return joblib.hash(value)


def _definition(code: Any) -> tuple[str, ...]:
    """A function or class by its name and its library's version, or by a user's own source."""
    library = sys.modules.get(code.__module__.partition(".")[0])
    edition = getattr(library, "__version__", None)
    if edition is None and not code.__module__.startswith("evorules."):
        try:
            edition = inspect.getsource(code)
        except (OSError, TypeError):  # Typed at a prompt or in a notebook, or compiled.
            members = vars(code).values() if inspect.isclass(code) else [code]
            edition = [_body(each.__code__) for each in members if inspect.isfunction(each)]
    return code.__module__, code.__qualname__, str(edition)


def _body(code: CodeType) -> tuple[Any, ...]:
    constants = [_body(each) if isinstance(each, CodeType) else each for each in code.co_consts]
    return code.co_code, code.co_names, constants
