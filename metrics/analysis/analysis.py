"""Data and a request make every result. The page, the report, the terminal and JSON all read here.

An `Analysis` is cheap to build, and is made anew for each request. Results are cached on the data,
keyed by the values that they depend on, so that none can be stale or another file's.
"""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import pyarrow as pa

from ..core.arrays import Ints, Result
from ..core.calibration import Calibration, NoCalibration, calibration
from ..core.choice import (
    NEEDS_TWO_CLASSES,
    Choice,
    GoalCurve,
    Outcome,
    choose,
    confirmed,
    goal_curve,
    outcome,
)
from ..core.evaluation import THRESHOLD_IS_MEDIAN, ModelResult, evaluate_model
from ..core.groups import Grouping, GroupResult, Scan, group_results, scan_groups
from ..core.messages import InputError, Note, quoted
from ..core.objective import Costs, Objective, implied_goal
from ..core.predictions import Model, Predictions, most_wrong_first, predicted, rows_in_cell
from ..core.review_band import ReviewBand, bands, choose_band, triage
from ..core.study_design import Folds, Overall, StudyDesign, folds_note, gap_note, over_folds
from ..core.thresholds import best_f1, default_threshold, is_default_arbitrary
from ..reading.dataset import Dataset, Needs
from ..reading.derived.costs import read_costs
from ..reading.derived.decisions import with_decisions
from ..reading.derived.groupings import likely_group_column, read_grouping, scannable
from ..reading.table.labels import find_class
from .request import GoalOptions, Overridable, Request, Scope

KEPT = 8  # results of one kind: enough to go back and forth, and for a few visitors of an example


def needs_of(request: Request, column: str | None = None, *more: float | None) -> Needs:
    """What an engine must count for this request, over all rows or by the groups of a column."""
    settings = request.threshold, request.clear_below, request.pin
    thresholds = [*more, *(setting.default for setting in settings)]
    thresholds += [
        at
        for setting in settings
        for scope, at in setting.overrides
        if scope.group is None or scope.group.column == column
    ]
    costs = [text for _, text in request.goal.costs if text] if request.goal else []
    return Needs(frozenset(at for at in thresholds if at is not None), frozenset(costs), column)


