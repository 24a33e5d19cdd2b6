"""Groups side by side: the verdict, each rate against the overall one, and weak spots."""

from collections.abc import Sequence
from dataclasses import replace

from ..analysis.analysis import Analysis
from ..core.evaluation import ModelResult
from ..core.groups import FEWEST_IN_GROUP, GroupResult, RateTest, Scan
from ..core.messages import counted
from .blocks import (
    Answer,
    Block,
    Cell,
    Fact,
    Facts,
    Fold,
    Row,
    Table,
    count_cell,
    estimate_cell,
    number_cell,
)
from .figures import intervals_figure
from .numbers import format_of, p_value, percent, rough_percent, threshold_text
from .tables import VERDICTS, metrics_and_rates
from .words import Wording, joined, named

_TWO_CLASSES = {
    "recall": "Recall",
    "false_positive_rate": "False-positive rate",
    "precision": "Precision",
    "positive_rate": "Positive rate",
    "share_flagged": "Share flagged",
    "roc_auc": "AUC",
}
_MANY_CLASSES = {"accuracy": "Accuracy", "balanced_accuracy": "Balanced accuracy", "roc_auc": "AUC"}
_ERRORS = {
    "miss_rate": "misses {} of {positives}",
    "false_positive_rate": "wrongly flags {} of the other {cases}",
    "error_rate": "is wrong in {} of {cases}",
}
_FAULTS = {
    "miss_rate": ("misses more", "misses fewer"),
    "false_positive_rate": ("raises more false alarms", "raises fewer false alarms"),
    "error_rate": ("makes more mistakes", "makes fewer mistakes"),
}
_NOUNS = {"miss_rate": "misses", "false_positive_rate": "false alarms", "error_rate": "mistakes"}
_CLEARED = "The test rules out twice the odds of a mistake, or 2 points more, in any of them."
_HIDDEN = "They lack a truth or a prediction, and may be all or most of a group."
MOST_NAMED = 30
MOST_DRAWN = 50


def verdict(
    groups: Sequence[GroupResult], analysis: Analysis, support: Sequence[Block] = ()
) -> Answer:
    """Whether the model works equally well across the groups of one column."""
    at = groups[0].result.threshold
    where = "" if at is None else f", at a threshold of {threshold_text(at)}"
    question = f"Does it work equally well across {named(groups[0].column)}{where}?"
    tests = [test for group in groups for test in group.tests]
    worse, better = ([t for t in tests if t.verdict == each] for each in ("worse", "better"))
    if worse or better:
        answer = _clear_gaps(worse or better, Wording.of(analysis))
    elif len(groups) == 1:
        text = "Every row is in the same group, so there is nothing to compare."
        return Answer(text, question=question)
    else:
        answer = _no_clear_gap(groups, analysis)
    return replace(answer, blocks=support, question=question)


def verdict_and_table(
    groups: Sequence[GroupResult], analysis: Analysis, most: int | None = None
) -> list[Block]:
    return [verdict(groups, analysis), table(groups, analysis.overall(groups[0].column), most)]


def table(groups: Sequence[GroupResult], overall: ModelResult, most: int | None = None) -> Table:
    measures, every = _measures(overall), len(groups)
    groups = weakest_first(groups)[:most]

    def cells(result: ModelResult) -> list[Cell]:
        estimates = metrics_and_rates(result)
        return [
            count_cell(result.matrix.total),
            *(estimate_cell(estimates[key], format_of(key)) for key in measures),
        ]

    rows = [[Cell(group.value), VERDICTS[group.verdict], *cells(group.result)] for group in groups]
    where = "" if overall.threshold is None else f", at {threshold_text(overall.threshold)}"
    return Table(
        f"By {named(groups[0].column)}{where}",
        ["Group", "Against the rest", "Cases", *measures.values()],
        rows,
        _folded_caption(len(groups), every),
        action="group",
        events=[group.value for group in groups],
        sortable=True,
        footer=[[Cell("All rows", tone="plain"), Cell(""), *cells(overall)]],
    )


