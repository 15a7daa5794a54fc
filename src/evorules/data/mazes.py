"""A maze as tables, which Gymnasium's environment and the compiled loops both follow."""

from collections import defaultdict, deque
from functools import cached_property

import numpy as np

from evorules.errors import InputError

COMPASS = {
    "north": (-1, 0),
    "northeast": (-1, 1),
    "east": (0, 1),
    "southeast": (1, 1),
    "south": (1, 0),
    "southwest": (1, -1),
    "west": (0, -1),
    "northwest": (-1, -1),
}
THINGS = ("empty", "wall", "food", "wall2", "food2")
EMPTY, WALL, FOOD, WALL2, FOOD2 = range(5)
SYMBOLS = {".": EMPTY, "#": WALL, "O": WALL, "F": FOOD, "Q": WALL2, "G": FOOD2}
FOOD_REWARD = 1000.0
MAX_CELLS = 250_000
# Wilson's codes for each of `THINGS`. A maze of only the first three drops the last bit.
_BITS = np.array([(0, 0, 0), (0, 1, 0), (1, 1, 0), (0, 1, 1), (1, 1, 1)], np.int8)
_TWO_BITS = np.array([(0, 0), (1, 0), (1, 1)], np.int8)
_MOST_CELLS_IN_BELIEFS = 50_000

Belief = tuple[int, ...]
"""The cells where an agent might be: one for each start that fits what it has sensed."""


class Maze:
    """A grid whose edges wrap round. Cells are numbered row by row, and moves as in `COMPASS`."""

    def __init__(self, layout: str) -> None:
        self.grid = _parse(layout)
        things = self.grid.ravel()
        cells = np.arange(things.size).reshape(self.grid.shape)
        neighbours = np.stack(
            [np.roll(cells, (-down, -right), (0, 1)).ravel() for down, right in COMPASS.values()], 1
        )
        self.things = THINGS if things.max() > FOOD else THINGS[:3]
        self.sensations = things[neighbours]
        """[cell, direction] what lies there."""
        is_blocked = np.isin(self.sensations, (WALL, WALL2))
        self.moves = np.where(is_blocked, cells.reshape(-1, 1), neighbours)
        """[cell, move] where it leads. A wall costs a step and leaves the agent in place."""
        self.is_goal = np.isin(things, (FOOD, FOOD2))
        self.rewards = FOOD_REWARD * self.is_goal
        """[cell] for entering it."""
        self.starts = np.flatnonzero(things == EMPTY)
        self.distances = self._distances()
        """[cell] the fewest steps to food; -1 for a wall."""
        if not len(self.starts) or not self.is_goal.any():
            raise InputError("A maze needs at least one empty cell (.) and one food (F).")
        if len(cut_off := self.starts[self.distances[self.starts] < 0]):
            row, column = self.place_of(cut_off[0])
            raise InputError(
                f"No food can be reached from row {row + 1}, column {column + 1} of the maze. "
                "Open a way, or make that cell a wall."
            )

    def place_of(self, cell: int) -> tuple[int, int]:
        return divmod(int(cell), self.grid.shape[1])

    def start_for(self, seeds: int | np.ndarray) -> np.ndarray:
        """Consecutive seeds go through the empty cells in turn."""
        return self.starts[seeds % len(self.starts)]

    def bits(self) -> np.ndarray:
        """[cell, bit] the sensations in Wilson's binary code."""
        code = _BITS if self.things == THINGS else _TWO_BITS
        return code[self.sensations].reshape(len(self.sensations), -1)

    def _distances(self) -> np.ndarray:
        distances = np.where(self.is_goal, 0, -1).tolist()
        queue, moves = deque(np.flatnonzero(self.is_goal).tolist()), self.moves.tolist()
        while queue:
            cell = queue.popleft()
            for neighbour in moves[cell]:  # Every move can be made in reverse.
                if distances[neighbour] < 0:
                    distances[neighbour] = distances[cell] + 1
                    queue.append(neighbour)
        return np.array(distances)

    @cached_property
    def needs_memory(self) -> bool:
        """Whether some cells look alike, yet have no best move in common."""
        is_best = self.distances[self.moves] < self.distances[:, None]
        return not all(is_best[list(cells)].all(0).any() for cells in self._told_apart(self.starts))

    @cached_property
    def optimum(self) -> float | None:
        """The fewest mean steps to food from an unknown start, given perfect memory.

        None if too many cells look alike to work that out.
        """
        if not self.needs_memory:
            return float(self.distances[self.starts].mean())
        openings = self._told_apart(self.starts)
        outcomes: dict[Belief, list[list[Belief]]] = {}
        waiting, n_cells = list(openings), 0
        while waiting:
            belief = waiting.pop()
            if len(belief) > 1 and belief not in outcomes:
                outcomes[belief] = [self._told_apart(cells) for cells in self.moves[list(belief)].T]
                waiting.extend(after for options in outcomes[belief] for after in options)
                if (n_cells := n_cells + len(belief)) > _MOST_CELLS_IN_BELIEFS:
                    return None
        # Total steps, raised from the shortest paths until each belief agrees with its best move.
        steps = {belief: int(self.distances[list(belief)].sum()) for belief in outcomes}
        steps |= {(cell,): int(self.distances[cell]) for cell in self.starts.tolist()}
        while raised := {
            belief: total
            for belief, options in outcomes.items()
            if (total := len(belief) + min(sum(map(steps.__getitem__, each)) for each in options))
            > steps[belief]
        }:
            steps |= raised
        return sum(steps[belief] for belief in openings) / len(self.starts)

    def _told_apart(self, cells: np.ndarray) -> list[Belief]:
        """The cells without food, grouped by what they look like."""
        groups = defaultdict(list)
        for cell in sorted(cells[~self.is_goal[cells]].tolist()):
            groups[self.sensations[cell].tobytes()].append(cell)
        return [tuple(group) for group in groups.values()]


def _parse(layout: str) -> np.ndarray:
    if not isinstance(layout, str) or not (rows := layout.split()):
        raise InputError(f"A maze must be text with a line for each row, not {layout!r}.")
    if (n_cells := sum(map(len, rows))) > MAX_CELLS:
        raise InputError(f"The maze has {n_cells:,} cells; the limit is {MAX_CELLS:,}.")
    for number, row in enumerate(rows, 1):
        if unknown := set(row) - set(SYMBOLS):
            raise InputError(
                f"Row {number} of the maze has {min(unknown)!r}. Use . for an empty cell, "
                "# or O for a wall and F for food; Q and G are a second wall and a second food."
            )
        if len(row) != len(rows[0]):
            raise InputError(
                f"Row {number} of the maze has {len(row)} cells, but row 1 has {len(rows[0])}."
            )
    return np.array([[SYMBOLS[symbol] for symbol in row] for row in rows], np.int64)