class Analysis:
    """The results for the selected model and class, over all rows or (`in_group`) one group's."""

    def __init__(self, dataset: Dataset, request: Request, *, is_narrow: bool = False) -> None:
        self.dataset = dataset.meeting(needs_of(request, dataset.counted_by))
        self.request = request
        self.group = request.group if is_narrow else None

    def remember(self, kind: str, inputs: Hashable, compute: Callable[[], Result]) -> Result:
        """Cache a result that depends on these rows, this model and `inputs` alone."""
        keep = KEPT + len(self.predictions.models)
        return self.predictions.remember(kind, (self.model, inputs), compute, keep)

    # The selected rows, class and model

    @cached_property
    def class_index(self) -> int | None:
        """Of many classes, the one that stands against the rest. None for all of them."""
        whole, name = self.dataset.predictions, self.request.shown_class
        if name is None or whole.is_binary:
            return None
        return whole.classes.index(find_class(name, whole.classes))

    @cached_property
    def model_index(self) -> int:
        names = [model.name for model in self.dataset.predictions.models]
        return names.index(self.request.model) if self.request.model in names else 0

    @cached_property
    def _all_rows(self) -> Predictions:
        rows, rate = self.as_tested, self.design.real_rate
        return (
            rows if rate is None else rows.remember("at rate", rate, lambda: rows.at_rate(rate), 2)
        )

    @cached_property
    def as_tested(self) -> Predictions:
        """All the rows, before any real rate of positives."""
        whole, index = self.dataset.predictions, self.class_index
        if index is None:
            return whole
        return whole.remember("one class", index, lambda: whole.one_vs_rest(index), keep=2)

    @property
    def design(self) -> StudyDesign:
        rows = self.as_tested
        has_rate = rows.is_binary and min(rows.class_sizes) > 0
        rate = self.request.real_rate.get(self.caught)
        return replace(self.dataset.design, real_rate=rate if has_rate else None)

    @property
    def without_real_rate(self) -> "Analysis":
        return Analysis(self.dataset, replace(self.request, real_rate=Overridable()))

    def of_part(self, name: str | None) -> "Analysis":
        """The analysis of another part of the split or, with None, of all parts pooled."""
        dataset = self.dataset.of_part(name)
        return self if dataset is self.dataset else Analysis(dataset, self.request)

    @property
    def tuning(self) -> "Analysis":
        """The analysis of the rows that a threshold is chosen on."""
        return self if self.design.tuned_on is None else self.of_part(self.design.tuned_on)

    @cached_property
    def predictions(self) -> Predictions:
        """The rows that the results are for: two classes if one is selected, at any real rate."""
        if self.group is None:
            return self._all_rows
        rows, grouping = (
            self.grouped_by(self.group.column)._all_rows,
            self.grouping(self.group.column),
        )
        code = grouping.names.index(self.group.value)
        return rows.remember(
            "group", (grouping, code), lambda: rows.take(np.flatnonzero(grouping.codes == code)), 2
        )

    @property
    def model(self) -> Model:
        return self.predictions.models[self.model_index]

    @property
    def caught(self) -> str:
        """The label or class that a flag stands for."""
        return self.dataset.roles.label or self.as_tested.positive or ""

    @cached_property
    def in_group(self) -> "Analysis":
        """Narrowed to the group that the request opens, if it opens one."""
        return Analysis(self.dataset, self.request, is_narrow=True)

    def of_model(self, name: str) -> "Analysis":
        return Analysis(self.dataset, replace(self.request, model=name))

    @cached_property
    def of_each_model(self) -> list["Analysis"]:
        return [self.of_model(model.name) for model in self.predictions.models]

    # The threshold

    @property
    def scope(self) -> Scope:
        whole, model = self.dataset.predictions, self.model
        return Scope(
            model.name,
            None if self.class_index is None else whole.classes[self.class_index],
            self.dataset.roles.label,
            model.kind == "raw" and model.origin == "reversed",
            self.group,
        )

    @property
    def set_threshold(self) -> float | None:
        """The threshold that the user set. With many classes, it is on the confidence."""
        return self.request.threshold.get(*self.scope.lookup)

    @cached_property
    def threshold(self) -> float | None:
        """The threshold in force: as set, as the goal chooses it, or else the default."""
        whole = self._all_rows
        model = whole.models[self.model_index]
        if not whole.is_binary or model.scores is None:
            return None
        if self.set_threshold is not None:
            return self.set_threshold
        return self.choice.chosen.threshold if self._is_chosen else default_threshold(whole, model)

    @property
    def _is_chosen(self) -> bool:
        request = self.request
        return request.follows_goal and request.goal is not None and self.set_threshold is None

    @property
    def _asked_clear_below(self) -> float | None:
        asked = self.request.clear_below.get(*self.scope.lookup)
        if asked is None and self._is_chosen and (lower := self.choice.lower):
            return lower.threshold
        return asked

    @cached_property
    def clear_below(self) -> float | None:
        """Where the review band in force begins. It ends at the threshold."""
        if self.threshold is None or (asked := self._asked_clear_below) is None:
            return None
        return min(asked, self.threshold)

    @property
    def triage(self) -> ReviewBand | None:
        """The counts in the review band that is in force, if there is one."""
        low, high = self.clear_below, self.threshold
        return None if low is None or high is None else self._triage_at(low, high)

    def _triage_at(self, low: float, high: float) -> ReviewBand:
        return self.remember(
            "triage", (low, high), lambda: triage(self.predictions, self.model, low, high)
        )

    @property
    def pin(self) -> float | None:
        """A threshold that the presenter has kept, to compare the one in force with."""
        return self.request.pin.get(self.scope)

    def result_at(self, at: float | None) -> ModelResult:
        return self.remember("result", at, lambda: evaluate_model(self.predictions, self.model, at))

    @property
    def result(self) -> ModelResult:
        found = self.result_at(self.threshold)
        whole, is_default = self._all_rows, self.set_threshold is None and not self._is_chosen
        is_median = is_default and is_default_arbitrary(whole, whole.models[self.model_index])
        notes = [THRESHOLD_IS_MEDIAN] * is_median + ([] if self.group else self._design_notes)
        return replace(found, notes=(*found.notes, *notes)) if notes else found

    @property
    def folds(self) -> Folds | None:
        """The results in each cross-validation fold, where the file marks folds."""
        labels, rows = self.dataset.study.columns.folds, self._all_rows
        if labels is None or self.group or self.design.per_subject:
            return None

        def parted() -> list[Predictions]:
            codes = labels.codes if rows.source_rows is None else labels.codes[rows.source_rows]
            parts = Grouping(labels.column, codes + 1, ("", *labels.names)).split(rows)
            return [part for part in parts[1:] if len(part.truth)]

        return self.remember(
            "folds", None, lambda: over_folds(labels.column, parted(), self.model_index)
        )

    @property
    def _design_notes(self) -> list[Note]:
        split, part, index = self.dataset.study.split, self.design.reported_on, self.model_index
        training = split and part and split.kinds[part] != "training" and split.first("training")
        if not training and self.dataset.study.columns.folds is None:
            return []

        def look() -> list[Note]:
            here, folds = Overall.of(self._all_rows, index), self.folds
            notes = [folds and folds_note(here, folds)]
            if split and part and training:
                trained = Overall.of(self.of_part(training)._all_rows, index)
                notes.append(gap_note(trained, here, split.word_for(part)))
            return [note for note in notes if note]

        return self.remember("design notes", None, look)

    @property
    def results(self) -> list[ModelResult]:
        return [each.result for each in self.of_each_model]

    @property
    def calibration(self) -> Calibration | NoCalibration:
        return calibration(self.predictions, self.model)

    # The rows behind the counts

    def rows_in_cell(self, actual: Sequence[int], answered: Sequence[int]) -> Ints:
        """The rows behind cells of the confusion matrix. A review band has three answers."""
        low, high = self.clear_below, self.threshold
        if low is None or high is None:
            return rows_in_cell(self.predictions, predicted(self.model, high), actual, answered)
        return rows_in_cell(self.predictions, bands(self.model, low, high), actual, answered)

    def worst_first(self, rows: Ints, most: int | None = None) -> Ints:
        """These rows' positions in the table, the most confidently wrong first."""
        ordered = most_wrong_first(self.predictions, self.model, rows, most)
        return self.predictions.positions(ordered)

    # Choosing a threshold

    @property
    def _goal(self) -> GoalOptions:
        return self.request.goal or GoalOptions()

    @property
    def costs(self) -> Costs:
        given, rows = self._goal.costs, self.as_tested
        return rows.remember(
            "costs", given, lambda: read_costs(self.dataset, dict(given), rows.truth == 1), keep=2
        )

    @property
    def objective(self) -> Objective:
        """The goal resolved on the data: a share as a number of cases, a column as costs."""
        goal, costs = self._goal, self.costs
        limits = goal.limits.within_share(goal.max_share, self._all_rows.total)
        return Objective(goal.name or implied_goal(limits, costs), limits, costs, goal.beta)

    @property
    def choice(self) -> Choice:
        """The best threshold for the goal, or for F1. Raises `InputError` if none meets it."""
        whole = self._all_rows
        model, keep = whole.models[self.model_index], KEPT + len(whole.models)

        def search() -> Choice:
            find = choose_band if self.objective.goal == "triage" else choose
            if (part := self.design.tuned_on) is None:
                return find(whole, model, self.objective)
            # A limit on the number flagged is for these rows, so there it is the same share.
            tuning, objective = self.tuning, self.objective
            share = objective.limits.share_flagged(whole.total)
            limits = replace(objective.limits, max_flagged=None if (share or 0) >= 1 else share)
            try:
                found = find(
                    tuning._all_rows, tuning.model, replace(tuning.objective, limits=limits)
                )
            except InputError as error:
                raise InputError(f"In the {quoted(part)} rows: {error.sentence}") from None
            return confirmed(found, whole, model, objective)

        return whole.remember("choice", (model, self._goal), search, keep)

    @property
    def best_f1(self) -> float | None:
        """The threshold with the best F1: in an open group, or else in the tuning rows."""
        rows = self if self.group else self.tuning
        return rows.remember("best F1", None, lambda: best_f1(rows.predictions.sweep(rows.model)))

    @property
    def is_safe_in_force(self) -> bool:
        """Whether the safe thresholds are in force, in place of the chosen ones."""
        choice, low = self.choice, self.clear_below if self.choice.lower else None
        in_force = self.threshold if low is None else low, self.threshold
        return in_force == choice.safe_thresholds != choice.thresholds

    @property
    def advice(self) -> Outcome:
        """The outcome at the safe threshold if that is in force, or else at the chosen one."""
        return (self.is_safe_in_force and self.choice.safe) or self.choice.chosen

    @property
    def advised_band(self) -> ReviewBand:
        choice = self.choice
        return self._triage_at(
            *choice.safe_thresholds if self.is_safe_in_force else choice.thresholds
        )

    @property
    def goal_curve(self) -> GoalCurve:
        """The objective at every threshold, on the rows that the choice was made on."""
        choice, rows = self.choice, self.tuning
        return self.remember(
            "goal curve",
            self._goal,
            lambda: goal_curve(rows.predictions, rows.model, choice.tuning or choice),
        )

    @property
    def present(self) -> Outcome | None:
        """The outcome at the threshold that the advice would replace."""
        at = default_threshold(self.predictions, self.model) if self._is_chosen else self.threshold
        return None if at is None else self.outcome_at(at)

    def outcome_at(self, at: float) -> Outcome:
        return self.remember(
            "outcome",
            (at, self._goal.costs),
            lambda: outcome(self.predictions, self.model, self.costs, at),
        )

    def decisions(self) -> pa.Table:
        """The file, with what the threshold in force decides for each row."""
        if self.threshold is None:
            raise InputError(NEEDS_TWO_CLASSES)
        self.dataset.require_rows("The file with decisions", "Apply the threshold in the engine.")
        return with_decisions(
            self.dataset, self.model_index, self.class_index, self.threshold, self.clear_below
        )

    # Groups

    @property
    def group_columns(self) -> tuple[str, ...]:
        """The columns to group by: those asked for, or else the likeliest one."""
        if self.request.by:
            return self.request.by
        likely = self.dataset.predictions.remember(
            "likely column", None, lambda: likely_group_column(self.dataset)
        )
        return () if likely is None else (likely,)

    def grouped_by(self, column: str) -> "Analysis":
        """The analysis of the rows that a column groups: for the split, those of every part."""
        name = self.dataset.column_name(column, "by")
        if name == self.design.split:
            return self.of_part(None)

        def needs() -> Needs:
            whole = Analysis(self.dataset, self.request)
            return needs_of(self.request, name, whole.threshold, whole.clear_below)

        dataset = self.dataset.by_column(name, needs)
        return self if dataset is self.dataset else Analysis(dataset, self.request)

    def grouping(self, column: str) -> Grouping:
        dataset, dates = self.grouped_by(column).dataset, self.request.dates.get(column)
        return dataset.ranges(column) or dataset.predictions.remember(
            "grouping", (column, dates), lambda: read_grouping(dataset, column, dates), KEPT
        )

    def _parts(self, grouping: Grouping) -> list[Predictions]:
        rows, keep = self._all_rows, len(self.request.by) + 1
        return rows.remember("parts", grouping, lambda: grouping.split(rows), keep)

    def groups(self, column: str) -> list[GroupResult]:
        at, rows = self.threshold, self.grouped_by(column)
        return self.remember(
            "groups",
            (column, self.request.dates.get(column), at),
            lambda: group_results(
                rows._all_rows, self.grouping(column), rows._parts, self.model_index, at
            ),
        )

    def overall(self, column: str) -> ModelResult:
        """The result for all the rows that this column groups."""
        return self.grouped_by(column).result_at(self.threshold)

    def scan(self, columns: Sequence[str] | None = None) -> Scan:
        """Look for weak spots in these columns, or in all that have no role and are no ids."""
        request, at = self.request, self.threshold
        self.dataset.require_rows("The scan for weak spots", "Group by one column at a time.")

        def search() -> Scan:
            skipped: list[str] = []
            if columns is None:
                found = list(scannable(self.dataset, request.dates.get, skipped))
            else:
                found = [self.grouping(column) for column in columns]
            return scan_groups(self.predictions, self.model, at, found, skipped)

        inputs = columns and tuple(columns), request.dates, at
        return self.remember("scan", inputs, search)
