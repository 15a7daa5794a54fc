"""Why each row got its prediction: the rules that fired, what each added, and the total."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from evorules.rules.conditions import quoted
from evorules.rules.ruleset import RuleSet

_ROWS_IN_A_REPR = 5
_RULES_IN_A_REPR = 30


class Contributions(NamedTuple):
    """An entry for each rule that fired on each row, in order of row."""

    rows: np.ndarray
    rules: np.ndarray
    added: np.ndarray  # [entry, output]
    start: np.ndarray  # [row, output]: what no rule accounts for
    totals: np.ndarray  # [row, output]


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """Print it, or take `to_frame()`, `totals` and `predictions`."""

    rules: RuleSet
    outputs: Sequence[Any]
    """The classes, or the name of a numeric target."""
    row_names: pd.Index
    contributions: Contributions
    predictions: np.ndarray
    probabilities: np.ndarray | None
    """Of each row's predicted class."""
    style: str
    """The format of an amount."""

    def __len__(self) -> int:
        return len(self.predictions)

    @property
    def totals(self) -> pd.DataFrame:
        return pd.DataFrame(self.contributions.totals, self.row_names, list(self.outputs))

    def to_frame(self) -> pd.DataFrame:
        """Each row's start, as rule 0, and its rules, numbered from 1. They sum to its totals."""
        rows, rules, added, start, _ = self.contributions
        rows = np.append(np.arange(len(self)), rows)
        numbers = np.append(np.zeros(len(self), np.int64), rules + 1)
        fired, places = np.unique(numbers, return_inverse=True)
        texts = [self.rules.rule_text(n - 1) if n else "start" for n in fired.tolist()]
        names = {"row": self.row_names[rows].to_flat_index(), "number": numbers}
        frame = pd.DataFrame(names | {"rule": np.array(texts, object)[places]})
        amounts = pd.DataFrame(np.concatenate([start, added]), columns=list(self.outputs))
        frame = pd.concat([frame, amounts.add_prefix("added_")], axis=1)
        return frame.take(np.argsort(rows, kind="stable")).reset_index(drop=True)

    def records(self) -> Iterator[dict[str, Any]]:
        """Each row as plain data."""
        _, rules, added, start, totals = self.contributions
        labels = list(map(str, self.outputs))
        for row, prediction in enumerate(self.predictions.tolist()):
            fired = [
                {
                    "number": int(rules[entry]) + 1,
                    "if": self.rules.if_text(rules[entry]),
                    "added": {labels[k]: added[entry, k].item() for k in added[entry].nonzero()[0]},
                }
                for entry in self._entries(row)
            ]
            yield {
                "row": self.row_names[row : row + 1].tolist()[0],
                "prediction": prediction,
                "probability": None if self.probabilities is None else self.probabilities[row],
                "start": dict(zip(labels, start[row].tolist(), strict=True)),
                "rules": fired,
                "totals": dict(zip(labels, totals[row].tolist(), strict=True)),
            }

    def row_text(self, row: int, max_rules: int | None = None) -> str:
        lines = self._lines(row, max_rules)
        name_width, amount_width = (max(len(line[part]) for line in lines) for part in (0, 1))
        body = (f"  {name:{name_width}}  {a:{amount_width}}  {why}" for name, a, why in lines)
        return "\n".join([self._heading(row), *map(str.rstrip, body)])

    def _entries(self, row: int) -> range:
        return range(*self.contributions.rows.searchsorted([row, row + 1]))

    def _heading(self, row: int) -> str:
        heading, prediction = f"Row {quoted(self.row_names[row])}: ", self.predictions[row]
        if self.probabilities is None:
            return f"{heading}{quoted(self.outputs[0])} = {prediction:{self.style}}"
        return f"{heading}{quoted(prediction)}, with probability {self.probabilities[row]:.3f}"

    def _lines(self, row: int, max_rules: int | None) -> list[tuple[str, str, str]]:
        _, rules, added, start, totals = self.contributions
        entries = np.array(self._entries(row), np.int64)
        rest = entries[:0]
        if max_rules is not None and len(entries) > max_rules:
            by_size = entries[np.argsort(-np.abs(added[entries]).sum(axis=1), kind="stable")]
            entries, rest = np.split(by_size, [max_rules])
        lines = [("start", self._amounts(start[row]), "")]
        for number, amounts in zip(rules[entries].tolist(), added[entries], strict=True):
            why = f"IF {self.rules.if_text(number)}"
            lines.append((f"rule {number + 1}", self._amounts(amounts), why))
        if len(rest):
            lines.append((f"{len(rest):,} more", self._amounts(added[rest].sum(axis=0)), ""))
        return [*lines, ("total", self._amounts(totals[row], of_all=True), "")]

    def _amounts(self, amounts: np.ndarray, of_all: bool = False) -> str:
        """Highest first."""
        order = np.argsort(-amounts, kind="stable").tolist()
        texts = {output: format(amounts[output], f"+z{self.style}") for output in order}
        named = (
            f"{quoted(self.outputs[k])} {texts[k]}" for k in order if of_all or float(texts[k])
        )
        return ", ".join(named) or "0"

    def __str__(self) -> str:
        return "\n\n".join(map(self.row_text, range(len(self))))

    def _shown(self) -> tuple[range, str]:
        more = len(self) - _ROWS_IN_A_REPR
        return range(len(self))[:_ROWS_IN_A_REPR], f"... and {more:,} more rows" * (more > 0)

    def __repr__(self) -> str:
        rows, more = self._shown()
        return "\n\n".join([*(self.row_text(row, _RULES_IN_A_REPR) for row in rows), more]).rstrip()

    def _repr_html_(self) -> str:
        return f"<pre>{escape(repr(self))}</pre>"
