"""Learning from a stream: in batches or a row at a time, which always come to the same model."""

from collections.abc import Callable
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd

from evorules.data.columns import Table, as_table, column_of, kind_of, take_rows
from evorules.data.encoding import Encoding, fit_attribute
from evorules.data.growth import DEFAULT_MAX_BINS, grown, is_blank, with_attributes
from evorules.data.recent import RecentRows, Rows, fill_codes, rows_of, unlinked
from evorules.engine.calls import without_dispatch
from evorules.engine.regrowth import edge_users, regrown
from evorules.engine.specifying import use_new_codes
from evorules.engine.votes import new_votes
from evorules.errors import InputError
from evorules.estimators.base import TrainingSet
from evorules.estimators.evolving import EvolvingEstimator, Teacher
from evorules.estimators.one_row import OneRow, first_table
from evorules.limits import MAX_BINS
from evorules.parameters import generator, whole
from evorules.systems.lessons import steps_per_slice

# A weight is a number of steps.
MAX_WEIGHT = 1000
_GOLDEN_SECTION = (5**0.5 - 1) / 2


class OnlineEstimator(EvolvingEstimator):
    """Every so many rows it reviews the recent ones, and grows its encoding if they call for it."""

    _TARGET_TYPE: ClassVar[Any] = np.float64
    _TRANSIENT = (*EvolvingEstimator._TRANSIENT, "one_row_", "stream_teacher_")
    recent_: RecentRows
    max_conditions: int | None

    def _voter(self, rows: Rows, votes: np.ndarray) -> Any:
        """A kernel, bound to all that it needs to fill in the `votes` on `rows`."""
        raise NotImplementedError

    def _predictions(self, votes: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _decider(self, votes: np.ndarray) -> Callable[[], Any]:
        """`_predictions` for whatever one row's `votes` then hold, as a plain value."""
        raise NotImplementedError

    def _stream_targets(self, y: np.ndarray) -> np.ndarray:
        """Targets as kernels take them, once the model has been told of any new ones."""
        raise NotImplementedError

    def _known_target(self, y: Any) -> Any:
        """One target as kernels take it, or None unless it is plainly valid and nothing new."""
        raise NotImplementedError

    def _any_target(self) -> Any:
        """A valid target that is nothing new, to stand in for missing ones."""
        return 0.0

    def _rows_with_new_targets(self, y: np.ndarray) -> list[int]:
        return []

    def _step_weights(self, rows: Rows) -> np.ndarray:
        return rows.weights

    def _adapt(self, rows: Rows, is_regrown: bool) -> bool:
        """A system's own part of a review. Returns whether its loop needs binding again."""
        return False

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

    @cached_property
    def stream_teacher_(self) -> Teacher:
        return self._teacher()

    def set_params(self, **parameters: Any) -> Self:
        self._drop_transients()
        return super().set_params(**parameters)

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
        if "recent_" not in self.__dict__:
            self._keep(RecentRows(self.encoding_, self._TARGET_TYPE))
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

    def _found(self, table: Table, y: np.ndarray, target_name: Any, classes: Any) -> None:
        """Start a model from the first row alone. The others only tell the kinds of the columns."""
        seeder = generator(self.random_state)
        data = self._start_stream(table, pd.Series(y, name=target_name), classes)
        changed = {}
        for index, attribute in enumerate(self.encoding_.attributes):
            if is_blank(attribute):
                changed[index] = replace(attribute, has_missing=False)
            elif attribute.ordered and kind_of(column_of(table, index)) == "category":
                cells = column_of(data.table, index)
                changed[index] = fit_attribute(cells, attribute.name, "category", 2)
        self.encoding_ = with_attributes(self.encoding_, changed)
        self._begin(data._replace(codes=self.encoding_.encode(data.table)), seeder)
        self._keep(RecentRows(self.encoding_, self._TARGET_TYPE))
        try:
            self._teacher()
            self._curve_settings()
        except BaseException:
            del self.population_, self.recent_
            raise

    def _start_stream(self, table: Table, y: pd.Series, classes: Any) -> TrainingSet:
        return self._start_afresh(take_rows(table, slice(1)), y.iloc[:1], None)

    def _waking_rows(self, table: Table) -> dict[int, int]:
        """For each column that has had no value, the first row that gives it one."""
        attributes = self.encoding_.attributes
        blank = [i for i in self.encoding_.nominal.tolist() if is_blank(attributes[i])]
        present = {index: np.asarray(pd.notna(column_of(table, index))) for index in blank}
        return {index: int(rows.argmax()) for index, rows in present.items() if rows.any()}

    def _wake(self, table: Table) -> None:
        if waking := self._waking_rows(table):
            fresh = Encoding.fit(take_rows(table, slice(1)), self.categorical_features)
            # No rule can have tested a column of which nothing was known.
            changed = {
                index: replace(fresh.attributes[index], name=self.encoding_.names[index])
                for index in waking
            }
            self._regrow(with_attributes(self.encoding_, changed))
            self._adapt(self.recent_.last(0), is_regrown=True)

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

    def _review(self) -> None:
        recent = self.recent_
        self.curve_.settle(self._score_votes)
        limit = DEFAULT_MAX_BINS if self.max_bins is None else self.max_bins
        encoding = grown(
            self.encoding_,
            recent.unreviewed(),
            whole("max_bins", limit, 2, MAX_BINS),
            partial(edge_users, self.population_),
        )
        old = self.encoding_
        if is_regrown := encoding is not old:
            self._regrow(encoding)
        rows = unlinked(recent.unreviewed())
        if is_regrown:
            most = int(self.max_conditions or self.n_features_in_)
            use_new_codes(self.population_, old, encoding, rows.codes, most)
        if self._adapt(rows, is_regrown):
            self._drop_transients()
        recent.plan_review(is_regrown)

    def _regrow(self, encoding: Encoding, new_actions: np.ndarray | None = None) -> None:
        actions = np.arange(self._n_actions) if new_actions is None else new_actions
        old = self.encoding_
        self.population_ = regrown(self.population_, old, encoding, actions, self._n_actions)
        self.encoding_ = encoding
        self.recent_.recode(old, encoding)
        self._drop_transients()

    def _keep(self, recent: RecentRows) -> None:
        self.recent_, self.earlier_support_ = recent, self.support_counts_.copy()

    def _refresh_support(self) -> None:
        """In a stream, support is counted on the recent rows, and until there are enough of
        those, on top of the counts that the model came with."""
        if "recent_" not in self.__dict__:
            return
        self._count_support(rows := self.recent_.whole_rows())
        if len(rows.codes) < self.recent_.size:
            counts, earlier = self.support_counts_, self.earlier_support_
            counts[:, 1:] += earlier[:, 1:] * (earlier[:, :1] == counts[:, :1])

    def export_state(self) -> dict[str, Any]:
        recent = self.recent_.to_data() if "recent_" in self.__dict__ else None
        return super().export_state() | {"recent": recent}

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        self._restore_recent(state["recent"])

    def _restore_recent(self, data: dict[str, Any] | None) -> None:
        if data is not None:
            self._keep(RecentRows.from_data(data, self.encoding_, self._TARGET_TYPE))

    def __getstate__(self) -> dict[str, Any]:
        self._refresh_support()
        state = super().__getstate__()
        return state | {"recent_": self.recent_.to_data()} if "recent_" in state else state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(state)
        self._restore_recent(state.get("recent_"))


def _next_of(order: np.ndarray, census: Any, start: int, n_steps: int) -> np.ndarray:
    return order[census.time - start :][:n_steps]
