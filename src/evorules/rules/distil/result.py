"""From fitted rules to whole points at each size, and the choice among the sizes."""

from functools import partial
from typing import NamedTuple

import numpy as np

from evorules.data.encoding import Encoding
from evorules.rules.distil.covers import rows_of
from evorules.rules.distil.distiller import Distiller
from evorules.rules.distil.drafts import conditions_of
from evorules.rules.distil.tasks import Task
from evorules.rules.sizes import Size, Sizes

# Beyond this many rules, sizes are kept in steps of 5%.
_EVERY_SIZE_UP_TO, _STEP = 100, 0.95
# The surplus that noise often reaches, and the deficit that each unit beyond it pays for.
_CHANCE_SURPLUS, _CREDIT = 1.5, 5
# A description is short if it takes at most this many nats for each row.
_SHORT = 0.12


class _Fit(NamedTuple):
    names: np.ndarray
    size: Size
    nats: float
    surplus: float


def sizes_of(distiller: Distiller, task: Task, encoding: Encoding) -> Sizes:
    """Record the rules as they shrink to none. Those that last longest are put first."""
    fits: list[_Fit] = []
    ranks: dict[int, int] = {}
    n_rows = len(task.labels)
    for rules in distiller.shrinking():
        if not fits:
            largest = rules.clone()
        ranks |= dict.fromkeys(rules.names.tolist(), rules.n_rules)
        if not fits or rules.n_rules <= max(_EVERY_SIZE_UP_TO, _STEP * fits[-1].size.n_rules):
            points = task.whole_points(rules.points)
            misses = rules.loss.total(partial(task.misses, points, rules.covers))
            size = Size(points, 1 - misses / n_rows)
            surplus = distiller.surplus(rules, is_exact=size.score == 1)
            fits.append(_Fit(rules.names, size, rules.drafts.costs.sum(), surplus))

    def ranking(names: np.ndarray) -> np.ndarray:
        return np.argsort([ranks[name] for name in names.tolist()])

    order = ranking(largest.names)
    covered = (rows[rows < n_rows] for rows in map(rows_of, largest.covers[order]))
    support, evidence = zip(*((len(rows), task.evidence(rows)) for rows in covered), strict=True)
    return Sizes(
        conditions_of(largest.drafts.take(order[1:]), encoding),
        np.array(support),
        np.array(evidence, np.float64),
        task.exponent,
        [Size(fit.size.points[ranking(fit.names)], fit.size.score) for fit in reversed(fits)],
    ).up_to(_best_size(fits, n_rows))


def _best_size(fits: list[_Fit], n_rows: int) -> int:
    # A short description that gets every row right cannot be luck, and needs nothing more.
    if exact := [fit for fit in fits if fit.size.score == 1 and fit.nats <= _SHORT * n_rows]:
        return min(fit.size.n_rules for fit in exact)
    # Where some rules are beyond doubt, weaker ones are likely to help too. In noise none are.
    credit = _CREDIT * (max(fit.surplus for fit in fits) - _CHANCE_SURPLUS)
    return max((fit.size.n_rules for fit in fits if fit.surplus + credit > 0), default=0)
