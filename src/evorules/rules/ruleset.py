"""A learned set of rules, as plain data that prints well."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd

from evorules.data.encoding import Encoding
from evorules.engine.conditions import Condition, fields_of
from evorules.engine.index import Index
from evorules.engine.matching import index_of, match_table
from evorules.engine.packing import pack
from evorules.rules.conditions import condition_text, quoted, ternary_text

_RULES_IN_A_REPR = 40


class Rule(NamedTuple):
    text: str
    condition: Condition
    outcome: Any
    statistics: dict[str, Any]

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, eq=False, repr=False)
class RuleSet:
    """Rules with their statistics. Index it for one rule, or slice it for fewer."""

    encoding: Encoding
    conditions: Sequence[Condition]
    outcomes: Sequence[Any]
    """Each rule's class or action."""
    statistics: Mapping[str, np.ndarray]
    """For each rule. `support` counts training rows; `precision` is the outcome's share."""
    preamble: str = ""
    """How the rules combine into a prediction, in words."""
    default: Any = None
    """The outcome where no rule matches."""
    shown: Sequence[str] = ()
    """The statistics to print with each rule, because predictions depend on them."""
    opposed: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))
    """For each rule, or for none: whether it has learned that its outcome is the wrong one."""

    def __len__(self) -> int:
        return len(self.conditions)

    def __iter__(self) -> Iterator[Rule]:
        return (self[number] for number in range(len(self)))

    def __getitem__(self, key: Any) -> Any:
        numbers = np.arange(len(self))[key]
        if numbers.ndim:
            return self.subset(numbers)
        statistics = {name: values[key].tolist() for name, values in self.statistics.items()}
        return Rule(self.rule_text(key), self.conditions[key], self.outcomes[key], statistics)

    def subset(self, numbers: np.ndarray) -> Self:
        return replace(
            self,
            conditions=[self.conditions[number] for number in numbers],
            outcomes=[self.outcomes[number] for number in numbers],
            statistics={name: values[numbers] for name, values in self.statistics.items()},
            opposed=self.opposed[numbers] if len(self.opposed) else self.opposed,
        )

    @cached_property
    def index(self) -> Index:
        return index_of(fields_of(self.encoding), pack(self.conditions, self.encoding))

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "index"}

    def matches(self, X: Any) -> np.ndarray:
        """Whether each rule matches each row: bool [row, rule]."""
        return match_table(self.index, self.encoding.encode(X))

    def if_text(self, number: int) -> str:
        return condition_text(self.conditions[number], self.encoding)

    def then_text(self, number: int) -> str:
        is_opposed = len(self.opposed) and self.opposed[number]
        return f"{'NOT ' if is_opposed else ''}{quoted(self.outcomes[number])}"

    def rule_text(self, number: int) -> str:
        return f"IF {self.if_text(number)} THEN {self.then_text(number)}"

    def remark(self, number: int) -> str:
        """The evidence for a rule."""
        parts = []
        if "support" in self.statistics:
            support = self.statistics["support"][number]
            parts.append(f"{support:,} row{'' if support == 1 else 's'}")
            if support and "precision" in self.statistics:
                share = _percentage(self.statistics["precision"][number])
                parts[0] += f", {share} {quoted(self.outcomes[number])}"
        values = (f"{name} {self.statistics[name][number]:.4g}" for name in self.shown)
        return "; ".join([*parts, ", ".join(values)]).strip("; ")

    def closing(self) -> str:
        return "" if self.default is None else f"ELSE {quoted(self.default)}"

    def to_text(self, max_rules: int | None = None) -> str:
        """A line for each rule, or for the leading `max_rules`."""
        count = len(self) if max_rules is None else min(max_rules, len(self))
        lines = [f"# {line}" for line in self.preamble.splitlines()]
        for number in range(count):
            remark = self.remark(number)
            lines.append(self.rule_text(number) + (f"  # {remark}" if remark else ""))
        if count < len(self):
            lines.append(f"# ... and {len(self) - count:,} more rules")
        return "\n".join(filter(None, [*lines, self.closing()]))

    def ternary(self) -> list[str]:
        """Each rule as `01##0#:1`, for tables whose columns have two values."""
        return [
            f"{ternary_text(condition, self.encoding)}:{outcome}"
            for condition, outcome in zip(self.conditions, self.outcomes, strict=True)
        ]

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame(
            {
                "rule": [self.rule_text(number) for number in range(len(self))],
                "outcome": list(self.outcomes),
                "n_conditions": np.array(list(map(len, self.conditions)), np.int64),
                **self.statistics,
            }
        )

    def __str__(self) -> str:
        return self.to_text()

    def __repr__(self) -> str:
        return self.to_text(_RULES_IN_A_REPR)

    def _repr_html_(self) -> str:
        shown = self[:_RULES_IN_A_REPR]
        cells = [(shown.if_text(n), shown.then_text(n), shown.remark(n)) for n in range(len(shown))]
        table = pd.DataFrame(cells, range(1, len(cells) + 1), ["IF", "THEN", "Evidence"])
        style = table.style.format(escape="html").set_properties(**{"text-align": "left"})
        more = f"... and {len(self) - len(shown):,} more rules. " if len(shown) < len(self) else ""
        return (
            f"<p>{escape(self.preamble)}</p>{style.to_html()}<p>{more}{escape(self.closing())}</p>"
        )


def _percentage(share: float) -> str:
    """Rounded, but 0% and 100% only when that is exact."""
    return f"{min(max(share, 0.01), 0.99) if 0 < share < 1 else share:.0%}"
