"""The same scores, each exactly once, wherever a study runs and whatever is killed."""

import importlib
import os
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from lab_subjects import Guesser
from sklearn.tree import DecisionTreeClassifier

from evorules import InputError
from evorules.lab import Model, Study, read_study
from evorules.lab.jobs.journal import open_journal
from evorules.lab.jobs.runner import WORKER_DIED

STUDY = """
data = ["builtin:iris", "builtin:mux6"]
folds = 4
repeats = 2
models = [
    { model = "lab_subjects.Guesser", name = "slow", parameters = { pause = 0.1 } },
    { model = "xcs", parameters = { n_steps = 500, population_size = 100 } },
    "tree",
]
"""
ROWS = {"rows": (np.arange(12.0)[:, None], np.arange(12) % 2)}


def stored_scores(folder):
    return pd.read_csv(folder / "results.csv").filter(regex="^(?!.*seconds)")


@pytest.fixture(scope="module")
def study_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("study") / "study.toml"
    path.write_text(STUDY)
    return path


@pytest.fixture(scope="module")
def expected(study_file, scheduler):
    """The scores from a real scheduler and its two workers."""
    read_study(study_file).run(study_file.parent, scheduler=scheduler, report=False)
    scores = stored_scores(study_file.parent)
    assert len(scores.drop_duplicates(["dataset", "model", "repeat", "fold"])) == len(scores) == 48
    assert scores["error"].isna().all()
    return scores


def test_two_own_workers_listen_on_loopback_and_outlive_a_kill(study_file, expected, tmp_path):
    me = psutil.Process()
    others = set(me.children())
    workers, hosts = [], set()

    def kill_a_worker(done, total):
        if not workers:
            workers.extend(each for each in set(me.children()) - others if each.net_connections())
            for process in (me, *workers):
                listening = (each for each in process.net_connections() if each.status == "LISTEN")
                hosts.update(each.laddr.ip for each in listening)
            workers[0].kill()

    read_study(study_file).run(tmp_path, workers=2, report=False, progress=kill_a_worker)
    assert len(workers) == 2
    assert hosts == {"127.0.0.1"}
    assert not any(each.net_connections() for each in set(me.children()) - others)
    pd.testing.assert_frame_equal(stored_scores(tmp_path), expected)


def test_a_killed_command_goes_on_from_where_it_was(
    study_file, expected, tmp_path, child_environment, cli, no_plot_files
):
    arguments = ["study", study_file, "--output", tmp_path, "--workers", "1"]
    results = tmp_path / "results.csv"
    command = psutil.Popen([sys.executable, "-m", "evorules", *arguments], env=child_environment)
    try:
        while not (results.exists() and results.read_text().count("\n") > 1):
            assert command.poll() is None
            time.sleep(0.01)
        children = command.children()
    finally:
        command.kill()
        command.wait()
    before = pd.read_csv(results)
    assert 0 < len(before) < len(expected)

    assert "finished fits" in cli(*arguments).err
    pd.testing.assert_frame_equal(stored_scores(tmp_path), expected)
    assert set(before["fit_seconds"]) <= set(pd.read_csv(results)["fit_seconds"])
    assert all(not each.is_running() or each.status() == "zombie" for each in children)


def test_only_the_fit_that_kills_its_worker_is_blamed(tmp_path, child_environment):
    """Run as a script with no `__main__` guard, which workers must not run again."""
    script = tmp_path / "script.py"
    script.write_text(
        "from evorules.lab import Study\n"
        "from evorules.lab.jobs import cluster\n"
        "from lab_subjects import Guesser\n"
        "cluster.LOCAL_SETTINGS['distributed.scheduler.allowed-failures'] = 0\n"
        "data = {'rows': ([[0], [1], [2], [3]], [0, 1, 0, 1])}\n"
        "Study(data, [Guesser('crash')], folds=3).run('out', workers=1, report=False)\n"
    )
    subprocess.run([sys.executable, script], cwd=tmp_path, env=child_environment, check=True)
    errors = stored_scores(tmp_path / "out")["error"]
    assert sorted(errors.fillna("")) == ["", "", WORKER_DIED]


