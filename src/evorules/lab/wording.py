"""Phrases that all of the lab's reports use."""

from collections.abc import Iterable

MAX_LISTED = 8


def listing(names: Iterable[str]) -> str:
    """As in "a, b and c"."""
    names = list(names)
    if len(names) > MAX_LISTED:
        names = [*names[: MAX_LISTED - 1], f"{len(names) - MAX_LISTED + 1} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def p_text(p_value: float) -> str:
    return "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"


def rates_text(beta: float, eta: Iterable[float]) -> str:
    return f"β {beta:.3g}, η {' '.join(f'{each:.3g}' for each in eta) or 1}"
