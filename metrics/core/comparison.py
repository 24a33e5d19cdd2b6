"""Paired tests between models on the same rows."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations
from typing import Any, Literal

import numpy as np

from . import influence, paired_tests
from .arrays import Amounts, Floats, Ints, chunks, map_chunks, parallel_map, total
from .evaluation import ModelResult, binary_ranking, many_class_ranking, plain, score_metrics
from .influence import PARTS
from .intervals import Z95, SamplingDistribution, z95
from .losses import log_losses, surprising_log_loss, unseen_loss
from .objective import Costs, regrets
from .paired_tests import Difference as Difference
from .paired_tests import Direction, PairedTest
from .predictions import Model, Predictions, predicted
from .sampling import take, with_unseen

Pair = tuple[int, int]
Verdict = Direction | Literal["mixed"]

# The risk of a false verdict that the other metrics share, where the first shows no difference.
SPARE_RISK = 0.002
AT_THRESHOLD = ("error_rate", "cost")
SURPRISES_SEEN_IN_PAIRS = 2  # fewer than for one model: two tend to be surprised by the same case


@dataclass(frozen=True)
class Comparison:
    a: str
    b: str
    differences: dict[str, Difference]  # by metric, the main one first
    only_a_right: float
    only_b_right: float
    thresholds: tuple[float | None, float | None]  # of a and b, where errors and costs are counted
    is_chosen: bool = True  # whether anyone chose those thresholds. If not, they decide nothing

    @property
    def better_at(self) -> list[str]:
        """The metrics by which b is clearly better than a, each taken alone."""
        return self._pointing("better")

    @property
    def worse_at(self) -> list[str]:
        return self._pointing("worse")

    @property
    def judged_by(self) -> str:
        """The main metric or, if it shows no difference, another that is far beyond luck."""
        main, *others = self._deciding
        if main in self.better_at + self.worse_at:
            return main
        clear = [key for key in others if key in self.better_at + self.worse_at]
        p_values = {key: self.differences[key].p_adjusted * len(others) for key in clear}
        return next((key for key, p in p_values.items() if p < SPARE_RISK), main)

    @property
    def verdict(self) -> Verdict:
        """Of b against a."""
        if self.better_at and self.worse_at:
            return "mixed"
        return self.differences[self.judged_by].verdict(self.judged_by)

    @property
    def is_equivalent(self) -> bool:
        """Whether the main metric is shown to differ too little to matter, and no other differs."""
        is_quiet = not (self.better_at or self.worse_at)
        return is_quiet and self.differences[self.judged_by].sameness == "fine"

    @property
    def _deciding(self) -> list[str]:
        is_aside = not self.is_chosen and "roc_auc" in self.differences
        return [key for key in self.differences if not (is_aside and key in AT_THRESHOLD)]

    def _pointing(self, way: Direction) -> list[str]:
        return [key for key in self._deciding if self.differences[key].verdict(key) == way]

    def swapped(self) -> "Comparison":
        return Comparison(
            self.b,
            self.a,
            {key: each.swapped() for key, each in self.differences.items()},
            self.only_b_right,
            self.only_a_right,
            self.thresholds[::-1],
            self.is_chosen,
        )

    def to_dict(self) -> dict[str, Any]:
        cases = {"only_a_right": self.only_a_right, "only_b_right": self.only_b_right}
        return {
            "a": self.a,
            "b": self.b,
            "verdict": self.verdict,
            "equivalent": self.is_equivalent,
            "better_at": self.better_at,
            "worse_at": self.worse_at,
            **plain(self.differences),
            **cases,
            "thresholds": list(self.thresholds),
        }


def compare(
    predictions: Predictions, thresholds: Sequence[float | None], costs: Costs | None = None
) -> list[Comparison]:
    """Every pair of models. Errors and costs are counted at each model's own threshold."""
    models = predictions.models
    answers = [predicted(model, at) for model, at in zip(models, thresholds, strict=True)]
    disagreements = _disagreements(predictions, answers)
    scored = score_differences(predictions)
    tests = {
        "roc_auc": scored.get("roc_auc", {}),
        "error_rate": _error_differences(predictions, answers, disagreements),
    } | scored
    if costs is not None and costs.are_given:
        tests["cost"] = _cost_differences(predictions, answers, costs)
    return [
        Comparison(
            models[a].name,
            models[b].name,
            {key: found[a, b] for key, found in tests.items() if (a, b) in found},
            *disagreements[a, b],
            (thresholds[a], thresholds[b]),
        )
        for a, b in combinations(range(len(models)), 2)
    ]


