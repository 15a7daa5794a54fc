"""The learning curve: just before each point, the model predicts rows and then learns from them."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.engine.records import Record

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]
"""From votes and targets to [row, (covered, correct, error)]."""

_POINTS_IN_A_FIT = 20
_MOST_WAITING_CELLS = 2**20
_SUMS = ("n_tested", "n_covered", "n_right_covered", "n_right", "error")
_SIZES = ("step", "n_rules", "population_size")


class LearningCurve:
    """Windows wait to be scored together, as NumPy's overhead on each would rival the learning."""

    def __init__(self) -> None:
        self._sums: dict[int, np.ndarray] = {}
        self._sizes: dict[int, tuple[int, int, int]] = {}
        self._waiting: list[tuple[int, np.ndarray, np.ndarray]] = []
        self._n_waiting_cells = 0

    @staticmethod
    def next_point(
        time: int, end: int | None, interval: int | None, window: int | None
    ) -> tuple[int, int]:
        """The step of the next point, and the step after which its window opens."""
        if interval is None and end is not None:
            interval = max(-(-end // _POINTS_IN_A_FIT), 1)
        elif interval is None:
            # A stream has no end, so its points thin out: eight for each doubling.
            interval = max(1 << max(time.bit_length() - 4, 0), 128)
        point = (time // interval + 1) * interval
        point = point if end is None else min(point, end)
        return point, point - (window or min(max(interval // 8, 50), 2000))

    def record(
        self, point: int, votes: np.ndarray, targets: np.ndarray, census: Record, scorer: Scorer
    ) -> None:
        self._waiting.append((point, votes, targets))
        self._sizes[point] = int(census["time"]), int(census["n_rules"]), int(census["n_copies"])
        self._n_waiting_cells += votes.size + 1000
        if self._n_waiting_cells > _MOST_WAITING_CELLS:
            self.settle(scorer)

    def settle(self, scorer: Scorer) -> None:
        """Score the waiting windows."""
        if not self._waiting:
            return
        points, votes, targets = zip(*self._waiting, strict=True)
        covered, right, error = scorer(np.concatenate(votes), np.concatenate(targets)).T
        terms = np.array([np.ones_like(error), covered, covered * right, right, error])
        starts = np.cumsum([0, *map(len, targets[:-1])])
        for point, sums in zip(points, np.add.reduceat(terms, starts, axis=1).T, strict=True):
            self._sums[point] = sums + self._sums[point] if point in self._sums else sums
        self._waiting, self._n_waiting_cells = [], 0

    def to_frame(self) -> pd.DataFrame:
        table = pd.DataFrame(self.to_data(), columns=["point", *_SIZES, *_SUMS])
        return pd.DataFrame(
            {
                "step": table.step,
                "accuracy_covered": table.n_right_covered / table.n_covered,
                "accuracy": table.n_right / table.n_tested,
                "coverage": table.n_covered / table.n_tested,
                "error": table.error / table.n_tested,
                "n_rules": table.n_rules,
                "population_size": table.population_size,
            }
        )

    def to_data(self) -> list[list[Any]]:
        return [[point, *self._sizes[point], *sums.tolist()] for point, sums in self._sums.items()]

    @classmethod
    def from_data(cls, data: list[list[Any]]) -> Self:
        curve = cls()
        for point, step, n_rules, size, *sums in data:
            curve._sizes[int(point)] = int(step), int(n_rules), int(size)
            curve._sums[int(point)] = np.array(sums, np.float64).reshape(len(_SUMS))
        return curve
