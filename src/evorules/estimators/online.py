"""Learning from a stream in batches. How the rows are cut up never changes the model."""

from functools import cached_property, partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from evorules.data.columns import as_table, take_rows
from evorules.data.recent import Rows, fill_codes, rows_of
from evorules.engine.votes import new_votes
from evorules.errors import InputError
from evorules.estimators.evolving import Teacher
from evorules.estimators.growing import GrowingEstimator
from evorules.systems.lessons import steps_per_slice

# A weight is a number of steps.
MAX_WEIGHT = 1000
_GOLDEN_SECTION = (5**0.5 - 1) / 2


class OnlineEstimator(GrowingEstimator):
    _TRANSIENT: ClassVar[tuple[str, ...]] = (*GrowingEstimator._TRANSIENT, "stream_teacher_")

    def _voter(self, rows: Rows, votes: np.ndarray) -> Any:
        """A kernel, bound to all that it needs to fill in the `votes` on `rows`."""
        raise NotImplementedError

    def _predictions(self, votes: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _stream_targets(self, y: np.ndarray) -> np.ndarray:
        """Targets as kernels take them, once the model has been told of any new ones."""
        raise NotImplementedError

    def _any_target(self) -> Any:
        """A valid target that is nothing new, to stand in for missing ones."""
        return 0.0

    def _rows_with_new_targets(self, y: np.ndarray) -> list[int]:
        return []

    def _step_weights(self, rows: Rows) -> np.ndarray:
        return rows.weights

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Take a learning step on each row, in order. A weight of 2 is two steps."""
        self._stream(X, y, sample_weight)
        return self

    def predict_then_learn(self, X: Any, y: Any) -> np.ndarray:
        """`partial_fit`, returning what was predicted for each row just before it was learned.

        A row whose target is missing is only predicted. The model must have learned a row already.
        """
        self._check_fitted()
        targets = pd.Series(y, dtype=getattr(y, "dtype", object)) if np.ndim(y) == 1 else None
        if targets is None or not targets.hasnans:
            return self._stream(X, y, None, predicts=True)
        has_target = targets.notna()
        filled = targets.astype(object).where(has_target, self._any_target()).infer_objects()
        return self._stream(X, filled, has_target, predicts=True)

    @cached_property
    def stream_teacher_(self) -> Teacher:
        return self._teacher()

    def _stream(
        self, X: Any, y: Any, sample_weight: Any, predicts: bool = False, classes: Any = None
    ) -> np.ndarray:
        is_new = not self.__sklearn_is_fitted__()
        table = as_table(X) if is_new else self._checked_table(X)
        values, weights = self._checked_targets(table, y, sample_weight)
        weights = np.ones(len(table)) if weights is None else weights
        if weights.max() > MAX_WEIGHT:
            raise InputError(
                f"In a stream a weight is a number of steps, and {weights.max():g} is more than "
                f"the limit of {MAX_WEIGHT}. Scale sample_weight so that a usual row has 1."
            )
        if not (predicts or weights.all()):
            kept = np.flatnonzero(weights)
            table, values, weights = take_rows(table, kept), values[kept], weights[kept]
            if not len(kept):
                return values
        if is_new:
            self._found(table, values, getattr(y, "name", None), classes)
        self._open_stream()
        # Parameters may have been assigned since the last batch.
        self._drop_transients()

        # Whatever is new takes effect at its own row, and so never depends on the batch.
        news = {*self._rows_with_new_targets(values), *self._waking_rows(table).values()}
        if news:
            self.encoding_.numbers(table)  # Refuses bad cells before anything changes.
        predictions = []
        for start, stop in pairwise(sorted({0, *news, len(table)})):
            part = take_rows(table, slice(start, stop)) if stop - start < len(table) else table
            if is_told := predicts and start in news:
                predictions.append(self.predict(take_rows(part, slice(1))))
            self._wake(part)
            targets = self._stream_targets(values[start:stop])
            rows = rows_of(part, self.encoding_, targets, weights[start:stop])
            if tested := self._learn_rows(rows, predicts):
                predictions.append(np.concatenate(tested)[int(is_told) :])
        if len({each.dtype.kind for each in predictions}) > 1:
            predictions = [each.astype(object) for each in predictions]
        return np.concatenate(predictions) if predicts else values

    def _learn_rows(self, rows: Rows, predicts: bool) -> list[np.ndarray]:
        """Rows without weight are predicted, and leave no trace."""
        predictions, recent, start = [], self.recent_, 0
        counted = recent.n_seen + np.cumsum(rows.weights > 0)
        while start < len(counted):
            stop = int(counted.searchsorted(recent.next_review)) + 1
            piece = rows.take(slice(start, min(stop, start + steps_per_slice(self.population_))))
            fill_codes(piece, self.encoding_)
            stop = start + len(piece.codes)
            repeats = self._repeats(piece, counted[start:stop])
            if predicts:
                predictions.append(self._predictions(self._tested_steps(piece, repeats)))
            else:
                order = np.repeat(np.arange(len(repeats)), repeats)
                deal = partial(_next_of, order, self.population_.census, self.n_steps_)
                self._train(self.stream_teacher_, piece, deal, len(order))
            recent.add(piece if piece.weights.all() else piece.take(piece.weights > 0))
            self.__dict__.pop("rules_", None)
            if recent.n_seen == recent.next_review:
                self._review()
            start = stop
        return predictions

    def _tested_steps(self, rows: Rows, repeats: np.ndarray) -> np.ndarray:
        """Learn from rows, and return the votes on each before that."""
        votes = new_votes(self.population_, len(repeats))
        # A run of rows that all take one step, or none, needs only one call.
        starts = np.flatnonzero((np.diff(repeats, prepend=-1) != 0) | (repeats > 1)).tolist()
        for start, stop in pairwise([*starts, len(repeats)]):
            order, run = np.arange(start, stop).repeat(repeats[start]), slice(start, stop)
            if repeats[start] == 1:
                self.stream_teacher_(self._lessons(rows, order, votes[run]))
                continue
            self._voter(rows.take(run), votes[run])()
            if len(order):
                self.stream_teacher_(self._lessons(rows, order, votes[:0]))
        return votes

    def _repeats(self, rows: Rows, numbers: np.ndarray | int) -> np.ndarray:
        """Steps for each row. Fractions round up or down, evenly, by its number in the stream."""
        weights = np.minimum(self._step_weights(rows), MAX_WEIGHT)
        turns = numbers * _GOLDEN_SECTION
        return (weights + (turns - np.floor(turns)) * (1 - 1e-9)).astype(np.int64)


def _next_of(order: np.ndarray, census: Any, start: int, n_steps: int) -> np.ndarray:
    return order[census.time - start :][:n_steps]
