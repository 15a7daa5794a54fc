"""ARFF and KEEL, and files of every format as they are published."""

import io
import json
from contextlib import suppress

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evorules import InputError, read_table

ARFF = r"""% A comment
@RELATION 'odd things'
@ATTRIBUTE 'the size'	REAL  % in metres
@attribute mark{'?', "a, b", 'it\'s', 01}
@attribute note string
@attribute seen date "dd MMM yyyy HH:mm"
@attribute class {no,yes}
@data
.5, '?', '50% off', "03 Feb 2001 04:05", yes % another comment
?, "a, b", plain, ?, no, {2}
{1 'it\'s', 2 NA, 4 yes}
{0 7, 1 01, 2 plain}
"""
KEEL = """@relation keel
@attribute class {0, 1}
@attribute a integer[1, 3]
@attribute b real [0.0, 1.0]
@inputs a
@outputs class
@data
0, <null>, 0.5
1, 2, 0.25
"""


def test_arff(read, caplog):
    X, y = read(ARFF)
    assert X["the size"].fillna(-1).tolist() == [0.5, -1, 0, 7]
    assert X["mark"].tolist() == ["?", "a, b", "it's", "01"]
    assert X["note"].tolist() == ["50% off", "plain", "NA", "plain"]
    assert X["seen"].tolist()[:2] == [pd.Timestamp("2001-02-03 04:05"), pd.NaT]
    assert y.tolist() == ["yes", "no", "yes", "no"]
    assert "Ignored the weights of 1 row" in caplog.text


def test_keel_declares_its_inputs_and_target(read, caplog):
    X, y = read(KEEL)
    assert (list(X), X["a"].isna().tolist(), y.tolist()) == (["a"], [True, False], ["0", "1"])
    assert not caplog.text


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("note string", "note relational", "Line 5: attribute 'note' has the type"),
        ("MMM", "QQQ", "Line 6: cannot read 'QQQ'"),
        ("@data", "", "Line 9: expected @attribute"),
        ("03 Feb", "30 Feb", "Line 9: .*day"),
        ("plain, ?, no", "plain, no", "Line 10: 4 values for 5 attributes"),
        ("4 yes}", "4 maybe}", "Line 11: 'maybe' is not a declared value of 'class'"),
        ("4 yes}", "5 yes}", "Line 11: index 5 is beyond"),
        ("2 plain}", "2 plain", "Line 12: .*closing brace"),
        ("2 plain}", "2 'plain}", "Line 12: cannot read the value"),
    ],
)
def test_a_fault_names_its_line(read, old, new, message):
    with pytest.raises(InputError, match=message):
        read(ARFF.replace(old, new))


CSV = 'Title\na;b;c;y\n1,5;"x;y";31/01/2024;p\n(2);z;;q\n3 kg;z;01/02/2024 10:00;p\n'
EDIT = st.tuples(
    st.floats(0, 1), st.integers(0, 9), st.text("'\"{}%@,;?\\\n\t 09.e-:é", max_size=3)
)


@settings(max_examples=150)
@given(st.sampled_from([ARFF, KEEL, CSV]), st.lists(EDIT, min_size=1, max_size=4))
def test_a_mangled_file_is_read_or_refused(content, edits):
    for where, n_cut, inserted in edits:
        at = int(where * len(content))
        content = content[:at] + inserted + content[at + n_cut :]
    with suppress(InputError):
        X, y = read_table(io.StringIO(content))
        assert len(X) == y.count() > 0


def test_published_files(shared, cli):
    folder = shared / "data" / "formats"
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        position = expected["target_index"]
        is_named = isinstance(position, int) and expected["format"] != "keel"
        target = ["--target", expected["target"] or position + 1] if is_named else []
        figures = json.loads(cli("inspect", folder / name, "--json", *target).out)
        found = figures["rows"], figures["n_columns"], figures["missing"]
        assert found == (expected["rows"], expected["columns"], expected["missing"]), name
        if isinstance(position, int):
            assert figures["columns"][position]["use"] == "target", name
        if expected["task"] in ("classification", "regression"):
            assert figures["task"] == expected["task"], name


def test_air_quality_as_published(shared):
    path = shared / "data" / "more" / "AirQualityUCI.csv"
    X, y = read_table(path, "C6H6(GT)")
    assert X.shape == (9357, 14)
    assert (X["Date"][0], X["CO(GT)"][0], y[0]) == (pd.Timestamp("2004-03-10"), 2.6, 11.9)
    assert all(dtype.kind in "if" for dtype in X.dtypes.iloc[1:])
    X, _ = read_table(path, "Time", missing=[-200])
    assert X.isna().sum().sum() == 16701
