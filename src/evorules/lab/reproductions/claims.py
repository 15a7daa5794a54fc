"""A publication's claims, and the rules that turn measurements into verdicts."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evorules.errors import InputError
from evorules.lab.jobs.journal import Outcome, Series
from evorules.lab.jobs.runner import Runner
from evorules.lab.statistics.significance import Interval
from evorules.lab.versions import version_note, versions
from evorules.lab.wording import listing
from evorules.report.document import Document, Section
from evorules.report.table import Table
from evorules.store.output import write_json

REPRODUCED, NOT_REPRODUCED, EXPLAINED = "reproduced", "not reproduced", "explained by the control"
QUICK_NOTE = "This is the quick form, which only shows that the experiment runs. Trust no verdict."


@dataclass(frozen=True)
class Claim:
    claim: str
    measured: str
    verdict: str


def verdict_if(holds: Any) -> str:
    return REPRODUCED if holds else NOT_REPRODUCED


def gain_verdict(gain: Interval, over_control: Interval) -> str:
    """A gain must be above zero. It is the control's if that gives half, or perhaps all of it."""
    if gain.low <= 0:
        return NOT_REPRODUCED
    return EXPLAINED if over_control.low <= 0 or over_control.mean <= gain.mean / 2 else REPRODUCED


def points_text(interval: Interval) -> str:
    """A difference in accuracy, in percentage points."""
    mean, low, high = (100 * value for value in (interval.mean, interval.low, interval.high))
    return f"{mean:+z.2f} [{low:+z.2f}, {high:+z.2f}]".replace("-", "−")


def complete_outcomes(runner: Runner, series: Series) -> list[Outcome]:
    """A verdict must not rest on the runs that happened to succeed."""
    outcomes = runner.outcomes(series)
    if errors := [outcome["error"] for outcome in outcomes if "error" in outcome]:
        raise InputError(
            f"{len(errors)} fits on {series.data} failed, so there is no verdict. The first: "
            f"{errors[0]} To run them again, add --retry-failed."
        )
    return outcomes


@dataclass(frozen=True)
class Reproduction:
    """The claims, notes on how to read them, and the evidence."""

    title: str
    claims: Sequence[Claim]
    notes: Sequence[str]
    evidence: Sequence[Section]

    @property
    def report(self) -> Document:
        counts = Counter(claim.verdict for claim in self.claims)
        tally = listing(f"{count} {verdict}" for verdict, count in counts.most_common())
        rows = [(claim.claim, claim.measured, claim.verdict) for claim in self.claims]
        caption = "Each claim, what was measured with its 95% interval, and the verdict."
        table = Table("claims", caption, ["Claim", "Measured", "Verdict"], rows, 3, leading=True)
        sections = [
            Section("Claims", [table]),
            *self.evidence,
            Section("Software", [version_note()]),
        ]
        return Document(self.title, [f"Verdicts: {tally}.", *self.notes], sections)

    def to_dict(self) -> dict[str, Any]:
        return {"claims": [vars(claim) for claim in self.claims], "notes": list(self.notes)}

    def write(self, folder: Path) -> None:
        write_json(self.to_dict() | {"versions": versions()}, folder / "claims.json")
        self.report.write(folder)

    def __str__(self) -> str:
        return str(self.report)
