"""The two-step paper's experimental claims, judged on learning curves and run times."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from evorules.lab.reproductions.claims import Claim, gain_verdict, points_text, verdict_if
from evorules.lab.reproductions.multiplexers import ARMS, CONTROL, ONE_STEP, TWO_STEP, Contrast
from evorules.lab.statistics.significance import Interval, mean_interval

# For each contrast and arm, the accuracy by [run, point].
Curves = Mapping[Contrast, Mapping[str, NDArray[np.float64]]]
Summary = Callable[[NDArray[np.float64]], NDArray[np.float64]]

# What "almost equal" is taken to mean.
SAME_ACCURACY, SAME_TIME = 0.01, 1.1
RESAMPLES = 4_000
# Bits and β of the one case in which the paper itself finds one step faster.
PAPERS_EXCEPTION = 11, 0.25
JUDGING_NOTE = (
    "Speed is the mean accuracy over a learning curve, and final accuracy that over its last "
    "tenth. A gain is reproduced if its interval is above zero. It is explained by the control, "
    "one step at the matched rate, if that gives at least half of it or can't be told apart from "
    "two steps. Intervals are not adjusted for the number of claims."
)


def speed(curves: NDArray[np.float64]) -> NDArray[np.float64]:
    return curves.mean(axis=1)


def final(curves: NDArray[np.float64]) -> NDArray[np.float64]:
    return curves[:, -max(curves.shape[1] // 10, 1) :].mean(axis=1)


def gains(scores: Mapping[str, NDArray[np.float64]]) -> list[Interval]:
    """Of two steps over one step, and over the control."""
    return [mean_interval(scores[TWO_STEP] - scores[arm]) for arm in (ONE_STEP, CONTROL)]


def summarised(curves: Curves, contrast: Contrast, summary: Summary) -> dict[str, NDArray]:
    return {arm: summary(runs) for arm, runs in curves[contrast].items()}


def curve_claims(curves: Curves, figures: Mapping[int, Sequence[Contrast]]) -> Iterator[Claim]:
    for bits, contrasts in figures.items():
        for contrast in contrasts:
            found = gains(summarised(curves, contrast, speed))
            if (bits, contrast.beta) == PAPERS_EXCEPTION:
                claim = f"{_case(contrast)}: one step learns faster (the paper's exception)."
                yield Claim(claim, _gains_text(*found), verdict_if(found[0].high < 0))
            else:
                yield _gain_claim(f"{_case(contrast)}: two steps learn faster.", found)
    smallest, *larger = figures
    for contrast in figures[smallest]:
        gain = gains(summarised(curves, contrast, final))[0]
        yield Claim(
            f"{_case(contrast)}: final accuracy is almost equal.",
            f"{points_text(gain)} points, against a margin of ±{100 * SAME_ACCURACY:g}.",
            verdict_if(max(-gain.low, gain.high) < SAME_ACCURACY),
        )
    for contrast in (contrast for bits in larger for contrast in figures[bits]):
        if (contrast.bits, contrast.beta) != PAPERS_EXCEPTION:
            found = gains(summarised(curves, contrast, final))
            yield _gain_claim(f"{_case(contrast)}: two steps end more accurate.", found)
    for bits, contrasts in figures.items():
        speeds = [summarised(curves, contrast, speed) for contrast in contrasts]
        yield _sensitivity(bits, speeds)
        change = mean_interval(speeds[-1][ONE_STEP] - speeds[0][ONE_STEP])
        yield Claim(
            f"{bits} bits: one step gets worse as β rises.",
            f"{points_text(change)} points from β {contrasts[0].beta} to {contrasts[-1].beta}.",
            verdict_if(change.high < 0),
        )


def _case(contrast: Contrast) -> str:
    return f"{contrast.bits} bits, {contrast.rates_text}"


def _gains_text(gain: Interval, over_control: Interval) -> str:
    return (
        f"{points_text(gain)} points over one step, "
        f"and {points_text(over_control)} over the control."
    )


def _gain_claim(claim: str, found: Sequence[Interval]) -> Claim:
    return Claim(claim, _gains_text(*found), gain_verdict(*found))


def _sensitivity(bits: int, speeds: Sequence[Mapping[str, NDArray[np.float64]]]) -> Claim:
    """Sensitivity is the range of mean speed over the pairs of rates, with a bootstrap of runs."""
    by_arm = {arm: np.array([pair[arm] for pair in speeds]).T for arm in ARMS}

    runs = len(by_arm[TWO_STEP])
    resampled = np.random.default_rng(0).integers(runs, size=(RESAMPLES, runs))
    spread = {arm: np.ptp(scores.mean(axis=0)) for arm, scores in by_arm.items()}
    bootstrap = {arm: np.ptp(by_arm[arm][resampled].mean(axis=1), axis=1) for arm in ARMS}

    def narrowing(arm: str) -> Interval:
        low, high = np.quantile(bootstrap[arm] - bootstrap[TWO_STEP], [0.025, 0.975])
        return Interval(spread[arm] - spread[TWO_STEP], low, high)

    ranges = ", ".join(f"{arm} {100 * spread[arm]:.2f}" for arm in ARMS)
    gain = narrowing(ONE_STEP)
    return Claim(
        f"{bits} bits: two steps are less sensitive to the rates.",
        f"Range of speed in points: {ranges}. Narrower than one step by {points_text(gain)}.",
        gain_verdict(gain, narrowing(CONTROL)),
    )


def time_ratio(seconds: pd.DataFrame, arm: str) -> tuple[float, float, float]:
    """Two steps' time over an arm's, as a geometric mean with its interval over the runs."""
    found = mean_interval(np.log(seconds[TWO_STEP] / seconds[arm]).groupby(level="run").mean())
    return np.exp(found.mean), np.exp(found.low), np.exp(found.high)


def time_claim(seconds: pd.DataFrame) -> Claim:
    ratios = {arm: time_ratio(seconds, arm) for arm in (ONE_STEP, CONTROL)}
    texts = ["{:.2f} [{:.2f}, {:.2f}]".format(*ratio) for ratio in ratios.values()]
    _, low, high = ratios[ONE_STEP]
    return Claim(
        "The run time is almost the same.",
        f"Two steps take {texts[0]} times as long as one, and {texts[1]} times as long as the "
        f"control, against a margin of {SAME_TIME}.",
        verdict_if(max(1 / low, high) < SAME_TIME),
    )
