"""ZCS for sequences of decisions (Wilson, 1994): each action set pays the one before it."""

from typing import NamedTuple

import numpy as np

from evorules.engine.population import Population, mean_fitness
from evorules.engine.random import below, uniform
from evorules.engine.records import Record
from evorules.engine.votes import FITNESS, Workspace, form_match_set, match_set, tally
from evorules.jit import inlined, kernel
from evorules.systems.episodes import (
    BEGUN,
    EXPLORING,
    FROZEN,
    TERMINATED,
    Course,
    Episode,
    best_action,
    extend_trail,
    is_ending,
    note_payoff,
    play,
    recall_action_set,
)
from evorules.systems.zcs import (
    ZCS,
    admit,
    choose_action,
    conceive,
    covering_rule,
    set_strength,
    total_strength,
)

# Strength is measured in units in which rewards span this much, as Wilson's do.
REWARD_SPAN = 1000.0


class Brigade(NamedTuple):
    zcs: ZCS
    beta: float
    gamma: float
    votes: np.ndarray  # scratch: [action, FITNESS or PAYOFF]


@kernel
def run(
    population: Population,
    work: Workspace,
    system: Brigade,
    episode: Episode,
    course: Course,
    event: int,
    reward: float,
) -> int:
    return play(_respond, population, work, system, episode, course, event, reward)


@inlined
def _respond(
    population: Population,
    work: Workspace,
    system: Brigade,
    episode: Episode,
    event: int,
    reward: float,
) -> int:
    state, action = episode.state, 0
    is_learning = state.mode != FROZEN
    if is_learning and event != BEGUN:
        income = _income(state, reward, event == TERMINATED, system.gamma)
        _pay_last_action_set(population, work, episode, system.beta * income)
    if event != TERMINATED:  # After truncation there is still a future to value.
        form_match_set(population, episode.row, work.matches)
        if is_learning:
            _cover_if_weak(population, work, system.zcs, episode.row)
        action = _choose(population, work, system, episode)
        if is_learning:
            bucket = _collect(population, work, system, action, not is_ending(event))
            if event != BEGUN:
                _pay_last_action_set(population, work, episode, system.gamma * bucket)
    state.n_steps = 0
    extend_trail(episode, action, population.census.n_births)
    if state.mode == EXPLORING and not is_ending(event):
        population.census.time += 1
        if uniform(population.rng) < system.zcs.ga_rate:
            conceive(population, episode.row, system.zcs)
            admit(population, 2)
    return action


@inlined
def _income(state: Record, reward: float, terminated: bool, gamma: float) -> float:
    """A reward in units of strength, which cannot be negative.

    Lifting every reward leaves the best policy as it is, so long as the end of an episode counts
    as an endless run of lifted zeros.
    """
    note_payoff(state, reward)
    if state.highest == state.lowest:
        return 0.0
    lifted = reward - state.lowest * (1 / (1 - gamma) if terminated else 1.0)
    return REWARD_SPAN * (lifted / (state.highest - state.lowest))


@inlined
def _pay_last_action_set(
    population: Population, work: Workspace, episode: Episode, amount: float
) -> None:
    if amount > 0:
        size = recall_action_set(population, work, episode, 0)
        for slot in work.matches.slots[:size]:
            set_strength(population, slot, population.rules[slot].fitness + amount / size)


@inlined
def _cover_if_weak(population: Population, work: Workspace, zcs: ZCS, row: np.ndarray) -> None:
    mean = mean_fitness(population.census)
    strength = total_strength(population, match_set(population, work.matches))
    if strength <= zcs.covering_threshold * mean:
        covering_rule(population, row, below(population.rng, len(population.advocates)), mean, zcs)
        admit(population, 1)
        form_match_set(population, row, work.matches)


@inlined
def _choose(population: Population, work: Workspace, system: Brigade, episode: Episode) -> int:
    """By roulette on strength when exploring, and else the action with the most."""
    if episode.state.mode == EXPLORING:
        return choose_action(population, match_set(population, work.matches), False, work.numbers)
    tally(population, work.matches, system.votes)
    for action in range(len(system.votes)):
        work.numbers[action] = system.votes[action, FITNESS]
    return best_action(work.numbers[: len(system.votes)], episode.rng)


@inlined
def _collect(
    population: Population, work: Workspace, system: Brigade, action: int, acts: bool
) -> float:
    """What the action set bids. If it acts it pays that, and the rest of the match set pays tax."""
    bucket = 0.0
    for slot in match_set(population, work.matches):
        rule = population.rules[slot]
        is_chosen = rule.action == action
        share = system.beta if is_chosen else system.zcs.tax
        bucket += share * rule.fitness * is_chosen
        if acts:
            rule.experience += is_chosen
            set_strength(population, slot, (1 - share) * rule.fitness)
    return bucket
