"""Confidence intervals that hold with few cases: Wilson, MOVER, the delta method and gamma.

A function named `..._bounds` gives the two ends at any critical value `z`, so that a paired test
can invert it. docs/metrics.md says which metric uses which.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats, ratio, total
from .sampling import Sampling

Z95 = NormalDist().inv_cdf(0.975)
TIE = 1e-14  # so that rounding cannot make Python and the browser choose differently
PSEUDO_CASES = 0.5  # of each kind, which give the delta method a skew where none was seen

Interval = tuple[float, float]
IntervalAt = Callable[[float], Interval]  # from the critical value z


@dataclass(frozen=True, slots=True)
class Estimate:
    """A value with its 95% interval and standard error, or else `why` it is undefined."""

    value: float | None
    low: float | None = None
    high: float | None = None
    se: float | None = None
    why: str | None = None

    def to_dict(self) -> dict[str, float | str | None]:
        optional = {"low": self.low, "high": self.high, "se": self.se, "why": self.why}
        return {"value": self.value} | {k: v for k, v in optional.items() if v is not None}


def undefined(why: str) -> Estimate:
    """An estimate with no value, and the reason."""
    return Estimate(None, why=why)


class SamplingDistribution(NamedTuple):
    """An estimate with its variance, and its interval at any level."""

    value: float
    bounds: IntervalAt
    variance: float = 0.0  # as observed
    unseen: float = 0.0  # further variance, which so few cases may have failed to show
    is_normal: bool = False  # whether the observed variance alone can be trusted
    bias: float = 0.0  # by how much the value tends to be too high

    @classmethod
    def normal(cls, value: float, variance: float) -> "SamplingDistribution":
        """An estimate with Wald's interval."""
        se = math.sqrt(variance)
        return cls(value, lambda z: (value - z * se, value + z * se), variance, is_normal=True)

    def estimate(self, z: float, se: float | None = None) -> Estimate:
        return Estimate(self.value, *self.bounds(z), se)


def z95(sampling: Sampling, units: float) -> float:
    """The 95% critical value: normal or, where the units are subjects, Student's t."""
    return Z95 if sampling.subject is None else float(t95(units * sampling.evenness - 1))


def t95(freedom: ArrayLike) -> Floats:
    """The two-sided 95% critical value of Student's t with these degrees of freedom."""
    from scipy.special import stdtrit  # slow to import

    return np.asarray(stdtrit(np.maximum(freedom, 1), 0.975))


def proportion(
    hits: float, cases: float, why: str = "there are no cases", size_ratio: float = 1
) -> Estimate:
    """A share with Wilson's interval, at an effective size of `cases * size_ratio`."""
    if cases == 0:
        return undefined(why)
    share = hits / cases
    return (
        Estimate(share, *wilson_bounds(share, cases * size_ratio))
        if size_ratio
        else Estimate(share)
    )


def wilson_bounds(share: float, cases: float, z: float = Z95) -> Interval:
    """Wilson's score interval (doi:10.1080/01621459.1927.10502953)."""
    pull = z * z / cases
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    low, high = max(min(centre - half, share), 0.0), min(max(centre + half, share), 1.0)
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def corrected_wilson(hits: float, cases: float, size_ratio: float) -> Estimate:
    """A share with Wilson's interval and a continuity correction of up to half a case.

    Uncorrected, the interval is too narrow for a count of one or two.
    """
    if not size_ratio:
        return Estimate(hits / cases)

    def lower_bound(count: float) -> float:
        correction = min(count / 2, 0.5, 1 / math.sqrt(count)) if count else 0
        return wilson_bounds((count - correction) / (cases * size_ratio), cases * size_ratio)[0]

    return Estimate(
        hits / cases, lower_bound(hits * size_ratio), 1 - lower_bound((cases - hits) * size_ratio)
    )


def mover(
    estimate: Estimate, formula: Callable[..., float], rates: list[Estimate], least: float = -1
) -> Estimate:
    """Give `estimate`, a `formula` of independent `rates`, an interval within [`least`, 1].

    MOVER, the method of variance estimates recovery (doi:10.1002/sim.3095), adds in quadrature the
    half-widths that the rates' own intervals cause. Rates that multiply go further together than
    apart. So all are also moved at once, each by its part in the whole, and the wider is kept.
    """
    if estimate.value is None or any(rate.low is None for rate in rates):
        return estimate
    values = [rate.value or 0 for rate in rates]
    centre = formula(*values)

    def farthest(at: int, sign: int) -> tuple[float, float]:
        best = 0.0, values[at]
        for end in (rates[at].low or 0, rates[at].high or 0):
            move = sign * (formula(*values[:at], end, *values[at + 1 :]) - centre)
            best = (move, end) if move > best[0] + TIE else best
        return best

    def half_width(sign: int) -> float:
        moves = [farthest(at, sign) for at in range(len(rates))]
        whole = math.hypot(*(move for move, _ in moves))
        moved = (
            x + (end - x) * move / (whole or 1)
            for x, (move, end) in zip(values, moves, strict=True)
        )
        return max(sign * (formula(*moved) - centre), whole)

    return Estimate(
        estimate.value,
        max(estimate.value - half_width(-1), least),
        min(estimate.value + half_width(1), 1),
    )


