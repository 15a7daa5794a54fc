"""Every table estimator through every Python interface, beside its peers.

`python -m benchmarks.speed_interfaces [CASE]...` runs those of `benchmarks.cases`, or all.
"""

import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import xcsf
from river.forest import ARFClassifier, ARFRegressor
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.preprocessing import minmax_scale

import evorules
from benchmarks.cases import CASES, USUAL, chosen_cases, table_of
from benchmarks.costs import Cost, compare, cost_of

MODELS = [name for kind in ("Classifier", "Regressor") for name in evorules.__all__ if kind in name]
BATCH = 100
# A peer that would take many minutes does a part of the work, and its time is scaled up.
TREES, ROWS_FOR_ALL_TREES, FEW_TREES = 100, 10**5, 2
MOST_RLS_COLUMNS = 100


def our_costs(name, case):
    X, classes, amounts = table_of(case)
    model = getattr(evorules, name)(random_state=0)
    y = classes if is_classifier(model) else amounts
    # Compile, or load the compiled code, outside the clock.
    _estimator_costs(clone(model), X.iloc[:500, :10].copy(), y[:500])
    if case["population"]:
        model.set_params(population_size=case["population"])
    return _estimator_costs(model, X, y)


def _estimator_costs(model, X, y):
    costs = _table_costs(model, X, y, evorules.save, evorules.load)
    costs["explain a row"] = cost_of(model.explain, X.iloc[:1], warm=True)
    if hasattr(model, "partial_fit"):
        # One pass over 2,000 rows, as some batches review the encoding and most do not.
        starts = range(0, min(len(X), 2000), BATCH)
        batches = [(X.iloc[start : start + BATCH], y[start : start + BATCH]) for start in starts]
        stream = cost_of(lambda: [model.partial_fit(*batch) for batch in batches])
        costs["partial_fit"] = stream._replace(seconds=stream.seconds / len(batches))
        costs["predict_one"] = cost_of(model.predict_one, X.iloc[0].to_dict(), warm=True)
    return costs


def _table_costs(model, X, y, save, load, scale=1):
    with tempfile.TemporaryDirectory() as folder:
        path, cost = Path(folder) / "model", partial(cost_of, scale=scale)
        return {
            "fit": cost(model.fit, X, y),
            "predict": cost(model.predict, X, warm=len(X) < 10**5),
            "predict a row": cost_of(model.predict, X.iloc[:1], warm=True),
            "save": cost(save, model, path),
            "load": cost(load, path),
        }


def forest_costs(kind, case):
    if case["population"]:
        return None
    X, classes, amounts = table_of(case)
    n_trees = TREES if len(X) <= ROWS_FOR_ALL_TREES else FEW_TREES
    forest = kind(n_trees, max_features="sqrt", random_state=0)
    y = classes if is_classifier(forest) else amounts
    costs = _table_costs(forest, X, y, joblib.dump, joblib.load, TREES // n_trees)
    if n_trees == TREES:
        return costs | {"explain a row": cost_of(forest.decision_path, X.iloc[:1], warm=True)}
    return {call: cost for call, cost in costs.items() if cost.is_scaled}


def river_costs(kind, case):
    if case["population"]:
        return None
    X, classes, amounts = table_of(case)
    y = classes if kind is ARFClassifier else amounts
    model, rows = kind(seed=0), list(zip(X[:BATCH].to_dict("records"), y.tolist(), strict=False))
    return {
        "partial_fit": cost_of(lambda: [model.learn_one(*row) for row in rows], warm=True),
        "predict_one": cost_of(model.predict_one, rows[0][0]),
    }


def xcsf_costs(name, case):
    """XCS or XCSF on boxes, with the population and the steps that our model of that name takes."""
    X, classes, amounts = table_of(case)
    ours = getattr(evorules, name)(population_size=case["population"])
    classifies = is_classifier(ours)
    ours.fit(X, classes if classifies else amounts, callback=_stop)
    # A matrix for each rule would not fit in memory on a wide table.
    linear = "rls_linear" if X.shape[1] <= MOST_RLS_COLUMNS else "nlms_linear"
    peer = xcsf.XCS(
        x_dim=X.shape[1],
        y_dim=1,
        n_actions=case["classes"] if classifies else 1,
        omp_num_threads=1,
        random_state=1,
        pop_size=int(ours.population_.census.capacity),
        max_trials=BATCH,
        condition={"type": "hyperrectangle_csr"},
        prediction={"type": "constant" if classifies else linear},
    )
    states, targets = (np.ascontiguousarray(minmax_scale(part[:2000])) for part in (X, amounts))
    rng = np.random.default_rng(0)

    def learn_a_batch():
        if not classifies:
            peer.fit(states, targets[:, None], warm_start=True, verbose=False)
            return
        for row, action in rng.integers([len(states), case["classes"]], size=(BATCH, 2)).tolist():
            peer.fit(states[row], action, float(action == classes[row]))

    with tempfile.TemporaryDirectory() as folder:
        path, batch = str(Path(folder) / "model"), cost_of(learn_a_batch, warm=True)
        one_row = cost_of(peer.predict, states[:1])
        return {
            "fit": Cost(batch.seconds * ours.planned_steps / BATCH, None, is_scaled=True),
            "predict": cost_of(peer.predict, states[:BATCH], scale=len(X) / BATCH),
            "predict a row": one_row,
            "save": cost_of(peer.save, path),
            "load": cost_of(peer.load, path),
            "partial_fit": batch,
            "predict_one": one_row,
        }


def _stop(model, done, total):
    model.planned_steps = total
    return True


def main():
    ours = {name: partial(our_costs, name) for name in MODELS}
    peers = {
        "Forest classifier": partial(forest_costs, RandomForestClassifier),
        "xcsf classifier": partial(xcsf_costs, "XCSClassifier"),
        "River classifier": partial(river_costs, ARFClassifier),
        "Forest regressor": partial(forest_costs, RandomForestRegressor),
        "xcsf regressor": partial(xcsf_costs, "XCSFRegressor"),
        "River regressor": partial(river_costs, ARFRegressor),
    }
    compare(chosen_cases(USUAL, CASES), ours, peers)


if __name__ == "__main__":
    main()
