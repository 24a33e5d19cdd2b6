"""Paired tests of the difference between two models: DeLong's, McNemar's, and those of losses.

The interval and the p-value come from one method, so the interval leaves out 0 exactly when the
test is significant.
"""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import combinations
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from .arrays import Amounts, Floats, Ints, chunks, sum_chunks, total
from .influence import UnitInfluence
from .intervals import (
    Z95,
    Interval,
    IntervalAt,
    SamplingDistribution,
    gamma_bounds,
    mover_difference,
    wilson_bounds,
    z95,
)
from .losses import log_loss_by_row, surprising_log_loss, unseen_loss
from .objective import Costs, regrets
from .predictions import Model, Predictions
from .sampling import Sampling, take, with_unseen
from .significance import (
    critical_value,
    mcnemar_mid_p,
    mid_p_at_least,
)

Pair = tuple[int, int]  # two models, by their indexes

SURPRISES_SEEN_IN_PAIRS = 2  # fewer than for one model: two tend to be surprised by the same case
FARTHEST_Z = 38.0  # beyond this, p is 0 in float64


class PairedTest(NamedTuple):
    """The second model's value minus the first's, with its interval at any level and its z."""

    value: float
    bounds: IntervalAt
    z: float  # at which the bounds reach 0
    scale: float = 0.0  # see `comparison.Difference`
    freedom: float | None = None  # where z is read as Student's t


def influence_tests(
    predictions: Predictions, models: Mapping[int, UnitInfluence], best: float = 1
) -> dict[Pair, PairedTest]:
    """Test a ranking metric by the covariance of the models' influences, as DeLong does.

    `best` is the metric's value for a perfect model.
    """
    influences = [model.by_unit for model in models.values()]
    products, tests = _products(influences, predictions.sampling.repeats), {}
    for (i, a), (j, b) in combinations(enumerate(models), 2):
        first, second = models[a].distribution, models[b].distribution
        test = of_distributions(first, second, products[np.ix_([i, j], [i, j])])
        is_rough = predictions.is_binary and not (first.is_normal and second.is_normal)
        scale = abs(best - (first.value + second.value) / 2)
        freedom = _freedom(predictions, is_rough)
        if predictions.sampling.has_uneven_weights:
            own = _satterthwaite(influences[i], influences[j], predictions.sampling.repeats)
            freedom = min(freedom or own, own)
        tests[a, b] = test._replace(scale=scale, freedom=freedom)
    return tests


def log_loss_tests(predictions: Predictions, models: Mapping[int, Model]) -> dict[Pair, PairedTest]:
    """Test the difference in mean log loss, row by row."""
    losses = {at: log_loss_by_row(predictions, model) for at, model in models.items()}
    sampling, tests = predictions.sampling, {}
    sums = {at: total(by_row, sampling.mass) for at, by_row in losses.items()}
    surprise = surprising_log_loss(predictions.class_sizes)
    for a, b in combinations(losses, 2):
        mean = (sums[a] + sums[b]) / predictions.total / 2
        unseen = unseen_loss(mean, _units(predictions), surprise, SURPRISES_SEEN_IN_PAIRS)
        test = of_losses(losses[b] - losses[a], sampling, unseen)
        tests[a, b] = test._replace(scale=mean, freedom=_freedom(predictions))
    return tests


def cost_tests(
    predictions: Predictions, answers: list[Ints], costs: Costs
) -> dict[Pair, PairedTest]:
    """Test the difference in the total cost of the models' answers."""
    sampling, is_positive = predictions.sampling, predictions.is_positive
    extra = costs.of_flagging(is_positive)
    # Few positives are in dispute, so the size of the next is told by all of them.
    weight = 1 if sampling.weight is None else sampling.weight[is_positive]
    stakes = extra[is_positive] * np.maximum(weight, predictions.unseen_weights[1])
    count = take(sampling.count, is_positive)
    one_more = math.sqrt(np.average(stakes**2, weights=count)) if len(stakes) else 0
    avoidable = [total(regrets(extra, each), sampling.mass) for each in answers]
    extra, tests = extra * predictions.total, {}
    for a, b in combinations(range(len(answers)), 2):
        test = of_losses(extra * (answers[b] - answers[a]), sampling, one_more)
        tests[a, b] = test._replace(
            scale=(avoidable[a] + avoidable[b]) / 2, freedom=_freedom(predictions)
        )
    return tests


