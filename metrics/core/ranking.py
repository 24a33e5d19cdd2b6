"""How well scores rank the cases: ROC AUC and average precision."""

import math
from collections.abc import Sequence
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .arrays import Floats, total
from .influence import auc_influence, average_precision_influence, influence_by_subject
from .intervals import (
    Estimate,
    Interval,
    SamplingDistribution,
    auc_bounds,
    auc_variance,
    undefined,
    wilson_bounds,
    z95,
)
from .sweep import Steps, Sweep

ONE_CLASS = "it needs cases of both classes"
# A variance rests on the few cases that are ranked wrongly. With this many it is half believed,
# and for the rest the usual variance stands in.
HALF_BELIEVED = 2
# From so many of those, and so many cases in each class, DeLong's paired test holds as it is.
NORMAL_FROM = 5, 40
# With weights a perfect ranking can fall this short of 1, and its variance is then only noise.
ROUNDING = 1e-15


class Ranking(NamedTuple):
    """What one pass over a sweep gives. The distributions need cases of both classes."""

    roc_auc: Estimate
    average_precision: Estimate
    tied_pairs: float = 0.0  # the share of positive-negative pairs with equal scores
    distributions: tuple[SamplingDistribution, SamplingDistribution] | None = None  # of those two


def roc_auc(sweep: Sweep) -> Estimate:
    """The area under the ROC curve, with DeLong's standard error (doi:10.2307/2531595)."""
    return ranking(sweep).roc_auc


def average_precision(sweep: Sweep) -> Estimate:
    """The step sum of precision over recall, as in scikit-learn."""
    return ranking(sweep).average_precision


def auc_distribution(sweep: Sweep) -> SamplingDistribution:
    distributions = ranking(sweep).distributions
    assert distributions is not None
    return distributions[0]


def average_precision_distribution(sweep: Sweep) -> SamplingDistribution:
    distributions = ranking(sweep).distributions
    assert distributions is not None
    return distributions[1]


def auc_baseline(class_sizes: Sequence[float]) -> Estimate:
    return Estimate(0.5) if np.count_nonzero(class_sizes) > 1 else undefined(ONE_CLASS)


def average_precision_baseline(class_sizes: Sequence[float]) -> Estimate:
    """The rate of positives or, with many classes, its mean over those that occur."""
    if len(class_sizes) > 2:
        return Estimate(1 / sum(size > 0 for size in class_sizes))
    return Estimate(class_sizes[1] / sum(class_sizes)) if class_sizes[1] else undefined(ONE_CLASS)


def ranking(sweep: Sweep, steps: Steps | None = None) -> Ranking:
    """The AUC and average precision together, computed once for each sweep.

    `steps` is `sweep.steps()`, where the caller has those already.
    """
    return sweep.remember("ranking", None, lambda: _ranking(sweep, steps))


class _StepSums(NamedTuple):
    """Sums over a run of steps. Those by squared weights come in three powers: 0, 1 and 2."""

    wins: float
    precisions: float
    ties: float
    weight_bias: float
    auc_of_positives: Floats
    auc_of_negatives: Floats
    precision_of_positives: Floats
    precision_of_negatives: Floats
    rise: float  # what this run adds to the influence of every positive above it
    fall: float  # and takes from that of every negative


