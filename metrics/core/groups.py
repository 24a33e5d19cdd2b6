"""Results for each group of rows, and whether a group really differs from the rest."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from .arrays import Amounts, Ints, map_chunks, parallel_map, tally_codes
from .confusion import NO_NEGATIVES
from .estimate import Estimate, proportion
from .evaluation import evaluate_model
from .group_worth import effective_sizes
from .predictions import Model, Predictions, predicted
from .results import ModelResult, plain
from .significance import LEVEL, fisher_mid_p, holm

Verdict = Literal["worse", "better", "mixed", "no-clear-difference", "too-few"]

MOST_CLASSES_IN_FULL = 100  # past this, the JSON lists only the cells that have cases
FEWEST_IN_GROUP = 20
FEWEST_TO_TEST = 5  # cases that could have gone wrong in this way
FEWEST_TO_CLEAR = 10  # and to say that there is no clear difference


@dataclass(frozen=True, eq=False)
class Grouping:
    column: str
    codes: Ints  # each row's index into `names`
    names: tuple[str, ...]
    is_trend: bool = False  # periods of time, in order

    def split(self, predictions: Predictions) -> list[Predictions]:
        def sorted_out(part: slice) -> list[Ints]:
            codes = self.codes[part]
            order = np.argsort(codes, kind="stable")
            starts = np.searchsorted(
                codes, np.arange(1, len(self.names), dtype=codes.dtype), sorter=order
            )
            order += part.start
            return np.split(order, starts)

        pieces = zip(*map_chunks(sorted_out, len(self.codes)), strict=True)
        return parallel_map(
            lambda rows: predictions.take(np.concatenate(rows)), pieces, len(self.codes)
        )


@dataclass(frozen=True)
class RateTest:
    """One kind of error in a group, against the same in all other rows."""

    column: str
    value: str
    rate: str  # "miss_rate", "false_positive_rate" or "error_rate"
    errors: float
    cases: float
    rest: float
    excess: float  # the share of all such errors that would go if the group did as the rest do
    p: float
    p_adjusted: float = 1.0

    @property
    def is_worse(self) -> bool:
        return self.errors / self.cases > self.rest

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True, eq=False)
class GroupResult:
    column: str
    value: str
    result: ModelResult
    tests: tuple[RateTest, ...]
    verdict: Verdict
    rows: int  # the cases tested, whatever they weigh

    def to_dict(self) -> dict[str, Any]:
        matrix = self.result.matrix
        is_large = matrix.classes > MOST_CLASSES_IN_FULL
        return {
            "column": self.column,
            "value": self.value,
            "rows": self.rows,
            **(
                {"confusion_cells": matrix.cells()}
                if is_large
                else {"confusion": plain(matrix.table())}
            ),
            "metrics": plain(self.result.metrics),
            "rates": plain(rates(self.result)),
            "tests": plain(self.tests),
            "verdict": self.verdict,
        } | ({} if self.result.auc_bound is None else {"auc_bound": self.result.auc_bound})


class Scan(NamedTuple):
    spots: list[RateTest]
    scanned: int  # columns
    skipped: list[str]  # those that make no groups


def rates(result: ModelResult) -> dict[str, Estimate]:
    """Two-class shares that describe a group, beyond the usual metrics."""
    if len(result.classes) != 2:
        return {}
    tn, fp, fn, tp = result.counts
    cases, worth = sum(result.counts), result.worth.of
    return {
        "positive_rate": proportion(tp + fn, cases, worth=worth("positive_rate")),
        "share_flagged": proportion(tp + fp, cases, worth=worth("flagged")),
        "false_positive_rate": proportion(fp, tn + fp, NO_NEGATIVES, worth("specificity")),
    }


class _Errors(NamedTuple):
    """One kind of error, in each group."""

    wrong: Amounts
    at_risk: Amounts
    size: Amounts  # `at_risk` as independent cases
    size_of_rest: Amounts


def group_results(
    whole: Predictions,
    grouping: Grouping,
    parts: Sequence[Predictions],
    model_index: int,
    threshold: float | None,
) -> list[GroupResult]:
    """`parts` is `grouping.split(whole)`. Every group is judged at the one threshold."""

    def evaluated(part: Predictions) -> ModelResult:
        return evaluate_model(part, part.models[model_index], threshold)

    def table(result: ModelResult) -> Amounts:
        if whole.is_binary:
            return result.confusion
        right = result.matrix.margins()[0].sum()
        return np.array([[right, result.matrix.total - right], [0, 0]])

    results = parallel_map(evaluated, parts, len(whole.truth))
    tables = [table(result) for result in results]
    errors = _errors(whole, whole.models[model_index], threshold, grouping, np.array(tables))
    tests = _corrected(_tests(grouping, errors, [part.cases for part in parts], is_two_sided=True))
    groups = []
    for index, (name, result) in enumerate(zip(grouping.names, results, strict=True)):
        own = tuple(test for test in tests if test.value == name)
        verdict = _verdict(own, min(each.size[index] for each in errors.values()))
        groups.append(GroupResult(grouping.column, name, result, own, verdict, parts[index].cases))
    return groups


def weak_spots(
    predictions: Predictions, model: Model, threshold: float | None, groupings: Iterable[Grouping]
) -> list[RateTest]:
    """Error rates that are clearly worse, corrected over the whole scan; the weightiest first."""
    cells, sampling, tests = _cells(predictions, model, threshold), predictions.sampling, []
    for grouping in groupings:
        groups = len(grouping.names)
        combined = grouping.codes.astype(np.intp) * 4 + cells
        tables = tally_codes(combined, sampling.mass, 4 * groups).reshape(-1, 2, 2)
        rows = tables.sum((1, 2))
        if sampling.weight is not None:
            rows = tally_codes(grouping.codes, sampling.count, groups)
        errors = _errors(predictions, model, threshold, grouping, tables)
        tests += _tests(grouping, errors, rows.tolist(), is_two_sided=False)
    found = [test for test in _corrected(tests) if test.p_adjusted < LEVEL]
    return sorted(found, key=lambda test: (-test.excess, test.p))


def _cells(predictions: Predictions, model: Model, threshold: float | None) -> Ints:
    """Each row's cell in a two-by-two table. With many classes its first row is right and wrong."""
    truth, answers = predictions.truth, predicted(model, threshold)
    return truth * 2 + answers if predictions.is_binary else (truth != answers).view(np.int8)


