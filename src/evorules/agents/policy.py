"""An agent's policy as a short decision list, drawn from its population.

A population holds the value of every action, good or bad, in thousands of overlapping rules. The
list keeps a few that account for the choices that the agent made in some greedy episodes.
"""

import numpy as np

from evorules.agents.interface import Interface
from evorules.engine.conditions import Condition, fields_of
from evorules.engine.matching import count_support
from evorules.engine.packing import pack, unpack
from evorules.engine.population import Population
from evorules.rules.ruleset import RuleSet

_MOST_STEPS = 20_000
_CANDIDATES = 30
# A step that a rule gets wrong is lost for good, while one that it misses can be had by the next.
_COST_OF_A_MISTAKE = 8


def distil_policy(
    interface: Interface,
    population: Population,
    rows: np.ndarray,
    actions: np.ndarray,
    max_rules: int,
) -> RuleSet:
    """`rows` and `actions` are the steps to account for."""
    stride = -(-len(rows) // _MOST_STEPS)
    rows, actions = rows[::stride], actions[::stride]
    # The agent's choices for one row differ only where they tie, so any one stands for all.
    _, firsts, kinds = np.unique(rows, axis=0, return_index=True, return_inverse=True)
    kinds = kinds.ravel()
    actions = actions[firsts][kinds]
    n_steps = len(rows)
    conditions: list[Condition] = []
    outcomes, counts = [], []
    while len(conditions) < max_rules and len(np.unique(actions)) > 1:
        condition, action = _next_rule(interface, population, rows, actions, kinds)
        is_matched = ~_failures(condition, rows, interface).any(axis=0)
        if not 0 < is_matched.sum() < len(rows):
            break
        conditions.append(condition)
        outcomes.append(interface.action_text(action))
        counts.append((is_matched.sum(), (actions[is_matched] == action).sum()))
        rows, actions, kinds = rows[~is_matched], actions[~is_matched], kinds[~is_matched]
    support, right = np.array(counts, np.int64).reshape(-1, 2).T
    n_right = right.sum() + np.bincount(actions).max()
    return Policy(
        interface.encoding,
        conditions,
        outcomes,
        {"support": support, "precision": right / support},
        f"The first rule that matches acts. This list makes the agent's choice in {n_right:,} of "
        f"{n_steps:,} greedy steps.",
        interface.action_text(int(np.bincount(actions).argmax())),
    )


class Policy(RuleSet):
    def remark(self, number: int) -> str:
        support, precision = (self.statistics[name][number] for name in ("support", "precision"))
        n_wrong = round(support * (1 - precision))
        steps = f"{support:,} step{'' if support == 1 else 's'}"
        return f"{steps}, in {n_wrong:,} of which the agent differs" if n_wrong else steps


def _next_rule(
    interface: Interface,
    population: Population,
    rows: np.ndarray,
    actions: np.ndarray,
    kinds: np.ndarray,
) -> tuple[Condition, int]:
    """The best of the population's rules for the steps that are left, once each is tidied.

    Steps with the same row have the same number in `kinds`.
    """
    advocated = population.rules["action"]
    support, right = count_support(population.index, rows, actions, advocated).T
    gains = np.where(right > 0, right - _COST_OF_A_MISTAKE * (support - right), -np.inf)
    slots = np.argsort(-gains, kind="stable")[:_CANDIDATES]
    conditions = unpack(population.index.conditions[slots], interface.encoding)
    candidates = [*zip(conditions, advocated[slots].tolist(), strict=True)]
    # A choice can come of many rules together, so the commonest step also stands for itself.
    commonest = (kinds == np.bincount(kinds).argmax()).argmax()
    exact = {attribute: 1 << code for attribute, code in enumerate(rows[commonest].tolist())}
    candidates.append((exact, int(actions[commonest])))
    pruned = [
        (*_pruned(each, _failures(each, rows, interface), actions == action), action)
        for each, action in candidates
    ]
    _, condition, action = max(pruned, key=lambda rule: (rule[0], -len(rule[1])))
    return condition, action


def _pruned(
    condition: Condition, fails: np.ndarray, is_right: np.ndarray
) -> tuple[float, Condition]:
    """A rule's gain, after dropping the tests that add nothing to it."""
    worth = np.where(is_right, 1, -_COST_OF_A_MISTAKE)
    kept, n_failed = np.arange(len(fails)), fails.sum(axis=0)
    while len(kept):
        near = np.flatnonzero(n_failed == 1)
        changes = fails[np.ix_(kept, near)] @ worth[near]
        if changes.max() < 0:
            break
        # Tests that change nothing go together, as long as that lets in no further row.
        count = n_failed[n_failed > 1].min(initial=len(kept) + 1) - 1 if changes.max() == 0 else 1
        weakest = np.flatnonzero(changes == changes.max())[:count]
        n_failed -= fails[kept[weakest]].sum(axis=0)
        kept = np.delete(kept, weakest)
    gain = worth[n_failed == 0].sum() if is_right[n_failed == 0].any() else -np.inf
    tests = list(condition.items())
    return gain, dict(tests[place] for place in kept)


def _failures(condition: Condition, rows: np.ndarray, interface: Interface) -> np.ndarray:
    """[test, row]"""
    rejected = np.unpackbits(
        pack([condition], interface.encoding).astype("<i8").view(np.uint8), bitorder="little"
    )
    attributes = np.array(list(condition), np.int64)
    starts = fields_of(interface.encoding)["start"][attributes]
    return rejected.view(np.bool_)[starts[:, None] + rows.T[attributes]]
