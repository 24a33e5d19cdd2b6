"""Influence functions of the AUC (DeLong's placements) and of average precision.

A metric's variance is the sum of its units' squared parts, each as often as `Sampling.repeats`
says. Subtracting two models' parts unit by unit gives the variance of their difference: the
paired test. A unit is a subject where there are subjects, and otherwise a case.

A part is the derivative by the case's weight. A positive's place is its step. A negative's is 2i
just under step i, 2i + 1 on it, and the last above them all. Cases in one place have one part.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Mask, gather, in_order, parallel_map, total
from .predictions import Model, Predictions
from .sweep import Steps, Sweep


def of_ranking(predictions: Predictions, model: Model) -> Callable[[str], Floats]:
    """By metric: the two-class AUC, or average precision. The rows are placed once for both."""
    sweep = predictions.ranked_sweep(model)
    if sweep.sampling.subject is not None:
        steps = sweep.steps()
        return lambda key: by_subject(sweep, steps, [key])[0]
    of_rows = of_ranking_by_row(predictions, model)
    return lambda key: sweep.sampling.by_unit(of_rows(key))


def of_ranking_by_row(predictions: Predictions, model: Model) -> Callable[[str], Floats]:
    """The same for one case of each row, before any weight or subject."""
    assert model.ranked is not None
    sweep = predictions.ranked_sweep(model)
    steps = sweep.steps()
    places = _places(predictions.is_positive, model.ranked, rows_by_place(sweep, steps))
    return lambda key: gather(np.concatenate(PARTS[key](sweep, steps)), places)


def _places(is_positive: Mask, scores: Floats, sizes: tuple[Ints, Ints]) -> Ints:
    """Of each row, with the positives' numbered on from the negatives'."""
    places = np.empty(len(scores), np.min_scalar_type(sum(map(len, sizes))))

    def fill(positive: bool) -> None:
        first, own = positive * len(sizes[0]), sizes[positive]
        numbers = np.arange(first, first + len(own), dtype=places.dtype)
        places[in_order(scores, is_positive == positive)[1]] = np.repeat(numbers, own)

    parallel_map(fill, (False, True), len(scores))
    return places


class Influence(NamedTuple):
    """By place."""

    negatives: Floats
    positives: Floats


def rows_by_place(sweep: Sweep, steps: Steps) -> tuple[Ints, Ints]:
    """How many rows of negatives, and of positives, stand in each place."""
    edges = np.empty(2 * len(steps.score) + 2, np.intp)
    edges[0], edges[-1] = 0, len(sweep.negatives.values)
    edges[1:-1:2], edges[2:-1:2] = steps.negative_rows
    return np.diff(edges), np.diff(steps.positive_rows)


def placements(sweep: Sweep, steps: Steps) -> Influence:
    """The share of the other class that a case outscores. Ties count half."""
    negatives, positives = sweep.negatives.cases, sweep.positives.cases
    below = np.empty(2 * len(steps.score) + 1)
    below[:-1:2], below[-1] = positives - steps.tp, positives
    below[1::2] = below[:-1:2] + steps.positives_at / 2
    return Influence(below / positives, (negatives - steps.fp + steps.negatives_at / 2) / negatives)


def auc_influence(sweep: Sweep, steps: Steps) -> Influence:
    """DeLong's placements."""
    negatives, positives = sweep.negatives, sweep.positives
    shares = placements(sweep, steps)
    auc = total(shares.positives, steps.positives_at) / positives.cases
    return Influence(
        (1 - auc - shares.negatives) * (math.sqrt(negatives.bessel) / negatives.cases),
        (shares.positives - auc) * (math.sqrt(positives.bessel) / positives.cases),
    )


def average_precision_influence(sweep: Sweep, steps: Steps) -> Influence:
    """A case changes the precision at every step below it."""
    flagged, positives = (steps.tp + steps.fp).astype(np.float64), sweep.positives.cases
    precision, slope = steps.tp / flagged, steps.positives_at / flagged**2
    average = total(precision, steps.positives_at) / positives
    as_negative = np.zeros(2 * len(flagged) + 1)
    as_negative[1::2] = as_negative[2::2] = np.cumsum(slope * steps.tp) / -positives
    return Influence(as_negative, (precision - average + np.cumsum(slope * steps.fp)) / positives)


PARTS = {"roc_auc": auc_influence, "average_precision": average_precision_influence}


def by_subject(sweep: Sweep, steps: Steps, keys: Sequence[str]) -> list[Floats]:
    """For each of these metrics, the parts of each subject's cases, summed."""
    sizes = rows_by_place(sweep, steps)

    def summed(key: str) -> Floats:
        return sweep.by_subject([*map(np.repeat, PARTS[key](sweep, steps), sizes)])

    return parallel_map(summed, keys, len(sweep.negatives.values))
