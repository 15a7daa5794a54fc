"""How columns are understood."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorules import read_table
from evorules.data.task import infer_task

N = 60
RNG = np.random.default_rng(0)
BASE = pd.DataFrame({"x": RNG.random(N).round(3), "y": RNG.choice(["a", "b"], N)})


@pytest.fixture
def read_with(read):
    """Read a small table with one more column in front."""

    def read_column(cells, name="c", **options):
        frame = pd.concat([pd.Series(np.resize(cells, N), name=name), BASE], axis=1)
        return read(frame.to_csv(index=False), "y", **options)[0]

    return read_column


@pytest.mark.parametrize(
    ("name", "cells", "reason"),
    [
        ("who", [f"P{i}" for i in range(N)], "an identifier"),
        ("note", [f"seen on the ward {i} times" for i in range(N - 9)], "free text"),
        ("ticket", [f"{'A/' * (i % 5 < 2)}{7000 + i}" for i in range(N)], "an identifier"),
        ("patient_id", RNG.permutation(900)[: N // 2], "an identifier"),
        ("PassengerId", RNG.permutation(900)[:N], "an identifier"),
        ("", range(N), "an identifier"),
    ],
)
def test_identifiers_and_free_text_are_left_out(read_with, caplog, name, cells, reason):
    assert list(read_with(cells, name)) == ["x"]
    assert f"looks like {reason}" in caplog.text
    assert read_with(cells, name, nominal=1).shape == (N, 2)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("income", RNG.permutation(10**6)[:N]),
        ("age", range(18, 18 + N)),
        ("day", range(N)),
        ("acid", RNG.permutation(900)[:N]),
        ("store_id", [3, 8, 9]),
        ("when", pd.date_range("2024-01-01", periods=N).astype(str)),
        ("constant", ["same"]),
        ("empty", [""]),
    ],
)
def test_other_columns_stay(read_with, name, cells):
    assert list(read_with(cells, name)) == [name, "x"]


@pytest.mark.parametrize("values", [range(100, 100 + N), [1, 2, 3] * (N // 3)])
def test_a_typo_is_missing_and_reported(read_with, caplog, values):
    cells = [str(value) for value in values]
    cells[5] = "1O"
    column = read_with(cells)["c"]
    assert column.dtype == float
    assert np.flatnonzero(column.isna()).tolist() == [5]
    assert "Column 'c': '1O' on line 7 is not a number" in caplog.text


@pytest.mark.parametrize(
    "cells",
    [
        ["2", "3", "4", "5more"],
        ["01", "02", "10"],
        ["NA", "EU"],
        ["None", "some"],
        ["3 days", "2 weeks"],
        ["1.2.10", "1.3.11"],
        ["10-19", "20-29"],
        ["12345678901234567890", "12345678901234567891"],
    ],
)
def test_categories_stay_as_written(read_with, cells):
    assert read_with(cells)["c"].tolist()[: len(cells)] == cells


def test_options_overrule_what_a_column_looks_like(read_with):
    assert read_with(["1", "2.0"], nominal="C")["c"].tolist()[:2] == ["1", "2.0"]
    assert read_with(["01", "02"], numeric=["c"])["c"].tolist()[:2] == [1, 2]
    assert list(read_with(["01/02/2024"], ignore="c")) == ["x"]
    assert read_with(["-200", "-200.0", "5"], missing=-200)["c"].count() == N // 3
    assert read_with(["unknown", "a"], missing=["unknown"])["c"].count() == N // 2


def test_marks_in_doubt_follow_the_column_then_the_file_then_the_option(read, caplog):
    assert read("a;y\n1,234;p\n2,5;q\n")[0]["a"].tolist() == [1.234, 2.5]
    assert read("a;b;y\n1.234;0,5;p\n")[0]["a"].tolist() == [1234]
    assert read("a;b;y\n1.234;0.5;p\n")[0]["a"].tolist() == [1.234]
    assert read("a;y\n1,234;p\n", decimal=".")[0]["a"].tolist() == [1234]
    assert read("a,y\n1.234,p\n")[0]["a"].tolist() == [1.234]
    assert read('a,y\n"1,234",p\n')[0]["a"].tolist() == [1234]
    assert "--decimal ," in caplog.text


def test_dates_in_doubt_follow_the_file_then_the_option(read):
    assert read("a,b,y\n01/02/2024,02/13/2024,p\n")[0]["a"][0] == pd.Timestamp("2024-01-02")
    assert read("a,y\n01/02/2024,p\n", date_order="dmy")[0]["a"][0] == pd.Timestamp("2024-02-01")


@pytest.mark.skipif(pd.__version__ < "3", reason="pandas 2 parses only the years 1677 to 2262")
def test_far_dates(read):
    assert read("d,y\n9999-12-31,p\n1066-10-14,q\n")[0]["d"].dt.year.tolist() == [9999, 1066]


def test_times_of_day_and_booleans_with_gaps(read):
    X, _ = read("t,b,y\n18:30,True,p\n7:15,NA,q\n")
    assert X["t"].tolist() == [18.5, 7.25]
    assert X["b"].tolist() == [True, pd.NA]


@pytest.mark.parametrize("options", [{}, {"decimal": ","}])
def test_times_of_day_have_no_part_in_the_decimal_mark(read, options):
    X, _ = read("t;a;b;y\n08:30;1,234;1,5;p\n18:07:30;2,500;2;q\n;3;4;q\n", **options)
    assert X["t"].dropna().tolist() == [8.5, 18.125]
    assert X["a"].tolist() == [1.234, 2.5, 3]


@given(
    st.lists(st.integers(-(10**11), 10**11), min_size=1, max_size=10),
    st.sampled_from([",.", ".,", " ,", "'.", "_.", "_,"]),
)
def test_numbers_come_back_from_any_style(hundredths, marks):
    style = str.maketrans({",": marks[0].strip("_"), ".": marks[1]})
    rows = "".join(f"{value / 100:,.2f};p\n".translate(style) for value in hundredths)
    X, _ = read_table(io.StringIO("a;y\n" + rows))
    assert X["a"].tolist() == [value / 100 for value in hundredths]


def test_rows_without_a_target_are_dropped_and_counted(read, caplog):
    X, y = read("x,y\n1,0\n2,\n3,?\n4,1\n5,NA\n")
    assert (X["x"].tolist(), y.tolist(), y.dtype) == ([1, 4], [0, 1], np.int64)
    assert "3 rows without a value for 'y'" in caplog.text


def test_the_default_target_is_announced(read, caplog):
    assert read("class,x,when\na,1,2024-01-01\n")[1].name == "x"
    assert "Taking 'x' as the target. For 'class', use --target" in caplog.text


@pytest.mark.parametrize(
    "cells", [BASE["y"].str.upper(), (BASE["y"] == "a") + RNG.random(N).round(4) / 2]
)
def test_a_column_that_gives_the_class_away_is_pointed_out(read_with, caplog, cells):
    assert "c" in read_with(cells)
    assert "'c' alone can give 'y' away" in caplog.text


def test_giving_away_a_number_and_no_false_alarm_in_a_sorted_file(read, caplog):
    read(BASE.assign(z=BASE["x"] ** 2).to_csv(index=False))
    assert "'x' alone can give 'z' away" in caplog.text
    caplog.clear()
    read(BASE.sort_values("y").assign(c=1).to_csv(index=False), "y")
    assert not caplog.text


def test_near_twins_among_categories_are_pointed_out(read_with, caplog):
    read_with(["Lyon", "LYON", "Nice"])
    assert "'LYON', 'Lyon' count as different values" in caplog.text


@pytest.mark.parametrize(
    ("y", "task"),
    [
        (["a", "b"], "classification"),
        ([True, False], "classification"),
        ([0.0, 1.0, np.nan], "classification"),
        (list(range(10)) * 5, "classification"),
        ([0.5, 1.5], "regression"),
        ([120, 340, 95, 410, 77], "regression"),
        (list(range(30)) * 5, "regression"),
    ],
)
def test_infer_task(y, task):
    assert infer_task(y) == task


def test_inspect_shows_each_column(cli, write):
    path = write("id;born;size;kind;y\n7;31.01.1990;1,5;a;0\n9;01.02.1991;?;a;1\n4;;2;a;\n")
    figures = json.loads(cli("inspect", path, "--json").out)
    assert (figures["rows"], figures["rows_without_target"], figures["missing"]) == (3, 1, 3)
    assert [(c["name"], c["type"], c["use"]) for c in figures["columns"]] == [
        ("id", "number", "left out: an identifier"),
        ("born", "date", "attribute"),
        ("size", "number", "attribute"),
        ("kind", "category", "constant"),
        ("y", "number", "target"),
    ]
    assert "1990-01-31 to 1991-02-01" in " ".join(cli("inspect", path).out.split())
    result = cli("inspect", path, "--target", "size", "--missing", "-200", "--ignore", "z")
    assert (result.status, result.out) == (2, "")


def test_times_of_day_may_have_am_and_pm(read):
    times = ["12:15 AM", "1:45 am", "12:00 PM", "01:45 PM", "11:30:00p.m.", "13:45", ""]
    X, _ = read("t,y\n" + "".join(f"{time},a\n" for time in times))
    np.testing.assert_array_equal(X["t"], [0.25, 1.75, 12, 13.75, 23.5, 13.75, np.nan])


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([f"{n % 30} kg" if n % 2 else f"{n % 30}0 g" for n in range(N)], "the units 'g', 'kg'"),
        ([f"{n}%" if n % 9 else f"0.{n}" for n in range(1, N + 1)], "'0.9' on line 10 has no %"),
    ],
)
def test_a_column_on_two_scales_is_pointed_out(read, caplog, cells, message):
    read(BASE.assign(w=cells).to_csv(index=False), "y")
    assert message in caplog.text
