"""Cross-validated R² of the two regressors, beside xcsf and a random forest on the same folds."""

import pandas as pd

from benchmarks.datasets import REGRESSION, cross_validate, forest, print_table
from benchmarks.xcsf_peer import xcsf_peer
from evorules import RuleRegressor, XCSFRegressor

FOLDS = 5
MODELS = {
    "XCSFRegressor": XCSFRegressor(random_state=0),
    "XCSFRegressor, 20 rules": XCSFRegressor(max_rules=20, random_state=0),
    "RuleRegressor, 20 rules": RuleRegressor(max_rules=20, random_state=0),
    "Random forest": forest(regression=True),
    "xcsf": xcsf_peer(),
}


def row(label, model):
    scores = pd.Series([cross_validate(model, name, FOLDS)["r2"] for name in REGRESSION])
    return [label, *(f"{score:.3f}" for score in [*scores, scores.mean()])]


def main():
    print_table(["Model", *REGRESSION, "Mean"], (row(*item) for item in MODELS.items()))


if __name__ == "__main__":
    main()
