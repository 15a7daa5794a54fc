"""Explanations, SQL, importance and consistency reports, for every kind of model."""

import sqlite3
from functools import cache

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

import evorules
from evorules import InputError, RuleClassifier, RuleRegressor, UCSClassifier

NAMES = [name for name in evorules.__all__ if name.endswith(("Classifier", "Regressor"))]
QUICK = {"n_steps": 10_000, "n_passes": 10, "population_size": 300, "random_state": 0}
LABELS = np.array(["O'Brien", "<b>", '=1+"1"'])


def table(n_rows, seed, categories=("a'b", 'c"d', "--e", "f\ng")):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            'it\'s "x"': rng.normal(size=n_rows).round(1),
            "select": rng.choice(categories, n_rows),
            "flag": pd.array(rng.random(n_rows) > 0.5, dtype="boolean"),
            "when": pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 40, n_rows), "D"),
            "score_1": rng.integers(0, 5, n_rows),
        }
    )
    X = X.mask(rng.random(X.shape) < 0.1)
    level = (X.iloc[:, 0].fillna(1) > 0.3) * 1 + ((X["select"] != "a'b") & X["flag"].fillna(False))
    return X, np.where(X["when"] > "2020-02-01", 0, level.astype(int))


@cache
def fitted(name):
    model = getattr(evorules, name)()
    model.set_params(**{key: QUICK[key] for key in QUICK if key in model.get_params()})
    X, level = table(500, seed=0)
    return model.fit(X, LABELS[level] if is_classifier(model) else 2.5 * level + X["flag"].isna())


@pytest.fixture(params=NAMES)
def model(request):
    return fitted(request.param)


def awkward_rows(model):
    """With gaps, unseen categories, and a value on every bound."""
    X, _ = table(600, seed=1, categories=("a'b", 'c"d', "--e", "f\ng", "unseen"))
    numbers, _, _, dates, _ = (attribute.edges for attribute in model.encoding_.attributes)
    X.iloc[: len(numbers), 0] = numbers
    X.iloc[: len(dates), 3] = pd.to_datetime(dates.astype(int), unit="s")
    return X


def run_sql(model, X):
    database = sqlite3.connect(":memory:")
    try:
        X.to_sql("my 'table'", database, index=False)
        return pd.read_sql(model.to_sql("my 'table'"), database)
    finally:
        database.close()


def test_the_parts_of_an_explanation_add_up_to_the_prediction(model):
    X = awkward_rows(model).iloc[100:200]
    explanation = model.explain(X)
    sums = explanation.to_frame().groupby("row").sum(numeric_only=True).drop(columns="number")
    assert sums.index.equals(X.index)
    np.testing.assert_allclose(sums, explanation.totals, atol=1e-9)
    if is_classifier(model):
        assert (explanation.totals.idxmax(axis=1) == model.predict(X)).all()
    else:
        assert (explanation.totals.iloc[:, 0] == model.predict(X)).all()


def test_an_explanation_lists_the_rules_that_match(model):
    X = awkward_rows(model).iloc[:20]
    explanation = model.explain(X)
    for record, matched in zip(explanation.records(), model.rules_.matches(X), strict=True):
        expected = (matched.nonzero()[0] + 1).tolist()
        is_list = isinstance(model, evorules.ZCSDMClassifier)
        assert [rule["number"] for rule in record["rules"]] == expected[: 1 if is_list else None]
    assert str(explanation).count("Row ") == 20
    assert "15 more rows" in repr(explanation)
    assert "<b>" not in explanation._repr_html_()


def test_sql_agrees_with_predict_on_every_row(model):
    X = awkward_rows(model)
    if isinstance(model, evorules.XCSFRegressor):
        with pytest.raises(InputError, match="dates of 'when'"):
            model.to_sql()
        X = X.assign(when=X["when"].dt.day)
        model = clone(model).fit(X[:400], model.predict(awkward_rows(model))[:400])
    scored = run_sql(model, X)
    assert list(scored.columns[:5]) == list(X.columns) and scored.columns.is_unique
    if isinstance(model, RuleRegressor) or is_classifier(model):
        assert scored["prediction"].tolist() == model.predict(X).tolist()
    else:
        np.testing.assert_allclose(scored["prediction"], model.predict(X), atol=1e-5)


def test_sql_refuses_a_table_that_lacks_a_column():
    model = fitted("RuleClassifier")
    with pytest.raises(pd.errors.DatabaseError, match="no such column"):
        run_sql(model, awkward_rows(model).drop(columns="select"))


