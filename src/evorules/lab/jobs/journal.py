"""Finished jobs on disk. SQLite makes each write whole, each job unique and each run exclusive."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evorules.errors import InputError
from evorules.lab.fingerprint import fingerprint
from evorules.lab.versions import learning_code

Outcome = dict[str, Any]

# The lock is held until the connection closes, and the system frees it if the process dies.
_OPEN = """
PRAGMA locking_mode = EXCLUSIVE;
PRAGMA journal_mode = WAL;
PRAGMA synchronous = NORMAL;
BEGIN EXCLUSIVE;
CREATE TABLE IF NOT EXISTS jobs (
    series TEXT, job INTEGER, failed INTEGER, outcome TEXT, PRIMARY KEY (series, job)
) WITHOUT ROWID;
COMMIT;
"""


@dataclass(frozen=True)
class Series:
    """`count` like jobs: `function(data, 0)`, `function(data, 1)` and so on.

    `data` names a shared data set, and `key` is a fingerprint of all that decides the outcomes.
    """

    key: str
    count: int
    data: str
    function: Callable[[Any, int], Outcome]

    @classmethod
    def of(
        cls, inputs: Any, count: int, data: str, function: Callable[[Any, int], Outcome]
    ) -> "Series":
        """A series whose outcomes follow from `inputs` and the installed code."""
        return cls(fingerprint(inputs, learning_code()), count, data, function)


Job = tuple[Series, int]


class Journal:
    """Outcomes by the fingerprint of their series and their number within it."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def record(self, outcomes: Iterable[tuple[str, int, Outcome]]) -> None:
        rows = (
            (series, job, "error" in outcome, json.dumps(outcome))
            for series, job, outcome in outcomes
        )
        with self._connection:
            self._connection.executemany("INSERT INTO jobs VALUES (?, ?, ?, ?)", rows)

    def outcomes(self, series: str, count: int) -> Iterator[tuple[int, Outcome]]:
        """Those of a series' first `count` jobs that are done, in order."""
        query = "SELECT job, outcome FROM jobs WHERE series = ? AND job < ? ORDER BY job"
        for job, outcome in self._connection.execute(query, (series, count)):
            yield job, json.loads(outcome)

    def missing(self, series: str, count: int) -> Iterator[int]:
        query = "SELECT 1 FROM jobs WHERE series = ? AND job = ?"
        for job in range(count):
            if self._connection.execute(query, (series, job)).fetchone() is None:
                yield job

    def count_done(self, series: str, count: int) -> int:
        query = "SELECT count(*) FROM jobs WHERE series = ? AND job < ?"
        return self._connection.execute(query, (series, count)).fetchone()[0]

    def forget(self, series: str) -> None:
        with self._connection:
            self._connection.execute("DELETE FROM jobs WHERE series = ?", (series,))

    def forget_failures(self) -> None:
        with self._connection:
            self._connection.execute("DELETE FROM jobs WHERE failed")

    def __len__(self) -> int:
        return self._connection.execute("SELECT count(*) FROM jobs").fetchone()[0]


@contextmanager
def open_journal(folder: Path) -> Iterator[Journal]:
    """The folder's journal, which no other run can open meanwhile."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / "journal.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=0.5)) as connection:
            connection.executescript(_OPEN)
            yield Journal(connection)
    except sqlite3.DatabaseError as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise InputError(
                f"Another run is using {folder}. Wait for it, or choose another output folder."
            ) from error
        raise InputError(f"Can't keep results in {path}: {error}.") from error
