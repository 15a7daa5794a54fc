"""XCS as a scikit-learn classifier."""

from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from evorules.engine.population import Population, new_population
from evorules.engine.random import new_generator
from evorules.engine.votes import FITNESS, PAYOFF, new_workspace
from evorules.errors import InputError
from evorules.estimators.base import TrainingSet
from evorules.estimators.evolving import Teacher
from evorules.estimators.initial import distinct, first_rules
from evorules.estimators.population_classifier import PopulationClassifier, most_useful_first
from evorules.parameters import choice, probability, real, whole
from evorules.rules.ruleset import RuleSet
from evorules.systems import settings, xcs
from evorules.systems.defaults import XCSParameters
from evorules.systems.seeding import populate

_STATISTICS = ("prediction", "error", "fitness", "numerosity", "experience", "niche_size")


@dataclass(repr=False, eq=False)
class XCSClassifier(XCSParameters, PopulationClassifier):
    """XCS, the accuracy-based classifier system, with the one-, two- or n-step update.

    It tries a class for each row and is told only the reward. Rules that predict their reward
    accurately breed, so the population maps both the right answers and the wrong ones.
    See Butz and Wilson (2002), and Razeghi-Jahromi, Nazmi and Homaifar for the two-step update.

    Parameters
    ----------
    population_size : N, the most copies of rules. None follows the data, as it does below.
    n_steps : Learning steps, of one row each.
    n_condensation_steps : Further steps without crossover or mutation, which shrink the population.
    beta : β, the learning rate.
    eta : η. 1 is classic XCS, and a number below 1 the two-step update, which needs β > 1 − η.
        A sequence of n − 1 numbers is the n-step update.
    mam : Whether a young rule's estimates are plain means (MAM).
    error_first : Whether the error is measured against the prediction before its update.
    epsilon_0, alpha, nu : ε₀, α and ν. Accuracy is 1 below the error ε₀, else α(ε/ε₀)^−ν.
    p_wildcard : P#, the chance that covering ignores an attribute.
    spread : s₀, how far a new interval may reach on each side, as a share of the column's bins.
    max_conditions : The most attributes that a rule may test.
    covering : "all_actions" covers each class that no matching rule has. "label" covers only if
        nothing matches, with the true class, as the two-step paper does.
    initial_prediction, initial_error, initial_fitness : p, ε and F of a covering rule.
    theta_ga : θGA, the steps that a niche waits between runs of the genetic algorithm.
    selection, tournament_size : "tournament", with the share τ of the niche, or "roulette".
    crossover, crossover_rate : "uniform", "two_point" or "one_point", with the chance χ.
    mutation, mutation_rate : "niche" keeps the row matched and "free" need not; μ is per attribute.
    ga_subsumption, action_set_subsumption, theta_sub : The two subsumptions, and θsub.
    theta_del, delta : θdel and δ. After θdel updates, fitness below δ of the mean hastens deletion.
    reward : R for the right class, with 0 for a wrong one; or a matrix [true class, chosen class]
        in the order of `classes_`.
    reward_noise : The standard deviation of normal noise added to each reward.
    init, n_clusters, cluster_generality, rules_per_cluster : As in `ZCSDMClassifier`.
    curve_interval, curve_window : The steps between points of `learning_curve_`, and how many
        steps before each point are scored.
    class_weight : None, "balanced" or a dict. Rows are drawn in proportion to their weights.
    categorical_features : Nominal columns that hold numbers: names, positions, a mask or "all".
    max_bins : The most bins of a numeric column.
    n_jobs : Threads for predicting many rows, or -1 for every core. Results do not depend on it.
    random_state : The seed.

    Examples
    --------
    >>> from evorules import XCSClassifier, read_table
    >>> X, y = read_table("builtin:mux6")
    >>> model = XCSClassifier(population_size=400, n_steps=10_000, random_state=0).fit(X, y)
    >>> model.score(X, y)
    1.0
    """

    _: KW_ONLY
    n_steps: int | None = None
    n_condensation_steps: int = 0
    beta: float = 0.2
    error_first: bool = True
    spread: float = 1.0
    covering: str = "all_actions"
    initial_prediction: float = 0.01
    initial_error: float = 0.01
    initial_fitness: float = 0.01
    theta_ga: float = 25
    action_set_subsumption: bool = False
    reward: Any = 1000
    reward_noise: float = 0.0

    def _new_population(self, data: TrainingSet, seeder: np.random.Generator) -> Population:
        capacity = settings.table_capacity_of(self, data.codes, self._n_actions)
        system, rng = self._system(), new_generator(seeder)
        start = [system.initial_prediction, system.initial_error, system.initial_fitness]
        memory = np.repeat(start, len(system.rates.history_weights))
        population = new_population(self.encoding_, self._n_actions, capacity, rng, len(memory))
        rules = distinct(*first_rules(self, population, data, system.variation, seeder))
        populate(population, *rules, dict(zip(_STATISTICS[:3], start, strict=True), memory=memory))
        return population

    def _phases(self, data: TrainingSet) -> list[tuple[Teacher, int]]:
        # A step tries one class, so more classes need more steps.
        n_steps = settings.table_steps_of(self, data.codes, 100_000 * (self._n_actions / 2) ** 0.5)
        phases = [(self._teacher(), n_steps)]
        if n_condensing := whole("n_condensation_steps", self.n_condensation_steps):
            phases.append((self._teacher(condensing=True), n_condensing))
        return phases

    def _system(self, condensing: bool = False) -> xcs.XCS:
        variation = settings.table_variation_of(self, self.n_features_in_)
        if condensing:
            variation = variation._replace(crossover_rate=0.0, mutation_rate=0.0)
        return settings.xcs_of(self, variation, tolerance=0.01 * (np.ptp(self._rewards()) or 1))

    def _teacher(self, condensing: bool = False) -> Teacher:
        population, system = self.population_, self._system(condensing)
        settings.check_structure(self, population, xcs.memory_size(system.rates))
        settings.set_deletion(population, self.theta_del, probability("delta", self.delta))
        task = xcs.Task(
            self._rewards(),
            real("reward_noise", self.reward_noise, 0, 1e100),
            choice("covering", self.covering, ("all_actions", "label")) == "label",
        )
        return partial(xcs.learn, population, new_workspace(population), system, task)

    def _rewards(self) -> np.ndarray:
        """[true class, chosen class]"""
        n_classes = len(self.classes_)
        if np.isscalar(self.reward):
            return real("reward", self.reward, 0, 1e100, above=True) * np.eye(n_classes)
        cells = np.array(self.reward, dtype=object)
        if cells.shape != (n_classes, n_classes):
            raise InputError(
                f"reward must be one number or a {n_classes} by {n_classes} matrix, with a row for "
                f"each true class of {self.classes_.tolist()}, not of shape {cells.shape}."
            )
        return np.reshape([real("reward", r, -1e100, 1e100) for r in cells.flat], cells.shape)

    def _prediction_array(self, votes: np.ndarray) -> np.ndarray:
        """The payoff expected of each class. One that no rule speaks for gets its mean reward."""
        expected = np.tile(self.class_prior_ @ self._rewards(), (len(votes), 1))
        fitness = votes[..., FITNESS]
        return np.divide(votes[..., PAYOFF], fitness, out=expected, where=fitness > 0)

    def _unspoken_scores(self) -> np.ndarray:
        return self.class_prior_ @ self._rewards()

    def _class_scores(self, votes: np.ndarray) -> np.ndarray:
        return np.maximum(self._prediction_array(votes) - min(self._rewards().min(), 0), 0)

    def _ranker(self, votes: np.ndarray) -> Callable[[], list[float]]:
        row, least = votes[0], min(float(self._rewards().min()), 0)

        def rank() -> list[float]:
            scores = [max(pay / fitness - least, 0) for fitness, pay in row.tolist() if fitness]
            return scores if len(scores) == len(row) else []

        return rank

    def _errors(
        self, votes: np.ndarray, probabilities: np.ndarray, chosen: np.ndarray, targets: np.ndarray
    ) -> np.ndarray:
        """XCS's system error, as a share of the range of rewards."""
        rewards = self._rewards()
        expected = self._prediction_array(votes)[np.arange(len(chosen)), chosen]
        return np.abs(expected - rewards[targets, chosen]) / (np.ptp(rewards) or 1)

    def _rule_set(self) -> RuleSet:
        rules = self._live_rules(
            {name: name for name in _STATISTICS},
            "Each class gets the mean prediction of its matching rules, weighted by fitness. "
            "The highest wins.",
            shown=("prediction", "fitness"),
        )
        mean_rewards = dict(
            zip(self.classes_.tolist(), self.class_prior_ @ self._rewards(), strict=True)
        )
        unaided = np.array([mean_rewards[outcome] for outcome in rules.outcomes])
        return most_useful_first(
            replace(rules, opposed=rules.statistics["prediction"] < unaided / 2)
        )