def test_a_second_run_does_only_what_is_missing(client, tmp_path):
    diary = tmp_path / "diary"

    def new_fits(data=ROWS, repeats=1, seed=0, **parameters):
        diary.write_text("")
        model = Guesser(diary=str(diary), **parameters)
        study = Study(data, [model, Model(model, "twin")], folds=3, repeats=repeats, seed=seed)
        study.run(tmp_path, client=client, report=False)
        assert len(stored_scores(tmp_path)) == 6 * repeats
        return diary.read_text().split()

    pids = new_fits()
    assert len(pids) == 3 and str(os.getpid()) not in pids
    assert len(new_fits()) == 0
    assert len(new_fits(repeats=2)) == 3
    assert len(new_fits()) == 0
    X, y = ROWS["rows"]
    assert len(new_fits({"rows": (np.where(X == 5, 5.5, X), y)})) == 3
    assert len(new_fits(seed=1)) == 3
    assert len(new_fits(pause=0.001)) == 3


def test_a_failed_fit_is_recorded_and_ranks_last(client, tmp_path, caplog, no_plot_files):
    diary = tmp_path / "diary"
    models = {"fragile": Guesser("raise", diary=str(diary)), "tree": DecisionTreeClassifier()}
    study = Study(ROWS | {"again": ROWS["rows"]}, models, folds=3)
    results = study.run(tmp_path, client=client)
    assert list(results.failures["error"]) == ["ZeroDivisionError: <b>on purpose</b>"] * 2
    assert results.fits["accuracy"].count() == 10
    assert results.scores()["fragile"].isna().all()
    assert results.comparison().mean_ranks["fragile"] == 2
    assert "2 of 12 fits failed" in caplog.text
    assert "counts as last place" in str(results)
    assert "&lt;b&gt;on purpose" in (tmp_path / "report.html").read_text()

    diary.write_text("")
    study.run(tmp_path, client=client, retry_failed=True, report=False)
    assert len(diary.read_text().split()) == 1
    assert not (tmp_path / "report.html").exists()


def test_one_worker_compiles_and_the_other_loads_its_work(client, tmp_path):
    module = tmp_path / "fresh_kernel.py"
    module.write_text("import numba\n@numba.njit(cache=True)\ndef double(x): return 2 * x\n")

    def compilations():
        sys.path.append(str(module.parent))
        kernel = importlib.import_module(module.stem).double
        kernel(1)
        return sum(kernel.stats.cache_misses.values())

    Study(ROWS, ["tree"], folds=2).run(tmp_path, client=client, report=False)
    futures = [client.submit(compilations, workers=each, pure=False) for each in client.nthreads()]
    assert sorted(client.gather(futures)) == [0, 1]


def test_a_cluster_is_left_as_it_was_found(client, tmp_path):
    Study(ROWS, ["tree"], folds=2).run(tmp_path, client=client, report=False)
    plugins = client.run(lambda dask_worker: list(dask_worker.plugins))
    assert len(plugins) == 2
    assert not any(name.startswith("evorules") for names in plugins.values() for name in names)


def test_workers_with_other_code_are_refused(client, tmp_path, monkeypatch):
    other = {"evorules source": "edited", "scikit-learn": "0.1"}
    monkeypatch.setattr("evorules.lab.jobs.worker.learning_code", lambda: other)
    with pytest.raises(InputError, match="Install the same versions"):
        Study(ROWS, ["tree"], folds=2).run(tmp_path, client=client)


def test_a_folder_takes_one_run_at_a_time(tmp_path):
    with open_journal(tmp_path), pytest.raises(InputError, match="Another run"):
        Study(ROWS, ["tree"], folds=2).run(tmp_path)


def test_a_damaged_journal_is_named(tmp_path):
    (tmp_path / "journal.sqlite").write_text("not a database, whatever its name may say")
    with pytest.raises(InputError, match=r"journal\.sqlite"):
        Study(ROWS, ["tree"], folds=2).run(tmp_path)
