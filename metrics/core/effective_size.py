"""Effective sample size of each rate under weights and clustering (Kish's design effect).

A rate's variance is that of its residuals, summed within each independent unit. The interval is
then Wilson's at the size that has the same variance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from .arrays import Amounts, Floats, Ints, Mask, in_order, ratio, sums_by, tally_codes
from .intervals import Z95, t95, z95
from .sampling import Sampling, kish, weight_ratios, with_unseen
from .sweep import SortedScores, Sweep

TN, FP, FN, TP = range(4)
# The cells that are hits, and those that are misses.
RATES = {
    "precision": ([TP], [FP]),
    "recall": ([TP], [FN]),
    "specificity": ([TN], [FP]),
    "npv": ([TN], [FN]),
    "f1": ([TP], [FP, FN]),
    "accuracy": ([TP, TN], [FP, FN]),
    "flagged": ([TP, FP], [TN, FN]),
    "positive_rate": ([TP, FN], [TN, FP]),
}
STRETCH = "stretch"  # of an interval that joins recall and specificity, where subjects span both
FEW_UNITS = 5  # under this, a cell says too little of how heavy its next case may be
LONGEST_TAIL = 4  # a cell that is this many times lighter than its class was sampled apart


@dataclass(frozen=True, eq=False)
class TwoByTwo:
    """Two-by-two tables along the first axis: one for each threshold, or for each class."""

    mass: Floats  # TN, FP, FN, TP
    products: Floats  # of every two cells' masses within a unit, summed over the units
    sampling: Sampling
    unseen: Floats  # the weight of a case that each cell may lack by luck

    def size_ratio(self, rate: str) -> Floats:
        """A rate's effective sample size per case: 1 over the design effect, or 0 if unknown."""
        hit, miss = RATES[rate]
        hits, misses = self._mass(hit), self._mass(miss)
        cases = hits + misses
        share = ratio(hits, cases)
        unit = (1 - share) * self._unit(hit) + share * self._unit(miss)
        if self.sampling.subject is None:
            return ratio(1, unit)
        if self.sampling.is_too_small:
            return np.zeros(len(cases))
        lightest = 1 if self.sampling.weight is None else self.sampling.weight.min()
        size = cases / np.maximum(unit - 2 * ratio(self._product(hit, miss), cases), lightest)
        subjects = ratio(cases**2, self._product(hit + miss, hit + miss))
        # The variance is itself an estimate; but at worst each subject counts as one case.
        freedom = subjects * self.sampling.evenness - 1
        cautious = size * ratio(freedom, freedom + 1) * (Z95 / t95(freedom)) ** 2
        return ratio(np.maximum(cautious, np.minimum(size, subjects)), cases)

    def size_ratios(self) -> dict[str, Floats]:
        return {rate: self.size_ratio(rate) for rate in RATES} | {STRETCH: self._stretch()}

    def _mass(self, cells: Sequence[int]) -> Floats:
        return np.asarray(self.mass[:, cells].sum(1))

    def _product(self, first: Sequence[int], second: Sequence[int]) -> Floats:
        return np.asarray(self.products[:, first][:, :, second].sum((1, 2)))

    def _unit(self, cells: Sequence[int]) -> Floats:
        """The mass that a unit brings to these cells, for a typical case in them."""
        sides = [side for side in ([TN, FP], [FN, TP]) if set(side) & set(cells)]
        whole = ratio(sum(self._product(s, s) for s in sides), sum(map(self._mass, sides)))
        mass, squares = self._mass(cells), self._product(cells, cells)
        unseen = (1 - ratio(mass**2, squares) / FEW_UNITS).clip(min=0)
        padded = with_unseen(mass, squares, self.unseen[:, cells].max(1))
        usual = ratio(squares + unseen * whole**2, mass + unseen * whole)
        return np.maximum(usual, ratio(padded[1], padded[0]))

    def _stretch(self) -> Floats:
        """The standard error of recall plus specificity, over what it would be if independent."""
        tn, fp, fn, tp = self.mass.T
        gradient = np.stack([fp, -tn, -tp, fn], 1)
        gradient = ratio(gradient, np.stack([tn + fp, tn + fp, fn + tp, fn + tp], 1) ** 2)
        terms = gradient[:, :, None] * self.products * gradient[:, None, :]
        apart = terms[:, :2, :2].sum((1, 2)) + terms[:, 2:, 2:].sum((1, 2))
        # Errors of two classes can cancel, but a few subjects may seem to do so by chance.
        together = np.where(apart > 0, ratio(terms.sum((1, 2)), apart), 1)
        return np.asarray(np.sqrt(together.clip(min=0.5)))


