"""New predictions against a saved analysis: the verdict in a sentence or two, and a short table."""

from collections.abc import Sequence

from ..analysis import AnyAnalysis
from ..core.check import COMPLETENESS, Check, CheckResult, Doubt
from ..core.messages import InputError, counted
from ..core.option_names import OptionStyle, as_control, option, worded
from ..core.reference import FEWEST
from ..core.registry import BY_KEY
from ..saved.check import check_of
from .blocks import Block, Cell, Fold, Table, Text, estimate_cell
from .numbers import Format, amount, exact_percent, format_of, percent, threshold_text
from .words import capitalised, joined, named

MOST_CLASSES = 12

_NAMES = {
    "false_positive_rate": "false-positive rate",
    "share_flagged": "share flagged",
    "share_reviewed": "share reviewed",
    "recall_with_review": "recall with review",
    "roc_auc": "AUC",
    "f1_macro": "macro F1",
    "cost": "cost of mistakes per case",
    "share_labelled": "share of rows labelled",
    "share_scored": "share of rows scored",
    "share_answered": "share of rows answered",
}
_DOUBTS: dict[Doubt, str] = {
    "too-good": "nearly every mistake is gone, as when the truth has leaked into the predictions",
    "training-rows": f"these are training rows, which flatter a model ({option('report_on')})",
    "test-rows-unusable": (
        f"no test row has both a truth and a prediction, so others stood in ({option('report_on')})"
    ),
    "other-part": f"the reference is of test rows, and there are none here ({option('report_on')})",
}


def on_other_data(analysis: AnyAnalysis, option_style: OptionStyle = as_control) -> list[Block]:
    """The check's outcome, which leads each page and report where the data are not those saved."""
    if (checked := check_of(analysis)) is None:
        return []
    saved, result = checked
    lead = f"The analysis was saved with other data, {named(saved.data_name)}."
    if isinstance(result, InputError):
        return [
            Text(f"{lead} These cannot be checked against it. {result.said(option_style)}", "bad")
        ]
    return [
        Text(f"{lead} {sentence(result, option_style)}", "good" if result.passed else "bad"),
        Fold("Each check, at the saved settings", [table(result)]),
    ]


def yes(analysis: AnyAnalysis) -> str:
    """The word "Yes", or a hedge where beating a guess would read as a pass that was not given."""
    checked = check_of(analysis)
    is_passed = checked is None or (isinstance(checked[1], CheckResult) and checked[1].passed)
    return "Yes" if is_passed else "Better than those, though it did not pass its check"


def sentence(result: CheckResult, option_style: OptionStyle = as_control) -> str:
    new = result.sides and result.sides[1]
    ends = [each for each in (new.clear_below, new.threshold) if each is not None] if new else []
    at = f" at {joined([*map(threshold_text, ends)])}" if ends else ""
    lead = {"fail": _failure, "too-few": _no_verdict, "pass": _pass}[result.verdict](result, at)
    return worded("; ".join([lead, *_moved_rates(result)]), option_style) + "."


def table(result: CheckResult) -> Table:
    checks, caption = list(result.checks), ""
    classes = sum(check.of_class is not None and check.name == "recall" for check in checks)
    if classes > MOST_CLASSES:
        checks = [check for check in checks if check.of_class is None or _stands_out(check)]
        caption = f"Of {classes:,} classes, only those that stop a pass are listed."
    if result.labels:
        is_brief = len(result.labels) > MOST_CLASSES
        checks = [c for c in checks if _stands_out(c) or (c.name == "recall" and not is_brief)]
        listed = f"{'the recalls and ' * (not is_brief)}those that stop a pass"
        caption = f"Of {len(result.checks):,} checks, only {listed} are listed."
    if result.standardized:
        names = joined([_NAMES.get(key, key) for key in result.standardized])
        caption += f" Compared at the reference's mix of classes: {names}."
    rows = []
    for check in checks:
        name = _name(check)
        if check.limit is not None:
            name += f" at {'least' if check.name.startswith('min') else 'most'} {_limit(check)}"
        values = (estimate_cell(each, _format(check)) for each in (check.reference, check.new))
        rows.append([Cell(capitalised(name)), *values, _result(check)])
    title = f"{counted(result.rows[1], 'new case')} against the reference's {result.rows[0]:,}"
    return Table(title, ["Check", "Reference", "New", "Result"], rows, caption.strip())


def _failure(result: CheckResult, at: str) -> str:
    faults = joined([*map(_change, _each_once([c for c in result.checks if c.passed is False]))], 3)
    if not result.needs_new_threshold:
        return f"Fails{at}: {faults}"
    aucs = [
        _change(check) for check in result.checks if check.name == "roc_auc" and not result.labels
    ]
    ranking = f" ({aucs[0]})" if aucs else ""
    lead = f"It ranks better than the reference{ranking}, and needs a new threshold."
    return f"{lead} Fails{at}: {faults}"


def _no_verdict(result: CheckResult, at: str) -> str:
    small = [
        label
        for label, each in result.labels.items()
        if _too_small(each) and _has_required_check(each)
    ]
    unsure = [
        c for c in result.checks if c.is_required and c.passed is None and c.label not in small
    ]
    if _too_small(result):
        unsure = [check for check in unsure if check.name in COMPLETENESS]
    reasons = [*(_DOUBTS[doubt] for doubt in result.doubts), *map(_why_unsure, _each_once(unsure))]
    if small or not (reasons or result.sides):
        few = joined([*map(named, small or result.labels)])
        reasons.append(f"there are under {FEWEST} independent cases with, or without, {few}")
    reasons += filter(None, [_too_small(result)])
    more = f"; and {len(reasons) - 3:,} more" * (len(reasons) > 3)
    return f"Cannot tell{at}, which is no pass: {'; '.join(reasons[:3])}{more}"


