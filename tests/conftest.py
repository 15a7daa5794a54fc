import signal
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings

from evorules.cli.app import run

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("quick")

# A shell's background jobs ignore Ctrl-C, which would leave the tests of interruption running.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def shared():
    """The folder of public data sets beside the checkout."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("the public data sets are not at ../shared")
    return folder


@pytest.fixture
def cli(capsys, caplog):
    """Run a command in this process. Notices are in `err`, as they are on a terminal."""

    def run_command(*arguments):
        caplog.clear()
        status = run([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        notices = "".join(f"{message}\n" for message in caplog.messages)
        return SimpleNamespace(status=status, out=out, err=notices + err)

    return run_command
