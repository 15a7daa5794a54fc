"""ZCS-DM's last step: put the evolved rules in order, by how they do on the training rows."""

import numpy as np

from evorules.engine.bits import words_for
from evorules.engine.matching import match_table
from evorules.engine.population import Population
from evorules.systems.accuracy import Scoring, smoothed

_MAX_CELLS = 2**25
_LEAST_ROWS = 1_000


def order_rules(
    population: Population,
    codes: np.ndarray,
    labels: np.ndarray,
    weights: np.ndarray | None,
    scoring: Scoring,
    seeder: np.random.Generator,
) -> None:
    """Place the rule that is most accurate on the rows still undecided, again and again.

    Each test of a rule adds to its smoothing, as long rules fit rows by luck more easily. A rule's
    `prediction` becomes that accuracy, capped by the one before it, or 0 if it has no place.
    """
    weights = np.ones(len(codes)) if weights is None else weights / weights.mean()
    n_rows = max(_MAX_CELLS // len(population.rules), _LEAST_ROWS)
    if len(codes) > n_rows:
        rows = seeder.choice(len(codes), n_rows, p=weights / weights.sum())
        codes, labels, weights = codes[rows], labels[rows], np.ones(n_rows)
    rules, index = population.rules, population.index
    matched = match_table(index, codes)
    right = matched & (labels[:, None] == rules["action"])
    smoothing = scoring.smoothing * np.maximum(_n_tests(population), 1)
    support, correct = (np.einsum("r,rs->s", weights, table) for table in (matched, right))
    undecided, ceiling = np.ones(len(codes), bool), 1.0
    rules["prediction"] = 0
    while True:
        evidence = np.maximum(support, 1e-6)
        accuracy = smoothed(correct / evidence, evidence, smoothing, scoring.chance)
        best = np.where(support > 1e-6, accuracy, 0).argmax()
        if support[best] <= 1e-6 or accuracy[best] < scoring.chance:
            return
        rules["prediction"][best] = ceiling = min(accuracy[best], ceiling * (1 - 1e-9))
        decided = np.flatnonzero(undecided & matched[:, best])
        undecided[decided] = False
        support -= np.einsum("r,rs->s", weights[decided], matched[decided])
        correct -= np.einsum("r,rs->s", weights[decided], right[decided])
        support[best] = 0


def _n_tests(population: Population) -> np.ndarray:
    width = len(population.index.fields)
    heads = population.index.conditions[:, : words_for(width)].astype("<i8")
    return np.unpackbits(heads.view(np.uint8), 1, width, bitorder="little").sum(axis=1)
