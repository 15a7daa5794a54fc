"""What `tune` searches for each ready model."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from evorules.errors import InputError
from evorules.lab.validation.models import Model

if TYPE_CHECKING:
    from optuna import Trial

Space = Callable[["Trial"], dict[str, Any]]


def _rules(trial: "Trial") -> dict[str, Any]:
    trial.suggest_int("max_rules", 3, 80, log=True)
    trial.suggest_int("max_conditions", 1, 8)
    trial.suggest_int("max_bins", 4, 128, log=True)
    trial.suggest_int("population_size", 200, 3_000, log=True)
    trial.suggest_int("n_steps", 1_000, 100_000, log=True)
    return trial.params


def _population(trial: "Trial") -> dict[str, Any]:
    trial.suggest_int("population_size", 200, 6_000, log=True)
    trial.suggest_int("n_steps", 10_000, 300_000, log=True)
    trial.suggest_float("theta_ga", 5, 200, log=True)
    trial.suggest_float("mutation_rate", 0.002, 0.2, log=True)
    trial.suggest_float("spread", 0.2, 1.0)
    return trial.params


def _xcs(trial: "Trial") -> dict[str, Any]:
    beta = trial.suggest_float("beta", 0.01, 0.8, log=True)
    # Searched as the share of β that goes to history, so that every trial is stable.
    history = trial.suggest_float("eta", 0.0, 0.8)
    trial.suggest_float("epsilon_0", 1, 400, log=True)
    trial.suggest_int("nu", 1, 15, log=True)
    trial.suggest_float("p_wildcard", 0.3, 0.98)
    return _population(trial) | {"eta": 1 - history * beta}


def _ucs(trial: "Trial") -> dict[str, Any]:
    trial.suggest_int("nu", 1, 20, log=True)
    trial.suggest_int("max_conditions", 2, 12, log=True)
    trial.suggest_float("smoothing", 0.2, 20, log=True)
    return _population(trial)


def _zcs_dm(trial: "Trial") -> dict[str, Any]:
    trial.suggest_int("population_size", 100, 2_000, log=True)
    trial.suggest_int("n_passes", 20, 200, log=True)
    trial.suggest_categorical("init", ["cluster", "focused_cluster", "random"])
    trial.suggest_float("penalty", 0.1, 0.9)
    trial.suggest_float("tax", 0.01, 0.4, log=True)
    trial.suggest_float("ga_rate", 0.05, 1.0)
    trial.suggest_float("mutation_rate", 0.001, 0.1, log=True)
    trial.suggest_float("generalisation_rate", 0.01, 0.5, log=True)
    return trial.params


def _xcsf(trial: "Trial") -> dict[str, Any]:
    trial.suggest_float("beta", 0.005, 0.3, log=True)
    trial.suggest_int("nu", 1, 10, log=True)
    trial.suggest_float("p_wildcard", 0.2, 0.95)
    trial.suggest_float("rls_scale", 0.01, 100, log=True)
    trial.suggest_float("complexity_penalty", 0.0, 3.0)
    return _population(trial)


def _tree(trial: "Trial") -> dict[str, Any]:
    trial.suggest_int("max_leaf_nodes", 2, 512, log=True)
    trial.suggest_int("min_samples_leaf", 1, 32, log=True)
    return trial.params


def _forest(trial: "Trial") -> dict[str, Any]:
    trial.suggest_float("max_features", 0.05, 1.0, log=True)
    trial.suggest_float("max_samples", 0.3, 1.0)
    trial.suggest_int("min_samples_leaf", 1, 32, log=True)
    return trial.params


SPACES: dict[str, Space] = {
    "rules": _rules,
    "xcs": _xcs,
    "ucs": _ucs,
    "zcs-dm": _zcs_dm,
    "xcsf": _xcsf,
    "forest": _forest,
    "tree": _tree,
}


def space_of(model: Model) -> Space:
    if not isinstance(model.model, str) or model.model not in SPACES:
        raise InputError(
            f"There is no ready search space for {model.label}. "
            f"Choose from: {', '.join(SPACES)}; or, in Python, pass `space`."
        )
    return SPACES[model.model]
