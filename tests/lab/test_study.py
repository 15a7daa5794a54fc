import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics as reference
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer
from sklearn.tree import DecisionTreeClassifier

import evorules
from evorules import InputError, XCSClassifier, read_table
from evorules.lab import Dataset, Folds, Model, Study, read_study
from evorules.lab.fingerprint import fingerprint
from evorules.lab.validation import metrics
from evorules.lab.validation.preparation import as_numbers, takes_tables
from evorules.lab.versions import DECIDING_SOURCE


def test_compare_ends_with_a_report(cli, scheduler, tmp_path):
    odd = tmp_path / "=a_$b$ & <i>.csv"
    pd.concat(read_table("builtin:wine"), axis=1).to_csv(odd, index=False)
    out = tmp_path / "out"
    models = ["tree", "sklearn.dummy.DummyClassifier"]
    options = ["--folds", 3, "--output", out, "--scheduler", scheduler]
    run = cli("compare", "builtin:iris", odd, "--models", *models, *options)
    assert run.status == 0
    assert "Mean rank" in run.out and odd.stem in run.out
    assert "2 data sets are too few" in run.out
    page = (out / "report.html").read_text()
    assert page.count("data:image/svg") == 2 and "<i>" not in page
    assert r"=a\_\$b\$ \& \textless{}i" in (out / "tables/accuracy.tex").read_text()
    assert (out / "plots/accuracy-critical-difference.pdf").read_bytes().startswith(b"%PDF")
    assert (out / "plots/accuracy-size-time.png").read_bytes().startswith(b"\x89PNG")
    assert "\n=" not in (out / "results.csv").read_text()
    assert "scikit-learn" in json.loads((out / "study.json").read_text())["versions"]


def test_scores_are_those_of_scikit_learn_on_the_same_folds(client, tmp_path):
    X, y = read_table("builtin:iris")
    model = LogisticRegression(C=0.01)
    study = Study({"iris": (X, y)}, [model], folds=3, repeats=2, seed=5)
    fits = study.run(tmp_path, client=client, report=False).fits
    splits = list(Folds(3, 2, 5).split(X, y, "classification"))
    names = ["accuracy", "balanced_accuracy", "neg_log_loss"]
    scores = cross_validate(model, X, y, cv=splits, scoring=names)
    for name in names:
        assert np.allclose(fits[name.removeprefix("neg_")], abs(scores[f"test_{name}"]))


def test_metrics_agree_with_scikit_learn():
    rng = np.random.default_rng(0)
    truth, predicted = rng.choice(3, (2, 50), p=[0.7, 0.2, 0.1])
    assert metrics.class_scores(truth, predicted)["balanced_accuracy"] == pytest.approx(
        reference.balanced_accuracy_score(truth, predicted)
    )
    two_of_three = np.tile([0.4, 0.6], (50, 1))
    assert metrics.log_loss(truth, two_of_three, np.array([0, 2])) == pytest.approx(
        reference.log_loss(truth, np.insert(two_of_three, 1, 0, axis=1))
    )
    assert metrics.regression_scores(truth, predicted) == pytest.approx(
        {
            "r2": reference.r2_score(truth, predicted),
            "mae": reference.mean_absolute_error(truth, predicted),
            "rmse": reference.root_mean_squared_error(truth, predicted),
        }
    )


def test_a_study_file_with_grids_groups_and_both_tasks(cli, scheduler, tmp_path, no_plot_files):
    rng = np.random.default_rng(0)
    patient = np.repeat(np.arange(30), 4)
    # Only a model that has seen a patient can tell the outcome.
    visits = {"patient": patient, "ill": rng.integers(2, size=30)[patient], "ward": patient % 3}
    pd.DataFrame(visits | {"height": rng.random(30)[patient]}).to_csv(
        tmp_path / "visits.csv", index=False
    )
    (tmp_path / "study.toml").write_text("""
        folds = 3
        metric = "mae"
        data = [
            { path = "vis*.csv", target = "ill", nominal = ["ward"], group = "patient" },
            "builtin:diabetes",
        ]
        models = [{ model = "tree", grid = { max_depth = [1, 30] } }]
    """)
    options = ["--output", tmp_path / "out", "--scheduler", scheduler, "--json"]
    figures = json.loads(cli("study", tmp_path / "study.toml", *options).out)
    assert (figures["fits"], figures["failed"]) == (12, 0)
    assert figures["classification"]["scores"]["visits"]["tree max_depth=30"] < 0.8
    assert next(iter(figures["regression"]["mean_ranks"])) == "tree max_depth=1"
    assert "corrected resampled t-test" in (tmp_path / "out/report.html").read_text()
    described = json.loads((tmp_path / "out/study.json").read_text())["data"][0]
    assert "ward" in described["nominal"]


