"""XCSF's local models from outside the loop: making, reading, converting and restoring them."""

from typing import Any

import numpy as np

from evorules.data.encoding import Encoding
from evorules.data.recent import Rows
from evorules.data.terms import conversion, moments, term_values, terms_from_data, terms_to_data
from evorules.engine.lanes import padded
from evorules.engine.matching import match_table
from evorules.engine.population import TINY, Population, live_slots
from evorules.engine.records import new_record
from evorules.engine.regrowth import keep_only
from evorules.errors import InputError
from evorules.parameters import real
from evorules.rules.mixture import best_few
from evorules.systems.local_models import model_size
from evorules.systems.xcsf import LEAST_DRIFT, TRACK, Shared

_COMPACTION_CELLS = 2**23


def new_shared(terms: np.ndarray, targets: np.ndarray, least_squares: bool) -> Shared:
    track, fallback = new_record(TRACK), np.zeros(model_size(len(terms), least_squares))
    track.lowest, track.highest = targets.min(), targets.max()
    track.spread = spread_of(targets) or abs(targets[0]) or 1.0
    track.offset_drift = LEAST_DRIFT
    fallback[0] = targets.mean()
    return Shared(terms, fallback, track)


def spread_of(targets: np.ndarray) -> float:
    return float(moments(targets[:, None])[1][0])


def weights_of(population: Population, shared: Shared, slots: np.ndarray) -> np.ndarray:
    """[model, 1 + term]: these rules' weights, and then the fallback's."""
    models = np.vstack([population.memory[slots, -len(shared.fallback) :], shared.fallback])
    return models[:, : len(shared.terms) + 1]


def with_terms(
    population: Population, shared: Shared, terms: np.ndarray, least_squares: bool, scale: float
) -> tuple[Population, Shared]:
    """Every model as the same function of new terms. V starts again, at `scale`."""
    n_inputs, size = len(terms) + 1, model_size(len(terms), least_squares)
    weights = weights_of(population, shared, np.arange(len(population.rules)))
    n_history = population.memory.shape[1] - len(shared.fallback)
    memory = np.zeros((len(weights), n_history + size))
    memory[:-1, :n_history] = population.memory[:, :n_history]
    models = memory[:, n_history:]
    # Unlike a product by BLAS, this gives a rule the same result whatever else is in the array.
    models[:, :n_inputs] = np.einsum("ri,ij->rj", weights, conversion(shared.terms, terms))
    if least_squares:
        models[:, padded(n_inputs) :: padded(n_inputs) + 1] = scale
    return population._replace(memory=memory[:-1]), Shared(terms, models[-1].copy(), shared.track)


def keep_best(population: Population, shared: Shared, rows: Rows, limit: int) -> None:
    """Remove all rules but the `limit` that predict the rows best together."""
    slots = live_slots(population)
    stride = -(-len(rows.codes) * len(population.rules) // _COMPACTION_CELLS)
    rows = Rows(*(np.ascontiguousarray(part[::stride]) for part in rows))
    weights = weights_of(population, shared, slots)
    values = term_values(shared.terms, rows.codes, rows.numbers)
    misses = weights[:, :1] + weights[:, 1:] @ values.T - rows.targets
    misses /= shared.track.spread
    say = np.maximum(population.rules["fitness"][slots], TINY)[:, None]
    say = say * match_table(population.index, rows.codes).T[slots]
    kept = slots[best_few(say, misses[:-1], misses[-1], rows.weights, limit)]
    keep_only(population, kept)


def shared_to_data(shared: Shared) -> dict[str, Any]:
    return {
        "terms": terms_to_data(shared.terms),
        "fallback": shared.fallback.tolist(),
        **{name: shared.track[name].item() for name in TRACK.names or ()},
    }


def shared_from_data(data: dict[str, Any], encoding: Encoding, population: Population) -> Shared:
    terms, track = terms_from_data(data["terms"], encoding), new_record(TRACK)
    fallback = np.array([real("fallback", number) for number in data["fallback"]])
    for name in TRACK.names or ():
        track[name] = real(name, data[name])
    if not (
        len(fallback) in (model_size(len(terms), True), model_size(len(terms), False))
        and len(fallback) <= population.memory.shape[1]
        and track.lowest <= track.highest
        and track.spread > 0
    ):
        raise InputError("The local models do not agree with their terms.")
    return Shared(terms, fallback, track)
