"""The loss of a whole table, in shards of rows that suit the processor's cache and its threads."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from evorules.rules.distil.covers import rows_in, rows_of, shards_of
from evorules.rules.distil.losses import Loss
from evorules.rules.distil.sums import GRADIENT, SHARED, sums_over, totals_by_row
from evorules.threads import Mapper

ALONE = np.ones(1)


class Shards:
    def __init__(self, loss_of: Callable[[slice], Loss], n_rows: int, map_tasks: Mapper) -> None:
        self._map = map_tasks
        self._words = shards_of(n_rows)
        self._losses = [loss_of(rows_in(words)) for words in self._words]
        self.kind, self.n_outputs = type(self._losses[0]), self._losses[0].n_outputs
        self.n_observations = sum(loss.n_observations for loss in self._losses)

    def clone(self) -> Self:
        twin = copy(self)
        twin._losses = list(map(copy, self._losses))
        return twin

    def deviance(self) -> float:
        return sum(self._map(lambda loss: loss.deviance(), self._losses))

    def dispersion(self) -> float:
        """The variance of the residuals, as a share of what the curvature expects."""
        squares, curvature = _total(self._map(lambda loss: loss.scatter(), self._losses))
        return max(squares / curvature, self.kind.least_dispersion)

    def slopes(self, outputs: np.ndarray, direction: np.ndarray) -> np.ndarray:
        slopes = np.empty((sum(loss.n_rows for loss in self._losses), 2))
        self._each(lambda loss, words: loss.slopes(outputs, direction, slopes[rows_in(words)]))
        return slopes

    def output_slopes(self, cover: np.ndarray) -> np.ndarray:
        return _total(self._each(lambda loss, words: loss.output_slopes(rows_of(cover[words]))))

    def newton_terms(self, output: int, covers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minus the gradient, and the Hessian, for the points that some rules give an output."""
        outputs = np.array([output])

        def of_shard(loss: Loss, words: slice) -> np.ndarray:
            slopes = loss.slopes(outputs, ALONE, np.empty((loss.n_rows, 2)))
            return sums_over(covers, slopes, len(covers), words.start)

        sums = _total(self._each(of_shard))
        return sums[:, GRADIENT], sums[:, SHARED:]

    def sums_over(self, covers: np.ndarray, slopes: np.ndarray, n_leading: int) -> np.ndarray:
        return self.total(
            lambda words: sums_over(covers, slopes[rows_in(words)], n_leading, words.start)
        )

    def total(self, task: Callable[[slice], Any]) -> Any:
        """The sum of a task's results on each shard's words."""
        return _total(self._map(task, self._words))

    def add_points(self, output: int, covers: np.ndarray, points: np.ndarray) -> None:
        def shift(loss: Loss, words: slice) -> None:
            loss.shift(output, totals_by_row(covers, points, words)[: loss.n_rows])

        self._each(shift)

    def _each(self, task: Callable[[Loss, slice], Any]) -> list[Any]:
        """Do a task for each shard's loss, with its words of a cover."""
        shards = list(zip(self._losses, self._words, strict=True))
        return self._map(lambda shard: task(*shard), shards)


def _total(parts: Sequence[np.ndarray]) -> np.ndarray:
    return sum(parts[1:], parts[0])
