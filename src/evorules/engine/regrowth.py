"""A population on a grown encoding, or with more actions. No rule changes its meaning."""

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.data.growth import old_codes
from evorules.engine.bits import WORD
from evorules.engine.population import Population, add_copies, live_slots, new_population
from evorules.engine.snapshot import enrol_all
from evorules.jit import integer, kernel

_BITS_AT_A_TIME = 2**24


def edge_users(population: Population, attribute: int) -> np.ndarray:
    """For each edge of an ordered attribute, how many rules have a bound there."""
    return np.bitwise_count(_bounds(population, attribute).view(np.uint64)).sum(axis=1)


def regrown(
    population: Population, old: Encoding, new: Encoding, new_actions: np.ndarray, n_actions: int
) -> Population:
    """Each new code inherits the verdict on its old one. Rules with a retired bound are dropped.

    `new_actions` gives each old action its new number.
    """
    census, starts = population.census, population.index.fields["start"].tolist()
    sources, dropped = [np.arange(len(starts))], np.zeros_like(population.index.alive)
    for index, (before, after) in enumerate(zip(old.attributes, new.attributes, strict=True)):
        codes = np.arange(before.n_codes) if before is after else old_codes(before, after)
        sources.append(starts[index] + codes)
        if before is not after and len(before.edges):
            is_retired = np.searchsorted(after.edges, before.edges, "right") == np.searchsorted(
                after.edges, before.edges
            )
            dropped |= np.bitwise_or.reduce(_bounds(population, index)[is_retired], axis=0)
    slots = live_slots(population)
    slots = slots[_bits_of(dropped)[slots] == 0]

    successor = new_population(
        new, n_actions, int(census.capacity), population.rng, population.memory.shape[1]
    )
    for name in set(census.dtype.names) - {"n_rules", "n_copies", "n_words"}:
        successor.census[name] = census[name]
    rules = population.rules[slots]
    rules["action"] = new_actions[rules["action"]]
    successor.rules[slots], successor.memory[slots] = rules, population.memory[slots]
    successor.census.fitness_sum = rules["fitness"].sum()

    source_bits = np.concatenate(sources)
    conditions = np.zeros((len(slots), successor.index.conditions.shape[1]), "<i8")
    size = max(_BITS_AT_A_TIME // len(source_bits), 1)
    for start in range(0, len(slots), size):
        bits = _bits_of(population.index.conditions[slots[start : start + size]])
        packed = np.packbits(bits.take(source_bits, axis=1), axis=1, bitorder="little")
        conditions.view(np.uint8)[start : start + size, : packed.shape[1]] = packed
    enrol_all(successor, slots, conditions.astype(WORD, copy=False))
    return successor


def keep_only(population: Population, slots: np.ndarray) -> None:
    _remove(population, np.setdiff1d(live_slots(population), slots))


@kernel
def _remove(population: Population, slots: np.ndarray) -> None:
    for slot in slots:
        add_copies(population, slot, -integer(population.rules[slot].numerosity))


def _bounds(population: Population, attribute: int) -> np.ndarray:
    """[edge, word of slots]: the rules that accept the bin on one side of it only."""
    field = population.index.fields[attribute]
    rejects = population.index.rejects[field["start"] + FIRST_VALUE : field["stop"]]
    return (rejects[:-1] ^ rejects[1:]) & population.index.alive


def _bits_of(words: np.ndarray) -> np.ndarray:
    as_bytes = words.astype("<i8", copy=False).view(np.uint8)
    return np.unpackbits(as_bytes, axis=-1, bitorder="little")
