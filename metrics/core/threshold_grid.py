"""Some thresholds, with the cases and costs between each and the next."""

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
    """Running totals down the ladder. Rung 0 flags nothing."""

    tp: Amounts
    fp: Amounts
    extra_cost: Floats  # compared with flagging nothing
    positives: float
    negatives: float

    @classmethod
    def of(cls, counts: Counts) -> "GridCounts":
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
    """One class's cases, in lots that no threshold on the ladder can tell apart.

    Strata depend on neither row order nor counts, so a seeded split of them does not either.
    """

    cases: Ints
    extra_cost: Cost  # of flagging one case
    ends: Ints | None  # how many lots each rung flags; None for one lot a rung
    weight: float | Floats = 1  # of one case
    subject: Ints | None = None

    @property
    def first_candidate(self) -> Ints:
        """The rung from which each lot is flagged."""
        lots = np.arange(len(self.cases))
        return lots if self.ends is None else np.searchsorted(self.ends, lots, "right")

    def mean_square(self, gain: Cost, unseen_weight: float) -> float:
        """Of what one more case adds, with its weight."""
        added = np.maximum(self.weight, unseen_weight) * gain
        return float((self.cases * added**2).sum() / self.cases.sum())

    def running(self, values: Amounts) -> np.ndarray:
        if self.ends is None:
            return np.cumsum(values[:-1])  # the last lot lies under every rung
        return np.concatenate([[0], np.cumsum(values)])[self.ends]


@dataclass(frozen=True, eq=False)
class ThresholdGrid:
    scores: Floats  # descending
    negatives: Strata
    positives: Strata
    subjects: int
    unseen_weights: Floats  # of a negative, and a positive

    @classmethod
    def at(
        cls, predictions: Predictions, model: Model, costs: Costs, scores: Floats
    ) -> "ThresholdGrid":
        sweep, sampling = predictions.sweep(model), predictions.sampling

        def lots(side: SortedScores, extra: Cost, is_positive: bool) -> Strata:
            if sampling.is_plain and not isinstance(extra, np.ndarray):
                flagged = side.at_least(scores[::-1])[::-1]
                return Strata(np.diff(flagged, prepend=0, append=side.cases), extra, None)
            assert model.scores is not None
            chosen = predictions.is_positive == is_positive
            return _strata_of_rows(model.scores, chosen, extra, sampling, scores)

        return cls(
            scores,
            lots(sweep.negatives, costs.fp - costs.tn, False),
            lots(sweep.positives, costs.tp - costs.fn, True),
            sampling.subjects,
            sweep.unseen_weights,
        )

    def tally(self, negatives: Ints | None = None, positives: Ints | None = None) -> GridCounts:
        """Of all the cases, or of so many from each lot."""

        def summed(lots: Strata, cases: Ints | None) -> tuple[Amounts, Floats, float]:
            mass = (lots.cases if cases is None else cases) * lots.weight
            flagged, extra = lots.running(mass), lots.extra_cost
            cost = lots.running(mass * extra) if isinstance(extra, np.ndarray) else flagged * extra
            return flagged, np.asarray(cost, np.float64), mass.sum().item()

        fp, of_negatives, all_negatives = summed(self.negatives, negatives)
        tp, of_positives, all_positives = summed(self.positives, positives)
        return GridCounts(tp, fp, of_negatives + of_positives, all_positives, all_negatives)

    def variances_from(self, candidate: int, alarm: Cost, catch: Cost) -> Floats:
        """Of what each rung gains on this one, given the gain of flagging a case of each lot.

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
            of_lot = [of_subject[lots.subject] for lots in sides]
            for fold in range(count):
                yield self.tally(
                    *(x.cases * (at == fold) for x, at in zip(sides, of_lot, strict=True))
                )
            return
        left = [lots.cases for lots in sides]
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
    """Rows share a lot only if they are alike in score, cost, weight and subject."""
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
