"""What is special to RuleClassifier and RuleRegressor. The shared battery covers the rest."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_wine, make_friedman1
from sklearn.metrics import log_loss

from evorules import InputError, RuleClassifier, RuleRegressor, load, read_table, save


def noisy(n_rows, seed=0):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.random((n_rows, 5)).round(2), columns=list("abcde"))
    X["kind"] = rng.choice(list("pqrst"), n_rows)
    logits = 2.5 * ((X["a"] > 0.5) & X["kind"].isin(["p", "s"])) - 2 * (X["b"] > 0.7)
    chances = 1 / (1 + np.exp(-logits))
    return X, rng.random(n_rows) < chances, chances


def totals_by_hand(text, row):
    """A reader with nothing but the printed rules."""

    def holds(test):
        if test.startswith("("):
            test = test[1:].removesuffix(" or missing)")
            return pd.isna(row[re.search("[a-z]+", test)[0]]) or holds(test)
        value = row[re.search("[a-z]+", test)[0]]
        if test.endswith("missing") or pd.isna(value):
            return test.endswith("is missing" if pd.isna(value) else "is not missing")
        if isinstance(value, str):
            listed = re.findall(r"\b[a-z]\b", test)
            return (value in listed) != ("not in" in test or "!=" in test)
        return eval(re.sub("[a-z]+", repr(value), test))

    totals = {}
    for line in text.splitlines():
        if found := re.match(r"(?:IF (.*) THEN|ALWAYS) ([^#]*)", line):
            fires = found[1] is None or all(map(holds, found[1].split(" AND ")))
            for label, points in re.findall(r"(\w+) ([-+][\d.]+)", found[2]):
                totals[label] = totals.get(label, 0) + fires * Decimal(points)
    return totals


@pytest.mark.parametrize("n_classes", [2, 4, None])
def test_the_printed_rules_reproduce_every_prediction(n_classes):
    X, _, chances = noisy(900)
    amounts = 30 * chances + 20 * X["c"] + np.random.default_rng(1).normal(0, 5, 900)
    X = X.mask(np.random.default_rng(2).random(X.shape) < 0.1)
    X.loc[850:, "kind"] = "z"
    y = amounts if n_classes is None else pd.qcut(amounts, n_classes, labels=False)
    model = (RuleClassifier if n_classes else RuleRegressor)(random_state=0)
    text = str(model.fit(X[:600], y[:600].rename("y")).rules_)
    for row, predicted in zip(X[600:].to_dict("records"), model.predict(X[600:]), strict=True):
        totals = totals_by_hand(text, row)
        if n_classes is None:
            assert float(totals["y"]) == predicted
        else:
            order = re.search("the first of: (.*)\\.", text)[1].split(", ")
            assert max(order, key=lambda label: totals.get(label, 0)) == str(predicted)


def test_probabilities_are_close_to_the_true_ones():
    model = RuleClassifier(random_state=0).fit(*noisy(4000)[:2])
    X, y, chances = noisy(4000, seed=1)
    assert log_loss(y, model.predict_proba(X)) < log_loss(y, chances) + 0.01
    assert {"a > 0.5", "kind in {p, s}"} <= set(re.split(" AND |IF | THEN ", str(model.rules_)))


def test_the_twenty_bit_multiplexer_is_solved_from_few_rows():
    X, y = read_table("builtin:mux20:3000")
    model = RuleClassifier(random_state=0).fit(X[:1600], y[:1600])
    assert model.score(X[1600:], y[1600:]) == 1


def test_three_columns_that_only_matter_together_are_found():
    X = np.random.default_rng(0).integers(0, 2, (2000, 15))
    y = X[:, 2] ^ X[:, 7] ^ X[:, 11]
    assert RuleClassifier(random_state=0).fit(X[:1000], y[:1000]).score(X[1000:], y[1000:]) == 1


@pytest.mark.parametrize("kind", [RuleClassifier, RuleRegressor])
@pytest.mark.parametrize("shape", [(60, 5), (300, 40), (3000, 10)])
def test_pure_noise_gives_few_rules_or_none(kind, shape):
    rng = np.random.default_rng(0)
    models = (
        kind(random_state=0).fit(rng.random(shape), rng.integers(0, 2, shape[0])) for _ in range(4)
    )
    assert np.mean([len(model.rules_) for model in models]) <= 2


def test_a_simple_truth_gets_a_simple_model():
    X = pd.DataFrame({"age": np.random.default_rng(0).integers(18, 48, 400)})
    X["noise"] = np.random.default_rng(1).random(400)
    (rule,) = RuleClassifier(random_state=0).fit(X, X["age"] > 40).rules_
    assert rule.text.startswith("IF age > 40 THEN True +")


def test_a_rare_class_gets_rules_when_classes_are_balanced():
    X, _, _ = noisy(3000)
    y = np.random.default_rng(1).random(3000) < 0.002 + 0.3 * ((X["a"] > 0.8) & (X["c"] < 0.3))
    assert 0.015 < y.mean() < 0.025
    model = RuleClassifier(class_weight="balanced", random_state=0).fit(X, y)
    assert True in model.rules_.outcomes
    assert model.predict(X)[y].mean() > 0.8 and model.predict(X)[~y].mean() < 0.15


def test_smaller_sizes_are_whole_models(tmp_path):
    X, y = load_wine(return_X_y=True, as_frame=True)
    model = RuleClassifier(random_state=0).fit(X, y)
    sizes = model.score_sizes(X, y)
    assert sizes["n_rules"].tolist() == list(range(len(sizes)))
    np.testing.assert_allclose(sizes["accuracy"], sizes["train_accuracy"])
    assert sizes["accuracy"][0] == y.value_counts(normalize=True).max()
    assert sizes["accuracy"][4] > 0.9

    save(model, tmp_path / "model.json")
    smaller = load(tmp_path / "model.json").with_size(4)
    assert smaller.rules_.conditions == model.rules_.conditions[:4]
    assert str(smaller.rules_) == str(model.with_size(4).rules_)
    assert len(model.rules_) == len(model.with_size(1000).rules_) > 4


def test_threads_change_nothing_on_a_table_that_is_sampled():
    X, y, _ = noisy(70_000)
    one, two = (RuleClassifier(max_rules=4, n_jobs=n, random_state=0).fit(X, y) for n in (1, 2))
    assert one.export_state() == two.export_state()
    assert (one.predict_proba(X) == two.predict_proba(X)).all()
    assert (one.predict_proba(X)[-5:] == one.predict_proba(X[-5:])).all()


def test_a_callback_follows_and_stops_the_search():
    X, y = load_wine(return_X_y=True)
    calls = []
    model = RuleClassifier(random_state=0)
    model.fit(X, y, callback=lambda _, done, total: calls.append((done, total)) or done == 3)
    assert [done for done, _ in calls] == [1, 2, 3] and calls[0][1] > 3
    assert len(model.rules_) == 3


@pytest.mark.parametrize("scale, offset", [(1e-30, 0), (1, 1e9), (1e40, 0)])
def test_a_numeric_target_may_have_any_scale(scale, offset):
    X, y = make_friedman1(1500, noise=0.5, random_state=0)
    y = scale * y + offset
    model = RuleRegressor(random_state=0).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > 0.75
    assert model.feature_importances_[:5].sum() > 0.95


def test_tables_with_nothing_to_learn():
    X = np.ones((20, 2))
    assert RuleClassifier().fit(X, [0] * 5 + [1] * 15).predict_proba(X)[0, 1] == pytest.approx(
        0.75, abs=0.01
    )
    assert RuleClassifier().fit(np.eye(3), ["a"] * 3).predict(np.eye(3)).tolist() == ["a"] * 3
    assert RuleRegressor().fit(np.eye(3), [0.001234] * 3).predict(np.eye(3))[0] == 0.001234


def test_a_small_truth_table_is_learned_exactly():
    X, y = read_table("builtin:mux6")
    assert RuleClassifier(random_state=0).fit(X, y).score(X, y) == 1
    X = np.array([[0, 0], [0, 1], [1, 0], [1, 1]] * 3)
    assert RuleClassifier(random_state=0).fit(X, X[:, 0] ^ X[:, 1]).score(X, X[:, 0] ^ X[:, 1]) == 1


def test_a_column_of_thousands_of_categories_gives_short_lists():
    rng = np.random.default_rng(0)
    codes = np.where(rng.random(12_000) < 0.3, rng.integers(0, 6, 12_000), np.arange(12_000) // 3)
    X = pd.DataFrame({"shop": pd.Categorical(codes)})
    model = RuleClassifier(random_state=0).fit(X, codes < 3)
    assert model.rules_[0].text.startswith("IF shop in {0, 1, 2} THEN True")


@pytest.mark.parametrize("name", ["max_rules", "max_conditions", "n_jobs"])
def test_zero_is_refused(name):
    with pytest.raises(InputError, match=name):
        RuleClassifier(**{name: 0}).fit(*noisy(20)[:2])
