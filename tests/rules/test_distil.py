"""The distiller's kernels and fits against plain code."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import log_softmax

from evorules.data.attributes import FIRST_VALUE
from evorules.data.encoding import Encoding
from evorules.engine.conditions import fields_of
from evorules.engine.matching import index_of, match_table
from evorules.engine.packing import pack
from evorules.rules.distil import covers, sums
from evorules.rules.distil.drafts import conditions_of, drafts_of
from evorules.rules.distil.ensemble import Ensemble
from evorules.rules.distil.landscape import landscape_of
from evorules.rules.distil.losses import SoftmaxLoss, SquaredLoss
from evorules.rules.distil.polish import polish
from evorules.rules.distil.sampling import SAMPLE_ROWS, sample_of, with_slopes
from evorules.rules.distil.shards import Shards
from evorules.rules.distil.splits import Terms, best_run, best_set, gain
from evorules.rules.distil.starts import seeded
from evorules.threads import in_turn

N_ROWS = 203
FREE_OF_CHARGE = Terms(scale=1.0, ridge=1.0, curvature=1e3, price=0.0)


@pytest.fixture(params=range(3))
def problem(request):
    """A table with gaps, random slopes, and polished drafts with their worths."""
    rng = np.random.default_rng(request.param)
    X = pd.DataFrame(rng.integers(0, 7, (N_ROWS, 5))).mask(rng.random((N_ROWS, 5)) < 0.1)
    encoding = Encoding.fit(X, [0, 1])
    slopes = np.column_stack([rng.normal(size=N_ROWS), rng.random(N_ROWS) + 0.1])
    landscape = landscape_of(encoding.encode(X), encoding, in_turn)._replace(
        slopes=slopes, ridge=2.0, curvature=slopes[:, 1].sum(), price=0.3
    )
    drafts = seeded(drafts_of([{}] * 12, 3, 9), landscape, rng)
    worths = polish(landscape, drafts, in_turn)
    packed = pack(conditions_of(drafts, encoding), encoding)
    matched = match_table(index_of(fields_of(encoding), packed), encoding.encode(X)).T
    return encoding, landscape, drafts, worths, matched


def test_the_worth_of_a_polished_draft_is_that_of_the_rows_that_it_matches(problem):
    _, landscape, drafts, worths, matched = problem
    for number, rows in enumerate(matched):
        length = (drafts.attributes[number] >= 0).sum()
        terms = Terms(landscape.discount**length, 2.0, landscape.curvature, 0.3)
        expected = gain(*landscape.slopes[rows].sum(axis=0), terms)
        assert length and worths[number] == pytest.approx(
            expected - 0.3 * drafts.costs[number].sum()
        )


def test_polishing_by_shards_finds_the_same_drafts(problem, monkeypatch):
    encoding, landscape, *_ = problem
    whole, sharded = (
        seeded(drafts_of([{}] * 12, 3, 9), landscape, np.random.default_rng(0)) for _ in range(2)
    )
    worths = polish(landscape, whole, in_turn)
    monkeypatch.setattr(covers, "_WORDS_IN_A_SHARD", 1)
    np.testing.assert_allclose(polish(landscape, sharded, in_turn), worths)
    assert conditions_of(sharded, encoding) == conditions_of(whole, encoding)


def test_a_sample_of_rows_keeps_the_sums_unbiased(monkeypatch):
    monkeypatch.setattr(covers, "_WORDS_IN_A_SHARD", 100)
    rng = np.random.default_rng(0)
    X = rng.integers(2, size=(30_000, 2))
    encoding = Encoding.fit(X)
    table = landscape_of(encoding.encode(X), encoding, in_turn)
    slopes = np.column_stack([rng.normal(X[:, 0], 0.3), rng.random(len(X))])
    whole = with_slopes(table, slopes, in_turn)
    samples = [sample_of(whole, rng, in_turn) for _ in range(50)]
    totals = [each.slopes[each.columns[0] > FIRST_VALUE].sum(axis=0) for each in samples]
    assert np.mean(totals, axis=0) == pytest.approx(slopes[X[:, 0] > 0].sum(axis=0), rel=0.02)
    assert np.mean([len(each.slopes) for each in samples]) == pytest.approx(SAMPLE_ROWS, rel=0.02)


def test_drafts_and_conditions_convert_both_ways(problem):
    encoding, _, drafts, _, _ = problem
    conditions = conditions_of(drafts, encoding)
    assert conditions_of(drafts_of(conditions, 3, 9), encoding) == conditions


@pytest.mark.parametrize("first_word", [0, 1, 3])
def test_sums_over_covers(problem, first_word):
    _, landscape, drafts, _, matched = problem
    bitmaps, slopes = covers.covers_of(drafts, landscape.columns, in_turn), landscape.slopes
    assert covers.rows_of(bitmaps[3]).tolist() == matched[3].nonzero()[0].tolist()
    matched, slopes = matched[:, 64 * first_word :], slopes[64 * first_word :]
    expected = np.hstack([matched @ slopes, (matched * slopes[:, 1]) @ matched[:5].T])
    np.testing.assert_allclose(sums.sums_over(bitmaps, slopes, 5, first_word), expected)
    points, words = np.arange(12.0), slice(first_word, bitmaps.shape[1])
    totals = sums.totals_by_row(bitmaps, points, words)
    np.testing.assert_allclose(totals[: len(slopes)], points @ matched)


def random_histogram(seed):
    rng = np.random.default_rng(seed)
    histogram = np.column_stack([rng.normal(0, 5, 9), np.full(9, 4.0)])
    histogram[1] = 0
    return histogram, np.zeros(9, bool)


@pytest.mark.parametrize("seed", range(20))
def test_the_best_threshold_is_the_best_of_all(seed):
    histogram, accepted = random_histogram(seed)
    worth, _ = best_run(histogram, FREE_OF_CHARGE, 1.0, -1.0, -np.inf, accepted)
    bins = list(range(FIRST_VALUE, 9))
    runs = [run for cut in range(1, 7) for run in (bins[:cut], bins[cut:])]
    options = [bins, [0], *runs, *([0, *run] for run in runs)]
    best = max(options, key=lambda codes: gain(*histogram[codes].sum(axis=0), FREE_OF_CHARGE))
    assert accepted.nonzero()[0].tolist() == best
    assert worth == pytest.approx(gain(*histogram[best].sum(axis=0), FREE_OF_CHARGE))


@pytest.mark.parametrize("seed", range(20))
def test_the_best_list_of_categories_is_the_best_of_all(seed):
    histogram, accepted = random_histogram(seed)
    worth, _ = best_set(histogram, FREE_OF_CHARGE, -np.inf, accepted, np.zeros(10, int))
    present = [0, *range(FIRST_VALUE, 9)]
    subsets = (list(codes) for size in range(1, 8) for codes in combinations(present, size))
    assert worth == pytest.approx(max(gain(*histogram[c].sum(0), FREE_OF_CHARGE) for c in subsets))
    assert worth == pytest.approx(gain(*histogram[accepted].sum(axis=0), FREE_OF_CHARGE))


@pytest.mark.parametrize("n_classes", [2, 3, None])
@pytest.mark.parametrize("shard_words", [1, 1024])
def test_fitted_points_minimise_the_penalised_loss(problem, n_classes, shard_words, monkeypatch):
    monkeypatch.setattr(covers, "_WORDS_IN_A_SHARD", shard_words)
    _, landscape, drafts, _, matched = problem
    rng = np.random.default_rng(0)
    weights, targets = rng.random(N_ROWS) + 0.5, rng.integers(0, n_classes or 5, N_ROWS)

    def loss_of(rows):
        if n_classes:
            return SoftmaxLoss(targets[rows], n_classes, weights[rows], np.ones(N_ROWS)[rows])
        return SquaredLoss(targets[rows].astype(float), weights[rows])

    loss = Shards(loss_of, N_ROWS, in_turn)
    always, outputs = drafts_of([{}], 3, 9), np.arange(loss.n_outputs)
    rules = Ensemble(loss, always, covers.covers_of(always, landscape.columns, in_turn))
    for number in range(4):
        draft = drafts.take([number])
        cover = covers.covers_of(draft, landscape.columns, in_turn)
        rules.add(draft, cover, outputs[number % 2 - 1 :])
    rules.remove(1)
    rules.refit(outputs, tolerance=1e-9, max_sweeps=300)
    design = np.vstack([np.ones(N_ROWS), matched[1:4]]).T

    def misfit(free):
        points = np.zeros(rules.points.shape)
        points[rules.gives] = free
        scores, penalty = design @ points, rules.ridges() @ (points**2).sum(axis=1)
        if not n_classes:
            return weights @ (scores[:, 0] - targets) ** 2 + penalty
        scores = np.pad(scores, ((0, 0), (n_classes == 2, 0)))
        return -2 * weights @ log_softmax(scores, axis=1)[np.arange(N_ROWS), targets] + penalty

    assert rules.misfit() == pytest.approx(misfit(rules.points[rules.gives]))
    best = minimize(misfit, np.zeros(rules.gives.sum()))
    assert rules.misfit() == pytest.approx(best.fun, abs=0.01)