def _ranking(sweep: Sweep, steps: Steps | None) -> Ranking:
    positives, negatives = sweep.positives.cases, sweep.negatives.cases
    if positives == 0:
        return Ranking(undefined(ONE_CLASS), undefined("there are no positive cases"))
    if negatives == 0:
        return Ranking(undefined(ONE_CLASS), Estimate(1.0))

    runs = [_sums(steps, sweep)] if steps else sweep.map_steps(lambda run: _sums(run, sweep))
    pairs = positives * negatives
    auc = min(math.fsum(run.wins for run in runs) / pairs, 1.0)
    average = min(math.fsum(run.precisions for run in runs) / positives, 1.0)
    ties = math.fsum(run.ties for run in runs) / pairs

    of_auc, of_average = _auc_variance(sweep, runs, auc), _precision_variance(sweep, runs, average)
    sizes = sweep.effective_sizes
    if sweep.sampling.subject is not None:
        of_auc, of_average, sizes = _clustered(sweep, steps or sweep.steps(), of_auc)
    units = sweep.negatives.units, sweep.positives.units
    # The heavy cases that were not drawn would be ranked like those that were.
    undrawn = max(n / size for n, size in zip(units, sweep.effective_sizes, strict=True))
    area = _auc_distribution(auc, of_auc * undrawn, *sizes)
    precision = _precision_distribution(average, of_average, sizes[1], _bias(sweep, runs, average))
    if min(units) < 2 or sweep.sampling.is_too_small:
        return Ranking(Estimate(auc), Estimate(average), ties, (area, precision))
    z = z95(sweep.sampling, min(units))
    return Ranking(
        area.estimate(z, math.sqrt(of_auc)), precision.estimate(z), ties, (area, precision)
    )


def _clustered(
    sweep: Sweep, steps: Steps, auc_variance_by_row: float
) -> tuple[float, float, list[float]]:
    """With subjects: the variances of the AUC and average precision, and the effective sizes."""
    influences = influence_by_subject(sweep, steps, [auc_influence, average_precision_influence])
    of_auc, of_average = (total(influence, influence) for influence in influences)
    # A subject whose rows differ counts as more than one case.
    size_ratio = min(auc_variance_by_row / of_auc, 1) if of_auc > 1e-24 else 0
    sides = sweep.negatives, sweep.positives
    sizes = [
        max(size, size_ratio * side.cases**2 / side.all_squares * size / side.units)
        for size, side in zip(sweep.effective_sizes, sides, strict=True)
    ]
    return of_auc, of_average, sizes


def _bias(sweep: Sweep, runs: list[_StepSums], average: float) -> float:
    """By how much average precision tends to be too high."""
    positives = sweep.positives
    # Each positive counts towards the precision at its own score, and one may be top by luck.
    lucky = math.fsum(run.rise for run in runs) + (1 - average) / 2
    from_weights = math.fsum(run.weight_bias for run in runs)
    return lucky * positives.all_squares / positives.cases**2 + from_weights / positives.cases


def _unseen_variance(variance: float, usual: float, wrong: float) -> float:
    """What is added to an observed variance that falls short of the `usual` one."""
    return max(usual - variance, 0) * HALF_BELIEVED / (wrong + HALF_BELIEVED)


def _auc_distribution(
    auc: float, variance: float, negatives: float, positives: float
) -> SamplingDistribution:
    """The AUC's score interval, with Newcombe's variance scaled to the observed one."""
    usual = auc_variance(auc, negatives, positives)
    fewest = min(negatives, positives)
    wrong = fewest * min(auc, 1 - auc)
    unseen = _unseen_variance(variance, usual, wrong)
    scale = (variance + unseen) / usual if min(auc, 1 - auc) > ROUNDING else 1
    bounds = cache(partial(auc_bounds, auc, negatives, positives, scale))  # class means reuse it
    is_normal = wrong >= NORMAL_FROM[0] and fewest >= NORMAL_FROM[1]
    return SamplingDistribution(auc, bounds, variance, unseen, is_normal)


def _precision_distribution(
    average: float, variance: float, positives: float, bias: float
) -> SamplingDistribution:
    """Wilson's interval at the observed variance; the usual one is Boyd et al.'s (2013)."""
    usual = average * (1 - average) / positives
    wrong = positives * min(average, 1 - average)
    unseen = _unseen_variance(variance, usual, wrong)
    size = (
        positives * usual / (variance + unseen) if usual and 1 - average > ROUNDING else positives
    )
    bounds = partial(_precision_bounds, average, size, bias)
    return SamplingDistribution(average, bounds, variance, unseen, bias=bias)


