"""XCS (Butz and Wilson, 2002), with the n-step update. `learn` is the single-step loop.

A rule's `memory` starts with the histories of its prediction, error and fitness.
"""

from typing import NamedTuple

import numpy as np

from evorules.engine.deletion import delete_excess
from evorules.engine.genetics import (
    CHILD_FITNESS,
    NicheGA,
    blank_rule,
    breed,
    ga_is_due,
    insert_child,
    mutate_action,
    select_parents,
)
from evorules.engine.index import Matches
from evorules.engine.population import TINY, Population, add_rule, cradle, set_fitness
from evorules.engine.random import below, uniform
from evorules.engine.subsumption import subsume_niche
from evorules.engine.update import Rates, advanced, power, restarted
from evorules.engine.variation import Variation, cover, mutate
from evorules.engine.votes import Workspace, action_set, form_match_set, is_advocated, tally
from evorules.jit import inlined, kernel
from evorules.systems.lessons import Lessons

PREDICTION, ERROR, FITNESS = range(3)
EVERY_ACTION = -1
# Deletion can undo covering; in a population too small for all actions it always would.
_COVERING_ROUNDS = 4


class XCS(NamedTuple):
    rates: Rates
    mam: bool
    error_first: bool
    epsilon_0: float
    alpha: float
    nu: float
    theta_sub: int
    action_set_subsumption: bool
    initial_prediction: float
    initial_error: float
    initial_fitness: float
    ga: NicheGA
    variation: Variation


class Task(NamedTuple):
    """Classification as a one-step decision."""

    rewards: np.ndarray  # [true class, action]
    reward_noise: float
    covers_label_only: bool


def memory_size(rates: Rates) -> int:
    return 3 * len(rates.history_weights)


@kernel
def learn(population: Population, work: Workspace, xcs: XCS, task: Task, lessons: Lessons) -> None:
    first_tested = len(lessons.order) - len(lessons.votes)
    for step in range(len(lessons.order)):
        row, label = lessons.codes[lessons.order[step]], lessons.targets[lessons.order[step]]
        population.census.time += 1
        form_match_set(population, row, work.matches)
        if step >= first_tested:
            tally(population, work.matches, lessons.votes[step - first_tested])
        wanted = label if task.covers_label_only else EVERY_ACTION
        cover_missing_actions(population, work.matches, row, xcs, wanted)
        action = random_action(population, work.matches)
        if action < 0:
            continue
        niche = action_set(population, work.matches, action)
        reward = task.rewards[label, action]
        if task.reward_noise > 0:
            reward += task.reward_noise * _standard_normal(population)
        for slot in niche:
            update_prediction(population, slot, reward, xcs)
        update_fitness(population, niche, xcs, work.numbers)
        evolve(population, niche, row, xcs, work.numbers)


@inlined
def cover_missing_actions(
    population: Population, matches: Matches, row: np.ndarray, xcs: XCS, wanted: int
) -> None:
    """Cover for each action that the match set lacks, or for `wanted` if it lacks them all."""
    n_actions = len(population.advocates)
    for _ in range(_COVERING_ROUNDS):
        n_missing = 0
        for action in range(n_actions):
            n_missing += not is_advocated(population, matches, action)
        if n_missing == 0 or (wanted != EVERY_ACTION and n_missing < n_actions):
            return
        for action in range(n_actions):
            is_wanted = wanted == EVERY_ACTION or action == wanted
            if is_wanted and not is_advocated(population, matches, action):
                add_rule(population, covering_rule(population, row, action, xcs))
                delete_excess(population)
                form_match_set(population, row, matches)


@inlined
def covering_rule(population: Population, row: np.ndarray, action: int, xcs: XCS) -> int:
    """A new rule for a row, in its cradle."""
    newborn, index = blank_rule(population, action), population.index
    rule, memory = population.rules[newborn], population.memory[newborn]
    cover(index.fields, index.conditions[newborn], row, xcs.variation, population.rng)
    rule.prediction = restarted(xcs.initial_prediction, xcs.rates, memory, PREDICTION)
    rule.error = restarted(xcs.initial_error, xcs.rates, memory, ERROR)
    rule.fitness = restarted(xcs.initial_fitness, xcs.rates, memory, FITNESS)
    return newborn


@inlined
def random_action(population: Population, matches: Matches) -> int:
    """Any action of the match set, each as likely as the others; -1 if it is empty."""
    n_actions = len(population.advocates)
    chosen = below(population.rng, n_actions)
    if not is_advocated(population, matches, chosen):
        chosen, n_seen = -1, 0
        for action in range(n_actions):
            if is_advocated(population, matches, action):
                n_seen += 1
                chosen = action if below(population.rng, n_seen) == 0 else chosen
    return chosen


