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
        self._waiting: list[tuple[int, np.ndarray, np.ndarray]] = []
        self.kind, self.n_outputs = type(self._losses[0]), self._losses[0].n_outputs
        self.n_observations = sum(loss.n_observations for loss in self._losses)

    def clone(self) -> Self:
        if self._waiting:
            self._each(lambda loss, words: None)
        twin = copy(self)
        twin._losses, twin._waiting = list(map(copy, self._losses)), []
        return twin

    def deviance(self) -> float:
        return sum(self._each(lambda loss, _: loss.deviance()))

    def dispersion(self) -> float:
        """The variance of the residuals, as a share of what the curvature expects."""
        squares, curvature = _total(self._each(lambda loss, _: loss.scatter()))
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
        """They wait for the next task, which then finds its shard in the processor's cache."""
        self._waiting.append((output, covers, points))

    def _each(self, task: Callable[[Loss, slice], Any]) -> list[Any]:
        """Do a task for each shard's loss, with its words of a cover."""
        waiting, self._waiting = self._waiting, []

        def on_shard(number: int) -> Any:
            loss, words = self._losses[number], self._words[number]
            for output, covers, points in waiting:
                loss.shift(output, totals_by_row(covers, points, words)[: loss.n_rows])
            return task(loss, words)

        return self._map(on_shard, range(len(self._losses)))


def _total(parts: Sequence[np.ndarray]) -> np.ndarray:
    return sum(parts[1:], parts[0])
