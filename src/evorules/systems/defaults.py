"""Parameters that several estimators and agents share. `XCSClassifier` documents them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any


@dataclass(repr=False, eq=False)
class NicheParameters:
    """Of any system that breeds in niches. A parameter left as None follows the data."""

    _: KW_ONLY
    population_size: int | None = None
    p_wildcard: float | None = None
    max_conditions: int | None = None
    selection: str = "tournament"
    tournament_size: float = 0.4
    crossover: str = "uniform"
    crossover_rate: float = 0.8
    mutation: str = "niche"
    mutation_rate: float | None = None
    ga_subsumption: bool = True
    theta_sub: int = 20
    theta_del: int = 20
    delta: float = 0.1


@dataclass(repr=False, eq=False)
class XCSParameters(NicheParameters):
    """Of any system whose fitness follows the error of its predictions."""

    _: KW_ONLY
    eta: Any = 1.0
    mam: bool = True
    epsilon_0: float | None = None
    alpha: float = 0.1
    nu: float = 5
