"""What a match set says: for each action, the sums of fitness and of fitness times prediction."""

from typing import NamedTuple

import numpy as np

from evorules.engine.index import Matches, list_matches, match, new_matches, whole_vectors
from evorules.engine.matching import batches
from evorules.engine.population import TINY, Population
from evorules.jit import inlined, kernel, viewing

FITNESS, PAYOFF = range(2)


class Workspace(NamedTuple):
    """Scratch space for a step. Nothing in it outlives the step."""

    matches: Matches
    numbers: np.ndarray  # one for each rule of a niche, or for each action


def new_workspace(population: Population) -> Workspace:
    size = max(len(population.rules), len(population.advocates))
    return Workspace(new_matches(population.index), np.empty(size))


def new_votes(population: Population, n_rows: int) -> np.ndarray:
    return np.empty((n_rows, len(population.advocates), 2))


def votes_for(population: Population, codes: np.ndarray) -> np.ndarray:
    """[row, action, FITNESS or PAYOFF]. Where no rule has an action, its fitness is 0."""
    votes, matches = new_votes(population, len(codes)), new_matches(population.index)
    for rows in batches(population.index, len(codes)):
        vote_on_rows(population, matches, codes[rows], votes[rows])
    return votes


@inlined
def form_match_set(population: Population, row: np.ndarray, matches: Matches) -> None:
    match(population.index, population.census.n_words, row, matches)


@viewing
def match_set(population: Population, matches: Matches) -> np.ndarray:
    return list_matches(matches, population.census.n_words, population.index.alive)


@viewing
def action_set(population: Population, matches: Matches, action: int) -> np.ndarray:
    return list_matches(matches, population.census.n_words, population.advocates[action])


@inlined
def is_advocated(population: Population, matches: Matches, action: int) -> bool:
    common = 0
    for word in range(whole_vectors(population.census.n_words)):
        common |= matches.bitmap[word] & population.advocates[action, word]
    return common != 0


@inlined
def tally(population: Population, matches: Matches, votes: np.ndarray) -> None:
    """Fill in one row's `votes`: [action, FITNESS or PAYOFF]. In an ordered list one rule votes."""
    for action in range(len(votes)):
        votes[action, FITNESS] = votes[action, PAYOFF] = 0.0
    census, best, its_action = population.census, 0.0, 0
    for slot in match_set(population, matches):
        rule = population.rules[slot]
        if not census.is_ordered:
            weight = rule.numerosity if census.votes_by_copies else max(rule.fitness, TINY)
            votes[rule.action, FITNESS] += weight
            votes[rule.action, PAYOFF] += weight * rule.prediction
        elif rule.prediction > best:
            best, its_action = rule.prediction, rule.action
    if best > 0:
        votes[its_action, FITNESS], votes[its_action, PAYOFF] = 1.0, best


@kernel
def vote_on_rows(
    population: Population, matches: Matches, codes: np.ndarray, votes: np.ndarray
) -> None:
    for row in range(len(codes)):
        form_match_set(population, codes[row], matches)
        tally(population, matches, votes[row])