def mover_ratio(top: Estimate, bottom: Estimate, why: str) -> Estimate:
    """The ratio of two independent rates, with its interval by MOVER."""
    if top.value is None or not bottom.value:
        return undefined(why)
    value = top.value / bottom.value
    if top.low is None or top.high is None or not bottom.low or bottom.high is None:
        return Estimate(value)
    # Each end solves a quadratic, here in units of the bottom rate.
    down, up = ((end - top.value) / bottom.value for end in (top.low, top.high))
    least, most = bottom.low / bottom.value, bottom.high / bottom.value

    def far_root(move: float, end: float) -> float:
        return value + math.sqrt(max((value * (end - 1)) ** 2 + move**2 * end * (2 - end), 0))

    low = (value**2 - down**2) / far_root(down, most) if value else 0
    return Estimate(value, max(low, 0), far_root(up, least) / (least * (2 - least)))


def mover_difference(
    first: SamplingDistribution, second: SamplingDistribution, correlation: float, z: float
) -> Interval:
    """The interval of the second estimate minus the first, by MOVER with a correlation."""

    def half_width(one: float, other: float) -> float:
        return math.sqrt((one - other) ** 2 + 2 * (1 - correlation) * max(one * other, 0))

    (first_low, first_high), (second_low, second_high) = first.bounds(z), second.bounds(z)
    gap = second.value - first.value
    return (
        gap - half_width(second.value - second_low, first_high - first.value),
        gap + half_width(second_high - second.value, first.value - first_low),
    )


def delta_method_bounds(
    value: float,
    influence: Floats,
    pseudo_influence: Floats,
    sampling: Sampling,
    z: float,
    *,
    least: float = 0,
    bessel: float = 1,
) -> Interval:
    """The delta method's score interval, from the variance and the skew of the rows' influence.

    `pseudo_influence` is that of one case of each kind, whether or not any was seen.
    """
    by_unit = sampling.by_unit(influence)
    squares = by_unit * by_unit
    variance = total(squares, sampling.repeats) * bessel
    cubes = total(squares * by_unit, sampling.repeats) + PSEUDO_CASES * (pseudo_influence**3).sum()
    skew = float(ratio(cubes, variance + PSEUDO_CASES * (pseudo_influence**2).sum()))
    return score_bounds(value, variance, skew, least, z)


def score_bounds(value: float, variance: float, skew: float, least: float, z: float) -> Interval:
    """A score interval within [`least`, 1], where the variance rises by `skew` per unit."""
    shift = z * z * skew / 2
    half = math.sqrt(shift * shift + z * z * variance)
    return max(min(value + shift - half, value), least), min(max(value + shift + half, value), 1.0)


def auc_bounds(auc: float, negatives: float, positives: float, scale: float, z: float) -> Interval:
    """The score interval of an AUC, with `scale` times Newcombe's variance."""
    low = high = auc
    for _ in range(8):  # the size hardly depends on the AUC, so this settles at once
        low = wilson_bounds(auc, _auc_size(low, negatives, positives) / scale, z)[0]
        high = wilson_bounds(auc, _auc_size(high, negatives, positives) / scale, z)[1]
    return low, high


def auc_variance(auc: float, negatives: float, positives: float) -> float:
    """Newcombe's (2006) approximation to the variance of an AUC, from the class sizes alone."""
    return auc * (1 - auc) / _auc_size(auc, negatives, positives)


def _auc_size(auc: float, negatives: float, positives: float) -> float:
    """The sample size at which a proportion has Newcombe's variance."""
    overlap = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return negatives * positives / (1 + ((negatives + positives) / 2 - 1) * overlap)


def gamma_bounds(amount: float, variance: float, extra: float, z: float) -> Interval:
    """Fay and Feuer's (1997) gamma interval for a sum. Its top allows for one `extra` case."""
    low = _gamma_quantile(amount, variance, -z)
    return min(low, amount), max(_gamma_quantile(amount + extra, variance + extra**2, z), amount)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """Wilson and Hilferty's approximation to the gamma quantile with this mean and variance.

    At 95%, its error is under 2.1% of the mean from a shape (mean² / variance) of 1, under 0.25%
    from 5, and under 0.02% from 30. At a shape of 0.5 the upper end is 2% too low. Importing SciPy
    for the exact quantile would make a report on a small file about a fifth slower.
    """
    if mean <= 0:
        return 0.0
    spread = math.sqrt(variance) / mean / 3
    return mean * max(1 - spread * spread + z * spread, 0) ** 3
