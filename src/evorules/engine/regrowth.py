"""A population on a grown encoding, or with more actions. No rule changes its meaning."""

import numpy as np

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.data.growth import old_codes
from evorules.engine.bits import flip_bit, has_bit
from evorules.engine.conditions import next_specified
from evorules.engine.index import Index
from evorules.engine.population import (
    Population,
    add_copies,
    cradle,
    enrol,
    live_slots,
    new_population,
)
from evorules.jit import integer, kernel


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
    _move_in(population.index, successor, slots, np.concatenate(sources))
    return successor


@kernel
def _move_in(old: Index, successor: Population, slots: np.ndarray, source_bits: np.ndarray) -> None:
    """Enrol each slot, with a condition whose every bit comes from its source in the old one."""
    fields = successor.index.fields
    condition = successor.index.conditions[cradle(successor)]
    for slot in slots:
        for word in range(len(condition)):
            condition[word] = 0
        attribute = next_specified(fields, old.conditions[slot], 0)
        while attribute < len(fields):
            flip_bit(condition, attribute)
            for bit in range(fields[attribute].start, fields[attribute].stop):
                condition[bit >> 6] |= np.int64(
                    has_bit(old.conditions[slot], source_bits[bit])
                ) << (bit & 63)
            attribute = next_specified(fields, old.conditions[slot], attribute + 1)
        enrol(successor, slot, condition)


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
