"""Slow, obvious versions of the engine's operators, and ways to run the real ones compiled."""

from functools import cache

import numpy as np
from hypothesis import strategies as st

from evorules import jit
from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN, Attribute
from evorules.data.encoding import Encoding
from evorules.engine.packing import pack
from evorules.engine.population import new_population
from evorules.engine.random import new_generator
from evorules.systems.seeding import populate

compiled = cache(jit.compiled)


def seeded(seed=0):
    return new_generator(np.random.default_rng(seed))


def number(name, n_bins, has_missing=False):
    return Attribute(name, "number", has_missing, np.arange(n_bins - 1) + 0.5)


def category(name, n_values, has_missing=False):
    return Attribute(name, "category", has_missing, categories=tuple(range(n_values)))


def bits(width):
    return Encoding(number(f"x{place}", 2) for place in range(width))


# Fields that cross word boundaries, span several words, and have no choice to offer.
MIXED = Encoding(
    [number("a", 2), number("b", 40, True), category("c", 150), category("d", 3, True),
     number("e", 1), category("f", 1, True), number("g", 70), category("h", 0, True)]
)  # fmt: skip


def random_row(encoding, rng, unseen=False):
    choices = [
        [*range(FIRST_VALUE, attribute.n_codes)]
        + [MISSING] * (attribute.has_missing or unseen)
        + [UNSEEN] * (unseen and not attribute.ordered)
        for attribute in encoding.attributes
    ]
    return np.array([rng.choice(codes) for codes in choices], np.uint16)


def random_condition(encoding, rng, share=0.4):
    condition = {}
    for index, attribute in enumerate(encoding.attributes):
        if attribute.ordered:
            low, high = np.sort(rng.integers(FIRST_VALUE, attribute.n_codes + 1, 2)).tolist()
            mask = (1 << high) - (1 << low) | int(rng.integers(2)) << MISSING
        else:
            mask = sum(1 << code for code in range(attribute.n_codes) if rng.random() < 0.7)
        if rng.random() < share and mask != attribute.all_codes:
            condition[index] = mask
    return condition


generators = st.integers(0, 2**32).map(np.random.default_rng)


def matches(condition, row):
    return all(mask >> int(row[attribute]) & 1 for attribute, mask in condition.items())


def population_of(conditions, encoding, capacity=None, actions=None, n_actions=2, **statistics):
    capacity = capacity or int(np.sum(statistics.get("numerosity", len(conditions))))
    population = new_population(encoding, n_actions, capacity, seeded())
    actions = np.zeros(len(conditions), int) if actions is None else actions
    populate(population, pack(conditions, encoding), actions, statistics)
    return population


def deletion_votes(rules, theta_del, delta):
    mean = rules["fitness"].sum() / rules["numerosity"].sum()
    votes = []
    for rule in rules:
        vote, own = rule.niche_size * rule.numerosity, rule.fitness / rule.numerosity
        votes.append(
            vote * mean / own if rule.experience >= theta_del and own < delta * mean else vote
        )
    return np.array(votes)


def tournament(fitness, numerosity, size, rng):
    copies = np.repeat(np.arange(len(fitness)), numerosity)
    while not len(entrants := rng.permutation(copies[rng.random(len(copies)) < size])):
        pass
    return max(entrants, key=lambda rule: fitness[rule] / numerosity[rule])


def xcs_update(rules, payoff, beta, mam, error_first, epsilon_0=10, alpha=0.1, nu=5):
    """The update of an action set in Butz and Wilson (2002). Rules are dicts."""
    size = sum(rule["numerosity"] for rule in rules)
    for rule in rules:
        rule["experience"] += 1
        rate = max(beta, 1 / rule["experience"]) if mam else beta
        before = rule["prediction"]
        rule["prediction"] += rate * (payoff - before)
        miss = abs(payoff - (before if error_first else rule["prediction"]))
        rule["error"] += rate * (miss - rule["error"])
        rule["niche_size"] += rate * (size - rule["niche_size"])
    accuracies = [
        rule["numerosity"]
        * (1 if rule["error"] < epsilon_0 else alpha * (rule["error"] / epsilon_0) ** -nu)
        for rule in rules
    ]
    for rule, accuracy in zip(rules, accuracies, strict=True):
        rule["fitness"] += beta * (accuracy / sum(accuracies) - rule["fitness"])
