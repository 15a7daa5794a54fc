"""One battery of tests for every estimator that the package exports."""

import pickle
import subprocess
import sys
from io import StringIO

import joblib
import numpy as np
import pandas as pd
import polars
import pytest
from scipy import sparse
from sklearn.base import clone, is_classifier
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, check_estimator

import evorules
from evorules import InputError
from evorules.report.exports import FORMATS

NAMES = [name for name in evorules.__all__ if name.endswith(("Classifier", "Regressor"))]
QUICK = {"n_steps": 4000, "n_passes": 20, "population_size": 300, "random_state": 0}


def quick(name, **parameters):
    model = getattr(evorules, name)()
    known = model.get_params()
    return model.set_params(**{key: QUICK[key] for key in QUICK if key in known} | parameters)


@pytest.fixture(params=NAMES)
def model(request):
    return quick(request.param)


@pytest.fixture(params=[name for name in NAMES if name.endswith("Classifier")])
def classifier(request):
    return quick(request.param)


def numbers(seed=0, n_rows=200, n_columns=4):
    X = np.random.default_rng(seed).random((n_rows, n_columns))
    return X, (X[:, 0] + 0.3 * X[:, -1] > 0.65).astype(int)


def mixed(n_rows=300):
    rng = np.random.default_rng(1)
    X = pd.DataFrame(
        {
            "width (cm)": rng.normal(size=n_rows).round(2),
            "a-b": rng.choice(["O'Brien", "<b>", "=1+1", "x, y"], n_rows),
            "x<=1": pd.array(rng.random(n_rows) > 0.5, dtype="boolean"),
            "2nd": pd.array(rng.integers(0, 9, n_rows), dtype="Int64"),
            "größe": pd.Categorical(rng.choice(["S", "M", "L"], n_rows)),
        }
    )
    y = ((X["width (cm)"] > 0) & (X["a-b"] != "<b>") | (X["größe"] == "S")).astype(int)
    return X.mask(rng.random(X.shape) < 0.05), y


def outputs(model, X):
    return model.predict_proba(X) if is_classifier(model) else model.predict(X)


def assert_same_model(one, other, X):
    assert str(one.rules_) == str(other.rules_)
    np.testing.assert_array_equal(outputs(one, X), outputs(other, X))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.SkipTestWarning")
def test_scikit_learns_checks(model):
    reason = "A weight changes how often a row is drawn, which repeating it would do differently."
    expected = {
        f"check_sample_weight_equivalence_on_{form}_data": reason for form in ("dense", "sparse")
    }
    check_estimator(model, expected_failed_checks=expected)
    check_dataframe_column_names_consistency(type(model).__name__, model)


def test_the_form_of_an_array_does_not_matter(model):
    X, y = numbers()
    expected = clone(model).fit(X, y)
    for same in np.asfortranarray(X), X.repeat(2, axis=1)[:, ::2], X.tolist(), sparse.csr_array(X):
        assert_same_model(clone(model).fit(same, y), expected, X)


def test_polars_is_read_like_pandas(model):
    X, y = mixed()
    X = X.astype({"größe": object})
    from_polars = clone(model).fit(polars.from_pandas(X), polars.Series(y))
    assert_same_model(from_polars, model.fit(X, y), X)


@pytest.mark.parametrize("labels", [("no", "yes"), (3, 7), (False, True)])
def test_labels_come_back_in_their_type(classifier, labels):
    X, y = numbers()
    y = np.array(labels)[y]
    predicted = classifier.fit(X, y).predict(X)
    assert predicted.dtype == y.dtype
    assert classifier.score(X, y) > 0.85


def test_a_raw_frame_with_awkward_names_and_gaps(model):
    X, y = mixed()
    assert model.fit(X, y).score(X, y) > (0.85 if is_classifier(model) else 0.5)
    assert "width (cm)" in str(model.rules_)
    assert "größe" in " ".join(model.rules_.to_frame()["rule"])
    assert "<b>" not in model.rules_._repr_html_()
    whole = outputs(model, X)
    for row in range(0, 60, 7):
        np.testing.assert_allclose(outputs(model, X.iloc[[row]])[0], whole[row], rtol=1e-12)


def test_rules_export_in_every_format(model):
    rules = model.fit(*mixed()).rules_
    texts = {form: evorules.export(model, form) for form in FORMATS}
    table = pd.read_csv(StringIO(texts["csv"]), dtype=str)[:-1]
    assert table["rule"].tolist() == [rule.text for rule in rules]
    assert table["outcome"].tolist() == list(map(str, rules.outcomes))


