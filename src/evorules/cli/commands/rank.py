"""`evorules rank`."""

from pathlib import Path

from evorules.cli.lab import show_findings


def rank(
    scores: Path,
    /,
    *,
    lower_is_better: bool = False,
    alpha: float = 0.05,
    output: Path | None = None,
    json: bool = False,
) -> None:
    """Rank and test models by a table of scores that you already have.

    Parameters
    ----------
    scores
        A CSV file with the data sets' names in its first column, and a column for each model.
    lower_is_better
        The scores are errors or losses.
    alpha
        The level of the tests.
    output
        A folder for the report, its plots and its LaTeX tables.
    json
        Print the figures as JSON.
    """
    from evorules.lab.statistics.comparison import compare_scores, read_scores

    found = compare_scores(read_scores(scores), higher_is_better=not lower_is_better, alpha=alpha)
    if output is not None:
        found.report.write(output)
    show_findings(found, output, json)
