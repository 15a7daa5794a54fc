"""Each command as a whole process, beside a script that does the same with pandas and a forest.

`python -m benchmarks.speed_commands [CASE]...`. Memory is the peak of the whole process, or of the
largest one that it starts.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

from benchmarks.cases import CASES, USUAL, chosen_cases, table_of
from benchmarks.costs import Cost
from benchmarks.datasets import print_table

READ = "import joblib, pandas; X = pandas.read_csv('data.csv'); y = X.pop('y'); "
LOAD = "forest = joblib.load('forest'); "
# Each command on the case's file, with the peer's script if there is one.
ON_A_TABLE = {
    "inspect data.csv": READ + "print(X.describe())",
    "fit data.csv --target y --folds 0 --output model.json": READ
    + "from sklearn.ensemble import RandomForestClassifier as Forest; "
    + "joblib.dump(Forest({trees}).fit(X, y), 'forest')",
    "predict model.json data.csv": READ
    + LOAD
    + "print(pandas.DataFrame(forest.predict_proba(X)).to_csv())",
    "evaluate model.json data.csv": READ + LOAD + "print(forest.score(X, y))",
    "explain model.json data.csv --row 1": None,
    "rules model.json": None,
    "stream data.csv --target y": None,
    "fit data.csv --target y --folds 0 --output xcs.json --model xcs": None,
    "compact xcs.json data.csv --output small.json": None,
}
OTHERS = [
    "--help",
    "compare builtin:iris builtin:wine --models rules forest --repeats 1 --folds 5 --output {new}",
    "study study.toml --output {new}",
    "tune builtin:wine --trials 10 --output {new}",
    "rank scores.csv",
    "dynamics --beta 0.5 --eta 0.7",
    "solve Maze4",
]
STUDY = 'repeats = 1\nfolds = 5\n[[data]]\npath = "builtin:iris"\n[[models]]\nmodel = "xcs"\n'
SCORES = "data,a,b,c\n" + "".join(f"set{n},{n % 3},{n % 5},{n % 7}\n" for n in range(12))
# A process inherits the peak memory of its parent, so that must be a small one.
LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
# On a million rows a hundred trees take many minutes.
TREES, ROWS_FOR_ALL_TREES, FEW_TREES = 100, 10**5, 2


def cost_of_python(folder, *arguments):
    command = [sys.executable, "-S", "-c", LAUNCHER, sys.executable, *arguments]
    seconds, peak = subprocess.check_output(command, cwd=folder, text=True).split()
    return Cost(float(seconds), int(peak) / (2**20 if sys.platform == "darwin" else 2**10))


def cost_of_command(folder, line, runs=2):
    """That of the last run, as the first may have to compile."""
    for _ in range(runs):
        words = line.format(new=tempfile.mkdtemp(dir=folder)).split()
        cost = cost_of_python(folder, "-m", "evorules", *words)
    return cost


def table_rows(folder, case):
    X, y, _ = table_of(case)
    X.assign(y=[f"k{label}" for label in y]).to_csv(
        Path(folder) / "data.csv", index=False, float_format="%.4f"
    )
    n_trees = TREES if len(X) <= ROWS_FOR_ALL_TREES else FEW_TREES
    runs = 2 if X.size <= ROWS_FOR_ALL_TREES else 1
    for line, script in ON_A_TABLE.items():
        ours = cost_of_command(folder, line, runs)
        theirs = cost_of_python(folder, "-c", script.format(trees=n_trees)) if script else ""
        has_trees = script and "forest" in script
        name = "".join([line.split()[0], *line.partition(" --model")[1:]])
        yield f"`{name}`", ours, f"{theirs} ({n_trees} trees)" if has_trees else theirs


def main():
    cases = {label: case for label, case in CASES.items() if "population" not in case}
    with tempfile.TemporaryDirectory() as folder:
        for _, case in chosen_cases(USUAL, cases):
            print_table(["Command", "evorules", "pandas and a forest"], table_rows(folder, case))
        (Path(folder) / "study.toml").write_text(STUDY)
        (Path(folder) / "scores.csv").write_text(SCORES)
        rows = (
            [f"`{line.split(' --output')[0]}`", cost_of_command(folder, line)] for line in OTHERS
        )
        print_table(["Command", "evorules"], rows)


if __name__ == "__main__":
    main()
