import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorules import InputError
from evorules.data.attributes import FIRST_VALUE, MISSING, UNSEEN
from evorules.data.binning import edges_between
from evorules.data.encoding import Encoding


@pytest.mark.parametrize(
    ("lower", "upper", "edge"),
    [(40, 41, 40), (0, 3, 2), (0.3, 0.4, 0.3), (10, 90, 50), (29.87, 30.12, 30), (-0.5, 0.25, 0),
     (0.1234, 0.1299, 0.127), (-7.31, -7.29, -7.3), (1e300, 2e300, 1.5e300)],
)  # fmt: skip
def test_an_edge_is_the_shortest_decimal(lower, upper, edge):
    found = edges_between(np.array([lower], float), np.array([upper], float))[0]
    assert found == (edge if edge < 1e20 else pytest.approx(edge))


@pytest.mark.parametrize("divisor", [3, 10, 100, 1000, -100])
def test_a_32_bit_value_is_on_one_side_of_each_edge_however_it_is_read(divisor):
    narrow = (np.arange(200) / divisor).astype(np.float32)[:, None]
    encoding = Encoding.fit(narrow, max_bins=255)
    edges, codes = encoding.attributes[0].edges, encoding.encode(narrow)
    assert (encoding.encode(narrow.astype(str).astype(float)) == codes).all()
    assert (FIRST_VALUE + (narrow > edges.astype(np.float32)).sum(axis=1) == codes[:, 0]).all()
    assert len(np.unique(codes)) == 200 and (edges == edges.round(4)).all()


@given(st.lists(st.floats(), min_size=1, max_size=80), st.integers(2, 40))
def test_numbers_get_the_bin_that_their_edges_say(values, max_bins):
    values = np.array(values)
    encoding = Encoding.fit(values[:, None], max_bins=max_bins)
    edges = encoding.attributes[0].edges
    codes = encoding.encode(values[:, None])[:, 0]
    expected = [MISSING if np.isnan(x) else FIRST_VALUE + sum(edges < x) for x in values]
    assert codes.tolist() == expected
    assert len(edges) < max_bins
    finite = np.isfinite(values)
    if len(set(values[finite])) <= max_bins:
        assert len(set(codes[finite])) == len(set(values[finite]))


def test_a_heavy_value_leaves_the_other_bins_to_the_rest():
    values = np.concatenate([np.zeros(9000), np.arange(1.0, 1001)])
    edges = Encoding.fit(values[:, None], max_bins=32).attributes[0].edges
    assert edges[0] == 0
    assert len(edges) == 31


def mixed_frame(n_rows):
    cycle = np.arange(n_rows) % 3
    return pd.DataFrame(
        {
            "text": np.array(["b", "a", None], object)[cycle],
            "category": pd.Categorical(np.array(["x", "y", None], object)[cycle]),
            "flag": pd.array(np.array([True, False, None], object)[cycle], dtype="boolean"),
            "count": pd.array(np.array([5, 1, None], object)[cycle], dtype="Int64"),
            "size": np.array([0.5, 1.5, np.nan])[cycle],
            "code": np.array([7, 3, np.nan])[cycle],
        }
    )


@pytest.mark.parametrize("n_rows", [3, 300])
def test_every_type_of_column_with_gaps(n_rows):
    frame = mixed_frame(n_rows)
    encoding = pickle.loads(pickle.dumps(Encoding.fit(frame, categorical_features=["code"])))
    expected = [[3, 2, 3, 3, 2, 3], [2, 3, 2, 2, 3, 2], [MISSING] * 6] * (n_rows // 3)
    assert encoding.encode(frame).tolist() == expected
    assert encoding.attributes[5].categories == (3, 7)


def test_a_category_is_found_as_number_or_text_and_others_are_unseen():
    encoding = Encoding.fit([[3, "7"], [4, "8"]], categorical_features="all")
    assert encoding.encode([["4", 8.0], [5, "z"]]).tolist() == [[3, 3], [UNSEEN, UNSEEN]]


def test_dates_are_cut_at_midnight_in_any_form():
    days = pd.DataFrame({"day": pd.to_datetime(["2024-01-01 10:00", "2024-01-02 09:00"])})
    encoding = Encoding.fit(days)
    assert encoding.attributes[0].edges[0] == pd.Timestamp("2024-01-02").timestamp()
    later = [[datetime.date(1500, 1, 1)], [datetime.date(2024, 1, 3)], [None]]
    assert encoding.encode(later)[:, 0].tolist() == [2, 3, MISSING]
    with pytest.raises(InputError, match="'day' must hold dates"):
        encoding.encode([[5.0]])


def test_text_in_a_numeric_column_is_named():
    encoding = Encoding.fit(pd.DataFrame({"age": [1, 2]}))
    with pytest.raises(InputError, match=r"'age'.*'old'"):
        encoding.encode(pd.DataFrame({"age": ["old"]}))


def test_single_sightings_among_many_categories_share_a_code():
    names = [f"id{number}" for number in range(100)] + ["common"] * 5
    attribute = Encoding.fit(pd.DataFrame({"name": names})).attributes[0]
    assert (attribute.categories, attribute.has_rare) == (("common",), True)
