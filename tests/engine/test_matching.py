import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given

from evorules.data.encoding import Encoding
from evorules.engine import packing
from evorules.engine.conditions import contains, fields_of
from evorules.engine.index import occupy_all
from evorules.engine.matching import count_support, index_of, match_table
from evorules.engine.packing import pack, unpack
from tests.reference import MIXED, bits, compiled, generators, matches, random_condition, random_row


@pytest.mark.parametrize("encoding", [MIXED, bits(70)], ids=["mixed", "wide"])
@given(rng=generators)
def test_the_index_agrees_with_matching_rule_by_rule(encoding, rng):
    share = 2 / len(encoding.attributes)
    conditions = [random_condition(encoding, rng, share) for _ in range(rng.choice([0, 3, 70]))]
    rows = np.array([random_row(encoding, rng, unseen=True) for _ in range(5)])
    index = index_of(fields_of(encoding), pack(conditions, encoding))
    expected = np.array([[matches(each, row) for each in conditions] for row in rows], bool)
    np.testing.assert_array_equal(match_table(index, rows), expected)

    labels, actions = rng.integers(2, size=5), rng.integers(2, size=len(conditions))
    support, correct = count_support(index, rows, labels, actions).T
    np.testing.assert_array_equal(support, expected.sum(axis=0))
    np.testing.assert_array_equal(correct, (expected & (labels[:, None] == actions)).sum(axis=0))


@given(generators)
def test_a_wide_index_is_right_as_rules_come_and_go(rng):
    encoding = Encoding([*MIXED.attributes, *bits(300).attributes])
    conditions = [random_condition(encoding, rng, share) for share in (0, 0.003, 0.01, 0.02, 1)]
    conditions += [random_condition(MIXED, rng, 0.2) for _ in range(5)]
    rows = np.array([random_row(encoding, rng, unseen=True) for _ in range(3)])
    # Rules that pass their whole shortlist: one matches the first row, and one fails at the end.
    exact = {attribute: 1 << int(code) for attribute, code in enumerate(rows[0])}
    conditions += [exact, exact | {len(exact) - 1: 0}]
    index = index_of(fields_of(encoding), pack(conditions, encoding))
    assert len(index.shortlists), "this should be matched test by test"
    index.alive[:] = 0
    conditions.reverse()
    occupy_all(index, np.arange(len(conditions)), pack(conditions, encoding))
    expected = [[matches(each, row) for each in conditions] for row in rows]
    assert match_table(index, rows).tolist() == [[bool(m) for m in row] for row in expected]


@pytest.mark.parametrize(
    ("condition", "is_valid"),
    [
        ({1: 0b1111_1111_1100_0001}, True),
        ({1: 0b1}, True),
        ({1: 0b1111_1110_1100_0000}, False),  # a gap at the start of a byte
        ({1: 0b110}, False),  # an unseen number
        ({1: 1 << 42}, False),  # beyond the last bin
        ({2: 0b1010_1010_1010}, True),
        ({3: 1 << 5}, False),
    ],
)
def test_only_conditions_that_can_be_printed_are_valid(condition, is_valid):
    fields = fields_of(MIXED)
    faulty = packing.faulty_attributes(packing.tests_of([{2: 1 << 151}, condition], fields), fields)
    assert faulty.tolist() == ([] if is_valid else list(condition))


@given(generators)
def test_packing_loses_nothing_and_containment_is_that_of_sets(rng):
    one, other = random_condition(MIXED, rng, 0.2), random_condition(MIXED, rng, 0.2)
    both = {a: one.get(a, -1) & other.get(a, -1) for a in sorted(one | other)}
    packed = pack([one, other, both], MIXED)
    assert unpack(packed, MIXED) == [one, other, both]
    assert compiled(contains)(packed[0], packed[2])
    assert compiled(contains)(packed[0], packed[1]) == (both == other)


def test_nan_and_infinity_match_alike_without_compilation():
    script = """
import numpy as np
from evorules import XCSClassifier
X = np.array([[-np.inf], [0], [1], [np.inf], [np.nan]])
rules = ["IF x0 <= 0 THEN 0", "IF (x0 > 0 or missing) THEN 1", "IF always THEN 0"]
model = XCSClassifier(init=rules, n_steps=0).fit(X, [0, 0, 1, 1, 1])
print(sorted(model.rules_.matches(X).T.astype(int).tolist()))
print(XCSClassifier(n_steps=300, population_size=20, random_state=0).fit(X, [0, 0, 1, 1, 1]).rules_)
"""
    with_jit, without = (
        subprocess.check_output(
            [sys.executable, "-W", "error", "-c", script],
            env=os.environ | {"NUMBA_DISABLE_JIT": setting},
            text=True,
        )
        for setting in "01"
    )
    assert with_jit.startswith("[[0, 0, 1, 1, 1], [1, 1, 0, 0, 0], [1, 1, 1, 1, 1]]")
    assert with_jit == without
