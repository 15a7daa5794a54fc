"""From users' parameters to the checked settings that the loops take.

Each function reads the attributes of a model: an estimator or an agent. None means a default
that follows the data.
"""

from typing import Any

import numpy as np

from evorules.engine.genetics import NicheGA
from evorules.engine.population import Population
from evorules.engine.update import rates_of
from evorules.engine.variation import CROSSOVER_NAMES, Variation
from evorules.errors import InputError
from evorules.limits import LIMITS
from evorules.parameters import choice, flag, probability, real, whole
from evorules.systems.accuracy import Scoring
from evorules.systems.xcs import XCS


def given_or(value: Any, default: Any) -> Any:
    return default if value is None else value


def capacity_of(model: Any, default: int) -> int:
    return whole("population_size", given_or(model.population_size, default), 1, LIMITS["rules"])


def table_capacity_of(model: Any, codes: np.ndarray, n_classes: int) -> int:
    """More rows and more classes can support more rules."""
    default = 2000 * min(max(len(codes) / 2000, 1) ** 0.25, 3) * max(n_classes / 4, 1) ** 0.5
    return capacity_of(model, int(round(default, -2)))


def table_steps_of(model: Any, codes: np.ndarray, least: float) -> int:
    default = least * min(max(len(codes) / 1000, 1) ** 0.5, 10)
    return whole("n_steps", given_or(model.n_steps, round(default, -3)))


def check_structure(model: Any, population: Population, memory_size: int) -> None:
    """Refuse to go on with parameters that no longer fit the population's arrays."""
    capacity = int(population.census.capacity)
    if capacity_of(model, capacity) != capacity or population.memory.shape[1] != memory_size:
        raise InputError(
            "population_size and the number of rates in eta cannot change while a population "
            "goes on learning. Set them back, or start afresh."
        )


def variation_of(
    model: Any, n_attributes: int, *, p_wildcard: float, mutation_rate: float, max_conditions: int
) -> Variation:
    """The keywords are the defaults."""
    limit = whole("max_conditions", given_or(model.max_conditions, max_conditions), 1)
    return Variation(
        probability("p_wildcard", given_or(model.p_wildcard, p_wildcard)),
        real("spread", model.spread, 0, 100),
        CROSSOVER_NAMES.index(choice("crossover", model.crossover, CROSSOVER_NAMES)),
        probability("crossover_rate", model.crossover_rate),
        probability("mutation_rate", given_or(model.mutation_rate, mutation_rate)),
        choice("mutation", model.mutation, ("niche", "free")) == "free",
        min(limit, n_attributes),
    )


def table_variation_of(model: Any, width: int, max_conditions: int | None = None) -> Variation:
    """By default covering specifies about four attributes, however many a table has."""
    return variation_of(
        model,
        width,
        p_wildcard=max(1 - 4 / width, 0.5),
        mutation_rate=min(0.5 / width, 0.04),
        max_conditions=max_conditions or width,
    )


def scoring_of(model: Any, n_classes: int, n_rows: float) -> Scoring:
    return Scoring(
        real("smoothing", model.smoothing, 0, 1e9),
        1 / n_classes,
        float(n_rows),
        probability("forgetting", model.forgetting),
    )


def niche_ga_of(model: Any) -> NicheGA:
    size = real("tournament_size", model.tournament_size, 0.001, 1)
    by_tournament = choice("selection", model.selection, ("tournament", "roulette")) == "tournament"
    return NicheGA(
        real("theta_ga", model.theta_ga, 0),
        size if by_tournament else 0.0,
        flag("ga_subsumption", model.ga_subsumption),
    )


def set_deletion(population: Population, theta_del: Any, delta: float) -> None:
    census, theta_del = population.census, whole("theta_del", theta_del)
    if (census.theta_del, census.delta) != (theta_del, delta):
        census.theta_del, census.delta = theta_del, delta
        census.fitness_ceiling = 0.0  # The next deletion then renews every vote.


def xcs_of(model: Any, variation: Variation, tolerance: float) -> XCS:
    """`tolerance` is the mean absolute error that counts as accurate if `epsilon_0` is None."""
    rates = rates_of(model.beta, model.eta)
    # Equation (18) settles at β/g times the mean absolute error.
    epsilon_0 = given_or(model.epsilon_0, tolerance * rates.beta / rates.gain)
    return XCS(
        rates,
        flag("mam", model.mam),
        flag("error_first", model.error_first),
        real("epsilon_0", epsilon_0, 0, above=True),
        real("alpha", model.alpha, 0, 1, above=True),
        real("nu", model.nu, 0, 1000),
        whole("theta_sub", model.theta_sub),
        flag("action_set_subsumption", model.action_set_subsumption),
        real("initial_prediction", model.initial_prediction, -1e100, 1e100),
        real("initial_error", model.initial_error, 0, 1e100),
        probability("initial_fitness", model.initial_fitness),
        niche_ga_of(model),
        variation,
    )
