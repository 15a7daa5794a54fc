"""The xcsf package as a scikit-learn regressor: boxes and RLS, all numbers scaled to [0, 1]."""

import numpy as np
import xcsf
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.compose import TransformedTargetRegressor
from sklearn.impute import SimpleImputer
from sklearn.preprocessing import MinMaxScaler

from benchmarks.datasets import one_hot

POPULATION_SIZE, N_STEPS = 1_000, 20_000


class _Peer(RegressorMixin, BaseEstimator):
    def fit(self, X, y):
        self.system_ = xcsf.XCS(
            x_dim=X.shape[1],
            y_dim=1,
            n_actions=1,
            omp_num_threads=1,
            random_state=1,
            pop_size=POPULATION_SIZE,
            max_trials=N_STEPS,
            condition={"type": "hyperrectangle_csr"},
            prediction={"type": "rls_linear"},
        )
        self.system_.fit(np.ascontiguousarray(X), y.reshape(-1, 1), verbose=False)
        return self

    def predict(self, X):
        return self.system_.predict(np.ascontiguousarray(X)).ravel()


def xcsf_peer():
    scaled = TransformedTargetRegressor(_Peer(), transformer=MinMaxScaler())
    return one_hot(SimpleImputer(), MinMaxScaler(clip=True), scaled)
