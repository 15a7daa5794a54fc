"""How often a rule is right, for the systems that are told each row's class.

`error` is the plain share of mistakes. `prediction` is the accuracy to expect on new rows, which
is drawn towards chance while a rule has met few distinct ones. `memory` holds the time of birth.
"""

from typing import Any, NamedTuple

from evorules.engine.population import Population
from evorules.jit import inlined

MEMORY_SIZE = 1
BORN = 0
ENDLESS = 1e18


class Scoring(NamedTuple):
    smoothing: float  # imaginary rows at chance level
    chance: float
    n_rows: float  # steps until rows come round again; ENDLESS for a stream
    forgetting: float  # the least weight of the newest outcome


@inlined
def smoothed(accuracy: Any, evidence: Any, smoothing: float, chance: float) -> Any:
    return (accuracy * evidence + chance * smoothing) / (evidence + smoothing)


@inlined
def record_outcome(population: Population, slot: int, is_right: bool, scoring: Scoring) -> None:
    rule = population.rules[slot]
    rule.experience += 1
    rule.error += (1.0 - is_right - rule.error) * max(1 / rule.experience, scoring.forgetting)
    # Meeting the same rows again is no new evidence, so experience counts per pass.
    age = max(population.census.time - population.memory[slot, BORN], scoring.n_rows)
    evidence, smoothing = rule.experience * scoring.n_rows, scoring.smoothing * age
    rule.prediction = smoothed(1 - rule.error, evidence, smoothing, scoring.chance)


@inlined
def start_record(population: Population, newborn: int) -> None:
    rule = population.rules[newborn]
    rule.prediction = rule.error = 0.0
    population.memory[newborn, BORN] = population.census.time