def _has_required_check(result: CheckResult) -> bool:
    return any(check.is_required for check in result.checks)


def _too_small(result: CheckResult) -> str:
    if result.sides is None or all(side.is_enough for side in result.sides):
        return ""
    reference, new = result.sides
    side = "the new predictions have" if reference.is_enough else "the reference has"
    need = (
        f"{2 * FEWEST} independent cases"
        if new.recalls
        else f"{FEWEST} independent cases of a class"
    )
    return f"{side} under {need}"


def _why_unsure(check: Check) -> str:
    if check.new.value is None:
        return f"{_subject(check)} is unknown, since {check.new.why}"
    if check.name in COMPLETENESS and check.reference.value is None:
        share = percent(check.new.value)
        return f"{_subject(check)} is only {share}, and the reference's was not saved"
    if check.name in COMPLETENESS:
        return f"{_change(check)}, and the rest may be the hard ones"
    if (check.fall or 0) > 0:
        return f"{_change(check)}, on too few cases to be sure"
    return f"{_subject(check)} rests on too few cases"


def _pass(result: CheckResult, at: str) -> str:
    by = f" by more than {100 * result.margin:g} points" if result.margin else ""
    text = f"Passes{at}: nothing is clearly worse than the reference{by}"
    text += ", and no limit is clearly broken" * any(c.limit is not None for c in result.checks)
    clauses = [f"{text}. {_unseen(result)}"]
    if few := dict.fromkeys(
        c.label or c.of_class or "" for c in result.checks if not c.is_required
    ):
        clauses.append(f"the reference has too few cases to vouch for {joined([*map(named, few)])}")
    partial = [c for c in result.checks if c.name in COMPLETENESS and (c.new.value or 0) < 0.995]
    if lowest := min(partial, key=lambda check: check.new.value or 0, default=None):
        clauses.append(f"{_subject(lowest)} is {percent(lowest.new.value)}")
    if result.sides and "cost" in result.sides[1].metrics.keys() - result.sides[0].metrics.keys():
        clauses.append("the cost is not checked, since the reference has none")
    return "; ".join(clauses)


def _unseen(result: CheckResult) -> str:
    """A sentence on the largest fall in a rate, and rise in cost, that the check could miss."""
    judged = [c for c in result.checks if c.passed and c.limit is None and c.undetected]
    falls = []
    for is_cost in (False, True):
        of_kind = [
            c for c in judged if (c.name == "cost") == is_cost and c.name not in COMPLETENESS
        ]
        if worst := max(of_kind, key=lambda check: check.undetected or 0, default=None):
            size = _format(worst)(worst.undetected).replace("%", " points")
            way = "rise" if worst.is_lower_better else "fall"
            falls.append(f"{way} of up to {size} in {_subject(worst)}")
    if not falls:
        return "Any fall is ruled out"
    return f"A {', or a '.join(falls)}{',' * (len(falls) > 1)} could have gone unseen"


def _moved_rates(result: CheckResult) -> list[str]:
    if moved := [named(label) for label, each in result.labels.items() if each.has_rate_moved]:
        return [f"the rate of positives has moved for {joined(moved)}"]
    if not result.has_rate_moved:
        return []
    before, now = (percent(rate.value) for rate in result.positive_rates)
    return [f"the rate of positives has moved from {before} to {now}"]


def _each_once(checks: Sequence[Check]) -> list[Check]:
    """One check for each metric, by its limit where it has one, with missing rows first."""
    limited = {(check.metric, check.label) for check in checks if check.limit is not None}
    kept = [check for check in checks if (check.name, check.label) not in limited]
    in_all = {check.label for check in kept if check.name in COMPLETENESS and not check.of_class}
    kept = [c for c in kept if not (c.name in COMPLETENESS and c.of_class and c.label in in_all)]
    return sorted(kept, key=lambda check: check.name not in COMPLETENESS)


def _stands_out(check: Check) -> bool:
    return check.passed is False or (check.is_required and check.passed is None)


def _result(check: Check) -> Cell:
    if check.verdict == "bad":
        return Cell("Clearly worse" if check.limit is None else "Clearly broken", tone="bad")
    if check.verdict == "cannot-tell":
        return Cell("Cannot tell", tone="plain")
    is_past_limit = check.limit is not None and (check.fall or 0) > 0
    return (
        Cell("Missed, within chance", tone="plain") if is_past_limit else Cell("Holds", tone="good")
    )


def _format(check: Check) -> Format:
    return amount if check.metric == "cost" else format_of(check.metric)


def _name(check: Check) -> str:
    name = _NAMES.get(check.metric) or BY_KEY[check.metric].name.lower()
    owner = check.label or check.of_class
    link = "for" if check.metric in COMPLETENESS else "of"
    return name if owner is None else f"{name} {link} {named(owner)}"


def _subject(check: Check) -> str:
    return f"the {_name(check)}" if check.metric in _NAMES else _name(check)


def _limit(check: Check) -> str:
    return (percent if check.name == "max_flagged" else exact_percent)(check.limit or 0)


def _change(check: Check) -> str:
    show, before, now = _format(check), check.reference.value, check.new.value
    if check.limit is not None:
        return f"{_subject(check)} is {show(now)} against a limit of {_limit(check)}"
    way = "fell" if (now or 0) < (before or 0) else "rose"
    return f"{_subject(check)} {way} from {show(before)} to {show(now)}"
