"""XCS as a Gymnasium agent."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, fields
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from evorules.agents.defaults import defaults_for
from evorules.agents.interface import MAX_MEMORY_BITS, Interface
from evorules.agents.learning import LearningAgent
from evorules.agents.player import Loop
from evorules.engine.population import Population, new_population
from evorules.engine.random import new_generator
from evorules.engine.update import rates_of
from evorules.engine.votes import new_votes, new_workspace
from evorules.errors import InputError
from evorules.parameters import choice, flag, probability, whole
from evorules.systems import multistep_xcs, settings, xcs
from evorules.systems.defaults import XCSParameters
from evorules.systems.register import Register

_STATISTICS = ("prediction", "error", "fitness", "numerosity", "experience", "niche_size")
# The error that counts as accurate, as a share of the range of payoffs. It must be well below the
# difference between a good and a bad action, which is about 1 - γ of their value.
_TOLERANCE = 0.002


@dataclass(repr=False, eq=False)
class XCSAgent(XCSParameters, LearningAgent):
    """XCS for sequences of decisions: Q-learning in which evolving rules take the table's place.

    See Wilson (1995), and Butz and Wilson (2002). None is a default that follows the sensors;
    `settings_` has the values in use. Parameters not listed here are those of `XCSClassifier`.

    Parameters
    ----------
    gamma : γ, the discount.
    exploration : The chance of a random action in an exploring episode.
    greedy_interval : Every such episode is greedy, and learns without the GA. None for never.
    trace_decay : λ. At 0 a payoff is the reward plus γ times the best next prediction, as in
        classic XCS. At 1 it is the discounted rewards up to the next random action.
    specify_rate : The chance that a wrong prediction brings in a new covering rule.
    gradient : Whether a prediction moves by its rule's share of the action set's fitness.
    memory_bits : The size of a register that rules test and write, for states that look alike.
    memory_variant : "xcsm" always writes it, and explores writes as well as moves. "xcsmh" writes
        only when the sensation changes, and explores only moves. "hybrid" writes as the second
        does, and explores as the first.
    epsilon_0 : ε₀, in the units of reward. By default 0.2% of the range of the payoffs so far.
    max_bins : The most bins of a real-valued sensor.
    sensor_names, action_names : For the printed rules, in place of the environment's own.

    Examples
    --------
    >>> import gymnasium
    >>> from evorules import XCSAgent
    >>> env = gymnasium.make("evorules/Maze4-v0")
    >>> XCSAgent(random_state=0).learn(env, n_episodes=5000).evaluate(env).mean_steps
    3.5
    """

    _: KW_ONLY
    gamma: float | None = None
    exploration: float | None = None
    greedy_interval: int | None = 2
    trace_decay: float | None = None
    specify_rate: float = 0.2
    gradient: bool | None = None
    memory_bits: int = 0
    memory_variant: str = "hybrid"
    beta: float | None = None
    error_first: bool = True
    spread: float | None = None
    initial_prediction: float = 0.0
    initial_error: float = 0.0
    initial_fitness: float = 0.01
    theta_ga: float | None = None
    action_set_subsumption: bool = False
    max_bins: int = 10
    sensor_names: Sequence[str] | None = None
    action_names: Sequence[str] | None = None
    random_state: Any = None

    def _memory_bits(self) -> int:
        return whole("memory_bits", self.memory_bits, 0, MAX_MEMORY_BITS)

    @property
    def settings_(self) -> dict[str, Any]:
        """The parameters, with the defaults that follow the sensors filled in."""
        self._check_prepared()
        return vars(self._settings(self.interface_))

    def _settings(self, interface: Interface) -> SimpleNamespace:
        defaults = defaults_for(interface)
        given = {field.name: getattr(self, field.name) for field in fields(self)}
        return SimpleNamespace(
            **{name: settings.given_or(value, defaults.get(name)) for name, value in given.items()}
        )

    def _new_population(self, interface: Interface, seeder: np.random.Generator) -> Population:
        chosen = self._settings(interface)
        capacity = settings.capacity_of(chosen, chosen.population_size)
        memory_size = xcs.memory_size(rates_of(chosen.beta, chosen.eta))
        rng = new_generator(seeder)
        return new_population(interface.encoding, interface.n_actions, capacity, rng, memory_size)

    def _loop(self) -> Loop:
        population, interface = self.population_, self.interface_
        if self._memory_bits() != interface.n_bits:
            raise InputError(
                f"memory_bits cannot change from {interface.n_bits} while an agent goes on "
                "learning. Set it back, or call prepare(env) to start afresh."
            )
        chosen = self._settings(interface)
        variation = settings.variation_of(
            chosen,
            len(interface.encoding.attributes),
            p_wildcard=chosen.p_wildcard,
            mutation_rate=chosen.mutation_rate,
            max_conditions=len(interface.encoding.attributes),
        )
        core = settings.xcs_of(chosen, variation, _TOLERANCE)
        settings.check_structure(self, population, xcs.memory_size(core.rates))
        settings.set_deletion(population, self.theta_del, probability("delta", self.delta))
        variant = choice("memory_variant", self.memory_variant, ("hybrid", "xcsm", "xcsmh"))
        system = multistep_xcs.Multistep(
            core,
            self.epsilon_0 is None,
            probability("gamma", chosen.gamma),
            probability("trace_decay", chosen.trace_decay),
            probability("exploration", chosen.exploration),
            probability("specify_rate", self.specify_rate),
            flag("gradient", chosen.gradient),
            Register(interface.n_bits, len(interface.moves), variant != "xcsm", variant != "xcsmh"),
            new_votes(population, 1)[0],
            np.empty(interface.n_actions),
        )
        return partial(multistep_xcs.run, population, new_workspace(population), system)

    def _describe(self, rules: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray, str]:
        above_worst = rules["prediction"] - rules["prediction"].min(initial=0)
        return (
            {name: rules[name].copy() for name in _STATISTICS},
            rules["fitness"] * above_worst,
            "Each action gets the mean prediction of its matching rules, weighted by fitness. "
            "The highest wins.",
        )
