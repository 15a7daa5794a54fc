import numpy as np
import pandas as pd
import pytest

from evorules import ZCSDMClassifier, read_table
from evorules.data.encoding import Encoding
from evorules.engine.population import live_slots
from evorules.rules.conditions import condition_text
from evorules.systems.clusters import find_clusters, rules_from
from tests.estimators.test_battery import mixed


def strengths(model):
    return model.population_.rules["fitness"][live_slots(model.population_)]


@pytest.mark.parametrize(("label", "expected"), [("a", [600, 600, 90]), ("b", [50, 50, 90])])
def test_one_step_pays_fines_and_taxes(label, expected):
    init = ["IF always THEN a", "IF always THEN a", "IF always THEN b"]
    model = ZCSDMClassifier(init=init, n_passes=1, ga_rate=0)
    model.fit([[0], [0]], ["a", "b"], sample_weight=[label == "a", label == "b"])
    assert strengths(model).tolist() == expected


def test_breeding_moves_strength_and_makes_none():
    idle = {"reward": 1e-9, "penalty": 0, "tax": 0, "covering_threshold": 0, "mutation_rate": 0}
    model = ZCSDMClassifier(init=["IF always THEN 0"] * 3, n_passes=30, ga_rate=1, **idle)
    held = strengths(model.fit([[0]], [0]))
    assert len(held) == 63
    assert held.sum() == pytest.approx(300)


@pytest.mark.parametrize("n_classes", [2, 5])
def test_the_first_printed_rule_that_matches_decides(n_classes):
    X, y = mixed()
    y = (y + np.random.default_rng(0).integers(n_classes - 1, size=len(y))).to_numpy()
    model = ZCSDMClassifier(n_passes=10, random_state=0).fit(X[:150], y[:150])
    rules, matched = model.rules_, model.rules_.matches(X)
    first = np.array(rules.outcomes)[matched.argmax(axis=1)]
    assert (model.predict(X) == np.where(matched.any(axis=1), first, rules.default)).all()
    assert str(rules).endswith(f"\nELSE {rules.default}")
    assert len(set(matched[:150].argmax(axis=1))) == len(rules), "a rule decides no training row"


@pytest.mark.parametrize(
    ("n_rows", "n_passes", "n_steps"),
    [(10_000, None, 1_000_000), (300_000, None, 1_200_000), (300_000, 100, 30_000_000)],
)
def test_a_tall_table_gets_fewer_passes_by_default(n_rows, n_passes, n_steps):
    planned, y = [], np.arange(n_rows) % 2
    model = ZCSDMClassifier(n_passes=n_passes, init="empty")
    model.fit(y[:, None], y, callback=lambda _, done, total: planned.append(total) or True)
    assert planned == [n_steps]


def test_it_learns_real_data_as_a_short_list():
    X, y = read_table("builtin:breast-cancer")
    model = ZCSDMClassifier(random_state=0).fit(X[::2], y[::2])
    assert model.score(X[1::2], y[1::2]) > 0.88
    assert len(model.rules_) < 30


def rules_of_clusters(X, y, generality):
    encoding, seeder = Encoding.fit(X), np.random.default_rng(0)
    clusters = find_clusters(encoding.encode(X), np.array(y), encoding, 1, seeder)
    conditions, labels = rules_from(clusters, 4000, generality, False, encoding, seeder)
    texts = [condition_text(each, encoding) for each in conditions]
    return pd.Series(texts)[np.array(labels) == 1].value_counts(normalize=True)


def test_a_cluster_of_two_numbers_gives_the_three_rules_of_the_slides():
    X = pd.DataFrame({"a": [0, 3, 5, 4, 9], "b": [0, 1, 2, 1, 3]})
    shares = rules_of_clusters(X, [0, 1, 1, 1, 0], 0.5)
    # Bounds fall between the cluster's extremes and their neighbours.
    assert set(shares.index) == {"2 < a <= 7", "0 < b <= 2", "2 < a <= 7 AND 0 < b <= 2"}


def test_a_nominal_test_has_the_commonest_value_and_each_other_by_a_coin():
    X = pd.DataFrame({"c": ["x", "x", "y", "z"]})
    shares = rules_of_clusters(X, [1, 1, 1, 0], 0)
    expected = dict.fromkeys(["c = x", "c in {x, y}", "c in {x, z}", "always"], 0.25)
    assert shares.to_dict() == pytest.approx(expected, abs=0.04)
