"""Bins of scores: fine where the classes mix, and never across a given threshold.

Knots part the scores into stretches. Each stretch is cut into even steps on a logarithmic scale,
so that tiny and saturated scores are told apart too.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import narwhals as nw
import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.losses import EPSILON
from ...core.sweep import Ranges

AUC_BOUND = 1e-6
NO_SCORE, INFINITE = -1, -2  # in place of a bin

_AIM = 0.6 * AUC_BOUND  # a sample tells the scores' spread only roughly
_STEPS_A_UNIT = 2_000  # of the scale, where nothing calls for more
_MOST_SPARE_STEPS = 20_000
_STRETCHES = 8  # more would save few bins, and the search among them is paid for every row
_MOST_CROWDED = 100
_TINY, _HUGE = 2.3e-308, 1.7e308
_CERTAIN = 1 - EPSILON / 2  # from here, log loss clips the other class's chance

Top = Literal[1, 100]


class Scale(NamedTuple):
    top: Top | None  # the score that stands for certainty. None: the scores are raw
    unit: float = 1  # the size of a typical raw score

    @staticmethod
    def raw(scores: Floats) -> "Scale":
        sizes = np.abs(scores[np.isfinite(scores) & (scores != 0)].astype(np.float64))
        return Scale(None, float(np.median(sizes).clip(_TINY, 1e300)) if len(sizes) else 1)

    @property
    def knots(self) -> list[float]:
        """Where a score changes its meaning: its usual threshold, its range, and clipping."""
        if self.top is None:
            return [0, _TINY, 0.5, _after(1), _after(100)]
        top = float(self.top)
        clipped = [0, _TINY * top, EPSILON * top, _CERTAIN * top, _after(top)]
        return [*clipped, top / 2, _after(top / 2)]

    def logs(self, score: nw.Expr) -> dict[str, nw.Expr]:
        """The first less the second is a score's place. Of a chance, they are its log losses."""
        if self.top is None:
            sides = [(side.clip(0.0, _HUGE / 2) + self.unit) for side in (score, score * -1.0)]
        else:
            chance = score if self.top == 1 else score / float(self.top)
            sides = [chance, 1.0 - chance]
        return {"up": sides[0].log(), "down": sides[1].log()}

    def place(self, scores: Floats) -> Floats:
        if self.top is None:
            up, down = (side.clip(0, _HUGE / 2) + self.unit for side in (scores, -scores))
        else:
            up, down = (s.clip(min=_TINY) for s in (scores / self.top, 1 - scores / self.top))
        return np.asarray(np.log(up) - np.log(down))


