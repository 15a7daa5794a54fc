import numpy as np
import pytest

from evorules import XCSClassifier
from evorules.data.problems import multiplexer

RATES = pytest.mark.parametrize(
    ("beta", "eta"), [(0.2, 1), (0.5, 0.7)], ids=["one-step", "two-step"]
)


def textbook(**parameters):
    common = {"p_wildcard": 0.5, "mutation_rate": 0.04, "random_state": 0}
    return XCSClassifier(**common | parameters)


def optimal_rules(n_address):
    for address in range(2**n_address):
        for value in "01":
            data = "#" * address + value + "#" * (2**n_address - address - 1)
            yield from (f"{address:0{n_address}b}{data}:{action}" for action in "01")


@RATES
@pytest.mark.parametrize(
    ("bits", "size", "n_steps"), [(6, 400, 10_000), (11, 800, 20_000), (20, 2000, 100_000)]
)
def test_the_multiplexers_are_solved(beta, eta, bits, size, n_steps):
    model = textbook(population_size=size, n_steps=n_steps, beta=beta, eta=eta)
    assert model.fit(*multiplexer(bits)).score(*multiplexer(bits, 50_000, seed=1)) == 1


@RATES
def test_the_population_holds_the_optimal_rules(beta, eta):
    model = textbook(population_size=800, n_steps=30_000, beta=beta, eta=eta)
    assert set(optimal_rules(3)) <= set(model.fit(*multiplexer(11)).rules_.ternary())


def test_the_curve_is_scored_by_the_settings_of_its_fit():
    X, y = multiplexer(6)
    read, changed = (XCSClassifier(n_steps=500, random_state=0).fit(X, y) for _ in range(2))
    assert changed.set_params(reward=1).learning_curve_.equals(read.learning_curve_)


def test_condensation_and_subsumption_shrink_the_population():
    X, y = multiplexer(11)
    variants = [
        {"ga_subsumption": False},
        {},
        {"n_condensation_steps": 30_000},
    ]
    models = [textbook(population_size=800, n_steps=30_000, **each).fit(X, y) for each in variants]
    assert len(models[0].rules_) > len(models[1].rules_) > len(models[2].rules_)
    assert len(models[2].rules_) < len(models[1].rules_) * 0.6
    assert models[2].score(X, y) == 1


def test_rules_that_predict_no_reward_print_as_not():
    rules = textbook(population_size=400, n_steps=10_000).fit(*multiplexer(6)).rules_
    by_form = dict(zip(rules.ternary(), rules, strict=True))
    assert by_form["001###:1"].text == "IF a0 <= 0 AND a1 <= 0 AND d0 > 0 THEN 1"
    assert by_form["001###:0"].text == "IF a0 <= 0 AND a1 <= 0 AND d0 > 0 THEN NOT 0"
    assert by_form["001###:1"].statistics["support"] == 8
    assert rules[0].statistics["precision"] == 1


def test_a_reward_matrix_moves_the_decision():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(500, 1)), rng.random(500) < 0.25
    careful = {"beta": 0.01, "n_steps": 5000, "random_state": 0}
    assert not XCSClassifier(**careful).fit(X, y).predict(X).any()
    assert XCSClassifier(reward=[[0, -1], [-20, 0]], **careful).fit(X, y).predict(X).all()


def test_where_no_rule_matches_the_classes_have_their_shares():
    X = np.array([["a"], ["a"], ["a"], ["b"]])
    model = XCSClassifier(p_wildcard=0, mutation_rate=0, n_steps=100, random_state=0)
    np.testing.assert_allclose(model.fit(X, [0, 0, 0, 1]).predict_proba([["c"]]), [[0.75, 0.25]])
