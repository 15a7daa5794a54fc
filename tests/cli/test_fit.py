import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import evorules

QUICK = ("--model", "xcs", "--set", "n_steps=3000", "--set", "population_size=300")


@pytest.fixture
def noise(tmp_path):
    """Labels that can only be learned by heart, each repeated within its patient."""
    rng = np.random.default_rng(0)
    patients = pd.DataFrame(rng.random((40, 4)).round(3), columns=list("abcd"))
    table = patients.assign(patient=range(40), ill=rng.choice(["yes", "no"], 40))
    table.loc[table.index.repeat(5)].to_csv(tmp_path / "noise.csv", index=False)
    return tmp_path / "noise.csv"


def test_fit_prints_rules_and_an_estimate_and_saves_a_model_of_all_rows(cli, tmp_path):
    result = cli("fit", "builtin:iris", *QUICK, "--output", tmp_path / "model.json")
    assert result.status == 0
    assert "THEN setosa" in result.out
    assert "150 rows not trained on (5-fold cross-validation)" in result.out
    assert "majority class: 33.3%" in result.out
    expected = evorules.XCSClassifier(n_steps=3000, population_size=300, random_state=0)
    expected.fit(*evorules.read_table("builtin:iris"))
    assert str(evorules.load(tmp_path / "model.json").rules_) == str(expected.rules_)


def test_the_estimate_is_not_fooled_by_rows_of_one_group(cli, noise):
    plain, grouped = (
        json.loads(
            cli("fit", noise, "--model", "ucs", "--set", "n_steps=20000", "--json", *more).out
        )
        for more in ([], ["--group", "patient"])
    )
    assert grouped["estimate"]["accuracy"] < 0.7 < 0.85 < plain["estimate"]["accuracy"]
    assert not any("patient" in line for line in grouped["rules"])


def test_a_column_that_counts_the_rows_can_order_them(cli, tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("id,x,y\n" + "".join(f"{n},{n % 7},{'ab'[n % 7 > 3]}\n" for n in range(120)))
    figures = json.loads(cli("fit", path, "--time", "id", "--json").out)
    assert figures["estimate"]["accuracy"] > 0.9


def test_a_continuous_target_gets_a_regressor_and_says_so(cli):
    result = cli("fit", "builtin:diabetes", "--folds", "2")
    assert "as a number" in result.err
    assert "R² on 442 rows not trained on" in result.out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["builtin:iris", *QUICK, "--set", "bta=0.5"], "no parameter 'bta'. Try: beta"),
        (["builtin:iris", *QUICK, "--set", "eta=0.5"], "beta must be in (0.5, 1]"),
        (["builtin:iris", "--set", "beta"], "NAME=VALUE"),
        (["builtin:iris", "--model", "forest"], "forest"),
        (["builtin:iris", "--folds", "1"], "folds"),
        (["builtin:iris", "--target", "colour"], "colour"),
        (["builtin:diabetes", *QUICK], "is continuous"),
        (["builtin:iris", "--model", "xcsf"], "numeric target"),
        (["no-such.csv"], "no-such.csv"),
    ],
)
def test_a_mistake_gets_one_message(cli, arguments, message):
    result = cli("fit", *arguments)
    assert (result.status, result.out) == (2, "")
    assert message in result.err.splitlines()[-1]


def test_the_input_is_never_overwritten(cli, noise):
    before = noise.read_bytes()
    assert cli("fit", noise, *QUICK, "--output", noise).status == 2
    assert noise.read_bytes() == before


def python(script, **environment):
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=True
    )


def test_help_imports_nothing_heavy():
    script = """
import sys
from evorules.cli.app import run
run(["--help"]), run(["fit", "--help"])
print(sorted({"numba", "sklearn", "pandas", "scipy"} & set(sys.modules)))
"""
    assert python(script).stdout.endswith("[]\n")


def test_redirected_output_is_utf_8_whatever_the_default():
    command = [sys.executable, "-m", "evorules", "dynamics", "--help"]
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    assert "β, the learning rate" in printed.decode("utf-8")


def test_only_the_first_process_compiles_and_says_so(tmp_path):
    script = "from evorules.data.encoding import Encoding; Encoding.fit([[1]]).encode([[1]])"
    first, second = (python(script, NUMBA_CACHE_DIR=str(tmp_path)).stderr for _ in range(2))
    assert "first time only" in first
    assert second == ""


def test_a_second_process_fits_without_compiling(cli):
    cli("fit", "builtin:iris", *QUICK)
    script = f"from evorules.cli.app import run; run({['fit', 'builtin:wine', *QUICK]})"
    assert "Compiling" not in python(script).stderr
