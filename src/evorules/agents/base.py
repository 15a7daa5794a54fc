"""What every agent keeps: its interface to an environment, its population and its history."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from evorules.agents.interface import Interface
from evorules.agents.player import Loop, Player
from evorules.agents.results import History
from evorules.engine.population import Population, live_slots
from evorules.engine.random import new_generator
from evorules.engine.snapshot import live_conditions, population_from_data, population_to_data
from evorules.errors import InputError
from evorules.parameters import generator, real, whole
from evorules.rules.ruleset import RuleSet
from evorules.systems.episodes import Episode, new_episode

# Built again when they are needed, so neither saved nor pickled.
_PASSING = ("rules_", "_actor", "_is_acting", "_learner", "_open_result")


class Agent(BaseEstimator):
    """A system supplies the methods that raise `NotImplementedError` here."""

    max_bins: int
    sensor_names: Sequence[str] | None
    action_names: Sequence[str] | None
    random_state: Any

    def _memory_bits(self) -> int:
        return 0

    def _new_population(self, interface: Interface, seeder: np.random.Generator) -> Population:
        raise NotImplementedError

    def _loop(self) -> Loop:
        """Check the parameters, and return the compiled loop bound to them and to `population_`."""
        raise NotImplementedError

    def _describe(self, rules: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, str]:
        """The statistics of some rules, how much each matters, and how they combine, in words."""
        raise NotImplementedError

    def prepare(self, env: Any, observations: Sequence[Any] | None = None) -> Self:
        """Start afresh, for the observations and actions of `env`. `learn` does so if need be.

        Real-valued sensors are cut into bins, which takes a sample: your `observations`, or else
        those of some random actions in `env`.
        """
        seeder = generator(self.random_state)
        names = {"sensor_names": self.sensor_names, "action_names": self.action_names}
        interface = Interface.fit(
            env, names, observations, self.max_bins, self._memory_bits(), seeder
        )
        population = self._new_population(interface, seeder)
        self._install(interface, population, int(seeder.integers(2**62)))
        self.episode_.rng.state = new_generator(seeder).state
        try:
            self._loop()
        except InputError:
            del self.population_
            raise
        return self

    def _install(self, interface: Interface, population: Population, seed: int) -> None:
        self._forget(*_PASSING)
        self.interface_, self.population_, self.seed_ = interface, population, seed
        self.history_, self.episode_ = History(), self._new_episode(seed)

    @cached_property
    def rules_(self) -> RuleSet:
        """The whole population as readable rules, the most telling first."""
        self._check_prepared()
        population, interface = self.population_, self.interface_
        rules = population.rules[live_slots(population)]
        statistics, importance, preamble = self._describe(rules)
        return RuleSet(
            interface.encoding,
            live_conditions(population, interface.encoding),
            [interface.action_text(action) for action in rules["action"].tolist()],
            statistics,
            preamble,
            shown=[name for name in ("prediction", "fitness", "strength") if name in statistics],
        ).subset(np.argsort(-importance, kind="stable"))

    @property
    def learning_curve_(self) -> pd.DataFrame:
        """A row for each episode of learning."""
        self._check_prepared()
        return self.history_.to_frame()

    def _new_episode(self, seed: int) -> Episode:
        n_attributes = len(self.interface_.encoding.attributes)
        return new_episode(n_attributes, new_generator(np.random.default_rng(seed)))

    def _player(self, episode: Episode) -> Player:
        return Player(self._loop(), episode, self.interface_, self.population_.census)

    def _forget(self, *names: str) -> None:
        for name in names:
            self.__dict__.pop(name, None)

    def _check_prepared(self) -> None:
        if not hasattr(self, "population_"):
            raise InputError(
                f"This {type(self).__name__} has not met an environment yet. "
                "Call learn(env) or prepare(env) first."
            )

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "population_")

    def export_state(self) -> dict[str, Any]:
        """All that was learned, as plain JSON data. An episode under way is not part of it."""
        self._check_prepared()
        state = self.episode_.state
        return {
            "interface": self.interface_.to_data(),
            "population": population_to_data(self.population_),
            "seed": f"{self.seed_:x}",
            "generator": f"{self.episode_.rng.state:x}",
            "payoffs": [float(state.lowest), float(state.highest)],
            "episodes": self.history_.to_data(),
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        """Become the agent that exported `state`, which is not trusted."""
        interface = Interface.from_data(state["interface"])
        population = population_from_data(
            state["population"], interface.encoding, interface.n_actions
        )
        self._install(interface, population, whole("seed", int(state["seed"], 16)))
        self.episode_.rng.state = whole("generator", int(state["generator"], 16), 0, 2**64 - 1)
        lowest, highest = state["payoffs"]
        self.episode_.state.lowest = real("The lowest payoff", lowest, high=0)
        self.episode_.state.highest = real("The highest payoff", highest, 0)
        self.history_ = History.from_data(state["episodes"])

    def __getstate__(self) -> dict[str, Any]:
        learned = self.export_state() if hasattr(self, "population_") else None
        return {"parameters": self.get_params(), "learned": learned}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state["parameters"])
        if state["learned"] is not None:
            self.restore_state(state["learned"])
