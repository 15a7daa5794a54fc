"""`evorules study`."""

from pathlib import Path

from evorules.cli.lab import RunOptions, notices_once, run_study


def study(
    file: Path, /, *, output: Path, json: bool = False, running: RunOptions | None = None
) -> None:
    """Run a comparison that a TOML file describes, with any parameters and grids.

    Parameters
    ----------
    file
        The study. docs/lab.md has its format.
    output
        The folder for results and the report. A second run does only what it lacks.
    json
        Print the figures as JSON.
    """
    from evorules.lab.studies.study_file import read_study

    with notices_once():
        planned = read_study(file)
    run_study(planned, output, running, json)
