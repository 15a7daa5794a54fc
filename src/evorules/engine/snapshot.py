"""A population as plain data, and back: for files and pickles."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.arrays import BYTES, array_from_text, array_to_text, checked_array
from evorules.engine.conditions import Condition, fields_of
from evorules.engine.packing import (
    Tests,
    faulty_attributes,
    mask_sizes,
    pack_tests,
    tests_of,
    unpack,
    unpack_tests,
)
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
    fields = fields_of(encoding)
    _check_tests(tests_of(conditions, fields), fields, encoding)
    return conditions


def _check_tests(tests: Tests, fields: np.ndarray, encoding: Encoding) -> None:
    if len(faulty := faulty_attributes(tests, fields)):
        raise InputError(f"A rule's test of column {encoding.names[faulty[0]]!r} is not valid.")


def live_conditions(population: Population, encoding: Encoding) -> list[Condition]:
    return unpack(population.index.conditions[live_slots(population)], encoding)


def population_to_data(population: Population) -> dict[str, Any]:
    slots = live_slots(population)
    rules, index = population.rules[slots], population.index
    tests = unpack_tests(index.conditions[slots], index.fields)
    return {
        **{name: population.census[name].item() for name in _KEPT},
        "generator": f"{population.rng.state:x}",
        "slots": array_to_text(slots),
        "test_rules": array_to_text(tests.rules),
        "test_columns": array_to_text(tests.attributes),
        "test_masks": array_to_text(tests.masks, BYTES),
        **{name: array_to_text(rules[name]) for name in RULE.names or ()},
        "memory_size": population.memory.shape[1],
        "memory": array_to_text(population.memory[slots]),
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

    slots = checked_array(data, "slots", (-1,), 0, len(rules) - N_CRADLES - 1).astype(np.int64)
    count = len(slots)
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
        rules[name][slots] = checked_array(data, name, (count,), low, high)
    population.memory[slots] = checked_array(data, "memory", (count, memory_size), -_HUGE, _HUGE)
    census.fitness_sum = real("fitness_sum", data["fitness_sum"])
    if not (
        np.count_nonzero(rules["numerosity"]) == count
        and rules["numerosity"].sum() <= capacity
        and np.isclose(census.fitness_sum, rules["fitness"].sum(), rtol=1e-3, atol=1e-3)
    ):
        raise InputError("The population's totals do not agree with its rules.")
    enrol_all(population, slots, _packed_conditions(data, count, population.index.fields, encoding))
    return population


def _packed_conditions(
    data: dict[str, Any], n_rules: int, fields: np.ndarray, encoding: Encoding
) -> np.ndarray:
    rules = checked_array(data, "test_rules", (-1,), 0, n_rules - 1).astype(np.int64)
    columns = checked_array(data, "test_columns", rules.shape, 0, len(fields) - 1).astype(np.int64)
    tests = Tests(rules, columns, array_from_text(data["test_masks"], BYTES))
    is_in_order = (np.diff(rules * len(fields) + columns) > 0).all()
    if not is_in_order or len(tests.masks) != mask_sizes(fields)[columns].sum():
        raise InputError("The population's tests are out of order, or do not fit their columns.")
    _check_tests(tests, fields, encoding)
    return pack_tests(tests, n_rules, fields)


@kernel
def enrol_all(population: Population, slots: np.ndarray, conditions: np.ndarray) -> None:
    for place in range(len(slots)):
        enrol(population, slots[place], conditions[place])
