"""The streams, and the two ways of going through one: a row at a time, and in one call."""

import numpy as np
import pandas as pd
from river import forest, preprocessing, rules

from benchmarks.datasets import DATA, load
from evorules.lab.streams import stream_model

SENSORS = ["PT08.S1(CO)", "PT08.S2(NMHC)", "PT08.S3(NOx)", "PT08.S4(NO2)", "PT08.S5(O3)"]


def air_quality(target="NO2(GT)"):
    """A reference analyser's reading, from the cheap sensors and the weather, in complete rows."""
    load("elec2")  # Stops with a reason if the data sets are absent.
    table = pd.read_csv(DATA / "more" / "AirQualityUCI.csv", sep=";", decimal=",")
    table = table[[*SENSORS, "T", "RH", "AH", target]].replace(-200, np.nan).dropna()
    return table.drop(columns=target), table[target]


def elec2():
    X, y = load("elec2")
    return X.astype(float), y


def ours(task, name=None, seed=0):
    """With the settings of `evorules stream`."""
    return stream_model(name, task, {"random_state": seed})


def rivers(task):
    if task == "regression":
        return preprocessing.StandardScaler() | rules.AMRules()
    return forest.ARFClassifier(seed=0)


def row_by_row(model, rows, targets):
    """The prediction for each row but the first."""
    predictions = []
    for x, y in zip(rows, targets, strict=True):
        predictions.append(model.predict_one(x))
        model.learn_one(x, y)
    return np.array(predictions[1:])


def in_one_call(model, X, y):
    return model.partial_fit(X[:1], y[:1]).predict_then_learn(X[1:], y[1:])
