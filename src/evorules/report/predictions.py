"""A model's predictions for a file, written as CSV a chunk at a time."""

from collections.abc import Sequence
from typing import IO, Any

import pandas as pd
import pyarrow as pa

from evorules.data.reading.extra_rows import every_row
from evorules.data.reading.for_model import open_for_model
from evorules.data.reading.options import FileOptions
from evorules.store.output import write_csv

DECIMALS = 6


def write_predictions(
    model: Any, source: Any, file: IO[str], options: FileOptions, keep: Sequence[str] = ()
) -> int:
    """Write a row for each row of `source`, after the `keep` columns. Returns how many."""
    n_rows = 0
    with open_for_model(model, source, options) as reader:
        labels = model.classes_.tolist() if hasattr(model, "classes_") else []
        own = ["prediction", *(f"probability_{label}" for label in labels)]
        kept = list(dict.fromkeys(reader.index.find_all(keep, "keep")))
        names = [reader.index.names[position] for position in kept]
        header = [f"input_{name}" if name in own else name for name in names] + own
        for chunk in every_row(reader.raw.chunks):
            as_written = [
                chunk.columns[position].cast(pa.string()).to_pandas() for position in kept
            ]
            frame = pd.concat([*as_written, _predict(model, reader.attributes(chunk))], axis=1)
            write_csv(frame.set_axis(header, axis=1), file, header=not n_rows)
            n_rows += len(chunk)
    if not n_rows:
        write_csv(pd.DataFrame(columns=header), file)
    return n_rows


def _predict(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    if not hasattr(model, "classes_"):
        return pd.DataFrame(model.predict(X))
    probabilities = model.predict_proba(X)
    frame = pd.DataFrame(probabilities.round(DECIMALS))
    frame.insert(0, "prediction", model.classes_[probabilities.argmax(axis=1)])
    return frame
