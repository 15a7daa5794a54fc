"""`evorules fit`."""

import logging
from pathlib import Path
from typing import Literal

from evorules.cli.options import ReadOptions
from evorules.cli.progress import progress_bar
from evorules.cli.settings import parse_settings
from evorules.store.output import json_text

_LEADING_RULES = 15
_MOST_RULES_IN_FULL = 100


def fit(
    data: str,
    /,
    *,
    model: Literal["rules", "xcs", "ucs", "zcs-dm", "xcsf"] = "rules",
    set: tuple[str, ...] = (),
    seed: int = 0,
    output: Path | None = None,
    task: Literal["classification", "regression"] | None = None,
    folds: int = 5,
    group: str | None = None,
    time: str | None = None,
    json: bool = False,
    reading: ReadOptions | None = None,
) -> None:
    """Learn rules from a table, print them, and estimate how they do on new rows.

    Parameters
    ----------
    data
        A file, - for standard input, or a built-in problem such as builtin:wine or builtin:mux11.
    model
        `rules` is a page of rules; the others are whole evolved populations.
    set
        A parameter of the model, as NAME=VALUE. Repeat for more.
    seed
        The same seed gives the same model.
    output
        Save the model, which is trained on all rows, to this file.
    task
        By default, words and a few whole numbers are classes, and other numbers are amounts.
    folds
        The folds of the estimate; 0 skips it. From 10,000 rows on, only one of them is tested.
    group
        A column, such as a patient's id, whose rows are held out together.
    time
        A column that orders the rows, so that the estimate never trains on the future.
    json
        Print the figures and all rules as JSON.
    """
    from evorules.estimators.catalog import choose_task, make_estimator
    from evorules.lab.validation.datasets import Dataset
    from evorules.lab.validation.estimate import estimate_text, fit_with_estimate
    from evorules.lab.validation.folds import Folds
    from evorules.store.files import save
    from evorules.store.output import check_destination

    check_destination(output, data)
    parameters = {"random_state": seed} | parse_settings(set)
    plan = Folds(folds, seed=seed, group=group, time=time) if folds or group or time else None
    dataset = Dataset.read(data, group=group, time=time, **vars(reading or ReadOptions()))
    X, y = dataset.X, dataset.y
    chosen_task = task or choose_task(model, y)
    if chosen_task == "regression" and not task:
        logging.getLogger("evorules").warning(
            f"Predicting {y.name!r} as a number. If it holds classes, use --task classification."
        )
    estimator = make_estimator(model, chosen_task, parameters)
    with progress_bar("Learning") as report:
        estimate = fit_with_estimate(estimator, X, y, chosen_task, plan, report)
    if output is not None:
        save(estimator, output)

    rules = estimator.rules_
    if json:
        figures = {"model": type(estimator).__name__, "task": chosen_task, "target": y.name}
        figures |= {"rows": len(X), "n_rules": len(rules), "estimate": estimate}
        print(json_text(figures | {"rules": str(rules).splitlines()}))
        return
    print(f"# {len(rules):,} rules for {y.name!r}, learned from {len(X):,} rows")
    print(rules.to_text(_LEADING_RULES if len(rules) > _MOST_RULES_IN_FULL else None))
    if estimate is not None:
        print(f"\n{estimate_text(estimate)}")
    if output is not None:
        logging.getLogger("evorules").warning(f"Saved the model to {output}.")
