"""What distillation leaves: rules in order of importance, and their points at each smaller size."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np

from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition
from evorules.engine.snapshot import conditions_from_data, conditions_to_data
from evorules.errors import InputError
from evorules.limits import check_limit
from evorules.parameters import real, whole
from evorules.rules.conditions import quoted
from evorules.rules.points import PointRules

# Sums of points stay exact as floats, and in SQL.
MAX_UNITS = 2**52
MAX_EXPONENT = 280
_MAX_POINTS = 2**27

_ADDING = "Add up the points of each class over the rules that hold. The highest total wins"
_SOFTMAX = "Each class's probability is in proportion to e to the power of its total."
_SUMMING = "Add up the amounts of the rules that hold. The total is the prediction."


class Size(NamedTuple):
    points: np.ndarray  # [the start and then each rule, output], in units
    score: float  # accuracy or R², on the training rows

    @property
    def n_rules(self) -> int:
        return len(self.points) - 1


@dataclass(frozen=True, eq=False)
class Sizes:
    """The model of each size uses that many of the leading conditions."""

    conditions: Sequence[Condition]
    support: np.ndarray  # [the start and then each rule]
    evidence: np.ndarray  # [the same, output]: rows of each class, or the total of the target
    exponent: int
    sizes: Sequence[Size]  # from no rules upwards

    def up_to(self, n_rules: int) -> Self:
        sizes = [size for size in self.sizes if size.n_rules <= n_rules]
        count = sizes[-1].n_rules
        return replace(
            self,
            conditions=self.conditions[:count],
            support=self.support[: count + 1],
            evidence=self.evidence[: count + 1],
            sizes=sizes,
        )

    def rules(self, encoding: Encoding, outputs: Sequence[Any], is_numeric: bool) -> PointRules:
        """The largest model."""
        start, points = self.sizes[-1].points[0], self.sizes[-1].points[1:]
        # A rule speaks of the class that it most favours, or else of the one that it most opposes.
        opposed = (points.max(axis=1) <= 0) & (not is_numeric)
        leading = np.where(opposed, points.argmin(axis=1), points.argmax(axis=1))
        support = self.support[1:]
        shares = self.evidence[1:][np.arange(len(points)), leading] / np.maximum(support, 1)
        order = ", ".join(map(quoted, outputs))
        rules = PointRules(
            encoding,
            self.conditions,
            [outputs[output] for output in leading.tolist()],
            {"support": support, "mean" if is_numeric else "precision": shares},
            _SUMMING if is_numeric else f"{_ADDING}; of equals, the first of: {order}.\n{_SOFTMAX}",
            opposed=opposed,
            outputs=tuple(outputs),
            is_numeric=is_numeric,
            start=start.copy(),
            points=points,
            exponent=self.exponent,
            n_rows=int(self.support[0]),
        )
        return rules.subset(np.flatnonzero(points.any(axis=1)))

    def to_data(self) -> dict[str, Any]:
        return {
            "conditions": conditions_to_data(self.conditions),
            "support": self.support.tolist(),
            "evidence": self.evidence.tolist(),
            "exponent": self.exponent,
            "sizes": [
                {
                    "n_rules": size.n_rules,
                    "score": size.score,
                    # Most rules give points to few classes.
                    "places": np.flatnonzero(size.points).tolist(),
                    "points": size.points[size.points != 0].tolist(),
                }
                for size in self.sizes
            ],
        }

    @classmethod
    def from_data(cls, data: dict[str, Any], encoding: Encoding, n_outputs: int) -> Self:
        check_limit("rules", len(data["conditions"]))
        conditions = conditions_from_data(data["conditions"], encoding)
        support = np.array([whole("support", count) for count in data["support"]], np.int64)
        evidence = np.array(data["evidence"], np.float64)
        counts = [whole("n_rules", size["n_rules"]) for size in data["sizes"]]
        if not (
            evidence.shape == (len(support), n_outputs)
            and counts == sorted({0, *counts})
            and counts[-1] == len(conditions) == len(support) - 1
            and sum(counts) * n_outputs <= _MAX_POINTS
        ):
            raise InputError("The model's sizes do not agree with its rules.")
        exponent = whole("exponent", data["exponent"], -MAX_EXPONENT, MAX_EXPONENT)
        sizes = [_size_from_data(size, n_outputs) for size in data["sizes"]]
        return cls(conditions, support, evidence, exponent, sizes)


def _size_from_data(data: dict[str, Any], n_outputs: int) -> Size:
    points = np.zeros((int(data["n_rules"]) + 1, n_outputs), np.int64)
    for place, units in zip(data["places"], data["points"], strict=True):
        place = whole("A place of points", place, 0, points.size - 1)
        points.flat[place] = whole("points", units, -MAX_UNITS, MAX_UNITS)
    if np.abs(points).sum(axis=0, dtype=np.float64).max() > 2 * MAX_UNITS:
        raise InputError("The model's points are too large to add up exactly.")
    return Size(points, real("score", data["score"]))
