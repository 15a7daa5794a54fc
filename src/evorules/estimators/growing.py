"""What lets a model outgrow its first rows: a review of the recent ones grows its encoding."""

from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from evorules.data.columns import Table, column_of, kind_of, take_rows
from evorules.data.encoding import Encoding
from evorules.data.growth import DEFAULT_MAX_BINS, grown, is_blank, with_attributes
from evorules.data.recent import RecentRows, Rows, unlinked
from evorules.data.survey import nominal_attribute
from evorules.engine.regrowth import edge_users, regrown
from evorules.engine.specifying import use_new_codes
from evorules.estimators.base import TrainingSet
from evorules.estimators.evolving import EvolvingEstimator
from evorules.limits import MAX_BINS
from evorules.parameters import generator, whole


class GrowingEstimator(EvolvingEstimator):
    _TARGET_TYPE: ClassVar[Any] = np.float64
    recent_: RecentRows
    max_conditions: int | None

    def _adapt(self, rows: Rows, is_regrown: bool) -> bool:
        """A system's own part of a review. Returns whether its loop needs binding again."""
        return False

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
                changed[index] = nominal_attribute(cells, attribute.name)
        self.encoding_ = with_attributes(self.encoding_, changed)
        self._begin(data._replace(codes=self.encoding_.encode(data.table)), seeder)
        self._open_stream()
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

    def _review(self) -> None:
        recent = self.recent_
        self._settle_curve()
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

    def _open_stream(self) -> None:
        """Start to keep recent rows, which a model that comes from `fit` does not yet do."""
        if "recent_" not in self.__dict__:
            self._keep(RecentRows(self.encoding_, self._TARGET_TYPE))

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
