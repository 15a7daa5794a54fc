"""Studies on Dask, tuning, statistics, update dynamics and reproductions."""

from importlib import import_module
from typing import Any

# Loaded on first use: only what runs jobs needs the `lab` extra.
_HOMES = {
    "Dataset": "datasets",
    "Dynamics": "dynamics",
    "Folds": "folds",
    "Model": "models",
    "Study": "study",
    "compare_scores": "statistics",
    "hoeffding_runs": "statistics",
    "read_study": "study_file",
    "tune": "tuning",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
