"""Learning from one batch of rows after another."""

from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.errors import InputError
from evorules.estimators.base import TrainingSet
from evorules.estimators.classifier import TabularClassifier, classes_of
from evorules.estimators.evolving import EvolvingEstimator
from evorules.parameters import generator


class OnlineClassifier(EvolvingEstimator, TabularClassifier):
    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Take one learning step on each row, in order."""
        if not self.__sklearn_is_fitted__():
            data = self._start_afresh(X, y, sample_weight)
            if classes is not None:
                seen, totals = self.classes_, self.class_totals_
                self.classes_ = classes_of(np.asarray(classes))[0]
                places = self._places(seen)
                self.class_totals_ = np.bincount(places, totals, len(self.classes_))
                data = data._replace(targets=places[data.targets])
            self._begin(data, generator(self.random_state))
        else:
            table = self._checked_table(X)
            y, weights = self._checked_targets(table, y, sample_weight)
            data = TrainingSet(table, self.encoding_.encode(table), self._places(y), weights)
            added = np.bincount(data.targets, weights, len(self.classes_))
            self.class_totals_ = self.class_totals_ + added
        repeats = 1 if data.weights is None else np.round(data.weights).astype(np.int64)
        order = np.repeat(np.arange(len(data.codes)), repeats)
        start = self.n_steps_
        self._train(self._teacher(), data, lambda n: order[self.n_steps_ - start :][:n], len(order))
        self._conclude(data)
        return self

    def _places(self, labels: np.ndarray) -> np.ndarray:
        places = pd.Index(self.classes_).get_indexer(labels).astype(np.int64)
        if (places < 0).any():
            raise InputError(f"The label {labels[places < 0][0]!r} is not among the classes.")
        return places
