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

Ends = tuple[float, float]
Bounds = Callable[[float], Ends]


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


class Spread(NamedTuple):
    """How far a value may be from the truth."""

    value: float
    bounds: Bounds
    variance: float = 0.0  # as observed
    unseen: float = 0.0  # what so few cases may have left out of that
    is_normal: bool = False  # whether the observed variance alone can be trusted

    def estimate(self, z: float, se: float | None = None) -> Estimate:
        return Estimate(self.value, *self.bounds(z), se)


def auc_variance(auc: float, negatives: float, positives: float) -> float:
    """Newcombe's (2006): what an AUC's variance tends to be, with classes of these sizes."""
    return auc * (1 - auc) / _auc_size(auc, negatives, positives)


def auc_bounds(auc: float, negatives: float, positives: float, scale: float, z: float) -> Ends:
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


def skewed_bounds(value: float, variance: float, skew: float, least: float, z: float) -> Ends:
    """A score interval, from `least` to 1, for a variance that rises by `skew` with the value."""
    shift = z * z * skew / 2
    half = math.sqrt(shift * shift + z * z * variance)
    return max(min(value + shift - half, value), least), min(max(value + shift + half, value), 1.0)


def gamma_bounds(amount: float, variance: float, extra: float, z: float) -> Ends:
    """Fay and Feuer's (1997), for a sum of losses. The upper end allows for one `extra` case."""
    low = _gamma_quantile(amount, variance, -z)
    return min(low, amount), max(_gamma_quantile(amount + extra, variance + extra**2, z), amount)


def _gamma_quantile(mean: float, variance: float, z: float) -> float:
    """By Wilson and Hilferty's cube root, since SciPy is slow to import."""
    if mean <= 0:
        return 0.0
    spread = math.sqrt(variance) / mean / 3
    return mean * max(1 - spread * spread + z * spread, 0) ** 3


def difference_bounds(first: Spread, second: Spread, correlation: float, z: float) -> Ends:
    """Of the second minus the first, by MOVER (doi:10.1002/sim.3095)."""

    def reach(one: float, other: float) -> float:
        return math.sqrt((one - other) ** 2 + 2 * (1 - correlation) * max(one * other, 0))

    (first_low, first_high), (second_low, second_high) = first.bounds(z), second.bounds(z)
    gap = second.value - first.value
    return (
        gap - reach(second.value - second_low, first_high - first.value),
        gap + reach(second_high - second.value, first.value - first_low),
    )
