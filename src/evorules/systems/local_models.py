"""A rule's linear model, p = w·z, and the two ways of learning it.

A model is a run of numbers in an array: its weights and, for recursive least squares, the rows of
its matrix V. Weights, rows and the inputs z are all padded with zeros to whole lanes.
"""

import numpy as np

from evorules.data.terms import NUMBER
from evorules.engine.lanes import N_LANES, load, padded, spread, store, total
from evorules.jit import inlined

# In standard deviations. Beyond this, rounding would ruin V.
FARTHEST_INPUT = 1e5


def model_size(n_terms: int, least_squares: bool) -> int:
    return padded(n_terms + 1) * (n_terms + 2 if least_squares else 1)


@inlined
def fill_inputs(
    terms: np.ndarray, codes: np.ndarray, numbers: np.ndarray, inputs: np.ndarray
) -> None:
    """z for one row: 1, and then each term. A missing number counts as its term's centre."""
    inputs[0] = 1.0
    for place in range(len(terms)):
        term = terms[place]
        if term.code == NUMBER:
            value = (numbers[term.place] - term.centre) / term.scale
            value = 0.0 if np.isnan(value) else min(max(value, -FARTHEST_INPUT), FARTHEST_INPUT)
        else:
            value = 1.0 if codes[term.attribute] == term.code else 0.0
        inputs[place + 1] = value


@inlined
def dot(model: np.ndarray, start: int, inputs: np.ndarray) -> float:
    sums = spread(0.0)
    for lane in range(0, len(inputs), N_LANES):
        sums = sums + load(model, start + lane) * load(inputs, lane)
    return total(sums)


@inlined
def add_multiple(model: np.ndarray, start: int, factor: float, direction: np.ndarray) -> None:
    factors = spread(factor)
    for lane in range(0, len(direction), N_LANES):
        store(model, start + lane, load(model, start + lane) + factors * load(direction, lane))


@inlined
def reset_matrix(model: np.ndarray, start: int, n_inputs: int, width: int, scale: float) -> None:
    """V = scale·I: the weights that the model has are now only its first guess."""
    for place in range(start + width, start + width * (n_inputs + 1)):
        model[place] = 0.0
    for row in range(n_inputs):
        model[start + width * (row + 1) + row] = scale


@inlined
def loosen(
    model: np.ndarray, start: int, n_inputs: int, width: int, drifts: np.ndarray, limit: float
) -> None:
    """Let each weight take a step of a random walk, as a Kalman filter does.

    Dividing V by a forgetting factor would blow it up along any input that a rule never sees vary.
    """
    for row in range(n_inputs):
        place = start + width * (row + 1) + row
        model[place] += drifts[row] if model[place] < limit else 0.0


@inlined
def update_least_squares(
    model: np.ndarray, start: int, n_inputs: int, inputs: np.ndarray, miss: float, gain: np.ndarray
) -> bool:
    """g = Vz / (1 + zᵀVz), w += g·e, V -= g·zᵀV. False if rounding has spoilt V."""
    width = len(inputs)
    matrix = start + width
    products = spread(0.0)
    for lane in range(0, width, N_LANES):
        sums = spread(0.0)
        for row in range(n_inputs):
            sums = sums + spread(inputs[row]) * load(model, matrix + row * width + lane)
        store(gain, lane, sums)
        products = products + sums * load(inputs, lane)
    uncertainty = total(products)
    if not uncertainty >= 0:
        return False
    # With half of the divisor in each factor, V stays exactly symmetric.
    root = 1 / np.sqrt(1 + uncertainty)
    for lane in range(0, width, N_LANES):
        store(gain, lane, load(gain, lane) * spread(root))
    for lane in range(0, width, N_LANES):
        gains = load(gain, lane)
        store(model, start + lane, load(model, start + lane) + gains * spread(root * miss))
        for row in range(n_inputs):
            place = matrix + row * width + lane
            store(model, place, load(model, place) - spread(gain[row]) * gains)
    return True
