"""How long a new process takes: the first fit on a machine, and later ones."""

import os
import subprocess
import sys
import tempfile

from benchmarks.datasets import print_table
from benchmarks.timing import duration, seconds

FIT = """
from sklearn.datasets import load_iris
import evorules
X, y = load_iris(return_X_y=True)
evorules.{}(random_state=0).fit(X, y)
"""
FOREST = """
from sklearn.datasets import load_iris
from sklearn.ensemble import RandomForestClassifier
RandomForestClassifier().fit(*load_iris(return_X_y=True))
"""
MODELS = ["RuleClassifier", "XCSClassifier", "UCSClassifier", "ZCSDMClassifier", "XCSFRegressor"]


def python(folder, *arguments):
    environment = os.environ | {"NUMBA_CACHE_DIR": folder}
    command = [sys.executable, *arguments]
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)


def fits():
    for name in MODELS:
        with tempfile.TemporaryDirectory() as folder:
            times = (
                seconds(python, folder, "-c", FIT.format(name), budget=b, warm=False)
                for b in (0.1, 3)
            )
            yield [name, *map(duration, times)]
    with tempfile.TemporaryDirectory() as folder:
        yield ["Forest", "", duration(seconds(python, folder, "-c", FOREST, budget=3))]
        imports = "import numba, sklearn.base, pandas"
        yield [f"`{imports}`", "", duration(seconds(python, folder, "-c", imports, budget=3))]


def main():
    print_table(["A process that fits iris", "First on a machine", "Later"], fits())


if __name__ == "__main__":
    main()
