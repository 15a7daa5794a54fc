import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from evorules import XCSClassifier
from evorules.data.encoding import Encoding
from evorules.data.growth import grown
from evorules.data.recent import fill_codes, rows_of
from evorules.engine.matching import match_table
from evorules.engine.population import live_slots
from evorules.engine.regrowth import edge_users, regrown
from evorules.engine.snapshot import population_from_data, population_to_data


def grow(encoding, X, max_bins=96, users=lambda attribute: np.zeros(1024)):
    rows = rows_of(X, encoding, np.zeros(len(X)), np.ones(len(X)))
    fill_codes(rows, encoding)
    return grown(encoding, rows, max_bins, users)


def table(rng, centre, letters):
    x = np.where(rng.random(300) < 0.1, np.nan, rng.normal(centre, 1, 300))
    return pd.DataFrame({"x": x, "letter": rng.choice(list(letters), 300)})


@given(st.integers(0, 1000), st.floats(-30, 30), st.sampled_from([4, 16, 96]))
def test_surviving_rules_match_exactly_the_rows_they_did(seed, shift, max_bins):
    rng = np.random.default_rng(seed)
    first, later = table(rng, 0, "abc"), table(rng, shift, "cde")
    model = XCSClassifier(population_size=100, n_steps=500, max_bins=max_bins, random_state=seed)
    population, old = model.fit(first, first["x"] > 0).population_, model.encoding_
    new = grow(old, later, max_bins, lambda attribute: edge_users(population, attribute))
    successor = regrown(population, old, new, np.array([0, 2]), 3)

    probes, kept = pd.concat([first, later, table(rng, 5, "az")]), live_slots(successor)
    before = match_table(population.index, old.encode(probes))
    assert (match_table(successor.index, new.encode(probes))[:, kept] == before[:, kept]).all()
    assert (successor.rules["action"][kept] == 2 * population.rules["action"][kept]).all()
    assert new.attributes[0].n_values <= max_bins
    assert set(new.attributes[1].categories) == set("abcde")
    if set(old.attributes[0].edges) <= set(new.attributes[0].edges):
        assert kept.tolist() == live_slots(population).tolist()
    population_from_data(population_to_data(successor), new, 3)


def test_a_settled_stream_changes_nothing():
    rng = np.random.default_rng(0)
    encoding = Encoding.fit(table(rng, 0, "abc"))
    assert grow(encoding, table(rng, 0, "abc")) is encoding


def test_a_rare_value_beside_a_heavy_one_gets_its_own_bin():
    values = pd.DataFrame({"x": [0.0] * 250 + [1.0, -1.0, np.inf]})
    codes = grow(Encoding.fit(values[:1]), values).encode(pd.DataFrame({"x": [-1.0, 0.0, 1.0]}))
    assert len(np.unique(codes)) == 3


def test_identifiers_do_not_become_categories():
    names = pd.DataFrame({"id": [f"row {n}" for n in range(256)]})
    assert grow(Encoding.fit(names[:1]), names).attributes[0].n_values == 1