def error_tests(
    predictions: Predictions, answers: list[Ints], disagreements: dict[Pair, tuple[float, float]]
) -> dict[Pair, PairedTest]:
    """Test the difference in error rates, by McNemar's test at the effective sample size."""
    tests, cases = {}, predictions.total
    wrong = [total(each != predictions.truth, predictions.sampling.mass) for each in answers]
    for (a, b), (only_a, only_b) in disagreements.items():
        size_ratio = _size_ratio_in_dispute(predictions, answers[a], answers[b])
        test = of_errors(only_a * size_ratio, only_b * size_ratio, cases * size_ratio)
        if predictions.sampling.has_uneven_weights:  # one side's cases may be few and heavy
            changes = _changes_in_error(predictions, answers[a], answers[b])
            one_more = predictions.unseen_weights.max() / cases
            test = min(test, of_losses(changes, predictions.sampling, one_more), key=lambda t: t.z)
        tests[a, b] = test._replace(scale=(wrong[a] + wrong[b]) / 2 / cases)
    return tests


def count_disagreements(
    predictions: Predictions, answers: list[Ints]
) -> dict[Pair, tuple[float, float]]:
    """For each pair, the cases that only the first model gets right, and only the second."""
    both = _products([each == predictions.truth for each in answers], predictions.sampling.mass)
    cases = type(predictions.total)
    return {
        (a, b): (cases(both[a, a] - both[a, b]), cases(both[b, b] - both[a, b]))
        for a, b in combinations(range(len(answers)), 2)
    }


def of_distributions(
    first: SamplingDistribution, second: SamplingDistribution, products: Floats
) -> PairedTest:
    """A Wald test where both are normal, and otherwise MOVER. `products` is their covariance."""
    difference, (of_first, shared, _, of_second) = (
        second.value - first.value,
        products.ravel().tolist(),
    )
    if first.is_normal and second.is_normal:
        se = math.sqrt(max(of_first + of_second - 2 * shared, 0))
        z = abs(difference) / se if se else math.inf if difference else 0
        return PairedTest(difference, lambda z: (difference - z * se, difference + z * se), z)
    scale = math.sqrt(of_first + first.unseen) * math.sqrt(of_second + second.unseen)
    correlation = min(shared / scale, 1) if scale else 0
    return _inverted(difference, partial(mover_difference, first, second, correlation))


def of_losses(changes: Floats, sampling: Sampling, least_extra: float) -> PairedTest:
    """Test a mean change in loss, as what only the second model loses less what the first does.

    Either sum may lack a large case by luck, so each allows for one more.
    """
    cases = len(changes) if sampling.mass is None else float(sampling.mass.sum())
    units, repeats = sampling.by_unit(changes), sampling.repeats
    shares = sampling.by_unit(np.broadcast_to(1.0, len(changes)))

    def sides(part: slice) -> list[Floats]:
        lost = np.maximum(units[part], 0)
        return [lost - units[part], lost]

    def moments(part: slice) -> list[float]:
        return [total(each, take(repeats, part)) for each in (*sides(part), units[part] ** 2)]

    *sums, squares = (sum_chunks(moments, len(units)) / cases).tolist()

    def centred_products(part: slice) -> list[float]:
        a, b = (side - mean * shares[part] for side, mean in zip(sides(part), sums, strict=True))
        return [total(x * y, take(repeats, part)) for x, y in ((a, a), (a, b), (b, b))]

    extra = max(squares / cases / (sum(sums) or 1), least_extra)
    count = sampling.effective_units(len(changes))
    scale = count / (count - 1) / cases**2 if count > 1 else 0
    products = sum_chunks(centred_products, len(units))[[[0, 1], [1, 2]]] * scale
    first, second = (
        SamplingDistribution(mean, partial(gamma_bounds, mean, float(variance), extra))
        for mean, variance in zip(sums, products.diagonal(), strict=True)
    )
    return of_distributions(first, second, products)


