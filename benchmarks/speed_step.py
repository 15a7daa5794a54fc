"""How far a step of XCS is from the cost of the memory that it must touch, and how it matches.

The floor is a loop that finds each row's action set and then only reads and writes a word of each
rule's record and of its deletion tickets. It has no arithmetic, no covering and no breeding.
"""

import re
from copy import deepcopy
from functools import partial

import numpy as np

from benchmarks.datasets import print_table
from benchmarks.timing import duration, seconds
from evorules import XCSClassifier
from evorules.data.problems import multiplexer
from evorules.engine.records import CACHE_LINE
from evorules.engine.votes import action_set, form_match_set, new_votes, new_workspace
from evorules.jit import compiled
from evorules.systems import xcs
from evorules.systems.lessons import Lessons

# Bits, population size, the steps before the measurement, P#.
PROBLEMS = [
    (6, 400, 5_000, 0.5),
    (11, 800, 10_000, 0.5),
    (20, 2_000, 50_000, 0.5),
    (37, 5_000, 100_000, 0.65),
    (135, 100_000, 50_000, 0.95),
]
N_TIMED, REPEATS = 2_000, 9
# A label, some instructions, and a jump back to it.
_LOOP = re.compile(r"^(\.?LBB\w+):.*\n(\t.*\n){1,20}?\t.*\s\1$", re.MULTILINE)
_LOGIC = re.compile(r"\t(vp?or|vp?andn|vpternlog|(orr|bic)[\s.]+(v\d|16b))")


@compiled
def touch(population, work, lessons):
    """Returns the number of rules touched."""
    count = 0
    for step in range(len(lessons.order)):
        form_match_set(population, lessons.codes[lessons.order[step]], work.matches)
        for slot in action_set(population, work.matches, step & 1):
            population.rules[slot].experience += 1
            population.deletion_wheel.tickets[slot] += 1
            count += 1
    return count


def row_for(bits, size, n_steps, p_wildcard):
    X, y = multiplexer(bits, 50_000)
    rate = min(0.04, 1.5 / bits)
    model = XCSClassifier(
        population_size=size,
        n_steps=n_steps,
        p_wildcard=p_wildcard,
        mutation_rate=rate,
        random_state=0,
    ).fit(X, y)
    codes, rng = model.encoding_.encode(X[:N_TIMED]), np.random.default_rng(0)
    labels, no_votes = y.to_numpy(np.int64), new_votes(model.population_, 0)

    def least_time(loop):
        # A new order each time, or the processor would learn its branches by heart.
        orders = (rng.permutation(N_TIMED) for _ in range(REPEATS))
        lessons = (Lessons(codes, labels, order, no_votes) for order in orders)
        return min(seconds(loop, each, budget=1e-9, warm=False) for each in lessons) / N_TIMED

    frozen = deepcopy(model).population_
    touching = partial(touch, frozen, new_workspace(frozen))
    n_rules = touching(Lessons(codes, labels, np.arange(N_TIMED), no_votes)) / N_TIMED
    floor, step = least_time(touching), least_time(model._teacher())
    index_bytes = 8 * frozen.census.n_words * (np.count_nonzero(frozen.index.users) + 2)
    kilobytes = (index_bytes + n_rules * (CACHE_LINE + 8)) / 1000
    times = duration(floor), duration(step), f"{step / floor:.1f}x"
    return f"{bits}, {size:,}", f"{n_rules:,.0f}", f"{kilobytes:,.1f}", *times


def matching_loop():
    """The loop of the learning kernel in which vectors are ORed and then cleared from another."""
    model = XCSClassifier(n_steps=0).fit(*multiplexer(6))
    lessons = Lessons(
        *(np.zeros(s, t) for s, t in [((0, 6), "u2"), (0, "i8"), (0, "i8"), ((0, 2, 2), "f8")])
    )
    learn = compiled(xcs.learn.py_func)  # Code from the cache cannot be inspected.
    learn(*model._teacher().args, lessons)
    loop = max(_LOOP.finditer(learn.inspect_asm(learn.signatures[0])), key=logic_in)
    return loop[0] if logic_in(loop) >= 4 else "Matching is not vectorised."


def logic_in(loop):
    """Its bitwise operations on vectors, unless it also shifts. One `vpternlog` does two."""
    if re.search(r"\t(vps[lr]|[us]shl)", loop[0]):
        return 0
    return len(_LOGIC.findall(loop[0])) + loop[0].count("vpternlog")


def main():
    header = ["Bits, N", "Action set", "kB touched", "Floor", "Step", "Ratio"]
    print_table(header, (row_for(*problem) for problem in PROBLEMS))
    print(f"The inner loop of matching:\n\n{matching_loop()}")


if __name__ == "__main__":
    main()
