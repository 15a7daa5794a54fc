"""What a stream of labels adds: classes that turn up late, and their weights."""

from collections.abc import Callable, Mapping
from copy import copy
from functools import cached_property, partial
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.data.columns import Table, take_rows
from evorules.data.recent import Rows
from evorules.engine.index import new_matches
from evorules.engine.votes import vote_on_rows
from evorules.errors import InputError
from evorules.estimators.base import TrainingSet
from evorules.estimators.classifier import TabularClassifier, classes_of
from evorules.estimators.row_by_row import RowByRowEstimator
from evorules.parameters import real

# A lead of this share of the scores is more than the prior can undo.
_CLEAR_LEAD = 1e-8


class OnlineClassifier(RowByRowEstimator, TabularClassifier):
    """In a stream, each class starts with a count of one, and counts are renewed at reviews."""

    init: Any
    _TARGET_TYPE = np.int64
    _TRANSIENT = (*RowByRowEstimator._TRANSIENT, "class_places_")

    def _class_scores(self, votes: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def _probabilities(self, votes: np.ndarray) -> np.ndarray:
        raise NotImplementedError

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:  # type: ignore[override]
        """Take a learning step on each row, in order. A weight of 2 is two steps.

        `classes` is optional: a label that is not among them becomes a class when it turns up.
        """
        if classes is not None and self.__sklearn_is_fitted__():
            self._open_stream()
            self._admit(np.asarray(classes))
        self._stream(X, y, sample_weight, classes=classes)
        return self

    def predict_proba_one(self, x: Any) -> dict[Any, float]:
        """Each class's probability for one row; empty if nothing has been learned yet."""
        if not self.__sklearn_is_fitted__():
            return {}
        one = self.one_row_
        with one.lock:
            one.fill(one.cells_of(x))
            one.vote()
            probabilities = self._probabilities(one.votes)
        return dict(zip(self.class_places_, probabilities[0].tolist(), strict=True))

    @cached_property
    def class_places_(self) -> dict[Any, int]:
        return {label: place for place, label in enumerate(pd.Index(self.classes_).tolist())}

    def _voter(self, rows: Rows, votes: np.ndarray) -> Any:
        population = self.population_
        return partial(vote_on_rows, population, new_matches(population.index), rows.codes, votes)

    def _predictions(self, votes: np.ndarray) -> np.ndarray:
        return self.classes_[self._probabilities(votes).argmax(axis=1)]

    def _ranker(self, votes: np.ndarray) -> Callable[[], list[float]]:
        """Numbers in the order of one row's `_class_scores`, or none, by the quickest way.

        NumPy's overhead on so few is several times the cost of matching.
        """
        return lambda: self._class_scores(votes)[0].tolist()

    def _decider(self, votes: np.ndarray) -> Callable[[], Any]:
        labels, rank = list(self.class_places_), self._ranker(votes)

        def decide() -> Any:
            scores = rank()
            ranked = sorted(scores)
            if len(ranked) > 1 and ranked[-1] - ranked[-2] > _CLEAR_LEAD * sum(ranked):
                return labels[scores.index(ranked[-1])]
            return labels[self._probabilities(votes).argmax()]

        return decide

    def _any_target(self) -> Any:
        return next(iter(self.class_places_))

    def _known_target(self, y: Any) -> int | None:
        try:
            return self.class_places_.get(y)
        except TypeError:
            return None

    def _start_stream(self, table: Table, y: pd.Series, classes: Any) -> TrainingSet:
        # Rules that the user wrote may name any category or class of the first batch.
        is_written = not isinstance(self.init, str) or len(self.init.split()) > 1
        first = slice(None if is_written else 1)
        # Class weights cannot be worked out, or checked, from the first row.
        unweighted = copy(self)
        unweighted.class_weight = None
        data = unweighted._start_afresh(take_rows(table, first), y.iloc[first], None)
        self.__dict__.update(vars(unweighted), class_weight=self.class_weight)
        seen = self.classes_ = classes_of(y.to_numpy()[first])[0]
        if classes is not None:
            self.classes_ = _joined(np.asarray(classes), seen)
        self.class_totals_ = np.ones(len(self.classes_))
        self._drop_transients()
        if self.class_weight is not None and (classes is not None or not self._names_weights()):
            self._class_factors(self.class_totals_)
        return data._replace(targets=self._places(seen)[data.targets])

    def _rows_with_new_targets(self, y: np.ndarray) -> list[int]:
        strangers = np.flatnonzero(self._places(y) < 0)
        if not len(strangers):
            return []
        _joined(self.classes_, y[strangers])  # Refuses bad labels before any row is learned.
        return strangers[~pd.Index(y[strangers]).duplicated()].tolist()

    def _stream_targets(self, y: np.ndarray) -> np.ndarray:
        self._admit(y[:1])
        return self._places(y)

    def _places(self, labels: np.ndarray) -> np.ndarray:
        """Each label's place in `classes_`, or -1."""
        places, distinct = pd.factorize(labels)
        known = [self.class_places_.get(label, -1) for label in pd.Index(distinct).tolist()]
        return np.array(known, np.int64)[places]

    def _admit(self, labels: np.ndarray) -> None:
        """Make classes of any new labels, keeping `classes_` in order."""
        if (self._places(labels) >= 0).all():
            return
        self._settle_curve()
        old, counts = self.classes_, self._label_counts()
        self.classes_ = _joined(old, labels)
        self._drop_transients()
        places, totals = self._places(old), np.ones((2, len(self.classes_)))
        totals[:, places] = self.class_totals_, counts
        self.class_totals_, self.label_counts_ = totals
        self.recent_.ring.targets[:] = places[self.recent_.ring.targets]
        self._regrow(self.encoding_, places)

    def _label_counts(self) -> np.ndarray:
        """The stream's weight in each class, before `class_weight`."""
        return self.__dict__.get("label_counts_", np.ones(len(self.classes_)))

    def _names_weights(self) -> bool:
        return isinstance(self.class_weight, Mapping)

    def _step_weights(self, rows: Rows) -> np.ndarray:
        if self.class_weight is None:
            return rows.weights
        if self._names_weights():
            # It may well name a class that has not turned up yet.
            given = [self.class_weight.get(label, 1) for label in self.class_places_]
            factors = np.array([real("class_weight", factor, 0) for factor in given])
        else:
            factors = self._class_factors(self._label_counts())
        return rows.weights * factors[rows.targets]

    def _adapt(self, rows: Rows, is_regrown: bool) -> bool:
        count = partial(np.bincount, rows.targets, minlength=len(self.classes_))
        self.class_totals_ = self.class_totals_ + count(self._step_weights(rows))
        self.label_counts_ = self._label_counts() + count(rows.weights)
        return False

    def export_state(self) -> dict[str, Any]:
        return super().export_state() | {"label_counts": self._label_counts().tolist()}

    def restore_state(self, state: dict[str, Any]) -> None:
        super().restore_state(state)
        self.label_counts_ = np.array([real("label_counts", n, 0) for n in state["label_counts"]])
        labels = self.recent_.ring.targets if "recent_" in self.__dict__ else np.zeros(1)
        n_classes = len(self.classes_)
        if (
            len(self.label_counts_) != n_classes
            or not 0 <= labels.min() <= labels.max() < n_classes
        ):
            raise InputError("The model's recent labels are not among its classes.")


def _joined(classes: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The classes of both. NumPy would make text of numbers that stand beside text."""
    is_alike = classes.dtype.kind == labels.dtype.kind
    return classes_of(np.concatenate([classes, labels], dtype=None if is_alike else object))[0]
