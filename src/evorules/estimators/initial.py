"""The `init` parameter of XCS, UCS and ZCS-DM: which rules a population starts with."""

from typing import Any

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.packing import pack
from evorules.engine.population import Population
from evorules.engine.variation import Variation
from evorules.errors import InputError
from evorules.estimators.base import TrainingSet
from evorules.parameters import probability, whole
from evorules.rules.parse import WrittenRule, condition_of, parse_rules
from evorules.rules.ruleset import RuleSet
from evorules.systems.clusters import find_clusters, rules_from
from evorules.systems.seeding import random_rules

METHODS = ("empty", "random", "cluster", "focused_cluster")


def written_rules(init: Any, encoding: Encoding) -> list[WrittenRule] | None:
    """The user's own rules, or None if `init` names a method."""
    if isinstance(init, str) and init in METHODS:
        return None
    text = "\n".join(map(str, init)) if isinstance(init, list | tuple | RuleSet) else init
    if not isinstance(text, str) or "IF" not in text.upper():
        raise InputError(
            f"init must be one of {', '.join(map(repr, METHODS))}, or rules as text, not {init!r}."
        )
    return parse_rules(text, encoding)


def first_rules(
    model: Any,
    population: Population,
    data: TrainingSet,
    variation: Variation,
    seeder: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Packed conditions and classes. Random rules fill the places that clusters leave."""
    encoding, capacity = model.encoding_, int(population.census.capacity)
    n_clusters = whole("n_clusters", model.n_clusters, 1)
    generality = probability("cluster_generality", model.cluster_generality)
    per_cluster = whole("rules_per_cluster", model.rules_per_cluster, 1)
    if (written := written_rules(model.init, encoding)) is not None:
        if len(written) > capacity:
            raise InputError(f"init has {len(written)} rules, but population_size is {capacity}.")
        conditions = [condition_of(rule, encoding) for rule in written]
        labels = [_place_of(rule.outcome, model.classes_) for rule in written]
    elif model.init == "random":
        return random_rules(population, capacity, variation)
    elif model.init == "empty":
        return population.index.conditions[:0], np.empty(0, np.int64)
    else:
        clusters = find_clusters(data.codes, data.targets, encoding, n_clusters, seeder)
        focused = model.init == "focused_cluster"
        count = min(len(clusters) * per_cluster, capacity)
        conditions, labels = rules_from(clusters, count, generality, focused, encoding, seeder)
    limit = variation.max_conditions
    for number, condition in enumerate(conditions):
        if len(condition) > limit:
            if written is not None:
                raise InputError(
                    f"Rule {number + 1} of init has over max_conditions={limit} tests."
                )
            kept = np.sort(seeder.choice(list(condition), limit, replace=False)).tolist()
            conditions[number] = {attribute: condition[attribute] for attribute in kept}
    packed, actions = pack(conditions, encoding), np.array(labels, np.int64)
    if written is None:
        more = random_rules(population, capacity - len(packed), variation)
        return np.concatenate([packed, more[0]]), np.concatenate([actions, more[1]])
    return packed, actions


def distinct(packed: np.ndarray, actions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without repeats, for the systems that count copies."""
    keys = zip(map(bytes, packed), actions.tolist(), strict=True)
    kept = list({key: place for place, key in enumerate(keys)}.values())
    return packed[kept], actions[kept]


def _place_of(outcome: str, classes: np.ndarray) -> int:
    names = [str(label) for label in classes.tolist()]
    if outcome not in names:
        raise InputError(f"A rule of init concludes {outcome!r}, but the classes are {names}.")
    return names.index(outcome)
