"""Thresholds that hold limits on recall, precision and the false-positive rate on new data."""

import math
from bisect import bisect_left
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Floats
from .effective_size import cells_at
from .objective import Limits
from .sweep import SortedScores, Sweep
from .thresholds import flagging_from

RISK = 0.05
MOST_TRIED = 1_000
PRECISION_STARTS = np.array([2, 6, 24])  # times the fewest flags that could prove the floor


class Shortage(NamedTuple):
    """Too few independent cases of a class to prove a limit, even with no mistake among them."""

    is_positive: bool
    needed: float  # infinite for a limit that allows no mistake at all
    present: float


def safe_threshold(sweep: Sweep, limits: Limits, wanted: float, risk: float = RISK) -> float | None:
    """The threshold nearest to the score `wanted` that is proven to hold all the limits.

    The limits share the risk. None where the data prove no threshold.
    """
    if sweep.sampling.is_too_small:
        return None
    risk /= len(limits.given())
    recall, precision, fpr = limits.min_recall, limits.min_precision, limits.max_fpr
    highest = _highest_for_recall(sweep, recall, risk) if recall else sweep.highest
    lowest = -math.inf if fpr is None else _lowest_for_specificity(sweep, 1 - fpr, risk)
    ranges = _ranges_for_precision(sweep, precision, risk) if precision else [(lowest, highest)]
    nearest = [
        min(max(wanted, low, lowest), high, highest)
        for low, high in ranges
        if max(low, lowest) <= min(high, highest) > -math.inf
    ]
    if not nearest:
        return None
    return flagging_from(sweep, min(nearest, key=lambda score: abs(score - wanted)))


def shortage(sweep: Sweep, limits: Limits, risk: float) -> Shortage | None:
    """The first class that is too small to prove its limit, if there is one."""
    floors = None if limits.max_fpr is None else 1 - limits.max_fpr, limits.min_recall
    for is_positive, floor, size in zip((False, True), floors, sweep.effective_sizes, strict=True):
        if floor and (needed := _fewest(floor, risk / len(limits.given()))) > size:
            return Shortage(is_positive, needed, size)
    return None


def _fewest(floor: float, risk: float) -> float:
    """The hits in a row that prove a rate to be at least this."""
    return math.ceil(math.log(risk) / math.log(floor)) if floor < 1 else math.inf


def _chance_of_at_least(hits: ArrayLike, trials: ArrayLike, share: float) -> Floats:
    """The binomial upper tail, for counts that may be fractional."""
    from scipy.special import betainc  # slow to import

    hits, trials = np.asarray(hits), np.asarray(trials)
    return np.where(hits > 0, betainc(np.where(hits > 0, hits, 1), trials - hits + 1, share), 1)


def _misses_allowed(side: SortedScores, floor: float, risk: float) -> Floats:
    """The ranks, from the worst case on, at which a tolerance bound (Wilks, 1941) may lie."""
    if not side.sampling.is_plain:
        return np.linspace(0, (1 - floor) * side.cases, MOST_TRIED)

    def is_proof(hits: int) -> bool:
        return bool(_chance_of_at_least(hits, side.cases, floor) <= risk)

    needed = bisect_left(range(int(side.cases) + 1), True, key=is_proof)
    return np.array([max(side.cases - needed, 0)])


def _last_proven(
    hits: Floats, cases: float, size_ratio: ArrayLike, floor: float, risk: float
) -> int:
    """How many of these ever smaller numbers of hits prove the floor, before the first fails."""
    # A threshold that misses few by luck would also seem to miss them one at a time.
    size_ratio = np.minimum(size_ratio, np.ravel(size_ratio)[-1])
    chances = _chance_of_at_least(hits * size_ratio, cases * size_ratio, floor)
    return int(np.argmax(np.append(chances > risk, True)))


def _highest_for_recall(sweep: Sweep, floor: float, risk: float) -> float:
    """The highest score from which recall is proven to be at least the floor."""
    side = sweep.positives
    scores = np.unique(side.at_ranks(_misses_allowed(side, floor, risk)))
    size_ratio = 1 if sweep.sampling.is_plain else cells_at(sweep, scores).size_ratio("recall")
    passed = _last_proven(side.at_least(scores), side.cases, size_ratio, floor, risk)
    return float(scores[passed - 1]) if passed else -math.inf


def _lowest_for_specificity(sweep: Sweep, floor: float, risk: float) -> float:
    """The lowest score from which specificity is proven to be at least the floor."""
    side = sweep.negatives
    ranks = (side.cases - sweep.sampling.step - _misses_allowed(side, floor, risk)).clip(min=0)
    scores = np.unique(sweep.scores_above(side.at_ranks(ranks)))
    size_ratio = (
        1 if sweep.sampling.is_plain else cells_at(sweep, scores).size_ratio("specificity")[::-1]
    )
    passed = _last_proven(
        side.cases - side.at_least(scores)[::-1], side.cases, size_ratio, floor, risk
    )
    return float(scores[-passed]) if passed else math.inf


def _ranges_for_precision(sweep: Sweep, floor: float, risk: float) -> list[tuple[float, float]]:
    """Test ever larger workloads, and stop at the first that fails (arXiv:2110.01052).

    Precision need not fall steadily, and a small workload proves little. So the run of tests is
    started at three sizes, fixed before the labels are seen, which share the risk.
    """
    step, negatives, risk = sweep.sampling.step, sweep.negatives, risk / len(PRECISION_STARTS)
    one = negatives.all_squares / negatives.cases  # the weight of a false alarm
    fewest = _fewest(floor, risk) * one
    if fewest > sweep.cases:
        return []
    steps = int(math.log(sweep.cases / fewest) / math.log(1.02)) + 1
    sizes = np.unique((np.geomspace(fewest, sweep.cases, steps) / step).round()) * step
    scores = sweep.scores_at(sweep.cases - sizes)
    caught, flagged = sweep.positives.at_least(scores), sweep.flagged(scores)
    size_ratio = (
        1
        if sweep.sampling.is_plain
        else cells_at(sweep, scores[::-1]).size_ratio("precision")[::-1]
    )
    chances = _chance_of_at_least(caught * size_ratio, flagged * size_ratio, floor)
    fails = np.append(np.flatnonzero(chances > risk), len(sizes))
    starts = np.searchsorted(sizes, fewest * PRECISION_STARTS).clip(max=len(sizes) - 1)
    runs = [(start, fails[fails >= start][0]) for start in starts]
    return [(float(scores[stop - 1]), float(scores[start])) for start, stop in runs if stop > start]
