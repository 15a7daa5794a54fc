"""One column of cells, and the numbers, dates or categories that it can be read as."""

from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from evorules.data.attributes import Kind
from evorules.data.reading.arrays import HEAD, as_mask, is_one_of, without
from evorules.data.reading.dates import Dates
from evorules.data.reading.messages import quoted
from evorules.data.reading.names import tidy
from evorules.data.reading.numbers import NO_NUMBER, Numerals, plain_numbers

# Missing even among categories, where "NA" may be Namibia and "None" an answer.
NO_CATEGORY = ("?", "<null>", "#N/A")
BOOLEANS = {"false": False, "true": True}

_NO_NUMBER_SPELLINGS = pa.array(
    {spell(word) for word in NO_NUMBER for spell in (str.lower, str.upper, str.title)}
    | {"NaN", "NaT"}
)


class Column:
    """Cells with their line numbers.

    Most columns repeat a few texts, so the work is done on `text`, and `codes` gives each row's
    place in it. Arrays "by text" go with `text`.
    """

    def __init__(
        self,
        name: str,
        cells: pa.Array | pa.ChunkedArray,
        lines: np.ndarray,
        *,
        declared: Kind | None = None,
        missing: tuple[str, ...] = (),
        unit: str | None = None,
    ) -> None:
        self.name = name
        self.cells = cells
        self.lines = lines
        self.declared = declared
        self.missing = missing
        self._unit = unit

    @property
    def holds_text(self) -> bool:
        return bool(pa.types.is_string(self.cells.type))

    @cached_property
    def text(self) -> pa.Array:
        """Without the spaces round it. Null if it is empty, or the user called it missing."""
        cells = self._distinct[0]
        if self._plain is not None:
            return cells
        text = pc.utf8_trim_whitespace(cells)
        return without(text, is_one_of(text, ("", *self.missing)))

    @property
    def codes(self) -> np.ndarray:
        return self._distinct[1]

    @cached_property
    def counts(self) -> np.ndarray:
        return np.bincount(self.codes, minlength=len(self.text))

    @cached_property
    def present(self) -> np.ndarray:
        """By text: whether it says anything, if the column holds numbers or dates."""
        if self._plain is not None:
            return np.ones(len(self.text), bool)
        return as_mask(self.text.is_valid()) & ~as_mask(pc.is_in(self.text, _NO_NUMBER_SPELLINGS))

    @cached_property
    def numerals(self) -> Numerals:
        text = without(self.text, ~self.present)
        return Numerals(
            text, plain_numbers(text) if self._plain is None else self._plain, self._unit
        )

    @cached_property
    def dates(self) -> Dates:
        return Dates(self.text)

    def categories(self, *, no_category: tuple[str, ...] = NO_CATEGORY) -> pd.Categorical:
        """The rows as categories of text, in sorted order."""
        text = self.text
        if self.declared != "category":
            text = without(text, is_one_of(text, no_category))
        if not pc.all(pc.string_is_ascii(text), min_count=0).as_py():
            text = pa.array([cell and tidy(cell) for cell in text.to_pylist()], pa.string())
        distinct = text.drop_null().unique().sort()
        places = pc.index_in(text, distinct).fill_null(-1).to_numpy()
        return pd.Categorical.from_codes(places[self.codes], pd.Index(distinct.to_pandas()))

    def cite(self, by_text: np.ndarray) -> str:
        """The first of the marked cells and its line, for a message."""
        row = int(by_text[self.codes].argmax())
        return f"{quoted(self.text[self.codes[row]].as_py())} on line {self.lines[row]:,}"

    @cached_property
    def _plain(self) -> np.ndarray | None:
        """By text: its number, if all are finite ones. Such a column needs no cleaning."""
        numbers = None if self.missing else plain_numbers(self._distinct[0])
        return numbers if numbers is not None and np.isfinite(numbers).all() else None

    @cached_property
    def _distinct(self) -> tuple[pa.Array, np.ndarray]:
        cells = self.cells.cast(pa.string())
        if isinstance(cells, pa.ChunkedArray):
            cells = cells.combine_chunks()
        if len(cells) > HEAD and len(cells[:HEAD].unique()) > 0.9 * HEAD:
            return cells, np.arange(len(cells), dtype=np.int32)
        encoded = cells.dictionary_encode(null_encoding="encode")
        return encoded.dictionary, encoded.indices.to_numpy()