def score_differences(predictions: Predictions) -> dict[str, dict[Pair, Difference]]:
    """By each metric that needs no threshold, among the models that have it."""

    def having(key: str) -> dict[int, Model]:
        models = {
            at: model
            for at, model in enumerate(predictions.models)
            if score_metrics(predictions, model).overall[key].value is not None
        }
        return models if len(models) > 1 else {}

    def compute() -> dict[str, dict[Pair, Difference]]:
        if sum(size > 1 for size in predictions.class_units) < 2:
            return {}
        found = _ranking_differences(predictions, models) if (models := having("roc_auc")) else {}
        return found | {"log_loss": _log_loss_differences(predictions, having("log_loss"))}

    return predictions.remember("differences", None, compute)


def ranking_key(results: Sequence[ModelResult]) -> str:
    has_aucs = all(result.metrics["roc_auc"].value is not None for result in results)
    return "roc_auc" if has_aucs else "accuracy"


def best_first(results: Sequence[ModelResult]) -> list[int]:
    key = ranking_key(results)
    return sorted(range(len(results)), key=lambda at: -(results[at].metrics[key].value or 0))


def between(comparisons: Sequence[Comparison], a: str, b: str) -> Comparison:
    found = next(each for each in comparisons if {each.a, each.b} == {a, b})
    return found if found.a == a else found.swapped()


def rows_only_right(predictions: Predictions, right: Ints, wrong: Ints) -> Ints:
    """Where the first of two models' answers is right and the second is wrong."""
    return np.flatnonzero((right == predictions.truth) & (wrong != predictions.truth))


def _ranking_differences(
    predictions: Predictions, models: dict[int, Model]
) -> dict[str, dict[Pair, Difference]]:
    if not predictions.is_binary:
        found = [many_class_ranking(predictions, model) for model in models.values()]
        aucs = [
            (each.auc, each.auc_influence)
            for each in found
            if each.auc and each.auc_influence is not None
        ]
        return {"roc_auc": _between_rankings(predictions, list(models), aucs)}
    rows = len(predictions.truth)
    parts = parallel_map(partial(influence.of_ranking, predictions), models.values(), rows)

    def spread_and_parts(
        key: str, job: tuple[Model, Callable[[str], Floats]]
    ) -> tuple[SamplingDistribution, Floats]:
        model, parts_of = job
        spreads = binary_ranking(predictions, model).spreads
        assert spreads is not None
        return spreads[key], parts_of(key)

    jobs = list(zip(models.values(), parts, strict=True))
    return {
        key: _between_rankings(
            predictions, list(models), parallel_map(partial(spread_and_parts, key), jobs, rows)
        )
        for key in PARTS
    }


def _between_rankings(
    predictions: Predictions, models: list[int], each: Sequence[tuple[SamplingDistribution, Floats]]
) -> dict[Pair, Difference]:
    products = _products([parts for _, parts in each], predictions.sampling.repeats)
    gaps = {}
    for (i, a), (j, b) in combinations(enumerate(models), 2):
        first, second = each[i][0], each[j][0]
        gap = paired_tests.of_distributions(first, second, products[np.ix_([i, j], [i, j])])
        is_rough = predictions.is_binary and not (first.is_normal and second.is_normal)
        scale = 1 - (first.value + second.value) / 2
        gaps[a, b] = gap._replace(scale=scale, freedom=_freedom(predictions, is_rough))
    return _tested(predictions, gaps)


