"""Accuracy against number of conditions: RuleClassifier, FIGS, RuleFit and RIPPER.

RuleFit and RIPPER take two classes only, so this uses the seven such tables among the eleven.
With a path as its argument, it draws the plot of docs/distillation.md there.
"""

import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from imodels import FIGSClassifier, RuleFitClassifier
from sklearn.base import clone
from sklearn.impute import SimpleImputer
from sklearn.model_selection import StratifiedKFold
from wittgenstein import RIPPER

from benchmarks import datasets
from evorules import RuleClassifier
from evorules.report.figures import GREY, new_figure, save_figure

TABLES = ["bupa", "hepatitis", "pima", "sonar", "tictactoe", "vote", "breast-w"]
FOLDS = 5


def distilled(limit, X, y, new_rows):
    model = RuleClassifier(max_rules=limit, random_state=0).fit(X, y)
    return model.predict(new_rows), sum(map(len, model.rules_.conditions))


def on_numbers(model, X, y, new_rows):
    """Nominal columns are one-hot, and gaps take the median."""
    pipeline = datasets.one_hot(SimpleImputer(strategy="median"), clone(model)).fit(X, y)
    return pipeline.predict(new_rows), pipeline[-1]


def figs(limit, *data):
    predicted, model = on_numbers(FIGSClassifier(max_rules=limit, random_state=0), *data)
    return predicted, model.complexity_


def rulefit(limit, *data):
    """A linear term counts as one condition."""
    peer = RuleFitClassifier(max_rules=limit, n_estimators=30, cv=False, random_state=0)
    predicted, model = on_numbers(peer, *data)
    terms = model._get_rules().query("coef != 0")["rule"]
    return predicted, (terms.str.count(" and ") + 1).sum()


def ripper(_, X, y, new_rows):
    """It has no size to set, and takes raw columns."""
    nominal = dict.fromkeys(X.select_dtypes("category"), object)
    model = RIPPER(random_state=0)
    model.fit(X.astype(nominal), y, pos_class=1)
    return model.predict(new_rows.astype(nominal)), model.ruleset_.count_conds()


def forest(_, X, y, new_rows):
    model = datasets.forest().fit(X, y)
    return model.predict(new_rows), sum(tree.get_n_leaves() - 1 for tree in model[-1].estimators_)


LEARNERS = {
    "RuleClassifier": (distilled, [2, 5, 10, 20]),
    "FIGS": (figs, [5, 10, 20, 40]),
    "RuleFit": (rulefit, [5, 10, 20, 40]),
    "RIPPER": (ripper, ["none"]),
    "random forest": (forest, ["none"]),
}


def measure(learn, limit) -> np.ndarray:
    """The mean accuracy in per cent, and the mean number of conditions."""
    results = []
    for name in TABLES:
        X, labels = datasets.load(name)
        y = pd.factorize(labels, sort=True)[0]
        for train, test in StratifiedKFold(FOLDS, shuffle=True, random_state=0).split(X, y):
            rows, new_rows = (X.iloc[part].reset_index(drop=True) for part in (train, test))
            predicted, n_conditions = learn(limit, rows, y[train], new_rows)
            results.append([100 * np.mean(np.ravel(predicted) == y[test]), n_conditions])
    return np.mean(results, axis=0)


def draw(curves: dict[str, np.ndarray], path: Path) -> None:
    figure, (axes,) = new_figure()
    for name, (accuracy, conditions) in curves.items():
        if name == "random forest":
            label = f"{name} ({conditions[0]:,.0f} conditions)"
            axes.axhline(accuracy[0], color=GREY, linestyle="--", label=label)
        else:
            axes.plot(conditions, accuracy, "o-", label=name)
    axes.set(xlabel="conditions in the model", ylabel="held-out accuracy, %", xlim=0)
    axes.legend(frameon=False, loc="lower right")
    save_figure(figure, path)


def main() -> None:
    warnings.simplefilter("ignore")
    curves = {
        name: np.array([measure(learn, limit) for limit in limits]).T
        for name, (learn, limits) in LEARNERS.items()
    }
    datasets.print_table(
        ["learner", "size limit", "conditions", "accuracy"],
        (
            [name, limit, f"{conditions:,.1f}", f"{accuracy:.1f}"]
            for name, (_, limits) in LEARNERS.items()
            for limit, accuracy, conditions in zip(limits, *curves[name], strict=True)
        ),
    )
    if len(sys.argv) > 1:
        draw(curves, Path(sys.argv[1]))


if __name__ == "__main__":
    main()
