import contextlib

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorules import InputError, UCSClassifier
from evorules.data.attributes import Attribute
from evorules.data.encoding import Encoding
from evorules.rules.conditions import condition_text, quoted
from evorules.rules.parse import condition_of, parse_rules, with_bounds_of
from tests.reference import generators, matches, random_condition

ENCODING = Encoding(
    [
        Attribute("age", "number", True, np.array([18, 40.5])),
        Attribute("smoker", "category", True, categories=("former", "no", "yes, daily")),
        Attribute("seen", "date", False, np.array([86400.0, 90000.0])),
    ]
)
PIECES = [
    "a",
    " ",
    "AND",
    "THEN",
    "NOT",
    "in",
    "not",
    "is",
    "or",
    "missing",
    "always",
    *'(){}<=>!#,"\\\né',
]
awkward = st.one_of(st.text(max_size=4), st.lists(st.sampled_from(PIECES), max_size=5).map("".join))


@pytest.mark.parametrize(
    ("condition", "text"),
    [
        ({}, "always"),
        ({0: 0b01100}, "age <= 40.5"),
        ({0: 0b01000}, "18 < age <= 40.5"),
        ({0: 0b10001}, "(age > 40.5 or missing)"),
        ({0: 0b11100, 1: 0b00001}, "age is not missing AND smoker is missing"),
        ({1: 0b01000}, "smoker = no"),
        ({1: 0b10100}, 'smoker in {former, "yes, daily"}'),
        ({1: 0b10110}, "smoker != no"),
        ({1: 0b10011}, "(smoker not in {former, no} or missing)"),
        ({2: 0b01000}, "1970-01-02 < seen <= 1970-01-02T01:00:00"),
    ],
)
def test_how_conditions_read(condition, text):
    assert condition_text(condition, ENCODING) == text
    assert condition_of(parse_rules(f"IF {text} THEN x", ENCODING)[0], ENCODING) == condition


@given(generators, st.lists(awkward, min_size=6, max_size=6, unique=True))
def test_any_printed_rule_reads_back_as_itself(rng, words):
    edges = np.sort(rng.normal(size=4) * 10.0 ** rng.integers(-12, 20))
    encoding = Encoding(
        [
            Attribute(words[0], "number", True, edges),
            Attribute(words[1], "category", True, categories=tuple(words[2:5])),
        ]
    )
    for _ in range(8):
        condition = random_condition(encoding, rng, 0.8)
        line = f"IF {condition_text(condition, encoding)} THEN {quoted(words[5])}  # 3 rows"
        (rule,) = parse_rules(line, encoding)
        assert (condition_of(rule, encoding), rule.outcome) == (condition, words[5])


@given(st.lists(st.sampled_from([*PIECES, "age", "smoker", "seen", "3", "no", " AND ", "1e999"])))
def test_any_other_text_is_read_or_refused_clearly(pieces):
    with contextlib.suppress(InputError):
        rules = parse_rules(f"IF {''.join(pieces)} THEN x", ENCODING)
        encoding = with_bounds_of(rules, ENCODING)
        assert all(isinstance(condition_of(rule, encoding), dict) for rule in rules)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("IF weight > 3 THEN x", "no column 'weight'"),
        ("IF smoker = maybe THEN x", "no category 'maybe'"),
        ("IF age >= 3 THEN x", "one of these forms"),
        ("IF age = 3 THEN x", "is ordered"),
        ("\nIF age > old THEN x", "Line 2.*'old'"),
    ],
)
def test_a_mistake_in_a_written_rule_is_named(text, message):
    with pytest.raises(InputError, match=message):
        parse_rules(text, ENCODING)


@pytest.mark.parametrize("category", ["missing", "is missing", "is not missing", "or missing"])
def test_a_category_is_not_taken_for_a_test_of_gaps(category):
    encoding = Encoding([Attribute("a", "category", categories=(category, "b"))])
    (rule,) = parse_rules(f"IF {condition_text({0: 0b100}, encoding)} THEN x", encoding)
    assert condition_of(rule, encoding) == {0: 0b100}


def test_a_written_bound_of_minus_zero_is_zero():
    X = pd.DataFrame({"age": [0.0, 5.0]})
    model = UCSClassifier(init="IF age <= -0.0 THEN young", n_steps=0).fit(X, ["young", "old"])
    assert model.rules_.matches(X)[:, 0].tolist() == [True, False]


def test_a_written_bound_is_used_exactly():
    X = pd.DataFrame({"age": [10, 30, 50, 70]})
    model = UCSClassifier(init="IF age > 33.3 THEN old", n_steps=0).fit(
        X, ["young", "young", "old", "old"]
    )
    assert model.rules_[0].text == "IF age > 33.3 THEN old"
    assert model.predict(pd.DataFrame({"age": [33.3, 33.31]})).tolist()[1] == "old"
    assert model.rules_.matches(pd.DataFrame({"age": [33.3, 33.31]}))[:, 0].tolist() == [
        False,
        True,
    ]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("age <= 18", [1, 0, 0, 0]),
        ("(18 < age <= 40.5 or missing)", [0, 1, 1, 1]),
        ("smoker != no", [0, 1, 1, 0]),
        ("smoker in {no, former}", [1, 1, 0, 0]),
    ],
)
def test_bounds_gaps_and_unseen_values_match_as_printed(text, expected):
    rows = [[18, "no", None], [18.0001, "former", None], [40.5, "pipe", None], [None, None, None]]
    condition = condition_of(parse_rules(f"IF {text} THEN x", ENCODING)[0], ENCODING)
    assert [matches(condition, row) for row in ENCODING.encode(rows)] == expected
