"""A multilabel model as a whole: averages over its labels and over its cases.

The labels of one case are not independent. So each interval allows for a case's influence, summed
over its labels and then within its subject.
"""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints, Mask, ratio, sums_by, total
from .baselines import baselines
from .effective_size import size_ratio_of_share
from .evaluation import ModelResult, binary_ranking
from .influence import of_ranking_by_row
from .intervals import Estimate, delta_method_bounds, proportion, undefined, z95
from .predictions import Model, Predictions, predicted
from .sampling import Sampling, take

RATES = ("precision", "recall", "f1")
RANKINGS = ("roc_auc", "average_precision")
# How far the labels' rankings move together is measured on so many scores, or 12 labels.
MOST_CORRELATED, FEWEST_CORRELATED = 1_000_000, 12
NO_COMPLETE_CASE = "no case has a truth and a prediction for every label"

# How much a false alarm, a miss and a catch add to the denominator of each rate. A catch adds as
# much to the numerator.
_WHOLES = np.array([[1.0, 0, 1], [0, 1, 1], [1, 1, 2]])
_PARTS = _WHOLES * [0, 0, 1]
_WHY_EMPTY = "nothing is flagged", "no case has a label", "no label is true or flagged"


class Label(NamedTuple):
    """One label, on the cases that have both its truth and its prediction."""

    predictions: Predictions
    model: Model
    result: ModelResult
    clear_below: float | None = None
    places: Ints | None = None  # among all the cases. None: it has them all


class Averages(NamedTuple):
    metrics: dict[str, Estimate]
    baseline: dict[str, Estimate]  # of predicting no label at all
    complete: int  # the cases that have every label, which the figures per case rest on


class _Correlation:
    """Of the labels' sampling errors in one metric, from each case's influence on each."""

    def __init__(self, sampling: Sampling, rows: int) -> None:
        self._sampling, self._sum = sampling, np.zeros(rows)
        self._deviations: list[float] = []

    def add(self, influence: Floats, rows: Ints | None) -> None:
        """Of one label. `rows` are among all the cases."""
        at, sampling = slice(None) if rows is None else rows, self._sampling
        self._sum[at] += influence
        count, weight, subject = (
            take(x, at) for x in (sampling.count, sampling.weight, sampling.subject)
        )
        own = Sampling(count, weight, subject, sampling.subjects)  # its subjects keep their numbers
        self._deviations.append(total(own.by_unit(influence) ** 2, own.repeats) ** 0.5)

    @property
    def mean(self) -> float | None:
        """Over the pairs of labels, and never below 0. None with too few subjects."""
        if self._sampling.is_too_small:
            return None
        together = total(self._sampling.by_unit(self._sum) ** 2, self._sampling.repeats)
        apart = math.fsum(each**2 for each in self._deviations)
        return float(ratio(together - apart, sum(self._deviations) ** 2 - apart).clip(0, 1))


def label_averages(labels: Sequence[Label], sampling: Sampling, rows: int) -> Averages:
    """As scikit-learn's: in a mean over labels or cases, a rate of 0/0 counts as 0."""
    mass, all_cases = sampling.mass, sampling
    by_row, by_label = np.zeros((3, rows), np.int16), np.zeros((len(labels), 3))
    known, is_reviewed = np.zeros(rows, np.int16), np.zeros(rows, np.bool_)
    correlations = [_Correlation(sampling, rows) for _ in RATES]
    for label, own in zip(labels, by_label, strict=True):
        is_true = label.predictions.is_positive
        is_flagged = predicted(label.model, label.result.threshold) == 1
        # Most cases of a label are rightly cleared, and those move no rate.
        at: Ints = np.flatnonzero(is_true | is_flagged)
        cell = 2 * is_true[at] + is_flagged[at] - 1
        present = slice(None) if label.places is None else label.places
        at = at if label.places is None else label.places[at]
        own[:] = sums_by(cell, None if mass is None else mass[at], 3)
        by_row[cell, at] += 1
        for correlation, gradient in zip(correlations, _gradients(own), strict=True):
            correlation.add(gradient[cell], at)
        known[present] += 1
        if label.clear_below is not None:
            is_reviewed[present] |= (predicted(label.model, label.clear_below) == 1) & ~is_flagged

    found, pooled = {}, by_label.sum(axis=0)
    for index, (rate, gradient) in enumerate(zip(RATES, _gradients(pooled), strict=True)):
        found[f"{rate}_micro"] = (
            _delta_estimate(
                _rates(pooled)[index], (gradient[:, None] * by_row).sum(0), gradient, sampling
            )
            if _WHOLES[index] @ pooled
            else undefined(_WHY_EMPTY[index])
        )
        each = [label.result.metrics[rate] for label in labels]
        found[f"{rate}_macro"] = _mean(each, correlations[index].mean)
    baseline = dict.fromkeys(found, Estimate(0.0)) | {"precision_micro": undefined(_WHY_EMPTY[0])}

    is_complete = known == len(labels)
    if not is_complete.all():
        by_row, is_reviewed = by_row[:, is_complete], is_reviewed[is_complete]
        sampling = sampling.take(is_complete)
    has_band = any(label.clear_below is not None for label in labels)
    false_alarms, misses, catches = by_row
    nothing = np.stack([0 * catches, misses + catches, 0 * catches])
    found |= _per_case(by_row, is_reviewed if has_band else None, len(labels), sampling)
    idle = _per_case(
        nothing, np.zeros_like(is_reviewed) if has_band else None, len(labels), sampling
    )
    baseline |= {key: Estimate(each.value, why=each.why) for key, each in idle.items()}
    found |= _mean_rankings(labels, all_cases, rows)
    blind = [baselines(label.predictions.class_sizes)["majority"] for label in labels]
    baseline |= {f"{key}_macro": _mean(_defined(each[key] for each in blind)) for key in RANKINGS}
    return Averages(found, baseline, int(total(np.ones(len(false_alarms)), sampling.count)))


