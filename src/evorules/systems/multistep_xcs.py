"""XCS for sequences of decisions (Wilson, 1995), with the gradient variant, memory and traces."""

from typing import NamedTuple

import numpy as np

from evorules.engine.deletion import delete_excess
from evorules.engine.population import NO_SLOT, TINY, Population, add_rule, find_twin
from evorules.engine.random import below, uniform
from evorules.engine.update import advanced
from evorules.engine.votes import FITNESS, PAYOFF, Workspace, form_match_set, is_advocated, tally
from evorules.jit import inlined, kernel
from evorules.systems.episodes import (
    BEGUN,
    EXPLORING,
    FROZEN,
    MOVED,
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
from evorules.systems.register import Register, clear_register, write_register
from evorules.systems.xcs import (
    EVERY_ACTION,
    PREDICTION,
    XCS,
    cover_missing_actions,
    covering_rule,
    evolve,
    is_averaging,
    update_error,
    update_fitness,
    update_prediction,
)


class Multistep(NamedTuple):
    xcs: XCS
    relative_epsilon_0: bool  # whether `xcs.epsilon_0` is a share of the range of payoffs
    gamma: float
    trace_decay: float
    exploration: float
    specify_rate: float
    gradient: bool
    register: Register
    votes: np.ndarray  # scratch: [action, FITNESS or PAYOFF]
    values: np.ndarray  # scratch: the prediction array


@kernel
def run(
    population: Population,
    work: Workspace,
    system: Multistep,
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
    system: Multistep,
    episode: Episode,
    event: int,
    reward: float,
) -> int:
    """Choose the next move, and pay the earlier actions if their payoff is now known."""
    state = episode.state
    if event == BEGUN:
        clear_register(episode, system.register)
    else:
        write_register(episode, system.register)
    best, value = 0, 0.0
    if event != TERMINATED:  # After truncation there is still a future to value.
        best, value = _appraise(population, work, system, episode)
    action = best
    if state.mode != FROZEN and not is_ending(event):
        if state.mode == EXPLORING:
            population.census.time += 1
            action = _explore(system, episode, best)
        if not is_advocated(population, work.matches, action):
            add_rule(population, covering_rule(population, episode.row, action, system.xcs))
            delete_excess(population)
    n_births = population.census.n_births
    if event == BEGUN or state.mode == FROZEN:
        state.n_steps = 0
    else:
        last = episode.trail[state.n_steps - 1]
        last.reward, last.next_value = reward, value
        goes_on = system.trace_decay > 0 and event == MOVED and action == best
        if not goes_on or state.n_steps == len(episode.trail):
            _pay_trail(population, work, system, episode)
    extend_trail(episode, action, n_births)
    return action % system.register.n_moves


@inlined
def _appraise(
    population: Population, work: Workspace, system: Multistep, episode: Episode
) -> tuple[int, float]:
    """The best action of the prediction array, and its value."""
    votes, values = system.votes, system.values
    form_match_set(population, episode.row, work.matches)
    # With memory there are too many actions to cover them all: each waits until it is chosen.
    if episode.state.mode != FROZEN and system.register.n_bits == 0:
        cover_missing_actions(population, work.matches, episode.row, system.xcs, EVERY_ACTION)
    tally(population, work.matches, votes)
    for action in range(len(values)):
        fitness = votes[action, FITNESS]
        values[action] = votes[action, PAYOFF] / fitness if fitness > 0 else -np.inf
    best = best_action(values, episode.rng)
    return best, values[best] if votes[best, FITNESS] > 0 else system.xcs.initial_prediction


@inlined
def _explore(system: Multistep, episode: Episode, best: int) -> int:
    """At times a random action. XCSMH varies the move and keeps the best internal action."""
    register = system.register
    if uniform(episode.rng) >= system.exploration:
        return best
    if not register.explores_writes:
        return best - best % register.n_moves + below(episode.rng, register.n_moves)
    return below(episode.rng, len(system.values))


@inlined
def _pay_trail(
    population: Population, work: Workspace, system: Multistep, episode: Episode
) -> None:
    """Update the waiting action sets, last first, towards Watkins's λ-return.

    With λ = 0 there is just one, and its payoff is the reward plus γ times the best prediction.
    """
    state = episode.state
    payoff = episode.trail[state.n_steps - 1].next_value
    for place in range(state.n_steps - 1, -1, -1):
        step = episode.trail[place]
        future = step.next_value + system.trace_decay * (payoff - step.next_value)
        payoff = step.reward + system.gamma * future
        note_payoff(state, payoff)
        scale = state.highest - state.lowest if system.relative_epsilon_0 else 1.0
        xcs = _adapted(system.xcs, max(system.xcs.epsilon_0 * scale, TINY), payoff)
        niche = work.matches.slots[: recall_action_set(population, work, episode, place)]
        expected = _update_predictions(population, niche, payoff, xcs, system.gradient)
        update_fitness(population, niche, xcs, work.numbers)
        # Until some reward has come, a rule that matches everything would look perfect.
        if state.mode == EXPLORING and state.highest > state.lowest:
            row = episode.trail_rows[place]
            is_surprised = abs(payoff - expected) > xcs.epsilon_0
            evolve(population, niche, row, xcs, work.numbers)
            if is_surprised and uniform(population.rng) < system.specify_rate:
                _specify(population, row, step.action, xcs)
    state.n_steps = 0


@inlined
def _specify(population: Population, row: np.ndarray, action: int, xcs: XCS) -> None:
    """Cover again where the rules were wrong, since all of them may be too general.

    This has the aim of Lanzi's specify (1997), which needs some niches to be accurate already.
    """
    newborn = covering_rule(population, row, action, xcs)
    if find_twin(population, newborn) == NO_SLOT:
        add_rule(population, newborn)
        delete_excess(population)


@inlined
def _update_predictions(
    population: Population, niche: np.ndarray, payoff: float, xcs: XCS, gradient: bool
) -> float:
    """Returns what the niche predicted before.

    With `gradient` (Butz, Goldberg and Lanzi, 2005), a rule moves by its share of the fitness.
    """
    total, weighted = TINY, 0.0
    for slot in niche:
        total += population.rules[slot].fitness
        weighted += population.rules[slot].fitness * population.rules[slot].prediction
    for slot in niche:
        rule = population.rules[slot]
        if gradient and not is_averaging(rule.experience + 1, xcs):
            before, memory = rule.prediction, population.memory[slot]
            after = advanced(before, xcs.rates.gain * payoff, xcs.rates, memory, PREDICTION)
            rule.prediction += (after - before) * rule.fitness / total
            rule.experience += 1
            miss = abs(payoff - (before if xcs.error_first else rule.prediction))
            update_error(population, slot, miss, xcs)
        else:
            update_prediction(population, slot, payoff, xcs)
    return weighted / total


@inlined
def _adapted(xcs: XCS, epsilon_0: float, initial_prediction: float) -> XCS:
    """`xcs._replace`, which Numba lacks."""
    return XCS(
        rates=xcs.rates,
        mam=xcs.mam,
        error_first=xcs.error_first,
        epsilon_0=epsilon_0,
        alpha=xcs.alpha,
        nu=xcs.nu,
        theta_sub=xcs.theta_sub,
        action_set_subsumption=xcs.action_set_subsumption,
        initial_prediction=initial_prediction,
        initial_error=xcs.initial_error,
        initial_fitness=xcs.initial_fitness,
        ga=xcs.ga,
        variation=xcs.variation,
    )
