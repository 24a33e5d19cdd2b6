"""Whether scores can be read as chances, in words and charts."""

import math
from dataclasses import replace

import numpy as np

from ..analysis.analysis import Analysis
from ..core.calibration import Calibration, NoCalibration
from ..core.intervals import Estimate
from .blocks import Answer, Block, Fact, Facts, Figure, Fold, Row
from .figures import NEUTRAL, RIGHT_WASH, axis, guide, line, plot, share_axis
from .notes import on_chances
from .numbers import decimal, interval, percent

QUESTION = "Can the scores be read as chances?"


def verdict(analysis: Analysis, question: str = QUESTION) -> Answer:
    answer = _verdict(analysis.calibration, question)
    return replace(answer, details=[*answer.details, *on_chances(analysis)])


def details(analysis: Analysis, question: str = QUESTION) -> Answer:
    """The verdict with the reliability and decision curves, the slope, and the Brier split."""
    fit, answer = analysis.calibration, verdict(analysis, question)
    if isinstance(fit, NoCalibration):
        return answer
    figures: list[Block] = [_reliability(fit), *_decision_curve(fit)]
    brier = Fold("The Brier score, split", [_brier_split(fit)])
    return replace(answer, blocks=[Row(figures), _logistic_fit(fit), brier])


def _verdict(fit: Calibration | NoCalibration, question: str) -> Answer:
    if isinstance(fit, NoCalibration):
        return Answer(f"That does not apply here: {fit.why}.", question=question)
    # A whole percentage would hide a gap among small chances.
    digits = int(min(fit.says, 1 - fit.says) < 0.1)
    says, happens = percent(fit.says, digits), percent(fit.happens, digits)
    example = (
        f"when it is {says} sure, it is right about {happens} of the time"
        if fit.is_top_label
        else f"when it says {says}, it happens about {happens} of the time"
    )
    text, detail = {
        "calibrated": (
            f"Yes: {example}.",
            "No broad range of scores is further off, and a big gap is ruled out.",
        ),
        "miscalibrated": (
            f"No: {example}.",
            "Do not take the scores at face value. How well they rank is another matter.",
        ),
        "too-few": (
            "Cannot tell: the test has too few cases.",
            f"Here, {example}; but the true gap could be small or large.",
        ),
    }[fit.verdict]
    return Answer(text, [detail], question=question)


def _logistic_fit(fit: Calibration) -> Facts:
    def fact(name: str, estimate: Estimate, ideal: int) -> Fact:
        range_or_why = estimate.why or interval(estimate, decimal)
        beside = " · ".join(filter(None, [range_or_why, f"ideal: {ideal}"]))
        return Fact(name, decimal(estimate.value), beside)

    return Facts(
        [
            fact("Calibration slope", fit.slope, 1),
            fact("Calibration intercept", fit.intercept, 0),
            fact("Observed to expected", fit.observed_to_expected, 1),
        ]
    )


def _brier_split(fit: Calibration) -> Facts:
    def shown(value: float) -> str:
        return decimal(value) if value >= 0.1 else f"{value:.5f}"

    brier = fit.miscalibration - fit.discrimination + fit.uncertainty
    parts = [
        ("Brier score", brier, "of being right" if fit.is_top_label else "lower is better"),
        ("= Miscalibration", fit.miscalibration, "what recalibrating would remove"),
        ("− Discrimination", fit.discrimination, "what the ranking earns"),
        ("+ Uncertainty", fit.uncertainty, "the score with no model"),
    ]
    return Facts([Fact(name, shown(value), meaning) for name, value, meaning in parts])


def _reliability(fit: Calibration) -> Figure:
    score, curve = fit.curve["score"], fit.curve
    top = min(1.0, 1.1 * float(max(score.max(), curve["observed"].max()))) or 1.0
    # To what a chart can show, since a report holds these, and they may be single cases' scores.
    digits = 2 - math.floor(math.log10(top * 0.9))
    score, top, edge = score.round(digits), round(top, digits), {"width": 0}
    data = [
        line(score, curve["low"], style=edge, hoverinfo="skip"),
        line(
            score,
            curve["high"],
            "Range of a calibrated model",
            edge,
            fill="tonexty",
            fillcolor=RIGHT_WASH,
            hoverinfo="skip",
        ),
        guide([0, top], [0, top]),
        line(
            score,
            curve["observed"],
            "This model",
            mode="lines+markers" if len(score) < 30 else "lines",
        ),
    ]
    says, happens = (
        ("Its confidence", "How often it is right")
        if fit.is_top_label
        else ("What it says", "How often it happens")
    )
    return Figure("Reliability", plot(data, share_axis(says, top), share_axis(happens, top)))


def _decision_curve(fit: Calibration) -> list[Figure]:
    if (curve := fit.decision_curve) is None:
        return []
    top = float(np.max([curve["model"], curve["all"]]).clip(min=1e-6))
    data = [
        line(curve["threshold"], curve["model"], "This model"),
        line(curve["threshold"], curve["all"], "Flag all", {"color": NEUTRAL, "dash": "dot"}),
        guide([0, 1], [0, 0], "Flag none"),
    ]
    x = share_axis("The chance at which acting becomes worthwhile")
    y = axis("Net benefit per case", range=[-0.2 * top, 1.1 * top])
    return [Figure("Decision curve", plot(data, x, y))]
