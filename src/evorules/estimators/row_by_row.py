"""`learn_one` and `predict_one`, which come to the same model as batches do."""

from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

import numpy as np

from evorules.engine.calls import without_dispatch
from evorules.engine.votes import new_votes
from evorules.estimators.one_row import OneRow, first_table
from evorules.estimators.online import MAX_WEIGHT, OnlineEstimator


class RowByRowEstimator(OnlineEstimator):
    _TRANSIENT = (*OnlineEstimator._TRANSIENT, "one_row_")

    def _decider(self, votes: np.ndarray) -> Callable[[], Any]:
        """`_predictions` for whatever one row's `votes` then hold, as a plain value."""
        raise NotImplementedError

    def _known_target(self, y: Any) -> Any:
        """One target as kernels take it, or None unless it is plainly valid and nothing new."""
        raise NotImplementedError

    def learn_one(self, x: Any, y: Any, sample_weight: float = 1.0) -> None:
        """`partial_fit` for one row: a dict by column name, or a sequence."""
        state = self.__dict__
        if "population_" not in state:
            self._stream(first_table(x), [y], sample_weight)
            return
        one, recent, target = self.one_row_, state.get("recent_"), self._known_target(y)
        cells = one.cells_of(x)
        is_plain = sample_weight == 1 and state.get("class_weight") is None
        is_usual = is_plain or (
            isinstance(sample_weight, float | int) and 0 < sample_weight <= MAX_WEIGHT
        )
        if recent is None or target is None or not is_usual or (one.blank and one.wakes(cells)):
            self._stream(one.table_of(cells, "feature_names_in_" in state), [y], sample_weight)
            return
        with one.lock:
            one.fill(cells)
            one.target[0], one.weight[0] = target, sample_weight
            if one.learn is None:
                lessons = self._lessons(one.rows, np.zeros(1, np.int64), one.votes[:0])
                one.learn = without_dispatch(partial(self.stream_teacher_, lessons))
                # New parameters take effect as the loop is bound, and may change how rules vote.
                one.decide = self._decider(one.votes)
            if is_plain:
                one.learn()
            else:
                for _ in range(self._repeats(one.rows, recent.n_seen + 1)[0]):
                    one.learn()
            recent.add_one(one.numbers, one.categories, one.codes, target, sample_weight)
        state.pop("rules_", None)
        if recent.n_seen == recent.next_review:
            self._review()

    def predict_one(self, x: Any) -> Any:
        """The prediction for one row; None if nothing has been learned yet."""
        if "population_" not in self.__dict__:
            return None
        one = self.one_row_
        with one.lock:
            one.fill(one.cells_of(x))
            one.vote()
            return one.decide()

    @cached_property
    def one_row_(self) -> OneRow:
        one = OneRow(
            self.encoding_, self._TARGET_TYPE, np.zeros_like(new_votes(self.population_, 1))
        )
        one.vote = without_dispatch(self._voter(one.rows, one.votes))
        one.decide = self._decider(one.votes)
        return one
