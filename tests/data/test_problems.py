import numpy as np
import pytest

from evorules import InputError, read_table
from evorules.data.problems import SHIPPED, multiplexer, parity
from evorules.data.task import infer_task


@pytest.mark.parametrize(("bits", "n_address"), [(3, 1), (6, 2), (20, 4), (135, 7)])
def test_the_address_picks_the_data_bit(bits, n_address):
    X, y = multiplexer(bits, n_rows=200)
    for row, label in zip(X.to_numpy().tolist(), y, strict=True):
        assert label == row[n_address + int("".join(map(str, row[:n_address])), 2)]


def test_a_small_problem_is_its_whole_truth_table():
    X, y = parity(5)
    assert len(X.drop_duplicates()) == len(X) == 32
    assert (y == X.sum(axis=1) % 2).all()


def test_a_large_problem_is_a_seeded_sample():
    X, _ = read_table("builtin:mux37:500")
    assert set(X.dtypes) == {np.dtype(np.uint8)}
    assert X.equals(multiplexer(37, 500)[0])
    assert not X.equals(multiplexer(37, 500, seed=1)[0])


@pytest.mark.parametrize("name", SHIPPED)
def test_scikit_learns_sets(name, caplog):
    X, y = read_table(f"builtin:{name}")
    assert len(X) == len(y) >= 150
    assert infer_task(y) == ("regression" if name == "diabetes" else "classification")
    assert not caplog.text


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("mux7", "6, 11, 20"),
        ("parity0", "at least one"),
        ("mux11:0", "rows"),
        ("mux70:99999999999", "rows"),
        ("vine", "wine"),
    ],
)
def test_refusals(name, message):
    with pytest.raises(InputError, match=message):
        read_table(f"builtin:{name}")
