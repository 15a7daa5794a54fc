"""`evorules dynamics`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from evorules.cli.lab import show_findings


def dynamics(
    *,
    beta: float,
    eta: Annotated[tuple[float, ...], Parameter(consume_multiple=True, show_default=False)] = (),
    reward: float = 1000,
    epsilon_0: float = 1e-4,
    output: Path | None = None,
    json: bool = False,
) -> None:
    """Analyse XCS's update as a linear system: stability, speed and noise.

    Parameters
    ----------
    beta
        β, the learning rate.
    eta
        η for the two-step update, or n − 1 values for n steps. Without it, one step.
    reward
        R, the constant reward of the step responses.
    epsilon_0
        ε₀, the error below which a rule is accurate.
    output
        A folder for a report with the plots.
    json
        Print the figures as JSON.
    """
    from evorules.lab.dynamics.analysis import Dynamics

    update = Dynamics(beta, eta, reward=reward, epsilon_0=epsilon_0)
    if output is not None:
        update.report.write(output)
    show_findings(update, output, json)
