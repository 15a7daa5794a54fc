"""XCS, UCS and ZCS-DM with their defaults, beside a forest and a tree on the same folds.

`python -m benchmarks.accuracy_populations [REPEATS]`; the default is 5.
"""

import sys

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedKFold
from sklearn.tree import DecisionTreeClassifier

from benchmarks.datasets import (
    ELEVEN,
    INTERACTIONS,
    cross_validate,
    forest,
    load,
    one_hot,
    print_table,
)
from evorules import UCSClassifier, XCSClassifier, ZCSDMClassifier

WIDTH = 1000


def compare(models, names, folds, repeats):
    scores = pd.DataFrame(
        {
            label: {name: cross_validate(model, name, folds, repeats)["accuracy"] for name in names}
            for label, model in models.items()
        }
    )
    scores.loc["**Mean**"] = scores.mean()
    print_table(
        ["Data", *models], ([name, *row.map("{:.1f}".format)] for name, row in scores.iterrows())
    )


def widened_gametes():
    """Each added column is a shuffled copy of one of the table's idle ones."""
    X, y = load("gametes-2way-h04")
    rng, idle = np.random.default_rng(0), [name for name in X if name.startswith("N")]
    noise = {
        f"N{number}": rng.permutation(X[rng.choice(idle)].to_numpy())
        for number in range(X.shape[1], WIDTH)
    }
    X = pd.concat([X, pd.DataFrame(noise)], axis=1).sample(frac=1, axis=1, random_state=0)
    scores, n_found = [], 0
    for train, test in StratifiedKFold(5, shuffle=True, random_state=0).split(X, y):
        model = UCSClassifier(random_state=0).fit(X.iloc[train], y.iloc[train])
        scores.append(model.score(X.iloc[test], y.iloc[test]))
        best = pd.Series(model.feature_importances_, X.columns).nlargest(2).index
        n_found += not any(name.startswith("N") for name in best)
    print(
        f"UCS on GAMETES with {WIDTH:,} columns: {np.mean(scores):.1%}. Its two most important "
        f"attributes are the predictive ones in {n_found} of 5 folds."
    )


def main():
    repeats = int(sys.argv[1]) if len(sys.argv) > 1 else 5
    models = {
        "XCS": XCSClassifier(random_state=0),
        "UCS": UCSClassifier(random_state=0),
        "ZCS-DM": ZCSDMClassifier(random_state=0),
        "Forest": forest(),
        "Tree": one_hot(DecisionTreeClassifier(random_state=0)),
    }
    compare(models, ELEVEN, 10, repeats)
    compare({name: models[name] for name in ("UCS", "Forest")}, INTERACTIONS, 5, 1)
    widened_gametes()


if __name__ == "__main__":
    main()
