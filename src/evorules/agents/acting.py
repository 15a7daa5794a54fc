"""How an agent acts without learning: in a loop of yours, in a test, or as a short list."""

from functools import cached_property
from typing import Any

import numpy as np

from evorules.agents.base import Agent
from evorules.agents.mazes import maze_in
from evorules.agents.player import Player, step_limit
from evorules.agents.policy import distil_policy
from evorules.agents.results import Evaluation, History, new_results
from evorules.parameters import whole
from evorules.rules.ruleset import RuleSet
from evorules.systems.episodes import FROZEN
from evorules.systems.lessons import steps_per_slice

EVALUATION_EPISODES = 100
MOST_EPISODES = 10**8
_EPISODES_PER_SLICE = 1000


class ActingAgent(Agent):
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

    def _evaluation_seeds(self, env: Any, n_episodes: int | None, seed: int) -> np.ndarray:
        self._check_prepared()
        if n_episodes is None:
            maze = maze_in(env)
            n_starts = 1 if maze is None else len(maze.starts)
            n_episodes = -(-EVALUATION_EPISODES // n_starts) * n_starts
        return whole("seed", seed) + np.arange(whole("n_episodes", n_episodes, 1, MOST_EPISODES))

    def _episodes_per_slice(self, env: Any) -> int:
        fitting = steps_per_slice(self.population_) // step_limit(env)
        return min(max(fitting, 1), _EPISODES_PER_SLICE)
