"""Checking new predictions against a saved analysis. The statistics are in `core/check.py`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..analysis import AnyAnalysis, analyse
from ..analysis.analysis import Analysis
from ..analysis.multilabel import MultilabelAnalysis
from ..analysis.request import Overridable
from ..core.check import CheckResult, Doubt, of_labels, run_checks
from ..core.intervals import Estimate, undefined
from ..core.messages import InputError, listed
from ..core.objective import Limits
from ..core.reference import Reference, standardized
from ..reading.dataset import ParsedFiles
from ..reading.options import ALL
from .format import (
    AnySaved,
    Saved,
    parse_saved,
)
from .restore import analysed_alone, is_its_data, narrowed, restored
from .save import own_columns, reference_of, source_of, usable_costs

_RENAMED = ("truth", "score", "predicted", "count", "weight", "model")


def checked(
    saved: AnySaved, table: ParsedFiles, margin: float = 0, options: Mapping[str, Any] | None = None
) -> tuple[CheckResult, AnyAnalysis]:
    """The check's result, with the analysis of the new predictions at the saved settings."""
    options = options or {}
    saved = narrowed(saved, options)
    analysis = analyse(table, restored(saved, table, options))
    part = analysis.request.reading.report_on
    is_part_named = part not in (None, ALL) or bool(options.get("report_on"))
    if isinstance(saved, Saved):
        assert isinstance(analysis, Analysis)  # or `restored` would have refused it
        analysis = _without_other_models(saved, analysis)
        return _check_one(saved, analysis, margin, is_part_named), analysis
    assert isinstance(analysis, MultilabelAnalysis)
    labels, count = analysis.labels, len(saved.labels)
    results = {
        name: _check_one(saved.of_label(name), labels[name], margin, is_part_named, count)
        for name in saved.labels
    }
    return of_labels(results, (saved.rows, analysis.dataset.extent.cases), margin), analysis


def check_of(analysis: AnyAnalysis) -> tuple[AnySaved, CheckResult | InputError] | None:
    """The check at the saved settings, or why there is none. None on the saved data itself."""
    request, table = analysis.request, analysis.dataset.table

    def judge() -> tuple[AnySaved, CheckResult | InputError]:
        saved = parse_saved(request.against.encode(), "")
        with suppress(InputError):
            return saved, checked(saved, table)[0]
        try:  # the user may have named other columns
            named = {name: getattr(request.reading, name) for name in _RENAMED}
            return saved, checked(saved, table, options=named)[0]
        except InputError as error:
            return saved, InputError(error.sentence)

    return table.remember("check", request.against, judge, keep=1) if request.against else None


def _check_one(
    saved: Saved, analysis: Analysis, margin: float, is_part_named: bool, parts: int = 1
) -> CheckResult:
    reference, decision = saved.reference, saved.decision
    if (reference.threshold, reference.clear_below) != (decision.threshold, decision.clear_below):
        raise InputError(
            "The saved decision has been edited, and the reference results are for the thresholds "
            "that it had before. Open it with its own data, and save it again."
        )
    goal, rows = saved.request.goal, analysis.predictions
    is_other_task = reference.recalls and reference.recalls.keys().isdisjoint(rows.classes)
    if rows.is_binary == bool(reference.recalls) or is_other_task:
        known = f" ({listed(reference.recalls)})" * bool(reference.recalls)
        raise InputError(
            f"The saved analysis has {len(reference.recalls) or 2:,} classes{known}, and this file "
            f"has {listed(rows.classes)}."
        )
    limits = goal.limits.within_share(goal.max_share, float(reference.total)) if goal else Limits()
    new, costs = (
        reference_of(analysis),
        usable_costs(analysis) if "cost" in reference.metrics else None,
    )
    found = {"cost": undefined("this file has no usable costs")} if costs is None else {}
    shares = None if analysis.design.real_rate else reference.former_shares(new)
    if shares is not None and sum(map(bool, rows.class_sizes)) > 1:
        found |= standardized(rows, analysis.model, new, shares, costs)
    doubts = [] if is_part_named else _part_doubts(reference, new, analysis)
    return run_checks(
        reference, new, limits, margin, standardized=found, doubts=doubts, parts=parts
    )


def _without_other_models(saved: Saved, analysis: Analysis) -> Analysis:
    """The saved model's analysis alone, so that another's gaps do not count as its own."""
    rows, source, reading = analysis.predictions, source_of(analysis), analysis.request.reading
    was_whole = (saved.reference.completeness.get("share_scored", Estimate(1)).value or 0) > 0.95
    is_needed = len(rows.models) > 1 and rows.rows_left_out and was_whole
    if not is_needed or is_its_data(saved, analysis.dataset.table):
        return analysis
    own = own_columns(analysis)
    alone = replace(reading, score=own.scores, predicted=tuple(filter(None, [own.predicted])))
    alone = replace(alone, model=source.named[1:]) if source.named else alone
    request = replace(
        analysis.request,
        reading=alone,
        threshold=Overridable(analysis.threshold),
        clear_below=Overridable(analysis.clear_below),
    )
    return analysed_alone(analysis.dataset.table, request)


def _part_doubts(reference: Reference, new: Reference, analysis: Analysis) -> list[Doubt]:
    """Signs that another part of a split has stood in for the one that should be judged."""
    split = analysis.dataset.study.split
    if split is None:
        return []
    if "test" in map(split.kind_of, split.labels.names) and "test" not in split.kinds.values():
        return ["test-rows-unusable"]
    if set(split.kinds.values()) == {"training"}:
        return ["training-rows"]
    return ["other-part"] if (reference.part, new.part) == ("test", "validation") else []