def _mean_rankings(labels: Sequence[Label], sampling: Sampling, rows: int) -> dict[str, Estimate]:
    """Over the labels for which each is defined."""
    ranked = [each for each in labels if each.result.metrics["roc_auc"].value is not None]
    most = max(MOST_CORRELATED // rows, FEWEST_CORRELATED)
    correlations = {key: _Correlation(sampling, rows) for key in RANKINGS}
    for label in ranked[:: len(ranked) // most + 1]:
        influence = of_ranking_by_row(label.predictions, label.model)
        for key, correlation in correlations.items():
            correlation.add(influence(key), label.places)
    optimism = [binary_ranking(each.predictions, each.model).optimism for each in ranked]
    return {
        f"{key}_macro": _mean(
            _defined(each.result.metrics[key] for each in labels),
            correlation.mean,
            float(np.mean(optimism)) if ranked and key == "average_precision" else 0,
        )
        for key, correlation in correlations.items()
    }


def _defined(estimates: Iterable[Estimate]) -> list[Estimate]:
    """Or, if none is, the first: it says why."""
    every = list(estimates)
    return [each for each in every if each.value is not None] or [Estimate(None, why=every[0].why)]


def _mean(
    estimates: Sequence[Estimate], correlation: float | None = None, bias: float = 0
) -> Estimate:
    """By MOVER (doi:10.1002/sim.3095), for terms with one correlation between any two.

    An undefined term counts as 0, and could be as much as 1. `bias` is how far each term tends to
    be too high: its lower bound allows for that, but it does not average out.
    """
    if len(estimates) == 1 and estimates[0].value is None:
        return estimates[0]
    known, count = [each for each in estimates if each.value is not None], len(estimates)
    values = np.array([each.value for each in known], np.float64)
    value = math.fsum(values) / count
    if correlation is None:
        return Estimate(value)
    down = (values - [each.low or 0 for each in known] - bias).clip(min=0)
    up = [1 if each.high is None else each.high for each in known] - values

    def half_width(terms: Floats) -> float:
        return math.sqrt((1 - correlation) * (terms**2).sum() + correlation * terms.sum() ** 2)

    high = value + (half_width(up) + count - len(known)) / count
    return Estimate(value, max(value - bias - half_width(down) / count, 0), min(high, 1))


def _rates(cells: np.ndarray) -> Floats:
    """From false alarms, misses and catches along the first axis."""
    return ratio(np.einsum("rc,c...", _PARTS, cells).T, np.einsum("rc,c...", _WHOLES, cells).T)


def _gradients(cells: Floats) -> Floats:
    """By how much one more case in each cell moves each rate."""
    return ratio(_PARTS - _rates(cells)[:, None] * _WHOLES, (_WHOLES @ cells)[:, None])


def _per_case(
    cells: Ints, is_reviewed: Mask | None, labels: int, sampling: Sampling
) -> dict[str, Estimate]:
    false_alarms, misses, catches = cells
    means = {f"{rate}_samples": each for rate, each in zip(RATES, _rates(cells), strict=True)}
    means["hamming_loss"] = (false_alarms + misses) / labels
    is_flagged = false_alarms + catches > 0
    shares = {"exact_match": false_alarms + misses == 0, "share_flagged": is_flagged}
    if is_reviewed is not None:
        shares["share_reviewed"] = is_reviewed
        shares["share_flagged_or_reviewed"] = is_flagged | is_reviewed
    if not len(catches):
        return dict.fromkeys([*means, *shares], undefined(NO_COMPLETE_CASE))
    cases, found = total(np.ones(len(catches)), sampling.mass), {}
    for key, values in means.items():
        mean = total(values, sampling.mass) / cases
        steps = np.array([-mean, 1 - mean]) / cases
        found[key] = _delta_estimate(mean, (values - mean) / cases, steps, sampling)
    for key, hits in shares.items():
        size_ratio = size_ratio_of_share(hits, sampling)
        found[key] = proportion(total(hits, sampling.mass), cases, size_ratio=size_ratio)
    return found


def _delta_estimate(
    value: float, influence: Floats, gradient: Floats, sampling: Sampling
) -> Estimate:
    """The value with its delta-method interval. `gradient` is by the cases of each kind."""
    value, rows = min(float(value), 1.0), len(influence)
    units = sampling.effective_units(rows)
    if sampling.is_too_small or units <= 1:
        return Estimate(value)
    of_one_unit = gradient * total(np.ones(rows), sampling.mass) / units
    z, bessel = z95(sampling, units), units / (units - 1)
    return Estimate(
        value, *delta_method_bounds(value, influence, of_one_unit, sampling, z, bessel=bessel)
    )
