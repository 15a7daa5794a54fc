"""Model files, for every model that the package exports."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import NotFittedError

from evorules import InputError, XCSClassifier, load, save
from evorules.store.files import FORMAT_VERSION, checksum
from evorules.store.values import from_json, to_json
from tests.store.samples import CURRENT, NAMES, SAVED, answers, learn_more, table, trained


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.fixture
def saved(path):
    save(trained("XCSClassifier"), path)
    return path


def contents(model):
    return to_json([model.get_params(), model.export_state(), str(model.rules_), answers(model)])


@pytest.mark.parametrize("name", NAMES)
def test_a_loaded_model_is_the_same_and_learns_the_same(name, path):
    model = trained(name)
    save(model, path)
    loaded = load(path)
    assert type(loaded) is type(model)
    assert loaded.rules_.to_frame().equals(model.rules_.to_frame())
    assert contents(loaded) == contents(model)
    assert contents(learn_more(loaded)) == contents(learn_more(model))


@pytest.mark.parametrize("name", NAMES)
def test_the_files_of_every_format_version_still_open(name):
    files = sorted(SAVED.glob(f"*/{name}.json"))
    assert CURRENT / f"{name}.json" in files, "see samples.py"
    for file in files:
        model, expected = load(file), json.loads(file.with_suffix(".expected").read_text())
        assert len(model.rules_) == expected["n_rules"]
        np.testing.assert_allclose(answers(model), expected["answers"], rtol=1e-9, atol=1e-12)


@pytest.mark.parametrize("name", NAMES)
def test_an_upgrade_loses_nothing(name):
    """The samples of versions 1 and 2 were saved from the same models."""
    old, new = (load(SAVED / f"version-{version}" / f"{name}.json") for version in (1, 2))
    assert contents(old) == contents(new)
    assert contents(learn_more(old)) == contents(learn_more(new))


def test_no_changed_value_gets_a_kernel_out_of_bounds():
    result = subprocess.run(
        [sys.executable, "-m", "tests.store.mutations", "40"],
        cwd=Path(__file__).parents[2],
        env=os.environ | {"NUMBA_DISABLE_JIT": "1"},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("labels", [["no", "yes"], [3, 7], [False, True], [1.0, 2.0]])
def test_labels_keep_their_type(labels, path):
    X, y = table()
    model = XCSClassifier(n_steps=200).fit(X, np.array(labels)[(y > 2).astype(int)])
    save(model, path)
    np.testing.assert_array_equal(load(path).predict(X), model.predict(X), strict=True)


@pytest.mark.parametrize("seed", [np.random.RandomState, np.random.default_rng])
def test_parameters_that_json_lacks(seed, path):
    X, y = table()
    y = (y > 2).astype(int)
    model = XCSClassifier(
        n_steps=np.int64(200),
        class_weight={0: 1, 1: np.float32(2.5)},
        categorical_features=np.array(["colour"]),
        random_state=seed(1),
    ).fit(X, y)
    save(model, path)
    loaded = load(path)
    assert loaded.class_weight == {0: 1, 1: 2.5}
    assert contents(loaded.fit(X, y)) == contents(model.fit(X, y))


SCALARS = st.none() | st.booleans() | st.integers() | st.floats() | st.text("a$é\ud800")
VALUES = st.recursive(
    SCALARS,
    lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(SCALARS, inner),
    max_leaves=10,
)


@given(VALUES)
def test_values_come_back_through_strict_json(value):
    assert repr(from_json(json.loads(json.dumps(to_json(value), allow_nan=False)))) == repr(value)


def test_a_generator_cannot_be_sent_past_its_buffer():
    data = to_json(np.random.RandomState(0))
    data["$random_state"]["state"]["pos"] = 10**6
    with pytest.raises(InputError, match="not valid"):
        from_json(data)


def test_what_cannot_be_saved_leaves_no_file(path):
    with pytest.raises(NotFittedError):
        save(XCSClassifier(), path)
    with pytest.raises(InputError, match="not a DummyClassifier"):
        save(DummyClassifier(), path)
    with pytest.raises(InputError, match=r"parameter class_weight.*function"):
        save(trained("XCSClassifier").set_params(class_weight=lambda: 0), path)
    assert not list(path.parent.iterdir())


def test_reformatting_is_not_an_edit(saved):
    expected = contents(load(saved))
    document = json.loads(saved.read_text())
    text = json.dumps(document, indent=4, sort_keys=True, ensure_ascii=False)
    saved.write_text(text, encoding="utf-8-sig", newline="\r\n")
    assert answers(load(saved)) == expected[-1]


def test_every_truncation_and_edit_is_noticed(saved):
    whole = saved.read_bytes()
    for end in range(0, len(whole) - 2, 199):
        saved.write_bytes(whole[:end])
        with pytest.raises(InputError, match="cut short"):
            load(saved)
    saved.write_bytes(whole.replace(b'"high"', b'"tall"'))
    with pytest.raises(InputError, match="edited or damaged"):
        load(saved)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": FORMAT_VERSION + 1}, "newer evorules"),
        ({"format": "other"}, "not an evorules model"),
        ({"model": "read_table"}, "unknown kind of model"),
        ({"model": "os.system"}, "unknown kind of model"),
        ({"parameters": {"colour": 1}}, "valid model.*colour"),
        ({"state": []}, "valid model"),
    ],
)
def test_a_file_that_is_whole_but_wrong(saved, change, message):
    document = json.loads(saved.read_text()) | change
    saved.write_text(json.dumps(document | {"checksum": checksum(document)}))
    with pytest.raises(InputError, match=message):
        load(saved)


@pytest.mark.parametrize(
    "content", [b"a,b\n1,2\n", b"[1]", pickle.dumps({}), b'{"a":' * 10**5], ids=len
)
def test_other_files_are_refused(path, content):
    path.write_bytes(content)
    with pytest.raises(InputError, match=r"not an? (evorules )?model file"):
        load(path)
