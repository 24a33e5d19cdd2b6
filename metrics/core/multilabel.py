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
from .evaluation import ModelResult
from .influence import influence_by_row
from .intervals import Estimate, delta_method_bounds, proportion, undefined, z95
from .predictions import Model, Predictions, predicted
from .registry import BY_KEY, METRICS
from .sampling import Sampling, take

RATES = ("precision", "recall", "f1")
RANKINGS = tuple(metric.key for metric in METRICS if metric.is_averaged_over_labels)
# How far the labels' rankings move together is measured on so many scores, or 12 labels.
MOST_CORRELATED, FEWEST_CORRELATED = 1_000_000, 12
NO_COMPLETE_CASE = "no case has a truth and a prediction for every label"

# How much a false alarm, a miss and a catch add to the denominator of each rate. A catch adds as
# much to the numerator.
_DENOMINATORS = np.array([[1.0, 0, 1], [0, 1, 1], [1, 1, 2]])
_NUMERATORS = _DENOMINATORS * [0, 0, 1]
_WHY_EMPTY = "nothing is flagged", "no case has a label", "no label is true or flagged"


class Label(NamedTuple):
    """One label, on the cases that have both its truth and its prediction."""

    predictions: Predictions
    model: Model
    result: ModelResult
    clear_below: float | None = None
    places: Ints | None = None  # among all the cases. None: it has them all

    @property
    def is_ranked(self) -> bool:
        """Whether it has scores, and cases both with and without the label."""
        return self.model.scores is not None and min(self.predictions.class_sizes) > 0

    def flags(self, threshold: float | None) -> Mask:
        return np.equal(predicted(self.model, threshold), 1)


class Averages(NamedTuple):
    """A multilabel model's averaged metrics, beside their baselines."""

    metrics: dict[str, Estimate]
    baseline: dict[str, Estimate]  # of predicting no label at all
    complete: int  # the cases that have every label, which the figures per case rest on


class _Correlation:
    """The correlation between the labels' sampling errors in one metric."""

    def __init__(self, sampling: Sampling, rows: int) -> None:
        self._sampling, self._sum = sampling, np.zeros(rows)
        self._deviations: list[float] = []

    def add(self, influence: Floats, rows: Ints | None) -> None:
        """Add one label's influences. `rows` are their indexes among all the cases."""
        at, sampling = slice(None) if rows is None else rows, self._sampling
        self._sum[at] += influence
        count, weight, subject = (
            take(x, at) for x in (sampling.count, sampling.weight, sampling.subject)
        )
        of_rows = Sampling(
            count, weight, subject, sampling.subjects
        )  # its subjects keep their numbers
        self._deviations.append(total(of_rows.by_unit(influence) ** 2, of_rows.repeats) ** 0.5)

    @property
    def mean(self) -> float | None:
        """The mean over pairs of labels, and never below 0. None with too few subjects."""
        if self._sampling.is_too_small:
            return None
        together = total(self._sampling.by_unit(self._sum) ** 2, self._sampling.repeats)
        apart = math.fsum(each**2 for each in self._deviations)
        return float(ratio(together - apart, sum(self._deviations) ** 2 - apart).clip(0, 1))


def label_averages(labels: Sequence[Label], sampling: Sampling, rows: int) -> Averages:
    """Micro, macro and per-case averages. As in scikit-learn, a rate of 0/0 counts as 0 in them."""
    counts = _count_outcomes(labels, sampling, rows)
    rates = _mean_rates(labels, counts, sampling)
    cases = _case_averages(labels, counts.by_row, sampling)
    rankings = _mean_rankings(labels, sampling, rows)
    baseline = dict.fromkeys(rates, Estimate(0.0)) | {"precision_micro": undefined(_WHY_EMPTY[0])}
    baseline |= cases.baseline
    dummies = [baselines(label.predictions.class_sizes)["majority"] for label in labels]
    baseline |= {f"{key}_macro": _mean(_defined(each[key] for each in dummies)) for key in RANKINGS}
    return Averages(rates | cases.metrics | rankings, baseline, cases.complete)


class _Outcomes(NamedTuple):
    """Counts of false alarms, misses and catches."""

    by_row: Ints  # of the labels of each row, along the second axis
    pooled: Floats  # of all the cases and labels
    correlations: list[_Correlation]  # between the labels, for each of `RATES`


def _count_outcomes(labels: Sequence[Label], sampling: Sampling, rows: int) -> _Outcomes:
    by_row, by_label = np.zeros((3, rows), np.int16), []
    correlations = [_Correlation(sampling, rows) for _ in RATES]
    for label in labels:
        is_true, is_flagged = label.predictions.is_positive, label.flags(label.result.threshold)
        # Most cases of a label are rightly cleared, and those move no rate.
        at: Ints = np.flatnonzero(is_true | is_flagged)
        cell = 2 * is_true[at] + is_flagged[at] - 1
        at = at if label.places is None else label.places[at]
        by_row[cell, at] += 1
        by_label.append(sums_by(cell, take(sampling.mass, at), 3))
        for correlation, gradient in zip(correlations, _gradients(by_label[-1]), strict=True):
            correlation.add(gradient[cell], at)
    return _Outcomes(by_row, np.sum(by_label, axis=0), correlations)


