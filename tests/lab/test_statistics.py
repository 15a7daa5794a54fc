import json
import math

import numpy as np
import pandas as pd
import pytest
import scikit_posthocs
from scipy import stats

from evorules import InputError
from evorules.lab import compare_scores, hoeffding_runs
from evorules.lab.statistics.significance import (
    critical_difference,
    friedman_test,
    holm,
    iman_davenport,
    mean_interval,
)
from evorules.report.comparison_plots import tied_groups


def test_values_for_the_slides_four_variants_on_eleven_sets():
    assert critical_difference(4, 11) == pytest.approx(1.4142, abs=5e-5)
    assert critical_difference(4, 11) / math.sqrt(20 / 66) == pytest.approx(2.569, abs=5e-4)
    assert friedman_test(np.tile([1, 2, 3, 4], (11, 1))).critical_f == pytest.approx(2.922, 2e-4)


def test_values_for_four_models_on_fourteen_sets():
    # Mean ranks 3.143, 2, 2.893 and 1.964 need 28 rows if no row has ties, which doubles χ².
    rng = np.random.default_rng(0)
    ranks = np.tile([1, 2, 3, 4], (28, 1))
    wanted = np.array([88, 56, 81, 55])
    while (distance := abs(ranks.sum(axis=0) - wanted).sum()) > 0:
        trial = ranks.copy()
        rng.shuffle(trial[rng.integers(28)])
        ranks = trial if abs(trial.sum(axis=0) - wanted).sum() <= distance else ranks
    chi_square = friedman_test(ranks).chi_square / 2
    assert chi_square == pytest.approx(9.28, abs=0.005)
    assert iman_davenport(chi_square, 4, 14) == pytest.approx(3.69, abs=0.01)
    assert critical_difference(4, 14) == pytest.approx(1.25, abs=0.005)


@pytest.mark.parametrize("seed", range(8))
def test_random_tables_agree_with_scipy_and_scikit_posthocs(seed):
    rng = np.random.default_rng(seed)
    table = rng.random((rng.integers(14, 25), rng.integers(3, 6)))
    table = pd.DataFrame(table.round(1) if seed % 2 else table).rename(columns=str)
    found = compare_scores(table)
    friedman = stats.friedmanchisquare(*table.T.to_numpy())
    assert found.friedman.chi_square == pytest.approx(friedman.statistic)
    assert found.friedman.chi_square_p_value == pytest.approx(friedman.pvalue)
    # Iman and Davenport's F is that of a two-way analysis of variance on the ranks.
    ranks = found.ranks - found.ranks.mean().mean()
    between, within = len(ranks) * (ranks.mean() ** 2).sum(), ((ranks - ranks.mean()) ** 2).sum()
    assert found.friedman.f == pytest.approx((len(ranks) - 1) * between / within.sum())
    nemenyi = scikit_posthocs.posthoc_nemenyi_friedman(table)
    wilcoxon = scikit_posthocs.posthoc_wilcoxon(table.melt(), "value", "variable", p_adjust="holm")
    for pair in found.pairs.itertuples():
        assert pair.nemenyi_p == pytest.approx(nemenyi.loc[pair.first, pair.second])
        assert pair.holm_p == pytest.approx(wilcoxon.loc[pair.first, pair.second])


def test_unanimous_ranks_get_their_exact_chance():
    two = compare_scores(pd.DataFrame({"a": [2, 2], "b": [1, 1]}))
    assert (two.friedman.f, two.friedman.p_value) == (math.inf, pytest.approx(0.5))
    assert "too few for Wilcoxon's test" in str(two) and "at least 6" in str(two)
    many = compare_scores(pd.DataFrame({"a": [2] * 6, "b": [1] * 6}), higher_is_better=False)
    assert many.friedman.p_value == pytest.approx(1 / 32)
    assert many.differ("a", "b") and "b is better than a" in str(many)
    assert "too few" not in str(many)


def test_equal_scores_and_single_rows_conclude_nothing():
    equal = compare_scores(pd.DataFrame(np.ones((5, 3))))
    assert equal.friedman.p_value == 1 and (equal.pairs["holm_p"] == 1).all()
    assert "One data set can't show" in str(compare_scores(pd.DataFrame([[1, 2]])))
    assert "nothing to compare" in str(compare_scores(pd.DataFrame([[1], [2]])))


def test_a_missing_score_loses_to_any_other():
    found = compare_scores(pd.DataFrame({"a": [9, None, None], "b": [1, -5, None]}))
    assert found.ranks["a"].tolist() == [1, 2, 1.5]
    assert found.pairs[["wins", "ties", "losses"]].to_numpy().tolist() == [[1, 1, 1]]


def test_many_models_are_corrected_for_all_their_pairs():
    found = compare_scores(pd.DataFrame(np.random.default_rng(0).random((20, 16)) + np.arange(16)))
    assert len(found.pairs) == 15
    assert found.pairs["holm_p"].min() == pytest.approx(120 * found.pairs["wilcoxon_p"].min())


def test_small_formulas():
    assert hoeffding_runs(0.15, 0.10) == 67
    assert holm([0.04, 0.01, 0.03]) == pytest.approx([0.06, 0.03, 0.06])
    values = [1, 2, 4, 8]
    found, reference = mean_interval(values), stats.ttest_1samp(values, 0)
    assert (found.low, found.high) == pytest.approx(reference.confidence_interval())
    assert found.p_value == pytest.approx(reference.pvalue)
    wider = mean_interval(values, overlap=0.75)
    assert wider.high - wider.mean == pytest.approx(2 * (found.high - found.mean))
    assert tied_groups(np.array([1, 1.5, 2.2, 2.4, 5]), 1.0) == [(0, 1), (1, 3)]
    with pytest.raises(InputError, match="must be numbers"):
        compare_scores(pd.DataFrame({"name": ["x"], "a": [1]}))


def test_rank_reads_a_table_of_scores(cli, tmp_path):
    (tmp_path / "scores.csv").write_text("set,a,b\nx,0.1,0.2\ny,0.3,0.4\n")
    figures = json.loads(cli("rank", tmp_path / "scores.csv", "--lower-is-better", "--json").out)
    assert figures["mean_ranks"] == {"a": 1, "b": 2}
    assert "Mean rank" in cli("rank", tmp_path / "scores.csv").out
