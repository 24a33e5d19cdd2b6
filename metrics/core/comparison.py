"""Comparing models on the same rows: the difference in each metric, and which model is better."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import combinations
from typing import Any, Literal

import numpy as np

from .arrays import Floats, Ints, parallel_map, total
from .evaluation import ModelResult, plain, score_metrics
from .influence import InfluenceFunction, UnitInfluence, influence_by_unit
from .intervals import SamplingDistribution
from .objective import Costs
from .paired_tests import (
    Pair,
    PairedTest,
    cost_tests,
    count_disagreements,
    error_tests,
    influence_tests,
)
from .predictions import Model, Predictions, predicted
from .registry import BY_KEY, MAIN_METRIC, Metric, score_metrics_for
from .significance import LEVEL, Tolerance, Verdict, critical_value, holm, normal_p

Direction = Literal["better", "worse", "no-clear-difference"]

# As a share of what the two models get wrong on average: 1 - AUC, the error rate, the cost.
TOLERANCE = Tolerance(negligible=0.01, acceptable=0.05)
# The risk of a false verdict that the other metrics share, where the first shows no difference.
SPARE_RISK = 0.002
AT_THRESHOLD = ("error_rate", "cost")  # the differences that depend on a threshold


@dataclass(frozen=True)
class Difference:
    """The second model's value minus the first's."""

    difference: float
    low: float | None  # None where there are too few subjects
    high: float | None
    p: float
    p_adjusted: float = 1.0  # by Holm's method, over all the pairs
    level: float = 1 - LEVEL  # of the interval; higher where Holm's method asks more of this pair
    scale: float = 0.0  # what the models get wrong, by which a gap is told to matter

    def swapped(self) -> "Difference":
        low, high = (None if end is None else 0 - end for end in (self.high, self.low))
        return replace(self, difference=0 - self.difference, low=low, high=high)

    @property
    def sameness(self) -> Verdict:
        """The equivalence verdict: "bad" is a clear gap that matters, and "fine" rules one out."""
        if self.low is None or self.high is None:
            return "cannot-tell"
        gap, at_most = (
            x / (self.scale or 1e-300) for x in (self.difference, max(-self.low, self.high))
        )
        return TOLERANCE.judge(abs(gap), at_most, is_significant=self.p_adjusted < LEVEL)

    def verdict(self, key: str) -> Direction:
        """Whether the second model is clearly better or worse by the metric with this key."""
        if self.sameness != "bad":
            return "no-clear-difference"
        lower_is_better = key == "cost" or not BY_KEY[key].higher_is_better
        return "better" if (self.difference < 0) == lower_is_better else "worse"

    def to_dict(self) -> dict[str, float | None]:
        return {name: value for name, value in vars(self).items() if name != "scale"}


@dataclass(frozen=True)
class Comparison:
    """Model `b` against model `a`, by every metric that has a paired test."""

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
    def verdict(self) -> Direction | Literal["mixed"]:
        """Whether b is better than a, worse, or each by a different metric."""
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
        """The metrics that the verdict may rest on: not those at a threshold that nobody chose."""
        is_aside = not self.is_chosen and MAIN_METRIC in self.differences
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
    """Compare every pair of models. Errors and costs are counted at each model's own threshold."""
    models = predictions.models
    answers = [predicted(model, at) for model, at in zip(models, thresholds, strict=True)]
    disagreements = count_disagreements(predictions, answers)
    by_metric = {
        MAIN_METRIC: {},  # it comes first, wherever the models have it
        "error_rate": _corrected(predictions, error_tests(predictions, answers, disagreements)),
    } | predictions.remember("differences", None, lambda: _score_differences(predictions))
    if costs is not None and costs.are_given:
        by_metric["cost"] = _corrected(predictions, cost_tests(predictions, answers, costs))
    return [
        Comparison(
            models[a].name,
            models[b].name,
            {key: by_pair[a, b] for key, by_pair in by_metric.items() if (a, b) in by_pair},
            *disagreements[a, b],
            (thresholds[a], thresholds[b]),
        )
        for a, b in combinations(range(len(models)), 2)
    ]


