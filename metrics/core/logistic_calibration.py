"""Logistic calibration: the slope, the intercept, and the ratio of observed to expected events.

They are defined as in Van Calster et al. (doi:10.1186/s12916-019-1466-7).
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .arrays import CHUNK, Amounts, Floats, chunks, parallel_map, total
from .intervals import Z95, Estimate, undefined
from .losses import EPSILON
from .ranking import ONE_CLASS
from .sweep import Sweep

MOST_STEPS = 60
SETTLED = 1e-5  # after a step this small, Newton's method is right to ten digits


class ScoreBins(NamedTuple):
    """Pools of cases with neighbouring scores, ascending."""

    cases: Amounts
    positives: Amounts
    score: Floats  # the mean
    independent: Floats  # the effective number of cases, were the model calibrated


class LogisticCalibration(NamedTuple):
    slope: Estimate
    intercept: Estimate  # with the slope held at 1: calibration in the large
    observed_to_expected: Estimate


class _Rows(NamedTuple):
    log_odds: Floats
    outcome: Floats | float
    mass: Amounts | None


def logit(chance: Floats) -> Floats:
    """The log odds, with the chance clipped as for the log loss."""
    chance = np.clip(chance, EPSILON, 1 - EPSILON, dtype=np.float64)
    return np.asarray(np.log(chance / (1 - chance)))


def expit(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-log_odds.clip(min=-700))))


def logistic_calibration(sweep: Sweep, pools: ScoreBins) -> LogisticCalibration:
    """Fit the calibration slope and intercept, and give the observed-to-expected ratio."""
    negatives, positives = sweep.negatives.values, sweep.positives.values
    expected = total(pools.score, pools.cases)
    if not expected:
        return LogisticCalibration(*[undefined("every score is 0")] * 3)
    value = sweep.positives.cases / expected
    if len(sweep.sides) < 2:
        return LogisticCalibration(undefined(ONE_CLASS), undefined(ONE_CLASS), Estimate(value))

    rows = [
        _Rows(logit(side.values[part]), outcome, side.weights(part))
        for outcome, side in enumerate(sweep.sides)
        for part in chunks(len(side.values), CHUNK)
    ]
    intercept = _coefficient(sweep, pools, rows, has_slope=False)
    slope = undefined("the scores of the two classes do not overlap")
    if positives[0] < negatives[-1] and negatives[0] < positives[-1]:
        slope = _coefficient(sweep, pools, rows, has_slope=True)
    if intercept.value is None or intercept.low is None or intercept.high is None:
        return LogisticCalibration(slope, intercept, Estimate(value))
    # Each intercept stands for a number of events, so its interval maps to the ratio's.
    shifts = np.array([intercept.low, intercept.value, intercept.high])
    low, fitted, high = (expit(logit(pools.score) + shifts[:, None]) @ pools.cases).tolist()
    return LogisticCalibration(
        slope, intercept, Estimate(value, value * low / fitted, value * high / fitted)
    )


def _coefficient(
    sweep: Sweep, pools: ScoreBins, rows: Sequence[_Rows], *, has_slope: bool
) -> Estimate:
    """The slope of a logistic regression on the log odds or, without one, its intercept."""
    pooled = _Rows(logit(pools.score), pools.positives / pools.cases, pools.cases)
    free, guess = 1 + has_slope, np.array([0.0, not has_slope])
    # The pools are few, and their fit leaves two passes over the rows.
    rough = _fit([pooled], guess, free)
    fit = (rough and _fit(rows, rough[0], free)) or _fit(rows, guess, free)
    if fit is None:
        return undefined("the logistic fit does not converge")
    coefficients, information = fit
    value = float(coefficients[free - 1])
    if sweep.sampling.is_too_small:
        return Estimate(value)
    covariance = np.linalg.inv(information)
    if not sweep.sampling.is_plain:  # the sandwich estimator
        effective = pooled._replace(mass=pools.cases**2 / pools.independent)
        covariance = (
            covariance @ _derivatives(effective, coefficients)[1:, :free][:free] @ covariance
        )
    half_width = Z95 * float(covariance[-1, -1]) ** 0.5
    return Estimate(value, value - half_width, value + half_width)


def _fit(rows: Sequence[_Rows], start: Floats, free: int) -> tuple[Floats, Floats] | None:
    """The intercept and slope by Newton's method, and the information on the first `free`."""
    coefficients, size = start.copy(), sum(len(each.log_odds) for each in rows)
    for _ in range(MOST_STEPS):
        sums = np.sum(parallel_map(lambda each: _derivatives(each, coefficients), rows, size), 0)
        gradient, information = sums[0, :free], sums[1:, :free][:free]
        if not np.linalg.cond(information) < 1e13:
            return None
        step = np.linalg.solve(information, gradient)
        coefficients[:free] += step / max(np.abs(step).max(), 1)
        if np.abs(step).max() < SETTLED:
            return coefficients, information
    return None


def _derivatives(rows: _Rows, coefficients: Floats) -> Floats:
    """The gradient of the log likelihood, and below it the information matrix."""
    x = rows.log_odds
    chance = expit(coefficients[0] + coefficients[1] * x)
    residual, variance = rows.outcome - chance, chance * (1 - chance)
    if rows.mass is not None:
        residual, variance = residual * rows.mass, variance * rows.mass
    moment = variance * x
    cross = moment.sum()
    return np.array(
        [[residual.sum(), total(residual, x)], [variance.sum(), cross], [cross, total(moment, x)]]
    )
