"""`Dynamics`: an update that can show itself as a report or as JSON data."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from evorules.lab.dynamics.update import LinearUpdate

if TYPE_CHECKING:
    from evorules.report.document import Document


class Dynamics(LinearUpdate):
    """The update with rates β and η, stable or not. What only a stable one has is otherwise None.

    Parameters
    ----------
    beta, eta : as for `XCSClassifier`: η is 1 for one step, a number for two, a sequence for more.
    reward, epsilon_0 : R and ε₀, which default to the paper's.
    """

    def to_dict(self) -> dict[str, Any]:
        figures = (
            "beta eta steps gain stable refusal matched_rate settling_time updates_to_accuracy "
            "noise_gain error_gain ratio_limits"
        )
        return {name: getattr(self, name) for name in figures.split()} | {
            "polynomial": self.polynomial.tolist(),
            "poles": [{"real": pole.real, "imaginary": pole.imag} for pole in self.poles.tolist()],
            "jury": [vars(condition) | {"met": condition.met} for condition in self.jury],
            "error_transfer": [part.tolist() for part in self.error_transfer],
            "error_ratio": [part.tolist() for part in self.error_ratio],
            "step_response": self.step_response(10).to_dict("list"),
        }

    @cached_property
    def report(self) -> "Document":
        # Only the report needs Matplotlib, which is slow to import.
        from evorules.lab.dynamics.report import dynamics_report

        return dynamics_report(self)

    def __str__(self) -> str:
        return str(self.report)
