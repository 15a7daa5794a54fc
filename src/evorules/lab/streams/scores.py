"""The running score of a stream, beside that of repeating the last value."""

from dataclasses import asdict, dataclass, field
from typing import Any, NamedTuple, Self

import numpy as np

from evorules.data.attributes import Category
from evorules.errors import InputError
from evorules.parameters import flag, real, whole

_MOST_SPANS = 256
_LONGEST_INTERVAL = 100_000


class RunningScore(NamedTuple):
    """Pairs of the model's score and the baseline's."""

    n_scored: int
    overall: tuple[float, float]
    recent: tuple[float, float]  # since the last report


@dataclass
class StreamScores:
    """Accuracy or mean absolute error. Its history takes the same space however long it runs."""

    is_regression: bool
    last_value: Category | None = None
    n_scored: int = 0
    span: int = 1
    # The sums of the model's and of the baseline's scores, at the end of each span, and now.
    history: list[list[float]] = field(default_factory=list)
    sums: list[float] = field(default_factory=lambda: [0.0, 0.0])
    reported: list[float] = field(default_factory=lambda: [0, 0.0, 0.0])

    @property
    def metric(self) -> str:
        return "mean_absolute_error" if self.is_regression else "accuracy"

    @property
    def overall(self) -> tuple[float | None, float | None]:
        model, baseline = (total / self.n_scored if self.n_scored else None for total in self.sums)
        return model, baseline

    def add(
        self, predicted: np.ndarray, actual: np.ndarray, every: int | None
    ) -> list[RunningScore]:
        """Score some rows. Returns a report for each multiple of `every` that they reach."""
        guesses = np.stack([predicted, np.roll(actual, 1)], axis=1, dtype=actual.dtype)
        guesses[0, 1] = actual[0] if self.last_value is None else self.last_value
        truths = actual[:, None]
        scores = np.abs(guesses - truths) if self.is_regression else guesses == truths
        # Summed from the old totals on, so that no figure depends on how the rows were batched.
        sums = np.cumsum(np.vstack([self.sums, scores]), axis=0)
        start, self.n_scored = self.n_scored, self.n_scored + len(actual)
        self.sums, self.last_value = sums[-1].tolist(), actual[-1:].tolist()[0]
        while self.n_scored // self.span > _MOST_SPANS:
            self.history, self.span = self.history[1::2], 2 * self.span
        self.history += sums[self.span - start % self.span :: self.span].tolist()

        reports, count = [], start
        while (count := _next_report(count, every)) <= self.n_scored:
            now = np.append(count, sums[count - start])
            change = now - self.reported
            overall, recent = (tuple((each[1:] / each[0]).tolist()) for each in (now, change))
            reports.append(RunningScore(count, overall, recent))
            self.reported = now.tolist()
        return reports

    def over_time(self, n_spans: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Counts of rows, and [count, model or baseline] overall and in the last `n_spans`."""
        sums = np.array([[0.0, 0.0], *self.history, self.sums])
        counts = np.append(np.arange(len(sums) - 1) * self.span, self.n_scored)
        ends = np.flatnonzero(np.diff(counts)) + 1
        starts = np.maximum(ends - n_spans, 0)
        moving = (sums[ends] - sums[starts]) / (counts[ends] - counts[starts])[:, None]
        return counts[ends], sums[ends] / counts[ends, None], moving

    def to_data(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_data(cls, data: dict[str, Any]) -> Self:
        scores = cls(**data)
        flag("is_regression", scores.is_regression)
        n_spans = whole("n_scored", scores.n_scored) // whole("span", scores.span, 1)
        real("reported", scores.reported[0], 0, scores.n_scored)
        totals = np.array([*scores.history, scores.sums, scores.reported[1:]], np.float64)
        if totals.shape != (n_spans + 2, 2) or not isinstance(scores.last_value, Category | None):
            raise InputError("Its scores do not agree with its count of rows.")
        return scores


def _next_report(count: int, every: int | None) -> int:
    """By default reports thin out: 10, 20, ... 100, 200, ... 1,000, 2,000 and so on."""
    interval = every or min(10 ** max(len(str(count)) - 1, 1), _LONGEST_INTERVAL)
    return (count // interval + 1) * interval