def _errors(
    predictions: Predictions,
    model: Model,
    threshold: float | None,
    grouping: Grouping,
    tables: Amounts,
) -> dict[str, _Errors]:
    kinds = (
        {"miss_rate": 1, "false_positive_rate": 0} if predictions.is_binary else {"error_rate": 0}
    )
    sampling, found = predictions.sampling, {}
    cells = None if sampling.is_plain else _cells(predictions, model, threshold)
    for rate, side in kinds.items():
        at_risk = tables[:, side].sum(1)
        sizes = at_risk, at_risk.sum() - at_risk
        if cells is not None:
            rows = cells // 2 == side
            codes, is_wrong = grouping.codes[rows], cells[rows] % 2 != side
            unseen = predictions.unseen_weights[side] if predictions.is_binary else 0
            sizes = effective_sizes(codes, len(tables), is_wrong, sampling.take(rows), unseen)
        found[rate] = _Errors(tables[:, side, 1 - side], at_risk, *sizes)
    return found


def _tests(
    grouping: Grouping, errors: dict[str, _Errors], rows: Sequence[int], *, is_two_sided: bool
) -> list[RateTest]:
    tests = []
    for rate, kind in errors.items():
        all_wrong, all_at_risk = kind.wrong.sum().item(), kind.at_risk.sum().item()
        for at, name in enumerate(grouping.names):
            wrong, at_risk, size, others = (each.item(at) for each in kind)
            size, others = round(size), round(others)
            if rows[at] < FEWEST_IN_GROUP or min(size, others) < FEWEST_TO_TEST:
                continue
            rest = (all_wrong - wrong) / (all_at_risk - at_risk)
            hits, both = round(wrong / at_risk * size), size + others
            all_hits = hits + round(rest * others)
            p = fisher_mid_p(hits, size, all_hits, both)
            if is_two_sided:
                p = 2 * min(p, fisher_mid_p(size - hits, size, both - all_hits, both))
            excess = (wrong - rest * at_risk) / (all_wrong or 1)
            tests.append(
                RateTest(grouping.column, name, rate, wrong, at_risk, rest, excess, min(p, 1.0))
            )
    return tests


def _corrected(tests: Sequence[RateTest]) -> list[RateTest]:
    adjusted = holm([test.p for test in tests])
    return [replace(test, p_adjusted=p) for test, p in zip(tests, adjusted, strict=True)]


def _verdict(tests: Sequence[RateTest], fewest_at_risk: float) -> Verdict:
    directions = {test.is_worse for test in tests if test.p_adjusted < LEVEL}
    if directions:
        return "mixed" if len(directions) == 2 else "worse" if True in directions else "better"
    return "no-clear-difference" if tests and fewest_at_risk >= FEWEST_TO_CLEAR else "too-few"
