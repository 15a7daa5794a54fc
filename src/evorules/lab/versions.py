"""The software that a result came from."""

import platform
from functools import cache
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path

from evorules.lab.fingerprint import fingerprint

LIBRARIES = ("evorules", "scikit-learn", "numpy", "scipy", "pandas", "numba", "distributed")
DECIDING_SOURCE = (
    *(f"{layer}/**/*.py" for layer in ("data", "engine", "systems", "rules", "estimators")),
    *(f"lab/validation/{module}.py" for module in ("folds", "preparation", "scoring", "metrics")),
    "limits.py",
    "threads.py",  # It cuts the shards that a distillation samples and sums.
)


@cache
def learning_code() -> dict[str, str]:
    """What decides a score, besides the study. Editing an algorithm counts as a new version."""
    package = Path(__file__).parents[1]
    files = sorted(file for pattern in DECIDING_SOURCE for file in package.glob(pattern))
    return {
        "evorules source": fingerprint([file.read_text("utf-8") for file in files]),
        "scikit-learn": version("scikit-learn"),
    }


def versions() -> dict[str, str]:
    found = {"python": platform.python_version(), "platform": platform.platform()}
    for library in LIBRARIES:
        try:
            found[library] = version(library)
        except PackageNotFoundError:
            found[library] = "not installed"
    return found | learning_code()


def version_note() -> str:
    return "Run with " + ", ".join(f"{name} {value}" for name, value in versions().items()) + "."