def _mean_rates(
    labels: Sequence[Label], counts: _Outcomes, sampling: Sampling
) -> dict[str, Estimate]:
    """The micro and macro averages of precision, recall and F1."""
    means, pooled = {}, counts.pooled
    for index, (rate, gradient) in enumerate(zip(RATES, _gradients(pooled), strict=True)):
        influence = (gradient[:, None] * counts.by_row).sum(0)
        means[f"{rate}_micro"] = (
            _delta_estimate(_rates(pooled)[index], influence, gradient, sampling)
            if _DENOMINATORS[index] @ pooled
            else undefined(_WHY_EMPTY[index])
        )
        by_label = [label.result.metrics[rate] for label in labels]
        means[f"{rate}_macro"] = _mean(by_label, counts.correlations[index].mean)
    return means


def _case_averages(labels: Sequence[Label], by_row: Ints, sampling: Sampling) -> Averages:
    """The figures per case, over the cases that have every label."""
    rows = by_row.shape[1]
    known, is_reviewed = np.zeros(rows, np.int16), np.zeros(rows, np.bool_)
    for label in labels:
        present = slice(None) if label.places is None else label.places
        known[present] += 1
        if label.clear_below is not None:
            is_flagged = label.flags(label.result.threshold)
            is_reviewed[present] |= label.flags(label.clear_below) & ~is_flagged
    is_complete = known == len(labels)
    if not is_complete.all():
        by_row, is_reviewed = by_row[:, is_complete], is_reviewed[is_complete]
        sampling = sampling.take(is_complete)
    has_band = any(label.clear_below is not None for label in labels)
    metrics = _per_case(by_row, is_reviewed if has_band else None, len(labels), sampling)
    _, misses, catches = by_row
    all_missed = np.stack([0 * catches, misses + catches, 0 * catches])
    none_reviewed = np.zeros_like(is_reviewed) if has_band else None
    idle = _per_case(all_missed, none_reviewed, len(labels), sampling)
    baseline = {key: Estimate(each.value, why=each.why) for key, each in idle.items()}
    return Averages(metrics, baseline, int(total(np.ones(len(catches)), sampling.count)))


def _mean_rankings(labels: Sequence[Label], sampling: Sampling, rows: int) -> dict[str, Estimate]:
    """The macro mean of each ranking metric, over the labels for which it is defined."""
    ranked = [label for label in labels if label.is_ranked]
    correlations = _ranking_correlations(ranked, sampling, rows)
    means = {}
    for key in RANKINGS:
        bias = 0.0
        if ranked and (distribution := BY_KEY[key].distribution):
            sweeps = (label.predictions.ranked_sweep(label.model) for label in ranked)
            bias = float(np.mean([distribution(sweep).bias for sweep in sweeps]))
        by_label = _defined(label.result.metrics[key] for label in labels)
        means[f"{key}_macro"] = _mean(by_label, correlations.get(key), bias)
    return means


def _ranking_correlations(
    labels: Sequence[Label], sampling: Sampling, rows: int
) -> dict[str, float | None]:
    """The mean correlation between labels, for each metric that has an influence function."""
    functions = {key: function for key in RANKINGS if (function := BY_KEY[key].influence)}
    correlations = {key: _Correlation(sampling, rows) for key in functions}
    most = max(MOST_CORRELATED // rows, FEWEST_CORRELATED)
    for label in labels[:: len(labels) // most + 1]:
        by_row = influence_by_row(label.predictions, label.model)
        for key, function in functions.items():
            correlations[key].add(by_row(function), label.places)
    return {key: correlation.mean for key, correlation in correlations.items()}


def _defined(estimates: Iterable[Estimate]) -> list[Estimate]:
    """The estimates that have a value or, if none has, one that says why."""
    every = list(estimates)
    return [each for each in every if each.value is not None] or [Estimate(None, why=every[0].why)]


def _mean(
    estimates: Sequence[Estimate], correlation: float | None = None, bias: float = 0
) -> Estimate:
    """The mean, with its MOVER interval for terms that have one correlation between any two.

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
    """Precision, recall and F1, from false alarms, misses and catches along the first axis."""
    return ratio(
        np.einsum("rc,c...", _NUMERATORS, cells).T, np.einsum("rc,c...", _DENOMINATORS, cells).T
    )


def _gradients(cells: Floats) -> Floats:
    """By how much one more case in each cell moves each rate."""
    return ratio(
        _NUMERATORS - _rates(cells)[:, None] * _DENOMINATORS, (_DENOMINATORS @ cells)[:, None]
    )


def _per_case(
    cells: Ints, is_reviewed: Mask | None, labels: int, sampling: Sampling
) -> dict[str, Estimate]:
    """The means and shares over cases, from each one's false alarms, misses and catches."""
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
    cases, estimates = total(np.ones(len(catches)), sampling.mass), {}
    for key, values in means.items():
        mean = total(values, sampling.mass) / cases
        gradient = np.array([-mean, 1 - mean]) / cases
        estimates[key] = _delta_estimate(mean, (values - mean) / cases, gradient, sampling)
    for key, hits in shares.items():
        size_ratio = size_ratio_of_share(hits, sampling)
        estimates[key] = proportion(total(hits, sampling.mass), cases, size_ratio=size_ratio)
    return estimates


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
