"""Which attributes matter, and which act together, read from the rules alone."""

from collections import Counter
from itertools import combinations

import numpy as np
import pandas as pd

from evorules.rules.points import PointRules
from evorules.rules.ruleset import RuleSet


def influence(rules: RuleSet) -> np.ndarray:
    """Each rule's share in the model.

    For points it is the standard deviation of what the rule adds over the training rows, as in
    RuleFit (Friedman and Popescu, 2008). In a population it is fitness times the rows matched.
    """
    support = rules.statistics["support"]
    if isinstance(rules, PointRules):
        shares = support / max(rules.n_rows, 1)
        weights = np.linalg.norm(rules.points, axis=1) * np.sqrt(shares * (1 - shares))
    else:
        weights = rules.statistics["fitness"] * np.maximum(support, 1)
    return weights / (weights.sum() or 1)


def attribute_importances(rules: RuleSet) -> np.ndarray:
    """Each rule's influence, shared equally among the attributes that it tests."""
    totals = np.zeros(len(rules.encoding.attributes))
    for condition, share in zip(rules.conditions, influence(rules).tolist(), strict=True):
        totals[list(condition)] += share / max(len(condition), 1)
    return totals / (totals.sum() or 1)


def attribute_pairs(rules: RuleSet) -> pd.DataFrame:
    """The attributes that share rules, with the influence of those rules, strongest first."""
    strengths: dict[tuple[int, int], float] = {}
    counts: Counter[tuple[int, int]] = Counter()
    for condition, share in zip(rules.conditions, influence(rules).tolist(), strict=True):
        for pair in combinations(sorted(condition), 2):
            strengths[pair] = strengths.get(pair, 0) + share
            counts[pair] += 1
    names = rules.encoding.names
    pairs = sorted(strengths, key=lambda pair: -strengths[pair])
    return pd.DataFrame(
        [(names[a], names[b], strengths[a, b], counts[a, b]) for a, b in pairs],
        columns=["first", "second", "strength", "n_rules"],
    )
