"""`read_table`: a file or a built-in problem as attributes and a target."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from evorules.data.reading.cells import Request, join_chunks
from evorules.data.reading.conventions import whole_if_possible
from evorules.data.reading.extra_rows import without_extra_rows, without_totals
from evorules.data.reading.for_model import read_labelled
from evorules.data.reading.messages import counted, listed, notice, quoted
from evorules.data.reading.names import default_name, fold
from evorules.data.reading.options import DateOrder, Decimal, TableOptions
from evorules.data.reading.screening import giveaways, why_not_an_attribute
from evorules.data.reading.sources import BUILT_IN, open_table
from evorules.data.reading.understanding import ReadTable, understand
from evorules.errors import InputError
from evorules.limits import check_limit

_PLAIN_PUNCTUATION = str.maketrans("’‘“”–—", "''\"\"--")


def read_table(
    source: Any,
    target: str | None = None,
    *,
    nominal: Iterable[str] = (),
    numeric: Iterable[str] = (),
    keep: Iterable[str] = (),
    ignore: Iterable[str] = (),
    missing: Iterable[str | float] = (),
    encoding: str | None = None,
    sheet: str | int | None = None,
    delimiter: str | None = None,
    decimal: Decimal | None = None,
    date_order: DateOrder | None = None,
    header: bool | None = None,
    like: Any = None,
) -> tuple[pd.DataFrame, pd.Series]:
    """Read a table, and split it into its attributes and its target.

    Identifiers, free text and rows without a target are left out. Whatever is left out or
    assumed is told to the `evorules` logger.

    Parameters
    ----------
    source
        The path of a CSV, TSV, ARFF, KEEL, Excel or Parquet file, which may be compressed; `-`
        for standard input; `builtin:NAME`; an open file; or a pandas or Polars frame.
    target
        The column to predict. By default the one that the file declares, or else the last.
        Here and below, a column is its name, in any letter case, or its number from 1.
    nominal, numeric
        Columns to keep as categories, or as numbers, whatever they hold.
    keep
        The exact names of columns to keep as what they hold, even if they look like identifiers.
    ignore
        Columns to leave out.
    missing
        Further values that stand for a missing one, such as -200.
    encoding, sheet, delimiter, decimal, date_order, header
        How the file is written, where that cannot be worked out from it.
    like
        A fitted model. The table is then read as that model's training table was.

    Returns
    -------
    X, y
        Numbers have numeric dtypes, dates `datetime64`, and the rest `category` or boolean ones.

    Examples
    --------
    >>> X, y = read_table("builtin:iris")
    >>> X.shape, y.name
    ((150, 4), 'class')
    """
    options = TableOptions(
        target=None if target is None else str(target),
        nominal=_texts(nominal),
        numeric=_texts(numeric),
        ignore=_texts(ignore),
        missing=_texts(missing),
        encoding=encoding,
        sheet=None if sheet is None else str(sheet),
        delimiter=delimiter,
        decimal=decimal,
        date_order=date_order,
        header=header,
    )
    if like is not None:
        return read_labelled(like, source, options, options.target)
    return labelled_rows(read_columns(source, options, _texts(keep)))


def read_columns(source: Any, options: TableOptions, keep: Sequence[str] = ()) -> ReadTable:
    """Read the whole of a file, and understand its columns."""
    with open_table(source, Request(options, target=options.target)) as raw:
        chunks = []
        n_rows = 0
        for chunk in raw.chunks:
            chunks.append(without_extra_rows(chunk, raw))
            n_rows += len(chunks[-1])
            check_limit("rows", n_rows)
    if not n_rows:
        raise InputError("The table has no rows of data.")
    if not raw.has_header and options.header is None:
        notice(
            f"The first row looks like data, so the columns are called {default_name(0)} to "
            f"{raw.names[-1]}. If it holds their names, use --header."
        )
    return understand(raw, without_totals(join_chunks(chunks)), options, keep)


def labelled_rows(table: ReadTable) -> tuple[pd.DataFrame, pd.Series]:
    """The attributes and the target of the rows that have a target."""
    y = table.target.values
    name = quoted(y.name)
    if table.target.kind == "date":
        raise InputError(f"The target {name} holds dates. Use --target, or --nominal for classes.")
    X = pd.DataFrame({column.name: column.values for column in table.attributes}, copy=False)
    if n_unlabelled := int(y.isna().sum()):
        if n_unlabelled == len(y):
            raise InputError(f"The target {name} has no values. Choose another with --target.")
        notice(f"Left out {counted(n_unlabelled, 'row')} without a value for {name}.")
        X, y = X[y.notna()].reset_index(drop=True), y.dropna().reset_index(drop=True)

    if table.format != BUILT_IN:
        _point_out_doubts(table, X, y)
    if table.target.kind == "category":
        y = y.astype(y.cat.categories.dtype)
    else:
        y = pd.Series(whole_if_possible(y.to_numpy()), name=y.name)
    X.attrs["reading"] = {**table.reading, "empty": table.empty_names}
    return X, y


def _point_out_doubts(table: ReadTable, X: pd.DataFrame, y: pd.Series) -> None:
    name = quoted(y.name)
    if table.target.kind == "category":
        if reason := why_not_an_attribute(y):
            notice(f"The target {name} looks like {reason}. --target chooses another.")
            return
        for label in {"NA", "N/A", "NaN", "nan", "NULL", "null"}.intersection(y.cat.categories):
            notice(f"{label!r} counts as a class of {name}. If it is none, use --missing {label}")
    if found := giveaways(X, y):
        notice(
            f"{listed(found)} alone can give {name} away. "
            "If that will not be known when predicting, leave it out with --ignore."
        )
    for column in [*table.attributes, table.target]:
        if isinstance(column.values.dtype, pd.CategoricalDtype):
            spellings = defaultdict(list)
            for text in column.values.cat.categories:
                spellings[fold(text.translate(_PLAIN_PUNCTUATION)).rstrip(".")].append(text)
            if alike := next((texts for texts in spellings.values() if len(texts) > 1), None):
                notice(f"Column {quoted(column.name)}: {listed(alike)} count as different values.")


def _texts(values: Any) -> tuple[str, ...]:
    """One value or several, as the command line would give them."""
    if values is None:
        return ()
    several = isinstance(values, Iterable) and not isinstance(values, str)
    return tuple(str(value) for value in (values if several else [values]))
