import pytest

pytest.importorskip("river")

from river import evaluate, metrics, preprocessing
from river.datasets import synth

from evorules import InputError, XCSClassifier, XCSFRegressor
from evorules.river import RiverClassifier, RiverRegressor


def test_a_classifier_in_rivers_evaluation_loop():
    rows = list(synth.SEA(seed=0).take(3000))
    assert (
        evaluate.progressive_val_score(rows, RiverClassifier(seed=0), metrics.Accuracy()).get()
        > 0.88
    )
    assert (
        evaluate.progressive_val_score(rows, RiverClassifier(seed=0), metrics.ROCAUC()).get() > 0.88
    )


def test_a_regressor_in_a_pipeline():
    model = preprocessing.StandardScaler() | RiverRegressor(seed=0)
    rows = synth.Friedman(seed=0).take(3000)
    assert evaluate.progressive_val_score(rows, model, metrics.R2()).get() > 0.7


def test_a_clone_starts_afresh():
    model = RiverClassifier(XCSClassifier(population_size=50), seed=0)
    model.learn_one({"x": 1.0}, "yes")
    assert model.predict_one({"x": 1.0}) == "yes"
    assert model.clone().predict_one({"x": 1.0}) is None
    assert model.clone().model.population_size == 50
    assert "RiverClassifier" in repr(model)


def test_the_wrong_kind_of_model_is_refused():
    with pytest.raises(InputError, match="for classification"):
        RiverClassifier(XCSFRegressor())