def figures(groups: Sequence[GroupResult], overall: ModelResult, *, is_trend: bool) -> list[Block]:
    every = len(groups)
    if every > MOST_DRAWN and not is_trend:
        groups = weakest_first(groups)[: MOST_DRAWN // 2]
    drawn = [
        intervals_figure(
            name,
            [group.value for group in groups],
            [metrics_and_rates(group.result)[key] for group in groups],
            format_of(key),
            reference=("All rows", metrics_and_rates(overall)[key].value),
            stands_out=[*map(_is_weak, groups)],
            is_trend=is_trend,
        )
        for key, name in _measures(overall).items()
        if metrics_and_rates(overall)[key].value is not None
    ]
    more = (
        [Fold("More rates, drawn against the overall value", [Row(drawn[3:])])] if drawn[3:] else []
    )
    caption = _folded_caption(len(groups), every)
    return [Row([replace(each, caption=caption) for each in drawn[:3]]), *more]


def largest_gaps(groups: Sequence[GroupResult], overall: ModelResult) -> list[Facts]:
    """Each rate's extremes, among the groups where it is known to 50 points. Others are noise."""
    gaps, differing = [], {g.value for g in groups if g.verdict in ("worse", "better", "mixed")}
    for key, name in list(_measures(overall).items())[:3]:
        estimates = {group.value: metrics_and_rates(group.result)[key] for group in groups}
        known = sorted(
            (each.value, each.low, each.high, group)
            for group, each in estimates.items()
            if each.value is not None and each.low is not None and each.high is not None
            if each.high - each.low <= 0.5
        )
        if len(known) > 1 and known[0][0] < known[-1][0]:
            (low, _, top_of_low, worst), (high, foot_of_high, _, best) = known[0], known[-1]
            is_clear = top_of_low < foot_of_high and differing & {worst, best}
            chance = "" if is_clear else "; could be chance"
            show, which = format_of(key), f"{named(worst)} and {named(best)}{chance}"
            gaps.append(Fact(f"{name}: largest gap", f"{show(low)} vs {show(high)}", which))
    return [Facts(gaps)] if gaps else []


def weak_spots(scan: Scan, analysis: Analysis) -> list[Block]:
    wording = Wording.of(analysis)
    spots, scanned, skipped, groups, unsure = scan
    details = [f"{counted(scanned, 'column')} scanned, allowing for how many groups were tried."]
    if skipped:
        names = joined([named(name) for name in skipped], MOST_NAMED)
        details.append(
            f"Not scanned: {names}. Ids and free text make no groups; for any other, "
            "group by it to see why."
        )
    if not scanned:
        return [Answer("There is no column to scan.", details[1:], question="Weak spots")]
    if not spots:
        where = "In the columns scanned, no" if skipped else "No"
        text = f"{where} group does much worse than the rest."
        if gap := _untold(unsure, groups, wording.case[1]) if unsure else _unjudged(analysis):
            text = f"{where} group is clearly worse, but {gap}."
        return [Answer(text, details, question="Weak spots")]
    first = spots[0]
    text = (
        f"The weakest spot is where {first.column} is {named(first.value)}: it "
        f"{_FAULTS[first.rate][0]}."
    )
    return [Answer(text, details, [spot_table(spots, wording)], "Weak spots")]


def spot_table(spots: Sequence[RateTest], wording: Wording) -> Table:
    rows = [
        [
            Cell(f"{test.column}: {test.value}"),
            Cell(f"It {_finding(test, wording)}"),
            Cell(rough_percent(test.excess), f"of all {_NOUNS[test.rate]}", test.excess),
            number_cell(test.p_adjusted, p_value),
        ]
        for test in spots
    ]
    return Table(
        "What matters most comes first",
        ["Group", "What goes wrong", "Mending it would remove", "p, corrected"],
        rows,
        action="spot",
        events=[[test.column, test.value] for test in spots],
    )


def weakest_first(groups: Sequence[GroupResult]) -> list[GroupResult]:
    """The weak groups, then the largest. If all can be drawn, they keep their own order."""
    if len(groups) <= MOST_DRAWN:
        return list(groups)
    return sorted(groups, key=lambda group: (not _is_weak(group), -group.rows))


def _clear_gaps(tests: Sequence[RateTest], wording: Wording) -> Answer:
    """The verdict where groups differ. The tests are all for the worse, or all for the better."""
    tests = sorted(tests, key=lambda test: -abs(test.excess))
    faults = [
        f"{_FAULTS[rate][not tests[0].is_worse]} for "
        + joined([named(test.value) for test in tests if test.rate == rate], 3)
        for rate in dict.fromkeys(test.rate for test in tests)
    ]
    details = [f"For {named(test.value)} it {_finding(test, wording)}." for test in tests[:3]]
    return Answer(f"No: it {', and '.join(faults)}.", details)


def _no_clear_gap(groups: Sequence[GroupResult], analysis: Analysis) -> Answer:
    """The verdict where none clearly differs: yes, unless groups are small or rows are missing."""
    unsure, every = [g for g in groups if g.verdict == "too-few"], sum(g.values for g in groups)
    if not unsure and (unjudged := _unjudged(analysis)):
        return Answer(f"No group is clearly worse, but {unjudged}.", [_HIDDEN])
    if not unsure:
        return Answer(f"Yes: none of the {every:,} groups does much worse.", [_CLEARED])
    untold, cases = sum(group.values for group in unsure), Wording.of(analysis).case[1]
    if untold == every:
        text = f"Cannot tell: no group is clearly worse, but each has too few {cases} to be sure."
        return Answer(text)
    names = joined([named(group.value) for group in unsure], 8)
    return Answer(
        f"No group is clearly worse, but {_untold(untold, every, cases)}.",
        [f"Cannot tell for {names}. Elsewhere, a gap that matters is ruled out."],
    )


def _unjudged(analysis: Analysis) -> str:
    """A clause on the rows that were left out, if they are enough to hide a weak group."""
    judged, left_out, *_ = analysis.dataset.extent
    is_many = left_out >= max(FEWEST_IN_GROUP, judged / 100)
    return f"{counted(left_out, 'row')} could not be judged" * is_many


def _untold(groups: int, every: int, cases: str) -> str:
    return f"{groups:,} of the {every:,} {'has' if groups == 1 else 'have'} too few {cases} to tell"


def _is_weak(group: GroupResult) -> bool:
    return group.verdict in ("worse", "mixed")


def _folded_caption(shown: int, every: int) -> str:
    return f"{shown} of {every:,} groups: any that are worse, and the largest." * (shown < every)


def _measures(overall: ModelResult) -> dict[str, str]:
    names = _TWO_CLASSES if len(overall.classes) == 2 else _MANY_CLASSES
    return {
        key: name
        for key, name in names.items()
        if key != "roc_auc" or overall.metrics[key].value is not None
    }


def _finding(test: RateTest, wording: Wording) -> str:
    error = _ERRORS[test.rate].format(
        percent(test.errors / test.cases), positives=wording.positives[1], cases=wording.case[1]
    )
    return f"{error}, against {percent(test.rest)} elsewhere"
