"""Whether scores can be read as probabilities: the reliability curve, its test and its verdict.

The curve and the split of the Brier score are CORP's (doi:10.1073/pnas.2016191118).
"""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, Literal, NamedTuple

import numpy as np

from .arrays import Amounts, Floats, Ints, Mask, ratio, total
from .curves import net_benefit
from .evaluation import plain
from .intervals import Z95, Estimate, z95
from .logistic_calibration import ScoreBins, expit, logistic_calibration, logit
from .losses import brier_score, log_losses
from .predictions import WHY_NO_PROBABILITIES, Model, Predictions, answers
from .significance import LEVEL, Tolerance, Verdict, combined
from .sweep import SortedScores, Steps, Sweep

SIMULATIONS = 499
FEWEST_CASES = 30
MOST_POOLS = 600
DECISION_THRESHOLDS = np.arange(1, 100) / 100

# On the log odds ratio of what happens to what the scores say.
TOLERANCE = Tolerance(negligible=math.log(1.5), acceptable=math.log(2))
Z_CLEAR, Z_RULED_OUT = 2.5, 1.645
# Scores are cut into 2 to 4 ranges of equal Fisher information, with this much each if possible.
RANGE_INFORMATION = 40
# A range can hide a thin tail, so each tenth of the scale is tested too, where its gap is wide.
Z_CLEAR_IN_TENTH, WIDE_GAP, FEWEST_IN_TENTH = 3.0, 0.05, 10
_LOG_ODDS_RATIOS = np.linspace(-8, 8, 321)

_NAMES: dict[Verdict, Literal["calibrated", "miscalibrated", "too-few"]] = {
    "fine": "calibrated",
    "bad": "miscalibrated",
    "cannot-tell": "too-few",
}


@dataclass(frozen=True, eq=False)
class Calibration:
    """How well scores match observed frequencies: the verdict, its test, and the curves."""

    verdict: Literal["calibrated", "miscalibrated", "too-few"]
    p: float
    says: float  # the mean score in the range whose gap matters most
    happens: float  # and how often the event follows it
    slope: Estimate
    intercept: Estimate
    observed_to_expected: Estimate
    miscalibration: float  # Brier = miscalibration - discrimination + uncertainty
    discrimination: float
    uncertainty: float
    is_top_label: bool
    curve: dict[str, Floats]  # score, observed, and the band (low, high) of a calibrated model
    decision_curve: dict[str, Floats] | None  # threshold, model, all

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(vars(self)))


@dataclass(frozen=True)
class NoCalibration:
    """Why calibration cannot be judged."""

    why: str

    def to_dict(self) -> dict[str, Any]:
        return {"verdict": None, "why": self.why}


def calibration(predictions: Predictions, model: Model) -> Calibration | NoCalibration:
    """Judge a model's calibration; with many classes, that of its top-label confidence."""
    if model.scores is None:
        return NoCalibration(WHY_NO_PROBABILITIES["label"])
    judged = answers(predictions, model) if not predictions.is_binary else None
    rows, scored = (judged, judged.models[0]) if judged else (predictions, model)
    if scored.kind != "probability":
        return NoCalibration(WHY_NO_PROBABILITIES["raw"])
    return predictions.remember(
        "calibration", model, lambda: _calibration(rows, scored, judged is not None)
    )


def _calibration(predictions: Predictions, model: Model, is_top_label: bool) -> Calibration:
    sweep = predictions.sweep(model)
    pools = _pooled(sweep)
    p, simulated_fits = _simulated_test(pools, is_plain=sweep.sampling.is_plain)
    verdict, says, happens = _verdict(pools, is_test_failed=p < LEVEL)
    if (sweep.sampling.subjects or predictions.cases) < FEWEST_CASES:
        verdict = "cannot-tell"
    brier = brier_score(predictions, model).value or 0
    rate = sweep.positives.cases / sweep.cases
    recalibrated, uncertainty = _recalibrated_brier(sweep), rate * (1 - rate)
    low, high = np.quantile(simulated_fits, [0.025, 0.975], axis=0)
    observed = _isotonic(pools.positives, pools.cases)
    benefits = dict(zip(("model", "all"), net_benefit(sweep, DECISION_THRESHOLDS), strict=True))
    return Calibration(
        _NAMES[verdict],
        p,
        says,
        happens,
        *logistic_calibration(sweep, pools),
        max(brier - recalibrated, 0),
        max(uncertainty - recalibrated, 0),
        uncertainty,
        is_top_label,
        {"score": pools.score, "observed": observed, "low": low, "high": high},
        None if is_top_label else {"threshold": DECISION_THRESHOLDS, **benefits},
    )


