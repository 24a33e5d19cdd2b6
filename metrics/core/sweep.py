"""One model's scores, sorted once. Every count, curve and area derives from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import (
    CHUNK,
    Amounts,
    Floats,
    Ints,
    Mask,
    Result,
    chunks,
    extent,
    gather,
    in_order,
    parallel_map,
    select,
    sort_in_place,
    sums_by,
)
from .memo import Memo
from .sampling import PLAIN, Sampling, kish, weight_ratios, with_unseen


class Counts(NamedTuple):
    """The four outcomes at one threshold: whole numbers, or floats where they sum weights."""

    tn: float
    fp: float
    fn: float
    tp: float


@dataclass(frozen=True, eq=False)
class SortedScores:
    """The scores of one class, ascending. Its `cases` are those that the rows stand for."""

    values: Floats
    sampling: Sampling = PLAIN  # of all the rows, of any class
    cumulative: Amounts | None = None  # cases before each index, where rows carry counts or weights
    squares: Floats | None = None  # the same with each weight squared, where there are weights
    subject: Ints | None = None
    weight_range: tuple[float, ...] = ()  # the lightest and the heaviest

    @classmethod
    def of(cls, scores: Floats, chosen: Mask, sampling: Sampling = PLAIN) -> "SortedScores":
        """Sort the scores of the chosen rows."""
        if sampling.mass is None and sampling.subject is None:
            values = select(scores, chosen)
            sort_in_place(values)
            return cls(values)
        return cls.of_rows(*in_order(scores, chosen), sampling)

    @classmethod
    def of_rows(cls, values: Floats, rows: Ints, sampling: Sampling) -> "SortedScores":
        """Wrap scores that ascend already, given their rows."""
        count, weight, subject = (
            None if each is None else gather(each, rows)
            for each in (sampling.count, sampling.weight, sampling.subject)
        )
        mass = count if weight is None else weight if count is None else count * weight
        squares = None if mass is None or weight is None else _running(mass * weight)
        cumulative = None if mass is None else _running(mass)
        weight_range = extent(weight) if weight is not None and len(weight) else ()
        return cls(values, sampling, cumulative, squares, subject, weight_range)

    @cached_property
    def cases(self) -> float:
        return len(self.values) if self.cumulative is None else self.cumulative.item(-1)

    @property
    def all_squares(self) -> float:
        """The sum of the cases' squared weights."""
        return self.cases if self.squares is None else float(self.squares[-1])

    @cached_property
    def subject_totals(self) -> Floats:
        assert self.subject is not None
        mass = self.weights(slice(0, len(self.values)))
        return sums_by(self.subject, mass, self.sampling.subjects)

    @cached_property
    def units(self) -> float:
        """The class's effective sample size (Kish's), with each subject as one unit."""
        if self.subject is not None:
            return kish(self.subject_totals)
        return self.cases if self.squares is None else self.cases**2 / (self.all_squares or 1)

    @property
    def bessel(self) -> float:
        """Bessel's correction, n / (n - 1), for a variance about the class's own mean."""
        return self.units / (self.units - 1) if self.units > 1 else 0

    def cases_before(self, index: Ints) -> Amounts:
        return index if self.cumulative is None else self.cumulative[index]

    def index_of(self, thresholds: ArrayLike) -> Ints:
        """The index of the first row with `score >= threshold`, in the score's own precision."""
        with np.errstate(over="ignore"):
            at_precision = np.asarray(thresholds, dtype=np.float64).astype(self.values.dtype)
        return np.searchsorted(self.values, at_precision)

    def at_least(self, thresholds: ArrayLike) -> Amounts:
        """The cases that each threshold flags."""
        return self.cases - self.cases_before(self.index_of(thresholds))

    def at_ranks(self, ranks: Amounts) -> Floats:
        """The score of the case with so many cases before it."""
        if self.cumulative is None:
            return self.values[ranks.astype(np.intp)]
        return self.values.take(np.searchsorted(self.cumulative, ranks, "right") - 1, mode="clip")

    def distinct(self, most: int) -> Floats | None:
        """The distinct scores, or None as soon as there are more than `most`."""
        scores = self.values[:1]
        for part in chunks(len(self.values)):
            run = self.values[part.start : part.stop + 1]
            scores = np.append(scores, run[1:][run[1:] != run[:-1]])
            if len(scores) > most:
                return None
        return scores

    def weights(self, part: slice) -> Amounts | None:
        """The cases that each of these rows stands for. None: one."""
        if self.cumulative is None:
            return None
        return np.diff(self.cumulative[part.start : part.stop + 1])

    def bounds_of(self, ascending: Floats) -> tuple[Ints, Ints]:
        """Where the rows that tie with each of some ascending scores begin, and end."""
        start = int(np.searchsorted(self.values, ascending[0]))
        window = self.values[start : np.searchsorted(self.values, ascending[-1], "right")]
        left, right = tie_bounds(window, ascending)
        return left + start, right + start

    def below_and_tied(self, ascending: Floats) -> tuple[Amounts, Amounts]:
        """How many cases lie below, and exactly at, each of some ascending scores."""
        below, up_to = map(self.cases_before, self.bounds_of(ascending))
        return below, up_to - below


