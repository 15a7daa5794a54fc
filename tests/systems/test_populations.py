"""What holds for the population of every classifier system."""

import _thread
import threading

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.base import clone

from evorules import InputError, UCSClassifier, XCSClassifier, ZCSDMClassifier
from evorules.data.problems import multiplexer
from evorules.engine.matching import match_table
from evorules.engine.population import live_slots
from evorules.engine.snapshot import live_conditions
from tests.estimators.test_battery import mixed
from tests.reference import matches

X, y = mixed(120)
MODELS = [
    XCSClassifier(n_steps=2000, beta=0.5, eta=0.7, action_set_subsumption=True, theta_sub=5),
    XCSClassifier(n_steps=2000, selection="roulette", crossover="two_point", mutation="free"),
    XCSClassifier(n_steps=2000, covering="label", mam=False, nu=25, epsilon_0=1e-4, reward_noise=9),
    UCSClassifier(n_steps=2000, attribute_tracking=True),
    UCSClassifier(n_steps=2000, attribute_scores=None, fitness_sharing=True, init="random"),
    ZCSDMClassifier(n_passes=15),
    ZCSDMClassifier(n_passes=15, deterministic=False, init="empty"),
]
every_model = pytest.mark.parametrize("model", MODELS, ids=range(len(MODELS)))


@every_model
@settings(max_examples=8)
@given(seed=st.integers(0, 1000), capacity=st.sampled_from([4, 62, 64, 200]))
def test_the_books_balance(model, seed, capacity):
    model = clone(model).set_params(random_state=seed, population_size=capacity).fit(X, y)
    population, census = model.population_, model.population_.census
    slots = live_slots(population)
    rules, conditions = population.rules[slots], live_conditions(population, model.encoding_)
    assert rules["numerosity"].sum() == census.n_copies <= capacity
    assert len(rules) == census.n_rules
    assert rules["fitness"].sum() == pytest.approx(census.fitness_sum)
    tickets, blocks, sections = population.deletion_wheel
    assert tickets.sum() == tickets[slots].sum() == blocks.sum() == sections.sum()
    if not isinstance(model, ZCSDMClassifier):
        assert len({str(rule) for rule in zip(conditions, rules["action"], strict=True)}) == len(
            rules
        )

    codes = model.encoding_.encode(X[:10])
    expected = np.zeros((10, len(population.rules)), bool)
    expected[:, slots] = [[matches(each, row) for each in conditions] for row in codes]
    np.testing.assert_array_equal(match_table(population.index, codes), expected)


@every_model
@settings(max_examples=4)
@given(interval=st.integers(1, 700))
def test_training_in_slices_equals_training_at_once(model, interval):
    sliced, whole = (
        clone(model).set_params(random_state=0, population_size=100, curve_interval=size).fit(X, y)
        for size in (interval, 10**6)
    )
    assert sliced.export_state()["population"] == whole.export_state()["population"]


@pytest.mark.parametrize("kind", [XCSClassifier, UCSClassifier, ZCSDMClassifier])
@pytest.mark.parametrize("init", ["cluster", "focused_cluster", "random"])
def test_every_start_copes_with_gaps_and_a_class_of_two_rows(kind, init):
    labels = np.r_[[2, 2], y[2:]]
    budget = {"n_passes": 20} if kind is ZCSDMClassifier else {"n_steps": 4000}
    model = kind(init=init, population_size=300, random_state=0, **budget).fit(X, labels)
    assert model.score(X, labels) > 0.8


def test_the_learning_curve_and_the_callback():
    model = XCSClassifier(population_size=400, n_steps=10_000, curve_interval=500, random_state=0)
    calls = []

    def stop_at_8000(fitted, done, total):
        calls.append((done, total, len(fitted.rules_)))
        return done >= 8000

    curve = model.fit(*multiplexer(6), callback=stop_at_8000).learning_curve_
    assert curve["step"].tolist() == list(range(500, 8001, 500))
    assert calls == [(row.step, 10_000, row.n_rules) for row in curve.itertuples()]
    assert curve["accuracy"].iloc[0] < curve["accuracy"].iloc[-1] == 1
    assert curve["error"].iloc[0] > 0.1 > 0.01 > curve["error"].iloc[-1]
    assert curve["population_size"].iloc[-1] == 400


def test_accuracy_over_covered_rows_leaves_out_the_others():
    model = XCSClassifier(
        n_steps=60, p_wildcard=0, covering="label", mutation_rate=0, random_state=0
    )
    model.set_params(curve_interval=60, curve_window=60)
    point = model.fit(np.arange(6)[:, None], ["a", "b"] * 3, callback=None).learning_curve_.iloc[0]
    assert point["coverage"] < 1
    assert point["accuracy_covered"] * point["coverage"] <= point["accuracy"]


def test_an_endless_fit_can_be_interrupted():
    model = XCSClassifier(n_steps=10).fit(X, y).set_params(n_steps=10**12)
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        model.fit(X, y)


def test_a_population_too_large_for_memory_is_refused():
    with pytest.raises(InputError, match="would need"):
        XCSClassifier(population_size=10**6).fit(
            np.random.default_rng(0).random((40, 2000)), y[:40]
        )
