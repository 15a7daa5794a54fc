"""A study written as TOML."""

import glob
import os
import tomllib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from evorules.data.problems import PREFIX
from evorules.errors import InputError
from evorules.lab.studies.study import Study
from evorules.lab.validation.datasets import Dataset
from evorules.lab.validation.models import Model

SPLIT_KEYS = {"group": str, "time": str}
STUDY_KEYS = {
    **dict.fromkeys(("data", "models"), list),
    **dict.fromkeys(("folds", "repeats", "seed"), int),
    **SPLIT_KEYS,
    "metric": str,
    "alpha": float,
}
DATA_KEYS = {
    **dict.fromkeys(("path", "name", "target", "task", "encoding", "sheet"), str),
    **dict.fromkeys(("delimiter", "decimal", "date_order"), str),
    "header": bool,
    **dict.fromkeys(("nominal", "numeric", "ignore", "missing"), list),
    **SPLIT_KEYS,
}
MODEL_KEYS = {"model": str, "name": str, "parameters": dict, "grid": dict, "raw": bool}
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a fraction",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


def read_study(path: str | os.PathLike[str]) -> Study:
    """The study in a TOML file. Its data paths start from the file's own folder."""
    path = Path(path).expanduser()
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from error
    _check(settings, STUDY_KEYS, str(path))
    models = [Model(**entry) for entry in _entries(settings, "models", "model", MODEL_KEYS)]
    split = {key: settings[key] for key in SPLIT_KEYS if key in settings}
    datasets = []
    for entry in _entries(settings, "data", "path", DATA_KEYS):
        options = entry if entry.keys() & SPLIT_KEYS else split | entry
        sources = _sources(options.pop("path"), path.parent)
        datasets += [Dataset.read(source, **options) for source in sources]
    settings.update(data=datasets, models=models)
    return Study(**settings)


def _entries(
    settings: Mapping[str, Any], section: str, main_key: str, keys: Mapping[str, Any]
) -> Iterator[dict[str, Any]]:
    for number, entry in enumerate(settings.get(section, ()), 1):
        table = entry if isinstance(entry, dict) else {main_key: entry}
        where = f"Entry {number} of {section}"
        _check(table, keys, where)
        if main_key not in table:
            raise InputError(f"{where} needs a {main_key}.")
        yield table


def _check(table: Mapping[str, Any], keys: Mapping[str, Any], where: str) -> None:
    for key, value in table.items():
        if key not in keys:
            raise InputError(f"{where} has an unknown key {key!r}. Use: {', '.join(keys)}.")
        if not isinstance(value, keys[key]):
            raise InputError(f"{where}: {key} must be {_KINDS[keys[key]]}, not {value!r}.")


def _sources(pattern: str, folder: Path) -> list[str]:
    if pattern.startswith(PREFIX):
        return [pattern]
    pattern = str(Path(pattern).expanduser())
    if (folder / pattern).exists():
        return [str(folder / pattern)]
    # Unlike `Path.glob`, this takes absolute patterns.
    matches = sorted(glob.glob(pattern, root_dir=folder))  # noqa: PTH207
    if not matches:
        raise InputError(f"No file matches {folder / pattern}.")
    return [str(folder / match) for match in matches]
