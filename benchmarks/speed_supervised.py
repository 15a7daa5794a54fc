"""UCS beside scikit-ExSTraCS, and ZCS-DM beside a random forest."""

import numpy as np
from skExSTraCS import ExSTraCS

from benchmarks.datasets import ELEVEN, forest, load, print_table
from benchmarks.timing import duration, seconds
from evorules import UCSClassifier, ZCSDMClassifier

SIZE, STEPS = 1_000, 10_000


def against_exstracs():
    for name in "pima", "sonar", "tictactoe":
        X, y = load(name)
        nominal = X.select_dtypes("category")
        numbers = X.assign(**{column: X[column].cat.codes for column in nominal}).to_numpy(float)
        peer = ExSTraCS(learning_iterations=STEPS, N=SIZE, random_state=0)
        theirs = seconds(peer.fit, numbers, y.factorize()[0], warm=False)
        cells = [name, f"{STEPS / theirs:,.0f}"]
        # ExSTraCS is handed its scores, if any; it does not compute them.
        for scores in np.ones(X.shape[1]), "relief":
            model = UCSClassifier(
                population_size=SIZE, n_steps=STEPS, attribute_scores=scores, random_state=0
            )
            ours = seconds(model.fit, X, y)
            cells += [f"{STEPS / ours:,.0f}", f"{theirs / ours:.0f}x"]
        yield cells


def main():
    print(f"Steps a second through `fit`, N {SIZE:,}, {STEPS:,} steps\n")
    header = ["Data", "ExSTraCS", "UCS, given scores", "Ratio", "UCS, computing scores", "Ratio"]
    print_table(header, against_exstracs())
    models = {"ZCS-DM, 100 passes": ZCSDMClassifier(random_state=0), "Forest": forest()}
    print_table(
        ["Model", "Mean fit time on the eleven sets"],
        (
            [label, duration(np.mean([seconds(model.fit, *load(name)) for name in ELEVEN]))]
            for label, model in models.items()
        ),
    )


if __name__ == "__main__":
    main()
