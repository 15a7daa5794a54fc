"""What every estimator with a live population does: train it in slices, and keep it."""

from collections.abc import Callable
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from evorules.engine.arrays import array_to_text, checked_array
from evorules.engine.matching import count_support
from evorules.engine.population import Population, live_slots
from evorules.engine.snapshot import population_from_data, population_to_data
from evorules.engine.votes import new_votes
from evorules.estimators.base import TabularEstimator, TrainingSet
from evorules.estimators.curve import LearningCurve
from evorules.parameters import Callback, generator, whole
from evorules.rules.ruleset import RuleSet
from evorules.systems.lessons import Lessons, Shuffler, steps_per_slice

Teacher = Callable[[Any], None]


class EvolvingEstimator(TabularEstimator):
    """A system supplies the methods that raise `NotImplementedError` here.

    It also takes the parameters `curve_interval` and `curve_window`.
    """

    curve_interval: int | None
    curve_window: int | None
    # What is worked out from the population when it is needed, and never kept.
    _TRANSIENT: ClassVar[tuple[str, ...]] = ("rules_",)

    @property
    def _n_actions(self) -> int:
        raise NotImplementedError

    def _new_population(self, data: TrainingSet, seeder: np.random.Generator) -> Population:
        raise NotImplementedError

    def _teacher(self) -> Teacher:
        """Check the parameters, and return the compiled loop bound to them and to `population_`."""
        raise NotImplementedError

    def _phases(self, data: TrainingSet) -> list[tuple[Teacher, int]]:
        """The loops that `fit` runs in turn, each with its number of steps."""
        raise NotImplementedError

    def _score_votes(self, votes: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """[row, (covered, correct, error)], for the learning curve."""
        raise NotImplementedError

    def _rule_set(self) -> RuleSet:
        raise NotImplementedError

    def _study_material(self, data: TrainingSet) -> Any:
        """What `_lessons` is given as its rows during `fit`."""
        return data

    def _lessons(self, rows: Any, order: np.ndarray, votes: np.ndarray) -> Any:
        """The argument of a `Teacher`."""
        return Lessons(rows.codes, rows.targets, order, votes)

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, callback: Callback | None = None
    ) -> Self:
        """Evolve a new population.

        `callback(model, steps_done, n_steps)` is called between slices of training, and stops it
        by returning True. It may use the model; support is only counted once training ends.
        """
        seeder = generator(self.random_state)
        data = self._start_afresh(X, y, sample_weight)
        self._begin(data, seeder)
        try:
            phases = self._phases(data)
            self._curve_settings()
        except BaseException:
            del self.population_
            raise
        shuffler = Shuffler(len(data.codes), data.weights, seeder)
        end = sum(n_steps for _, n_steps in phases)
        rows = self._study_material(data)
        for teacher, n_steps in phases:
            if not self._train(teacher, rows, shuffler.deal, n_steps, end, callback):
                break
        self._finish(data, seeder)
        self._conclude(rows)
        return self

    def _begin(self, data: TrainingSet, seeder: np.random.Generator) -> None:
        self.population_ = self._new_population(data, seeder)
        self.curve_ = LearningCurve()
        # For each slot: the birth of the rule that was counted, its rows, and its correct rows.
        self.support_counts_ = np.zeros((len(self.population_.rules), 3), np.int64)

    def _curve_settings(self) -> tuple[int | None, int | None]:
        interval, window = self.curve_interval, self.curve_window
        return (
            None if interval is None else whole("curve_interval", interval, 1),
            None if window is None else whole("curve_window", window, 1),
        )

    def _train(
        self,
        teacher: Teacher,
        rows: Any,
        deal: Callable[[int], np.ndarray],
        n_steps: int,
        end: int | None = None,
        callback: Callback | None = None,
    ) -> bool:
        """Learn from the rows that `deal` gives. Returns False if the callback stopped it.

        `end` is the time at which the whole fit ends; a stream has none.
        """
        population, curve_settings = self.population_, self._curve_settings()
        longest, time = steps_per_slice(population), int(population.census.time)
        stop = time + n_steps
        while time < stop:
            point, window_opens = self.curve_.next_point(time, end, *curve_settings)
            reached = min(point, stop, time + longest)
            order = deal(reached - time)
            votes = new_votes(population, max(reached - max(window_opens, time), 0))
            self.__dict__.pop("rules_", None)
            teacher(self._lessons(rows, order, votes))
            if len(votes):
                tested = rows.targets[order[-len(votes) :]]
                self.curve_.record(point, votes, tested, population.census, self._score_votes)
            time = reached
            if callback is not None and callback(self, time, end or stop):
                return False
        return True

    def _finish(self, data: TrainingSet, seeder: np.random.Generator) -> None:
        """What `fit` does last, with all rows at hand."""

    def _conclude(self, rows: Any) -> None:
        self._count_support(rows)
        self._drop_transients()

    def _count_support(self, rows: Any) -> None:
        rules, counts = self.population_.rules, self.support_counts_
        counts[:, 0] = rules["birth"]
        # A regressor's rules have no class to be right about.
        labels = rows.targets if rows.targets.dtype.kind == "i" else np.full(len(rows.codes), -1)
        counts[:, 1:] = count_support(self.population_.index, rows.codes, labels, rules["action"])

    def _refresh_support(self) -> None:
        """Bring `support_counts_` up to date, if training leaves that for later."""

    def _settle_curve(self) -> None:
        """Score the curve's waiting windows, before they are read or their scoring changes."""
        if "curve_" in self.__dict__:
            self.curve_.settle(self._score_votes)

    def set_params(self, **parameters: Any) -> Self:
        self._settle_curve()
        self._drop_transients()
        return super().set_params(**parameters)

    def _drop_transients(self) -> None:
        for name in self._TRANSIENT:
            self.__dict__.pop(name, None)

    @cached_property
    def rules_(self) -> RuleSet:
        """The whole population as readable rules, the most useful first."""
        self._check_fitted()
        self._refresh_support()
        return self._rule_set()

    @property
    def learning_curve_(self) -> pd.DataFrame:
        """A row for each point: the scores over its window, and the size of the population."""
        self._check_fitted()
        self._settle_curve()
        return self.curve_.to_frame()

    @property
    def n_steps_(self) -> int:
        """The learning steps taken so far."""
        self._check_fitted()
        return int(self.population_.census.time)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "population_")

    def export_state(self) -> dict[str, Any]:
        state = super().export_state()
        self._settle_curve()
        self._refresh_support()
        return state | {
            "population": population_to_data(self.population_),
            "support": array_to_text(self.support_counts_[live_slots(self.population_)]),
            "curve": self.curve_.to_data(),
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        population = population_from_data(state["population"], self.encoding_, self._n_actions)
        self.curve_ = LearningCurve.from_data(state["curve"])
        self.support_counts_ = np.zeros((len(population.rules), 3), np.int64)
        slots = live_slots(population)
        self.support_counts_[slots] = checked_array(state, "support", (len(slots), 3), 0, 2**53)
        self.population_ = population

    def __getstate__(self) -> dict[str, Any]:
        self._settle_curve()
        state = super().__getstate__()
        state = {name: value for name, value in state.items() if name not in self._TRANSIENT}
        if "population_" in state:
            state["population_"] = population_to_data(self.population_)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        if "population_" in state:
            data = state["population_"]
            self.population_ = population_from_data(data, self.encoding_, self._n_actions)
            # joblib may hand over a read-only map of the file.
            self.support_counts_ = np.array(self.support_counts_)
