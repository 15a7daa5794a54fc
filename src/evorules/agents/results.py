"""How episodes went."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from evorules.systems.episodes import EXPLORING, RESULT


def new_results(modes: Any) -> np.ndarray:
    results = np.zeros(len(modes), RESULT)
    results["mode"] = modes
    return results


class History:
    def __init__(self) -> None:
        self._results, self._count = new_results([]), 0

    def __len__(self) -> int:
        return self._count

    def extend(self, results: np.ndarray) -> None:
        count = self._count + len(results)
        if count > len(self._results):
            earlier, self._results = self.results(), np.zeros(2 * count, RESULT)
            self._results[: self._count] = earlier
        self._results[self._count : count] = results
        self._count = count

    def results(self) -> np.ndarray:
        return self._results[: self._count]

    def to_frame(self) -> pd.DataFrame:
        results = self.results()
        return pd.DataFrame(
            {"episode": np.arange(1, len(results) + 1), "greedy": results["mode"] != EXPLORING}
            | {name: results[name].copy() for name in ("reward", "steps", "terminated", "n_rules")}
        )

    def to_data(self) -> dict[str, list[Any]]:
        return {name: self.results()[name].tolist() for name in RESULT.names or ()}

    @classmethod
    def from_data(cls, data: dict[str, list[Any]]) -> Self:
        history, results = cls(), new_results(data["mode"])
        for name in RESULT.names or ():
            results[name] = np.reshape(data[name], len(results))
        history.extend(results)
        return history


@dataclass(frozen=True)
class Evaluation:
    """Means over greedy episodes. `reward` is an episode's total, without discount."""

    n_episodes: int
    mean_reward: float
    std_reward: float
    mean_steps: float
    terminated: float
    """The share of episodes that ended before a step limit."""

    @classmethod
    def of(cls, results: np.ndarray) -> Self:
        rewards, steps, terminated = results["reward"], results["steps"], results["terminated"]
        figures = rewards.mean(), rewards.std(), steps.mean(), terminated.mean()
        return cls(len(results), *map(float, figures))

    def __str__(self) -> str:
        return (
            f"{self.n_episodes:,} greedy episodes: reward {self.mean_reward:.4g} ± "
            f"{self.std_reward:.3g} in {self.mean_steps:.4g} steps, "
            f"{self.terminated:.0%} ending before the step limit"
        )
