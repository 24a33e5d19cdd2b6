"""Metrics for more than two classes: one-vs-rest rankings, top-k, and delta-method intervals."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

import numpy as np

from .arrays import CHUNK, Floats, Ints, Mask, chunks, in_order, parallel_map, ratio, sums_by, total
from .confusion import Matrix
from .effective_size import size_ratio_of_share
from .influence import UnitInfluence, average_precision_influence, placements, rows_by_place
from .intervals import (
    Z95,
    Estimate,
    Interval,
    SamplingDistribution,
    delta_method_bounds,
    proportion,
    score_bounds,
    undefined,
    z95,
)
from .predictions import WHY_NO_PROBABILITIES, Model, Predictions, predicted
from .ranking import ONE_CLASS, ranking
from .sampling import Sampling
from .sweep import SortedScores, Steps, Sweep

TOP_K = (2, 3, 5)


@dataclass(frozen=True, eq=False)
class ClassRankings:
    """The one-vs-rest metrics of each class, their macro means, and Hand and Till's mean AUC."""

    per_class: list[dict[str, Estimate]]
    roc_auc: Estimate
    roc_auc_ovo: Estimate
    average_precision: Estimate
    auc_influence: UnitInfluence | None = None  # of `roc_auc`, for its paired test


def class_rankings(
    predictions: Predictions, model: Model, metrics: Mapping[str, Callable[[Sweep], Estimate]]
) -> ClassRankings:
    """Sort each class's scores once, for the means and for these per-class `metrics`."""
    scores, truth, sampling = model.ranked, predictions.truth, predictions.sampling
    if scores is None or model.kind == "confidence":
        nothing = undefined(WHY_NO_PROBABILITIES[model.kind])
        return ClassRankings([], nothing, nothing, nothing)
    sizes = np.array(predictions.class_sizes)
    present = np.count_nonzero(sizes)
    # With every class weighing 1 in all, one pass per class sums its AUC against each other one.
    share = 1 / sizes[truth]

    def rank(classes: Ints) -> _ClassSums:
        sums = _ClassSums(np.zeros((3, len(truth))))
        for index, column in zip(classes, _columns(scores, classes), strict=True):
            if sizes[index] and present > 1:
                sweep, rows, rivals = _against_the_rest(column, truth == index, sampling)
                sums.add(sweep, rows, rivals, share)
            else:
                sweep = Sweep.of(truth == index, column, sampling)
            sums.per_class.append({key: metric(sweep) for key, metric in metrics.items()})
        return sums

    # By the rows alone: on short columns, two threads would mostly wait for the GIL.
    sums, rest = parallel_map(rank, np.array_split(np.arange(len(sizes)), 2), len(truth))
    sums.extend(rest)
    if present < 2:
        one_class = undefined(ONE_CLASS)
        return ClassRankings(sums.per_class, one_class, one_class, Estimate(1.0))
    return _class_means(predictions, sums)


@dataclass(eq=False)
class _ClassSums:
    """What the means need of some classes."""

    influence: Floats  # of each row on the mean AUC, Hand and Till's and mean average precision
    per_class: list[dict[str, Estimate]] = field(default_factory=list)
    distributions: list[tuple[SamplingDistribution, SamplingDistribution]] = field(
        default_factory=list
    )  # see `Ranking`
    pairs_lost: float = 0.0  # the sum of 1 - AUC, of each class against each other one

    def add(self, sweep: Sweep, rows: Ints, rivals: Ints, share: Floats) -> None:
        steps = sweep.steps()
        distributions = ranking(sweep, steps).distributions
        assert distributions is not None
        self.distributions.append(distributions)
        self.pairs_lost += _add_influence(self.influence, sweep, steps, rows, rivals, share)

    def extend(self, other: "_ClassSums") -> None:
        self.influence += other.influence
        self.per_class += other.per_class
        self.distributions += other.distributions
        self.pairs_lost += other.pairs_lost


def _class_means(predictions: Predictions, sums: _ClassSums) -> ClassRankings:
    """The means over the classes that occur, with intervals from the rows' influence."""
    truth, sampling, influence = predictions.truth, predictions.sampling, sums.influence
    sizes, units = np.array(predictions.class_sizes), np.array(predictions.class_units)
    present = len(sums.distributions)
    for of_auc in influence[:2]:  # an AUC does not depend on the sizes of the classes
        weighted = of_auc if sampling.mass is None else of_auc * sampling.mass
        of_auc -= ratio(sums_by(truth, weighted, len(sizes)), sizes)[truth]
    influence *= (np.sqrt(1 + 1 / np.maximum(units - 1, 1)) / present)[truth]
    influence[1] /= present - 1
    by_unit = [sampling.by_unit(row) for row in influence]
    variances = [total(row * row, sampling.repeats) for row in by_unit]
    aucs, precisions = zip(*sums.distributions, strict=True)
    one_vs_one = max(1 - sums.pairs_lost / (present * (present - 1)), 0.0)
    means = (
        _mean(aucs, variances[0]),
        _mean(aucs, variances[1], value=one_vs_one),
        _mean(precisions, variances[2]),
    )
    z = z95(sampling, sampling.effective_units(len(truth)))
    auc, auc_ovo, precision = (
        Estimate(mean.value) if sampling.is_too_small else mean.estimate(z) for mean in means
    )
    return ClassRankings(
        sums.per_class, auc, auc_ovo, precision, UnitInfluence(means[0], by_unit[0].copy())
    )