def _log_loss_differences(
    predictions: Predictions, models: dict[int, Model]
) -> dict[Pair, Difference]:
    def of_rows(scores: Floats | None) -> Floats:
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

    losses = {at: of_rows(model.scores) for at, model in models.items()}
    sampling, gaps = predictions.sampling, {}
    sums = {at: total(each, sampling.mass) for at, each in losses.items()}
    surprise = surprising_log_loss(predictions.class_sizes)
    for a, b in combinations(losses, 2):
        mean = (sums[a] + sums[b]) / predictions.total / 2
        unseen = unseen_loss(mean, _units(predictions), surprise, SURPRISES_SEEN_IN_PAIRS)
        gap = paired_tests.of_losses(losses[b] - losses[a], sampling, unseen)
        gaps[a, b] = gap._replace(scale=mean, freedom=_freedom(predictions))
    return _tested(predictions, gaps)


def _cost_differences(
    predictions: Predictions, answers: list[Ints], costs: Costs
) -> dict[Pair, Difference]:
    sampling, is_positive = predictions.sampling, predictions.is_positive
    extra = costs.of_flagging(is_positive)
    # Few positives are in dispute, so the size of the next is told by all of them.
    weight = 1 if sampling.weight is None else sampling.weight[is_positive]
    stakes = extra[is_positive] * np.maximum(weight, predictions.unseen_weights[1])
    count = take(sampling.count, is_positive)
    one_more = math.sqrt(np.average(stakes**2, weights=count)) if len(stakes) else 0
    avoidable = [total(regrets(extra, each), sampling.mass) for each in answers]
    extra, gaps = extra * predictions.total, {}
    for a, b in combinations(range(len(answers)), 2):
        gap = paired_tests.of_losses(extra * (answers[b] - answers[a]), sampling, one_more)
        gaps[a, b] = gap._replace(
            scale=(avoidable[a] + avoidable[b]) / 2, freedom=_freedom(predictions)
        )
    return _tested(predictions, gaps)


def _error_differences(
    predictions: Predictions, answers: list[Ints], disagreements: dict[Pair, tuple[float, float]]
) -> dict[Pair, Difference]:
    gaps, cases = {}, predictions.total
    wrong = [total(each != predictions.truth, predictions.sampling.mass) for each in answers]
    for (a, b), (only_a, only_b) in disagreements.items():
        size_ratio = _size_ratio_in_dispute(predictions, answers[a], answers[b])
        gap = paired_tests.of_errors(only_a * size_ratio, only_b * size_ratio, cases * size_ratio)
        gaps[a, b] = gap._replace(scale=(wrong[a] + wrong[b]) / 2 / cases)
    return _tested(predictions, gaps)


def _size_ratio_in_dispute(predictions: Predictions, first: Ints, second: Ints) -> float:
    """The independent cases that one is worth, for the difference in errors."""
    sampling, truth = predictions.sampling, predictions.truth
    if sampling.is_plain:
        return 1
    changes = 1.0 * (first == truth) - (second == truth)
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
    """Of Student's t, where a variance rests on subjects or is only roughly known."""
    if predictions.sampling.subject is None and not is_rough:
        return None
    units = min([_units(predictions), *(predictions.class_units if predictions.is_binary else [])])
    return units * predictions.sampling.evenness - 1


def _tested(predictions: Predictions, gaps: dict[Pair, PairedTest]) -> dict[Pair, Difference]:
    if predictions.sampling.is_too_small:
        return {pair: Difference(gap.value, None, None, 1.0) for pair, gap in gaps.items()}
    return paired_tests.corrected(gaps)


def _products(columns: Sequence[np.ndarray], mass: Amounts | None) -> Floats:
    """The sum of products of every two columns, each row as often as `mass` says."""
    sums = np.zeros((len(columns), len(columns)))
    for part in chunks(len(columns[0])):
        block = np.array([column[part] for column in columns], np.float64)
        sums += (block if mass is None else block * mass[part]) @ block.T
    return sums


def _disagreements(
    predictions: Predictions, answers: list[Ints]
) -> dict[Pair, tuple[float, float]]:
    both = _products([each == predictions.truth for each in answers], predictions.sampling.mass)
    cases = type(predictions.total)
    return {
        (a, b): (cases(both[a, a] - both[a, b]), cases(both[b, b] - both[a, b]))
        for a, b in combinations(range(len(answers)), 2)
    }