@dataclass(frozen=True, eq=False)
class Steps:
    """The steps of the ROC curve: the counts at each distinct score of a positive, ascending."""

    score: Floats
    tp: Amounts  # at or above the score, as is `fp`
    fp: Amounts
    positives_at: Amounts
    negatives_at: Amounts
    positive_rows: Ints  # where those at each score begin, and the last end
    negative_rows: tuple[Ints, Ints]  # where those at each score begin, and end
    # With weights, their squares: of the positives at each score, the negatives below, and at it.
    squares: tuple[Floats, Floats, Floats] | None = None


@dataclass(frozen=True, eq=False)
class Sweep:
    """Exact confusion counts at any threshold, by binary search.

    The classes are sorted separately because `np.sort` is several times as fast as `argsort`.
    """

    negatives: SortedScores
    positives: SortedScores
    bins: "Ranges | None" = None  # where each score stands for a range of them
    remember: Memo = field(default_factory=Memo, init=False, repr=False)

    @classmethod
    def of(cls, is_positive: Mask, scores: Floats, sampling: Sampling = PLAIN) -> "Sweep":
        def side(positive: bool) -> SortedScores:
            return SortedScores.of(scores, is_positive if positive else ~is_positive, sampling)

        negatives, positives = parallel_map(side, (False, True), len(scores))
        return cls(negatives, positives)

    @property
    def sides(self) -> list[SortedScores]:
        """The classes that have cases."""
        return [side for side in (self.negatives, self.positives) if side.cases]

    @property
    def sampling(self) -> Sampling:
        return self.positives.sampling

    @property
    def cases(self) -> float:
        return self.negatives.cases + self.positives.cases

    @cached_property
    def weight_ratios(self) -> Floats:
        """`sampling.weight_ratios`, for the negatives and the positives."""
        ends = [*self.negatives.weight_range, *self.positives.weight_range]
        return weight_ratios(np.array([0, 0, 1, 1]), np.array(ends) if len(ends) == 4 else None, 2)

    @property
    def unseen_weights(self) -> Floats:
        """The weight of a negative, and of a positive, that the sample may lack by luck."""
        others = self.positives, self.negatives
        return self.weight_ratios * [side.all_squares / (side.cases or 1) for side in others]

    @property
    def effective_sizes(self) -> list[float]:
        """The negatives' and the positives' effective sizes, allowing for an undrawn heavy case."""
        sides = self.negatives, self.positives
        mass, squares = with_unseen(
            [side.cases for side in sides], [s.all_squares for s in sides], self.unseen_weights
        )
        return [min(s.units, float(size)) for s, size in zip(sides, mass**2 / squares, strict=True)]

    @property
    def lowest(self) -> float:
        return min(float(side.values[0]) for side in self.sides)

    @property
    def highest(self) -> float:
        return max(float(side.values[-1]) for side in self.sides)

    @property
    def dtype(self) -> np.dtype[np.floating]:
        return self.positives.values.dtype

    def counts(self, threshold: float) -> Counts:
        tp, fp = (side.at_least([threshold]).item() for side in (self.positives, self.negatives))
        return Counts(self.negatives.cases - fp, fp, self.positives.cases - tp, tp)

    def flagged(self, thresholds: ArrayLike) -> Amounts:
        return self.positives.at_least(thresholds) + self.negatives.at_least(thresholds)

    def scores_at(self, ranks: Amounts) -> Floats:
        """The score at each rank among both classes together, 0 being the lowest."""
        scores = np.full(len(ranks), -np.inf)
        for side in self.sides:
            # Bisect for the highest score of this class with no more than `rank` cases below it.
            low, high = np.zeros(len(ranks), np.intp), np.full(len(ranks), len(side.values))
            for _ in range(len(side.values).bit_length()):
                middle = (low + high) // 2
                below = self.cases - self.flagged(side.values.take(middle, mode="clip"))
                fits = (below <= ranks) & (low < high)
                low, high = np.where(fits, middle + 1, low), np.where(fits, high, middle)
            scores = np.where(low > 0, np.maximum(scores, side.values[low - 1]), scores)
        return scores

    def score_below(self, score: float) -> float | None:
        """The highest score under this one."""
        at_precision = self.dtype.type(score)
        places = [(side.values, np.searchsorted(side.values, at_precision)) for side in self.sides]
        return max((float(values[at - 1]) for values, at in places if at), default=None)

    def scores_above(self, scores: Floats) -> Floats:
        """The lowest score over each of these, or infinity."""
        lowest = np.full(len(scores), np.inf)
        for side in self.sides:
            at = np.searchsorted(side.values, scores.astype(self.dtype), "right")
            above = np.where(at < len(side.values), side.values.take(at, mode="clip"), np.inf)
            lowest = np.minimum(lowest, above)
        return lowest

    def map_steps(self, work: Callable[[Steps], Result]) -> list[Result]:
        """Apply `work` to the steps a run at a time, in ascending order. No tie spans two runs."""
        values = self.positives.values
        edges = np.unique([*np.searchsorted(values, values[::CHUNK]), len(values)]).tolist()
        return parallel_map(lambda run: work(self._steps(*run)), pairwise(edges), len(values))

    def steps(self) -> Steps:
        """All the steps at once, for work that cannot be done a run at a time."""
        return self._steps(0, len(self.positives.values))

    def _steps(self, start: int, stop: int) -> Steps:
        run = self.positives.values[start:stop]
        bounds = np.flatnonzero(np.concatenate([[True], run[1:] != run[:-1], [True]]))
        score = run[bounds[:-1]]
        bounds += start
        before = self.positives.cases_before(bounds)
        left, right = self.negatives.bounds_of(score)
        below, squares = self.negatives.cases_before(left), None
        if self.positives.squares is not None and self.negatives.squares is not None:
            under, up_to = self.negatives.squares[left], self.negatives.squares[right]
            squares = np.diff(self.positives.squares[bounds]), under, up_to - under
        tp, fp = self.positives.cases - before[:-1], self.negatives.cases - below
        tied = self.negatives.cases_before(right) - below
        return Steps(score, tp, fp, np.diff(before), tied, bounds, (left, right), squares)

    def by_subject(self, values: Sequence[Floats]) -> Floats:
        """A value of each negative and of each positive case, summed within each subject."""

        def summed(job: tuple[SortedScores, Floats]) -> Floats:
            side, each = job
            assert side.subject is not None
            mass = side.weights(slice(0, len(each)))
            weighted = each if mass is None else each * mass
            return sums_by(side.subject, weighted, self.sampling.subjects)

        jobs = zip((self.negatives, self.positives), values, strict=True)
        return np.add(*parallel_map(summed, jobs, sum(map(len, values))))

    def distinct_scores(self, most: int) -> Floats | None:
        """Every distinct score, ascending, or None as soon as there are more than `most`."""
        negatives, positives = self.negatives.distinct(most), self.positives.distinct(most)
        if negatives is None or positives is None:
            return None
        both = np.union1d(negatives, positives)
        return both if len(both) <= most else None


