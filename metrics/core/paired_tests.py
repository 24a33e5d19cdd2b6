"""The difference between two models, with an interval and a p-value from one method.

So an interval leaves out 0 exactly when its test is passed.
"""

import math
from dataclasses import dataclass, replace
from functools import partial
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from .arrays import Floats, sum_chunks, total
from .intervals import (
    Interval,
    IntervalAt,
    SamplingDistribution,
    gamma_bounds,
    mover_difference,
    wilson_bounds,
)
from .registry import BY_KEY
from .sampling import Sampling, take
from .significance import LEVEL, Tolerance, Verdict, holm, mcnemar_mid_p, mid_p_at_least, normal_p

Key = TypeVar("Key")
Direction = Literal["better", "worse", "no-clear-difference"]

# As a share of what the two models get wrong on average: 1 - AUC, the error rate, the cost.
TOLERANCE = Tolerance(negligible=0.01, acceptable=0.05)

FARTHEST_Z = 38.0  # beyond this, p is 0 in float64


@dataclass(frozen=True)
class Difference:
    """The second model's value minus the first's."""

    difference: float
    low: float | None  # None where there are too few subjects
    high: float | None
    p: float
    p_adjusted: float = 1.0  # by Holm's method, over all the pairs
    level: float = 1 - LEVEL  # of the interval; higher where Holm's method asks more of this pair
    scale: float = 0.0  # what the models get wrong, by which a gap is told to matter

    def swapped(self) -> "Difference":
        low, high = (None if end is None else 0 - end for end in (self.high, self.low))
        return replace(self, difference=0 - self.difference, low=low, high=high)

    @property
    def sameness(self) -> Verdict:
        """Bad is a clear gap that matters, and fine is shown to have none."""
        if self.low is None or self.high is None:
            return "cannot-tell"
        gap, at_most = (
            x / (self.scale or 1e-300) for x in (self.difference, max(-self.low, self.high))
        )
        return TOLERANCE.judge(abs(gap), at_most, is_significant=self.p_adjusted < LEVEL)

    def verdict(self, key: str) -> Direction:
        if self.sameness != "bad":
            return "no-clear-difference"
        lower_is_better = key == "cost" or not BY_KEY[key].higher_is_better
        return "better" if (self.difference < 0) == lower_is_better else "worse"

    def to_dict(self) -> dict[str, float | None]:
        return {name: value for name, value in vars(self).items() if name != "scale"}


class PairedTest(NamedTuple):
    """A difference, before the level of its interval is known."""

    value: float
    bounds: IntervalAt
    z: float  # at which the bounds half_width 0
    scale: float = 0.0  # see `Difference`
    freedom: float | None = None  # where z is read as Student's t


def corrected(gaps: dict[Key, PairedTest]) -> dict[Key, Difference]:
    """Each interval is at the level that Holm's method set for its test."""
    p_values = [normal_p(gap.z, 1, gap.freedom) for gap in gaps.values()]
    adjusted, found = holm(p_values), {}
    passed = sum(p < LEVEL for p in adjusted)
    for (key, gap), p, p_adjusted in zip(gaps.items(), p_values, adjusted, strict=True):
        risk = LEVEL / (len(gaps) - min(sum(other < p for other in p_values), passed))
        low, high = gap.bounds(_z_of(risk, gap.freedom))
        found[key] = Difference(gap.value, low, high, p, p_adjusted, 1 - risk, gap.scale)
    return found


def of_distributions(
    first: SamplingDistribution, second: SamplingDistribution, products: Floats
) -> PairedTest:
    """`products` is the two values' covariance matrix."""
    gap, (of_first, shared, _, of_second) = second.value - first.value, products.ravel().tolist()
    if first.is_normal and second.is_normal:
        se = math.sqrt(max(of_first + of_second - 2 * shared, 0))
        z = abs(gap) / se if se else math.inf if gap else 0
        return PairedTest(gap, lambda z: (gap - z * se, gap + z * se), z)
    scale = math.sqrt(of_first + first.unseen) * math.sqrt(of_second + second.unseen)
    correlation = min(shared / scale, 1) if scale else 0
    return _inverted(gap, partial(mover_difference, first, second, correlation))