def test_one_feature_with_default_settings(classifier):
    X = pd.DataFrame({"age": np.random.default_rng(0).integers(18, 91, 200)})
    model = type(classifier)(random_state=0).fit(X, X["age"] > 40)
    assert model.score(X, X["age"] > 40) >= 0.95
    assert any(f"age {sign} 4" in str(model.rules_) for sign in (">", "<="))


def test_prediction_changes_nothing(model):
    X, y = numbers(n_columns=20)
    before = model.fit(X, y).export_state()
    far = outputs(model, np.random.default_rng(1).uniform(5, 6, (5000, 20)))
    blank = outputs(model, np.full((2, 20), np.nan))
    assert np.isfinite(far).all() and np.isfinite(blank).all()
    assert model.export_state() == before


def test_refit_starts_afresh(model):
    X, y = numbers()
    refitted = clone(model).fit(*mixed()).fit(X, y)
    assert refitted.export_state() == model.fit(X, y).export_state()


def test_labels_follow_probabilities(classifier):
    X, _ = numbers(n_rows=400)
    y = np.random.default_rng(2).random(400) < 0.6 * X[:, 0]
    probabilities = classifier.fit(X, y).predict_proba(X)
    assert (probabilities >= 0).all()
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert (classifier.predict(X) == classifier.classes_[probabilities.argmax(axis=1)]).all()


def test_forms_of_seed(model):
    X, y = numbers()
    for seed in None, np.random.RandomState(0), np.random.default_rng(0):
        assert len(clone(model).set_params(random_state=seed).fit(X, y).rules_)
    assert_same_model(clone(model).fit(X, y), clone(model).fit(X, y), X)
    with pytest.raises(InputError, match="random_state"):
        model.set_params(random_state="abc").fit(X, y)


def test_every_parameter_refuses_nonsense_by_name(model):
    X, y = numbers(n_rows=30)
    for name in model.get_params():
        broken = clone(model).set_params(**{name: "nonsense"})
        with pytest.raises(InputError, match=name):
            broken.fit(X, y)
        with pytest.raises(NotFittedError):
            broken.predict(X)


def test_size_limits_hold(model):
    limits = {"population_size": 50, "max_rules": 5, "max_conditions": 2}
    limits = {name: limits[name] for name in limits if name in model.get_params()}
    frame = model.set_params(**limits).fit(*numbers(n_columns=8)).rules_.to_frame()
    assert 0 < len(frame) <= limits.get("max_rules", 50)
    assert frame["n_conditions"].max() <= limits.get("max_conditions", 8)


def test_support_and_precision_are_counted_on_the_training_rows(classifier):
    X, y = mixed()
    rules = classifier.fit(X, y).rules_
    frame, matched = rules.to_frame(), rules.matches(X)
    assert frame["support"].tolist() == matched.sum(axis=0).tolist()
    right = (matched & (y.to_numpy()[:, None] == np.array(rules.outcomes))).sum(axis=0)
    np.testing.assert_allclose((frame["precision"] * frame["support"]).fillna(0), right)


def test_rows_without_weight_leave_no_trace(model):
    X, y = numbers()
    weights = np.arange(200) < 150
    assert_same_model(clone(model).fit(X, y, weights), model.fit(X[:150], y[:150]), X)


def test_class_weight_favours_the_rare_class(classifier):
    X, _ = numbers(n_rows=1000, n_columns=2)
    y = np.random.default_rng(3).random(1000) < 0.2 * (X[:, 0] > 0.7)
    plain = clone(classifier).fit(X, y).predict(X)
    balanced = classifier.set_params(class_weight="balanced").fit(X, y).predict(X)
    assert balanced[y].mean() > max(0.7, plain[y].mean())


def test_in_a_pipeline_and_a_search(model):
    X, y = numbers()
    grid = {f"{type(model).__name__.lower()}__max_bins": [2, 16]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=2).fit(X, y)
    assert search.best_score_ > 0.5


def test_pickles_open_in_another_process_and_go_on_learning(tmp_path):
    X, y = mixed()
    models = [quick(name).fit(X, y) for name in NAMES]
    (tmp_path / "pickled").write_bytes(pickle.dumps(models))
    joblib.dump((models, X, y), tmp_path / "dumped")
    script = """
import joblib, pickle
dumped, X, y = joblib.load("dumped", mmap_mode="r")
models = dumped + pickle.load(open("pickled", "rb"))
models = [m.partial_fit(X, y) if hasattr(m, "partial_fit") else m for m in models]
pickle.dump([(m.export_state(), m.predict(X).tolist()) for m in models], open("out", "wb"))
"""
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, check=True)
    models = [each.partial_fit(X, y) if hasattr(each, "partial_fit") else each for each in models]
    expected = [(each.export_state(), each.predict(X).tolist()) for each in models]
    assert pickle.loads((tmp_path / "out").read_bytes()) == 2 * expected
