import ast
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import evorules

PACKAGE = Path(evorules.__file__).parent
LAYERS = [
    ["data"],
    ["engine"],
    ["systems"],
    ["rules"],
    ["estimators", "agents"],
    ["report", "store"],
    ["lab"],
    ["cli", "__main__", "river"],
]
RANK = {name: rank for rank, names in enumerate(LAYERS) for name in names}


def test_imports_go_one_way():
    for path in PACKAGE.rglob("*.py"):
        own = RANK.get(path.relative_to(PACKAGE).parts[0].removesuffix(".py"), -1)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("evorules."):
                assert RANK.get(node.module.split(".")[1], -1) <= own, f"{path}: {node.module}"


@pytest.fixture
def copy():
    """A copy of the package, without compiled code, that any user can read."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copytree(PACKAGE, folder / "evorules", ignore=shutil.ignore_patterns("__pycache__"))
        yield folder


def run_in(folder, script, **environment):
    kept = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    return subprocess.check_output(
        [sys.executable, "-c", script],
        env=kept | {"PYTHONPATH": str(folder)} | environment,
        text=True,
    )


def test_a_kernel_is_compiled_again_when_a_function_that_it_calls_changes(copy):
    script = """
import numpy as np
from evorules.systems.lessons import Shuffler
print(Shuffler(5, None, np.random.default_rng(0)).deal(5))
"""
    before = run_in(copy, script)
    source = copy / "evorules" / "engine" / "random.py"
    text = source.read_text(encoding="utf-8")
    source.write_text(text.replace("int(uniform(rng) * limit)", "0 * limit"), encoding="utf-8")
    assert run_in(copy, script) == "[0 1 2 3 4]\n" != before


def test_kernels_run_with_nowhere_to_cache(copy):
    # A file in the place of each cache folder stops even the superuser.
    for folder in [path for path in copy.rglob("") if path.is_dir()]:
        (folder / "__pycache__").touch()
    nowhere = str(copy / "__pycache__")
    script = "from evorules.data.encoding import *; print(Encoding.fit([[1], [2]]).encode([[2]]))"
    assert run_in(copy, script, HOME=nowhere, XDG_CACHE_HOME=nowhere) == "[[3]]\n"
