"""How good probabilities are: log loss and the Brier score."""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from .arrays import (
    CHUNK,
    Amounts,
    Floats,
    Ints,
    Item,
    chunks,
    map_chunks,
    parallel_map,
    ratio,
    sums_by,
    total,
)
from .intervals import Estimate, gamma_bounds, undefined, z95
from .predictions import WHY_NO_PROBABILITIES, Model, Predictions
from .sampling import Sampling, kish, take
from .sweep import Sweep

EPSILON = float(np.finfo(np.float64).eps)
WORST_LOG_LOSS = -math.log(EPSILON)
SURPRISING_BRIER = 0.5
SURPRISES_SEEN = 12


class Losses(NamedTuple):
    log_loss: Estimate
    brier: Estimate
    clipped: int = 0  # cases whose true class was given a probability under EPSILON


def log_loss(predictions: Predictions, model: Model) -> Estimate:
    """The mean negative log of the probability given to the true class, in nats."""
    return model_losses(predictions, model).log_loss


def brier_score(predictions: Predictions, model: Model) -> Estimate:
    """The mean squared error of the probabilities; with many classes, summed over them."""
    return model_losses(predictions, model).brier


def log_loss_baseline(class_sizes: Sequence[float]) -> Estimate:
    """The entropy of the classes."""
    return Estimate(math.fsum(share * math.log(1 / share) for share in _shares(class_sizes)))


def brier_baseline(class_sizes: Sequence[float]) -> Estimate:
    """The Gini impurity of the classes, halved where there are two."""
    impurity = math.fsum(share * (1 - share) for share in _shares(class_sizes))
    return Estimate(impurity / 2 if len(class_sizes) == 2 else impurity)


def model_losses(predictions: Predictions, model: Model) -> Losses:
    """Both losses with their gamma intervals, from one pass that is made once for each model."""

    def compute() -> Losses:
        if (bins := model.bins) and bins.chance is not None and bins.squared_error is not None:
            return _binned_losses(predictions, bins.chance, bins.squared_error)
        if model.kind != "probability" or model.scores is None:
            nothing = undefined(WHY_NO_PROBABILITIES[model.kind])
            return Losses(nothing, nothing)
        if predictions.is_binary:
            return _binary_losses(predictions.sweep(model))
        return _multiclass_losses(predictions, model.scores)

    return predictions.remember("losses", model, compute)


def log_loss_by_row(predictions: Predictions, model: Model) -> Floats:
    scores = model.scores
    assert scores is not None
    losses = np.empty(len(scores))

    def fill(part: slice) -> None:
        block, truth = scores[part], predictions.truth[part]
        if predictions.is_binary:  # the score, or 1 less it, without a branch for each row
            losses[part] = log_losses(np.abs(np.subtract(1 - truth, block, dtype=np.float64)))
        else:
            losses[part] = log_losses(block[np.arange(len(block)), truth])

    map_chunks(fill, len(scores))
    return losses


def log_losses(chance_of_truth: Floats) -> Floats:
    """Each case's log loss, in nats."""
    return np.asarray(-np.log(np.clip(chance_of_truth, EPSILON, 1 - EPSILON, dtype=np.float64)))


def worst_case(sweep: Sweep) -> tuple[float, float]:
    """The lowest probability given to a true class, and its log loss."""
    chances = [*sweep.positives.values[:1].tolist(), *(1 - sweep.negatives.values[-1:]).tolist()]
    return min(chances), float(log_losses(np.array(chances)).max())


def surprising_log_loss(class_sizes: Sequence[float]) -> float:
    """The log loss of a confident mistake: the baseline's on the rarest class, or at least 2."""
    return max(math.log(sum(class_sizes) / min(size for size in class_sizes if size)), 2)


def unseen_loss(mean: float, units: float, surprise: float, seen: float = SURPRISES_SEEN) -> float:
    """What one confident mistake would add to the mean, since a few cases seldom show one.

    It counts half once the losses add up to `seen` of them.
    """
    return surprise / units / (1 + mean * units / surprise / seen)


class _LossRows(NamedTuple):
    """Some rows: the probability given to the truth, and the squared error."""

    chance: Floats
    squared_error: Floats
    mass: Amounts | None
    squares: Amounts | None  # `mass` with each weight squared
    subject: Ints | None


def _binary_losses(sweep: Sweep) -> Losses:
    def run(job: tuple[bool, slice]) -> _LossRows:
        positive, part = job
        side = sweep.positives if positive else sweep.negatives
        score, mass = side.values[part].astype(np.float64, copy=False), side.weights(part)
        chance, error = (score, 1 - score) if positive else (1 - score, score)
        squares = (
            mass if side.squares is None else np.diff(side.squares[part.start : part.stop + 1])
        )
        return _LossRows(chance, error * error, mass, squares, take(side.subject, part))

    size = _run_length(sweep.sampling, CHUNK)
    jobs = [(False, part) for part in chunks(len(sweep.negatives.values), size)]
    jobs += [(True, part) for part in chunks(len(sweep.positives.values), size)]
    rows = len(sweep.negatives.values) + len(sweep.positives.values)
    return _losses(run, jobs, rows, sweep.sampling, (sweep.negatives.cases, sweep.positives.cases))