def _columns(scores: Floats, classes: Ints) -> Iterator[Floats]:
    """The score columns of consecutive classes, made contiguous a tile at a time."""
    for some in chunks(len(classes), scores.shape[1] // 16 + 1):
        block = scores[:, classes[some][0] : classes[some][-1] + 1]
        columns = np.empty(block.shape[::-1], block.dtype)
        tiles = chunks(len(block), CHUNK // len(columns))
        parallel_map(partial(_transpose, block, columns), tiles, block.size)
        yield from columns


def _transpose(block: Floats, columns: Floats, rows: slice) -> None:
    columns[:, rows] = block[rows].T


def _against_the_rest(
    column: Floats, is_in_class: Mask, sampling: Sampling
) -> tuple[Sweep, Ints, Ints]:
    """One class's sweep, for ranking alone; and in its order, the class's rows and their rivals.

    With many classes most other rows score under all of these, and need no order among themselves.
    """
    scores, rows = in_order(column, is_in_class)
    is_under = column < scores[0]
    rival_scores, rivals = in_order(column, ~(is_under | is_in_class))
    others = np.concatenate([np.flatnonzero(is_under), rivals])
    other_scores = np.full(len(others), -np.inf, column.dtype)
    other_scores[len(others) - len(rivals) :] = rival_scores
    negatives = SortedScores.of_rows(other_scores, others, sampling)
    return Sweep(negatives, SortedScores.of_rows(scores, rows, sampling)), rows, rivals


def _add_influence(
    influence: Floats, sweep: Sweep, steps: Steps, rows: Ints, rivals: Ints, share: Floats
) -> float:
    """Add each row's influence on this class's term of each average, the AUCs' up to a constant.

    Gives the sum, over the other classes, of 1 - AUC of this class against that one.
    """
    sizes, mass = rows_by_place(sweep, steps), sweep.sampling.mass
    sizes[0][0] = 0  # those under every step are no rivals
    place, step = (np.repeat(np.arange(len(each)), each) for each in sizes)
    beaten, precision = placements(sweep, steps), average_precision_influence(sweep, steps)
    of_class = share[rivals]
    shares = sums_by(place, of_class if mass is None else of_class * mass[rivals], len(sizes[0]))
    above = np.cumsum(shares[::-1])[::-1][2::2] + shares[1::2] / 2

    np.subtract.at(influence[0], rivals, (beaten.negatives / sweep.negatives.cases)[place])
    np.subtract.at(influence[1], rivals, beaten.negatives[place] * of_class)
    np.add.at(influence[2], rivals, precision.negatives[place])
    np.subtract.at(influence[0], rows, (1 - beaten.positives[step]) / sweep.positives.cases)
    np.subtract.at(influence[1], rows, above[step] / sweep.positives.cases)
    np.add.at(influence[2], rows, precision.positives[step])
    return total(beaten.negatives, shares)


def _mean(
    classes: Sequence[SamplingDistribution], variance: float, value: float | None = None
) -> SamplingDistribution:
    """The mean of the classes' estimates. Their intervals give its skew and unseen variance."""
    count = len(classes)
    value = math.fsum(each.value for each in classes) / count if value is None else value
    skews = np.array([sum(each.bounds(Z95)) - 2 * each.value for each in classes]) / Z95**2
    weights = np.array([each.variance + each.unseen for each in classes]) + skews**2
    skew = float(ratio(total(skews, weights), weights.sum())) / count
    unseen = math.fsum(each.unseen for each in classes) / count**2
    bias = math.fsum(each.bias for each in classes) / count
    bounds = partial(_mean_bounds, value, variance + unseen, skew, bias)
    return SamplingDistribution(
        value, bounds, variance, unseen, all(each.is_normal for each in classes)
    )


def _mean_bounds(value: float, variance: float, skew: float, bias: float, z: float) -> Interval:
    low, high = score_bounds(value, variance, skew, 0, z)
    return max(low - bias, 0), high


def top_k_accuracy(k: int, predictions: Predictions, model: Model) -> Estimate | None:
    """How often the true class is among the k highest scores. Tied classes share the places.

    None unless the model scores more than k classes.
    """
    scores = model.ranked
    if scores is None or model.kind == "confidence":
        return None
    by_k = predictions.remember("top k", model, lambda: _top_k_accuracies(predictions, scores))
    return by_k.get(k)


def top_k_baseline(k: int, class_sizes: Sequence[float]) -> Estimate | None:
    """The share of the k largest classes, or None where there are no others."""
    if len(class_sizes) <= k:
        return None
    return Estimate(sum(sorted(class_sizes, reverse=True)[:k]) / sum(class_sizes))


def _top_k_accuracies(predictions: Predictions, scores: Floats) -> dict[int, Estimate]:
    def ahead_and_level(part: slice) -> tuple[Ints, Ints]:
        block = scores[part]
        of_truth = block[np.arange(len(block)), predictions.truth[part]][:, None]
        return (block > of_truth).sum(1, np.int16), (block == of_truth).sum(1, np.int16)

    parts = chunks(len(scores), max(CHUNK // scores.shape[1], 256))
    ahead, level = np.hstack(parallel_map(ahead_and_level, parts, scores.size))
    accuracies, sampling, cases = {}, predictions.sampling, predictions.total
    for k in (k for k in TOP_K if k < scores.shape[1]):
        hits = ((k - ahead) / level).clip(0, 1)
        accuracies[k] = proportion(
            min(total(hits, sampling.mass), cases),
            cases,
            size_ratio=size_ratio_of_share(hits, sampling),
        )
    return accuracies


class _Gradient(NamedTuple):
    """A metric's partial derivatives by each class's hits, actual cases and predicted cases."""

    hit: Floats
    actual: Floats
    answer: Floats


def matrix_intervals(
    predictions: Predictions, model: Model, matrix: Matrix, estimates: dict[str, Estimate]
) -> dict[str, Estimate]:
    """The `estimates` from the matrix that are not proportions, with delta-method intervals."""
    sampling, units = predictions.sampling, np.array(predictions.class_units)
    if sampling.is_too_small or predictions.cases < 2:
        return {}
    if sampling.is_plain:
        truth, answers, sampling = matrix.actual, matrix.predicted, Sampling(matrix.cases)
    else:
        truth, answers = predictions.truth.astype(np.intp), predicted(model).astype(np.intp)
    # In shares of all the cases, so that the scale of the weights cannot matter.
    hits, actual, called = (each / predictions.total for each in matrix.margins())
    is_hit, unit, intervals = truth == answers, ratio(actual, units), {}
    bessel = 1 + 1 / np.maximum(units - 1, 1)
    z = z95(sampling, sampling.effective_units(len(truth)))
    for key, gradient in _gradients(hits, actual, called).items():
        if (value := estimates[key].value) is None:
            continue
        influence = gradient.actual[truth] + gradient.answer[answers] + gradient.hit[truth] * is_hit
        influence *= np.sqrt(bessel)[truth] / predictions.total
        # For each class: a hit, a miss and a false alarm.
        pseudo_influence = np.concatenate(
            [
                sum(gradient) * unit,
                (gradient.actual + gradient.answer @ called) * unit,
                (gradient.actual @ actual + gradient.answer) * (unit @ actual),
            ]
        )
        least = -1 if key in ("kappa", "mcc") else 0
        bounds = delta_method_bounds(value, influence, pseudo_influence, sampling, z, least=least)
        intervals[key] = Estimate(value, *bounds)
    return intervals


def _gradients(hits: Floats, actual: Floats, called: Floats) -> dict[str, _Gradient]:
    """The gradient of each such metric, at these margins as shares of all the cases."""
    nothing, both = np.zeros(len(hits)), actual + called
    precision, recall, f1 = ratio(hits, called), ratio(hits, actual), ratio(2 * hits, both)
    of_precision = np.stack([ratio(1, called), nothing, -ratio(precision, called)])
    of_recall = np.stack([ratio(1, actual), -ratio(recall, actual), nothing])
    of_f1 = np.stack([ratio(2, both), -ratio(f1, both), -ratio(f1, both)])

    def weighted(terms: Floats, gradient: Floats) -> Floats:
        return np.asarray(gradient * actual + np.stack([nothing, terms - terms @ actual, nothing]))

    right, by_chance = hits.sum(), actual @ called
    excess, room = right - by_chance, 1 - by_chance
    of_excess = np.stack([nothing + 1, right - called, -actual])
    of_room = np.stack([nothing, 2 - called, -actual])
    spreads = [max(1 - float(each @ each), 0.0) for each in (actual, called)]
    of_log_spreads = np.stack(
        [nothing, ratio(1 - actual, spreads[0]), ratio(1 - called, spreads[1])]
    )
    gradients = {
        "balanced_accuracy": of_recall / np.count_nonzero(actual),
        "precision_macro": of_precision / np.count_nonzero(both),
        "recall_macro": of_recall / np.count_nonzero(both),
        "f1_macro": of_f1 / np.count_nonzero(both),
        "precision_weighted": weighted(precision, of_precision),
        "f1_weighted": weighted(f1, of_f1),
        "kappa": ratio(of_excess - ratio(excess, room) * of_room, room),
        "mcc": ratio(of_excess - excess * of_log_spreads, math.sqrt(math.prod(spreads))),
    }
    return {key: _Gradient(*each) for key, each in gradients.items()}
