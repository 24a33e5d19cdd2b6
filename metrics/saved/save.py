"""Saving an analysis: its decision for production, and its results as a later reference."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.multilabel import why_unmet, with_thresholds_of
from ..core.messages import InputError
from ..core.objective import Costs
from ..core.predictions import predicted
from ..core.reference import Reference, cost_of_mistakes
from ..reading.encode.completeness import completeness
from ..reading.encode.extraction import ModelSource
from ..reading.roles.layout import ModelColumns
from .format import (
    AnySaved,
    Saved,
    SavedLabel,
    SavedLabels,
    pooled_formula,
)
from .schema import DataFile, Decision, PageState


def saved_from(analysis: AnyAnalysis, page: PageState | None = None) -> AnySaved:
    """The analysis to save: every guess is settled, and the goal's thresholds are set."""
    dataset, request, page = analysis.dataset, analysis.request, page or PageState()
    if request.follows_goal and request.goal:
        for part in [analysis] if isinstance(analysis, Analysis) else analysis.labels.values():
            for each in part.of_each_model:
                request = with_thresholds_of(request, each)
    # The part of a split is left open: new predictions may have other parts.
    reading = replace(dataset.roles, report_on=request.reading.report_on)
    request = replace(request, reading=reading, follows_goal=False, explains=False, against="")
    files = tuple(DataFile(file.name, file.sha256) for file in dataset.table.files)
    if isinstance(analysis, Analysis):
        return Saved(files, request, decision_of(analysis), reference_of(analysis), page=page)
    labels = {}
    for label, each in analysis.labels.items():
        is_limited = not (request.goal and why_unmet(analysis.asked(label)))
        labels[label] = SavedLabel(decision_of(each), reference_of(each), is_limited)
    return SavedLabels(files, request, analysis.model_name, dataset.extent.cases, labels, page=page)


def decision_of(analysis: Analysis, columns: Sequence[str] = ()) -> Decision:
    """What production must do. In its formula, `columns` stand for the model's own."""
    model, at, design = source_of(analysis), analysis.threshold, analysis.design
    names = (
        tuple(columns)
        if len(columns) == len(output_columns(analysis))
        else output_columns(analysis)
    )
    pooling = (design.subject, design.per_subject) if design.per_subject else (None, None)
    return Decision(
        analysis.model.name,
        names,
        model.transform.names,
        pooled_formula(model.transform.formula(names, analysis.class_index), *pooling),
        analysis.predictions.positive,
        None if at is None else ">=",
        at,
        analysis.clear_below,
        *pooling,
        *(model.named or (None, None)),
    )


def reference_of(analysis: Analysis) -> Reference:
    """The results that a check compares."""
    at, rows, study = analysis.threshold, analysis.predictions, analysis.dataset.study
    results = analysis.result_at(at), analysis.without_real_rate.result_at(at)
    costs, part, usable = usable_costs(analysis), study.design.reported_on, completeness(study)
    cost = cost_of_mistakes(rows, predicted(analysis.model, at), costs) if costs else None
    return replace(
        Reference.of(rows, *results, analysis.triage, cost),
        completeness=usable.shares,
        scored_by_class=usable.by_class,
        part=study.split.kinds[part] if study.split and part else None,
    )


def usable_costs(analysis: Analysis) -> Costs | None:
    """The costs that the request gives, where this data has them."""
    with suppress(InputError):
        if analysis.predictions.is_binary and analysis.costs.are_given:
            return analysis.costs
    return None


def source_of(analysis: Analysis) -> ModelSource:
    return analysis.dataset.model_sources[analysis.model_index]


def own_columns(analysis: Analysis) -> ModelColumns:
    """The model's columns as the file names them, without a stacked model's name in front."""
    found, named = source_of(analysis).columns, source_of(analysis).named
    prefix = f"{named[1]}: " if named else ""
    return replace(
        found,
        scores=tuple(name.removeprefix(prefix) for name in found.scores),
        predicted=found.predicted and found.predicted.removeprefix(prefix),
    )


def output_columns(analysis: Analysis) -> tuple[str, ...]:
    """The model's score columns or, if it has none, its predicted labels."""
    found = own_columns(analysis)
    return found.scores or tuple(filter(None, [found.predicted]))