def _binned_losses(predictions: Predictions, chance: Floats, squared_error: Floats) -> Losses:
    """The losses where an engine has averaged each row's cases: see `Bins`."""
    sampling = predictions.sampling
    mass, weight = sampling.mass, sampling.weight
    squares = mass if mass is None or weight is None else mass * weight
    rows = _LossRows(chance, squared_error, mass, squares, None)
    losses = _losses(lambda run: run, [rows], len(chance), sampling, predictions.class_sizes)
    return losses._replace(clipped=round(total(chance < EPSILON, sampling.count)))


def _multiclass_losses(predictions: Predictions, probabilities: Floats) -> Losses:
    truth, sampling = predictions.truth, predictions.sampling

    def run(part: slice) -> _LossRows:
        errors = probabilities[part].astype(np.float64)
        true_class = np.arange(len(errors)), truth[part]
        chance = errors[true_class]
        errors[true_class] -= 1
        mass, weight = take(sampling.mass, part), take(sampling.weight, part)
        squares = mass if mass is None or weight is None else mass * weight
        squared = np.einsum("ij,ij->i", errors, errors)
        return _LossRows(chance, squared, mass, squares, take(sampling.subject, part))

    parts = chunks(len(truth), _run_length(sampling, max(CHUNK // probabilities.shape[1], 256)))
    return _losses(run, parts, probabilities.size, sampling, predictions.class_sizes)


def _run_length(sampling: Sampling, usual: int) -> int:
    """Each run gives a sum for every subject, so it should be longer than there are subjects."""
    return max(usual, 4 * sampling.subjects)


def _losses(
    run: Callable[[Item], _LossRows],
    jobs: list[Item],
    size: int,
    sampling: Sampling,
    class_sizes: Sequence[float],
) -> Losses:
    """The mean losses and their intervals, over the rows that `run` gives for each job."""
    by_run = parallel_map(lambda job: _sums(run(job), sampling.subjects), jobs, size)
    sums, clipped = sum(part for part, _ in by_run), sum(count for _, count in by_run)
    assert isinstance(sums, np.ndarray)
    if sampling.subject is None:
        cases, squares = sums[0, :2]
        means, units, powers = sums[1:, 0] / cases, cases**2 / squares, sums[1:, 2]
        deviations = sums[1:, 2] - 2 * means * sums[1:, 1] + means**2 * squares
        deviations[deviations <= 1e-12 * powers] = 0  # equal losses, but for rounding
    else:
        cases, units = sums[0].sum(), kish(sums[0])
        means, powers = sums[1:].sum(1) / cases, (sums[1:] ** 2).sum(1)
        deviations = ((sums[1:] - means[:, None] * sums[0]) ** 2).sum(1)
    if units <= 1 or sampling.is_too_small:
        return Losses(Estimate(float(means[0])), Estimate(float(means[1])), clipped)
    variances = deviations / cases**2 * units / (units - 1)
    sizes = ratio(powers / cases**2, means)

    def estimate(at: int, surprise: float, worst: float) -> Estimate:
        mean, variance, size = (float(each[at]) for each in (means, variances, sizes))
        extra = max(size, unseen_loss(mean, units, surprise))
        low, high = gamma_bounds(mean, variance, extra, z95(sampling, units))
        return Estimate(mean, low, max(min(high, worst), mean))

    worst_brier = 1 if len(class_sizes) == 2 else 2
    return Losses(
        estimate(0, surprising_log_loss(class_sizes), WORST_LOG_LOSS),
        estimate(1, SURPRISING_BRIER, worst_brier),
        clipped,
    )


def _sums(run: _LossRows, subjects: int) -> tuple[Floats, int]:
    """A row each for the cases, the log loss and the squared error; and the cases clipped.

    The columns are the subjects. Without subjects they are the sum, and by squared weights the sum
    and the sum of squares.
    """
    loss, clipped = log_losses(run.chance), 0
    if run.chance.min() < EPSILON:
        is_counted = run.mass is not None and run.mass.dtype.kind != "f"
        clipped = round(total(run.chance < EPSILON, run.mass if is_counted else None))
    if run.subject is not None:
        weighted = [
            each if run.mass is None else each * run.mass for each in (loss, run.squared_error)
        ]
        return np.stack([sums_by(run.subject, w, subjects) for w in (run.mass, *weighted)]), clipped
    rows = [[len(loss) if each is None else each.sum() for each in (run.mass, run.squares, None)]]
    for values in (loss, run.squared_error):
        by_squares = values if run.squares is None else values * run.squares
        first = by_squares.sum()
        plain = first if run.squares is run.mass else total(values, run.mass)
        rows.append([plain, first, np.einsum("i,i", values, by_squares)])
    return np.array(rows, np.float64), clipped


def _shares(class_sizes: Sequence[float]) -> list[float]:
    cases = sum(class_sizes)
    return [size / cases for size in class_sizes if size]
