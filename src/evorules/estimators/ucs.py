"""UCS as a scikit-learn classifier."""

import math
from collections.abc import Callable
from dataclasses import KW_ONLY, dataclass
from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np

from evorules.engine.population import Population, new_population
from evorules.engine.random import new_generator
from evorules.engine.variation import Variation
from evorules.engine.votes import FITNESS, PAYOFF, new_workspace
from evorules.errors import InputError
from evorules.estimators.base import TrainingSet
from evorules.estimators.evolving import Teacher
from evorules.estimators.initial import distinct, first_rules
from evorules.estimators.population_classifier import PopulationClassifier, most_useful_first
from evorules.parameters import choice, flag, probability, real, whole
from evorules.rules.ruleset import RuleSet
from evorules.systems import accuracy, settings, ucs
from evorules.systems.defaults import NicheParameters
from evorules.systems.guidance import Guide, running_weights_of
from evorules.systems.relief import relief_scores
from evorules.systems.seeding import populate

_MAX_TRACKED_CELLS = 2**29
_VOTES = ("numerosity", "fitness")
# What None stands for, in `fit` and in a stream. A stream sees each row once and may drift, and
# shared fitness follows a moving boundary within a few rows.
_USUAL: dict[str, tuple[Any, Any]] = {
    "vote": ("numerosity", "fitness"),
    "fitness_sharing": (False, True),
    "forgetting": (0.0, 0.1),
    "nu": (20, 10),
    "theta_ga": (25, 7),
    "spread": (1.5, 0.5),
    "change_rate": (0.7, 0.5),
    "mutation_rate": (None, 0.15),
}