@dataclass(frozen=True, eq=False)
class EffectiveSizes:
    """The effective sample size per case of each rate of one confusion matrix; by default 1."""

    overall: dict[str, float] = field(default_factory=dict)
    per_class: dict[str, Floats] = field(default_factory=dict)

    def of(self, rate: str, index: int | None = None) -> float:
        if index is None:
            return self.overall.get(rate, 1)
        return float(self.per_class[rate][index]) if self.per_class else 1


def cells_at(sweep: Sweep, thresholds: Floats) -> TwoByTwo:
    """The two-by-two table at each of some ascending thresholds."""
    sides = sweep.negatives, sweep.positives
    starts = [side.index_of(thresholds) for side in sides]

    def split(running: Amounts, start: Ints) -> list[Amounts]:
        return [running[start], running[-1] - running[start]]

    mass = [side.cases_before(start) for side, start in zip(sides, starts, strict=True)]
    table = np.stack([mass[0], sides[0].cases - mass[0], mass[1], sides[1].cases - mass[1]], 1)
    pairs = zip(sides, starts, strict=True)
    by_cell = [x for side, at in pairs if side.squares is not None for x in split(side.squares, at)]
    squares = np.stack(by_cell, 1) if by_cell else table
    has_subjects = sweep.sampling.subject is not None
    products = _by_subject(sweep, starts) if has_subjects else squares[:, :, None] * np.eye(4)
    unseen = _unseen_weights(table, squares, sweep.weight_ratios)
    return TwoByTwo(table.astype(np.float64), products, sweep.sampling, unseen)


def effective_sizes_at(sweep: Sweep, threshold: float) -> EffectiveSizes:
    """The effective sizes of the rates at one threshold."""
    if sweep.sampling.is_plain:
        return EffectiveSizes()
    cells = cells_at(sweep, np.array([threshold]))
    both = TwoByTwo(
        np.concatenate([cells.mass[:, ::-1], cells.mass]),
        np.concatenate([cells.products[:, ::-1, ::-1], cells.products]),
        cells.sampling,
        np.concatenate([cells.unseen[:, ::-1], cells.unseen]),
    ).size_ratios()
    return EffectiveSizes({rate: float(each[1]) for rate, each in both.items()}, both)


def effective_sizes_of_labels(
    truth: Ints, answers: Ints, sampling: Sampling, classes: int
) -> EffectiveSizes:
    """The effective sizes of the rates of predicted labels."""
    if sampling.is_plain:
        return EffectiveSizes()
    is_right = truth == answers
    mass = np.ones(len(truth)) if sampling.mass is None else sampling.mass.astype(np.float64)

    def tables(amounts: Floats) -> Floats:
        tp, actual, called = (
            tally_codes(codes, each, classes)
            for codes, each in ((truth, amounts * is_right), (truth, amounts), (answers, amounts))
        )
        cells = [actual.sum() - actual - called + tp, called - tp, actual - tp, tp]
        return np.stack(cells, 1).clip(min=0).astype(np.float64)

    table = tables(mass)
    squares = table if sampling.weight is None else tables(mass * sampling.weight)
    products: Floats = squares[:, :, None] * np.eye(4)
    if sampling.subject is not None:
        products = _classes_by_subject(truth, answers, mass, sampling, classes)
    ratios = weight_ratios(truth, sampling.weight, classes)
    unseen = _unseen_weights(table, squares, np.stack([ratios[::-1] * (classes == 2), ratios], 1))
    per_class = TwoByTwo(table, products, sampling, unseen).size_ratios()
    if classes == 2:
        return EffectiveSizes({rate: float(each[1]) for rate, each in per_class.items()}, per_class)
    return EffectiveSizes({"accuracy": size_ratio_of_share(is_right, sampling)}, per_class)