def test_numbers_for_peers_owe_nothing_to_the_test_rows():
    table = pd.DataFrame(
        {
            "size": pd.array([1, 3, None, None, 1000], dtype="Int64"),
            "day": pd.to_datetime(["2020-01-01"] * 3 + [None, "2021-01-01"]),
            "kind": pd.Categorical(["a", "b", None, "new", "b"]),
        }
    )
    train, test = as_numbers(Ridge(), table[:3], table[3:])
    assert test[:, [0, 2, 3, 4]].tolist() == [[2, 0, 0, 0], [1000, 0, 1, 0]]
    assert train[0, 1] == test[0, 1] < test[1, 1]
    days = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", "2020-01-03", "2020-01-05"])})
    assert np.vstack(as_numbers(Ridge(), days[:2], days[2:])).tolist() == [[-1], [1], [3]]
    assert np.isnan(as_numbers(DecisionTreeClassifier(), table[:3], table[3:])[1][0, 0])


def test_who_gets_the_raw_table():
    assert takes_tables(GridSearchCV(XCSClassifier(), {}))
    assert takes_tables(make_pipeline(make_column_transformer(("drop", [0])), Ridge()))
    assert not takes_tables(make_pipeline(Ridge()))


@pytest.mark.parametrize("pattern", DECIDING_SOURCE)
def test_the_source_that_decides_a_score_is_where_it_is_looked_for(pattern):
    """If it moved unnoticed, an edit to it would leave stale results in use."""
    assert any(Path(evorules.__file__).parent.glob(pattern))


def test_a_fingerprint_sees_nested_parameters_and_code():
    def pipeline(function, alpha=1.0):
        return fingerprint(make_pipeline(FunctionTransformer(function), Ridge(alpha)))

    typed_in = [eval(f"lambda x: x + {step}", {"__name__": "__main__"}) for step in (1, 1, 2)]
    assert pipeline(typed_in[0]) == pipeline(typed_in[1]) != pipeline(typed_in[2])
    assert pipeline(np.log) == pipeline(np.log) != pipeline(np.log, 2.0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("data = [", "not valid TOML"),
        ("fold = 3", "unknown key 'fold'"),
        ("folds = 'ten'", "whole number"),
        ("models = ['tree']", "at least one data set"),
        ("data = ['nope*.csv']", "No file matches"),
        ("data = [{name = 'x'}]", "needs a path"),
        ("data = ['builtin:iris']\nmodels = ['tre']", "Choose from"),
        ("data = ['builtin:iris']\nmodels = ['tree', 'tree']", "own name"),
        ("data = ['builtin:iris']\nmodels = ['os.getcwd']", "not a scikit-learn"),
        ("data = ['builtin:diabetes']\nmodels = ['xcs']", "for regression"),
        ("data = ['builtin:diabetes']\nmodels = ['sklearn.svm.SVC']", "not for regression"),
        ("data = ['builtin:iris']\nmodels = ['tree']\nmetric = 'r2'", "No metric"),
        ("data = ['builtin:iris']\nmodels = ['sklearn.svm.SVC']\nmetric = 'log_loss'", "no probab"),
        ("data = ['builtin:iris']\nmodels = ['tree']\nfolds = 151", "iris: 151 folds"),
        ("data = ['builtin:iris']\nmodels = [{model='xcs', grid={bta=[1]}}]", "Try: beta"),
        ("data = ['builtin:iris']\nmodels = [{model='xcs', grid={beta=1}}]", "must be a list"),
    ],
)
def test_a_mistake_is_found_before_any_fit(tmp_path, text, message):
    (tmp_path / "study.toml").write_text(text)
    with pytest.raises(InputError, match=message):
        read_study(tmp_path / "study.toml")


def test_a_large_study_is_planned_without_listing_its_fits():
    dataset = Dataset("mux", *read_table("builtin:mux6"))
    study = Study([dataset], [Model("tree", grid={"max_depth": [1, 2]})], repeats=10**8)
    assert len(study) == 2 * 10**9


def test_a_tilde_means_the_home_folder(cli, scheduler, tmp_path, monkeypatch, no_plot_files):
    home = tmp_path / "home"
    home.mkdir()
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.chdir(tmp_path)
    pd.concat(read_table("builtin:iris"), axis=1).to_csv(home / "iris.csv", index=False)
    (home / "study.toml").write_text('data = ["~/*.csv"]\nmodels = ["tree"]\nfolds = 2')
    assert cli("study", "~/study.toml", "--output=~/out", "--scheduler", scheduler).status == 0
    assert cli("dynamics", "--beta", 0.5, "--output=~/update").status == 0
    assert {path.parent.name for path in home.glob("*/report.html")} == {"out", "update"}
    assert list(tmp_path.iterdir()) == [home]


def test_a_categorical_target_is_classes_even_if_they_are_many_numbers():
    X, y = np.zeros((90, 1)), pd.Series(np.arange(90) % 30)
    assert Dataset("codes", X, y.astype("category")).task == "classification"
    assert Dataset("amounts", X, y).task == "regression"