@dataclass(frozen=True, eq=False)
class Binning:
    scale: Scale
    knots: Floats  # each is the least score of a stretch; the first stretch has none
    slopes: Floats  # steps to a unit of the scale, in each stretch

    @staticmethod
    def fitted(
        scale: Scale,
        low: Floats,
        high: Floats,
        is_positive: Mask,
        mass: Floats | Ints,
        attempt: int = 0,
    ) -> "Binning":
        """To sampled scores, or to an earlier count's bins. Later attempts take more pains."""
        if len(low) == 0:
            return Binning(scale, np.empty(0), np.array([_STEPS_A_UNIT])).cut_at(scale.knots)
        ranges, joined = Ranges.covering(low.astype(np.float64), high.astype(np.float64))
        sizes = [np.bincount(joined, mass * side) for side in (is_positive, ~is_positive)]
        shares = [size / (size.sum() or 1) for size in sizes]
        reach = np.cumsum(shares[0] + shares[1])
        # Shorter towards the ends, where the scores thin out and even steps would be wasted.
        marks = (1 - np.cos(np.linspace(0, np.pi, _STRETCHES << attempt, False))) / 2
        spread = np.searchsorted(reach, marks * reach[-1])
        # A bin that holds many pairs gets a stretch to itself: it is a cluster, or a tie.
        pairs = shares[0] * shares[1]
        crowded = np.argsort(-pairs, kind="stable")[: _MOST_CROWDED if attempt else 4]
        crowded = crowded[pairs[crowded] > AUC_BOUND / _MOST_CROWDED]
        ends = np.nextafter(ranges.high[[*crowded, -1]], np.inf)
        knots = np.unique([*ranges.low[spread], *ranges.low[crowded], *ends, *scale.knots])

        # Steps in proportion to the root of the pairs reach the aim with the fewest bins. A
        # stretch in which the sample has none of a class is still taken to hold some.
        stretch = np.searchsorted(knots, ranges.low, "right")
        within = [np.bincount(stretch, share, len(knots) + 1) for share in shares]
        unseen = [
            0.5 / (np.count_nonzero(side) + _STRETCHES) for side in (is_positive, ~is_positive)
        ]
        roots = np.sqrt((within[0] + unseen[0]) * (within[1] + unseen[1]))
        roots[within[0] + within[1] == 0] = 0
        steps = roots * min(roots.sum(), 1) / (2 * _AIM) * 1.3**attempt
        widths = np.diff(_places(scale, knots))
        steps = np.maximum(steps, np.minimum(widths * _STEPS_A_UNIT, _MOST_SPARE_STEPS))
        slopes = np.divide(steps, widths, out=np.zeros(len(steps)), where=widths > 0)
        slopes[(knots.searchsorted(ranges.low[0]) >= np.arange(len(slopes)))] = _STEPS_A_UNIT
        slopes[knots.searchsorted(ends[-1]) + 1 :] = _STEPS_A_UNIT
        return Binning(scale, knots, slopes)

    def cut_at(self, scores: Iterable[float]) -> "Binning":
        """So that each of these begins a bin."""
        knots = np.union1d(self.knots, [each for each in scores if math.isfinite(each)])
        within = np.searchsorted(self.knots, np.append(-np.inf, knots), "right")
        return Binning(self.scale, knots, self.slopes[within])

    def coarser(self, share: float) -> "Binning":
        return replace(self, slopes=self.slopes * share)

    def key(self, score: nw.Expr, place: nw.Expr) -> nw.Expr:
        """Each score's bin, by binary search among the knots."""
        places, slopes = _places(self.scale, self.knots), self.slopes
        if top := self.scale.top:  # a chance of 0 or 1 has no finite place
            lows = np.append(-np.inf, self.knots)
            slopes = np.where((lows >= _TINY * top) & (lows < _CERTAIN * top), slopes, 0)
        # With room between the stretches, since an engine rounds in its own way.
        sizes = np.ceil(np.diff(places) * slopes) + 4
        starts = np.cumsum(sizes) - sizes + 2

        # Most scores are where the steps are finest, so those stretches are found soonest.
        shares = np.where(slopes > _STEPS_A_UNIT, sizes, 0)
        reach = np.append(0, np.cumsum(shares + (shares.sum() + 1) / 100 / len(shares)))

        def among(first: int, last: int) -> nw.Expr:
            if first == last:
                if not slopes[first]:
                    return nw.lit(float(starts[first]))
                return (place - float(places[first])) * float(slopes[first]) + float(starts[first])
            half = (reach[first] + reach[last + 1]) / 2
            middle = first + int(np.abs(reach[first + 1 : last + 1] - half).argmin())
            is_below = score < float(self.knots[middle])
            return nw.when(is_below).then(among(first, middle)).otherwise(among(middle + 1, last))

        odd = nw.when(~score.is_nan()).then(float(INFINITE)).otherwise(float(NO_SCORE))
        found = nw.when(score.is_finite()).then(among(0, len(self.knots))).otherwise(odd)
        return found.cast(nw.Int32)


def _places(scale: Scale, knots: Floats) -> Floats:
    """Of the ends of every stretch."""
    return scale.place(np.concatenate([[-_HUGE], knots, [_HUGE]]))


def _after(score: float) -> float:
    return math.nextafter(score, math.inf)
