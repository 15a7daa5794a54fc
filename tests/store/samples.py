"""A small trained model of each kind. To save them as the files that later releases must open:

    python -m tests.store.samples [MODEL_CLASS]...

That writes the folder of the current format version. Those of released versions never change.
"""

import json
import sys
from pathlib import Path

import gymnasium
import numpy as np
import pandas as pd

import evorules
from evorules.store.files import FORMAT_VERSION

NAMES = [name for name in evorules.__all__ if name.endswith(("Classifier", "Regressor", "Agent"))]
SAVED = Path(__file__).parent / "saved"
CURRENT = SAVED / f"version-{FORMAT_VERSION}"
SMALL = {"n_steps": 300, "n_passes": 3, "population_size": 24, "max_rules": 4, "random_state": 0}


def table(n_rows=60):
    """Made without a random generator, whose numbers could change with NumPy."""
    row = np.arange(n_rows)
    X = pd.DataFrame(
        {
            "size": np.where(row % 11 == 0, np.nan, row * 37 % 13 / 4),
            "colour": np.array(["red", "grün", "01"])[row % 3],
            "day": np.datetime64("2024-01-01", "us") + (row * 7 % 5).astype("timedelta64[D]"),
            "member": row % 2 == 0,
        }
    )
    X.attrs["reading"] = {"missing": ["-200"], "decimal": ",", "units": {"size": "kg"}}
    return X, (X["size"].fillna(1) + (X["colour"] == "red")).rename("y")


def rows_for(model, n_rows=60):
    X, y = table(n_rows)
    is_classifier = type(model).__name__.endswith("Classifier")
    return X, (y > 2).map({True: "high", False: "low"}) if is_classifier else y


def lake():
    return gymnasium.make("FrozenLake-v1", desc=["SF", "HG"], max_episode_steps=5)


def trained(name, **parameters):
    model = getattr(evorules, name)()
    known = model.get_params()
    model.set_params(**{key: SMALL[key] for key in SMALL if key in known} | parameters)
    return model.learn(lake(), 30) if name.endswith("Agent") else model.fit(*rows_for(model))


def learn_more(model, amount=60):
    if hasattr(model, "learn"):
        model.learn(lake(), amount // 4)
    elif hasattr(model, "partial_fit"):
        model.partial_fit(*rows_for(model, amount))
    return model


def answers(model, n_rows=12):
    if hasattr(model, "act"):
        return [model.act(observation) for observation in range(4)]
    return getattr(model, "predict_proba", model.predict)(table(n_rows)[0]).tolist()


def main(*names):
    CURRENT.mkdir(parents=True, exist_ok=True)
    for name in names or NAMES:
        model = learn_more(trained(name), amount=6)
        evorules.save(model, CURRENT / f"{name}.json")
        expected = {"n_rules": len(model.rules_), "answers": answers(model)}
        (CURRENT / f"{name}.expected").write_text(json.dumps(expected) + "\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
