"""RuleClassifier and RuleRegressor beside a random forest, on the same folds.

python -m benchmarks.accuracy_rules [STUDY]... [--repeats N]
"""

import argparse
import warnings

import pandas as pd

from benchmarks import datasets
from evorules import RuleClassifier, RuleRegressor

RULES = RuleClassifier(random_state=0)
PEERS = {"forest": datasets.forest(), "rules": RULES}
NO_POOL = {"no pool": RuleClassifier(n_steps=0, random_state=0)}
# Each study's tables, folds and models.
STUDIES = {
    "eleven": (
        datasets.ELEVEN,
        10,
        PEERS | {"10 rules": RuleClassifier(max_rules=10, random_state=0)},
    ),
    "interactions": (datasets.INTERACTIONS, 5, PEERS | NO_POOL),
    "pool": (datasets.ELEVEN, 10, {"rules": RULES} | NO_POOL),
    "more": (datasets.MORE, 5, PEERS),
    "aside": (datasets.SET_ASIDE, 5, PEERS),
    "regression": (
        datasets.REGRESSION,
        5,
        {"forest": datasets.forest(regression=True), "rules": RuleRegressor(random_state=0)},
    ),
}
STYLES = {
    "accuracy": ".1f",
    "r2": ".3f",
    "log_loss": ".3f",
    "n_rules": ".1f",
    "tests_a_rule": ".1f",
}


def size_of(model) -> dict[str, float]:
    if not hasattr(model, "rules_"):
        return {}
    n_rules, n_tests = len(model.rules_), sum(map(len, model.rules_.conditions))
    return {"n_rules": n_rules, "tests_a_rule": n_tests / max(n_rules, 1)}


def run(study: str, repeats: int) -> None:
    names, folds, models = STUDIES[study]
    results = {
        label: pd.DataFrame(
            [datasets.cross_validate(model, name, folds, repeats, size_of) for name in names]
        )
        for label, model in models.items()
    }
    for scores in results.values():
        scores.loc["**mean**"] = scores.mean()
    columns = [(key, label) for key in STYLES for label in models if key in results[label]]
    print(f"{study}: {repeats} × {folds} folds\n")
    datasets.print_table(
        ["table", *(f"{key.replace('_', ' ')}: {label}" for key, label in columns)],
        (
            [name, *(format(results[label].loc[name, key], STYLES[key]) for key, label in columns)]
            for name in [*names, "**mean**"]
        ),
    )
    seconds = {label: scores["fit_seconds"].iloc[-1] for label, scores in results.items()}
    times = (f"{label} {value / seconds['rules']:.2f}" for label, value in seconds.items())
    print(f"Processor time of a fit, relative to the rules: {', '.join(times)}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("studies", nargs="*", help=f"any of {', '.join(STUDIES)}")
    parser.add_argument("--repeats", type=int, default=1)
    arguments = parser.parse_args()
    warnings.filterwarnings("ignore", "The least populated class")
    RuleClassifier().fit(*datasets.load("iris"))  # Compilation is no part of a fit's time.
    for study in arguments.studies or ["eleven", "interactions"]:
        run(study, arguments.repeats)


if __name__ == "__main__":
    main()