def of_errors(only_first_right: float, only_second_right: float, cases: float) -> PairedTest:
    """The mid-p McNemar test, on numbers of independent cases.

    The difference is the share of cases in dispute, times how far those lean one way. The lean has
    the test's own interval, and MOVER joins that to Wilson's for the share.
    """
    disputed = only_first_right + only_second_right
    share, difference = min(disputed / cases, 1), (only_first_right - only_second_right) / cases

    def half_width(won: float, lost: float, z: float) -> float:
        lean = 2 * _least_share(won, lost, NormalDist().cdf(-z)) - 1
        other_share = wilson_bounds(share, cases, z)[lean < 0]
        return math.hypot((won - lost) / cases - lean * share, lean * (other_share - share))

    def bounds(z: float) -> Interval:
        low = difference - half_width(only_first_right, only_second_right, z)
        return max(low, -1), min(difference + half_width(only_second_right, only_first_right, z), 1)

    return PairedTest(
        difference, bounds, critical_value(mcnemar_mid_p(only_first_right, only_second_right))
    )


def _least_share(hits: float, misses: float, risk: float) -> float:
    """The lower mid-p confidence bound of a binomial share."""
    from scipy.optimize import brentq  # slow to import

    def excess(share: float) -> float:
        return mid_p_at_least(hits, misses, share) - risk

    return float(brentq(excess, 0, 1, xtol=1e-15)) if excess(0) < 0 else 0.0


def _inverted(difference: float, bounds: IntervalAt) -> PairedTest:
    """The test that inverts an interval: its z is the one at which the bounds reach 0."""
    from scipy.optimize import brentq  # slow to import

    def clearance(z: float) -> float:
        low, high = bounds(z)
        return low if difference > 0 else -high

    if clearance(0) <= 0:
        return PairedTest(difference, bounds, 0)
    is_beyond = clearance(FARTHEST_Z) > 0
    return PairedTest(
        difference, bounds, math.inf if is_beyond else float(brentq(clearance, 0, FARTHEST_Z))
    )


def _changes_in_error(predictions: Predictions, first: Ints, second: Ints) -> Floats:
    return np.asarray(1.0 * (first == predictions.truth) - (second == predictions.truth))


def _size_ratio_in_dispute(predictions: Predictions, first: Ints, second: Ints) -> float:
    """The effective sample size per case, for the difference in errors."""
    sampling = predictions.sampling
    if sampling.is_plain:
        return 1
    changes = _changes_in_error(predictions, first, second)
    changes -= total(changes, sampling.mass) / predictions.total
    together = total(sampling.by_unit(changes) ** 2, sampling.repeats)
    units = _units(predictions)
    if not together:
        return units / predictions.total
    most = 1 if sampling.weight is None else 1 / float(sampling.weight.min())
    # Heavy cases in dispute may be missing by luck.
    heavy = predictions.unseen_weights.max()
    disputed, together = map(float, with_unseen(total(changes**2, sampling.mass), together, heavy))
    size_ratio = min(disputed / together, most)
    return size_ratio * (Z95 / z95(sampling, units)) ** 2


def _units(predictions: Predictions) -> float:
    return predictions.remember(
        "units", None, lambda: predictions.sampling.effective_units(len(predictions.truth))
    )


def _freedom(predictions: Predictions, is_rough: bool = False) -> float | None:
    """The degrees of freedom, where a variance rests on subjects or is only roughly known."""
    if predictions.sampling.subject is None and not is_rough:
        return None
    units = min([_units(predictions), *(predictions.class_units if predictions.is_binary else [])])
    return units * predictions.sampling.evenness - 1


def _satterthwaite(first: Floats, second: Floats, repeats: Amounts | None) -> float:
    """The degrees of freedom of a difference's variance, which a few heavy units may dominate."""

    def moments(part: slice) -> list[float]:
        squares = (first[part] - second[part]) ** 2
        return [total(power, take(repeats, part)) for power in (squares, squares**2)]

    variance, fourth = sum_chunks(moments, len(first)).tolist()
    return float(2 * variance**2 / fourth) if fourth else math.inf


def _products(columns: Sequence[np.ndarray], mass: Amounts | None) -> Floats:
    """The sum of products of every two columns, each row as often as `mass` says."""
    sums = np.zeros((len(columns), len(columns)))
    for part in chunks(len(columns[0])):
        block = np.array([column[part] for column in columns], np.float64)
        sums += (block if mass is None else block * mass[part]) @ block.T
    return sums
