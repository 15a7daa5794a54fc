import numpy as np
import pytest
from hypothesis import given
from scipy.stats import chi2_contingency, chisquare

from evorules.engine import deletion, selection
from evorules.engine.conditions import fields_of
from evorules.engine.packing import pack, unpack
from evorules.engine.population import live_slots, set_fitness
from evorules.engine.snapshot import conditions_from_data, conditions_to_data
from evorules.engine.subsumption import subsume_niche
from evorules.engine.variation import CROSSOVERS, Variation, cover, cross, mutate
from evorules.systems import zcs
from tests import reference
from tests.reference import (
    MIXED,
    bits,
    compiled,
    generators,
    matches,
    population_of,
    random_condition,
    random_row,
    seeded,
)

VARIATION = Variation(0.5, 1.0, 0, 0.8, 0.3, False, 8)
DRAWS = 10_000


def assert_drawn_by(counts, weights):
    assert chisquare(counts, sum(counts) * np.array(weights) / sum(weights)).pvalue > 0.001


def niche_of(population):
    return live_slots(population).astype(np.uint32)


@given(generators)
def test_covering_and_niche_mutation_keep_the_row_matched_and_the_condition_valid(rng):
    fields, row, state = fields_of(MIXED), random_row(MIXED, rng), seeded(rng)
    variation = VARIATION._replace(max_conditions=int(rng.integers(1, 9)))
    packed = pack([random_condition(MIXED, rng)], MIXED)
    for operator in [cover] + [mutate] * 30:
        compiled(operator)(fields, packed[0], row, variation, state)
        conditions = unpack(packed, MIXED)
        assert matches(conditions[0], row)
        assert len(conditions[0]) <= variation.max_conditions
        assert not {4, 7} & set(conditions[0]), "a column with one value was specified"
        assert conditions_from_data(conditions_to_data(conditions), MIXED) == conditions
        np.testing.assert_array_equal(pack(conditions, MIXED), packed)


def test_covering_and_mutation_have_their_rates_at_every_position():
    encoding, state = bits(70), seeded()
    fields, row = fields_of(encoding), np.full(70, 3, np.uint16)
    variation = VARIATION._replace(p_wildcard=0.8, mutation_rate=0.1, max_conditions=70)
    covered, mutated = pack([{}] * 3000, encoding), pack([{}] * 3000, encoding)
    for one, other in zip(covered, mutated, strict=True):
        compiled(cover)(fields, one, row, variation, state)
        compiled(mutate)(fields, other, row, variation, state)
    for packed, rate in (covered, 0.2), (mutated, 0.1):
        counts = np.bincount([a for condition in unpack(packed, encoding) for a in condition])
        assert counts.mean() / 3000 == pytest.approx(rate, rel=0.03)
        assert_drawn_by(counts, [1] * 70)


def test_free_mutation_gives_either_other_symbol():
    encoding, state = bits(1), seeded()
    variation = VARIATION._replace(mutation_rate=1.0, free_mutation=True)
    for before, after in ({}, [{0: 4}, {0: 8}]), ({0: 4}, [{}, {0: 8}]):
        packed = pack([before] * 1000, encoding)
        for condition in packed:
            compiled(mutate)(
                fields_of(encoding), condition, np.array([2], np.uint16), variation, state
            )
        counts = [unpack(packed, encoding).count(each) for each in after]
        assert sum(counts) == 1000
        assert_drawn_by(counts, [1, 1])


@pytest.mark.parametrize(("kind", "most_switches"), list(zip(CROSSOVERS, [8, 2, 1], strict=True)))
@given(rng=generators)
def test_crossover_swaps_whole_attributes(kind, most_switches, rng):
    parents = [random_condition(MIXED, rng, 0.8) for _ in range(2)]
    packed = pack(parents, MIXED)
    compiled(cross)(fields_of(MIXED), packed[0], packed[1], kind, seeded(rng))
    swapped = []
    for attribute in range(8):
        before = [parent.get(attribute) for parent in parents]
        after = [child.get(attribute) for child in unpack(packed, MIXED)]
        assert after in (before, before[::-1])
        swapped += [after != before] * (before[0] != before[1])
    assert np.count_nonzero(np.diff(swapped)) <= most_switches


def tournament_counts(fitness, numerosity, size):
    population = population_of([{}] * len(fitness), MIXED, fitness=fitness, numerosity=numerosity)
    arguments = population, niche_of(population), size, np.divide(fitness, numerosity)
    winners = [compiled(selection.tournament)(*arguments) for _ in range(DRAWS)]
    return np.bincount(winners, minlength=len(fitness))


def test_copies_enter_a_tournament_as_separate_rules_would():
    assert_drawn_by(tournament_counts([0.9, 0.1], [9, 1], 0.4), [9, 1])


@pytest.mark.parametrize("size", [0.05, 0.4])
def test_tournaments_follow_the_plain_version(size):
    fitness, numerosity = [0.5, 0.75, 0.25, 0.0, 0.9], [2, 1, 1, 2, 3]
    rng = np.random.default_rng(0)
    plain = [reference.tournament(fitness, numerosity, size, rng) for _ in range(DRAWS)]
    counts = [tournament_counts(fitness, numerosity, size), np.bincount(plain)]
    assert chi2_contingency(counts).pvalue > 0.001


def test_roulettes_follow_fitness():
    population = population_of([{}] * 4, MIXED, fitness=[1.0, 5.0, 0.5, 2.0])
    in_niche = [
        compiled(selection.roulette)(population, niche_of(population)) for _ in range(DRAWS)
    ]
    overall = [compiled(zcs.draw_by_strength)(population) for _ in range(DRAWS)]
    for drawn in in_niche, overall:
        assert_drawn_by(np.bincount(drawn), [1, 5, 0.5, 2])


@pytest.mark.parametrize(("theta_del", "delta"), [(20, 0.1), zcs.DELETE_BY_WEAKNESS])
def test_deletion_follows_the_plain_roulette_as_the_mean_fitness_moves(theta_del, delta):
    rng = np.random.default_rng(0)
    population = population_of(
        [{}] * 300,
        MIXED,
        fitness=rng.uniform(0.15, 1, 300) ** 2,
        numerosity=rng.integers(1, 4, 300),
        niche_size=rng.uniform(1, 3, 300),
        experience=rng.integers(0, 60, 300),
    )
    population.census.theta_del, population.census.delta = theta_del, delta
    for fitness in 1.0, 8.0, 60.0:
        set_fitness(population, 0, fitness)
        victims = [compiled(deletion.choose_victim)(population) for _ in range(2 * DRAWS)]
        votes = reference.deletion_votes(population.rules[:300], theta_del, delta)
        assert_drawn_by(np.bincount(victims, minlength=300), votes)


def test_the_most_general_subsumer_absorbs_what_it_contains():
    conditions = [{0: 4, 1: 4}, {0: 4}, {1: 4}, {0: 4, 2: 8}, {}]
    population = population_of(
        conditions, bits(3), numerosity=[2, 1, 3, 4, 1], can_subsume=[1, 1, 0, 0, 0], fitness=0.1
    )
    niche = niche_of(population)
    assert niche[: compiled(subsume_niche)(population, niche)].tolist() == [1, 2, 4]
    assert population.rules["numerosity"][:5].tolist() == [0, 7, 3, 0, 1]
