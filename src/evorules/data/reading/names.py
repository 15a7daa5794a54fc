"""Column names: tidying those in a file, and finding the one that a user means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from difflib import get_close_matches

from evorules.data.reading.messages import listed, notice
from evorules.errors import InputError


def tidy(text: str) -> str:
    """Text without the differences that cannot be seen."""
    return unicodedata.normalize("NFC", text).replace("\N{NO-BREAK SPACE}", " ").strip()


def fold(name: str) -> str:
    """A name without its letter case, spaces, hyphens and underscores."""
    return re.sub(
        r"(?<=\S)[\s_-]+(?=[^\s_-])", "", unicodedata.normalize("NFKC", tidy(name))
    ).casefold()


def default_name(position: int) -> str:
    return f"column{position + 1}"


def column_names(header: Sequence[str]) -> list[str]:
    """A distinct name for each cell of a header."""
    names = [tidy(cell) or default_name(position) for position, cell in enumerate(header)]
    taken = set(names)
    copies: dict[str, int] = defaultdict(int)
    renamed = []
    for position, name in enumerate(names):
        copies[name] += 1
        if copies[name] > 1:
            while f"{name}_{copies[name]}" in taken:
                copies[name] += 1
            names[position] = f"{name}_{copies[name]}"
            taken.add(names[position])
            renamed.append(names[position])
    if renamed:
        notice(f"Some columns share a name. The later ones are called {listed(renamed)}.")
    return names


class NameIndex:
    """Finds columns by name. An exact match wins, then the only one that `fold`s alike."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = list(names)
        self._exact = {name: position for position, name in enumerate(names)}
        self._folded = defaultdict(list)
        for position, name in enumerate(names):
            self._folded[fold(name)].append(position)

    def exact(self, name: str) -> int | None:
        return self._exact.get(tidy(name))

    def get(self, name: str) -> int | None:
        if (position := self.exact(name)) is not None:
            return position
        alike = self._folded.get(fold(name), [])
        return alike[0] if len(alike) == 1 else None

    def find(self, name: str, option: str) -> int:
        """The column that an option names, or numbers from 1."""
        if (position := self.get(name)) is not None:
            return position
        if re.fullmatch(r"[0-9]{1,9}", name) and 1 <= int(name) <= len(self.names):
            return int(name) - 1
        close = get_close_matches(name, self.names)
        hint = f"Did you mean {listed(close)}?" if close else f"There are {listed(self.names, 20)}."
        raise InputError(f"--{option}: no column is called {name!r}. {hint}")

    def find_all(self, names: Iterable[str], option: str) -> list[int]:
        """As `find`. An entry that is no column's name may be several, with commas between."""
        return [
            self.find(part, option)
            for name in names
            for part in ([name] if self.get(name) is not None else name.split(","))
        ]
