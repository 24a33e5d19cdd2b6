"""Confidence intervals: a value with its bounds, and the methods that hold with few cases."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .sampling import Sampling

Z95 = NormalDist().inv_cdf(0.975)
TIE = 1e-14  # so that rounding cannot make Python and the browser choose differently

Interval = tuple[float, float]
IntervalAt = Callable[[float], Interval]


@dataclass(frozen=True, slots=True)
class Estimate:
    value: float | None
    low: float | None = None
    high: float | None = None
    se: float | None = None
    why: str | None = None

    def to_dict(self) -> dict[str, float | str | None]:
        optional = {"low": self.low, "high": self.high, "se": self.se, "why": self.why}
        return {"value": self.value} | {k: v for k, v in optional.items() if v is not None}


def undefined(why: str) -> Estimate:
    return Estimate(None, why=why)


def wilson_bounds(share: float, cases: float, z: float = Z95) -> tuple[float, float]:
    """Wilson's score interval (doi:10.1080/01621459.1927.10502953)."""
    pull = z * z / cases
    centre = (share + pull / 2) / (1 + pull)
    half = math.sqrt(pull * share * (1 - share) + pull * pull / 4) / (1 + pull)
    low, high = max(min(centre - half, share), 0.0), min(max(centre + half, share), 1.0)
    return (low if share > 0 else 0.0), (high if share < 1 else 1.0)


def t95(freedom: ArrayLike) -> Floats:
    """What stands in for Z95 where the variance comes from a few subjects."""
    from scipy.special import stdtrit  # slow to import

    return np.asarray(stdtrit(np.maximum(freedom, 1), 0.975))


def proportion(
    hits: float, cases: float, why: str = "there are no cases", size_ratio: float = 1
) -> Estimate:
    """`size_ratio` is how many independent cases each of these is worth; see `size_ratio.py`."""
    if cases == 0:
        return undefined(why)
    share = hits / cases
    return (
        Estimate(share, *wilson_bounds(share, cases * size_ratio))
        if size_ratio
        else Estimate(share)
    )


def z95(sampling: Sampling, units: float) -> float:
    """For a variance that rests on so many independent units."""
    return Z95 if sampling.subject is None else float(t95(units * sampling.evenness - 1))


class SamplingDistribution(NamedTuple):
    """How far a value may be from the truth."""

    value: float
    bounds: IntervalAt
    variance: float = 0.0  # as observed
    unseen: float = 0.0  # what so few cases may have left out of that
    is_normal: bool = False  # whether the observed variance alone can be trusted

    def estimate(self, z: float, se: float | None = None) -> Estimate:
        return Estimate(self.value, *self.bounds(z), se)


def auc_variance(auc: float, negatives: float, positives: float) -> float:
    """Newcombe's (2006): what an AUC's variance tends to be, with classes of these sizes."""
    return auc * (1 - auc) / _auc_size(auc, negatives, positives)


def auc_bounds(auc: float, negatives: float, positives: float, scale: float, z: float) -> Interval:
    """Every AUC within z of this one, by `scale` times the variance that it would have itself."""
    low = high = auc
    for _ in range(8):  # the size hardly depends on the AUC, so this settles at once
        low = wilson_bounds(auc, _auc_size(low, negatives, positives) / scale, z)[0]
        high = wilson_bounds(auc, _auc_size(high, negatives, positives) / scale, z)[1]
    return low, high


def _auc_size(auc: float, negatives: float, positives: float) -> float:
    """The cases that would give a proportion the same variance."""
    overlap = (1 - auc) / (2 - auc) + auc / (1 + auc)
    return negatives * positives / (1 + ((negatives + positives) / 2 - 1) * overlap)


def score_bounds(value: float, variance: float, skew: float, least: float, z: float) -> Interval:
    """A score interval, from `least` to 1, for a variance that rises by `skew` with the value."""
    shift = z * z * skew / 2
    half = math.sqrt(shift * shift + z * z * variance)
    return max(min(value + shift - half, value), least), min(max(value + shift + half, value), 1.0)


def gamma_bounds(amount: float, variance: float, extra: float, z: float) -> Interval:
    """Fay and Feuer's (1997), for a sum of losses. The upper end allows for one `extra` case."""
    low = _gamma_quantile(amount, variance, -z)
    return min(low, amount), max(_gamma_quantile(amount + extra, variance + extra**2, z), amount)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """By Wilson and Hilferty's cube root, since SciPy is slow to import."""
    if mean <= 0:
        return 0.0
    spread = math.sqrt(variance) / mean / 3
    return mean * max(1 - spread * spread + z * spread, 0) ** 3


def mover_difference(
    first: SamplingDistribution, second: SamplingDistribution, correlation: float, z: float
) -> Interval:
    """Of the second minus the first, by MOVER (doi:10.1002/sim.3095)."""

    def half_width(one: float, other: float) -> float:
        return math.sqrt((one - other) ** 2 + 2 * (1 - correlation) * max(one * other, 0))

    (first_low, first_high), (second_low, second_high) = first.bounds(z), second.bounds(z)
    gap = second.value - first.value
    return (
        gap - half_width(second.value - second_low, first_high - first.value),
        gap + half_width(second_high - second.value, first.value - first_low),
    )


def corrected_wilson(hits: float, cases: float, size_ratio: float) -> Estimate:
    """Wilson's interval is too sure of a count of one or two, so up to half a case is doubted."""
    if not size_ratio:
        return Estimate(hits / cases)

    def least(count: float) -> float:
        doubt = min(count / 2, 0.5, 1 / math.sqrt(count)) if count else 0
        return wilson_bounds((count - doubt) / (cases * size_ratio), cases * size_ratio)[0]

    return Estimate(hits / cases, least(hits * size_ratio), 1 - least((cases - hits) * size_ratio))


def mover(
    found: Estimate, formula: Callable[..., float], rates: list[Estimate], least: float = -1
) -> Estimate:
    """By MOVER (doi:10.1002/sim.3095), for a formula that need not be a sum.

    Where rates multiply, they half_width further together than apart. So each is also moved towards its
    own bound at once, as far as its part in the whole.
    """
    if found.value is None or any(rate.low is None for rate in rates):
        return found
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
        found.value, max(found.value - half_width(-1), least), min(found.value + half_width(1), 1)
    )


def mover_ratio(top: Estimate, bottom: Estimate, why: str) -> Estimate:
    """By MOVER for a ratio."""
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
