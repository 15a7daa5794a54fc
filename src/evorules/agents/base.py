"""What every agent does: meet an environment, learn in it, act, and be saved."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from evorules.agents.interface import Interface
from evorules.agents.mazes import maze_in
from evorules.agents.player import Loop, Player, checked_reward, step_limit
from evorules.agents.policy import distil_policy
from evorules.agents.results import Evaluation, History, new_results
from evorules.engine.population import Population, live_slots
from evorules.engine.random import new_generator, scrambled
from evorules.engine.snapshot import live_conditions, population_from_data, population_to_data
from evorules.errors import InputError
from evorules.parameters import Callback, flag, generator, real, whole
from evorules.rules.ruleset import RuleSet
from evorules.systems.episodes import EXPLOITING, EXPLORING, FROZEN, Episode, new_episode
from evorules.systems.lessons import steps_per_slice

_EVALUATION_EPISODES = 100
_MOST_EPISODES = 10**8
_EPISODES_PER_SLICE = 1000
_CHECK_INTERVAL = 20
_SCREENING_EPISODES = 10
# Built again when they are needed, so neither saved nor pickled.
_PASSING = ("rules_", "_actor", "_is_acting", "_learner", "_open_result")


class Agent(BaseEstimator):
    """A system supplies the methods that raise `NotImplementedError` here."""

    greedy_interval: int | None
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

    def learn(
        self,
        env: Any,
        n_episodes: int = 5000,
        *,
        n_settling: int = 0,
        target_reward: float | None = None,
        callback: Callback | None = None,
    ) -> Self:
        """Play `n_episodes` more. Each `greedy_interval`-th and the last `n_settling` are greedy.

        With `target_reward`, learning stops once a greedy evaluation is clearly at least that.
        `callback(agent, episodes_done, n_episodes)` is called often, and stops learning by
        returning True. An evorules maze without wrappers of your own runs in compiled code.
        """
        n_episodes = whole("n_episodes", n_episodes, 0, _MOST_EPISODES)
        n_settling = whole("n_settling", n_settling, 0, n_episodes)
        interval = self._greedy_interval()
        target = None if target_reward is None else real("target_reward", target_reward)
        self._check_between_episodes()
        if not hasattr(self, "population_"):
            self.prepare(env)
        play = self._player(self.episode_).in_environment(env, step_limit(env))
        size, done = self._episodes_per_slice(env), 0
        first_settling = len(self.history_) + n_episodes - n_settling
        while done < n_episodes:
            count = min(size, n_episodes - done)
            if target is not None:
                count = min(count, _CHECK_INTERVAL - len(self.history_) % _CHECK_INTERVAL)
            numbers = len(self.history_) + np.arange(count)
            is_greedy = ((numbers + 1) % interval == 0) | (numbers >= first_settling)
            results = new_results(np.where(is_greedy, EXPLOITING, EXPLORING))
            # A seed for each episode, so that neither slices nor a saved file change a result.
            seeds = scrambled(numbers.astype(np.uint64) + np.uint64(self.seed_)) >> np.uint64(33)
            self._forget("rules_")
            results = play(seeds.astype(np.int64), results)
            self.history_.extend(results)
            done += len(results)
            if callback is not None and callback(self, done, n_episodes):
                break
            if target is not None and self._has_reached(env, target):
                break
        return self

    def _has_reached(self, env: Any, target: float) -> bool:
        """Now and then, if the latest episodes look good enough, test the frozen policy."""
        if len(self.history_) % _CHECK_INTERVAL:
            return False
        latest = self.history_.results()[-_CHECK_INTERVAL:]
        is_greedy = latest["mode"] == EXPLOITING
        if latest["reward"][is_greedy if is_greedy.any() else slice(None)].mean() < target:
            return False
        # These seeds are far from those of `evaluate`, whose test thus stays independent.
        seed = 2**30 + len(self.history_) * _EVALUATION_EPISODES
        if self.evaluate(env, _SCREENING_EPISODES, seed=seed).mean_reward < target:
            return False
        test = self.evaluate(env, seed=seed + _SCREENING_EPISODES)
        return test.mean_reward - 2 * test.std_reward / test.n_episodes**0.5 >= target

    def act(self, observation: Any) -> int:
        """The greedy action, with ties broken at random. The agent learns nothing.

        An agent with memory takes each call for the next step: call `reset` between episodes.
        """
        if "_is_acting" in vars(self):
            return self._actor.step(observation, 0.0, False, False)
        action = self._actor.begin(observation, FROZEN)
        self._is_acting = True
        return action

    @cached_property
    def _actor(self) -> Player:
        self._check_prepared()
        return self._player(self._new_episode(self.seed_))

    def reset(self) -> None:
        """Forget the episode under way: the memory of `act`, and one that `begin_episode` began."""
        self._forget("_is_acting", "_open_result")

    def begin_episode(self, observation: Any, *, explore: bool = True) -> int:
        """Start to learn in a loop of your own. Returns the first action."""
        self._check_prepared()
        self._check_between_episodes()
        mode = EXPLORING if flag("explore", explore) else EXPLOITING
        self._learner = self._player(self.episode_)
        action = self._learner.begin(observation, mode)
        self._open_result = (mode, 0.0, 0)
        self._forget("rules_")
        return action

    def step(
        self, observation: Any, reward: float, terminated: bool = False, truncated: bool = False
    ) -> int | None:
        """Learn from what the last action led to. Returns the next, or None if the episode ends."""
        if "_open_result" not in vars(self):
            raise InputError(
                "A reward must follow an action, but no episode is under way. "
                "Call begin_episode(observation) for the first action."
            )
        reward = checked_reward(reward)
        terminated, truncated = flag("terminated", terminated), flag("truncated", truncated)
        action = self._learner.step(observation, reward, terminated, truncated)
        self._forget("rules_")
        mode, total, steps = self._open_result
        self._open_result = (mode, total + reward, steps + 1)
        if not (terminated or truncated):
            return action
        results = new_results([mode])
        results[0] = *self._open_result, terminated, self.population_.census.n_rules
        self.history_.extend(results)
        self._forget("_open_result")
        return None

    def evaluate(self, env: Any, n_episodes: int | None = None, *, seed: int = 0) -> Evaluation:
        """Act greedily without learning, in episodes seeded `seed`, `seed + 1` and so on.

        By default there are 100, or in a maze enough to start equally often from every cell.
        """
        seeds = self._evaluation_seeds(env, n_episodes, seed)
        play = self._player(self._new_episode(seed)).in_environment(env, step_limit(env))
        history, size = History(), self._episodes_per_slice(env)
        while len(batch := seeds[len(history) :][:size]):
            history.extend(play(batch, new_results([FROZEN] * len(batch))))
        return Evaluation.of(history.results())

    def policy(self, env: Any, n_episodes: int | None = None, *, max_rules: int = 50) -> RuleSet:
        """The greedy policy as a short list, in which the first rule that matches acts.

        The list is fitted to the steps of the episodes that `evaluate` plays, and says on how many
        of them it agrees with the agent.
        """
        max_rules = whole("max_rules", max_rules, 1)
        rows, actions = self.greedy_steps(env, n_episodes)
        return distil_policy(self.interface_, self.population_, rows, actions, max_rules)

    def greedy_steps(
        self, env: Any, n_episodes: int | None = None, *, seed: int = 0
    ) -> tuple[np.ndarray, np.ndarray]:
        """Each step of the episodes that `evaluate` plays: its row of codes, and its action."""
        seeds = self._evaluation_seeds(env, n_episodes, seed)
        return self._player(self._new_episode(seed)).watch(env, seeds, step_limit(env))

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

    def _evaluation_seeds(self, env: Any, n_episodes: int | None, seed: int) -> np.ndarray:
        self._check_prepared()
        if n_episodes is None:
            maze = maze_in(env)
            n_starts = 1 if maze is None else len(maze.starts)
            n_episodes = -(-_EVALUATION_EPISODES // n_starts) * n_starts
        return whole("seed", seed) + np.arange(whole("n_episodes", n_episodes, 1, _MOST_EPISODES))

    def _greedy_interval(self) -> int:
        interval = self.greedy_interval
        return 2**62 if interval is None else whole("greedy_interval", interval, 1)

    def _episodes_per_slice(self, env: Any) -> int:
        fitting = steps_per_slice(self.population_) // step_limit(env)
        return min(max(fitting, 1), _EPISODES_PER_SLICE)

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

    def _check_between_episodes(self) -> None:
        if "_open_result" in vars(self):
            raise InputError(
                "An episode is still under way. End it by step(..., terminated=True) or "
                "step(..., truncated=True), or abandon it by reset()."
            )

    def export_state(self) -> dict[str, Any]:
        """All that was learned, as plain JSON data. An episode under way is not part of it."""
        self._check_prepared()
        state = self.episode_.state
        return {
            "interface": self.interface_.to_data(),
            "population": population_to_data(self.population_, self.interface_.encoding),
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