def size_ratio_of_share(hits: np.ndarray, sampling: Sampling) -> float:
    """A share's effective sample size per case. `hits` is from 0 to 1 for each row."""
    if sampling.is_plain:
        return 1
    units = np.stack([sampling.by_unit(1.0 - hits), sampling.by_unit(1.0 * hits)])
    counted = units if sampling.repeats is None else units * sampling.repeats
    mass, products = np.zeros((1, 4)), np.zeros((1, 4, 4))
    mass[0, FN:], products[0, FN:, FN:] = counted.sum(1), counted @ units.T
    if sampling.subject is None:  # a shared place is half a hit or half a miss, never both
        products[0] = np.diag(products[0].sum(1))
    return float(TwoByTwo(mass, products, sampling, 0 * mass).size_ratio("recall")[0])


def effective_sizes_of_groups(
    codes: Ints, groups: int, is_wrong: Mask, sampling: Sampling, unseen_weight: float
) -> tuple[Floats, Floats]:
    """The effective size of each group, and of the rest, among the rows at risk of an error.

    How far a subject's errors go together is estimated once, from all the rows: a small group
    could not tell, and would by chance look surer than it is.
    """
    rows = len(codes)
    mass = np.ones(rows) if sampling.mass is None else sampling.mass.astype(np.float64)
    squares = mass if sampling.weight is None else mass * sampling.weight
    inside, group_squares = sums_by(codes, mass, groups), sums_by(codes, squares, groups)
    outside, other_squares = mass.sum() - inside, squares.sum() - group_squares
    rate = (mass @ is_wrong) / mass.sum() if rows else 0
    if not rows or sampling.is_too_small:
        return np.zeros(groups), np.zeros(groups)
    if not 0 < rate < 1:  # nothing shows how errors would fall, so take them to go together
        is_wrong, rate = np.ones(rows, np.bool_), 0.5
    residuals, spread = is_wrong - rate, rate * (1 - rate)
    alone = float(squares @ residuals**2) / spread
    within, across, between = group_squares, other_squares, 0 * group_squares
    correlation, caution = 0.0, 1.0
    if sampling.subject is not None:
        totals = sampling.by_unit(np.ones(rows))
        pairs = float(totals @ totals - squares.sum())
        excess = float((sampling.by_unit(residuals) ** 2).sum()) / spread - alone
        correlation = min(max(excess / pairs, 0), 1) if pairs > 0 else 0
        cells, cell = np.unique(sampling.subject * np.int64(groups) + codes, return_inverse=True)
        shares, group = sums_by(cell, mass, len(cells)), cells % groups
        within = sums_by(group, shares**2, groups)
        between = sums_by(group, shares * totals[cells // groups], groups) - within
        across = totals @ totals - 2 * between - within
        caution = (Z95 / z95(sampling, kish(totals))) ** 2

    heavy = max(alone / squares.sum(), 1)  # above 1 where the errors fall on the heavier cases
    # A class with few heavy cases may lack one by luck, and so may each of its groups.
    padded_mass, padded_squares = with_unseen(mass.sum(), squares.sum(), unseen_weight)
    caution *= min(padded_mass**2 / padded_squares / (mass.sum() ** 2 / squares.sum()), 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        of_group = (heavy * group_squares + correlation * (within - group_squares)) / inside**2
        of_rest = (heavy * other_squares + correlation * (across - other_squares)) / outside**2
        # A subject with rows on both sides takes its own level out of the difference.
        of_gap = of_group + of_rest - 2 * correlation * between / (inside * outside)
        scale = caution * (of_group + of_rest) / np.maximum(of_gap, (of_group + of_rest) / 4)
        return np.nan_to_num(scale / of_group, posinf=0), np.nan_to_num(scale / of_rest, posinf=0)


def running_products(
    subject: Ints, candidate: Ints, steps: Floats, start: Floats, candidates: int
) -> Floats:
    """At each candidate threshold, the sum over subjects of the products of their running totals.

    Each subject's totals begin at its column of `start`, and each row adds its column of `steps`
    from its candidate on. One sort, by subject and candidate, serves them all.
    """
    keys, order = in_order(subject * float(candidates + 1) + candidate)
    firsts = np.flatnonzero(np.diff(keys, prepend=-1))
    subject, candidate = subject[order[firsts]], candidate[order[firsts]]
    steps = np.add.reduceat(steps[:, order], firsts, axis=1)
    before = np.cumsum(steps, axis=1) - steps
    before += start[:, subject] - before[:, np.searchsorted(subject, subject)]
    after, products = before + steps, np.empty((candidates, len(steps), len(steps)))
    for i, j in zip(*np.triu_indices(len(steps)), strict=True):
        rises = sums_by(candidate, after[i] * after[j] - before[i] * before[j], candidates + 1)
        products[:, i, j] = products[:, j, i] = start[i] @ start[j] + np.cumsum(rises[:candidates])
    return products


def _unseen_weights(mass: Floats, squares: Floats, ratios: Floats) -> Floats:
    """The weight of a case that each cell may lack, from the other class on the same side.

    An audit that labels 1 in 100 of the unflagged cases may draw no miss, but its true negatives
    still show what one would weigh. `ratios` are the negatives' and the positives'.
    """
    typical = ratio(squares, mass)
    of_other_class = typical[:, [FN, TP, TN, FP]] * np.repeat(ratios, 2, axis=-1)
    # Where weights have a long tail, a class's heaviest cases may all fall on one side by luck.
    of_other_side = np.minimum(typical[:, [FP, TN, TP, FN]], LONGEST_TAIL * typical)
    return np.maximum(of_other_class, of_other_side)


def _by_subject(sweep: Sweep, starts: Sequence[Ints]) -> Floats:
    """`TwoByTwo.products` at each threshold, where the units are subjects."""
    sides, subjects = (sweep.negatives, sweep.positives), sweep.sampling.subjects

    def flagged(side: SortedScores, start: int) -> Floats:
        assert side.subject is not None
        part = slice(start, len(side.values))
        return sums_by(side.subject[part], side.weights(part), subjects)

    negatives, positives = (side.subject_totals for side in sides)
    if len(starts[0]) == 1:
        fp, tp = (flagged(side, int(at[0])) for side, at in zip(sides, starts, strict=True))
        cells = np.stack([negatives - fp, fp, positives - tp, tp])
        return (cells @ cells.T)[None]
    # As the threshold rises past a row, its mass moves from a flagged cell to a cleared one.
    rows, steps = [np.arange(len(side.values)) for side in sides], []
    for side, at, move in zip(sides, rows, ([1, -1, 0, 0], [0, 0, 1, -1]), strict=True):
        steps.append(np.outer(move, np.diff(side.cases_before(np.append(at, len(at))))))
    products = running_products(
        np.concatenate([side.subject for side in sides if side.subject is not None]),
        np.concatenate(
            [np.searchsorted(s, at, "right") for s, at in zip(starts, rows, strict=True)]
        ),
        np.hstack(steps).astype(np.float64),
        np.stack([0 * negatives, negatives, 0 * positives, positives]),
        len(starts[0]),
    )
    # What rounding leaves of an emptied cell.
    return np.where(products > 1e-13 * products.max(), products, 0)


def _classes_by_subject(
    truth: Ints, answers: Ints, mass: Floats, sampling: Sampling, classes: int
) -> Floats:
    """`TwoByTwo.products` for each class, where the units are subjects."""
    from scipy.sparse import csr_array  # slow to import

    def table(codes: Ints, amounts: Floats) -> csr_array:
        assert sampling.subject is not None
        return csr_array((amounts, (sampling.subject, codes)), (sampling.subjects, classes))

    tp, actual = table(truth, mass * (truth == answers)), table(truth, mass)
    cells, totals = [table(answers, mass) - tp, actual - tp, tp], actual.sum(axis=1)
    # Every subject has true negatives of nearly every class, so its total stands in for them.
    products = np.empty((classes, 4, 4))
    products[:, 0, 0] = totals @ totals
    for i, first in enumerate(cells, 1):
        products[:, 0, i] = products[:, i, 0] = first.T @ totals
        for j, second in enumerate(cells, 1):
            products[:, i, j] = (first * second).sum(axis=0)
    to_cells = np.eye(4)
    to_cells[0, 1:] = -1
    return np.asarray(to_cells @ products @ to_cells.T).clip(min=0)