def _precision_bounds(average: float, size: float, bias: float, z: float) -> Interval:
    low = wilson_bounds(max(average - bias, 0), size, z)[0]
    return low, wilson_bounds(average, size, z)[1]


def _weight_bias(steps: Steps, sweep: Sweep) -> float:
    """The bias that a few heavy false alarms cause, since precision is convex in them.

    This is the second-order term, with half a negative more than was seen.
    """
    light, heavy = (side.all_squares / side.cases for side in (sweep.positives, sweep.negatives))
    if steps.squares is None or heavy <= light:
        return 0.0
    excess = (sweep.negatives.all_squares - steps.squares[1] - light * steps.fp).clip(min=0)
    flagged = steps.tp + steps.fp + (heavy - light) / 2
    return total(
        steps.tp / flagged * (excess + (heavy - light) ** 2 / 2) / flagged**2, steps.positives_at
    )


def _sums(steps: Steps, sweep: Sweep) -> _StepSums:
    tp, weight = steps.tp.astype(np.float64), steps.positives_at.astype(np.float64)
    below, tied = sweep.negatives.cases - steps.fp, steps.negatives_at
    squares_at, squares_below, squares_tied = steps.squares or (weight, below, tied)
    beaten, above = below + tied / 2, tp - weight
    flagged = tp + steps.fp
    precision, slope = tp / flagged, weight / flagged**2
    rises, falls = np.cumsum(slope * steps.fp), slope * tp
    # A negative's influence is a sum over the steps on one side of it. So its square telescopes
    # over the steps, and the negatives never have to be ranked one by one.
    over = (sweep.negatives.all_squares - squares_below) * falls
    return _StepSums(
        total(beaten, weight),
        total(precision, weight),
        total(tied, weight),
        _weight_bias(steps, sweep),
        _powers(beaten, squares_at),
        np.array(
            [
                0,
                total(squares_below + squares_tied / 2, weight),
                total(squares_below * (tp + above) + squares_tied * (above + weight / 4), weight),
            ]
        ),
        _powers(precision + rises, squares_at),
        np.array([0, over.sum(), total(2 * np.cumsum(falls) - falls, over)]),
        float(rises[-1]),
        float(falls.sum()),
    )


def _powers(values: Floats, squares: np.ndarray) -> Floats:
    """The sums of the values to the powers 0, 1 and 2, weighted by `squares`."""
    weighted = values * squares
    return np.array([squares.sum(), weighted.sum(), total(values, weighted)])


def _sum_of_squares(powers: Floats, centre: float) -> float:
    """The sum of squared distances from the centre, from the sums of `_powers`."""
    return max(float(powers[2] - 2 * centre * powers[1] + centre**2 * powers[0]), 0)


def _auc_variance(sweep: Sweep, runs: list[_StepSums], auc: float) -> float:
    """DeLong's variance, for independent rows."""
    negatives, positives = sweep.negatives, sweep.positives
    of_positives = np.sum([run.auc_of_positives for run in runs], axis=0)
    of_negatives = np.sum([run.auc_of_negatives for run in runs], axis=0)
    of_negatives[0] = negatives.all_squares
    squares = _sum_of_squares(of_positives, auc * negatives.cases) * positives.bessel
    squares += _sum_of_squares(of_negatives, auc * positives.cases) * negatives.bessel
    return squares / (positives.cases * negatives.cases) ** 2


def _precision_variance(sweep: Sweep, runs: list[_StepSums], average: float) -> float:
    """The sum of squared influences on average precision, for independent rows."""
    squares, risen, fallen = 0.0, 0.0, 0.0
    for run in runs:
        squares += _sum_of_squares(run.precision_of_positives, average - risen)
        squares += run.precision_of_negatives[2] + 2 * fallen * run.precision_of_negatives[1]
        risen, fallen = risen + run.rise, fallen + run.fall
    return squares / sweep.positives.cases**2
