import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

from evorules import XCSClassifier
from evorules.lab import Dynamics


@pytest.mark.parametrize(
    ("rates", "p", "error", "poles", "limits"),
    [
        (
            (0.5, 0.7),
            [200, 300, 410, 495, 570.5],
            [500, 650, 825, 902.5, 951.25],
            [0.852080, -0.352080],
            [8.125, 1.09375],
        ),
        (
            (0.8, 0.5),
            [300, 360, 522, 584.4, 677.88],
            [800, 720, 1056, 953.6, 1051.2],
            [0.814143, -0.614143],
            [10.666667, 1.469388],
        ),
    ],
)
def test_published_values(cli, rates, p, error, poles, limits):
    found = json.loads(cli("dynamics", "--beta", rates[0], "--eta", rates[1], "--json").out)
    assert found["step_response"]["prediction"][:5] == pytest.approx(p)
    assert found["step_response"]["error"][:5] == pytest.approx(error)
    assert [pole["real"] for pole in found["poles"]] == pytest.approx(poles, abs=1e-6)
    assert found["ratio_limits"] == pytest.approx(limits)


def test_speed_and_noise():
    two, one = Dynamics(0.5, 0.7), Dynamics(0.5)
    assert (two.updates_to_accuracy, one.updates_to_accuracy) == (126, 29)
    assert one.settling_time == 6  # 0.5⁶ is the first power below 0.02.
    assert two.matched_rate == pytest.approx(0.2 / 1.3)
    assert one.noise_gain == pytest.approx(0.5 / 1.5)
    three = Dynamics(0.7, [0.8, 0.7])
    impulse = three.response(np.eye(1, 500)[0])["prediction"].to_numpy()
    assert three.noise_gain == pytest.approx(impulse @ impulse)
    assert 1 / three.matched_rate == pytest.approx(impulse @ np.arange(1, 501))


def compiled_response(beta, eta, rewards):
    """p, ε and F of the only rule of a real XCS, after each reward."""
    zeros = {"initial_prediction": 0, "initial_error": 0, "initial_fitness": 0}
    model = XCSClassifier(beta=beta, eta=eta, mam=False, theta_ga=1e9, population_size=10, **zeros)
    history = []
    for reward in rewards:
        model.set_params(reward=[[reward]]).partial_fit([[0]], ["only"], classes=["only"])
        statistics = model.rules_.statistics
        history.append([statistics[name].item() for name in ("prediction", "error", "fitness")])
    return np.array(history)


@pytest.mark.parametrize(("beta", "eta"), [(0.2, 1), (0.5, 0.7), (0.7, [0.8, 0.7])])
def test_the_compiled_update_follows_the_analytic_response(beta, eta):
    update = Dynamics(beta, eta)
    constant = compiled_response(beta, eta, [1000] * 20)
    assert constant == pytest.approx(update.step_response(20).to_numpy())

    frequency, times = 0.6, np.arange(90)
    p = compiled_response(beta, eta, 1000 * np.sin(frequency * times))[:, 0]
    _, (gain,) = signal.freqz([update.gain], update.polynomial, worN=[frequency])
    settled = 1000 * abs(gain) * np.sin(frequency * times + np.angle(gain))
    assert p[-10:] == pytest.approx(settled[-10:], abs=0.05)


@given(st.floats(0.05, 1), st.floats(0, 0.95))
def test_rates_inside_the_region_converge_with_the_papers_transfer_functions(beta, history):
    eta = 1 - history * beta
    update = Dynamics(beta, eta)
    assert update.stable and update.refusal is None
    end = update.step_response(2 * update.updates_to_accuracy + 5).iloc[-1]
    assert end.tolist() == pytest.approx([1000, 0, 1], abs=1e-4)
    z = np.exp(0.7j)
    delta = z**2 - (1 - beta) * z - (1 - eta)
    equations = {
        "error_transfer": beta * z * (z - 1) * (z + 1 - eta) / delta**2,
        "error_ratio": z * (z + 1 - eta) * (z - 1 + beta) ** 2 / delta**2,
    }
    for name, value in equations.items():
        above, below = getattr(update, name)
        assert np.polyval(above, z) / np.polyval(below, z) == pytest.approx(value)
    assert update.ratio_limits == pytest.approx(
        (beta**2 * (2 - eta) / (beta + eta - 1) ** 2, eta * (2 - beta) ** 2 / (1 - beta + eta) ** 2)
    )


def test_jurys_conditions_agree_with_the_poles():
    rng = np.random.default_rng(0)
    updates = [Dynamics(rng.uniform(0, 2), rng.uniform(0.3, 1.7, n % 6)) for n in range(600)]
    assert 100 < sum(update.stable for update in updates) < 500
    assert all(update.stable == (abs(update.poles[0]) < 1) for update in updates)


@pytest.mark.parametrize("rates", [(0.2, 0.8), (0.1, 0.3), (3, 1), (0, 1), (0.3, 0.6, 0.6)])
def test_unstable_rates_are_analysed_too(cli, rates):
    run = cli("dynamics", "--beta", rates[0], "--eta", *rates[1:])
    assert run.status == 0 and "not met" in run.out and "not stable" in run.out


def test_the_report_has_its_plots(cli, tmp_path):
    assert cli("dynamics", "--beta", 0.9, "--eta", 0.8, 0.7, "--output", tmp_path).status == 0
    names = {path.stem for path in tmp_path.glob("plots/*.png")}
    assert names == {"stability", "step-response", "figure-1"}
    assert cli("dynamics", "--beta", "nan").status == 2
