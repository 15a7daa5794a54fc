"""The loss of a whole table, in shards of rows that suit the processor's cache and its threads."""

from collections.abc import Callable, Sequence
from copy import copy
from typing import Any, Self

import numpy as np

from evorules.engine.bits import words_for
from evorules.rules.distil.covers import overlaps, rows_of, spread, sums_over
from evorules.rules.distil.losses import Loss
from evorules.threads import Mapper, spans

ALONE = np.ones(1)
_WORDS_IN_A_SHARD = 1024


class Shards:
    def __init__(self, loss_of: Callable[[slice], Loss], n_rows: int, map_tasks: Mapper) -> None:
        self._map = map_tasks
        self._words = spans(words_for(n_rows), _WORDS_IN_A_SHARD)
        self._losses = [loss_of(_rows_in(words)) for words in self._words]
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
        return np.concatenate(self._map(lambda loss: loss.slopes(outputs, direction), self._losses))

    def output_slopes(self, cover: np.ndarray) -> np.ndarray:
        return _total(self._each(lambda loss, part: loss.output_slopes(rows_of(part)), cover))

    def newton_terms(self, output: int, covers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Minus the gradient, and the Hessian, for the points that some rules give an output."""

        def terms(loss: Loss, part: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            slopes = loss.slopes(np.array([output]), ALONE)
            return sums_over(part, slopes)[0], overlaps(part, slopes, len(part))

        descents, hessians = zip(*self._each(terms, covers), strict=True)
        return _total(descents), _total(hessians)

    def overlaps(self, covers: np.ndarray, slopes: np.ndarray, n_leading: int) -> np.ndarray:
        """As `covers.overlaps`, a shard at a time."""
        return self.total(lambda part, rows: overlaps(part, slopes[rows], n_leading), covers)

    def total(self, task: Callable[[np.ndarray, slice], Any], covers: np.ndarray) -> Any:
        """The sum of a task's results on each shard's part of the covers, and its rows."""

        def of_shard(words: slice) -> Any:
            return task(np.ascontiguousarray(covers[:, words]), _rows_in(words))

        return _total(self._map(of_shard, self._words))

    def add_points(self, output: int, covers: np.ndarray, points: np.ndarray) -> None:
        self._each(lambda loss, part: loss.shift(output, spread(part, points, loss.n_rows)), covers)

    def _each(self, task: Callable[[Loss, np.ndarray], Any], covers: np.ndarray) -> list[Any]:
        """Do a task for each shard's loss, with its part of the covers."""
        return self._map(
            lambda shard: task(shard[0], np.ascontiguousarray(covers[..., shard[1]])),
            list(zip(self._losses, self._words, strict=True)),
        )


def _rows_in(words: slice) -> slice:
    return slice(64 * words.start, 64 * words.stop)


def _total(parts: Sequence[np.ndarray]) -> np.ndarray:
    return sum(parts[1:], parts[0])
