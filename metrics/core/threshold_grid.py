"""Candidate thresholds, with the cases and costs between each and the next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from .arrays import Amounts, Floats, Ints, Mask, in_order, sums_by
from .effective_size import running_products
from .objective import Cost, Costs
from .predictions import Model, Predictions
from .sampling import Sampling, take
from .sweep import Counts, SortedScores


@dataclass(frozen=True, eq=False)
class GridCounts:
    """The confusion counts at each candidate, from the first, which flags nothing, downwards."""

    tp: Amounts
    fp: Amounts
    extra_cost: Floats  # compared with flagging nothing
    positives: float
    negatives: float

    @classmethod
    def of(cls, counts: Counts) -> "GridCounts":
        """The counts of a grid with just one candidate."""
        tn, fp, fn, tp = counts
        return cls(np.array([tp]), np.array([fp]), np.zeros(1), tp + fn, tn + fp)

    def __sub__(self, other: "GridCounts") -> "GridCounts":
        return GridCounts(
            self.tp - other.tp,
            self.fp - other.fp,
            self.extra_cost - other.extra_cost,
            self.positives - other.positives,
            self.negatives - other.negatives,
        )


@dataclass(frozen=True, eq=False)
class Strata:
    """One class's cases, grouped so that those of a stratum are alike at every candidate.

    Strata depend on neither row order nor counts, so a seeded split of them does not either.
    """

    cases: Ints
    extra_cost: Cost  # of flagging one case
    ends: Ints | None  # how many strata each candidate flags; None for one more each
    weight: float | Floats = 1  # of one case
    subject: Ints | None = None

    @property
    def first_candidate(self) -> Ints:
        """The first candidate that flags each stratum."""
        index = np.arange(len(self.cases))
        return index if self.ends is None else np.searchsorted(self.ends, index, "right")

    def mean_square(self, gain: Cost, unseen_weight: float) -> float:
        """The mean square of what one more case would add, with its weight."""
        added = np.maximum(self.weight, unseen_weight) * gain
        return float((self.cases * added**2).sum() / self.cases.sum())

    def running(self, values: Amounts) -> np.ndarray:
        """The sum of the strata's values over those that each candidate flags."""
        if self.ends is None:
            return np.cumsum(values[:-1])  # the last stratum lies under every candidate
        return np.concatenate([[0], np.cumsum(values)])[self.ends]


