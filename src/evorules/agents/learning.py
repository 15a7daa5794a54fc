"""How an agent learns: in whole episodes, or step by step in a loop of yours."""

from typing import Any, Self

import numpy as np

from evorules.agents.acting import EVALUATION_EPISODES, MOST_EPISODES, ActingAgent
from evorules.agents.player import checked_reward, step_limit
from evorules.agents.results import new_results
from evorules.engine.random import scrambled
from evorules.errors import InputError
from evorules.parameters import Callback, flag, real, whole
from evorules.systems.episodes import EXPLOITING, EXPLORING

_CHECK_INTERVAL = 20
_SCREENING_EPISODES = 10


class LearningAgent(ActingAgent):
    greedy_interval: int | None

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
        n_episodes = whole("n_episodes", n_episodes, 0, MOST_EPISODES)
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
        seed = 2**30 + len(self.history_) * EVALUATION_EPISODES
        if self.evaluate(env, _SCREENING_EPISODES, seed=seed).mean_reward < target:
            return False
        test = self.evaluate(env, seed=seed + _SCREENING_EPISODES)
        return test.mean_reward - 2 * test.std_reward / test.n_episodes**0.5 >= target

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

    def _greedy_interval(self) -> int:
        interval = self.greedy_interval
        return 2**62 if interval is None else whole("greedy_interval", interval, 1)

    def _check_between_episodes(self) -> None:
        if "_open_result" in vars(self):
            raise InputError(
                "An episode is still under way. End it by step(..., terminated=True) or "
                "step(..., truncated=True), or abandon it by reset()."
            )