@dataclass(repr=False, eq=False)
class UCSClassifier(NicheParameters, PopulationClassifier):
    """UCS, the supervised accuracy-based classifier system, with ExSTraCS's aids for wide data.

    It is told each row's class, so it keeps only rules that are right, and they vote.
    See Bernadó-Mansilla and Garrell (2003), and Urbanowicz and Moore (2015).
    Parameters that are not listed here are as in `XCSClassifier`.

    Where these are None, `fit` takes vote="numerosity", fitness_sharing=False, forgetting=0,
    nu=20, theta_ga=25, spread=1.5 and change_rate=0.7. A stream takes "fitness", True, 0.1, 10, 7,
    0.5 and 0.5, and mutation_rate=0.15; one that goes on from `fit` keeps its vote and sharing.

    Parameters
    ----------
    nu : ν. Fitness is accuracy^ν.
    vote : "numerosity" weighs a rule by its copies times its accuracy; "fitness" is classic UCS.
    smoothing : Imaginary rows at chance level in each rule's accuracy, so that a rule cannot
        shine by fitting a handful. 0 is classic UCS.
    forgetting : The least weight of a rule's newest outcome. Above 0, accuracy follows drift.
    accuracy_threshold : acc₀, the accuracy that a rule needs to subsume others.
    fitness_sharing, alpha : Whether the rules of a correct set share fitness, and α for that.
    beta : β, the rate of niche size and of shared fitness.
    max_conditions : The most attributes that a rule may test. None follows the number of rows.
    attribute_scores : What guides covering and mutation: "relief" for MultiSURF, or a score for
        each column (a sequence, or a dict by name). None uses the operators of XCS, with
        `p_wildcard`, `mutation` and `mutation_rate`.
    change_rate : With scores, the chance of each further added, dropped or adjusted test.
    attribute_tracking : Whether `fit` records which attributes serve each row, and feeds that back.

    Attributes
    ----------
    attribute_scores_ : The scores that were used, or None.
    attribute_tracking_ : [row, attribute], for the rows of `fit` that have weight. It describes
        single rows, so model files leave it out.

    Examples
    --------
    >>> from evorules import UCSClassifier, read_table
    >>> X, y = read_table("builtin:mux11")
    >>> UCSClassifier(random_state=0).fit(X, y).score(X, y)
    1.0
    """

    _: KW_ONLY
    n_steps: int | None = None
    nu: float | None = None
    vote: str | None = None
    smoothing: float = 1.5
    forgetting: float | None = None
    accuracy_threshold: float = 0.99
    fitness_sharing: bool | None = None
    alpha: float = 0.1
    beta: float = 0.2
    attribute_scores: Any = "relief"
    change_rate: float | None = None
    attribute_tracking: bool = False
    spread: float | None = None
    theta_ga: float | None = None
    selection: str = "roulette"
    ga_subsumption: bool = False

    def _new_population(self, data: TrainingSet, seeder: np.random.Generator) -> Population:
        capacity = settings.table_capacity_of(self, data.codes, self._n_actions)
        population = new_population(
            self.encoding_, self._n_actions, capacity, new_generator(seeder), accuracy.MEMORY_SIZE
        )
        self.attribute_scores_ = self._scores(data, seeder)
        # More tests than it takes to single out a row could only learn rows by heart.
        self.specificity_limit_ = max(math.ceil(math.log2(len(data.codes))), 6)
        rules = distinct(*first_rules(self, population, data, self._variation(), seeder))
        populate(population, *rules, {"fitness": ucs.INITIAL_FITNESS})
        return population

    def _scores(self, data: TrainingSet, seeder: np.random.Generator) -> np.ndarray | None:
        given, names = self.attribute_scores, self.encoding_.names
        if given is None:
            return None
        if isinstance(given, str) and given == "relief":
            return relief_scores(data.codes, data.targets, self.encoding_, seeder)
        if hasattr(given, "keys") and set(given.keys()) <= set(names):
            given = [given.get(name, 0) for name in names]
        return _checked_scores(given, len(names))

    def _settled(self, in_stream: bool) -> SimpleNamespace:
        """The parameters, with the usual value for each None."""
        usual = {name: values[in_stream] for name, values in _USUAL.items()}
        if in_stream and (census := self.population_.census)["time"]:
            usual["fitness_sharing"] = census["shares_fitness"]
            usual["vote"] = "numerosity" if census["votes_by_copies"] else "fitness"
        given = {name: settings.given_or(getattr(self, name), usual[name]) for name in usual}
        return SimpleNamespace(**vars(self) | given)

    def _variation(self, in_stream: bool = False) -> Variation:
        given = self._settled(in_stream)
        return settings.table_variation_of(given, self.n_features_in_, self.specificity_limit_)

    def _phases(self, data: TrainingSet) -> list[tuple[Teacher, int]]:
        n_steps = settings.table_steps_of(self, data.codes, 100_000)
        tracking = None
        if flag("attribute_tracking", self.attribute_tracking):
            if data.codes.size > _MAX_TRACKED_CELLS:
                raise InputError(
                    f"attribute_tracking takes tables of up to {_MAX_TRACKED_CELLS:,} cells, "
                    f"not {data.codes.size:,}."
                )
            tracking = np.zeros((len(data.codes), self.n_features_in_ + 1), np.float32)
            self.attribute_tracking_ = tracking[:, :-1]
        return [(self._teacher(len(data.codes), tracking, n_steps), n_steps)]

    def _teacher(
        self, n_rows: float = accuracy.ENDLESS, tracking: np.ndarray | None = None, n_steps: int = 0
    ) -> Teacher:
        population, scores = self.population_, self.attribute_scores_
        given = self._settled(in_stream := n_rows == accuracy.ENDLESS)
        guide = Guide(
            np.empty(0) if scores is None else running_weights_of(scores),
            real("change_rate", given.change_rate, 0, 0.95),
            np.empty((0, 0), np.float32) if tracking is None else tracking,
            float(n_steps),
        )
        system = ucs.UCS(
            settings.scoring_of(given, self._n_actions, n_rows),
            real("nu", given.nu, 0, 100),
            real("accuracy_threshold", self.accuracy_threshold, 0.1, 1),
            whole("theta_sub", self.theta_sub),
            flag("fitness_sharing", given.fitness_sharing),
            real("alpha", self.alpha, 0, 1, above=True),
            real("beta", self.beta, 0, 1, above=True),
            settings.niche_ga_of(given),
            self._variation(in_stream),
        )
        settings.check_structure(self, population, accuracy.MEMORY_SIZE)
        settings.set_deletion(population, self.theta_del, probability("delta", self.delta))
        population.census.shares_fitness = system.fitness_sharing
        population.census.votes_by_copies = choice("vote", given.vote, _VOTES) == "numerosity"
        return partial(ucs.learn, population, new_workspace(population), system, guide)

    def _class_scores(self, votes: np.ndarray) -> np.ndarray:
        return votes[..., PAYOFF if "accuracy" in self._vote_factors() else FITNESS]

    def _ranker(self, votes: np.ndarray) -> Callable[[], list[float]]:
        return self._class_scores(votes)[0].tolist  # The scores are a view of the votes.

    def _vote_factors(self) -> tuple[str, ...]:
        census = self.population_.census
        if census["votes_by_copies"]:
            return "numerosity", "accuracy"
        return ("fitness", "accuracy") if census["shares_fitness"] else ("fitness",)

    def _rule_set(self) -> RuleSet:
        statistics = {"accuracy": "prediction"} | {
            name: name for name in ("fitness", "numerosity", "experience", "niche_size")
        }
        shown = self._vote_factors()
        preamble = (
            f"Each matching rule adds its {' times '.join(shown)} to its class. The highest wins."
        )
        return most_useful_first(self._live_rules(statistics, preamble, shown))

    def export_state(self) -> dict[str, Any]:
        state, scores = super().export_state(), self.attribute_scores_
        return state | {
            "attribute_scores": None if scores is None else scores.tolist(),
            "specificity_limit": self.specificity_limit_,
        }

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        scores = state["attribute_scores"]
        self.attribute_scores_ = (
            None if scores is None else _checked_scores(scores, self.n_features_in_)
        )
        self.specificity_limit_ = whole("specificity_limit", state["specificity_limit"], 1)


def _checked_scores(scores: Any, width: int) -> np.ndarray:
    if np.shape(scores) != (width,):
        raise InputError(
            f"attribute_scores must be 'relief', None, {width} numbers, or a dict of the columns' "
            f"names, not {scores!r:.80}."
        )
    return np.array([real("attribute_scores", score) for score in scores])
