"""evorules' online models as River's own, for its pipelines and its evaluation loop."""

from copy import deepcopy
from typing import Any

from sklearn.base import is_classifier

from evorules.errors import InputError, needs_extra
from evorules.lab.streams import stream_model

with needs_extra("river"):
    from river import base


class _Adapter:
    """`estimator` is copied, with all that it has learned. The copy that learns is `model`."""

    _task: str

    def __init__(self, estimator: Any = None, seed: int | None = None) -> None:
        self.estimator, self.seed = estimator, seed
        self.model = (
            stream_model(None, self._task, {}) if estimator is None else deepcopy(estimator)
        )
        is_suited = hasattr(self.model, "learn_one")
        if not is_suited or is_classifier(self.model) != (self._task == "classification"):
            raise InputError(
                f"{type(self).__name__} takes one of evorules' online models for {self._task}, "
                f"not a {type(estimator).__name__}."
            )
        if seed is not None:
            self.model.set_params(random_state=seed)

    def learn_one(self, x: dict[Any, Any], y: Any, w: float = 1.0) -> None:
        self.model.learn_one(x, y, w)


class RiverClassifier(_Adapter, base.Classifier):
    """XCS, UCS or ZCS-DM; by default the model of `evorules stream`."""

    _task = "classification"

    @property
    def _multiclass(self) -> bool:
        return True

    def predict_one(self, x: dict[Any, Any], **_: Any) -> Any:
        return self.model.predict_one(x)

    def predict_proba_one(self, x: dict[Any, Any], **_: Any) -> dict[Any, float]:
        return self.model.predict_proba_one(x)


class RiverRegressor(_Adapter, base.Regressor):
    """XCSF. Like River's own regressors, it predicts 0 until it has learned a row."""

    _task = "regression"

    def predict_one(self, x: dict[Any, Any]) -> float:
        return self.model.predict_one(x) or 0.0
