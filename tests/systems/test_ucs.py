import numpy as np
import pandas as pd
import pytest

from evorules import UCSClassifier
from evorules.data.encoding import Encoding
from evorules.data.problems import multiplexer
from evorules.systems.relief import relief_scores

NO_GA = {"theta_ga": 1e9, "attribute_scores": None, "random_state": 0}


def hidden_xor(n_rows=600, width=100, seed=0):
    X = np.random.default_rng(seed).integers(2, size=(n_rows, width))
    return X, X[:, 3] ^ X[:, 70]


def statistics_of(model):
    return {rule.text: rule.statistics for rule in model.rules_}


def test_classic_fitness_is_accuracy_to_the_power_nu():
    X, y = np.array([[0], [0], [0], [1]]), ["a", "a", "b", "b"]
    init = ["IF x0 <= 0 THEN a", "IF always THEN b"]
    rules = statistics_of(
        UCSClassifier(init=init, smoothing=0, nu=3, n_steps=40, **NO_GA).fit(X, y)
    )
    assert [rules[text]["experience"] for text in init] == [30, 40]
    assert [rules[text]["fitness"] for text in init] == pytest.approx([(2 / 3) ** 3, 0.5**3])


def test_meeting_the_same_rows_again_is_no_new_evidence():
    X, init = np.arange(10)[:, None], ["IF x0 <= 1 THEN True", "IF always THEN False"]
    model = UCSClassifier(init=init, smoothing=2, n_steps=1000, **NO_GA).fit(X, X[:, 0] <= 1)
    assert statistics_of(model)[init[0]]["accuracy"] == pytest.approx((2 + 1) / (2 + 2), abs=0.005)


def test_equally_accurate_rules_share_their_niche():
    init = ["IF x0 <= 0 THEN 0", "IF x1 <= 0 THEN 0", "IF x0 > 0 THEN 1"]
    model = UCSClassifier(init=init, fitness_sharing=True, n_steps=400, **NO_GA)
    rules = statistics_of(model.fit([[0, 0], [1, 1]], [0, 1]))
    assert [rules[text]["fitness"] for text in init] == pytest.approx([0.5, 0.5, 1])


@pytest.mark.parametrize(
    "variant",
    [{}, {"attribute_scores": None, "vote": "fitness", "smoothing": 0}, {"fitness_sharing": True}],
)
def test_the_multiplexer_is_solved(variant):
    X, y = multiplexer(11)
    assert UCSClassifier(n_steps=30_000, random_state=0, **variant).fit(X, y).score(X, y) == 1


def test_scores_follow_plain_multisurf():
    rng = np.random.default_rng(0)
    X, y = rng.integers(3, size=(41, 5)), rng.integers(2, size=41)
    expected = np.zeros(5)
    for row in range(41):
        differences, others = np.delete(X[row] != X, row, axis=0), np.delete(y, row)
        distances = differences.sum(axis=1)
        near = distances < distances.mean() - distances.std() / 2
        misses, hits = (
            differences[near & (others != y[row])],
            differences[near & (others == y[row])],
        )
        if len(misses) and len(hits):
            expected += (misses.mean(axis=0) - hits.mean(axis=0)) / 41
    encoding = Encoding.fit(X, "all")
    assert relief_scores(encoding.encode(X), y, encoding, rng) == pytest.approx(expected, abs=1e-6)


def test_an_interaction_is_found_among_idle_columns():
    model = UCSClassifier(n_steps=5000, random_state=0).fit(*hidden_xor())
    assert set(np.argsort(model.attribute_scores_)[-2:]) == {3, 70}
    assert model.score(*hidden_xor(seed=1)) > 0.98


def test_the_users_own_scores_guide_the_search():
    X, y = hidden_xor(width=400)
    model = UCSClassifier(n_steps=2000, attribute_scores={"x3": 1, "x70": 1}, random_state=0)
    assert model.fit(pd.DataFrame(X), y).score(*hidden_xor(width=400, seed=1)) > 0.95


def test_tracking_tells_which_attribute_serves_each_row():
    X = np.random.default_rng(0).integers(2, size=(400, 6))
    model = UCSClassifier(n_steps=20_000, attribute_tracking=True, random_state=0)
    tracking = model.fit(X, np.where(X[:, 0], X[:, 1], X[:, 2])).attribute_tracking_
    assert np.equal(tracking[:, 1] > tracking[:, 2], X[:, 0]).mean() > 0.9
