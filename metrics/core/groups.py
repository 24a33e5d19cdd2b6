"""Results for each group of rows, and whether a group really differs from the rest."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

import numpy as np

from .arrays import Amounts, Floats, Ints, map_chunks, parallel_map, ratio, tally_codes
from .confusion import NO_NEGATIVES
from .effective_size import effective_sizes_of_groups
from .evaluation import ModelResult, evaluate_model, plain
from .intervals import Estimate, proportion
from .predictions import Model, Predictions, predicted
from .significance import LEVEL, Tolerance, fisher_mid_p, holm

# Against the rest: "no-clear-difference" is shown to be no worse, and "too-few" is cannot tell.
GroupVerdict = Literal["worse", "better", "mixed", "no-clear-difference", "too-few"]

MOST_CLASSES_IN_FULL = 100  # past this, the JSON lists only the cells that have cases
MOST_EVALUATED = 1_000  # groups with results of their own. All are tested
MOST_DRAWN_FROM = 1e8  # cases. More would slow the exact test, and tell it nothing
FEWEST_IN_GROUP = 20
FEWEST_TO_TEST = 5  # cases that could have gone wrong in this way

# On the log odds ratio of an error in the group to one elsewhere.
TOLERANCE = Tolerance(negligible=math.log(1.25), acceptable=math.log(2))
ACCEPTABLE_GAP = 0.02  # a rare error is fine if its rate is shown to be less than this higher
Z_RULED_OUT = 1.645
_NO_FINDING = "no-clear-difference", "too-few"


@dataclass(frozen=True, eq=False)
class Grouping:
    """The rows, divided into named groups by one column."""

    column: str
    codes: Ints  # each row's index into `names`
    names: tuple[str, ...]
    is_trend: bool = False  # periods of time, in order
    pooled: tuple[str, int] | None = None  # the group that holds the rare values, and their number

    def values_in(self, name: str) -> int:
        """How many of the column's values a group stands for."""
        return self.pooled[1] if self.pooled and self.pooled[0] == name else 1

    def keeping(self, kept: Sequence[int]) -> "Grouping":
        """This grouping, with all but the `kept` groups pooled into one."""
        kept = sorted(at for at in kept if self.values_in(self.names[at]) == 1)
        lookup = np.full(len(self.names), len(kept), np.int16)
        lookup[kept] = np.arange(len(kept))
        others = sum(map(self.values_in, self.names)) - len(kept)
        names = *(self.names[at] for at in kept), others_name(others)
        return Grouping(self.column, lookup[self.codes], names, pooled=(names[-1], others))

    def split(self, predictions: Predictions) -> list[Predictions]:
        """The rows of each group, in the order of `names`."""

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


def others_name(values: int) -> str:
    """The name of the group that pools so many rare values."""
    return f"({values:,} others)"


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
    verdict: GroupVerdict = "too-few"

    @property
    def is_worse(self) -> bool:
        return self.errors / self.cases > self.rest

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


@dataclass(frozen=True, eq=False)
class GroupResult:
    """One group's results, with the tests of its error rates against the other rows."""

    column: str
    value: str
    result: ModelResult
    tests: tuple[RateTest, ...]
    verdict: GroupVerdict
    rows: int  # the cases tested, whatever they weigh
    values: int = 1  # more where it pools the column's rare values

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
    """The weak spots that a scan of several columns found, and how much it covered."""

    spots: list[RateTest]
    scanned: int  # columns
    skipped: list[str]  # those that make no groups
    groups: int
    unsure: int  # the groups that are neither shown to be worse nor shown not to be


def rates(result: ModelResult) -> dict[str, Estimate]:
    """Two-class shares that describe a group, beyond the usual metrics."""
    if len(result.classes) != 2:
        return {}
    tn, fp, fn, tp = result.counts
    cases, size_ratio = sum(result.counts), result.size_ratio.of
    return {
        "positive_rate": proportion(tp + fn, cases, size_ratio=size_ratio("positive_rate")),
        "share_flagged": proportion(tp + fp, cases, size_ratio=size_ratio("flagged")),
        "false_positive_rate": proportion(fp, tn + fp, NO_NEGATIVES, size_ratio("specificity")),
    }


