"""A population as plain data, and back: for files, pickles and changes of encoding."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition, pack, unpack
from evorules.engine.population import (
    N_CRADLES,
    RULE,
    Population,
    enrol,
    live_slots,
    new_population,
)
from evorules.engine.random import GENERATOR
from evorules.engine.records import new_record
from evorules.errors import InputError
from evorules.jit import kernel
from evorules.limits import LIMITS
from evorules.parameters import flag, real, whole

_HUGE = 1e200
# The other fields of the census follow from the rules.
_COUNTS = ("n_births", "time", "theta_del")
_AMOUNTS = ("fitness_ceiling", "top_fitness", "delta")
_FLAGS = ("shares_fitness", "votes_by_copies", "is_ordered")
_KEPT = ("capacity", "fitness_sum", *_COUNTS, *_AMOUNTS, *_FLAGS)


def conditions_to_data(conditions: Sequence[Condition]) -> list[list[list[Any]]]:
    """Pairs of an attribute and its mask. Masks are hexadecimal, as they can be very long."""
    return [[[a, f"{mask:x}"] for a, mask in condition.items()] for condition in conditions]


def conditions_from_data(data: Sequence[Any], encoding: Encoding) -> list[Condition]:
    last = len(encoding.attributes) - 1
    conditions = [
        {whole("A rule's column", a, 0, last): int(mask, 16) for a, mask in pairs} for pairs in data
    ]
    for condition in conditions:
        for index, mask in condition.items():
            attribute, bins = encoding.attributes[index], mask >> FIRST_VALUE
            has_gap = (bins + (bins & -bins)) & bins
            if mask & ~attribute.all_codes or (attribute.ordered and has_gap):
                raise InputError(f"A rule's test of column {attribute.name!r} is not valid.")
    return conditions


def live_conditions(population: Population, encoding: Encoding) -> list[Condition]:
    return unpack(population.index.conditions[live_slots(population)], encoding)


def population_to_data(population: Population, encoding: Encoding) -> dict[str, Any]:
    slots = live_slots(population)
    rules = population.rules[slots]
    return {
        **{name: population.census[name].item() for name in _KEPT},
        "generator": f"{population.rng.state:x}",
        "slots": slots.tolist(),
        "conditions": conditions_to_data(live_conditions(population, encoding)),
        **{name: rules[name].tolist() for name in RULE.names or ()},
        "memory_size": population.memory.shape[1],
        "memory": population.memory[slots].tolist(),
    }


def population_from_data(data: dict[str, Any], encoding: Encoding, n_actions: int) -> Population:
    """Rebuild a population that goes on exactly as the original would.

    Kernels check no bounds, so this checks all that they rely on. The caller checks that
    `memory` is as wide as its system needs.
    """
    capacity = whole("capacity", data["capacity"], 1, LIMITS["rules"])
    rng = new_record(GENERATOR)
    rng.state = whole("generator", int(data["generator"], 16), 0, 2**64 - 1)
    memory_size = whole("memory_size", data["memory_size"], 0, 2**30)
    population = new_population(encoding, n_actions, capacity, rng, memory_size)
    census, rules = population.census, population.rules
    for name in _COUNTS:
        census[name] = whole(name, data[name])
    for name in _AMOUNTS:
        census[name] = real(name, data[name], 0, _HUGE)
    for name in _FLAGS:
        census[name] = flag(name, data[name])

    count = len(data["slots"])
    slots = _checked(data, "slots", (count,), 0, len(rules) - N_CRADLES - 1).astype(np.int64)
    ranges = {
        "prediction": (-_HUGE, _HUGE),
        "error": (0, _HUGE),
        "fitness": (0, _HUGE),
        "niche_size": (0.999, len(rules)),
        "experience": (0, 2**53),
        "timestamp": (0, census.time),
        "birth": (0, census.n_births),
        "numerosity": (1, capacity),
        "action": (0, n_actions - 1),
        "can_subsume": (0, 1),
    }
    for name, (low, high) in ranges.items():
        rules[name][slots] = _checked(data, name, (count,), low, high)
    population.memory[slots] = _checked(data, "memory", (count, memory_size), -_HUGE, _HUGE)
    census.fitness_sum = real("fitness_sum", data["fitness_sum"])
    conditions = conditions_from_data(data["conditions"], encoding)
    if not (
        len(np.unique(slots)) == len(conditions) == count
        and rules["numerosity"].sum() <= capacity
        and np.isclose(census.fitness_sum, rules["fitness"].sum(), rtol=1e-3, atol=1e-3)
    ):
        raise InputError("The population's totals do not agree with its rules.")
    enrol_all(population, slots, pack(conditions, encoding))
    return population


def _checked(
    data: dict[str, Any], name: str, shape: tuple[int, ...], low: float, high: float
) -> np.ndarray:
    values = np.array(data[name], np.float64)
    fits = values.shape == shape or values.size == np.prod(shape) == 0
    if not fits or not ((low <= values) & (values <= high)).all():
        raise InputError(f"The population's {name!r} is not {shape} numbers from {low} to {high}.")
    return values.reshape(shape)


@kernel
def enrol_all(population: Population, slots: np.ndarray, conditions: np.ndarray) -> None:
    for place in range(len(slots)):
        enrol(population, slots[place], conditions[place])
