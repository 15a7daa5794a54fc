"""What the multi-step loops share: the state of an episode, and a maze to run in.

Each system has one compiled entry point. It is told of an event and answers with a move. If it is
also given a course, it goes on by itself until all the course's episodes are over.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from evorules.data.attributes import CODE
from evorules.engine.population import TINY, Population
from evorules.engine.random import below
from evorules.engine.records import Record, new_record, record_type
from evorules.engine.votes import Workspace, action_set, form_match_set
from evorules.jit import inlined, integer

# Modes. An exploiting episode is greedy, and learns without the GA. A frozen one changes nothing.
EXPLORING, EXPLOITING, FROZEN = range(3)
# Events. READY sets a course off, and NOTHING returns to Python.
BEGUN, MOVED, TERMINATED, TRUNCATED, READY, NOTHING = range(6)
_LONGEST_TRAIL = 64
# Values that differ by less than this share differ only by rounding.
_TIE = 1e-9

STATE = record_type(
    mode=np.int64,
    n_steps=np.int64,  # in the trail
    lowest=np.float64,  # the range of the payoffs so far, in all episodes, which includes 0
    highest=np.float64,
)

STEP = record_type(
    action=np.int64,
    n_births=np.int64,  # rules born later were not in its action set
    reward=np.float64,
    next_value=np.float64,
)

RESULT = record_type(
    mode=np.int64, reward=np.float64, steps=np.int64, terminated=np.bool_, n_rules=np.int64
)

POSITION = record_type(episode=np.int64, cell=np.int64)


class Episode(NamedTuple):
    row: np.ndarray  # the codes of the sensors, and then of the memory register
    trail: np.ndarray  # STEP: those that still await their payoff
    trail_rows: np.ndarray  # [step, attribute]
    state: Record
    rng: Record  # for choosing actions


class Course(NamedTuple):
    """Episodes to run in a maze."""

    moves: np.ndarray  # [cell, move] the next cell
    codes: np.ndarray  # [cell, sensor]
    rewards: np.ndarray  # [cell]
    is_goal: np.ndarray  # [cell]
    max_steps: int
    starts: np.ndarray  # [episode]
    results: np.ndarray  # [episode] RESULT, of which the mode is given
    position: Record


def new_episode(n_attributes: int, rng: Record) -> Episode:
    trail, rows = np.zeros(_LONGEST_TRAIL, STEP), np.zeros((_LONGEST_TRAIL, n_attributes), CODE)
    return Episode(np.zeros(n_attributes, CODE), trail, rows, new_record(STATE), rng)


NO_COURSE = Course(
    np.empty((0, 0), np.int64),
    np.empty((0, 0), CODE),
    np.empty(0),
    np.empty(0, np.bool_),
    0,
    np.empty(0, np.int64),
    np.empty(0, RESULT),
    new_record(POSITION),
)


@inlined
def play(
    respond: Callable[..., int],
    population: Population,
    work: Workspace,
    system: Any,
    episode: Episode,
    course: Course,
    event: int,
    reward: float,
) -> int:
    """Let a system answer an event, and then those of the course. Returns its last move."""
    move = 0
    while event != NOTHING:
        if event != READY:
            move = respond(population, work, system, episode, event, reward)
        event, reward = _travel(course, episode, event, move, population.census.n_rules)
    return move


@inlined
def _travel(
    course: Course, episode: Episode, event: int, move: int, n_rules: int
) -> tuple[int, float]:
    """The event and the reward that follow the agent's answer to `event`."""
    position = course.position
    if not len(course.starts):
        return NOTHING, 0.0
    if is_ending(event):
        course.results[position.episode].n_rules = n_rules
        position.episode += 1
        if position.episode == len(course.starts):
            return NOTHING, 0.0
    result, reward = course.results[position.episode], 0.0
    if event in (BEGUN, MOVED):
        position.cell = course.moves[position.cell, move]
        reward, result.terminated = course.rewards[position.cell], course.is_goal[position.cell]
        result.reward += reward
        result.steps += 1
        event = event_after(result.terminated, result.steps >= course.max_steps)
    else:
        position.cell, episode.state.mode = course.starts[position.episode], result.mode
        event = BEGUN
    for sensor in range(course.codes.shape[1]):
        episode.row[sensor] = course.codes[position.cell, sensor]
    return event, reward


@inlined
def event_after(terminated: bool, truncated: bool) -> int:
    return TERMINATED if terminated else TRUNCATED if truncated else MOVED


@inlined
def is_ending(event: int) -> bool:
    return event in (TERMINATED, TRUNCATED)


@inlined
def note_payoff(state: Record, payoff: float) -> None:
    state.lowest, state.highest = min(state.lowest, payoff), max(state.highest, payoff)


@inlined
def extend_trail(episode: Episode, action: int, n_births: int) -> None:
    place = episode.state.n_steps
    episode.trail[place].action, episode.trail[place].n_births = action, n_births
    for attribute in range(len(episode.row)):
        episode.trail_rows[place, attribute] = episode.row[attribute]
    episode.state.n_steps += 1


@inlined
def recall_action_set(population: Population, work: Workspace, episode: Episode, place: int) -> int:
    """List what is left of a past step's action set in `work.matches.slots`. Returns its size.

    Matching again is as quick as checking a stored list for rules that were deleted meanwhile.
    """
    step, size = episode.trail[place], 0
    form_match_set(population, episode.trail_rows[place], work.matches)
    for slot in action_set(population, work.matches, step.action):
        work.matches.slots[size] = slot
        size += population.rules[slot].birth <= step.n_births
    return size


@inlined
def best_action(values: np.ndarray, rng: Record) -> int:
    """The action of the highest value, with ties broken at random."""
    highest = -np.inf
    for action in range(len(values)):
        highest = max(highest, values[action])
    threshold = highest - _TIE * abs(highest) - TINY
    n_tied = 0
    for action in range(len(values)):
        n_tied += values[action] >= threshold
    rank, action = below(rng, n_tied), integer(-1)
    while rank >= 0 and action + 1 < len(values):
        action += 1
        rank -= values[action] >= threshold
    return action
