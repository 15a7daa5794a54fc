"""What an auditor asks of a set of rules: which are idle, repeated or at odds, and what is left."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from evorules.errors import InputError
from evorules.rules.firing import match_batches
from evorules.rules.points import PointRules
from evorules.rules.ruleset import RuleSet

# The report holds a count for each pair of rules.
MAX_RULES = 10_000
_EXAMPLES = 5


@dataclass(frozen=True, eq=False, repr=False)
class Consistency:
    """Rules are numbered from 1, as they print. Rows are named by the table's index."""

    rules: RuleSet
    n_rows: int
    subsumed: pd.DataFrame
    """Each `rule` that says the same as a more general one, `by`."""
    never_fire: list[int]
    contradictions: pd.DataFrame
    """A `rule` and an `other` that disagree, and the `n_rows` on which both fire; most first."""
    uncovered_rows: pd.Index

    def to_data(self) -> dict[str, Any]:
        return {
            "n_rules": len(self.rules),
            "n_rows": self.n_rows,
            "subsumed": self.subsumed.to_dict("records"),
            "never_fire": self.never_fire,
            "contradictions": self.contradictions.to_dict("records"),
            "uncovered_rows": self.uncovered_rows.tolist(),
        }

    def __repr__(self) -> str:
        def rule(number: int) -> str:
            return f"{number}: {self.rules.rule_text(number - 1)}"

        subsumed = self.subsumed.head(_EXAMPLES).itertuples(index=False)
        contradictions = self.contradictions.head(_EXAMPLES).itertuples(index=False)
        uncovered = ", ".join(map(str, self.uncovered_rows[:_EXAMPLES]))
        lines = [
            f"{len(self.rules):,} rules, checked on {self.n_rows:,} rows",
            f"Rules that a more general one subsumes: {len(self.subsumed):,}",
            *(f"  {rule(number)}\n    by {rule(by)}" for number, by in subsumed),
            f"Rules that never fire: {len(self.never_fire):,}",
            *(f"  {rule(number)}" for number in self.never_fire[:_EXAMPLES]),
            f"Pairs of rules that fire together and disagree: {len(self.contradictions):,}",
            *(f"  {rule(a)}\n    on {n:,} rows, against {rule(b)}" for a, b, n in contradictions),
            f"Rows that no rule covers: {len(self.uncovered_rows):,}",
            *([f"  such as {uncovered}"] if uncovered else []),
        ]
        return "\n".join(lines)


def check_consistency(rules: RuleSet, codes: np.ndarray, row_names: pd.Index) -> Consistency:
    if len(rules) > MAX_RULES:
        raise InputError(
            f"A consistency report takes up to {MAX_RULES:,} rules, not {len(rules):,}. "
            "Compact the model first."
        )
    together, is_covered = np.zeros((len(rules), len(rules))), np.empty(len(codes), np.bool_)
    for rows, matched in match_batches(rules.index, codes):
        is_covered[rows] = matched.any(axis=1)
        ones = matched.astype(np.float32)
        together += ones.T @ ones

    outcomes, opposed = _stances(rules)
    same_outcome = outcomes[:, None] == outcomes
    # Rules against two different classes can both be right.
    disagree = np.where(same_outcome, opposed[:, None] != opposed, ~opposed[:, None] & ~opposed)
    first, second = np.triu(disagree & (together > 0)).nonzero()
    pairs = {"rule": first + 1, "other": second + 1, "n_rows": together[first, second].astype(int)}
    contradictions = pd.DataFrame(pairs).sort_values("n_rows", ascending=False, kind="stable")
    return Consistency(
        rules,
        len(codes),
        _subsumed(rules.index.conditions, same_outcome & (opposed[:, None] == opposed)),
        (np.flatnonzero(together.diagonal() == 0) + 1).tolist(),
        contradictions.reset_index(drop=True),
        row_names[~is_covered],
    )


def _stances(rules: RuleSet) -> tuple[np.ndarray, np.ndarray]:
    """For each rule, a number for its outcome, and whether it speaks against that."""
    outcomes = np.zeros(len(rules), np.int64)
    if isinstance(rules, PointRules) and rules.is_numeric:
        return outcomes, rules.points[:, 0] < 0
    # Local models of a number are averaged, so they are never said to disagree.
    if "precision" in rules.statistics:
        outcomes = pd.factorize(pd.Series(list(rules.outcomes), dtype=object))[0]
    return outcomes, rules.opposed if len(rules.opposed) else np.zeros(len(rules), np.bool_)


def _subsumed(packed: np.ndarray, agree: np.ndarray) -> pd.DataFrame:
    found = []
    for rule, rejected in enumerate(packed):
        allies = agree[rule].nonzero()[0]
        wider = allies[~(packed[allies] & ~rejected).any(axis=1)]
        # Of two equal conditions, the first subsumes the second.
        wider = wider[(wider < rule) | (packed[wider] != rejected).any(axis=1)]
        found += [(rule + 1, by + 1) for by in wider[:1].tolist()]
    return pd.DataFrame(found, columns=["rule", "by"], dtype=np.int64)
