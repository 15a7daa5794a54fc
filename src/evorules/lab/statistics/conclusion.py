"""A ranking in plain words, with what its data sets are too few to show."""

import math
from collections.abc import Iterable

from evorules.lab.statistics.ranking import Ranking
from evorules.lab.statistics.significance import critical_difference
from evorules.lab.wording import listing, p_text


def conclude(ranking: Ranking) -> list[str]:
    sets, models = ranking.scores.shape
    if models == 1:
        findings = ["With one model there is nothing to compare."]
    elif sets == 1:
        findings = [
            "One data set can't show which model is better in general, so ranks are not tested."
        ]
    else:
        findings = [_leader(ranking), *_tests(ranking), *_limits(ranking)]
    return findings + _failures(ranking)


def _leader(ranking: Ranking) -> str:
    ranks = ranking.mean_ranks
    leaders = ranks.index[ranks == ranks.iloc[0]]
    return (
        f"{listing(leaders)} {'has' if len(leaders) == 1 else 'share'} the best mean rank over "
        f"{len(ranking.scores)} data sets, {ranks.iloc[0]:.2f}."
    )


def _tests(ranking: Ranking) -> list[str]:
    friedman, pairs = ranking.friedman, ranking.pairs
    assert friedman is not None
    if math.isinf(friedman.f):
        test = f"every data set gives the same order, exact {p_text(friedman.p_value)}"
    else:
        test = f"F{friedman.degrees_of_freedom} = {friedman.f:.2f}, {p_text(friedman.p_value)}"
    if friedman.p_value >= ranking.alpha:
        findings = [
            f"The differences in rank could be chance (Friedman's test: {test}). "
            "That does not show that the models are equally good."
        ]
    else:
        apart = [pair for pair in pairs.itertuples() if ranking.differ(pair.first, pair.second)]
        findings = [
            f"The models differ at the {ranking.alpha:g} level (Friedman's test: {test}).",
            f"By Nemenyi's test, which needs a gap of {ranking.critical_difference:.2f} in "
            f"mean rank, {_wins((pair.first, pair.second) for pair in apart)}.",
        ]
    # Wilcoxon's test weighs the size of each difference, so it can favour either of a pair.
    decided = [
        (pair.first, pair.second) if pair.signed_rank_sum > 0 else (pair.second, pair.first)
        for pair in pairs.itertuples()
        if pair.holm_p < ranking.alpha
    ]
    return [*findings, f"By Wilcoxon's test with Holm's correction, {_wins(decided)}."]


def _wins(pairs: Iterable[tuple[str, str]]) -> str:
    beaten: dict[str, list[str]] = {}
    for winner, loser in pairs:
        beaten.setdefault(winner, []).append(loser)
    wins = [f"{winner} is better than {listing(losers)}" for winner, losers in beaten.items()]
    return "; ".join(wins) or "no two models can be told apart"


def _limits(ranking: Ranking) -> list[str]:
    sets, models = ranking.scores.shape
    alpha = ranking.alpha
    # The best cases: one model always first and one always last, and one that wins every time.
    needed = {
        "Nemenyi's": math.ceil((critical_difference(models, 1, alpha) / (models - 1)) ** 2),
        "Wilcoxon's": math.floor(math.log2(math.comb(models, 2) / alpha)) + 2,
    }
    return [
        f"{sets} data sets are too few for {test} test to separate any of {models} models, "
        f"whatever the scores. It needs at least {least}."
        for test, least in needed.items()
        if sets < least
    ]


def _failures(ranking: Ranking) -> list[str]:
    gaps = ranking.scores.isna()
    cells = [f"{model} on {name}" for model in gaps for name in gaps.index[gaps[model]]]
    return [f"There is no score for {listing(cells)}. That counts as last place."] if cells else []
