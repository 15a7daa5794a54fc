"""The population: rules in fixed slots, with the index and the sums that keep each step short.

All changes to a rule's presence, numerosity or fitness go through this module.
"""

from typing import NamedTuple

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.bits import WORD, flip_bit, lowest_bit
from evorules.engine.conditions import contains, fields_of
from evorules.engine.index import Index, new_index, occupy
from evorules.engine.random import scrambled
from evorules.engine.records import Record, new_record, new_records, record_type
from evorules.engine.wheel import Wheel, new_wheel, set_tickets
from evorules.errors import InputError
from evorules.jit import inlined, integer
from evorules.limits import MAX_POPULATION_BYTES

# A step touches all of a rule's statistics and few rules, so each rule fills one cache line.
RULE = record_type(
    prediction=np.float64,  # the payoff expected in XCS, accuracy in UCS and ZCS-DM
    error=np.float64,
    fitness=np.float64,  # of all its copies together; strength in ZCS
    niche_size=np.float64,
    experience=np.int64,
    timestamp=np.int64,  # when the GA last ran in one of its niches
    birth=np.int64,  # its place among all the rules ever added, from 1
    numerosity=np.int32,  # 0 in a free slot
    action=np.uint16,
    can_subsume=np.bool_,
)

CENSUS = record_type(
    capacity=np.int64,  # N: the most copies that the population may hold
    n_copies=np.int64,
    n_rules=np.int64,
    n_births=np.int64,
    n_words=np.int64,  # the words of a slot bitmap that hold rules
    time=np.int64,
    fitness_sum=np.float64,
    fitness_ceiling=np.float64,  # the mean fitness that the deletion wheel assumes
    top_fitness=np.float64,  # at least the greatest fitness; only ZCS keeps it up
    theta_del=np.int64,
    delta=np.float64,
    shares_fitness=np.bool_,  # if not, each copy brings fitness of its own
    votes_by_copies=np.bool_,  # whether numerosity weighs a rule's vote, in place of fitness
    is_ordered=np.bool_,  # whether the matching rule with the highest prediction decides alone
)

NO_SLOT = -1
N_CRADLES = 2
TICKETS_PER_VOTE = 16
# Keeps the sum of tickets within 64 bits, at the largest population and the least fitness.
MAX_WEAKNESS = 1e5
TINY = 1e-200


class Population(NamedTuple):
    """The last `N_CRADLES` slots are never alive: new rules are put together there."""

    rules: np.ndarray  # [slot] RULE
    memory: np.ndarray  # [slot, number] whatever else a system keeps for a rule
    index: Index  # type: ignore[assignment]
    advocates: np.ndarray  # [action, word of slots]
    buckets: np.ndarray  # a hash table of slots, to find identical rules
    next_in_bucket: np.ndarray  # [slot]
    deletion_wheel: Wheel
    census: Record
    rng: Record


def new_population(
    encoding: Encoding, n_actions: int, capacity: int, rng: Record, memory_size: int = 0
) -> Population:
    fields = fields_of(encoding)
    # Two offspring come in before deletion makes room.
    n_slots = capacity + 2 + N_CRADLES
    n_bytes = n_slots * (int(fields["stop"][-1]) / 4 + 8 * memory_size + n_actions / 8)
    if n_bytes > MAX_POPULATION_BYTES:
        raise InputError(
            f"A population of {capacity:,} rules would need {n_bytes / 2**30:.0f} GB for these "
            f"columns; the limit is {MAX_POPULATION_BYTES // 2**30}. Lower population_size or "
            "max_bins, or use fewer columns."
        )
    census = new_record(CENSUS)
    census.capacity, census.shares_fitness = capacity, True
    index = new_index(fields, n_slots)
    return Population(
        new_records(RULE, n_slots),
        np.zeros((n_slots, memory_size)),
        index,
        np.zeros((n_actions, len(index.alive)), WORD),
        np.full(2 << n_slots.bit_length(), NO_SLOT, np.int32),
        np.full(n_slots, NO_SLOT, np.int32),
        new_wheel(n_slots),
        census,
        rng,
    )


def live_slots(population: Population) -> np.ndarray:
    return np.flatnonzero(population.rules["numerosity"][:-N_CRADLES])


@inlined
def cradle(population: Population) -> int:
    """The first slot for a rule in the making. The next one is the second."""
    return len(population.rules) - N_CRADLES


@inlined
def mean_fitness(census: Record) -> float:
    return max(census.fitness_sum, TINY) / max(census.n_copies, 1)


