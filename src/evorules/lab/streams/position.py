"""How far a stream has been read, and whether a resumed one starts again or goes on."""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field

import pandas as pd

from evorules.data.attributes import as_category
from evorules.data.reading.messages import counted, notice

Batch = tuple[pd.DataFrame, pd.Series]
_OPENING_ROWS = 64


@dataclass
class Position:
    """In the present source. A source is known by its opening rows, as a pipe has no name."""

    n_rows: int = 0
    opening: list[int] = field(default_factory=list)

    def advance(self, X: pd.DataFrame, y: pd.Series) -> None:
        if len(self.opening) == self.n_rows < _OPENING_ROWS:
            self.opening += _fingerprints(X, y, _OPENING_ROWS - self.n_rows)
        self.n_rows += len(y)

    def recognises(self, batches: Iterator[Batch]) -> tuple[bool, list[Batch]]:
        """Whether a source opens as this one did, and the batches that it took to tell."""
        held: list[Batch] = []
        seen: list[int] = []
        while len(seen) < len(self.opening) and seen == self.opening[: len(seen)]:
            if (batch := next(batches, None)) is None:
                return False, held
            held.append(batch)
            seen += _fingerprints(*batch, len(self.opening) - len(seen))
        return bool(seen) and seen == self.opening, held

    def passed(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The rows after the first `n_rows`."""
        remaining = self.n_rows
        if remaining:
            notice(f"Passing over the {counted(remaining, 'row')} that the checkpoint has seen.")
        for X, y in batches:
            if len(y) > remaining:
                yield X.iloc[remaining:], y.iloc[remaining:]
            remaining = max(remaining - len(y), 0)


def _fingerprints(X: pd.DataFrame, y: pd.Series, count: int) -> list[int]:
    rows = zip(X.iloc[:count].to_numpy(object).tolist(), y.iloc[:count].tolist(), strict=True)
    # Whether a whole number is read as 3 or as 3.0 depends on the rows that arrive with it.
    return [zlib.crc32(ascii([*row, as_category(label, "")]).encode()) for row, label in rows]