class _RangeGap(NamedTuple):
    """The mean score in one range of scores, the observed frequency there, and their verdict."""

    verdict: Verdict
    says: float
    happens: float

    @property
    def size(self) -> float:
        return abs(self.says - self.happens)


def _verdict(pools: ScoreBins, *, is_test_failed: bool) -> tuple[Verdict, float, float]:
    """The verdict, and the widest of the gaps that it rests on."""
    information = pools.independent * pools.score * (1 - pools.score)
    ranges = np.clip(information.sum() // RANGE_INFORMATION, 2, 4)
    in_range = np.floor(ratio(information.cumsum() - information / 2, information.sum()) * ranges)
    in_range = in_range.clip(max=ranges - 1)
    gaps = [_range_gap(pools, in_range == each, Z_CLEAR) for each in np.unique(in_range)]
    in_tenth = np.floor(pools.score * 10).clip(max=9)
    for tenth in np.unique(in_tenth):
        if pools.independent[in_tenth == tenth].sum() >= FEWEST_IN_TENTH:
            gap = _range_gap(pools, in_tenth == tenth, Z_CLEAR_IN_TENTH)
            gaps += [gap] if gap.verdict == "bad" and gap.size >= WIDE_GAP else []
    verdict = combined(gap.verdict for gap in gaps)
    widest = max((gap for gap in gaps if gap.verdict == verdict), key=lambda gap: gap.size)
    # The ranges' tests are normal approximations, which a few cases can mislead.
    is_confirmed = verdict != "bad" or is_test_failed
    return verdict if is_confirmed else "cannot-tell", widest.says, widest.happens


def _range_gap(pools: ScoreBins, chosen: Mask, z_clear: float) -> _RangeGap:
    """Judge the chosen pools, by score tests of each odds ratio that they might be off by."""
    cases, score, independent = pools.cases[chosen], pools.score[chosen], pools.independent[chosen]
    chance = expit(logit(score) + _LOG_ODDS_RATIOS[:, None])
    observed, variance = pools.positives[chosen].sum(), chance * (1 - chance)
    z = (observed - chance @ cases) / np.sqrt(variance @ (cases**2 / independent) + 1e-300)
    falling = np.minimum.accumulate(z)
    low, estimate, high = np.interp([-Z_RULED_OUT, 0, Z_RULED_OUT], -falling, _LOG_ODDS_RATIOS)
    is_clear = abs(z[len(z) // 2]) > z_clear
    verdict = TOLERANCE.judge(abs(estimate), max(-low, high), is_significant=is_clear)
    return _RangeGap(
        verdict, float(np.average(score, weights=cases)), float(observed / cases.sum())
    )


def _simulated_test(pools: ScoreBins, *, is_plain: bool) -> tuple[float, Floats]:
    """The p-value by simulating a calibrated model, and the isotonic fit of each simulation.

    Pools with an effective size under 1 are simulated with their neighbours.
    """
    before = np.cumsum(pools.independent) - pools.independent
    merged = np.unique(np.floor(before + 1e-6), return_inverse=True)[1]
    sizes = np.bincount(merged, pools.independent).round().clip(min=1).astype(np.int64)
    cases = np.bincount(merged, pools.cases)
    score = (np.bincount(merged, pools.score * pools.cases) / cases).round(10).clip(0, 1)
    observed = (np.bincount(merged, pools.positives) / cases * sizes).round(6)
    # Seeded by the data: one fixed seed would lean the same way for every file.
    random = np.random.default_rng(observed.astype(np.int64))
    positives = np.vstack([observed, random.binomial(sizes, score, (SIMULATIONS, len(sizes)))])
    fits = np.array([_isotonic(each, sizes) for each in positives])

    def log_loss(chance: Floats) -> Floats:
        each = positives * log_losses(chance) + (sizes - positives) * log_losses(1 - chance)
        return np.asarray(each.sum(-1))

    if is_plain:  # what recalibrating gains. Unlike Brier, log loss notices 0.1% against 1%
        statistic = log_loss(score) - log_loss(fits)
    else:  # effective sizes hold for sums of pools, and not for each
        residuals = (positives / sizes - score) * cases
        variances = score * (1 - score) * cases**2 / sizes
        statistic = np.maximum(
            *(_largest_z(residuals[:, ::way], variances[::way]) for way in (1, -1))
        )
    return float(np.mean(statistic >= statistic[0] - 1e-9)), fits[1:, merged]


def _largest_z(residuals: Floats, variances: Floats) -> Floats:
    """The largest standardised running sum of each row. The first few pools count for less."""
    spread = variances.cumsum() + variances[:30].sum() + 1e-300
    return np.asarray((np.abs(residuals.cumsum(1)) / np.sqrt(spread)).max(1))


def _isotonic(positives: Amounts, cases: Amounts) -> Floats:
    from scipy.optimize import isotonic_regression  # slow to import

    return isotonic_regression(positives / cases, weights=cases.astype(np.float64)).x


def _recalibrated_brier(sweep: Sweep) -> float:
    """The exact Brier score after isotonic regression. A run of negatives is one point in it.

    What is pooled within a stretch of scores stays pooled, so the stretches are fitted first.
    """

    def pools(steps: Steps) -> tuple[Amounts, float, float]:
        fp, tied = steps.fp, steps.negatives_at
        between = np.append(fp[:-1] - tied[:-1] - fp[1:], 0)
        cases = np.column_stack([steps.positives_at + tied, between]).ravel()
        positives = np.column_stack([steps.positives_at, 0 * between]).ravel()
        return _flat_parts(positives, cases), fp.item(0), (fp[-1] - tied[-1]).item()

    parts, negatives_left = [], sweep.negatives.cases
    for pooled, from_start, after_end in sweep.map_steps(pools):
        parts += [np.array([[0], [negatives_left - from_start]]), pooled]
        negatives_left = after_end
    positives, cases = _flat_parts(*np.hstack([*parts, np.array([[0], [negatives_left]])]))
    return float((positives * (1 - positives / cases)).sum()) / sweep.cases


def _flat_parts(positives: Amounts, cases: Amounts) -> Amounts:
    """The positives and the cases in each flat part of the isotonic fit."""
    counts = np.stack([positives, cases])[:, cases > 0]
    starts = np.flatnonzero(np.diff(_isotonic(*counts), prepend=-1))
    return np.add.reduceat(counts, starts, axis=1)


def _pool_edges(sweep: Sweep) -> Floats:
    """The pools' lower edges: from the scores alone, so that the labels cannot bias the test."""
    distinct = sweep.distinct_scores(MOST_POOLS)
    if distinct is not None:
        return distinct
    even = sweep.scores_at(np.linspace(0, sweep.cases - sweep.sampling.step, MOST_POOLS * 2 // 3))
    return np.union1d(even, np.linspace(0, 1, MOST_POOLS // 3))


def _pooled(sweep: Sweep) -> ScoreBins:
    """The cases, in at most `MOST_POOLS` pools of neighbouring scores."""
    lower_edges = _pool_edges(sweep).astype(sweep.dtype)

    def summed(side: SortedScores) -> tuple[Amounts, Floats, Amounts]:
        """In each pool: the cases, their scores and their squared weights."""
        bounds: Ints = np.append(np.searchsorted(side.values, lower_edges), len(side.values))
        parts = [slice(start, stop) for start, stop in pairwise(bounds)]
        sums = [
            total(side.values[part].astype(np.float64, copy=False), side.weights(part))
            for part in parts
        ]
        cases = np.diff(side.cases_before(bounds))
        return (
            cases,
            np.array(sums),
            cases if side.squares is None else np.diff(side.squares[bounds]),
        )

    by_class = zip(summed(sweep.negatives), summed(sweep.positives), strict=True)
    cases, sums, squares = map(np.stack, by_class)
    used = cases.sum(0) > 0
    cases, squares = cases[:, used], squares[:, used]
    # Rounded, so that counted and repeated rows seed the same simulation.
    score = (sums.sum(0)[used] / cases.sum(0)).round(13).clip(0, 1)
    independent = cases.sum(0) / _design_effect(sweep, score, cases, ratio(squares, cases))
    return ScoreBins(cases.sum(0), cases[1], score, independent)


def _design_effect(sweep: Sweep, score: Floats, cases: Amounts, weights: Floats) -> Floats:
    """Each pool's design effect, were the model calibrated. `cases` and `weights` are by class."""
    sampling, sides = sweep.sampling, (sweep.negatives, sweep.positives)
    lightest = [min(side.weight_range, default=weights.max()) for side in sides]
    unseen = sweep.weight_ratios[:, None] * weights[::-1]
    negative, positive = np.maximum(np.maximum(weights, unseen), np.c_[lightest])
    effect = np.asarray(score * negative + (1 - score) * positive)
    if sampling.subject is None:
        return effect
    errors = [label - side.values.astype(np.float64) for label, side in enumerate(sides)]
    by_subject = sweep.by_subject(errors)
    by_subject -= by_subject.mean()
    alone = float((cases.sum(0) * effect * score * (1 - score)).sum())
    caution = (z95(sampling, min(side.units for side in sweep.sides)) / Z95) ** 2
    return np.asarray(
        effect * max(total(by_subject, by_subject) / (alone or math.inf) * caution, 1)
    )
