"""OpenML is never contacted: a stand-in answers with random tables of the listed shapes."""

import json
from urllib.error import URLError

import numpy as np
import pandas as pd
import pytest

from evorules import InputError
from evorules.lab import compare_scores
from evorules.lab.jobs.cluster import Cluster
from evorules.lab.reproductions import cluster_init, eleven_sets
from evorules.lab.reproductions.claims import EXPLAINED, NOT_REPRODUCED, REPRODUCED
from evorules.lab.reproductions.curve_claims import curve_claims, time_claim
from evorules.lab.reproductions.multiplexers import ARMS, FULL, THREE_STEPS, Contrast, Design


def stand_in(data_id, target_column, **options):
    (listed,) = (each for each in eleven_sets.ELEVEN if each.openml_id == data_id)
    cells = np.random.default_rng(0).integers(3, size=(listed.rows, listed.attributes)) * 1.0
    cells.flat[: listed.missing] = np.nan
    amounts = listed.name == "bupa" and target_column != "selector"
    y = np.arange(listed.rows) % (16 if amounts else listed.classes)
    return pd.DataFrame(cells).add_prefix("x"), pd.Series(y)


@pytest.fixture(autouse=True)
def openml(monkeypatch):
    monkeypatch.setattr(eleven_sets, "fetch_openml", stand_in)


def nominal_counts(datasets):
    return [len(dataset.describe()["nominal"]) for dataset in datasets]


def test_sets_from_openml_get_the_slides_types():
    assert nominal_counts(eleven_sets.load_eleven()) == [4, 0, 6, 7, 13, 0, 0, 9, 16, 0, 0]


def test_sets_from_a_folder_get_the_types_of_its_schema(shared):
    schema = json.loads((shared / "data/uci/schema.json").read_text())
    for dataset in eleven_sets.load_eleven(shared / "data/uci"):
        assert dataset.describe()["nominal"] == schema[dataset.name]["nominal"]


def test_other_data_is_refused(tmp_path):
    with pytest.raises(InputError, match="The folder needs"):
        eleven_sets.load_eleven(tmp_path)
    (tmp_path / "balance.csv").write_text("a,b,class\n1,2,L\n2,1,R\n")
    with pytest.raises(InputError, match="not the slides' data set"):
        eleven_sets.load_eleven(tmp_path)


def test_without_openml_the_message_offers_a_folder(cli, tmp_path, monkeypatch):
    def unreachable(**options):
        raise URLError("no route")

    monkeypatch.setattr(eleven_sets, "fetch_openml", unreachable)
    run = cli("reproduce", "cluster-init", "--output", tmp_path)
    assert run.status == 2 and "--data" in run.err


def test_quick_two_step(cli, scheduler, tmp_path, no_plot_files):
    command = ["reproduce", "two-step", "--quick", "--output", tmp_path, "--json"]
    claims = json.loads(cli(*command, "--scheduler", scheduler).out)["claims"]
    verdicts = {claim["claim"].partition(":")[0]: claim["verdict"] for claim in claims}
    assert (verdicts["Lemma 1"], verdicts["Lemma 2"]) == (REPRODUCED, NOT_REPRODUCED)
    page = (tmp_path / "report.html").read_text()
    assert all(part in page for part in ("Figure 4", "Real data", "three steps", "Run times"))
    assert set(pd.read_csv(tmp_path / "runs.csv")["arm"]) == set(ARMS)
    timed = json.loads(cli(*command, "--scheduler", scheduler, "--timing-only").out)["claims"]
    assert [claim["claim"] for claim in timed] == [claims[-1]["claim"]]


def test_quick_cluster_init_and_its_resumption(
    cli, scheduler, tmp_path, monkeypatch, no_plot_files
):
    # The shared cluster also plays the single worker, to save starting one.
    monkeypatch.setattr(cluster_init, "Cluster", lambda workers: Cluster(scheduler=scheduler))
    command = ["reproduce", "cluster-init", "--quick", "--output", tmp_path]
    first = cli(*command, "--scheduler", scheduler)
    assert all(variant in first.out for variant in cluster_init.VARIANTS)
    assert len(pd.read_csv(tmp_path / "results.csv")) == 3 * 4 * 2
    monkeypatch.delattr(Cluster, "connect")
    assert cli(*command).out == first.out


@pytest.mark.parametrize(
    ("levels", "verdict"),
    [
        ((0.9, 0.8, 0.8), REPRODUCED),
        ((0.9, 0.8, 0.88), EXPLAINED),
        ((0.9, 0.8, 0.95), EXPLAINED),
        ((0.8, 0.8, 0.7), NOT_REPRODUCED),
        ((0.7, 0.8, 0.6), NOT_REPRODUCED),
    ],
)
def test_verdicts_on_curves_follow_the_data(levels, verdict):
    rng, contrast = np.random.default_rng(1), Contrast(6, 0.5, 0.7, 30)
    arms = {arm: rng.normal(level, 0.01, (30, 10)) for arm, level in zip(ARMS, levels, strict=True)}
    assert next(curve_claims({contrast: arms}, {6: [contrast]})).verdict == verdict


@pytest.mark.parametrize(("ratio", "verdict"), [(1.05, REPRODUCED), (1.3, NOT_REPRODUCED)])
def test_the_verdict_on_time_follows_the_data(ratio, verdict):
    seconds = np.random.default_rng(0).normal([ratio, 1, 1], 0.01, (10, 3))
    assert time_claim(pd.DataFrame(seconds, columns=ARMS).rename_axis("run")).verdict == verdict


@pytest.mark.parametrize("gain", [0.1, -0.1])
def test_verdicts_on_clustering_follow_the_data(gain):
    scores = np.random.default_rng(0).normal([0.8 + gain, 0.8, 0.8, 0.8], 0.01, (11, 4))
    comparison = compare_scores(pd.DataFrame(scores, columns=list(cluster_init.VARIANTS)))
    verdicts = [claim.verdict == REPRODUCED for claim in cluster_init.accuracy_claims(comparison)]
    assert verdicts == [True, *[gain > 0] * 3, True, gain > 0]


def test_the_control_has_the_matched_rate():
    design = Design(FULL, seed=0)
    two = design.models(Contrast(11, 0.5, 0.7, 66))
    assert [model.beta for model in two.values()] == pytest.approx([0.5, 0.5, 0.2 / 1.3])
    assert [model.eta for model in two.values()] == [0.7, 1, 1]
    three = design.models(Contrast(11, 0.5, 0.7, 66, THREE_STEPS))
    assert three["control"].beta == pytest.approx(0.2 / 1.45)