def ranking_key(results: Sequence[ModelResult]) -> str:
    """The metric that orders the models: the main one if all have it, and else accuracy."""
    have_main = all(result.metrics[MAIN_METRIC].value is not None for result in results)
    return MAIN_METRIC if have_main else "accuracy"


def best_first(results: Sequence[ModelResult]) -> list[int]:
    """The indexes of the results, from the best to the worst by `ranking_key`."""
    key = ranking_key(results)
    return sorted(range(len(results)), key=lambda at: -(results[at].metrics[key].value or 0))


def between(comparisons: Sequence[Comparison], a: str, b: str) -> Comparison:
    """The comparison of these two models, turned so that it is of `b` against `a`."""
    pair = next(each for each in comparisons if {each.a, each.b} == {a, b})
    return pair if pair.a == a else pair.swapped()


def rows_only_right(predictions: Predictions, right: Ints, wrong: Ints) -> Ints:
    """The rows where the first of two models' answers is right and the second is wrong."""
    return np.flatnonzero((right == predictions.truth) & (wrong != predictions.truth))


def _score_differences(predictions: Predictions) -> dict[str, dict[Pair, Difference]]:
    """The differences in each score metric with a paired test, among the models that have it."""
    if sum(size > 1 for size in predictions.class_units) < 2:
        return {}
    compared = {
        metric: models
        for metric in score_metrics_for(len(predictions.classes))
        if len(models := _models_with(predictions, metric)) > 1
    }
    tests = _ranking_tests(predictions, compared) if predictions.is_binary else {}
    for metric, models in compared.items():
        if metric.paired_test and metric.key not in tests:
            tests[metric.key] = metric.paired_test(predictions, models)
    return {key: _corrected(predictions, by_pair) for key, by_pair in tests.items()}


def _ranking_tests(
    predictions: Predictions, compared: Mapping[Metric, Mapping[int, Model]]
) -> dict[str, dict[Pair, PairedTest]]:
    """The tests of those two-class metrics that have an influence function."""

    @cache  # placing the rows takes a sort, which serves every metric
    def influence_of(model: Model) -> Callable[[InfluenceFunction], Floats]:
        return influence_by_unit(predictions, model)

    def unit_influence(metric: Metric, model: Model) -> UnitInfluence:
        assert metric.influence is not None
        by_unit = influence_of(model)(metric.influence)
        if metric.distribution:
            return UnitInfluence(metric.distribution(predictions.ranked_sweep(model)), by_unit)
        value = score_metrics(predictions, model)[metric.key].value or 0
        variance = total(by_unit**2, predictions.sampling.repeats)
        return UnitInfluence(SamplingDistribution.normal(value, variance), by_unit)

    def tests(metric: Metric, models: Mapping[int, Model]) -> dict[Pair, PairedTest]:
        rows = len(predictions.truth)
        influences = parallel_map(partial(unit_influence, metric), models.values(), rows)
        return influence_tests(predictions, dict(zip(models, influences, strict=True)), metric.best)

    return {each.key: tests(each, models) for each, models in compared.items() if each.influence}


def _models_with(predictions: Predictions, metric: Metric) -> dict[int, Model]:
    """The models for which a score metric is defined, by index."""
    return {
        at: model
        for at, model in enumerate(predictions.models)
        if (estimate := score_metrics(predictions, model).get(metric.key))
        and estimate.value is not None
    }


def _corrected(
    predictions: Predictions, tests: Mapping[Pair, PairedTest]
) -> dict[Pair, Difference]:
    """One metric's tests after Holm's correction, each interval at the level set for its test."""
    if predictions.sampling.is_too_small:
        return {pair: Difference(test.value, None, None, 1.0) for pair, test in tests.items()}
    p_values = [normal_p(test.z, 1, test.freedom) for test in tests.values()]
    adjusted, differences = holm(p_values), {}
    rejected = sum(p < LEVEL for p in adjusted)
    for (pair, test), p, p_adjusted in zip(tests.items(), p_values, adjusted, strict=True):
        risk = LEVEL / (len(tests) - min(sum(other < p for other in p_values), rejected))
        low, high = test.bounds(critical_value(risk, test.freedom))
        differences[pair] = Difference(test.value, low, high, p, p_adjusted, 1 - risk, test.scale)
    return differences
