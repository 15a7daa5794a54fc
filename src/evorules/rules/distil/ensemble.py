"""The rules chosen so far, with the points that fit them best."""

import math
from copy import copy
from typing import Self

import numpy as np

from evorules.rules.distil.drafts import Drafts, joined
from evorules.rules.distil.shards import Shards

# A rule that gives points to more classes than this is no longer read at a glance.
_MOST_OUTPUTS = 3
# The starting points are all but free. This keeps them finite for a class without rows.
_START_RIDGE = 0.01
_BY_RULE = ("covers", "names", "points", "gives", "stakes")


class Ensemble:
    """Rule 0 has no tests, and holds the starting points."""

    def __init__(self, loss: Shards, always: Drafts, all_rows: np.ndarray) -> None:
        self.loss, self.drafts, self.covers = loss, always, all_rows
        self.ridge = loss.kind.ridge
        self.names = np.zeros(1, np.int64)
        """Numbers by which to follow the rules as others come and go."""
        self.points = np.zeros((1, loss.n_outputs))
        self.gives = np.ones((1, loss.n_outputs), np.bool_)
        """Whether each rule may give points to each output."""
        self.stakes = np.zeros((1, loss.n_outputs))
        """How much the misfit would rise without each of the points, once the others adjust."""

    @property
    def n_rules(self) -> int:
        return len(self.covers) - 1

    @property
    def output_cost(self) -> float:
        """The nats that it takes to name an output."""
        return math.log(self.loss.n_outputs)

    def clone(self) -> Self:
        twin = copy(self)
        twin.loss, twin.gives = self.loss.clone(), self.gives.copy()
        twin.points, twin.stakes = self.points.copy(), self.stakes.copy()
        return twin

    def misfit(self) -> float:
        """The deviance with the ridge penalty."""
        return self.loss.deviance() + float(self.ridges() @ (self.points**2).sum(axis=1))

    def ridges(self) -> np.ndarray:
        ridges = np.full(len(self.covers), self.ridge)
        ridges[0] = _START_RIDGE
        return ridges

    def covers_of(self, rules: np.ndarray) -> np.ndarray:
        """Of some rules, in rising order. With one output that is all, and needs no copy."""
        return self.covers if len(rules) == len(self.covers) else self.covers[rules]

    def add(self, draft: Drafts, cover: np.ndarray, outputs: np.ndarray) -> None:
        self.drafts = joined(self.drafts, draft)
        self._keep([*range(len(self.covers)), 0])
        self.covers[-1], self.names[-1] = cover, self.names[-2] + 1
        self.points[-1] = self.stakes[-1] = self.gives[-1] = 0
        self.gives[-1, outputs] = True
        self.refit(outputs)

    def remove(self, rule: int) -> None:
        outputs = self.gives[rule].nonzero()[0]
        for output in outputs.tolist():
            self._move(output, np.array([rule]), -self.points[[rule], output])
        kept = [other for other in range(len(self.covers)) if other != rule]
        self.drafts = self.drafts.take(kept)
        self._keep(kept)
        self.refit(outputs)

    def widen(self, rule: int, price: float) -> None:
        """Let a rule give points to further classes, where that is worth the price of a nat."""
        room = min(_MOST_OUTPUTS, self.loss.n_outputs - 1) - self.gives[rule].sum()
        if room <= 0:
            return
        gradients, curvatures = self.loss.output_slopes(self.covers[rule])
        gains = ~self.gives[rule] * gradients**2 / (curvatures + self.ridge)
        best = np.argsort(-gains, kind="stable")[:room]
        if len(best := best[gains[best] > price * self.output_cost]):
            self.gives[rule, best] = True
            self.refit(best)

    def refit(self, outputs: np.ndarray, tolerance: float = 2.0, max_sweeps: int = 8) -> None:
        """Take Newton steps, an output at a time, until none gains more than `tolerance`."""
        ridges = self.ridges()
        for _ in range(max_sweeps):
            gains = [self._newton_step(output, ridges) for output in outputs.tolist()]
            # On a squared loss, where any step is trusted, the first is exact.
            if max(gains) <= tolerance or self.loss.kind.longest_step == math.inf:
                break

    def _newton_step(self, output: int, ridges: np.ndarray) -> float:
        rules = self.gives[:, output].nonzero()[0]
        descent, hessian = self.loss.newton_terms(output, self.covers_of(rules))
        descent -= ridges[rules] * self.points[rules, output]
        hessian.flat[:: len(rules) + 1] += ridges[rules]
        inverse = np.linalg.inv(hessian)
        step = inverse @ descent
        self._move(output, rules, step / max(np.abs(step).max() / self.loss.kind.longest_step, 1))
        self.stakes[rules, output] = self.points[rules, output] ** 2 / inverse.diagonal()
        return float(step @ descent)

    def _move(self, output: int, rules: np.ndarray, step: np.ndarray) -> None:
        self.points[rules, output] += step
        self.loss.add_points(output, self.covers_of(rules), step)

    def _keep(self, rules: list[int]) -> None:
        numbers = np.array(rules)
        for name in _BY_RULE:
            setattr(self, name, getattr(self, name).take(numbers, axis=0))
