"""Each independent unit's part in a metric's sampling error.

A metric's variance is the sum of its units' squared parts, each as often as `Sampling.repeats`
says. Subtracting two models' parts unit by unit gives the variance of their difference: the
paired test. A unit is a subject where there are subjects, and otherwise a case.
"""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Ints, Mask, parallel_map
from .ordering import gather, in_order
from .predictions import Model, Predictions
from .standing import PARTS, by_subject, rows_by_place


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
