"""Estimators that misbehave on purpose, for workers to import."""

import os
import time

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from threadpoolctl import threadpool_info


class Guesser(ClassifierMixin, BaseEstimator):
    """Guesses at random, after doing as it is told when row 0 is not among its training rows."""

    def __init__(self, trouble=None, pause=0.0, diary=None, random_state=None):
        self.trouble, self.pause, self.diary = trouble, pause, diary
        self.random_state = random_state

    def fit(self, X, y):
        assert all(pool["num_threads"] == 1 for pool in threadpool_info())
        time.sleep(self.pause)
        if self.diary is not None:
            with open(self.diary, "a") as file:  # noqa: PTH123
                print(os.getpid(), file=file)
        if 0 not in X[:, 0]:
            if self.trouble == "raise":
                raise ZeroDivisionError("<b>on purpose</b>")
            if self.trouble == "crash":
                os._exit(1)
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return np.random.default_rng(self.random_state).choice(self.classes_, len(X))
