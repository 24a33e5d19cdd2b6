"""Bins of scores: fine where the classes mix, and never across a given threshold.

Knots part the scores into segments. Each segment is cut into even steps on a logarithmic scale,
so that tiny and saturated scores are told apart too.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import narwhals as nw
import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.losses import EPSILON
from ...core.sweep import Ranges

AUC_BOUND = 1e-6
NO_SCORE, INFINITE = -1, -2  # in place of a bin

_TARGET_BOUND = 0.6 * AUC_BOUND  # a sample tells the scores' spread only roughly
_STEPS_A_UNIT = 2_000  # of the scale, where nothing calls for more
_MOST_SPARE_STEPS = 20_000
_SEGMENTS = 8  # more would save few bins, and the search among them is paid for every row
_MOST_CROWDED = 100
_TINY, _HUGE = 2.3e-308, 1.7e308
_CERTAIN = 1 - EPSILON / 2  # from here, log loss clips the other class's probability

Top = Literal[1, 100]


class Scale(NamedTuple):
    """The axis on which bins are even: the logit of a probability, or a raw score's signed log."""

    top: Top | None  # the score that stands for certainty. None: the scores are raw
    unit: float = 1  # the size of a typical raw score

    @staticmethod
    def raw(scores: Floats) -> "Scale":
        sizes = np.abs(scores[np.isfinite(scores) & (scores != 0)].astype(np.float64))
        return Scale(None, float(np.median(sizes).clip(_TINY, 1e300)) if len(sizes) else 1)

    @property
    def knots(self) -> list[float]:
        """The scores at which the meaning changes: the usual threshold, the range, clipping."""
        if self.top is None:
            return [0, _TINY, 0.5, _after(1), _after(100)]
        top = float(self.top)
        clipped = [0, _TINY * top, EPSILON * top, _CERTAIN * top, _after(top)]
        return [*clipped, top / 2, _after(top / 2)]

    def logs(self, score: nw.Expr) -> dict[str, nw.Expr]:
        """The two logarithms whose difference is `place`: for a probability p, of p and 1 - p."""
        if self.top is None:
            sides = [(side.clip(0.0, _HUGE / 2) + self.unit) for side in (score, score * -1.0)]
        else:
            probability = score if self.top == 1 else score / float(self.top)
            sides = [probability, 1.0 - probability]
        return {"up": sides[0].log(), "down": sides[1].log()}

    def place(self, scores: Floats) -> Floats:
        """Each score's position on the axis."""
        if self.top is None:
            up, down = (side.clip(0, _HUGE / 2) + self.unit for side in (scores, -scores))
        else:
            up, down = (s.clip(min=_TINY) for s in (scores / self.top, 1 - scores / self.top))
        return np.asarray(np.log(up) - np.log(down))


