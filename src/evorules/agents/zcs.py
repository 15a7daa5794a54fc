"""ZCS as a Gymnasium agent."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from evorules.agents.interface import Interface
from evorules.agents.learning import LearningAgent
from evorules.agents.player import Loop
from evorules.engine.population import Population, new_population
from evorules.engine.random import new_generator
from evorules.engine.variation import Variation
from evorules.engine.votes import new_votes, new_workspace
from evorules.limits import LIMITS
from evorules.parameters import probability, real, whole
from evorules.systems import bucket_brigade, settings, zcs
from evorules.systems.seeding import populate, random_rules

_FEWEST_RULES = 4
# A new rule that tested more sensors than about this would hardly match twice.
_MOST_TESTS = 20


@dataclass(repr=False, eq=False)
class ZCSAgent(LearningAgent):
    """ZCS, the strength-based classifier system, with its bucket brigade and Wilson's settings.

    Rules that act hand part of their strength to those that acted just before, and strong rules
    breed. It is simpler than `XCSAgent` and seldom as good. See Wilson (1994).

    Parameters
    ----------
    population_size : N, the number of rules.
    initial_strength : S₀, in units in which the rewards span 1000.
    beta : β, the share of its strength that an acting rule pays.
    gamma : γ, the discount; below 1.
    tax : τ, the share that a matching rule loses if another action is chosen.
    covering_threshold : φ. A match set with less than φ times the mean strength gets a new rule.
    ga_rate : ρ, the chance that a step breeds two rules.
    greedy_interval : Every such episode takes the strongest action and does not breed. With None
        all choose by roulette on strength.
    p_wildcard : P#, the chance that a new rule ignores a sensor. By default 0.33; 0 if there is
        only one sensor, and from 30 on enough to leave about 20 tests.
    spread, max_conditions, crossover, crossover_rate, mutation, mutation_rate, max_bins,
    sensor_names, action_names, random_state : As in `XCSAgent`.

    Examples
    --------
    >>> import gymnasium
    >>> from evorules import ZCSAgent
    >>> env = gymnasium.make("evorules/Woods1-v0")
    >>> ZCSAgent(random_state=0).learn(env, 10_000).evaluate(env).mean_steps < 4
    True
    """

    _: KW_ONLY
    population_size: int = 400
    initial_strength: float = 20
    beta: float = 0.2
    gamma: float = 0.71
    tax: float = 0.1
    covering_threshold: float = 0.5
    ga_rate: float = 0.25
    greedy_interval: int | None = 2
    p_wildcard: float | None = None
    spread: float = 0.15
    max_conditions: int | None = None
    crossover: str = "one_point"
    crossover_rate: float = 0.5
    mutation: str = "free"
    mutation_rate: float = 0.002
    max_bins: int = 10
    sensor_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None
    random_state: Any = None

    def _new_population(self, interface: Interface, seeder: np.random.Generator) -> Population:
        size = whole("population_size", self.population_size, _FEWEST_RULES, LIMITS["rules"])
        strength = real("initial_strength", self.initial_strength, 1e-100, 1e100)
        rng = new_generator(seeder)
        population = new_population(interface.encoding, interface.n_actions, size, rng)
        rules = random_rules(population, size, self._variation(interface))
        populate(population, *rules, {"fitness": strength})
        return population

    def _variation(self, interface: Interface) -> Variation:
        width = len(interface.sensors)
        p_wildcard = max(0.33, 1 - _MOST_TESTS / width) if width > 1 else 0
        return settings.variation_of(
            self, width, p_wildcard=p_wildcard, mutation_rate=0.002, max_conditions=width
        )

    def _loop(self) -> Loop:
        population = self.population_
        whole("population_size", self.population_size, _FEWEST_RULES)
        settings.check_structure(self, population, 0)
        settings.set_deletion(population, *zcs.DELETE_BY_WEAKNESS)
        steps = zcs.ZCS(
            probability("tax", self.tax),
            real("covering_threshold", self.covering_threshold, 0),
            probability("ga_rate", self.ga_rate),
            0.0,
            self._variation(self.interface_),
        )
        system = bucket_brigade.Brigade(
            steps,
            real("beta", self.beta, 0, 1, above=True),
            real("gamma", self.gamma, 0, 0.9999),
            new_votes(population, 1)[0],
        )
        return partial(bucket_brigade.run, population, new_workspace(population), system)

    def _describe(self, rules: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, str]:
        return (
            {"strength": rules["fitness"].copy(), "experience": rules["experience"].copy()},
            rules["fitness"],
            "The action whose matching rules have the most strength wins.",
        )
