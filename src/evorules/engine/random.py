"""Random numbers for kernels: SplitMix64 (Steele, Lea and Flood, 2014), with one word of state."""

from typing import Any

import numpy as np

from evorules.engine.records import Record, new_record, record_type
from evorules.jit import inlined

GENERATOR = record_type(state=np.uint64)
NEVER = 2**40


def new_generator(seeder: np.random.Generator) -> Record:
    rng = new_record(GENERATOR)
    rng.state = seeder.bit_generator.random_raw()
    return rng


@inlined
def scrambled(word: Any) -> Any:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inlined
def random_word(rng: Record) -> Any:
    rng.state += np.uint64(0x9E3779B97F4A7C15)
    return np.int64(scrambled(rng.state))


@inlined
def uniform(rng: Record) -> float:
    """From 0 up to, but not including, 1."""
    return (random_word(rng) & (2**53 - 1)) * 2.0**-53


@inlined
def below(rng: Record, limit: int) -> int:
    """A whole number from 0 to `limit - 1`."""
    return int(uniform(rng) * limit)


@inlined
def draw_by_weight(running_weights: np.ndarray, share: float) -> int:
    """The item that lies at a share, from 0 to 1, of the total weight."""
    item, last = 0, len(running_weights) - 1
    point = share * running_weights[last]
    while item < last:
        middle = (item + last) >> 1
        item, last = (middle + 1, last) if running_weights[middle] <= point else (item, middle)
    return item


@inlined
def failures_before_success(rng: Record, chance: float) -> int:
    """One draw in place of a coin for each trial, so that rare events cost only when they occur."""
    log_failure = np.log(1.0 - chance)
    if log_failure == 0:
        return NEVER
    return int(min(np.log(1.0 - uniform(rng)) / log_failure, float(NEVER)))
