import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorules import InputError
from evorules.lab.validation.folds import Folds


def rows(count, **columns):
    return pd.DataFrame({"x": range(count), **columns})


@given(st.lists(st.integers(0, 6), min_size=5, max_size=60), st.integers(2, 5))
def test_each_row_is_tested_once_and_each_class_is_spread_evenly(labels, folds):
    y = np.array(labels)
    splits = list(Folds(folds).split(rows(len(y)), y, "classification"))
    assert sorted(np.concatenate([test for _, test in splits])) == list(range(len(y)))
    assert all(sorted([*train, *test]) == list(range(len(y))) for train, test in splits)
    counts = np.array([np.bincount(y[test], minlength=7) for _, test in splits])
    assert np.ptp(counts, axis=0).max() <= 1
    assert np.ptp(counts.sum(axis=1)) <= 1


@pytest.mark.parametrize("task", ["classification", "regression"])
@pytest.mark.parametrize("group", [None, "id"])
def test_repeats_differ_and_a_seed_repeats(task, group):
    X, y = rows(60, id=np.arange(60) // 2), np.arange(60) % 2

    def tests(seed):
        return [list(test) for _, test in Folds(3, 2, seed, group).split(X, y, task)]

    assert tests(0) == tests(0) != tests(1)
    assert tests(0)[:3] != tests(0)[3:]


@given(st.lists(st.tuples(st.integers(0, 7), st.integers(0, 3)), max_size=40))
def test_a_group_is_never_on_both_sides(pairs):
    groups, y = np.array([(0, 0), (1, 1), (2, 2), *pairs]).T
    X, plan = rows(len(y), id=groups), Folds(3, group="id")
    for train, test in plan.split(X, y, "classification"):
        assert len(test) and not set(groups[train]) & set(groups[test])
    assert list(plan.features(X)) == ["x"]


def test_time_order_trains_on_the_past_only():
    days = np.random.default_rng(0).integers(1, 28, 100)
    X = rows(100, day=pd.Categorical([f"2024-02-{day:02}" for day in days]))
    splits = list(Folds(4, time="day").split(X, days, "regression"))
    assert len(splits) == 4
    assert all(days[train].max() < days[test].min() for train, test in splits)
    assert sum(map(len, splits[-1])) == 100


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"folds": 1}, "at least 2"),
        ({"folds": 5}, "at least 5 rows"),
        ({"group": "nope"}, "No column 'nope'"),
        ({"folds": 3, "group": "name"}, "at least 3 groups"),
        ({"time": "name"}, "can't order"),
        ({"group": "gaps"}, "empty cells"),
        ({"group": "x", "time": "x"}, "one of the two"),
    ],
)
def test_an_impossible_plan_is_refused(settings, message):
    X = rows(4, name=list("aabb"), gaps=[1, None, 2, 3])
    with pytest.raises(InputError, match=message):
        list(Folds(**settings).split(X, [0, 1, 0, 1], "classification"))


def test_folds_do_not_need_the_lab_extra():
    program = "import sys; sys.modules['dask'] = None; import evorules.lab.validation.folds"
    subprocess.run([sys.executable, "-c", program], check=True)
