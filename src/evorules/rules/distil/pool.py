"""The pool: the best rules of a short run of UCS, from which the search draws its starts."""

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition
from evorules.engine.genetics import NicheGA
from evorules.engine.packing import unpack
from evorules.engine.population import live_slots, new_population
from evorules.engine.random import new_generator
from evorules.engine.variation import CROSSOVER_NAMES, Variation
from evorules.engine.votes import new_votes, new_workspace
from evorules.systems import accuracy, ucs
from evorules.systems.lessons import Lessons, Shuffler, steps_per_slice

POOL_SIZE = 200
_THETA_DEL, _DELTA = 20, 0.1


def evolve_pool(
    codes: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None,
    encoding: Encoding,
    *,
    n_steps: int,
    capacity: int,
    max_conditions: int,
    rng: np.random.Generator,
) -> list[Condition]:
    if n_steps == 0:
        return []
    n_classes, width = int(labels.max()) + 1, codes.shape[1]
    population = new_population(
        encoding, n_classes, capacity, new_generator(rng), accuracy.MEMORY_SIZE
    )
    population.census.theta_del, population.census.delta = _THETA_DEL, _DELTA
    system = ucs.UCS(
        accuracy.Scoring(
            smoothing=10.0, chance=1 / n_classes, n_rows=float(len(codes)), forgetting=0.0
        ),
        nu=10.0,
        accuracy_threshold=0.99,
        theta_sub=20,
        fitness_sharing=False,
        alpha=0.1,
        beta=0.2,
        ga=NicheGA(theta_ga=25.0, tournament_size=0.4, subsumption=True),
        variation=Variation(
            p_wildcard=max(1 - 3 / width, 0.5),
            spread=1.0,
            crossover=CROSSOVER_NAMES.index("uniform"),
            crossover_rate=0.8,
            mutation_rate=min(1 / width, 0.1),
            free_mutation=False,
            max_conditions=min(max_conditions, width),
        ),
    )
    work, shuffler = new_workspace(population), Shuffler(len(codes), weights, rng)
    while steps_left := n_steps - int(population.census.time):
        order = shuffler.deal(min(steps_left, steps_per_slice(population)))
        lessons = Lessons(codes, labels, order, new_votes(population, 0))
        ucs.learn(population, work, system, None, lessons)

    slots = live_slots(population)
    rules = population.rules[slots]
    # Accuracy above the class's share, in standard errors.
    shares = np.bincount(labels, weights) / (len(labels) if weights is None else weights.sum())
    evidence = np.minimum(rules["experience"], len(codes))
    merit = (rules["prediction"] - shares[rules["action"]]) * np.sqrt(evidence)
    best = slots[np.argsort(-merit, kind="stable")[:POOL_SIZE]]
    return unpack(population.index.conditions[best], encoding)
