"""Dates as people write them. Those with a time zone become UTC."""

import warnings
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evorules.data.reading.arrays import matches

_TIME = r"((?:[T ]|, )\d\d?:\d\d.*)?$"
_YEAR_FIRST = rf"^(\d{{4}})[-/.](\d\d?)[-/.](\d\d?){_TIME}"
_YEAR_LAST = rf"^(\d\d?)[-/.](\d\d?)[-/.](\d{{4}}|\d\d){_TIME}"
_MONTH_ONLY = r"^(?:1[89]|20)\d\d-(?:0[1-9]|1[0-2])$"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_NAMED_MONTH = (
    rf"(?i)^(?:[a-z]{{3,9}},? )?(?:\d\d?[- /]{_MONTH}[- /](?:\d\d|\d{{4}})"
    rf"|{_MONTH} (?:\d\d?,? )?\d{{4}}){_TIME}"
)
_VERSION = r"^(\d\.\d+|\d+\.\d)\.\d\d$"
ANY_DATE = "|".join([_YEAR_FIRST, _YEAR_LAST, _MONTH_ONLY, _NAMED_MONTH])


class Dates:
    """Texts seen as dates. Null stands for missing."""

    def __init__(self, text: pa.Array) -> None:
        self._text = pc.if_else(matches(text, ANY_DATE) & ~matches(text, _VERSION), text, None)
        self._by_order: dict[str, np.ndarray] = {}

    @cached_property
    def readable(self) -> np.ndarray:
        return ~(np.isnat(self.values("dmy")) & np.isnat(self.values("mdy")))

    def order(self, with_dots: str) -> str | None:
        """Day first or month first, if the dates show which, or else if they have dots."""
        lead = np.isnat(self.values("mdy")).sum() - np.isnat(self.values("dmy")).sum()
        if lead:
            return "dmy" if lead > 0 else "mdy"
        return with_dots if matches(self._text, r"^\d\d?\.").any() else None

    @cached_property
    def in_doubt(self) -> np.ndarray:
        """Which, like 01/02/2024, are two different dates."""
        return self.readable & (self.values("dmy") != self.values("mdy"))

    def values(self, order: str) -> np.ndarray:
        """Datetimes, with NaT for the rest."""
        if not self._has_year_last:
            order = "dmy"
        if order not in self._by_order:
            self._by_order[order] = _parse(_year_first(self._text, order))
        return self._by_order[order]

    @cached_property
    def _has_year_last(self) -> bool:
        return bool(matches(self._text, _YEAR_LAST).any())


def _year_first(text: pa.Array, order: str) -> pa.Array:
    for pattern, replacement in (
        (_YEAR_LAST, r"\3-\2-\1\4" if order == "dmy" else r"\3-\1-\2\4"),
        # Two-digit years run from 1969 to 2068, as in POSIX.
        (r"^((?:69|[7-9]\d)-\d)", r"19\1"),
        (r"^(\d\d-\d)", r"20\1"),
    ):
        text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _parse(text: pa.Array) -> np.ndarray:
    moments = _to_datetime(text, "ISO8601")
    # pandas' flexible parser is slow and would swap a day and a month, so it gets only what has
    # words: a month's name, AM or PM.
    wordy = (
        np.isnat(moments) & matches(text, "[A-Za-z]{2}") & ~matches(text, r"^\d+-(1[3-9]|[2-9]\d)-")
    )
    if wordy.any():
        moments[wordy] = _to_datetime(text.filter(wordy), "mixed")
    return moments


def _to_datetime(text: pa.Array, format: str) -> np.ndarray:
    with warnings.catch_warnings(action="ignore"):  # About time zones that it does not know.
        moments = pd.to_datetime(text.to_pandas(), format=format, errors="coerce", utc=True)
    return moments.dt.tz_localize(None).to_numpy().astype("datetime64[us]")
