"""Influence functions of ranking metrics: DeLong's placements, and those of average precision.

A case's influence is the metric's derivative by that case's weight. The metric's variance is the
sum of the units' squared influences, each as often as `Sampling.repeats` says. A unit is a subject
where there are subjects, and otherwise a case. Subtracting two models' influences unit by unit
gives the variance of their difference: the paired test.

Cases that no step of the sweep separates share a place, and so one influence. A positive's place
is its step. A negative's is 2i just under step i, 2i + 1 on it, and the last above them all.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Mask, gather, in_order, parallel_map, total
from .intervals import SamplingDistribution
from .predictions import Model, Predictions
from .sweep import Steps, Sweep


class Influence(NamedTuple):
    """A value for the negatives, and for the positives, in each place."""

    negatives: Floats
    positives: Floats


InfluenceFunction = Callable[[Sweep, Steps], Influence]


class UnitInfluence(NamedTuple):
    """One model's estimate, with each independent unit's influence on it."""

    distribution: SamplingDistribution
    by_unit: Floats


def auc_influence(sweep: Sweep, steps: Steps) -> Influence:
    """The influence on the AUC: DeLong's placements, centred and scaled."""
    negatives, positives = sweep.negatives, sweep.positives
    shares = placements(sweep, steps)
    auc = total(shares.positives, steps.positives_at) / positives.cases
    return Influence(
        (1 - auc - shares.negatives) * (math.sqrt(negatives.bessel) / negatives.cases),
        (shares.positives - auc) * (math.sqrt(positives.bessel) / positives.cases),
    )


def average_precision_influence(sweep: Sweep, steps: Steps) -> Influence:
    """The influence on average precision: a case moves the precision at every step below it."""
    flagged, positives = (steps.tp + steps.fp).astype(np.float64), sweep.positives.cases
    precision, slope = steps.tp / flagged, steps.positives_at / flagged**2
    average = total(precision, steps.positives_at) / positives
    as_negative = np.zeros(2 * len(flagged) + 1)
    as_negative[1::2] = as_negative[2::2] = np.cumsum(slope * steps.tp) / -positives
    return Influence(as_negative, (precision - average + np.cumsum(slope * steps.fp)) / positives)


def placements(sweep: Sweep, steps: Steps) -> Influence:
    """The share of the other class that a case outscores. Ties count half."""
    negatives, positives = sweep.negatives.cases, sweep.positives.cases
    below = np.empty(2 * len(steps.score) + 1)
    below[:-1:2], below[-1] = positives - steps.tp, positives
    below[1::2] = below[:-1:2] + steps.positives_at / 2
    return Influence(below / positives, (negatives - steps.fp + steps.negatives_at / 2) / negatives)


def influence_by_unit(
    predictions: Predictions, model: Model
) -> Callable[[InfluenceFunction], Floats]:
    """A function that applies any influence function to the model's independent units."""
    sweep = predictions.ranked_sweep(model)
    if sweep.sampling.subject is not None:
        steps = sweep.steps()
        return lambda function: influence_by_subject(sweep, steps, [function])[0]
    by_row = influence_by_row(predictions, model)
    return lambda function: sweep.sampling.by_unit(by_row(function))


def influence_by_row(
    predictions: Predictions, model: Model
) -> Callable[[InfluenceFunction], Floats]:
    """A function that applies any influence function to one case of each row, unweighted."""
    assert model.ranked is not None
    sweep = predictions.ranked_sweep(model)
    steps = sweep.steps()
    places = _places(predictions.is_positive, model.ranked, rows_by_place(sweep, steps))
    return lambda function: gather(np.concatenate(function(sweep, steps)), places)


def influence_by_subject(
    sweep: Sweep, steps: Steps, functions: Sequence[InfluenceFunction]
) -> list[Floats]:
    """For each influence function, its sum over each subject's cases."""
    sizes = rows_by_place(sweep, steps)

    def summed(function: InfluenceFunction) -> Floats:
        return sweep.by_subject([*map(np.repeat, function(sweep, steps), sizes)])

    return parallel_map(summed, functions, len(sweep.negatives.values))


def rows_by_place(sweep: Sweep, steps: Steps) -> tuple[Ints, Ints]:
    """How many rows of negatives, and of positives, stand in each place."""
    edges = np.empty(2 * len(steps.score) + 2, np.intp)
    edges[0], edges[-1] = 0, len(sweep.negatives.values)
    edges[1:-1:2], edges[2:-1:2] = steps.negative_rows
    return np.diff(edges), np.diff(steps.positive_rows)


def _places(is_positive: Mask, scores: Floats, sizes: tuple[Ints, Ints]) -> Ints:
    """Each row's place, with the positives' numbered on from the negatives'."""
    places = np.empty(len(scores), np.min_scalar_type(sum(map(len, sizes))))

    def fill(positive: bool) -> None:
        first, rows_in_place = positive * len(sizes[0]), sizes[positive]
        numbers = np.arange(first, first + len(rows_in_place), dtype=places.dtype)
        places[in_order(scores, is_positive == positive)[1]] = np.repeat(numbers, rows_in_place)

    parallel_map(fill, (False, True), len(scores))
    return places
