"""How well scores rank the cases: ROC AUC and average precision."""

import math
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from .arrays import Floats, total
from .influence import PARTS, by_subject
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
    roc_auc: Estimate
    average_precision: Estimate
    tied_pairs: float = 0.0  # the share of positive-negative pairs with equal scores
    optimism: float = 0.0  # by how much average precision tends to be too high
    spreads: dict[str, SamplingDistribution] | None = None  # by metric, where both classes occur


class _StepSums(NamedTuple):
    """Sums over a run of steps. Those by squared weights come in three powers: 0, 1 and 2."""

    wins: float
    precisions: float
    ties: float
    optimism: float
    auc_of_positives: Floats
    auc_of_negatives: Floats
    precision_of_positives: Floats
    precision_of_negatives: Floats
    rise: float  # what this run adds to the part of every positive above it
    fall: float  # and takes from that of every negative


def ranking(sweep: Sweep, steps: Steps | None = None) -> Ranking:
    """AUC with DeLong's standard error (doi:10.2307/2531595), and the step-sum precision.

    `steps` is `sweep.steps()`, where the caller needs those too.
    """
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
    # Each positive counts towards the precision at its own score, and one may be top by luck.
    lucky = math.fsum(run.rise for run in runs) + (1 - average) / 2
    optimism = (
        lucky * sweep.positives.all_squares / positives**2
        + math.fsum(r.optimism for r in runs) / positives
    )
    sides = sweep.negatives, sweep.positives
    sizes = sweep.effective_sizes
    of_auc, of_average = _auc_variance(sweep, runs, auc), _precision_variance(sweep, runs, average)
    if sweep.sampling.subject is not None:
        of_rows, parts = of_auc, by_subject(sweep, steps or sweep.steps(), list(PARTS))
        of_auc, of_average = (total(each, each) for each in parts)
        # A subject whose rows differ is worth more than one case.
        size_ratio = min(of_rows / of_auc, 1) if of_auc > 1e-24 else 0
        sizes = [
            max(size, size_ratio * side.cases**2 / side.all_squares * size / side.units)
            for size, side in zip(sizes, sides, strict=True)
        ]
    # The heavy cases that were not drawn would be ranked like those that were.
    undrawn = max(
        side.units / size for side, size in zip(sides, sweep.effective_sizes, strict=True)
    )
    spreads = {
        "roc_auc": _auc_spread(auc, of_auc * undrawn, *sizes),
        "average_precision": _precision_spread(average, of_average, sizes[1], optimism),
    }
    fewest = min(side.units for side in sides)
    if fewest < 2 or sweep.sampling.is_too_small:
        return Ranking(Estimate(auc), Estimate(average), ties, optimism, spreads)
    z = z95(sweep.sampling, fewest)
    return Ranking(
        spreads["roc_auc"].estimate(z, math.sqrt(of_auc)),
        spreads["average_precision"].estimate(z),
        ties,
        optimism,
        spreads,
    )


def _unseen(variance: float, usual: float, wrong: float) -> float:
    return max(usual - variance, 0) * HALF_BELIEVED / (wrong + HALF_BELIEVED)


def _auc_spread(
    auc: float, variance: float, negatives: float, positives: float
) -> SamplingDistribution:
    usual = auc_variance(auc, negatives, positives)
    fewest = min(negatives, positives)
    wrong = fewest * min(auc, 1 - auc)
    unseen = _unseen(variance, usual, wrong)
    scale = (variance + unseen) / usual if min(auc, 1 - auc) > ROUNDING else 1
    bounds = cache(partial(auc_bounds, auc, negatives, positives, scale))  # means ask again
    is_normal = wrong >= NORMAL_FROM[0] and fewest >= NORMAL_FROM[1]
    return SamplingDistribution(auc, bounds, variance, unseen, is_normal)


def _precision_spread(
    average: float, variance: float, positives: float, optimism: float
) -> SamplingDistribution:
    """The usual variance is a proportion's among the positives, after Boyd et al. (2013)."""
    usual = average * (1 - average) / positives
    wrong = positives * min(average, 1 - average)
    unseen = _unseen(variance, usual, wrong)
    size = (
        positives * usual / (variance + unseen) if usual and 1 - average > ROUNDING else positives
    )
    return SamplingDistribution(
        average, partial(_precision_bounds, average, size, optimism), variance, unseen
    )


def _precision_bounds(average: float, size: float, optimism: float, z: float) -> Interval:
    low = wilson_bounds(max(average - optimism, 0), size, z)[0]
    return low, wilson_bounds(average, size, z)[1]


def _optimism(steps: Steps, sweep: Sweep) -> float:
    """Precision is convex in the false alarms, so a few heavy ones make it too high on average.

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
    own, under, level = steps.squares or (weight, below, tied)
    beaten, above = below + tied / 2, tp - weight
    flagged = tp + steps.fp
    precision, slope = tp / flagged, weight / flagged**2
    rises, falls = np.cumsum(slope * steps.fp), slope * tp
    # A negative's part is a sum over the steps on one side of it. So its square telescopes over
    # the steps, and the negatives never have to be ranked one by one.
    over = (sweep.negatives.all_squares - under) * falls
    return _StepSums(
        total(beaten, weight),
        total(precision, weight),
        total(tied, weight),
        _optimism(steps, sweep),
        _powers(beaten, own),
        np.array(
            [
                0,
                total(under + level / 2, weight),
                total(under * (tp + above) + level * (above + weight / 4), weight),
            ]
        ),
        _powers(precision + rises, own),
        np.array([0, over.sum(), total(2 * np.cumsum(falls) - falls, over)]),
        float(rises[-1]),
        float(falls.sum()),
    )


def _powers(values: Floats, squares: np.ndarray) -> Floats:
    weighted = values * squares
    return np.array([squares.sum(), weighted.sum(), total(values, weighted)])


def _spread(powers: Floats, centre: float) -> float:
    """The sum of squared distances from the centre."""
    return max(float(powers[2] - 2 * centre * powers[1] + centre**2 * powers[0]), 0)


def _auc_variance(sweep: Sweep, runs: list[_StepSums], auc: float) -> float:
    negatives, positives = sweep.negatives, sweep.positives
    of_positives = np.sum([run.auc_of_positives for run in runs], axis=0)
    of_negatives = np.sum([run.auc_of_negatives for run in runs], axis=0)
    of_negatives[0] = negatives.all_squares
    spread = _spread(of_positives, auc * negatives.cases) * positives.bessel
    spread += _spread(of_negatives, auc * positives.cases) * negatives.bessel
    return spread / (positives.cases * negatives.cases) ** 2


def _precision_variance(sweep: Sweep, runs: list[_StepSums], average: float) -> float:
    spread, risen, fallen = 0.0, 0.0, 0.0
    for run in runs:
        spread += _spread(run.precision_of_positives, average - risen)
        spread += run.precision_of_negatives[2] + 2 * fallen * run.precision_of_negatives[1]
        risen, fallen = risen + run.rise, fallen + run.fall
    return spread / sweep.positives.cases**2
