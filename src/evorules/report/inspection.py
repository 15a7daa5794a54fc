"""An account of how a table was read."""

from typing import Any

import pandas as pd

from evorules.data.reading.messages import counted, listed, quoted
from evorules.data.reading.table import labelled_rows
from evorules.data.reading.understanding import ReadColumn, ReadTable
from evorules.data.task import infer_task
from evorules.report.document import Document, Section
from evorules.report.table import Table

MOST_COLUMNS_SHOWN = 200
MOST_VALUES = 20
_VALUES_WIDTH = 20


def describe_table(table: ReadTable) -> dict[str, Any]:
    """Figures about the file as a whole, and about each column, as JSON data."""
    _, y = labelled_rows(table)
    task = infer_task(y)
    columns = [_describe_column(column, table) for column in table.columns]
    return {
        "format": table.format,
        "rows": len(table.target.values),
        "rows_without_target": len(table.target.values) - len(y),
        "n_columns": len(columns),
        "missing": sum(column["missing"] for column in columns),
        "target": table.target.name,
        "task": task,
        "classes": _counts(y, len(y)) if task == "classification" else None,
        "columns": columns,
    }


def inspection_report(figures: dict[str, Any]) -> Document:
    caption = (
        f"{counted(figures['rows'], 'row')}, {counted(figures['n_columns'], 'column')} and "
        f"{counted(figures['missing'], 'missing cell')} ({figures['format']})"
    )
    rows = [
        [c["name"], c["type"], c["use"], _values_text(c), f"{c['distinct']:,}", f"{c['missing']:,}"]
        for place, c in enumerate(figures["columns"])
        if place < MOST_COLUMNS_SHOWN or c["use"] == "target"
    ]
    header = ["column", "type", "use", "values", "distinct", "missing"]
    table = Table("columns", caption, header, rows, text_columns=4, leading=True)

    summary = [f"Target: {quoted(figures['target'])}, for {figures['task']}."]
    if classes := figures["classes"]:
        shown = [f"{quoted(label)} {count:,}" for label, count in classes.items()][:MOST_VALUES]
        rest = ", ..." if len(classes) > MOST_VALUES else ""
        summary.append(f"Rows of each class: {', '.join(shown)}{rest}")
    if n_hidden := figures["n_columns"] - len(rows):
        summary.append(f"--json has the other {counted(n_hidden, 'column')} too.")
    return Document("Columns", summary, [Section("Columns", [table])])


def _describe_column(column: ReadColumn, table: ReadTable) -> dict[str, Any]:
    values = column.values.dropna()
    n_distinct = int(values.nunique())
    if column is table.target or column.left_out:
        use = f"left out: {column.left_out}" if column.left_out else "target"
    else:
        use = {0: "empty", 1: "constant"}.get(n_distinct, "attribute")
        use = "attribute" if n_distinct == 1 and column.values.hasnans else use
    figures = {
        "name": column.name,
        "type": "boolean" if values.dtype.kind == "b" else column.kind,
        "use": use,
        "missing": len(column.values) - len(values),
        "distinct": n_distinct,
    }
    if column.kind == "category" or not n_distinct:
        return figures | {"commonest": _counts(values, MOST_VALUES)}
    ends = pd.Series([values.min(), values.max()])
    low, high = (ends.astype(str) if column.kind == "date" else ends).tolist()
    return figures | {"min": low, "max": high, "unit": table.reading["units"].get(column.name)}


def _counts(values: pd.Series, most: int) -> dict[str, int]:
    counts = (
        values.value_counts(sort=False).sort_index().sort_values(ascending=False, kind="stable")
    )
    return {str(value): int(count) for value, count in counts.iloc[:most].items()}


def _values_text(column: dict[str, Any]) -> str:
    if "commonest" in column:
        first = list(column["commonest"])[:8]
        while len(first) > 1 and len(listed(first)) > _VALUES_WIDTH:
            first.pop()
        return listed(first) + (", ..." if column["distinct"] > len(first) else "")
    low, high = (
        end if isinstance(end, str) else f"{end:.10g}" for end in (column["min"], column["max"])
    )
    return f"{low} to {high}" + (f" ({column['unit']})" if column["unit"] else "")
