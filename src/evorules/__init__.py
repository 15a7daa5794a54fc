"""Learning classifier systems: evolve readable IF-THEN rules, fast."""

from importlib import import_module
from importlib.util import find_spec
from typing import Any

# Loaded on first use, so that importing the package costs little.
_HOMES = {
    "InputError": "errors",
    "RuleClassifier": "estimators.rule_classifier",
    "RuleRegressor": "estimators.rule_regressor",
    "UCSClassifier": "estimators.ucs",
    "XCSAgent": "agents.xcs",
    "XCSClassifier": "estimators.xcs",
    "XCSFRegressor": "estimators.xcsf",
    "ZCSAgent": "agents.zcs",
    "ZCSDMClassifier": "estimators.zcs_dm",
    "export": "report.exports",
    "load": "store.files",
    "read_table": "data.reading.table",
    "save": "store.files",
}

__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'evorules' has no attribute {name!r}")
    return getattr(import_module(f"evorules.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__


# Gymnasium has no plug-ins, so this import is what makes `evorules/Maze4-v0` known to it.
if find_spec("gymnasium"):
    import_module("evorules.agents")