def of_losses(changes: Floats, sampling: Sampling, least_extra: float) -> PairedTest:
    """The mean change in each row's loss: what only the second model loses, less the first's.

    Either sum may lack a large case by luck, so each allows for one more.
    """
    cases = len(changes) if sampling.mass is None else float(sampling.mass.sum())
    units, repeats = sampling.by_unit(changes), sampling.repeats
    shares = sampling.by_unit(np.broadcast_to(1.0, len(changes)))

    def sides(part: slice) -> list[Floats]:
        lost = np.maximum(units[part], 0)
        return [lost - units[part], lost]

    def moments(part: slice) -> list[float]:
        return [total(each, take(repeats, part)) for each in (*sides(part), units[part] ** 2)]

    *sums, squares = (sum_chunks(moments, len(units)) / cases).tolist()

    def centred_products(part: slice) -> list[float]:
        a, b = (side - mean * shares[part] for side, mean in zip(sides(part), sums, strict=True))
        return [total(x * y, take(repeats, part)) for x, y in ((a, a), (a, b), (b, b))]

    extra = max(squares / cases / (sum(sums) or 1), least_extra)
    count = sampling.effective_units(len(changes))
    scale = count / (count - 1) / cases**2 if count > 1 else 0
    products = sum_chunks(centred_products, len(units))[[[0, 1], [1, 2]]] * scale
    first, second = (
        SamplingDistribution(mean, partial(gamma_bounds, mean, float(variance), extra))
        for mean, variance in zip(sums, products.diagonal(), strict=True)
    )
    return of_distributions(first, second, products)


def of_errors(only_first_right: float, only_second_right: float, cases: float) -> PairedTest:
    """The mid-p McNemar test, on numbers of independent cases.

    The difference is the share of cases in dispute, times how far those lean one way. The lean has
    the test's own interval, and MOVER joins that to Wilson's for the share.
    """
    disputed = only_first_right + only_second_right
    share, gap = min(disputed / cases, 1), (only_first_right - only_second_right) / cases

    def half_width(won: float, lost: float, z: float) -> float:
        lean = 2 * _least_share(won, lost, NormalDist().cdf(-z)) - 1
        other_share = wilson_bounds(share, cases, z)[lean < 0]
        return math.hypot((won - lost) / cases - lean * share, lean * (other_share - share))

    def bounds(z: float) -> Interval:
        low = gap - half_width(only_first_right, only_second_right, z)
        return max(low, -1), min(gap + half_width(only_second_right, only_first_right, z), 1)

    return PairedTest(gap, bounds, _z_of(mcnemar_mid_p(only_first_right, only_second_right)))


def _least_share(hits: float, misses: float, risk: float) -> float:
    from scipy.optimize import brentq  # slow to import

    def excess(share: float) -> float:
        return mid_p_at_least(hits, misses, share) - risk

    return float(brentq(excess, 0, 1, xtol=1e-15)) if excess(0) < 0 else 0.0


def _inverted(gap: float, bounds: IntervalAt) -> PairedTest:
    from scipy.optimize import brentq  # slow to import

    def clearance(z: float) -> float:
        low, high = bounds(z)
        return low if gap > 0 else -high

    if clearance(0) <= 0:
        return PairedTest(gap, bounds, 0)
    is_beyond = clearance(FARTHEST_Z) > 0
    return PairedTest(
        gap, bounds, math.inf if is_beyond else float(brentq(clearance, 0, FARTHEST_Z))
    )


def _z_of(p: float, freedom: float | None = None) -> float:
    """The inverse of `normal_p`."""
    from scipy.special import ndtri, stdtrit  # slow to import

    return -float(ndtri(p / 2) if freedom is None else stdtrit(max(freedom, 1), p / 2))
