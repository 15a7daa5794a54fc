"""From fitted rules to whole points, at each size."""

from collections.abc import Iterable

import numpy as np

from evorules.data.encoding import Encoding
from evorules.rules.distil.covers import rows_of
from evorules.rules.distil.drafts import conditions_of
from evorules.rules.distil.ensemble import Ensemble
from evorules.rules.distil.tasks import Task
from evorules.rules.sizes import Size, Sizes

# Beyond this many rules, sizes are kept in steps of 5%.
_EVERY_SIZE_UP_TO = 100


def sizes_of(shrinking: Iterable[Ensemble], task: Task, encoding: Encoding) -> Sizes:
    """Record an ensemble as it loses its rules. Those that last longest are put first."""
    fits: list[tuple[np.ndarray, np.ndarray, float]] = []
    lifetimes: dict[int, int] = {}
    for rules in shrinking:
        if not fits:
            largest = rules.clone()
        lifetimes |= dict.fromkeys(rules.names.tolist(), -rules.n_rules)
        if not fits or rules.n_rules <= max(_EVERY_SIZE_UP_TO, 0.95 * len(fits[-1][0])):
            points = task.whole_points(rules.points)
            fits.append((rules.names, points, task.score(rules.covers, points)))

    def ranking(names: np.ndarray) -> np.ndarray:
        return np.argsort([-lifetimes[name] for name in names.tolist()])

    order = ranking(largest.names)
    covered = (rows_of(cover) for cover in largest.covers[order])
    support, evidence = zip(*((len(rows), task.evidence(rows)) for rows in covered), strict=True)
    return Sizes(
        conditions_of(largest.drafts.take(order[1:]), encoding),
        np.array(support),
        np.array(evidence, np.float64),
        task.exponent,
        [Size(points[ranking(names)], score) for names, points, score in reversed(fits)],
    )
