import json
import os
import subprocess
import sys
import time
from pathlib import Path

import pytest
from distributed import Client

# Workers import `lab_subjects` by that name, as some libraries install a package called `tests`.
sys.path.append(str(Path(__file__).parent))

LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]


@pytest.fixture(scope="session")
def child_environment():
    """Lets another process import what this one can."""
    return os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}


@pytest.fixture(scope="session")
def scheduler(tmp_path_factory, child_environment):
    """The address of a real `dask scheduler` with two `dask worker`s, each in its own folder."""
    processes = []

    def start(*arguments):
        folder = tmp_path_factory.mktemp("dask")
        with (folder / "log").open("w") as log:
            command = [sys.executable, "-m", "dask", *arguments, *LOOPBACK]
            processes.append(
                subprocess.Popen(command, cwd=folder, env=child_environment, stderr=log)
            )
        return folder

    try:
        card = start("scheduler", "--port", "0", "--scheduler-file", "card") / "card"
        while not (card.exists() and card.read_text().endswith("}")):
            assert processes[0].poll() is None
            time.sleep(0.05)
        address = json.loads(card.read_text())["address"]
        for _ in range(2):
            start("worker", address, "--nthreads", "1", "--no-nanny")
        with Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=120)
        yield address
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="session")
def client(scheduler):
    with Client(scheduler, set_as_default=False) as client:
        yield client


@pytest.fixture
def no_plot_files(monkeypatch):
    """Plots are built, and drawn by the few tests that look at them."""
    monkeypatch.setattr("evorules.report.figures.save_figure", lambda *args, **kwargs: None)
