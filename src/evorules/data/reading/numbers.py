"""Numbers as people write them: 1,234.5 and 1.234,5, (12), $3, 40%, 7 kg, 18:30, 6:30 PM."""

import re
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from evorules.data.reading.arrays import HEAD, as_mask, matches

# In lower case. These are missing among numbers or dates, and may be categories elsewhere.
NO_NUMBER = frozenset(
    {"", "?", "-", "--", ".", "–", "—"}
    | {"na", "n/a", "n.a.", "<na>", "#n/a", "nan", "nat", "none", "null", "<null>"}
    | {r"\n"}  # Databases export null as \N.
)
TIME_OF_DAY = "time of day"
PER_CENT = "%"

_SYMBOL = "[$€£¥₹%]"
_UNIT = rf"^[-+(]?(?P<before>{_SYMBOL})|[\d)](?: ?(?P<after>{_SYMBOL})| (?P<word>[\pL°/²³]+))$"
_CLOCK = (
    r"^(?P<h>\d\d?)(?::(?P<m>[0-5]\d)|[:.](?P<mm>[0-5]\d)[:.](?P<s>[0-5]\d))"
    r"(?: ?(?P<half>[AaPp])\.?[Mm]\.?)?$"
)
_GROUPING = {".": "[, '’]", ",": "[. '’]"}
_EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"
_RESPELLINGS = (
    (r"[\x{a0}\x{202f}\x{2009}]", " "),
    (r"^[−–]", "-"),
    (r"^\((.*)\)$", r"-\1"),
    (r"^([^-]*\d)-$", r"-\1"),
)
_FULL_WIDTH = {code + 0xFEE0: code for code in map(ord, "0123456789.,+-")}


def _pattern(mark: str) -> str:
    # Groups of two are Indian: 1,00,000.
    indian = r"|[1-9]\d?(,\d\d)+,\d{3}" if mark == "." else ""
    whole = rf"(\d+|[1-9]\d{{0,2}}({_GROUPING[mark]}\d{{3}})+{indian})"
    return rf"^[-+]?({whole}([{mark}]\d*)?|[{mark}]\d+)([eE][-+]?\d+)?$"


class Numerals:
    """Texts seen as numbers. Null stands for missing.

    `plain` is what `plain_numbers` gives for them. `unit` is the one that an earlier file had.
    Without it, one that the texts share is found.
    """

    def __init__(self, text: pa.Array, plain: np.ndarray | None, unit: str | None) -> None:
        self.unit = unit
        self._written = text
        self._plain = plain

    @property
    def are_plain(self) -> bool:
        """Whether all are written as a program would write a number."""
        return self._plain is not None

    @cached_property
    def readable(self) -> np.ndarray:
        if self._plain is not None:
            return np.isfinite(self._plain)
        return self._fits["."] | self._fits[","]

    @cached_property
    def mark(self) -> str | None:
        """The decimal mark that most of the numbers show, if any of them leaves no doubt."""
        if self._plain is not None:
            # With no comma anywhere, a point that cannot group thousands settles it.
            decimals = [cell for cell in self._text[:20].to_pylist() if cell and "." in cell]
            if not all(re.search(_EITHER_WAY, cell) for cell in decimals):
                return "."
        if not self._has_marks:
            return None
        for text in (self._text[:HEAD], self._text):
            point, comma = matches(text, _pattern(".")), matches(text, _pattern(","))
            if lead := int(point.sum()) - int(comma.sum()):
                return "." if lead > 0 else ","
        return None

    @cached_property
    def in_doubt(self) -> np.ndarray:
        """Which, like 1,234, are one number with a decimal comma and another with a point."""
        if not self._has_marks:
            return np.zeros(len(self._text), dtype=bool)
        return matches(self._text, _EITHER_WAY)

    def values(self, mark: str, *, strict: bool) -> np.ndarray:
        """Floats, or NaN. Unless `strict`, the other mark serves where it alone fits."""
        if self._plain is not None and mark == ".":
            numbers = self._plain
        else:
            numbers = np.full(len(self._text), np.nan)
            for tried in [mark] if strict else [".,".replace(mark, ""), mark]:
                fitting = self._text.filter(self._fits[tried])
                ungrouped = pc.replace_substring_regex(fitting, _GROUPING[tried], "")
                plain = pc.replace_substring(ungrouped, ",", ".")
                numbers[self._fits[tried]] = plain.cast(pa.float64())
        return np.where(np.isfinite(numbers), numbers, np.nan)

    @cached_property
    def _has_marks(self) -> bool:
        return any(as_mask(pc.match_substring(self._text, mark)).any() for mark in ".,")

    @cached_property
    def _fits(self) -> dict[str, np.ndarray]:
        return {mark: matches(self._text, _pattern(mark)) for mark in ".,"}

    @cached_property
    def _text(self) -> pa.Array:
        """Each text as a sign, digits and marks, where it can be. This finds the `unit`."""
        text = self._written
        if self.are_plain or not matches(text, r"[^\d.,-]|-$|\.\d\d\.").any():
            return text
        if matches(text, "[０-９]").any():
            narrow = [cell and cell.translate(_FULL_WIDTH) for cell in text.to_pylist()]
            text = pa.array(narrow, pa.string())
        text = pc.replace_substring_regex(text, *_RESPELLINGS[0])
        self.unit = self.unit or _shared_unit(text)
        if self.unit == TIME_OF_DAY:
            return _hours(text)
        if self.unit:
            text = pc.utf8_trim_whitespace(pc.replace_substring(text, self.unit, ""))
        for pattern, replacement in _RESPELLINGS[1:]:
            text = pc.replace_substring_regex(text, pattern, replacement)
        return text


def plain_numbers(text: pa.Array) -> np.ndarray | None:
    """The quick way, for numbers as programs write them."""
    try:
        # Arrow goes through every cell even after one fails, so a few are tried first.
        text[:20].cast(pa.float64())
        return text.cast(pa.float64()).to_numpy(zero_copy_only=False)
    except pa.ArrowInvalid:
        return None


def _shared_unit(text: pa.Array) -> str | None:
    """The only unit beside the numbers. A word must be beside most of them."""
    text = text.drop_null()
    if matches(text[:HEAD], _CLOCK).sum() > len(text[:HEAD]) / 2:
        return TIME_OF_DAY
    found = units_beside(text)
    if len(found.unique()) != 1:
        return None
    unit = found[0].as_py()
    return unit if re.fullmatch(_SYMBOL, unit) or len(found) > len(text) / 2 else None


def units_beside(text: pa.Array) -> pa.Array:
    """The unit of each text that has one."""
    return pc.binary_join_element_wise(*pc.extract_regex(text, _UNIT).drop_null().flatten(), "")


def _hours(text: pa.Array) -> pa.Array:
    *parts, half = pc.extract_regex(text, _CLOCK).flatten()
    hours, minutes, other_minutes, seconds = (
        pc.utf8_lpad(part, 1, "0").cast(pa.float64()).to_numpy(zero_copy_only=False)
        for part in parts
    )
    hours = np.where(matches(half, "."), hours % 12 + 12 * matches(half, "[Pp]"), hours)
    total = hours + (minutes + other_minutes) / 60 + seconds / 3600
    # A decimal mark of our own would pass for the file's, or be misread by it.
    millionths = pa.array(np.rint(total * 1e6), from_pandas=True).cast(pa.int64())
    return pc.binary_join_element_wise(millionths.cast(pa.string()), "e-6", "")
