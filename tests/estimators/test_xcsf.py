import re

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes
from sklearn.model_selection import cross_val_score

from evorules import InputError, XCSFRegressor
from evorules.data.terms import conversion, new_terms, term_values

ONE_RULE = {"p_wildcard": 1, "theta_ga": 1e9, "population_size": 10, "random_state": 0}


def quick(**parameters):
    return XCSFRegressor(
        **{"population_size": 400, "n_steps": 10_000, "random_state": 0} | parameters
    )


def ridge(n_rows=1500):
    X = np.random.default_rng(0).random((n_rows, 2))
    return X, np.abs(X[:, 0] - 0.4) * 5 + X[:, 1]


def mixed():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "year": rng.integers(1990, 2020, 500),
            "dose (mg)": np.where(rng.random(500) < 0.1, np.nan, rng.random(500) / 1000),
            "site": rng.choice(["north", "south", "west"], 500),
        }
    )
    y = 2 * X["year"] + 3e4 * X["dose (mg)"].fillna(0) + 20 * (X["site"] == "west")
    return X, y.rename("cost")


def weights_and_inputs(model, X):
    """The one rule's model, on 1 and the standardised columns."""
    terms, (rule,) = model.shared_.terms, model.rules_.outcomes
    slopes = np.array(list(rule.coefficients.values()))
    weights = np.append(rule.intercept + slopes @ terms["centre"], slopes * terms["scale"])
    return weights, np.column_stack([np.ones(len(X)), (X - terms["centre"]) / terms["scale"]])


@pytest.mark.parametrize("width", [1, 3, 4, 9])
@pytest.mark.parametrize("prediction", ["rls", "nlms"])
def test_updates_agree_with_the_textbook(prediction, width):
    X = np.random.default_rng(0).normal(size=(240, width))
    y = np.sin(X).sum(axis=1)
    # One step covers, and leaves a rule that has not yet been updated.
    model = XCSFRegressor(prediction=prediction, n_steps=1, drift=0, rls_scale=7, **ONE_RULE)
    w, inputs = weights_and_inputs(model.fit(X, y), X)
    V, errors = 7 * np.eye(width + 1), []
    for z, target in zip(inputs[:3], y, strict=False):
        errors.append(target - w @ z)
        gain = V @ z / (1 + z @ V @ z) if prediction == "rls" else 0.1 * z / (z @ z)
        w, V = w + gain * errors[-1], V - np.outer(gain, z @ V)
    np.testing.assert_allclose(weights_and_inputs(model.partial_fit(X[:3], y[:3]), X)[0], w)
    assert model.rules_[0].statistics["error"] == pytest.approx(np.abs(errors).mean())


@pytest.mark.parametrize(
    ("prediction", "floor"), [("rls", 0.995), ("nlms", 0.97), ("constant", 0.85)]
)
def test_each_prediction_learns_what_no_one_line_can(prediction, floor):
    X, y = ridge()
    model = quick(prediction=prediction, n_steps=None).fit(X[:1000], y[:1000])
    assert model.score(X[1000:], y[1000:]) > floor


def test_the_two_step_update_learns_and_shows_the_plain_error():
    X, y = ridge()
    assert quick(beta=0.35, eta=0.7).fit(X, y).score(X, y) > 0.99
    noise = np.random.default_rng(1).choice([-1.0, 1.0], len(y))
    model = quick(beta=0.31, eta=0.7, **ONE_RULE).fit(X, noise)
    assert model.rules_[0].statistics["error"] == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e9)])
def test_any_scale_will_do(scale, offset):
    X, y = ridge()
    X, y = X / scale + offset, y * scale + offset
    assert quick().fit(X, y).score(X, y) > 0.99