@dataclass(frozen=True, eq=False)
class Binning:
    """A piecewise linear map from a score's place on its `Scale` to a bin."""

    scale: Scale
    knots: Floats  # each is the least score of a segment; the first segment has none
    slopes: Floats  # steps to a unit of the scale, in each segment

    @staticmethod
    def fitted(
        scale: Scale,
        low: Floats,
        high: Floats,
        is_positive: Mask,
        mass: Floats | Ints,
        attempt: int = 0,
    ) -> "Binning":
        """Fit bins to sampled scores, or to an earlier count's bins. Later attempts are finer."""
        if len(low) == 0:
            return Binning(scale, np.empty(0), np.array([_STEPS_A_UNIT])).cut_at(scale.knots)
        ranges, joined = Ranges.covering(low.astype(np.float64), high.astype(np.float64))
        sizes = [np.bincount(joined, mass * side) for side in (is_positive, ~is_positive)]
        shares = [size / (size.sum() or 1) for size in sizes]
        knots = np.unique([*_fitted_knots(ranges, shares, attempt), *scale.knots])

        # Steps in proportion to the root of the pairs reach the target with the fewest bins. A
        # segment in which the sample has none of a class is still taken to hold some.
        segment = np.searchsorted(knots, ranges.low, "right")
        within = [np.bincount(segment, share, len(knots) + 1) for share in shares]
        unseen = [
            0.5 / (np.count_nonzero(side) + _SEGMENTS) for side in (is_positive, ~is_positive)
        ]
        roots = np.sqrt((within[0] + unseen[0]) * (within[1] + unseen[1]))
        roots[within[0] + within[1] == 0] = 0
        steps = roots * min(roots.sum(), 1) / (2 * _TARGET_BOUND) * 1.3**attempt
        widths = np.diff(_places(scale, knots))
        steps = np.maximum(steps, np.minimum(widths * _STEPS_A_UNIT, _MOST_SPARE_STEPS))
        slopes = np.divide(steps, widths, out=np.zeros(len(steps)), where=widths > 0)
        slopes[(knots.searchsorted(ranges.low[0]) >= np.arange(len(slopes)))] = _STEPS_A_UNIT
        slopes[knots.searchsorted(np.nextafter(ranges.high[-1], np.inf)) + 1 :] = _STEPS_A_UNIT
        return Binning(scale, knots, slopes)

    def cut_at(self, scores: Iterable[float]) -> "Binning":
        """Add knots, so that each of these scores begins a bin."""
        knots = np.union1d(self.knots, [each for each in scores if math.isfinite(each)])
        within = np.searchsorted(self.knots, np.append(-np.inf, knots), "right")
        return Binning(self.scale, knots, self.slopes[within])

    def coarser(self, share: float) -> "Binning":
        return replace(self, slopes=self.slopes * share)

    def key(self, score: nw.Expr, place: nw.Expr) -> nw.Expr:
        """Each score's bin, by binary search among the knots."""
        places, slopes = _places(self.scale, self.knots), self.slopes
        if top := self.scale.top:  # a probability of 0 or 1 has no finite place
            lows = np.append(-np.inf, self.knots)
            slopes = np.where((lows >= _TINY * top) & (lows < _CERTAIN * top), slopes, 0)
        # With room between the segments, since an engine rounds in its own way.
        sizes = np.ceil(np.diff(places) * slopes) + 4
        starts = np.cumsum(sizes) - sizes + 2

        # Most scores are where the steps are finest, so those segments are found soonest.
        shares = np.where(slopes > _STEPS_A_UNIT, sizes, 0)
        cumulative = np.append(0, np.cumsum(shares + (shares.sum() + 1) / 100 / len(shares)))

        def among(first: int, last: int) -> nw.Expr:
            if first == last:
                if not slopes[first]:
                    return nw.lit(float(starts[first]))
                return (place - float(places[first])) * float(slopes[first]) + float(starts[first])
            half = (cumulative[first] + cumulative[last + 1]) / 2
            middle = first + int(np.abs(cumulative[first + 1 : last + 1] - half).argmin())
            is_below = score < float(self.knots[middle])
            return nw.when(is_below).then(among(first, middle)).otherwise(among(middle + 1, last))

        not_finite = nw.when(~score.is_nan()).then(float(INFINITE)).otherwise(float(NO_SCORE))
        bins = nw.when(score.is_finite()).then(among(0, len(self.knots))).otherwise(not_finite)
        return bins.cast(nw.Int32)


def _fitted_knots(ranges: Ranges, shares: Sequence[Floats], attempt: int) -> list[float]:
    """Knots at quantiles of the scores, and around crowded bins. `shares` are each class's."""
    cumulative = np.cumsum(shares[0] + shares[1])
    # Shorter towards the ends, where the scores thin out and even steps would be wasted.
    marks = (1 - np.cos(np.linspace(0, np.pi, _SEGMENTS << attempt, False))) / 2
    quantiles = np.searchsorted(cumulative, marks * cumulative[-1])
    # A bin that holds many pairs gets a segment to itself: it is a cluster, or a tie.
    pairs = shares[0] * shares[1]
    crowded = np.argsort(-pairs, kind="stable")[: _MOST_CROWDED if attempt else 4]
    crowded = crowded[pairs[crowded] > AUC_BOUND / _MOST_CROWDED]
    ends = np.nextafter(ranges.high[[*crowded, -1]], np.inf)
    return [*ranges.low[quantiles], *ranges.low[crowded], *ends]


def _places(scale: Scale, knots: Floats) -> Floats:
    """The places of the ends of every segment."""
    return scale.place(np.concatenate([[-_HUGE], knots, [_HUGE]]))


def _after(score: float) -> float:
    return math.nextafter(score, math.inf)