class Ranges(NamedTuple):
    """Disjoint ranges of scores, ascending. Both ends of each are scores that occur."""

    low: Floats
    high: Floats

    @staticmethod
    def covering(low: Floats, high: Floats) -> tuple["Ranges", Ints]:
        """Merge the ranges that overlap, and give the index of the one that each has joined.

        >>> Ranges.covering(np.array([5.0, 1, 2]), np.array([6.0, 3, 4]))
        (Ranges(low=array([1., 5.]), high=array([4., 6.])), array([1, 0, 0]))
        """
        order = np.argsort(low, kind="stable")
        low, furthest = low[order], np.maximum.accumulate(high[order])
        is_first = np.append(True, low[1:] > furthest[:-1])
        joined = np.empty(len(order), np.intp)
        joined[order] = np.cumsum(is_first) - 1
        return Ranges(low[is_first], furthest[np.append(is_first[1:], True)]), joined

    @property
    def wide(self) -> Floats:
        """The least score of each range that holds more than one."""
        return self.low[self.low < self.high]

    def split_by(self, threshold: float) -> int | None:
        """The range with scores on both sides of it, where the counts are therefore not known."""
        with np.errstate(over="ignore"):
            at_precision = self.low.dtype.type(threshold)
        at = int(np.searchsorted(self.low, at_precision)) - 1
        return at if at >= 0 and at_precision <= self.high[at] else None


@dataclass(frozen=True, eq=False)
class Bins:
    """What is known of scores that a database engine counted in ranges, not one by one."""

    ranges: Ranges
    blurred: Floats  # the scores, as they are ranked, at which rows tie only by sharing a bin
    # For probabilities, over each row's cases: the geometric mean of the chance that was given to
    # the truth, and the mean squared error.
    chance: Floats | None = None
    squared_error: Floats | None = None

    def take(self, rows: Ints | Mask) -> "Bins":
        if self.chance is None or self.squared_error is None:
            return self
        return replace(self, chance=self.chance[rows], squared_error=self.squared_error[rows])


def at_rank(scores: Floats, sampling: Sampling, rank: float) -> float:
    """The score of the case with so many cases before it. Rows of one case each need no sort."""
    if sampling.mass is None:
        return float(np.partition(scores, int(rank))[int(rank)])
    ordered = SortedScores.of(scores, np.ones(len(scores), np.bool_), sampling)
    return float(ordered.at_ranks(np.array([rank]))[0])


def tie_bounds(ascending: Floats, scores: Floats) -> tuple[Ints, Ints]:
    """`searchsorted` from both sides. The second search runs only where there is a tie."""
    left = np.searchsorted(ascending, scores)
    right = left.copy()
    if len(ascending):
        tied = np.flatnonzero(ascending.take(left, mode="clip") == scores)
        right[tied] = np.searchsorted(ascending, scores[tied], "right")
    return left, right


def _running(amounts: Amounts) -> Amounts:
    sums = np.empty(len(amounts) + 1, amounts.dtype)
    sums[0] = 0
    np.cumsum(amounts, out=sums[1:])
    return sums
