"""A value with its 95% interval, or the reason why there is no value."""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .sampling import Sampling

Z95 = NormalDist().inv_cdf(0.975)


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
    hits: float, cases: float, why: str = "there are no cases", worth: float = 1
) -> Estimate:
    """`worth` is how many independent cases each of these is worth; see `worth.py`."""
    if cases == 0:
        return undefined(why)
    share = hits / cases
    return Estimate(share, *wilson_bounds(share, cases * worth)) if worth else Estimate(share)


def ratio(part: np.ndarray | float, whole: np.ndarray | float) -> Floats:
    """0 where the whole is 0."""
    is_some = np.greater(whole, 0)
    return np.where(is_some, part, 0) / np.where(is_some, whole, 1)


def z95(sampling: Sampling, units: float) -> float:
    """For a variance that rests on so many independent units."""
    return Z95 if sampling.subject is None else float(t95(units * sampling.evenness - 1))
