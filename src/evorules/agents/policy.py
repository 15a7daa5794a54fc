"""An agent's policy as a short decision list, drawn from its population.

A population holds the value of every action, good or bad, in thousands of overlapping rules. The
list keeps a few that account for the choices that the agent made in some greedy episodes.
"""

import numpy as np

from evorules.agents.interface import Interface
from evorules.engine.conditions import Condition, places_of, unpack
from evorules.engine.matching import count_support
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
    actions = actions[firsts][kinds.ravel()]
    n_steps = len(rows)
    conditions: list[Condition] = []
    outcomes, counts = [], []
    while len(conditions) < max_rules and len(np.unique(actions)) > 1:
        condition, action = _next_rule(interface, population, rows, actions)
        is_matched = _matches(condition, rows)
        if not 0 < is_matched.sum() < len(rows):
            break
        conditions.append(condition)
        outcomes.append(interface.action_text(action))
        counts.append((is_matched.sum(), (actions[is_matched] == action).sum()))
        rows, actions = rows[~is_matched], actions[~is_matched]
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
    interface: Interface, population: Population, rows: np.ndarray, actions: np.ndarray
) -> tuple[Condition, int]:
    """The best of the population's rules for the steps that are left, once each is tidied."""
    advocated = population.rules["action"]
    support, right = count_support(population.index, rows, actions, advocated).T
    gains = np.where(right > 0, right - _COST_OF_A_MISTAKE * (support - right), -np.inf)
    slots = np.argsort(-gains, kind="stable")[:_CANDIDATES]
    conditions = unpack(population.index.conditions[slots], interface.encoding)
    candidates = [*zip(conditions, advocated[slots].tolist(), strict=True)]
    # A choice can come of many rules together, so the commonest step also stands for itself.
    steps, counts = np.unique(np.column_stack([rows, actions]), axis=0, return_counts=True)
    *codes, action = steps[counts.argmax()].tolist()
    candidates.append(({attribute: 1 << code for attribute, code in enumerate(codes)}, action))
    pruned = [(*_pruned(each, rows, actions == action), action) for each, action in candidates]
    _, condition, action = max(pruned, key=lambda rule: (rule[0], -len(rule[1])))
    return condition, action


def _pruned(
    condition: Condition, rows: np.ndarray, is_right: np.ndarray
) -> tuple[float, Condition]:
    """A rule's gain, after dropping the tests that add nothing to it."""
    worth = np.where(is_right, 1, -_COST_OF_A_MISTAKE)
    fails = {a: ~_matches({a: accepted}, rows) for a, accepted in condition.items()}
    n_failed = sum(fails.values(), np.zeros(len(rows), int))
    while fails:
        changes = {a: worth[failed & (n_failed == 1)].sum() for a, failed in fails.items()}
        weakest = max(changes, key=changes.__getitem__)
        if changes[weakest] < 0:
            break
        n_failed -= fails.pop(weakest)
    gain = worth[n_failed == 0].sum() if is_right[n_failed == 0].any() else -np.inf
    return gain, {attribute: condition[attribute] for attribute in fails}


def _matches(condition: Condition, rows: np.ndarray) -> np.ndarray:
    is_matched = np.ones(len(rows), bool)
    for attribute, accepted in condition.items():
        is_matched &= np.isin(rows[:, attribute], places_of(accepted))
    return is_matched
