"""Studies on Dask, tuning, statistics, update dynamics, streams and reproductions."""

from importlib import import_module
from typing import Any

# Loaded on first use: only what runs jobs needs the `lab` extra.
_HOMES = {
    "Dataset": "validation.datasets",
    "Dynamics": "dynamics.analysis",
    "Folds": "validation.folds",
    "Model": "validation.models",
    "Study": "studies.study",
    "compare_scores": "statistics.comparison",
    "hoeffding_runs": "statistics.significance",
    "read_study": "studies.study_file",
    "tune": "tuning.search",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
