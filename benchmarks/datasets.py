"""The public tables at ../shared/data, the forest that we are compared with, and shared folds."""

import json
import time
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.metrics import accuracy_score, log_loss, r2_score
from sklearn.model_selection import RepeatedKFold, RepeatedStratifiedKFold
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import OneHotEncoder

DATA = Path(__file__).parents[2] / "shared" / "data"

ELEVEN = [
    "balance",
    "bupa",
    "car",
    "cmc",
    "hepatitis",
    "pima",
    "sonar",
    "tictactoe",
    "vote",
    "breast-w",
    "wine",
]
MORE = [
    "adult",
    "magic",
    "pendigits",
    "optdigits",
    "waveform",
    "page-blocks",
    "anneal",
    "lymph",
    "ecoli",
    "zoo",
    "iris",
]
INTERACTIONS = [
    "gametes-2way-h04",
    "gametes-2way-h01",
    "gametes-3way-h02",
    "gametes-heterogeneity-50",
    "mux11",
    "mux20",
]
# Never used in choosing a default. Of several labels, the first is the target.
SET_ASIDE = ["emotions", "yeast", "flags", "breast-cancer", "elec2"]
REGRESSION = ["concrete", "airfoil", "abalone", "auto-mpg"]

_ADDRESS_BITS = {"mux11": 3, "mux20": 4}
_MULTIPLEXER_ROWS = 2_000
# The forest can give a class probability 0, which would make its log-loss infinite.
_LEAST_PROBABILITY = 1e-3

Table = tuple[pd.DataFrame, pd.Series]


@cache
def _schemas() -> dict[str, dict[str, Any]]:
    if not DATA.is_dir():
        raise SystemExit("Skipped: the public data sets are not at ../shared/data.")
    return {
        name: {**schema, "path": DATA / folder / schema["file"]}
        for folder in ("uci", "more")
        for name, schema in json.loads((DATA / folder / "schema.json").read_text()).items()
    }


def load(name: str) -> Table:
    """A table and its target. Nominal columns have the `category` dtype."""
    if name in _ADDRESS_BITS:
        return _multiplexer(_ADDRESS_BITS[name])
    if name == "breast-cancer":
        return load_breast_cancer(return_X_y=True, as_frame=True)
    schema = _schemas()[name]
    types = dict.fromkeys(schema["nominal"], "category")
    table = pd.read_csv(schema["path"], dtype=types, keep_default_na=False, na_values=[""])
    targets = np.atleast_1d(schema["target"])
    return table.drop(columns=targets), table[targets[0]]


def _multiplexer(address_bits: int) -> Table:
    shape = (_MULTIPLEXER_ROWS, address_bits + 2**address_bits)
    bits = np.random.default_rng(0).integers(0, 2, shape)
    address = bits[:, :address_bits] @ (1 << np.arange(address_bits)[::-1])
    answer = bits[np.arange(len(bits)), address_bits + address]
    return pd.DataFrame(bits).add_prefix("x"), pd.Series(answer, name="class")


def one_hot(*steps: Any) -> Pipeline:
    """A peer that takes numbers only, behind a one-hot encoding of the nominal columns."""
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    nominal = make_column_selector(dtype_include="category")
    columns = ColumnTransformer([("nominal", encoder, nominal)], remainder="passthrough")
    return make_pipeline(columns, *steps)


def forest(regression: bool = False) -> Pipeline:
    """A random forest of 100 trees on one thread."""
    kind = RandomForestRegressor if regression else RandomForestClassifier
    return one_hot(kind(n_estimators=100, random_state=0))


def cross_validate(
    model: Any,
    name: str,
    folds: int = 10,
    repeats: int = 1,
    describe: Callable[[Any], dict[str, float]] = lambda fitted: {},
) -> pd.Series:
    """Mean scores on folds that are the same for every model.

    The scores are `accuracy` (per cent) and `log_loss`, or `r2`; then `fit_seconds` of processor
    time, and whatever `describe` says about each fitted model.
    """
    X, y = load(name)
    splitter = RepeatedKFold if name in REGRESSION else RepeatedStratifiedKFold
    results = []
    for train, test in splitter(n_splits=folds, n_repeats=repeats, random_state=0).split(X, y):
        started = time.process_time()
        fitted = clone(model).fit(X.iloc[train], y.iloc[train])
        seconds = time.process_time() - started
        if name in REGRESSION:
            scores = {"r2": r2_score(y.iloc[test], fitted.predict(X.iloc[test]))}
        else:
            scores = _class_scores(fitted, X.iloc[test], y.iloc[test], np.unique(y))
        results.append({**scores, "fit_seconds": seconds, **describe(fitted)})
    return pd.DataFrame(results).mean().rename(name)


def _class_scores(model: Any, X: pd.DataFrame, y: pd.Series, labels: Any) -> dict[str, float]:
    given = pd.DataFrame(model.predict_proba(X), columns=model.classes_)
    floored = given.reindex(columns=labels, fill_value=0).clip(lower=_LEAST_PROBABILITY)
    return {
        "accuracy": 100 * accuracy_score(y, model.predict(X)),
        "log_loss": log_loss(y, floored.div(floored.sum(axis=1), axis=0), labels=labels),
    }


def print_table(header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Print a Markdown table, each row as soon as it is known."""
    print("| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        print("| " + " | ".join(str(cell) for cell in row) + " |", flush=True)
    print()
