"""The classic compactions against their published, one-rule-at-a-time descriptions."""

import numpy as np
import pytest

from evorules.data.encoding import Encoding
from evorules.engine.conditions import fields_of
from evorules.engine.matching import index_of, match_table
from evorules.engine.packing import pack
from evorules.rules.compaction import METHODS, Candidates


@pytest.fixture(params=range(3))
def case(request):
    rng = np.random.default_rng(request.param)
    X, labels = rng.integers(0, 3, (60, 5)), rng.integers(0, 2, 60)
    encoding = Encoding.fit(X, "all")
    conditions = [
        {int(a): 4 << int(rng.integers(3)) for a in rng.choice(5, rng.integers(1, 4), False)}
        for _ in range(80)
    ]
    index, codes = index_of(fields_of(encoding), pack(conditions, encoding)), encoding.encode(X)
    lengths = np.array(list(map(len, conditions)))
    rules = Candidates(index, rng.integers(0, 2, 80), rng.integers(1, 9, 80), lengths)
    matched = match_table(index, codes)
    right = matched & (labels[:, None] == rules.actions)
    accuracy = right.sum(axis=0) / np.maximum(matched.sum(axis=0), 1)
    return (rules, codes, labels), matched, right, accuracy


def test_qrf(case):
    arguments, _, right, accuracy = case
    lengths = arguments[0].n_conditions
    dropped = {r for r in range(80) if accuracy[r] <= 0.5 or right[:, r].sum() == 1 < lengths[r]}
    assert set(METHODS["qrf"](*arguments)) == set(range(80)) - dropped


def test_qrc(case):
    arguments, matched, right, accuracy = case
    remaining, kept = np.ones(60, bool), set()
    for rule in sorted(range(80), key=lambda r: (-accuracy[r], -right[:, r].sum())):
        if (matched[:, rule] & remaining).any():
            kept.add(rule)
            remaining &= ~matched[:, rule]
    assert set(METHODS["qrc"](*arguments)) == kept


def test_pdrc(case):
    arguments, _, right, accuracy = case
    merit = accuracy * (1 - arguments[0].n_conditions / 5) * arguments[0].numerosities
    correct_sets = [row.nonzero()[0] for row in right if row.any()]
    kept = {max(rules, key=lambda r: (merit[r], accuracy[r])) for rules in correct_sets}
    assert set(METHODS["pdrc"](*arguments)) == kept
