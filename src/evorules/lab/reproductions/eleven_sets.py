"""The slides' eleven UCI data sets, from OpenML or from a folder, checked against their counts."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
from sklearn.datasets import fetch_openml

from evorules.data.reading.table import read_table
from evorules.errors import InputError
from evorules.lab.validation.datasets import Dataset


class UnreachableError(InputError):
    """OpenML does not answer."""


@dataclass(frozen=True)
class Listed:
    """A row of the slides' table. `numeric` has the positions of the numeric attributes."""

    name: str
    openml_id: int
    rows: int
    attributes: int
    classes: int
    missing: int
    numeric: Sequence[int]
    target: str = "default-target"


ELEVEN = (
    Listed("balance", 11, 625, 4, 3, 0, ()),
    # OpenML lists bupa as regression. The literature's class is its `selector` column.
    Listed("bupa", 8, 345, 6, 2, 0, range(6), target="selector"),
    Listed("car", 40975, 1728, 6, 4, 0, ()),
    Listed("cmc", 23, 1473, 9, 3, 0, (0, 3)),
    Listed("hepatitis", 55, 155, 19, 2, 167, (0, 13, 14, 15, 16, 17)),
    Listed("pima", 37, 768, 8, 2, 0, range(8)),
    Listed("sonar", 40, 208, 60, 2, 0, range(60)),
    Listed("tictactoe", 50, 958, 9, 2, 0, ()),
    Listed("vote", 56, 435, 16, 2, 392, ()),
    Listed("breast-w", 15, 699, 9, 2, 16, range(9)),
    Listed("wine", 187, 178, 13, 3, 0, range(13)),
)
QUICK_SETS = 3


def load_eleven(folder: Path | str | None = None, quick: bool = False) -> list[Dataset]:
    """From a folder of files such as `balance.csv`, with the class last, or else from OpenML."""
    return [
        _checked(listed, *(_fetch(listed) if folder is None else _read(listed, Path(folder))))
        for listed in (ELEVEN[:QUICK_SETS] if quick else ELEVEN)
    ]


def _fetch(listed: Listed) -> tuple[pd.DataFrame, pd.Series]:
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "target_column=")
            return fetch_openml(
                data_id=listed.openml_id,
                target_column=listed.target,
                return_X_y=True,
                as_frame=True,
            )
    except (OSError, ValueError) as error:
        raise UnreachableError(
            f"Can't fetch {listed.name} from OpenML: {error}. "
            "To read the eleven sets from a folder, use --data."
        ) from error


def _read(listed: Listed, folder: Path) -> tuple[pd.DataFrame, pd.Series]:
    path = folder.expanduser() / f"{listed.name}.csv"
    if not path.is_file():
        names = ", ".join(f"{each.name}.csv" for each in ELEVEN)
        raise InputError(f"There is no {path}. The folder needs: {names}.")
    *attributes, target = pd.read_csv(path, nrows=0).columns
    nominal = [name for place, name in enumerate(attributes) if place not in listed.numeric]
    return read_table(path, target, nominal=nominal)


def _checked(listed: Listed, X: pd.DataFrame, y: pd.Series) -> Dataset:
    found = len(X), X.shape[1], y.nunique(), int(X.isna().sum().sum())
    expected = listed.rows, listed.attributes, listed.classes, listed.missing
    if found != expected:
        raise InputError(
            f"{listed.name} is not the slides' data set: its rows, attributes, classes and missing "
            f"cells are {found}, and should be {expected}."
        )
    kinds = {name: float if place in listed.numeric else "category" for place, name in enumerate(X)}
    return Dataset(listed.name, X.astype(kinds), y.astype(str), task="classification")
