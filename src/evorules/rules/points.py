"""Rules that add points. Points are whole multiples of a printed unit, so sums are exact."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.engine.index import Index, Matches, list_matches, match, new_matches
from evorules.jit import kernel
from evorules.rules.conditions import quoted
from evorules.rules.ruleset import RuleSet


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PointRules(RuleSet):
    """Each matching rule adds its points to those at the start."""

    outputs: tuple[Any, ...]
    """The classes, or the name of a numeric target."""
    is_numeric: bool
    start: np.ndarray  # [output], in units
    points: np.ndarray  # [rule, output], in units
    exponent: int
    """The unit is 10 to this power."""
    n_rows: int
    """Of training."""

    def subset(self, numbers: np.ndarray) -> Self:
        subset = super().subset(numbers)
        object.__setattr__(subset, "points", self.points[numbers])
        return subset

    def totals(self, codes: np.ndarray) -> np.ndarray:
        """[row, output], in units."""
        totals = np.empty((len(codes), len(self.outputs)), np.int64)
        _add_up(self.index, new_matches(self.index), codes, self.start, self.points, totals)
        return totals

    def amounts(self, units: Any) -> Any:
        """Units as the floats nearest to their decimal values."""
        return units / 10.0**-self.exponent if self.exponent < 0 else units * 10.0**self.exponent

    def amount_text(self, units: int, sign: str = "+") -> str:
        style = "f" if abs(self.exponent) <= 9 else "e"
        return f"{Decimal(int(units)).scaleb(self.exponent):{sign}{style}}"

    def points_text(self, points: np.ndarray) -> str:
        """Such as `setosa +2.1, virginica -0.4`."""
        given = sorted(np.flatnonzero(points).tolist(), key=lambda output: -points[output]) or [0]
        return ", ".join(f"{quoted(self.outputs[k])} {self.amount_text(points[k])}" for k in given)

    def then_text(self, number: int) -> str:
        return self.points_text(self.points[number])

    def remark(self, number: int) -> str:
        if not self.is_numeric:
            return super().remark(number)
        return f"{super().remark(number)}, mean {self.statistics['mean'][number]:.4g}"

    def closing(self) -> str:
        return f"ALWAYS {self.points_text(self.start)}"

    def to_frame(self) -> pd.DataFrame:
        """As for any rules, with the points: in `points`, or in `points_<class>` for each class."""
        names = ["points"] if self.is_numeric else [f"points_{label}" for label in self.outputs]
        points = pd.DataFrame(self.amounts(self.points), columns=names)
        return pd.concat([super().to_frame(), points], axis=1)


@kernel
def _add_up(
    index: Index,
    matches: Matches,
    codes: np.ndarray,
    start: np.ndarray,
    points: np.ndarray,
    totals: np.ndarray,
) -> None:
    for row in range(len(codes)):
        match(index, len(index.alive), codes[row], matches)
        for output in range(len(start)):
            totals[row, output] = start[output]
        for rule in list_matches(matches, len(index.alive), index.alive):
            for output in range(len(start)):
                totals[row, output] += points[rule, output]
