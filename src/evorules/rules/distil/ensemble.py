"""The rules chosen so far, with the points that fit them best."""

from copy import copy
from typing import Self

import numpy as np

from evorules.rules.distil.covers import overlaps, rows_of, spread, sums_over
from evorules.rules.distil.drafts import Drafts, joined
from evorules.rules.distil.knobs import K
from evorules.rules.distil.losses import Loss

ALONE = np.ones(1)
# The starting points are all but free. This keeps them finite for a class without rows.
_START_RIDGE = 0.01


class Ensemble:
    """Rule 0 has no tests, and holds the starting points."""

    def __init__(self, loss: Loss, always: Drafts, all_rows: np.ndarray) -> None:
        self.loss, self.drafts, self.covers = loss, always, all_rows
        self.ridge = loss.ridge
        self.names = np.zeros(1, np.int64)
        """Numbers by which to follow the rules as others come and go."""
        self.points = np.zeros((1, loss.n_outputs))
        self.gives = np.ones((1, loss.n_outputs), np.bool_)
        """Whether each rule may give points to each output."""
        self.stakes = np.zeros((1, loss.n_outputs))
        """How much the deviance would rise without each of the points."""

    @property
    def n_rules(self) -> int:
        return len(self.covers) - 1

    def clone(self) -> Self:
        twin = copy(self)
        twin.loss = self.loss.clone()
        twin.points, twin.gives, twin.stakes = (
            self.points.copy(),
            self.gives.copy(),
            self.stakes.copy(),
        )
        return twin

    def misfit(self) -> float:
        """The deviance with the ridge penalty."""
        return self.loss.deviance() + float(self.ridges() @ (self.points**2).sum(axis=1))

    def ridges(self) -> np.ndarray:
        ridges = self.ridge * (1 + K.l1 * (self.drafts.costs > 0).sum(axis=1))
        ridges[0] = _START_RIDGE
        return ridges

    def costs(self) -> np.ndarray:
        """The length of each rule's description, in nats."""
        costs = self.drafts.costs.sum(axis=1) + K.cprice * np.log(
            self.loss.n_outputs
        ) * self.gives.sum(1)
        costs -= K.rebate * np.where(self.drafts.costs > 0, self.drafts.costs, 99).min(axis=1)
        costs[0] = 0
        return costs

    def add(self, draft: Drafts, cover: np.ndarray, outputs: np.ndarray) -> None:
        self.drafts = joined(self.drafts, draft)
        self.covers = np.concatenate([self.covers, cover])
        self.points, self.gives, self.stakes = (
            np.concatenate([part, np.zeros_like(part[:1])])
            for part in (self.points, self.gives, self.stakes)
        )
        self.names = np.append(self.names, self.names[-1] + 1)
        self.gives[-1, outputs] = True
        self.refit(outputs)

    def remove(self, rule: int) -> None:
        outputs = np.flatnonzero(self.gives[rule])
        for output in outputs.tolist():
            self._move(output, np.array([rule]), -self.points[rule, output : output + 1])
        kept = np.delete(np.arange(len(self.covers)), rule)
        self.drafts, self.covers, self.names = (
            self.drafts.take(kept),
            self.covers[kept],
            self.names[kept],
        )
        self.points, self.gives, self.stakes = (
            self.points[kept],
            self.gives[kept],
            self.stakes[kept],
        )
        self.refit(outputs)

    def refit(self, outputs: np.ndarray, tolerance: float = 2.0, max_sweeps: int = 8) -> None:
        """Take Newton steps, an output at a time, until none gains more than `tolerance`."""
        ridges = self.ridges()
        for _ in range(max_sweeps):
            gains = [self._newton_step(output, ridges) for output in outputs.tolist()]
            if max(gains) <= tolerance or self.loss.longest_step == np.inf:
                break

    def _newton_step(self, output: int, ridges: np.ndarray) -> float:
        rules = self.gives[:, output].nonzero()[0]
        covers, slopes = self.covers[rules], self.loss.slopes(np.array([output]), ALONE)
        hessian = overlaps(covers, slopes, len(rules))
        hessian.flat[:: len(rules) + 1] += ridges[rules]
        descent = sums_over(covers, slopes)[0] - ridges[rules] * self.points[rules, output]
        inverse = np.linalg.inv(hessian)
        step = inverse @ descent
        self._move(output, rules, step / max(np.abs(step).max() / self.loss.longest_step, 1))
        self.stakes[rules, output] = self.points[rules, output] ** 2 / inverse.diagonal()
        return float(step @ descent)

    def _move(self, output: int, rules: np.ndarray, step: np.ndarray) -> None:
        self.points[rules, output] += step
        self.loss.shift(output, spread(self.covers[rules], step, self.loss.n_rows))

    def widen(self, rule: int, price: float) -> None:
        """Let a rule give points to further classes, where that is worth the price."""
        room = min(K.classes, self.loss.n_outputs - 1) - self.gives[rule].sum()
        if room <= 0:
            return
        gradients, curvatures = self.loss.output_slopes(rows_of(self.covers[rule]))
        gains = ~self.gives[rule] * gradients**2 / (curvatures + self.ridge)
        best = np.argsort(-gains, kind="stable")[:room]
        best = best[gains[best] > K.cprice * price * np.log(self.loss.n_outputs)]
        if len(best):
            self.gives[rule, best] = True
            self.refit(best)
