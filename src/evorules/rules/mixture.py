"""Compaction for rules that predict by a weighted mean."""

import numpy as np


def best_few(
    weights: np.ndarray,
    misses: np.ndarray,
    unmatched: np.ndarray,
    importance: np.ndarray,
    limit: int,
) -> list[int]:
    """Add, one at a time, the rule that most lowers the squared error of the mixture.

    `weights` is [rule, row], with 0 where a rule does not match, and `misses` each rule's error
    there. `unmatched` is each row's error while no chosen rule matches it.
    """
    rule_of, row_of = np.nonzero(weights)
    weight, miss = weights[rule_of, row_of], misses[rule_of, row_of]
    totals, weighted = np.zeros((2, len(unmatched)))
    losses = importance * unmatched**2
    chosen: list[int] = []
    for _ in range(min(limit, len(weights))):
        mixed = (weighted[row_of] + weight * miss) / (totals[row_of] + weight)
        trial = importance[row_of] * mixed**2
        gains = np.bincount(rule_of, losses[row_of] - trial, len(weights))
        gains[chosen] = -np.inf
        best = int(gains.argmax())
        if chosen and not gains[best] > 0:
            break
        chosen.append(best)
        own = rule_of == best
        rows = row_of[own]
        totals[rows] += weight[own]
        weighted[rows] += weight[own] * miss[own]
        losses[rows] = trial[own]
    return chosen
