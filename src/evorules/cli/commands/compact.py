"""`evorules compact`."""

from pathlib import Path
from typing import Literal

from evorules.cli.options import FormatOptions
from evorules.cli.settings import parse_settings
from evorules.errors import InputError


def compact(
    model: Path,
    data: str,
    /,
    *,
    output: Path,
    method: Literal["distil", "qrf", "qrc", "pdrc"] = "distil",
    set: tuple[str, ...] = (),
    target: str | None = None,
    reading: FormatOptions | None = None,
) -> None:
    """Make a model with fewer rules from a saved XCS, UCS or ZCS-DM population.

    Parameters
    ----------
    model
        A file that `evorules fit` saved.
    data
        The table that the model was trained on.
    output
        The file for the smaller model.
    method
        `distil` gives a page of rules with points; the others keep a subset of the population.
    set
        A parameter of the distillation, such as max_rules=10. Repeat for more.
    target
        The column with the true values, if its name is not the one that it had in training.
    """
    from evorules.data.reading.for_model import read_labelled
    from evorules.store.files import load, save
    from evorules.store.output import check_destination

    check_destination(output, model, data)
    fitted = load(model)
    if not hasattr(fitted, "compact"):
        raise InputError(f"This compacts XCS, UCS and ZCS-DM, not {type(fitted).__name__}.")
    X, y = read_labelled(fitted, data, reading or FormatOptions(), target)
    smaller = fitted.compact(X, y, method, **parse_settings(set))
    save(smaller, output)
    for name, each in ("Before", fitted), ("After", smaller):
        print(f"{name}: {len(each.rules_):,} rules, right on {each.score(X, y):.1%} of these rows")
