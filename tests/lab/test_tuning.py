import json

import numpy as np
import optuna
import pandas as pd
import pytest
from lab_subjects import Guesser

import evorules
from evorules import InputError, read_table
from evorules.estimators.catalog import MODELS
from evorules.lab import Dataset, Folds, Model, tune
from evorules.lab.tuning.spaces import SPACES

pytestmark = pytest.mark.usefixtures("no_plot_files")


def test_tune_resumes_and_ends_as_an_unbroken_search(cli, scheduler, tmp_path):
    def search(folder, trials):
        options = ["--trials", trials, "--folds", 2, "--scheduler", scheduler, "--json"]
        run = cli("tune", "builtin:wine", "--model", "tree", "--output", folder, *options)
        return json.loads(run.out), pd.read_csv(folder / "trials.csv")

    search(tmp_path / "broken", 7)
    resumed, trials = search(tmp_path / "broken", 14)
    unbroken, same_trials = search(tmp_path / "whole", 14)
    pd.testing.assert_frame_equal(trials, same_trials)
    assert len(trials) == 15 and resumed["search_score"] == pytest.approx(trials["accuracy"].max())
    assert resumed["parameters"] == unbroken["parameters"]
    assert set(resumed["importance"]) == {"max_leaf_nodes", "min_samples_leaf"}


def test_the_search_never_sees_the_held_out_rows(client, tmp_path):
    X, y = read_table("builtin:iris")
    *_, (_, held_out) = Folds(4).split(X, y, "classification")
    spoilt = X.copy()
    spoilt.iloc[held_out] = 0.0
    found = [
        tune(Dataset("iris", table, y), "tree", output=tmp_path, trials=3, folds=2, client=client)
        for table in (X, spoilt)
    ]
    assert found[0].trials == found[1].trials
    assert found[0].held_out["tuned"]["accuracy"] > 0.8 > found[1].held_out["tuned"]["accuracy"]


def test_the_winner_is_saved_with_the_parameters_that_were_fixed(client, tmp_path):
    model = Model("xcs", parameters={"n_steps": 300, "population_size": 50})
    found = tune("builtin:mux6", model, output=tmp_path, trials=3, folds=2, client=client)
    saved = evorules.load(tmp_path / "model.json").get_params()
    assert saved | found.best.parameters | model.parameters == saved
    assert "95% interval" in str(found)


def test_a_search_in_which_all_fails_says_why(client, tmp_path):
    rows = Dataset("rows", np.arange(1.0, 17)[:, None], np.arange(16) % 2)
    options = {"output": tmp_path, "trials": 1, "client": client}
    with pytest.raises(InputError, match="no ready search space"):
        tune(rows, Guesser("raise"), **options)
    with pytest.raises(InputError, match=r"Every trial failed.*on purpose"):
        tune(rows, Guesser("raise"), space=lambda trial: {}, **options)


@pytest.mark.parametrize(
    ("task", "name"), [(task, name) for task in MODELS for name in MODELS[task]]
)
def test_each_space_proposes_what_its_model_takes(task, name):
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    X, y = read_table("builtin:mux6")
    for _ in range(2):
        proposal = SPACES[name](study.ask())
        short = {key: 50 for key in proposal if key in ("n_steps", "n_passes")}
        Model(name, parameters=proposal | short).build(task).fit(X, y)
