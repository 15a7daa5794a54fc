"""The two-step paper's mathematical claims, checked on a grid of the rates in (27)."""

from collections.abc import Iterator
from itertools import product

import numpy as np

from evorules.lab.dynamics.analysis import Dynamics
from evorules.lab.dynamics.update import ON_THE_EDGE, PAPER_RATES
from evorules.lab.reproductions.claims import (
    EXPLAINED,
    NOT_REPRODUCED,
    REPRODUCED,
    Claim,
    verdict_if,
)
from evorules.lab.statistics.significance import hoeffding_runs

PAPER_RUNS, PAPER_TOLERANCE, PAPER_RISK = 66, 0.15, 0.10
_GRID = np.arange(1, 21) / 20


def mathematical_claims() -> Iterator[Claim]:
    grid = [Dynamics(beta, eta) for beta, eta in product(_GRID, _GRID[:-1])]
    updates = [update for update in grid if update.refusal is None]

    def for_all(claim: str, finding: str, holds: list[bool]) -> Claim:
        measured = f"{finding} at {sum(holds)} of {len(holds)} pairs of rates (exact)."
        return Claim(claim, measured, verdict_if(all(holds)))

    yield for_all(
        "Lemma 1: with rates in (27), p, ε and F converge.",
        "They reach R, 0 and 1",
        [bool(update.settling_time and update.updates_to_accuracy) for update in updates],
    )
    yield for_all(
        "Corollaries 2 and 3: the poles are real and of opposite sign, and p never passes R.",
        "Both hold",
        [_is_overdamped(update) for update in updates],
    )
    yield for_all(
        "(46) and (48): |H| ≥ 1 at ω = 0 and at ω = π.",
        "Both hold",
        [min(update.ratio_amplitude([0, np.pi])) >= 1 - ON_THE_EDGE for update in updates],
    )
    example = Dynamics(*PAPER_RATES[1])
    classic = Dynamics(example.beta)
    at = f"At β {example.beta}, η {example.eta[0]}"
    yield for_all(
        "Lemma 2: ε converges faster than with one step.",
        f"{at}, ε needs {example.updates_to_accuracy} updates to fall below ε₀, against "
        f"{classic.updates_to_accuracy}. Two steps are faster",
        [_updates(update) < _updates(Dynamics(update.beta)) for update in updates],
    )
    yield for_all(
        "Lemma 2: ε is better in the steady state.",
        "With a constant reward both reach 0. With normal noise, ε settles lower with two steps",
        [_settled_error(update) < _settled_error(Dynamics(update.beta)) for update in updates],
    )
    yield _steadiness(updates)
    needed = hoeffding_runs(PAPER_TOLERANCE, PAPER_RISK)
    yield Claim(
        f"(53): {PAPER_RUNS} runs meet Hoeffding's bound.",
        f"It needs {needed} (exact).",
        verdict_if(needed <= PAPER_RUNS),
    )


def _is_overdamped(update: Dynamics) -> bool:
    highest = update.step_response(1000)["prediction"].max()
    opposite = np.isreal(update.poles).all() and update.poles.prod() <= 0
    return bool(opposite and highest <= update.reward * (1 + ON_THE_EDGE))


def _updates(update: Dynamics) -> float:
    return update.updates_to_accuracy or np.inf


def _settled_error(update: Dynamics) -> float:
    """The mean of ε, in units of the mean absolute noise. The noise in p adds to that in R."""
    assert update.error_gain is not None and update.noise_gain is not None
    return update.error_gain * np.sqrt(1 + update.noise_gain)


def _steadiness(updates: list[Dynamics]) -> Claim:
    two, one, control = (
        np.array([update.noise_gain for update in arm])
        for arm in (
            updates,
            (Dynamics(update.beta) for update in updates),
            (Dynamics(update.matched_rate or 0) for update in updates),
        )
    )
    beats_control = REPRODUCED if (two < control).all() else EXPLAINED
    return Claim(
        "Memory steadies the estimates when rewards vary.",
        f"p varies less than with one step at {(two < one).sum()} of {len(two)} pairs of rates, "
        f"and less than with the control at {(two < control).sum()} (exact).",
        beats_control if (two < one).all() else NOT_REPRODUCED,
    )