def group_results(
    whole: Predictions,
    grouping: Grouping,
    split: Callable[[Grouping], Sequence[Predictions]],
    model_index: int,
    threshold: float | None,
) -> list[GroupResult]:
    """Evaluate and test every group at the one threshold. `split` gives each group's rows."""
    (column,) = _test_columns(
        whole, whole.models[model_index], threshold, [grouping], is_two_sided=True
    )
    if len(grouping.names) > MOST_EVALUATED:
        is_quiet = np.array([column.verdicts[name] in _NO_FINDING for name in grouping.names])
        grouping = grouping.keeping(np.lexsort((-column.rows, is_quiet))[:MOST_EVALUATED].tolist())

    def evaluated(job: tuple[str, Predictions]) -> GroupResult:
        name, part = job
        result = evaluate_model(part, part.models[model_index], threshold)
        tests, verdict = tuple(column.tests[name]), column.verdicts.get(name, "too-few")
        values = grouping.values_in(name)
        return GroupResult(grouping.column, name, result, tests, verdict, part.cases, values)

    jobs = zip(grouping.names, split(grouping), strict=True)
    return parallel_map(evaluated, jobs, len(whole.truth) // len(grouping.names) * 10)


def scan_groups(
    predictions: Predictions,
    model: Model,
    threshold: float | None,
    groupings: Sequence[Grouping],
    skipped: Iterable[str] = (),
) -> Scan:
    """Find the clearly worse error rates, corrected over the scan; the weightiest first."""
    columns = _test_columns(predictions, model, threshold, groupings, is_two_sided=False)
    tests = (test for column in columns for of_group in column.tests.values() for test in of_group)
    spots = sorted((t for t in tests if t.verdict == "worse"), key=lambda t: (-t.excess, t.p))
    sizes = [
        (grouping.values_in(name), verdict)
        for grouping, column in zip(groupings, columns, strict=True)
        for name, verdict in column.verdicts.items()
    ]
    unsure = sum(values for values, verdict in sizes if verdict == "too-few")
    return Scan(spots, len(groupings), list(skipped), sum(values for values, _ in sizes), unsure)


class _ColumnTests(NamedTuple):
    """The tests and verdicts of one column's groups, by name."""

    tests: dict[str, list[RateTest]]
    verdicts: dict[str, GroupVerdict]
    rows: Amounts  # in the order of the groups


def _test_columns(
    predictions: Predictions,
    model: Model,
    threshold: float | None,
    groupings: Sequence[Grouping],
    *,
    is_two_sided: bool,
) -> list[_ColumnTests]:
    """Test each group of each column against the rest, with one Holm correction for them all."""
    cells, sampling = _cells(predictions, model, threshold), predictions.sampling
    rows, gaps = [], []
    for grouping in groupings:
        groups = len(grouping.names)
        combined = grouping.codes.astype(np.intp) * 4 + cells
        tables = tally_codes(combined, sampling.mass, 4 * groups).reshape(-1, 2, 2)
        is_weighted = sampling.weight is not None
        rows.append(
            tally_codes(grouping.codes, sampling.count, groups)
            if is_weighted
            else tables.sum((1, 2))
        )
        errors = _errors(predictions, cells, grouping, tables).items()
        gaps.append(
            [g for each in errors for g in _rate_gaps(grouping, *each, rows[-1], is_two_sided)]
        )
    adjusted, columns = iter(holm([gap.test.p for of_column in gaps for gap in of_column])), []
    for grouping, of_column, sizes in zip(groupings, gaps, rows, strict=True):
        tests = defaultdict[str, list[RateTest]](list)
        for gap in of_column:
            tests[gap.test.value].append(gap.judged(next(adjusted)))
        kinds = 2 if predictions.is_binary else 1
        verdicts = {
            name: _verdict(tests[name], kinds, is_pooled=grouping.values_in(name) > 1)
            for name in grouping.names
        }
        columns.append(_ColumnTests(tests, verdicts, sizes))
    return columns


def _cells(predictions: Predictions, model: Model, threshold: float | None) -> Ints:
    """Each row's cell in a two-by-two table. With many classes its first row is right and wrong."""
    truth, answers = predictions.truth, predicted(model, threshold)
    return truth * 2 + answers if predictions.is_binary else (truth != answers).view(np.int8)


class _Errors(NamedTuple):
    """One kind of error, in each group."""

    wrong: Amounts
    at_risk: Amounts
    size: Amounts  # `at_risk` as independent cases
    size_of_rest: Amounts


def _errors(
    predictions: Predictions, cells: Ints, grouping: Grouping, tables: Amounts
) -> dict[str, _Errors]:
    """Each kind of error by group, with the effective sample sizes."""
    kinds = (
        {"miss_rate": 1, "false_positive_rate": 0} if predictions.is_binary else {"error_rate": 0}
    )
    sampling, errors = predictions.sampling, {}
    for rate, side in kinds.items():
        at_risk = tables[:, side].sum(1)
        sizes = at_risk, at_risk.sum() - at_risk
        if not sampling.is_plain:
            rows = cells // 2 == side
            codes, is_wrong = grouping.codes[rows], cells[rows] % 2 != side
            unseen = predictions.unseen_weights[side] if predictions.is_binary else 0
            sizes = effective_sizes_of_groups(
                codes, len(tables), is_wrong, sampling.take(rows), unseen
            )
        errors[rate] = _Errors(tables[:, side, 1 - side], at_risk, *sizes)
    return errors


class _RateGap(NamedTuple):
    """A test before its correction, with the log odds ratio that it is judged on."""

    test: RateTest
    log_odds_ratio: float
    at_most: float

    def judged(self, p_adjusted: float) -> RateTest:
        worse, better = (
            TOLERANCE.judge(
                sign * self.log_odds_ratio, self.at_most, is_significant=p_adjusted < LEVEL
            )
            for sign in (1, -1)
        )
        verdicts: dict[str, GroupVerdict] = {"bad": "worse", "fine": "no-clear-difference"}
        verdict = "better" if better == "bad" else verdicts.get(worse, "too-few")
        return replace(self.test, p_adjusted=p_adjusted, verdict=verdict)


def _rate_gaps(
    grouping: Grouping, rate: str, errors: _Errors, rows: Amounts, is_two_sided: bool
) -> list[_RateGap]:
    """Test each large enough group against the rest: Fisher's mid-p, on effective sizes."""
    sizes = (
        np.stack([errors.size, errors.size_of_rest])
        .clip(max=MOST_DRAWN_FROM)
        .round()
        .astype(np.int64)
    )
    tested = np.flatnonzero((rows >= FEWEST_IN_GROUP) & (sizes.min(0) >= FEWEST_TO_TEST))
    all_wrong, wrong, at_risk = errors.wrong.sum(), errors.wrong[tested], errors.at_risk[tested]
    rest, sizes = (all_wrong - wrong) / (errors.at_risk.sum() - at_risk), sizes[:, tested]
    hits = (np.stack([wrong / at_risk, rest]) * sizes).round().astype(np.int64)
    # The two tails sum to 1, so only the smaller is computed.
    counted = np.where(is_two_sided & (wrong / at_risk < rest), sizes - hits, hits)
    p = fisher_mid_p(counted[0], sizes[0], counted.sum(0), sizes.sum(0))
    p = 2 * np.minimum(p, 1 - p) if is_two_sided else p
    excess = (wrong - rest * at_risk) / (all_wrong or 1)
    columns = (each.tolist() for each in (wrong, at_risk, rest, excess, p.clip(max=1)))
    tests = [
        RateTest(grouping.column, grouping.names[at], rate, *figures)
        for at, *figures in zip(tested.tolist(), *columns, strict=True)
    ]
    return list(map(_RateGap, tests, *_log_odds_ratios(hits, sizes).tolist()))


def _log_odds_ratios(hits: Ints, sizes: Ints) -> Floats:
    """The log odds ratio of the first row to the second (Haldane's), and its upper bound."""
    cells = np.stack([hits, sizes - hits]) + 0.5
    group, rest = np.log(cells[0] / cells[1])
    at_most = group - rest + Z_RULED_OUT * np.sqrt((1 / cells).sum((0, 1)))
    share = (hits + 1) / (sizes + 2)
    gap = share[0] - share[1] + Z_RULED_OUT * np.sqrt(ratio(share * (1 - share), sizes).sum(0))
    return np.stack([group - rest, np.where(gap < ACCEPTABLE_GAP, 0, at_most)])


def _verdict(tests: Sequence[RateTest], kinds: int, *, is_pooled: bool) -> GroupVerdict:
    """A group's verdict from its tests. Pooled values may hide a weak one, so are never cleared."""
    verdicts = {test.verdict for test in tests}
    if clear := verdicts - {*_NO_FINDING}:
        return "mixed" if len(clear) == 2 else clear.pop()
    is_cleared = len(tests) == kinds and "too-few" not in verdicts and not is_pooled
    return "no-clear-difference" if is_cleared else "too-few"
