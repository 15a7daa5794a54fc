"""Every online estimator, on streams that start small and keep changing."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

import evorules
from evorules import InputError, UCSClassifier, XCSClassifier, XCSFRegressor
from evorules.data.growth import DEFAULT_MAX_BINS
from evorules.data.problems import multiplexer
from evorules.lab.streams import stream_model

NAMES = ["XCSClassifier", "UCSClassifier", "ZCSDMClassifier", "XCSFRegressor"]


@pytest.fixture(params=NAMES)
def model(request):
    return getattr(evorules, request.param)(population_size=200, random_state=0)


@pytest.fixture(params=NAMES[:3])
def classifier(request):
    return getattr(evorules, request.param)(population_size=200, random_state=0)


def changing(model, n_rows=900):
    """Gaps, a column that starts empty, one that starts constant, new categories and classes."""
    rng, time = np.random.default_rng(0), np.arange(n_rows)
    X = pd.DataFrame(
        {
            "level": np.where(rng.random(n_rows) < 0.05, np.nan, rng.normal(time // 300 * 50)),
            "site": np.array(list("qbzac"), object)[rng.integers(0, 1 + time * 5 // n_rows)],
            "late": np.where(time < 130, None, rng.random(n_rows)),
            "note": np.where(time < 50, None, rng.choice(["u", "v"], n_rows)),
            "idle": np.where(time < 400, 7.0, rng.random(n_rows)),
            "when": pd.date_range("2024-01-01", periods=n_rows, freq="h"),
        }
    )
    if is_classifier(model):
        return X, X["site"].str.upper().to_numpy(object)
    return X, (3 * X["level"].fillna(0) + 10 * (X["site"] == "z")).to_numpy()


def learned(model):
    """The state, but for the learning curve, which only `partial_fit` records."""
    return model.export_state() | {"curve": None}


def tested(model, X, y):
    X, y = pd.DataFrame(X), np.asarray(y)
    return model.partial_fit(X[:1], y[:1]).predict_then_learn(X[1:], y[1:]), y[1:]


tested.__test__ = False


def test_batches_never_matter(model):
    X, y = changing(model)
    weights = np.random.default_rng(1).choice([0, 0.3, 1, 2.5], len(y))
    if is_classifier(model):
        model.set_params(class_weight="balanced")
    at_once = clone(model).partial_fit(X, y, sample_weight=weights)
    for rows in np.split(np.arange(len(y)), [1, 2, 7, 128, 131, 600]):
        model.partial_fit(X.iloc[rows], y[rows], sample_weight=weights[rows])
    assert learned(model) == learned(at_once)
    assert str(model.rules_) == str(at_once.rules_)
    pd.testing.assert_frame_equal(model.learning_curve_, at_once.learning_curve_)


@pytest.mark.parametrize("class_weight", [None, {"Q": 0.5, "Z": 3}])
def test_single_rows_equal_test_then_train(model, class_weight):
    if is_classifier(model):
        model.set_params(class_weight=class_weight)
    X, y = changing(model, 450)
    in_bulk = clone(model)
    expected, _ = tested(in_bulk, X, y)
    predictions = []
    for x, target in zip(X.to_dict("records"), y.tolist(), strict=True):
        predictions.append(model.predict_one(x))
        model.learn_one(x, target)
    assert predictions == [None, *expected.tolist()]
    assert learned(model) == learned(in_bulk)
    assert [model.predict_one(row) for _, row in X[::40].iterrows()] == list(model.predict(X[::40]))


@pytest.mark.parametrize("reward", [[[-1, -9], [-5, -2]], [[3, -40], [-1, 2]], [[1, 1], [1, 1]]])
def test_single_rows_follow_a_matrix_of_rewards(reward):
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(200, 5)), rng.integers(2, size=200)
    model = XCSClassifier(reward=reward, n_steps=100, covering="label", random_state=0).fit(X, y)
    assert [model.predict_one(row) for row in X] == model.predict(X).tolist()


def test_single_rows_follow_a_change_of_vote():
    rng = np.random.default_rng(0)
    X, y = rng.integers(4, size=(200, 5)), rng.integers(2, size=200)
    model = UCSClassifier(vote="fitness", n_steps=1000, random_state=0).fit(X, y)
    model.partial_fit(X[:1], y[:1]).set_params(vote="numerosity").learn_one(X[1], y[1])
    assert [model.predict_one(row) for row in X] == model.predict(X).tolist()


@pytest.mark.parametrize("stop", [1, 40, 508])
def test_a_saved_stream_goes_on_exactly(model, stop, tmp_path):
    X, y = changing(model)
    model.partial_fit(X[:stop], y[:stop])
    evorules.save(model, tmp_path / "model")
    copies = evorules.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))
    expected = model.predict_then_learn(X[stop:], y[stop:]).tolist()
    for copy in copies:
        assert copy.predict_then_learn(X[stop:], y[stop:]).tolist() == expected


def test_a_saved_stream_holds_no_rows(model):
    X = np.random.default_rng(0).random((900, 3))
    X = pd.DataFrame(X).assign(site=np.where(X[:, 0] > 0.5, "a", "b"))
    support = model.partial_fit(X, X[0] > 0.5).rules_.statistics["support"]
    for kept in model.export_state()["recent"], model.__getstate__()["recent_"]:
        assert 0 < len(kept["targets"]) < 900
        for column in *kept["numbers"], *kept["categories"], kept["targets"]:
            assert column == sorted(column)
    copy = pickle.loads(pickle.dumps(model))
    assert copy.rules_.statistics["support"].tolist() == support.tolist()


def test_a_wide_stream_finds_its_useful_terms():
    X = np.random.default_rng(0).normal(size=(6000, 80))
    model = XCSFRegressor(random_state=0).partial_fit(X, X[:, 5] + X[:, 40] - X[:, 78])
    assert model.score(X, X[:, 5] + X[:, 40] - X[:, 78]) > 0.99


def test_rows_without_a_target_are_only_predicted(model):
    X, y = changing(model, 600)
    hidden = (np.arange(600) % 7 > 4) & (np.arange(600) > 140)
    without = clone(model)
    expected, _ = tested(without, X[~hidden], y[~hidden])
    predictions, _ = tested(model, X, np.where(hidden, None, y))
    assert predictions[~hidden[1:]].tolist() == expected.tolist()
    assert learned(model) == learned(without)


def test_new_categories_and_classes_are_learned(classifier):
    X, y = changing(classifier, 4000)
    predicted, actual = tested(classifier, X[["site", "note"]], y)
    assert classifier.classes_.tolist() == list("ABCQZ")
    assert (predicted == actual)[-300:].mean() > 0.9
    assert list(classifier.predict_proba_one({"site": "c"})) == list("ABCQZ")


def test_values_far_outside_the_first_range_are_learned(model):
    x = np.random.default_rng(0).random(9000)
    X = (x + np.where(np.arange(9000) < 2000, 0, 1e6))[:, None]
    if is_classifier(model):
        predicted, actual = tested(model, X, x > 0.5)
        assert (predicted == actual)[-1000:].mean() > 0.9
    else:
        predicted, actual = tested(model, X, 5 * x)
        assert np.abs(predicted - actual)[-1000:].mean() < 0.02


def test_old_rules_keep_their_meaning(model):
    X, y = changing(model, 3000)
    model.partial_fit(X[:300], y[:300])
    rules = model.rules_
    before = dict(zip(map(rules.if_text, range(len(rules))), rules.matches(X).T, strict=True))
    model.set_params(**{"ga_rate": 0} if "ga_rate" in model.get_params() else {"theta_ga": 1e9})
    first_encoding = model.encoding_
    rules = model.partial_fit(X[300:1100], y[300:1100]).rules_
    after = dict(zip(map(rules.if_text, range(len(rules))), rules.matches(X).T, strict=True))
    assert len(model.encoding_.attributes[0].edges) > len(first_encoding.attributes[0].edges)
    common = before.keys() & after.keys()
    assert len(common) >= min(len(before) // 3, 5) > 0
    for text in common:
        assert (before[text] == after[text]).all(), text


def test_memory_stays_bounded_under_endless_change(model):
    rng, sizes = np.random.default_rng(0), []
    for start in range(0, 40_000, 10_000):
        clock, x = np.arange(start, start + 10_000), rng.random(10_000)
        X = pd.DataFrame({"clock": clock, "id": [f"row {n}" for n in clock], "x": x})
        model.partial_fit(X, x > 0.5)
        sizes.append(model.population_.index.rejects.nbytes + model.recent_.ring.numbers.nbytes)
    assert max(sizes[2:]) <= 1.05 * sizes[1]
    assert len(model.encoding_.attributes[0].edges) < DEFAULT_MAX_BINS
    assert model.encoding_.attributes[0].edges.max() > 35_000


@pytest.mark.parametrize(
    "make",
    [
        lambda: stream_model(None, "classification", {"random_state": 0}),
        lambda: UCSClassifier(random_state=0),
        lambda: XCSClassifier(population_size=800, random_state=0),
    ],
)
def test_recovery_from_a_flip_takes_at_most_twice_as_long(make):
    X, y = multiplexer(11, 30_000)
    predicted, actual = tested(make(), X, np.where(np.arange(30_000) < 15_000, y, 1 - y))
    before, after = np.split(predicted == actual, [14_999])
    level = before[-2000:].mean()
    first, second = (
        np.flatnonzero(np.convolve(hits, np.ones(500) / 500, "valid") >= level - 0.02)[0] + 500
        for hits in (before, after)
    )
    assert level > 0.97 and second <= 2 * first


def test_xcsf_follows_a_wandering_offset():
    rng = np.random.default_rng(0)
    X = rng.random((4000, 2))
    y = 10 * X[:, 0] + rng.normal(0, 0.2, 4000).cumsum()
    errors = [
        np.abs(np.subtract(*tested(XCSFRegressor(drift=drift, random_state=0), X, y))).mean()
        for drift in (None, 0)
    ]
    assert errors[0] < min(0.25, errors[1] / 2)


def test_a_weight_is_a_number_of_steps(model):
    X, y = np.random.default_rng(0).random((1000, 2)), np.arange(1000) % 2
    assert clone(model).partial_fit(X, y, sample_weight=2).n_steps_ == 2000
    assert abs(clone(model).partial_fit(X, y, sample_weight=0.25).n_steps_ - 250) <= 3
    with pytest.raises(InputError, match="Scale sample_weight"):
        model.partial_fit(X, y, sample_weight=1e9)


def test_balanced_weights_favour_the_rare_class():
    rng = np.random.default_rng(0)
    X = rng.random((6000, 1))
    y = rng.random(6000) < 0.3 * (X[:, 0] > 0.7)
    plain, balanced = (
        UCSClassifier(population_size=200, class_weight=weight, random_state=0).partial_fit(X, y)
        for weight in (None, "balanced")
    )
    assert balanced.predict(X)[y].mean() > 0.8 > plain.predict(X)[y].mean()


def test_classes_may_be_declared(classifier):
    classifier.partial_fit([[0.5]], ["b"], classes=["c", "a", "b"])
    assert classifier.classes_.tolist() == ["a", "b", "c"]
    assert classifier.predict_proba([[0.5]]).shape == (1, 3)


def test_classes_may_be_declared_after_fit(classifier):
    classifier.fit([[0.5], [0.7]] * 10, ["b", "c"] * 10)
    classifier.partial_fit([[0.5]], ["b"], classes=["c", "a", "b"])
    assert classifier.classes_.tolist() == ["a", "b", "c"]
    assert classifier.predict([[0.5], [0.7]]).tolist() == ["b", "c"]


def test_a_stream_may_start_from_written_rules():
    X = pd.DataFrame({"site": ["a", "b", "a"], "x": [1.0, 2.0, 3.0]})
    model = UCSClassifier(init="IF site = b AND x > 1.5 THEN yes", random_state=0)
    assert "IF site = b AND x > 1.5 THEN yes" in str(
        model.partial_fit(X, ["no", "yes", "no"]).rules_
    )


def test_forms_of_a_row(model, caplog):
    model.learn_one({"a": 1.0, 2: "u"}, 1)
    model.learn_one({2: "v", "a": 3, "extra": 0}, 0)
    model.learn_one([2.0, "u"], 1)
    expected = model.predict_one({"a": None, 2: "u"})
    for row in {2: "u"}, (np.nan, "u"), [pd.NA, "u"], pd.Series({2: "u"}):
        assert model.predict_one(row) == expected
    assert caplog.text.count("Ignoring 'extra'") == 1


def test_a_bad_row_leaves_the_model_as_it_was(model):
    model.partial_fit([[1.0, 2.0], [2.0, 1.0]], [0, 1])
    before = learned(model)
    bad = [([1.0], 1), (["x", 1.0], 1), (["x", 1.0], 5), ([1.0, 1.0], None), ([1.0, 1.0], np.nan)]
    for x, y in bad:
        with pytest.raises(InputError):
            model.learn_one(x, y)
    assert learned(model) == before
