"""Writing files safely."""

import csv
import errno
import io
import json
import os
import signal
import subprocess
import sys

import pandas as pd
import pytest

from evorules import InputError, save
from evorules.store.output import check_destination, replacing, write_csv, write_json
from tests.store.samples import trained

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses signals, links or file modes")


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "model.json"
    path.write_text("old")
    return path


@posix_only
def test_being_killed_while_writing_leaves_the_old_file(old):
    script = """
import sys
from evorules.store.output import replacing
with replacing(sys.argv[1]) as file:
    file.write("half of the new")
    file.flush()
    print(flush=True)
    input()
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", script, old], **pipes) as writer:
        writer.stdout.readline()
        writer.kill()
        assert writer.wait() == -signal.SIGKILL
    assert old.read_text() == "old"


def test_a_full_disk_is_named_and_leaves_the_old_model(old, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    model = trained("XCSClassifier")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"Cannot write .*model\.json: No space left"):
        save(model, old)
    assert [(path.name, path.read_text()) for path in old.parent.iterdir()] == [(old.name, "old")]


@posix_only
def test_links_and_permissions_survive(old):
    link = old.with_name("link")
    link.symlink_to(old)
    old.chmod(0o600)
    with replacing(link) as file:
        file.write("new")
    assert (link.is_symlink(), old.read_text(), old.stat().st_mode & 0o777) == (True, "new", 0o600)


@posix_only
def test_an_input_is_recognised_under_any_name(old, monkeypatch):
    old.with_name("hard").hardlink_to(old)
    old.with_name("soft").symlink_to(old)
    with old.open() as redirected:
        monkeypatch.setattr(sys, "stdin", redirected)
        for source in old, old.with_name("hard"), str(old.with_name("soft")), "-":
            with pytest.raises(InputError, match="also an input"):
                check_destination(old, "builtin:iris", source)
    check_destination(old.with_name("new"), old, None)


def test_a_destination_that_cannot_be_written_is_refused_early(tmp_path):
    with pytest.raises(InputError, match="is a folder"):
        check_destination(tmp_path)
    with pytest.raises(InputError, match="no folder"):
        check_destination(tmp_path / "absent" / "model.json")


def test_formulas_stay_text_and_nothing_else_changes():
    formulas = ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =A1", "\t=A1"]
    others = ["-", "+", "-1", "+2.5e3", "<=50K", "a,b", "x\ny", "x\r=A1"]
    file = io.StringIO()
    write_csv(pd.DataFrame({"=name": formulas + others, "n": -1.5}), file)
    header, *rows = csv.reader(io.StringIO(file.getvalue(), newline=""))
    assert header == ["'=name", "n"]
    assert rows == [[text, "-1.5"] for text in ["'" + text for text in formulas] + others]


def test_json_has_null_where_a_number_is_not_finite(tmp_path):
    write_json({"scores": [float("nan"), float("inf"), 0.5]}, tmp_path / "figures.json")
    assert json.loads((tmp_path / "figures.json").read_text()) == {"scores": [None, None, 0.5]}
