import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from evorules import InputError, XCSClassifier
from evorules.engine.update import rates_of
from evorules.systems import xcs
from tests import reference
from tests.reference import MIXED, compiled, generators, population_of

FIELDS = ("prediction", "error", "fitness", "niche_size", "experience", "numerosity")


def one_rule_after(n_steps, **parameters):
    """The one rule of a population that is paid 1000 at every step."""
    start = {"initial_prediction": 0, "initial_error": 0, "initial_fitness": 0}
    model = XCSClassifier(n_steps=n_steps, p_wildcard=1, theta_ga=1e9, **start | parameters)
    return model.fit([[0]], [0]).rules_[0].statistics


@pytest.mark.parametrize(
    ("beta", "eta", "predictions", "errors"),
    [
        (0.5, 0.7, [200, 300, 410, 495, 570.5], [500, 650, 825, 902.5, 951.25]),
        (0.8, 0.5, [300, 360, 522, 584.4, 677.88], [800, 720, 1056, 953.6, 1051.2]),
    ],
)
def test_the_two_step_update_gives_the_values_of_its_equations(beta, eta, predictions, errors):
    rules = [one_rule_after(steps, beta=beta, eta=eta, mam=False) for steps in range(1, 6)]
    assert [rule["prediction"] for rule in rules] == pytest.approx(predictions)
    assert [rule["error"] for rule in rules] == pytest.approx(errors)
    assert [1000 * rule["fitness"] for rule in rules] == pytest.approx(predictions)


def test_four_steps_follow_their_recurrence():
    values = [0, 0, 0, 0]
    for _ in range(7):
        values.append(0.3 * values[-1] + 0.2 * values[-2] + 0.1 * values[-4] + 0.4 * 1000)
    rule = one_rule_after(7, beta=0.7, eta=[0.8, 1, 0.9], mam=False)
    assert rule["prediction"] == pytest.approx(values[-1])


def test_mam_leaves_a_history_that_holds_the_mean():
    assert one_rule_after(20, beta=0.5, eta=0.7, mam=True)["prediction"] == pytest.approx(1000)


@given(generators, st.booleans(), st.booleans(), st.sampled_from([5, 2.5]))
def test_eta_of_one_is_plain_xcs(rng, mam, error_first, nu):
    model = XCSClassifier(beta=0.3, eta=1, mam=mam, error_first=error_first, nu=nu, epsilon_0=10)
    system = model.set_params(n_steps=0, population_size=2).fit([[0]], [0])._system()
    population = population_of(
        [{}] * 4,
        MIXED,
        prediction=rng.uniform(990, 1000, 4),
        error=rng.uniform(0, 20, 4),
        fitness=rng.random(4),
        experience=rng.integers(0, 6, 4),
        numerosity=rng.integers(1, 5, 4),
    )
    plain = [{name: rule[name].item() for name in FIELDS} for rule in population.rules[:4]]
    niche = np.arange(4, dtype=np.uint32)
    for payoff in rng.choice([1000.0, 1000.0, 900.0], 6):
        for slot in niche:
            compiled(xcs.update_prediction)(population, slot, payoff, system)
        compiled(xcs.update_fitness)(population, niche, system, np.empty(4))
        reference.xcs_update(plain, payoff, 0.3, mam, error_first, nu=nu)
    for name in FIELDS:
        assert population.rules[name][:4] == pytest.approx([rule[name] for rule in plain])


@pytest.mark.parametrize(
    ("beta", "eta", "message"),
    [
        (0.2, 0.8, r"beta must be in \(0.2, 1\]"),
        (0.5, [0.7, 0.7], r"beta must be in \(0.6, 1\]"),
        (1, [0.5, 0.5], "No beta would do"),
        (0, 1, r"beta must be a number in \(0, 1\]"),
        (0.5, 1.1, r"eta must be a number in \(0, 1\]"),
        (float("nan"), 1, "beta must be"),
    ],
)
def test_invalid_rates_are_refused_with_the_valid_range(beta, eta, message):
    with pytest.raises(InputError, match=message):
        XCSClassifier(beta=beta, eta=eta).fit([[0]], [0])


def test_the_matched_rate():
    matched = [rates_of(*rates).matched_rate for rates in [(0.25, 0.8), (0.5, 0.7), (0.8, 0.5)]]
    assert matched == pytest.approx([0.042, 0.154, 0.2], abs=0.0005)