@inlined
def is_averaging(experience: int, xcs: XCS) -> bool:
    """MAM: a young rule's estimates are plain means of all that it has seen."""
    return xcs.mam and experience * xcs.rates.matched_rate < 1


@inlined
def update_prediction(population: Population, slot: int, payoff: float, xcs: XCS) -> None:
    """Equation (17), and then the error."""
    rule, memory, rates = population.rules[slot], population.memory[slot], xcs.rates
    rule.experience += 1
    before = rule.prediction
    if is_averaging(rule.experience, xcs):
        mean = before + (payoff - before) / rule.experience
        rule.prediction = restarted(mean, rates, memory, PREDICTION)
    else:
        rule.prediction = advanced(before, rates.gain * payoff, rates, memory, PREDICTION)
    miss = abs(payoff - (before if xcs.error_first else rule.prediction))
    update_error(population, slot, miss, xcs)


@inlined
def update_error(population: Population, slot: int, miss: float, xcs: XCS) -> None:
    """Equation (18)."""
    rule, memory, rates = population.rules[slot], population.memory[slot], xcs.rates
    if is_averaging(rule.experience, xcs):
        mean = rule.error + (miss - rule.error) / rule.experience
        rule.error = restarted(mean, rates, memory, ERROR)
    else:
        rule.error = advanced(rule.error, rates.beta * miss, rates, memory, ERROR)


@inlined
def update_fitness(
    population: Population, niche: np.ndarray, xcs: XCS, accuracies: np.ndarray
) -> None:
    """Niche size, and equation (39): fitness follows each rule's share of the niche's accuracy."""
    rules, rates = population.rules, xcs.rates
    n_copies, total = 0, 0.0
    for place in range(len(niche)):
        rule = rules[niche[place]]
        is_accurate = rule.error < xcs.epsilon_0
        falling = xcs.alpha * power(xcs.epsilon_0 / max(rule.error, xcs.epsilon_0), xcs.nu)
        accuracy = (1.0 if is_accurate else max(falling, TINY)) * rule.numerosity
        total += accuracy
        n_copies += rule.numerosity
        accuracies[place] = accuracy
        rule.can_subsume = is_accurate & (rule.experience > xcs.theta_sub)
    gain = rates.gain / total
    for place in range(len(niche)):
        slot = niche[place]
        rule, memory = rules[slot], population.memory[slot]
        rate = 1 / rule.experience if is_averaging(rule.experience, xcs) else rates.matched_rate
        rule.niche_size += rate * (n_copies - rule.niche_size)
        fitness = advanced(rule.fitness, gain * accuracies[place], rates, memory, FITNESS)
        set_fitness(population, slot, fitness)


@inlined
def evolve(
    population: Population, niche: np.ndarray, row: np.ndarray, xcs: XCS, scratch: np.ndarray
) -> None:
    """Subsumption in an action set, and the GA if it is due."""
    if xcs.action_set_subsumption:
        niche = niche[: subsume_niche(population, niche)]
    if not ga_is_due(population, niche, xcs.ga.theta_ga):
        return
    index, first = population.index, cradle(population)
    parents = select_parents(population, niche, xcs.ga.tournament_size, scratch)
    _divide_fitness_history(population, parents, breed(population, parents, xcs.variation), xcs)
    for child in range(first, first + 2):
        mutate(index.fields, index.conditions[child], row, xcs.variation, population.rng)
        mutate_action(population, child, xcs.variation.mutation_rate)
        population.rules[child].fitness *= CHILD_FITNESS
        insert_child(population, child, parents, xcs.ga.subsumption)
    delete_excess(population)


@inlined
def _divide_fitness_history(
    population: Population, parents: tuple[int, int], crossed: bool, xcs: XCS
) -> None:
    """A child's past fitness is scaled and averaged just as its present fitness is."""
    rules, memory, first = population.rules, population.memory, cradle(population)
    depth = len(xcs.rates.history_weights)
    for place in range(FITNESS * depth, (FITNESS + 1) * depth):
        one = CHILD_FITNESS * memory[parents[0], place] / rules[parents[0]].numerosity
        other = CHILD_FITNESS * memory[parents[1], place] / rules[parents[1]].numerosity
        memory[first, place] = (one + other) / 2 if crossed else one
        memory[first + 1, place] = (one + other) / 2 if crossed else other


@inlined
def _standard_normal(population: Population) -> float:
    radius = np.sqrt(-2 * np.log(1 - uniform(population.rng)))
    return radius * np.cos(2 * np.pi * uniform(population.rng))
