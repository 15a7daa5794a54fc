"""Every table estimator through every Python interface, beside its peers.

`python -m benchmarks.speed_interfaces [CASE]...` runs those of `benchmarks.cases`, or all.
"""

import tempfile
from functools import partial
from pathlib import Path

import joblib
import numpy as np
import xcsf
from river.forest import ARFClassifier
from sklearn.base import clone, is_classifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.preprocessing import minmax_scale

import evorules
from benchmarks.cases import CASES, USUAL, chosen_cases, table_of
from benchmarks.costs import compare, cost_of

MODELS = [name for name in evorules.__all__ if name.endswith(("Classifier", "Regressor"))]
BATCH = 100
# A peer that would take many minutes does a part of the work, and its time is scaled up.
TREES, ROWS_FOR_ALL_TREES, FEW_TREES = 100, 10**5, 2
XCSF_STEPS, XCSF_ROWS = 500, 100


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


def forest_costs(case):
    if case["population"]:
        return None
    X, y, _ = table_of(case)
    n_trees = TREES if len(X) <= ROWS_FOR_ALL_TREES else FEW_TREES
    forest = RandomForestClassifier(n_trees, random_state=0)
    costs = _table_costs(forest, X, y, joblib.dump, joblib.load, TREES // n_trees)
    if n_trees == TREES:
        return costs | {"explain a row": cost_of(forest.decision_path, X.iloc[:1], warm=True)}
    return {call: cost for call, cost in costs.items() if cost.is_scaled}


def river_costs(case):
    if case["population"]:
        return None
    X, y, _ = table_of(case)
    model, rows = ARFClassifier(seed=0), list(zip(X[:BATCH].to_dict("records"), y, strict=False))
    return {"partial_fit": cost_of(lambda: [model.learn_one(*row) for row in rows], warm=True)}


def xcsf_costs(case):
    """XCS on boxes, with the population and the steps that XCSClassifier takes."""
    X, y, _ = table_of(case)
    ours = evorules.XCSClassifier(population_size=case["population"]).fit(X, y, callback=_stop)
    peer = xcsf.XCS(
        x_dim=X.shape[1],
        y_dim=1,
        n_actions=case["classes"],
        omp_num_threads=1,
        random_state=1,
        pop_size=int(ours.population_.census.capacity),
        condition={"type": "hyperrectangle_csr"},
        action={"type": "integer"},
        prediction={"type": "constant"},
    )
    states = np.ascontiguousarray(minmax_scale(X[:2000]))
    actions = np.random.default_rng(0).integers(case["classes"], size=XCSF_STEPS).tolist()

    def learn(n_steps):
        for state, action, label in zip(states, actions[:n_steps], y, strict=False):
            peer.fit(state, action, float(action == label))

    with tempfile.TemporaryDirectory() as folder:
        path = str(Path(folder) / "model")
        return {
            "fit": cost_of(learn, XCSF_STEPS, scale=ours.planned_steps / XCSF_STEPS),
            "predict": cost_of(peer.predict, states[:XCSF_ROWS], scale=len(X) / XCSF_ROWS),
            "predict a row": cost_of(peer.predict, states[:1]),
            "save": cost_of(peer.save, path),
            "load": cost_of(peer.load, path),
            "partial_fit": cost_of(learn, BATCH),
        }


def _stop(model, done, total):
    model.planned_steps = total
    return True


def main():
    ours = {name: partial(our_costs, name) for name in MODELS}
    peers = {"Forest": forest_costs, "xcsf": xcsf_costs, "River": river_costs}
    compare(chosen_cases(USUAL, CASES), ours, peers)


if __name__ == "__main__":
    main()
