"""The two-step paper's experiment on multiplexers, with a control, and variations on it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import product
from typing import Any

import numpy as np

from evorules.data.problems import multiplexer
from evorules.engine.update import rates_of
from evorules.estimators.xcs import XCSClassifier
from evorules.lab.dynamics.analysis import Dynamics
from evorules.lab.dynamics.update import PAPER_RATES
from evorules.lab.jobs.compiling import clocks
from evorules.lab.jobs.journal import Outcome, Series
from evorules.lab.validation.datasets import Dataset
from evorules.lab.validation.folds import derive_seed
from evorules.lab.validation.preparation import seeded
from evorules.lab.wording import rates_text

PAPER_SETTINGS: dict[str, Any] = {
    "alpha": 0.1,
    "epsilon_0": 1e-4,
    "nu": 25,
    "mutation_rate": 0.04,
    "reward": 1000,
    "p_wildcard": 0.5,
    "theta_ga": 10,
    "selection": "tournament",
    "covering": "label",
    "initial_prediction": 0,
    "initial_error": 0,
    "initial_fitness": 0,
}
# The paper is silent on these. They are spelt out so that new defaults leave the study as it is.
ASSUMED_SETTINGS: dict[str, Any] = {
    "mam": False,
    "error_first": True,
    "tournament_size": 0.4,
    "crossover": "uniform",
    "mutation": "niche",
    "ga_subsumption": True,
    "action_set_subsumption": False,
    "theta_sub": 20,
    "theta_del": 20,
    "delta": 0.1,
}
# The paper gives N and χ for 20 bits only, and the steps only in its figures.
PROBLEMS: dict[int, dict[str, Any]] = {
    6: {"population_size": 400, "crossover_rate": 0.8, "n_steps": 10_000},
    11: {"population_size": 800, "crossover_rate": 0.8, "n_steps": 30_000},
    20: {"population_size": 4000, "crossover_rate": 0.95, "n_steps": 80_000},
}
SAMPLE_ROWS = {20: 2000}

AS_PUBLISHED, THREE_STEPS = "as published", "three steps"
VARIATIONS: dict[str, dict[str, Any]] = {
    **{f"P# {share}": {"p_wildcard": share} for share in (0.2, 0.35, 0.65, 0.8)},
    **{f"reward noise {spread}": {"reward_noise": spread} for spread in (100, 300)},
    THREE_STEPS: {},
    "MAM, standard covering": {"mam": True, "covering": "all_actions"},
}
VARIED_BITS = 11

TWO_STEP, ONE_STEP, CONTROL = ARMS = "two steps", "one step", "control"


@dataclass(frozen=True)
class Size:
    runs: int = 66
    variation_runs: int = 30
    map_runs: int = 15
    timed_runs: int = 10
    points: int = 50
    share_of_steps: float = 1.0
    folds: int = 10
    map_betas: tuple[float, ...] = (0.1, 0.25, 0.4, 0.5, 0.65, 0.8, 1.0)
    map_etas: tuple[float, ...] = (1.0, 0.9, 0.8, 0.7, 0.5, 0.3)


FULL = Size()
QUICK = Size(3, 2, 2, 2, 5, 0.02, 2, (0.25, 0.8), (1.0, 0.5))


@dataclass(frozen=True)
class Contrast:
    """Two steps, one step at the same β, and the control: one step at the matched rate."""

    bits: int
    beta: float
    eta: float
    runs: int
    variation: str = AS_PUBLISHED

    @property
    def rates_text(self) -> str:
        return rates_text(self.beta, [self.eta])


def arm_rates(beta: float, eta: Any) -> dict[str, dict[str, Any]]:
    return {
        TWO_STEP: {"beta": beta, "eta": eta},
        ONE_STEP: {"beta": beta, "eta": 1.0},
        CONTROL: {"beta": rates_of(beta, eta).matched_rate, "eta": 1.0},
    }


class Design:
    """Which contrasts are run, and the jobs for each."""

    def __init__(self, size: Size, seed: int) -> None:
        self.size, self.seed = size, seed
        self.datasets = {
            bits: Dataset(f"mux{bits}", *multiplexer(bits, SAMPLE_ROWS.get(bits), seed))
            for bits in PROBLEMS
        }
        self.figures = {
            bits: [Contrast(bits, *rates, size.runs) for rates in PAPER_RATES] for bits in PROBLEMS
        }
        self.variations = [
            Contrast(VARIED_BITS, *rates, size.variation_runs, name)
            for name in (AS_PUBLISHED, *VARIATIONS)
            for rates in PAPER_RATES
        ]
        self.map = [
            Contrast(VARIED_BITS, *rates, size.map_runs)
            for rates in product(size.map_betas, size.map_etas)
            if Dynamics(*rates).refusal is None
        ]

    def published(self) -> Iterator[Contrast]:
        for contrasts in self.figures.values():
            yield from contrasts

    def steps(self, bits: int) -> int:
        return round(PROBLEMS[bits]["n_steps"] * self.size.share_of_steps)

    def models(self, contrast: Contrast) -> dict[str, XCSClassifier]:
        settings = PAPER_SETTINGS | ASSUMED_SETTINGS | PROBLEMS[contrast.bits]
        settings |= VARIATIONS.get(contrast.variation, {}) | {"n_steps": self.steps(contrast.bits)}
        # Three steps share the same weight of history between two past values.
        eta = [(1 + contrast.eta) / 2] * 2 if contrast.variation == THREE_STEPS else contrast.eta
        arms = arm_rates(contrast.beta, eta)
        return {arm: XCSClassifier(**settings, **rates) for arm, rates in arms.items()}

    def curves(self, contrast: Contrast) -> dict[str, Series]:
        interval = self.steps(contrast.bits) // self.size.points
        series = {}
        for arm, model in self.models(contrast).items():
            model.set_params(curve_interval=interval, curve_window=interval)
            series[arm] = self._series(contrast, _learning_curve, model, contrast.runs)
        return series

    def times(self, contrast: Contrast) -> Series:
        return self._series(contrast, _run_times, self.models(contrast), self.size.timed_runs)

    def _series(self, contrast: Contrast, function: Any, subject: Any, runs: int) -> Series:
        dataset, job = self.datasets[contrast.bits], partial(function, subject, self.seed)
        return Series.of((dataset.digest, job), runs, dataset.name, job)


def _learning_curve(model: XCSClassifier, seed: int, dataset: Dataset, run: int) -> Outcome:
    fitted = seeded(model, derive_seed(seed, run)).fit(dataset.X, dataset.y)
    return {"accuracy": fitted.learning_curve_["accuracy_covered"].round(6).tolist()}


def _run_times(
    models: Mapping[str, XCSClassifier], seed: int, dataset: Dataset, run: int
) -> Outcome:
    """Processor seconds of the arms, back to back and in turn first, so that load is alike."""
    seconds = {}
    for arm in np.roll(ARMS, run).tolist():
        model = seeded(models[arm], derive_seed(seed, run))
        started = clocks()
        model.fit(dataset.X, dataset.y)
        seconds[arm] = (clocks() - started)[1]
    return seconds