@pytest.mark.parametrize("name", NAMES)
@pytest.mark.parametrize(("column", "target"), [("Prediction", "y"), ("x", "prediction")])
def test_sql_does_not_reuse_the_name_of_a_column(name, column, target):
    frame = pd.DataFrame({column: np.arange(60), target: np.arange(60) // 30})
    model = clone(fitted(name)).fit(frame[[column]], frame[target])
    scored = run_sql(model, frame)
    np.testing.assert_allclose(scored["rule_prediction"], model.predict(frame[[column]]), atol=1e-9)


def test_sql_takes_more_rules_than_sqlite_can_chain():
    X = pd.DataFrame(np.random.default_rng(0).random((300, 8))).add_prefix("x")
    y = np.random.default_rng(1).random(300) < 0.9
    model = UCSClassifier(n_steps=4000, population_size=6000, theta_ga=0, random_state=0)
    assert list(model.fit(X, y).rules_.outcomes).count(True) > 1000
    assert (run_sql(model, X)["prediction"] == model.predict(X)).all()


def test_importances_are_shares(model):
    assert model.feature_importances_.shape == (5,)
    assert model.feature_importances_.min() >= 0
    assert model.feature_importances_.sum() == pytest.approx(1)


def test_columns_that_act_together_are_found():
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 2, (600, 8)), columns=list("abcdefgh"))
    model = RuleClassifier(random_state=0).fit(X, X["c"] ^ X["f"])
    assert model.interactions_.iloc[0][["first", "second"]].tolist() == ["c", "f"]
    assert model.feature_importances_[[2, 5]].sum() > 0.9


def test_a_notebook_shows_the_rules_as_text(model):
    page = model._repr_mimebundle_()["text/html"]
    assert "THEN" in page and "<b>" not in page[page.index(">IF</th>") :]
    assert "THEN" not in type(model)()._repr_mimebundle_()["text/html"]


def test_the_consistency_report_agrees_with_plain_loops():
    model = fitted("XCSClassifier")
    X = awkward_rows(model).iloc[:30]
    report, rules, matched = model.check_rules(X), model.rules_, model.rules_.matches(X)
    subsumed, contradictions = set(), set()
    for a, first in enumerate(rules.conditions):
        for b, second in enumerate(rules.conditions):
            same_class = rules.outcomes[a] == rules.outcomes[b]
            n_opposed = int(rules.opposed[a]) + int(rules.opposed[b])
            is_wider = all(key in first and not first[key] & ~second[key] for key in second)
            if same_class and n_opposed != 1 and is_wider and (first != second or b < a):
                subsumed.add(a + 1)
            if a < b and n_opposed == same_class and (n := (matched[:, a] & matched[:, b]).sum()):
                contradictions.add((a + 1, b + 1, n))
    assert set(report.subsumed["rule"]) == subsumed != set()
    assert set(report.contradictions.itertuples(index=False, name=None)) == contradictions != set()
    assert report.never_fire == (np.flatnonzero(~matched.any(axis=0)) + 1).tolist() != []


def test_uncovered_rows_are_named(model):
    X = awkward_rows(model).iloc[300:]
    if hasattr(model, "with_size"):
        model = model.with_size(1)
    report = model.check_rules(X)
    assert report.uncovered_rows.equals(X.index[~model.rules_.matches(X).any(axis=1)])
    assert f"no rule covers: {len(report.uncovered_rows)}" in str(report)


@pytest.mark.parametrize("name", ["XCSClassifier", "UCSClassifier", "ZCSDMClassifier"])
@pytest.mark.parametrize("method", ["distil", "qrf", "qrc", "pdrc"])
def test_compaction_keeps_most_accuracy_and_leaves_the_original(name, method):
    model, (X, level) = fitted(name), table(500, seed=0)
    before, y = model.export_state(), LABELS[level]
    smaller = model.compact(X, y, method)
    assert model.export_state() == before
    # ZCS-DM's list is already short.
    assert 0 < len(smaller.rules_) <= len(model.rules_) - (name != "ZCSDMClassifier")
    assert smaller.score(X, y) > model.score(X, y) - 0.1
    if method != "distil":
        assert {rule.text for rule in smaller.rules_} <= {rule.text for rule in model.rules_}


def test_distilling_a_population_takes_limits():
    model, (X, level) = fitted("UCSClassifier"), table(500, seed=0)
    rules = model.compact(X, LABELS[level], max_rules=3, max_conditions=1).rules_
    assert [len(condition) for condition in rules.conditions] == [1, 1, 1]
    with pytest.raises(InputError, match="max_rules"):
        model.compact(X, LABELS[level], "qrf", max_rules=3)
    with pytest.raises(InputError, match="method"):
        model.compact(X, LABELS[level], "fu1")
