"""ZCS-DM as a scikit-learn classifier."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Any

import numpy as np

from evorules.engine.population import Population, new_population
from evorules.engine.random import new_generator
from evorules.engine.variation import Variation
from evorules.engine.votes import FITNESS, PAYOFF, new_workspace
from evorules.estimators.base import TrainingSet
from evorules.estimators.evolving import Teacher
from evorules.estimators.initial import first_rules
from evorules.estimators.population_classifier import PopulationClassifier
from evorules.limits import LIMITS
from evorules.parameters import flag, probability, real, whole
from evorules.rules.ruleset import RuleSet
from evorules.systems import accuracy, settings, zcs, zcs_dm
from evorules.systems.ordering import order_rules
from evorules.systems.seeding import populate

_PASSES = 100
# A population of a few hundred rules gains nothing from more.
_ENOUGH_STEPS = 1_000_000


@dataclass(repr=False, eq=False)
class ZCSDMClassifier(PopulationClassifier):
    """ZCS-DM, a strength-based classifier system whose result is an ordered list of rules.

    The first rule that matches decides, and a default comes last. The defaults are those of Tzima,
    Psomopoulos and Mitkas; their slides omit the update equations, so ours are a reconstruction.
    Parameters that are not listed here are as in `XCSClassifier` and `UCSClassifier`.

    Parameters
    ----------
    population_size : N, the number of rules.
    n_passes : I, the passes over the training rows. None is 100, or beyond 10,000 rows as many as
        take a million steps.
    deterministic : detAS. Act on the class with the most strength, or else by roulette.
    initial_strength : S, the strength of a first or covering rule.
    reward : R, which the acting rules share if they are right.
    penalty : p, the share of their strength that they lose if they are wrong.
    tax : T, the share that the other matching rules lose.
    ga_rate : ρ, the chance that the genetic algorithm runs in a step.
    crossover_rate, mutation_rate : c and m.
    generalisation_rate : g, the chance that an offspring loses one test.
    covering_threshold : φ. Cover if the true class has less than φ times the mean strength.
    init : "cluster" turns k-means clusters into rules as the slides do. "focused_cluster" keeps
        only a few telling attributes of each, for wide tables. Or "random", "empty", or your own
        rules as text, in the form that `rules_` prints.
    n_clusters : NC, the clusters in each class.
    cluster_generality : gc, the chance that a cluster's rule ignores an attribute.
    rules_per_cluster : How many rules each cluster gives. Random rules fill the other places.

    Examples
    --------
    >>> from evorules import ZCSDMClassifier, read_table
    >>> X, y = read_table("builtin:iris")
    >>> ZCSDMClassifier(random_state=0).fit(X, y).score(X, y) > 0.9
    True
    """

    _: KW_ONLY
    population_size: int = 400
    n_passes: int | None = None
    deterministic: bool = True
    initial_strength: float = 100
    reward: float = 1000
    penalty: float = 0.5
    tax: float = 0.1
    ga_rate: float = 0.5
    crossover_rate: float = 0.15
    mutation_rate: float = 0.005
    generalisation_rate: float = 0.1
    covering_threshold: float = 0.1
    init: Any = "cluster"
    smoothing: float = 1.0
    forgetting: float = 0.0
    p_wildcard: float | None = None
    spread: float = 1.0
    max_conditions: int | None = None
    crossover: str = "one_point"
    mutation: str = "free"

    def _new_population(self, data: TrainingSet, seeder: np.random.Generator) -> Population:
        capacity = whole("population_size", self.population_size, 4, LIMITS["rules"])
        population = new_population(
            self.encoding_, self._n_actions, capacity, new_generator(seeder), accuracy.MEMORY_SIZE
        )
        population.census.is_ordered = True
        rules = first_rules(self, population, data, self._variation(), seeder)
        populate(population, *rules, {"fitness": self._initial_strength()})
        return population

    def _initial_strength(self) -> float:
        return real("initial_strength", self.initial_strength, 1e-100, 1e100)

    def _variation(self) -> Variation:
        return settings.table_variation_of(self, self.n_features_in_)

    def _phases(self, data: TrainingSet) -> list[tuple[Teacher, int]]:
        n_rows = len(data.codes)
        n_passes = settings.given_or(self.n_passes, min(_PASSES, math.ceil(_ENOUGH_STEPS / n_rows)))
        return [(self._teacher(n_rows), whole("n_passes", n_passes) * n_rows)]

    def _teacher(self, n_rows: float = accuracy.ENDLESS) -> Teacher:
        population = self.population_
        whole("population_size", self.population_size, 4)
        system = zcs.ZCS(
            probability("tax", self.tax),
            real("covering_threshold", self.covering_threshold, 0),
            probability("ga_rate", self.ga_rate),
            probability("generalisation_rate", self.generalisation_rate),
            self._variation(),
        )
        payoffs = zcs_dm.Payoffs(
            self._initial_strength(),
            real("reward", self.reward, 0, 1e100, above=True),
            probability("penalty", self.penalty),
            flag("deterministic", self.deterministic),
            settings.scoring_of(self, self._n_actions, n_rows),
        )
        settings.check_structure(self, population, accuracy.MEMORY_SIZE)
        settings.set_deletion(population, *zcs.DELETE_BY_WEAKNESS)
        return partial(zcs_dm.learn, population, new_workspace(population), system, payoffs)

    def _finish(self, data: TrainingSet, seeder: np.random.Generator) -> None:
        scoring = settings.scoring_of(self, self._n_actions, len(data.codes))
        order_rules(self.population_, data.codes, data.targets, data.weights, scoring, seeder)

    def _class_scores(self, votes: np.ndarray) -> np.ndarray:
        """The deciding rule's class gets its fitness, and the others share the rest by size."""
        decided = votes[..., FITNESS] > 0
        rest = np.where(decided, 0, self.class_prior_ + 1e-12)
        rest /= np.maximum(rest.sum(axis=1, keepdims=True), 1e-300)
        fitness = votes[..., PAYOFF].sum(axis=1, keepdims=True)
        # The rule decides even if it is usually wrong, so no other class may come out ahead.
        others = np.minimum(rest * (1 - fitness), 0.99 * fitness)
        return np.where(decided, fitness, others)

    def _ranker(self, votes: np.ndarray) -> Callable[[], list[float]]:
        return votes[0, :, FITNESS].tolist  # Only the deciding rule votes.

    def _rule_set(self) -> RuleSet:
        statistics = {"fitness": "prediction", "strength": "fitness", "experience": "experience"}
        rules = self._live_rules(statistics, "The first rule that matches decides.")
        fitness = rules.statistics["fitness"]
        return rules.subset(np.argsort(-fitness, kind="stable")[: np.count_nonzero(fitness > 0)])