@dataclass(frozen=True, eq=False)
class ThresholdGrid:
    """Candidate thresholds with both classes' strata, from which any subset can be counted."""

    scores: Floats  # descending
    negatives: Strata
    positives: Strata
    subjects: int
    unseen_weights: Floats  # of a negative, and a positive

    @classmethod
    def at(
        cls, predictions: Predictions, model: Model, costs: Costs, scores: Floats
    ) -> "ThresholdGrid":
        """The grid whose candidates are these descending scores."""
        sweep, sampling = predictions.sweep(model), predictions.sampling

        def of_class(side: SortedScores, extra: Cost, is_positive: bool) -> Strata:
            if sampling.is_plain and not isinstance(extra, np.ndarray):
                flagged = side.at_least(scores[::-1])[::-1]
                return Strata(np.diff(flagged, prepend=0, append=side.cases), extra, None)
            assert model.scores is not None
            chosen = predictions.is_positive == is_positive
            return _strata_of_rows(model.scores, chosen, extra, sampling, scores)

        return cls(
            scores,
            of_class(sweep.negatives, costs.fp - costs.tn, False),
            of_class(sweep.positives, costs.tp - costs.fn, True),
            sampling.subjects,
            sweep.unseen_weights,
        )

    def tally(self, negatives: Ints | None = None, positives: Ints | None = None) -> GridCounts:
        """The counts of all the cases, or of so many from each stratum."""

        def summed(strata: Strata, cases: Ints | None) -> tuple[Amounts, Floats, float]:
            mass = (strata.cases if cases is None else cases) * strata.weight
            flagged, extra = strata.running(mass), strata.extra_cost
            cost = (
                strata.running(mass * extra) if isinstance(extra, np.ndarray) else flagged * extra
            )
            return flagged, np.asarray(cost, np.float64), mass.sum().item()

        fp, of_negatives, all_negatives = summed(self.negatives, negatives)
        tp, of_positives, all_positives = summed(self.positives, positives)
        return GridCounts(tp, fp, of_negatives + of_positives, all_positives, all_negatives)

    def variances_from(self, candidate: int, alarm: Cost, catch: Cost) -> Floats:
        """The variance of what each candidate gains on this one, given a flagged case's gain.

        Each allows for one more case that would favour it: a false alarm above, a catch below.
        """
        is_above = np.arange(len(self.scores)) < candidate
        negative, positive = self.unseen_weights
        unseen = (
            self.negatives.mean_square(alarm, negative),
            self.positives.mean_square(catch, positive),
        )
        return np.asarray(
            self._seen_variances(candidate, alarm, catch) + np.where(is_above, *unseen)
        )

    def _seen_variances(self, candidate: int, alarm: Cost, catch: Cost) -> Floats:
        sides = [(self.negatives, alarm), (self.positives, catch)]
        if not self.subjects:
            squares = sum(x.running(x.cases * (x.weight * gain) ** 2) for x, gain in sides)
            assert isinstance(squares, np.ndarray)
            return np.asarray(np.abs(squares - squares[candidate]))
        subject = np.concatenate([x.subject for x, _ in sides if x.subject is not None])
        first = np.concatenate([x.first_candidate for x, _ in sides])
        gains = np.concatenate([x.cases * x.weight * gain for x, gain in sides]).astype(np.float64)
        at_candidate = sums_by(subject, gains * (first <= candidate), self.subjects)
        products = running_products(
            subject, first, gains[None], -at_candidate[None], len(self.scores)
        )
        return products[:, 0, 0].clip(min=0)

    def folds(self, count: int, rng: np.random.Generator) -> Iterator[GridCounts]:
        """Deal every case, or every subject whole, at random into one of `count` folds."""
        sides = self.negatives, self.positives
        if self.subjects:
            of_subject = rng.permutation(self.subjects) % count
            of_stratum = [of_subject[strata.subject] for strata in sides]
            for fold in range(count):
                yield self.tally(
                    *(x.cases * (at == fold) for x, at in zip(sides, of_stratum, strict=True))
                )
            return
        left = [strata.cases for strata in sides]
        for fold in range(count):
            dealt = (
                [rng.binomial(cases, 1 / (count - fold)) for cases in left]
                if fold < count - 1
                else left
            )
            left = [cases - taken for cases, taken in zip(left, dealt, strict=True)]
            yield self.tally(*dealt)


def _strata_of_rows(
    scores: Floats, chosen: Mask, extra: Cost, sampling: Sampling, candidates: Floats
) -> Strata:
    """The strata of the chosen rows: those alike in score, cost, weight and subject."""
    scores, rows = in_order(scores, chosen)
    scores, rows = scores[::-1], rows[::-1]
    traits = [sampling.subject, sampling.weight, extra if isinstance(extra, np.ndarray) else None]
    varying = [each[rows] for each in traits if each is not None]
    varying = [each for each in varying if len(each) and each.min() < each.max()]
    if varying and (scores[1:] == scores[:-1]).any():
        order = np.lexsort((*varying, -scores))
        rows, varying = rows[order], [each[order] for each in varying]
    is_new = np.ones(len(rows), np.bool_)
    is_new[1:] = np.logical_or.reduce([each[1:] != each[:-1] for each in (scores, *varying)])
    starts = np.flatnonzero(is_new)
    counted = np.arange(len(rows) + 1)
    if sampling.count is not None:
        counted = np.append(0, np.cumsum(sampling.count[rows]))
    subject, weight, cost = (take(each, rows[starts]) for each in traits)
    return Strata(
        np.diff(counted[np.append(starts, len(rows))]),
        extra if cost is None else cost.astype(np.float64),
        np.searchsorted(-scores[starts], -candidates, "right"),
        1 if weight is None else weight,
        subject,
    )