@inlined
def deletion_vote(rule: Record, census: Record, mean: float) -> float:
    """Rules in crowded niches go first, and experienced ones far below the mean fitness."""
    weakness = mean * rule.numerosity / max(rule.fitness, TINY)
    is_weak = (rule.experience >= census.theta_del) & (weakness * census.delta > 1)
    return rule.niche_size * rule.numerosity * (min(weakness, MAX_WEAKNESS) if is_weak else 1.0)


@inlined
def update_vote(population: Population, slot: int) -> None:
    """Give a rule at least the tickets that its vote is worth; deletion corrects the excess."""
    rule, census = population.rules[slot], population.census
    vote = deletion_vote(rule, census, census.fitness_ceiling)
    set_tickets(
        population.deletion_wheel, slot, int(vote * TICKETS_PER_VOTE) + (rule.numerosity > 0)
    )


@inlined
def set_fitness(population: Population, slot: int, fitness: float) -> None:
    """Call this last in a rule's update, as its deletion vote is renewed here."""
    rule = population.rules[slot]
    population.census.fitness_sum += fitness - rule.fitness
    rule.fitness = fitness
    update_vote(population, slot)


@inlined
def add_copies(population: Population, slot: int, change: int) -> None:
    """Change a rule's numerosity. At zero the rule is gone."""
    rule, census = population.rules[slot], population.census
    numerosity = rule.numerosity + change
    fitness = rule.fitness
    if numerosity == 0:
        fitness = 0.0
        _vacate(population, slot)
    elif not census.shares_fitness:
        fitness *= numerosity / rule.numerosity
    rule.numerosity = numerosity
    census.n_copies += change
    set_fitness(population, slot, fitness)


@inlined
def copy_statistics(population: Population, source: int, target: int) -> None:
    population.rules[target] = population.rules[source]
    for place in range(population.memory.shape[1]):
        population.memory[target, place] = population.memory[source, place]


@inlined
def find_twin(population: Population, newborn: int) -> int:
    """The slot of a rule with the same condition and action, or `NO_SLOT`."""
    rules, conditions = population.rules, population.index.conditions
    slot = integer(population.buckets[_bucket(population, newborn)])
    while slot != NO_SLOT and not (
        rules[slot].action == rules[newborn].action
        and contains(conditions[slot], conditions[newborn])
        and contains(conditions[newborn], conditions[slot])
    ):
        slot = integer(population.next_in_bucket[slot])
    return slot


@inlined
def add_rule(population: Population, newborn: int) -> int:
    """Move a rule from its cradle to the lowest free slot, which keeps the bitmaps short."""
    census, alive = population.census, population.index.alive
    word = 0
    while alive[word] == -1:
        word += 1
    slot = 64 * word + lowest_bit(~alive[word])
    copy_statistics(population, newborn, slot)
    census.n_births += 1
    population.rules[slot].birth = census.n_births
    census.fitness_sum += population.rules[slot].fitness
    enrol(population, slot, population.index.conditions[newborn])
    return slot


@inlined
def enrol(population: Population, slot: int, condition: np.ndarray) -> None:
    """Enter the rule whose statistics are in a free slot in every lookup."""
    rule, census = population.rules[slot], population.census
    occupy(population.index, slot, condition)
    flip_bit(population.advocates[rule.action], slot)
    bucket = _bucket(population, slot)
    population.next_in_bucket[slot] = population.buckets[bucket]
    population.buckets[bucket] = slot
    census.n_rules += 1
    census.n_copies += rule.numerosity
    census.n_words = max(census.n_words, (slot >> 6) + 1)
    update_vote(population, slot)


@inlined
def _vacate(population: Population, slot: int) -> None:
    census, alive, following = population.census, population.index.alive, population.next_in_bucket
    flip_bit(alive, slot)
    flip_bit(population.advocates[population.rules[slot].action], slot)
    bucket = _bucket(population, slot)
    earlier = population.buckets[bucket]
    if earlier == slot:
        population.buckets[bucket] = following[slot]
    else:
        while following[earlier] != slot:
            earlier = following[earlier]
        following[earlier] = following[slot]
    census.n_rules -= 1
    while census.n_words > 0 and alive[census.n_words - 1] == 0:
        census.n_words -= 1


@inlined
def _bucket(population: Population, slot: int) -> int:
    condition = population.index.conditions[slot]
    digest = np.uint64(population.rules[slot].action)
    for word in range(len(condition)):
        if condition[word]:
            digest = scrambled(digest + np.uint64(condition[word]))
    return integer(digest & np.uint64(len(population.buckets) - 1))
