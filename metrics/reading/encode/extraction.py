"""The columns of a `Layout`, read in full and made into `Predictions`."""

from dataclasses import replace
from typing import NamedTuple

from ...core.arrays import Floats
from ...core.messages import quoted
from ...core.predictions import Predictions
from ..joins.stacked_models import Stack, find_stack, model_names, unstacked
from ..options import NONE, ReadOptions
from ..roles.layout import Layout, ModelColumns, read_truth
from ..table.columns import profile
from ..table.grid import Grid, Progress
from ..table.label_columns import as_combinations, classes_for, read_labels, with_label
from ..table.labels import Labels, class_named_by
from ..table.numerals import parse_lists, read_numbers
from .assemble import assemble
from .completeness import unmatched_in
from .design_columns import read_design
from .diagnostics import (
    check_plausible,
    check_regression,
    check_row_per_case,
    check_stray_rows,
    other_predictions,
    unused_column_notes,
)
from .score_transforms import ScoreTransform
from .study_design import Study, apply_design
from .usable_rows import CountColumn, ModelOutput


class ModelSource(NamedTuple):
    """Where a model's numbers are, and how they become its scores."""

    columns: ModelColumns
    transform: ScoreTransform
    named: tuple[str, str] | None = None  # a column that names the model, and its name there


class Extracted(NamedTuple):
    """What `extract` read from a table."""

    predictions: Predictions  # the rows to report on
    study: Study
    grid: Grid  # the table that the predictions' positions refer to
    stack: Stack | None
    model_sources: tuple[ModelSource, ...]
    counts: Floats | None = None  # of each row, as it was read


def extract(
    grid: Grid, layout: Layout, progress: Progress, like: Extracted | None = None
) -> Extracted:
    """Read the layout's columns in full, check them and encode them.

    `like` is another label of the same cases, which has read all that the labels share.
    """
    notes, read_options = [*grid.notes, *layout.notes], layout.assignment.read_options
    truth = read_truth(grid, layout, progress)
    counts = like.counts if like else None
    if counts is None:
        counts = _read_counts(grid, layout, progress)
    truth, outputs = _read_outputs(grid, layout, truth, progress)

    joined, columns, models = grid, profile(grid), layout.models
    may_be_stacked = like is None or like.stack is not None
    stack = find_stack(grid, layout, read_options, truth, counts) if may_be_stacked else None
    stacked, truth_codes, unpaired = None, truth.codes, 0
    if stack:
        grid, models = unstacked(grid, layout, stack)
        stacked = {stack.name_of(model): rows for model, rows in stack.rows.items()}
        truth_codes, unpaired = truth.codes[next(iter(stack.rows.values()))], stack.left_out
        notes += [stack.note] if stack.note else []
    notes += unused_column_notes(grid, layout, read_options)
    notes += check_regression(columns, layout, read_options)

    progress("Checking the values", None)
    usable, transforms = assemble(
        truth,
        outputs,
        read_options,
        None if layout.count is None or counts is None else CountColumn(layout.count, counts),
        grid.where,
        stacked,
        lambda: other_predictions(columns, layout),
    )
    del outputs  # where rows were left out, a second copy of the scores, and sorting makes a third
    design = like.study.columns if like else read_design(grid, layout, truth_codes)
    design = replace(design, count=None if stack else counts)
    reported, study = apply_design(usable, design, read_options, grid.where)
    # A small test set, or one pooled by subject, can be perfect where the file as a whole is not.
    notes += check_plausible(layout, usable)
    left_out = reported.rows_left_out + joined.unmatched + unpaired
    reported = reported.with_notes((*notes, *reported.notes), left_out)
    unmatched = unmatched_in(joined, layout.truth, study)
    unmatched.unscored[""] += unpaired
    model_sources = tuple(map(ModelSource, models, transforms, model_names(layout, stack)))
    return Extracted(
        reported, replace(study, unmatched=unmatched), grid, stack, model_sources, counts
    )


def _read_counts(grid: Grid, layout: Layout, progress: Progress) -> Floats | None:
    if layout.count is None:
        return None
    return read_numbers(grid, [layout.count], layout.assignment.read_options.decimal, progress)[
        :, 0
    ]


def _read_outputs(
    grid: Grid, layout: Layout, truth: Labels, progress: Progress
) -> tuple[Labels, list[ModelOutput]]:
    """The truth and each model's output, with one class in each row."""
    read_options = layout.assignment.read_options
    outputs = [_read_output(grid, model, read_options, progress) for model in layout.models]
    truth, outputs = _as_single_label(grid, layout, truth, outputs)
    check_row_per_case(grid, outputs[0])
    if layout.truth is not None and not layout.scores:
        check_stray_rows(grid, truth, [o.predicted for o in outputs if o.predicted])
    return truth, outputs


def _as_single_label(
    grid: Grid, layout: Layout, truth: Labels, outputs: list[ModelOutput]
) -> tuple[Labels, list[ModelOutput]]:
    """Reduce a multilabel file to the chosen label, or to a class for each set of labels."""
    if (label := layout.label) and layout.lists_labels:
        truth = with_label(grid, truth, label)
        outputs = [
            replace(o, predicted=o.predicted and _of_label(grid, o.predicted, label))
            for o in outputs
        ]
    elif label:  # the 0 in prob_0 is a label, and no class
        outputs = [replace(o, score_classes=o.score_classes or ()) for o in outputs]
    elif layout.assignment.read_options.label == NONE:
        truth, *combined = as_combinations([truth, *(o.predicted for o in outputs if o.predicted)])
        outputs = [replace(o, predicted=o.predicted and combined.pop(0)) for o in outputs]
    return truth, outputs


def _of_label(grid: Grid, predicted: Labels, label: str) -> Labels:
    """Whether each row predicts the label, from lists of labels or from its own 0/1 column."""
    is_flag = {*predicted.names} <= {"0", "1"}
    if is_flag and class_named_by(grid.origin(predicted.column).column, [label]):
        return predicted.renamed([classes_for(label)[int(name)] for name in predicted.names])
    return with_label(grid, predicted, label)


def _read_output(
    grid: Grid, model: ModelColumns, read_options: ReadOptions, progress: Progress
) -> ModelOutput:
    labels = None if model.predicted is None else read_labels(grid, model.predicted, progress)
    if not model.scores:
        return ModelOutput(model.name, predicted=labels, where=grid.where)
    first = model.scores[0]
    title, keys = grid.origin(first).column, model.keys
    if model.is_list:
        progress(f"Reading {quoted(first)}", None)
        scores = parse_lists(grid.column(first), first, grid.where)
    else:
        scores = read_numbers(grid, model.scores, read_options.decimal, progress)
    if scores.shape[1] == 1:
        # pandas calls an unnamed column 0, which says nothing of a class.
        is_unnamed = title == "0" and all(grid.origin(c).column != "1" for c in grid.columns)
        scores, keys = scores[:, 0], () if is_unnamed else None
    return ModelOutput(model.name, scores, labels, keys, column=title, where=grid.where)
