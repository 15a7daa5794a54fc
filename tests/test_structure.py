import ast
import os
import shutil
import subprocess
import sys
import tempfile
from graphlib import TopologicalSorter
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


def import_graph(package):
    """For each module, those of its package that it imports: in functions and for typing too."""
    paths = {
        ".".join(path.relative_to(package.parent).with_suffix("").parts).removesuffix(
            ".__init__"
        ): path
        for path in package.rglob("*.py")
    }
    return {module: set(imported_by(path, paths)) & paths.keys() for module, path in paths.items()}


def imported_by(path, modules):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path}: a relative import"
            for alias in node.names:
                submodule = f"{node.module}.{alias.name}"
                yield submodule if submodule in modules else node.module


def rank_of(module):
    return RANK.get(module.removeprefix("evorules.").partition(".")[0], -1)


def test_imports_go_one_way():
    for module, imported in import_graph(PACKAGE).items():
        assert [other for other in imported if rank_of(other) > rank_of(module)] == [], module


def test_no_imports_form_a_circle():
    TopologicalSorter(import_graph(PACKAGE)).prepare()


@pytest.mark.parametrize(
    "source",
    [
        "import top.a",
        "from top import a",
        "def late():\n    from top.a import name",
        "if TYPE_CHECKING:\n    from top.a import Name",
    ],
)
def test_every_form_of_import_is_seen(tmp_path, source):
    package = tmp_path / "top"
    package.mkdir()
    (package / "a.py").write_text("import os")
    (package / "b.py").write_text(source)
    assert import_graph(package) == {"top.a": set(), "top.b": {"top.a"}}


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