def test_the_printed_rules_are_the_model():
    X, y = mixed()
    model = quick().fit(X, y + 10 * np.sin(X["year"] / 3).to_numpy())
    rules, text = model.rules_, str(model.rules_)
    dose = X["dose (mg)"]
    terms = {"year": X["year"], "[dose (mg) is missing]": dose.isna()}
    terms["dose (mg)"] = dose.fillna(float(re.search(r"counts as: dose \(mg\) (\S+)\.", text)[1]))
    terms |= {f"[site = {site}]": X["site"] == site for site in X["site"].unique()}

    def value_of(formula):
        intercept, *parts = re.split(r" (?=[-+] )", formula.removeprefix("cost = "))
        products = (part.split(" * ") for part in parts)
        return float(intercept) + sum(float(w.replace(" ", "")) * terms[n] for w, n in products)

    values = np.array([value_of(rules.then_text(number)) for number in range(len(rules))]).T
    weights = rules.matches(X) * rules.statistics["fitness"]
    by_hand = np.average(values, axis=1, weights=weights)
    np.testing.assert_allclose(by_hand, model.predict(X), atol=1e-3 * y.std())
    assert rules.statistics["support"].tolist() == rules.matches(X).sum(axis=0).tolist()


def test_a_row_that_nothing_matches_gets_the_global_model():
    X, y = mixed()
    model = quick(max_rules=1, p_wildcard=0, spread=0.2, theta_ga=1e9).fit(X, y)
    unmatched = ~model.rules_.matches(X).any(axis=1)
    assert unmatched.sum() > 100
    assert model.score(X[unmatched], y[unmatched]) > 0.999
    assert model.rules_.default.coefficients["year"] == pytest.approx(2, rel=1e-3)


def test_wild_inputs_give_sensible_values():
    X, y = ridge()
    X[:3, 0] = np.inf, -np.inf, 1e300
    model = quick().fit(X, y)
    wild = model.predict([[np.inf, -np.inf], [1e300, 0], [-1e9, np.nan]])
    assert (np.abs(wild - y.mean()) < 2 * np.ptp(y)).all()
    assert model.score(X[3:], y[3:]) > 0.9


def test_compaction_keeps_the_accuracy():
    X, y = ridge()
    model = quick(max_rules=4).fit(X, y)
    assert len(model.rules_) <= 4 and model.score(X, y) > 0.99


def test_condensation_shrinks_the_population():
    X, _ = ridge()
    y = np.sin(6 * X[:, 0]) + X[:, 1] ** 2
    condensed = quick(n_condensation_steps=50_000).fit(X, y)
    assert len(condensed.rules_) < len(quick().fit(X, y).rules_) / 3
    assert condensed.score(X, y) > 0.99


def test_a_wide_table_keeps_the_useful_terms():
    X = np.random.default_rng(0).normal(size=(600, 200))
    y = X[:, 150] - 2 * X[:, 77]
    model = quick(max_terms=3).fit(X[:400], y[:400])
    assert {"x77", "x150"} < set(model.rules_.default.coefficients)
    assert model.score(X[400:], y[400:]) > 0.99


def test_the_penalty_holds_back_overfitting():
    X, y = load_diabetes(return_X_y=True)
    with_it, without = (
        cross_val_score(quick(complexity_penalty=penalty), X, y, cv=3).mean() for penalty in (1, 0)
    )
    assert with_it > max(0.38, without)


def test_new_scales_leave_each_model_the_same_function():
    X, y = mixed()
    model = quick(n_steps=1).fit(X, y)
    encoding, old = model.encoding_, model.shared_.terms
    new = new_terms(encoding, old[["attribute", "code"]].tolist())
    rows = encoding.encode(X), encoding.numbers(X)
    before, after = (np.insert(term_values(terms, *rows), 0, 1, axis=1) for terms in (old, new))
    np.testing.assert_allclose(after @ conversion(old, new).T, before, atol=1e-9)


@pytest.mark.parametrize("n_rows", [10, 40_000])
def test_predictions_repeat_bit_for_bit_under_threads(n_rows):
    model, (X, _) = quick().fit(*ridge()), ridge(n_rows)
    outputs = {model.set_params(n_jobs=n).predict(X).tobytes() for n in (1, 1, 1, 2, 2, 2)}
    assert len(outputs) == 1


def test_mistakes_are_named():
    X, y = ridge(50)
    with pytest.raises(InputError, match="numeric target"):
        quick().fit(X, ["a"] * 50)
    with pytest.raises(InputError, match="prediction cannot change"):
        quick().fit(X, y).set_params(prediction="nlms").partial_fit(X, y)
