"""The report of `evorules dynamics`."""

from collections.abc import Iterator

import numpy as np

from evorules.lab.dynamics.update import (
    ON_THE_EDGE,
    PAPER_RATES,
    LinearUpdate,
    characteristic_polynomial,
    jury,
)
from evorules.lab.wording import listing, rates_text
from evorules.report import dynamics_plots
from evorules.report.document import Document, Item, Plot, Section
from evorules.report.table import Table

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def dynamics_report(update: LinearUpdate) -> Document:
    updates = {rates_text(update.beta, update.eta): update}
    if update.steps > 1:
        updates["one step, same β"] = update.with_rates(update.beta)
        if update.matched_rate is not None:
            updates["one step, matched rate"] = update.with_rates(update.matched_rate)
    sections = [
        Section("Stability", list(_stability(update))),
        Section("Response to a constant reward", list(_responses(update, updates))),
        Section("Frequency response", list(_frequencies(update))),
    ]
    title = f"The {update.steps}-step update with {next(iter(updates))}"
    return Document(title, _summary(update), sections)


def polynomial_text(coefficients: np.ndarray) -> str:
    terms = []
    for power, coefficient in zip(range(len(coefficients))[::-1], coefficients, strict=True):
        if abs(coefficient) > 1e-12:
            size = f"{abs(coefficient):.6g}"
            z = "z" * (power > 0) + str(power).translate(_SUPERSCRIPTS) * (power > 1)
            terms.append(
                f"{'−' if coefficient < 0 else '+'} {'' if size == '1' and z else size}{z}"
            )
    return " ".join(terms).removeprefix("+ ") or "0"


def _summary(update: LinearUpdate) -> list[str]:
    poles = (f"{pole if pole.imag else pole.real:.6f}" for pole in update.poles)
    summary = [
        f"The characteristic polynomial is Δ(z) = {polynomial_text(update.polynomial)}. "
        f"Its poles: {listing(poles)}."
    ]
    if update.stable:
        summary.append("The update is stable: every pole lies inside the unit circle.")
    else:
        failed = listing(condition.text for condition in update.jury if not condition.met)
        summary.append(f"The update is not stable. It fails {failed}.")
    if update.refusal is not None:
        summary.append(f"XCS refuses these rates, which lie outside (27). {update.refusal}")
    elif update.steps > 1:
        summary.append(
            f"One step with β = {update.matched_rate:.4g} has the same mean delay. "
            "That matched rate is the fair comparison."
        )
    return summary


def _stability(update: LinearUpdate) -> Iterator[Item]:
    rows = [
        (each.text, "met" if each.met else "not met", f"{round(each.margin, 12) + 0:.6g}")
        for each in update.jury
    ]
    header = ["Condition", "Result", "Margin"]
    yield Table("jury", "Jury's conditions (25).", header, rows, text_columns=2, leading=True)
    beta, eta = np.meshgrid(np.linspace(-1.2, 3.2, 441), np.linspace(-0.2, 2.2, 241))
    polynomials = characteristic_polynomial(beta, eta, *update.eta[1:])
    stable = np.all([margin > ON_THE_EDGE for _, margin in jury(polynomials)], axis=0)
    allowed = stable & (polynomials[1:] <= ON_THE_EDGE).all(axis=0)
    point = update.beta, next(iter(update.eta), 1.0)
    yield Plot(
        "stability",
        "The stable rates" + ", with the later η fixed" * (update.steps > 2) + ", and the poles.",
        dynamics_plots.stability_plot(beta, eta, stable, allowed, point, update.poles),
    )


def _responses(update: LinearUpdate, updates: dict[str, LinearUpdate]) -> Iterator[Item]:
    figures = {
        "beta": "β",
        "gain": "Gain g",
        "settling_time": "Updates until p and F are within 2%",
        "updates_to_accuracy": f"Updates until ε < {update.epsilon_0:g}",
        "noise_gain": "Variance of p / variance of R",
        "error_gain": "ε / true mean error",
    }
    rows = [
        (title, *(_number(getattr(each, name)) for each in updates.values()))
        for name, title in figures.items()
    ]
    caption = f"Speed and noise, from a start at zero with R = {update.reward:g}."
    yield Table("figures", caption, ["", *updates], rows, leading=True)
    first = update.step_response(5)
    rows = [(number, *map(_number, row)) for number, *row in first.itertuples()]
    yield Table("steps", "The first updates.", ["Update", "p", "ε", "F"], rows, leading=True)
    length = max(int(1.5 * (update.settling_time or 0)), 30)
    responses = {name: each.step_response(min(length, 10_000)) for name, each in updates.items()}
    yield Plot("step-response", "Step responses.", dynamics_plots.step_plot(responses))


def _frequencies(update: LinearUpdate) -> Iterator[Item]:
    transfers = {"One step, (43)": update.with_rates(update.beta).error_transfer}
    if update.steps > 1:
        transfers[f"{update.steps} steps, (44)"] = update.error_transfer
        transfers["Their ratio H, (45)"] = update.error_ratio
    rows = [
        (name, f"({polynomial_text(above)}) / ({polynomial_text(below)})")
        for name, (above, below) in transfers.items()
    ]
    if update.ratio_limits is not None and update.steps > 1:
        names = "|H| at ω = 0, (46)", "|H| at ω = π, (48)"
        rows += zip(names, (f"{limit:.8g}" for limit in update.ratio_limits), strict=True)
    caption = "Transfer functions from R to ε, which hold while p ≤ R."
    yield Table("transfer", caption, ["Function", "Value"], rows, text_columns=2, leading=True)
    yield "H is a ratio of errors: where |H| > 1, the error is greater than with one step."
    yield figure_one(*[update] * (update.stable and update.steps > 1))


def figure_one(*updates: LinearUpdate) -> Plot:
    """The paper's Figure 1, with any further updates."""
    frequencies = np.linspace(-np.pi, np.pi, 801)
    amplitudes = {
        rates_text(update.beta, update.eta): update.ratio_amplitude(frequencies)
        for update in (*updates, *(LinearUpdate(*rates) for rates in PAPER_RATES))
    }
    caption = "The paper's Figure 1: |H|, and the same magnified around 1."
    return Plot("figure-1", caption, dynamics_plots.amplitude_plot(frequencies, amplitudes))


def _number(value: float | None) -> str:
    return "–" if value is None else f"{round(value, 12) + 0:,.7g}"
