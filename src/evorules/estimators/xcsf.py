"""XCSF as a scikit-learn regressor."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np

from evorules.data.columns import Table
from evorules.data.recent import Rows
from evorules.data.terms import best_terms, next_terms, restandardised
from evorules.engine.lanes import padded
from evorules.engine.population import Population, new_population
from evorules.engine.random import new_generator
from evorules.engine.update import rates_of
from evorules.engine.votes import FITNESS, PAYOFF, new_votes, new_workspace
from evorules.errors import InputError
from evorules.estimators import local_models
from evorules.estimators.base import TrainingSet
from evorules.estimators.evolving import Teacher
from evorules.estimators.local_inspection import InspectableLocalModels
from evorules.estimators.regressor import LARGEST_TARGET, TabularRegressor, amounts_of
from evorules.estimators.row_by_row import RowByRowEstimator
from evorules.parameters import choice, probability, real, whole
from evorules.systems import settings, xcs, xcsf
from evorules.systems.defaults import XCSParameters
from evorules.systems.local_models import model_size

_MOST_TERMS = 255
_ROWS_AT_A_TIME = 2**14
_STREAM_DRIFT = 1e-5
_PASSES = 2.0


@dataclass(repr=False, eq=False)
class XCSFRegressor(XCSParameters, InspectableLocalModels, RowByRowEstimator, TabularRegressor):
    """XCSF: rules whose outcome is a local linear model, for a numeric target.

    Rules breed where their model is accurate, so the population cuts the inputs into overlapping
    regions in which the target is nearly linear. See Wilson (2002).
    Parameters that are not listed here are as in `XCSClassifier`.

    Parameters
    ----------
    max_rules : After `fit`, keep only this many rules: those that predict best together.
    prediction : A linear model by recursive least squares ("rls") or by normalised least mean
        squares ("nlms"), or a "constant".
    max_terms : The most terms of a local model. A wide table keeps the most useful ones.
    learning_rate : The rate of "nlms" and "constant".
    rls_scale : The matrix V of a new rule, on standardised inputs. Lower keeps a rule's model
        nearer to its parents'.
    drift : With "rls", the least variance of a weight's change in one step, in units of the noise.
        Above 0, more is added while errors keep their sign. None is 0 in `fit`, 1e-5 in a stream.
    complexity_penalty : In `fit`, how much a rule's error is raised for having many weights and
        few rows. 0 is classic XCSF.
    beta, eta : β and η, the one-, two- or n-step update of error and fitness.
    epsilon_0 : ε₀, in the target's units. None is 1% of its standard deviation.

    Examples
    --------
    >>> import numpy as np
    >>> from evorules import XCSFRegressor
    >>> X = np.random.default_rng(0).random((2000, 2))
    >>> y = np.sin(6 * X[:, 0]) + X[:, 1]
    >>> XCSFRegressor(random_state=0).fit(X, y).score(X, y) > 0.99
    True
    """

    _: KW_ONLY
    n_steps: int | None = None
    n_condensation_steps: int = 0
    max_rules: int | None = None
    prediction: str = "rls"
    max_terms: int = 23
    learning_rate: float = 0.1
    rls_scale: float = 4.0
    drift: float | None = None
    complexity_penalty: float = 1.0
    beta: float = 0.03
    alpha: float = 1.0
    nu: float = 4
    spread: float = 0.5
    theta_ga: float = 15
    curve_interval: int | None = None
    curve_window: int | None = None
    categorical_features: Any = None
    max_bins: int | None = None
    n_jobs: int | None = None
    random_state: Any = None

    # The settings of XCS that XCSF leaves no choice in.
    error_first: ClassVar = True
    action_set_subsumption: ClassVar = False
    initial_prediction: ClassVar = 0.0
    initial_error: ClassVar = 0.0
    initial_fitness: ClassVar = 0.01

    @property
    def _n_actions(self) -> int:
        return 1

    @property
    def _least_squares(self) -> bool:
        return choice("prediction", self.prediction, ("rls", "nlms", "constant")) == "rls"

    def predict(self, X: Any) -> np.ndarray:
        """The mean of the matching rules' local models; with no match, the global linear one."""
        return self._by_parts(self._predictions_of, self._checked_table(X), _ROWS_AT_A_TIME)

    def _predictions_of(self, table: Table) -> np.ndarray:
        codes, numbers = self.encoding_.encode(table), self.encoding_.numbers(table)
        votes = new_votes(self.population_, len(codes))
        self._voter(_rows(numbers, codes), votes)()
        return self._predictions(votes)

    def _voter(self, rows: Rows, votes: np.ndarray) -> Any:
        population, shared = self.population_, self.shared_
        work, inputs = new_workspace(population), np.zeros(padded(len(shared.terms) + 1))
        return partial(
            xcsf.predict, population, work, shared, inputs, rows.numbers, rows.codes, votes
        )

    def _predictions(self, votes: np.ndarray) -> np.ndarray:
        return votes[:, 0, PAYOFF].copy()

    def _decider(self, votes: np.ndarray) -> Callable[[], float]:
        return partial(votes.item, PAYOFF)

    def _stream_targets(self, y: np.ndarray) -> np.ndarray:
        return amounts_of(y)

    def _known_target(self, y: Any) -> float | None:
        is_number = isinstance(y, (float, int, np.integer, np.floating))
        return float(y) if is_number and abs(float(y)) <= LARGEST_TARGET else None

    def _study_material(self, data: TrainingSet) -> Rows:
        return _rows(self.encoding_.numbers(data.table), data.codes, data.targets, data.weights)

    def _lessons(self, rows: Rows, order: np.ndarray, votes: np.ndarray) -> xcsf.Lessons:
        return xcsf.Lessons(rows.codes, rows.numbers, rows.targets, order, votes)

    def _term_limit(self) -> int:
        limit = whole("max_terms", self.max_terms, 0, _MOST_TERMS)
        return 0 if self.prediction == "constant" else limit

    def _new_population(self, data: TrainingSet, seeder: np.random.Generator) -> Population:
        terms = best_terms(self.encoding_, self._study_material(data), self._term_limit())
        self.shared_ = local_models.new_shared(terms, data.targets, self._least_squares)
        # A stream starts from one row, and each of its rows should be quick.
        capacity = settings.capacity_of(self, 2000 if len(data.codes) > 1 else 200)
        return new_population(
            self.encoding_, 1, capacity, new_generator(seeder), self._memory_size()
        )

    def _memory_size(self) -> int:
        history = xcs.memory_size(rates_of(self.beta, self.eta))
        return history + 1 + model_size(len(self.shared_.terms), self._least_squares)

    def _phases(self, data: TrainingSet) -> list[tuple[Teacher, int]]:
        self._rule_limit()
        usual_steps = min(max(40 * len(data.codes), 20_000), 100_000 + len(data.codes), 500_000)
        n_steps = whole("n_steps", settings.given_or(self.n_steps, usual_steps))
        phases = [(self._teacher(len(data.codes)), n_steps)]
        if n_condensing := whole("n_condensation_steps", self.n_condensation_steps):
            phases.append((self._teacher(len(data.codes), condensing=True), n_condensing))
        return phases

    def _teacher(self, n_rows: int | None = None, condensing: bool = False) -> Teacher:
        population, shared, width = self.population_, self.shared_, self.n_features_in_
        variation = settings.variation_of(
            self,
            width,
            p_wildcard=max(1 - 4 / width, 0.5),
            mutation_rate=min(1.5 / width, 0.2),
            max_conditions=width,
        )
        if condensing:
            variation = variation._replace(crossover_rate=0.0, mutation_rate=0.0)
        system = settings.xcs_of(self, variation, tolerance=0.01 * shared.track.spread)
        penalty = real("complexity_penalty", self.complexity_penalty, 0, 1000)
        fitting = xcsf.Fitting(
            self._least_squares,
            real("learning_rate", self.learning_rate, 0, 1, above=True),
            real("rls_scale", self.rls_scale, 0, 1e6, above=True),
            real("drift", settings.given_or(self.drift, 0 if n_rows else _STREAM_DRIFT), 0, 1),
            penalty * (len(shared.terms) + 1) / n_rows if n_rows else 0.0,
            # After a few passes, least squares has nothing more to learn from the same rows.
            _PASSES * n_rows if n_rows and penalty and self._least_squares else np.inf,
        )
        if len(shared.fallback) != model_size(len(shared.terms), fitting.least_squares):
            raise InputError("prediction cannot change while a population goes on learning.")
        settings.check_structure(self, population, self._memory_size())
        settings.set_deletion(population, self.theta_del, probability("delta", self.delta))
        scratch = xcsf.Scratch(*np.zeros((3, padded(len(shared.terms) + 1))))
        work = new_workspace(population)
        return partial(xcsf.learn, population, work, system, fitting, shared, scratch)

    def _adapt(self, rows: Rows, is_regrown: bool) -> bool:
        """Take up the encoding's new terms, and follow the scales of inputs and target."""
        old, track = self.shared_.terms, self.shared_.track
        terms, limit = old, self._term_limit()
        if is_regrown or len(old) == limit > 0:
            effects = np.abs(self.shared_.fallback[1 : len(old) + 1]) / track.spread
            terms = next_terms(old, effects, self.encoding_, rows, limit if len(rows.codes) else 0)
        terms = restandardised(terms, rows.numbers)
        if has_new_terms := terms.tolist() != old.tolist():
            self.population_, self.shared_ = local_models.with_terms(
                self.population_, self.shared_, terms, self._least_squares, self.rls_scale
            )
        spread = local_models.spread_of(rows.targets)
        if has_new_spread := spread > 0 and not 0.5 < spread / track.spread < 2:
            track.spread = spread
        return has_new_terms or has_new_spread

    def _rule_limit(self) -> int | None:
        return None if self.max_rules is None else whole("max_rules", self.max_rules, 1)

    def _finish(self, data: TrainingSet, seeder: np.random.Generator) -> None:
        if (limit := self._rule_limit()) is not None:
            local_models.keep_best(
                self.population_, self.shared_, self._study_material(data), limit
            )

    def _score_votes(self, votes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """A prediction counts as right if it is within ε₀."""
        errors = np.abs(votes[:, 0, PAYOFF] - targets)
        tolerance = settings.given_or(self.epsilon_0, 0.01 * self.shared_.track.spread)
        return np.array([votes[:, 0, FITNESS] > 0, errors < tolerance, errors]).T

    def export_state(self) -> dict[str, Any]:
        return super().export_state() | {"shared": local_models.shared_to_data(self.shared_)}

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        self._restore_shared(state["shared"])

    def _restore_shared(self, data: dict[str, Any]) -> None:
        self.shared_ = local_models.shared_from_data(data, self.encoding_, self.population_)

    def __getstate__(self) -> dict[str, Any]:
        state = super().__getstate__()
        if state.pop("shared_", None) is not None and "population_" in state:
            state["shared_"] = local_models.shared_to_data(self.shared_)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "shared_" in state:
            self._restore_shared(state["shared_"])


def _rows(numbers: np.ndarray, codes: np.ndarray, targets: Any = None, weights: Any = None) -> Rows:
    """XCSF has no use for categories beside their codes."""
    weights = np.broadcast_to(1.0, len(codes)) if weights is None else weights
    return Rows(numbers, np.empty((len(codes), 0)), codes, targets, weights)
