"""Generated tables in which one dimension at a time grows."""

import sys

import pandas as pd
from sklearn.datasets import make_classification

USUAL = {"rows": 2_000, "columns": 10, "classes": 2, "population": None}
CASES = {
    "usual": {},
    "million": {"rows": 1_000_000},
    "wide": {"columns": 5_000},
    "classes": {"classes": 100},
    "small-population": {"population": 400},
    "large-population": {"population": 100_000},
}


def chosen_cases(usual, cases):
    """Those named on the command line, or else all. Each prints its heading."""
    for label in sys.argv[1:] or cases:
        case = usual | cases[label]
        print(f"{label}: {', '.join(f'{key} {size:,}' for key, size in case.items() if size)}\n")
        yield label, case


def table_of(case):
    """The columns, a class and an amount."""
    X, y = make_classification(
        case["rows"], case["columns"], n_informative=8, n_classes=case["classes"], random_state=1
    )
    X = pd.DataFrame(X).add_prefix("c")
    return X, y, X["c0"] * X["c1"] + X["c2"].abs()
