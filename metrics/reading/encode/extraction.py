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
from .diagnostics import (
    advise,
    check_plausible,
    check_regression,
    check_row_per_case,
    check_stray_rows,
    other_predictions,
)
from .score_transforms import ScoreTransform
from .study_design import Study, apply_design, read_design
from .usable_rows import Output


class ModelSource(NamedTuple):
    """Where a model's numbers are, and how they become its scores."""

    columns: ModelColumns
    transform: ScoreTransform
    named: tuple[str, str] | None = None  # a column that names the model, and its name there


class Extracted(NamedTuple):
    predictions: Predictions  # the rows to report on
    study: Study
    grid: Grid  # the table that the predictions' positions refer to
    stack: Stack | None
    saved: tuple[ModelSource, ...]
    counts: Floats | None = None  # of each row, as it was read


def extract(
    grid: Grid, layout: Layout, progress: Progress, like: Extracted | None = None
) -> Extracted:
    """`like` is another label of the same cases, which has read all that the labels share."""
    notes, read_options = [*grid.notes, *layout.notes], layout.assignment.read_options
    truth = read_truth(grid, layout, progress)
    count = like.counts if like else None
    if layout.count is not None and count is None:
        count = read_numbers(grid, [layout.count], read_options.decimal, progress)[:, 0]
    outputs = [_read_output(grid, model, read_options, progress) for model in layout.models]
    if (label := layout.label) and layout.lists_labels:
        truth = with_label(grid, truth, label)
        outputs = [
            replace(o, predicted=o.predicted and _of_label(grid, o.predicted, label))
            for o in outputs
        ]
    elif label:  # the 0 in prob_0 is a label, and no class
        outputs = [replace(o, score_classes=o.score_classes or ()) for o in outputs]
    elif read_options.label == NONE:
        truth, *given = as_combinations([truth, *(o.predicted for o in outputs if o.predicted)])
        outputs = [replace(o, predicted=o.predicted and given.pop(0)) for o in outputs]
    check_row_per_case(grid, outputs[0])
    if layout.truth is not None and not layout.scores:
        check_stray_rows(grid, truth, [each.predicted for each in outputs if each.predicted])

    joined, left_out, columns, models = grid, grid.unmatched, profile(grid), layout.models
    stack = (
        None if like and not like.stack else find_stack(grid, layout, read_options, truth, count)
    )
    if stack:
        grid, models = unstacked(grid, layout, stack)
        left_out += stack.left_out
        notes += [stack.note] if stack.note else []
    notes += [*advise(grid, layout, read_options), *check_regression(columns, layout, read_options)]

    progress("Checking the values", None)
    usable, transforms = assemble(
        truth,
        outputs,
        read_options,
        None if layout.count is None or count is None else (layout.count, count),
        grid.where,
        {stack.name_of(model): rows for model, rows in stack.rows.items()} if stack else None,
        lambda: other_predictions(columns, layout),
    )
    del outputs  # where rows were left out, a second copy of the scores, and sorting makes a third
    truths = truth.codes[next(iter(stack.rows.values()))] if stack else truth.codes
    design = like.study.columns if like else read_design(grid, layout, truths)
    design = replace(design, count=None if stack else count)
    found, study = apply_design(usable, design, read_options, grid.where)
    # A small test set, or one pooled by subject, can be perfect where the file as a whole is not.
    notes += check_plausible(layout, usable)
    found = found.with_notes((*notes, *found.notes), found.rows_left_out + left_out)
    unmatched = unmatched_in(joined, layout.truth, study)
    unmatched.unscored[""] += stack.left_out if stack else 0
    study = replace(study, unmatched=unmatched)
    saved = tuple(map(ModelSource, models, transforms, model_names(layout, stack)))
    return Extracted(found, study, grid, stack, saved, count)


def _of_label(grid: Grid, predicted: Labels, label: str) -> Labels:
    """A column lists the predicted labels, or else says 0 or 1 for this one."""
    if class_named_by(grid.origin(predicted.column).column, [label]) and {*predicted.names} <= {
        "0",
        "1",
    }:
        return predicted.renamed([classes_for(label)[int(name)] for name in predicted.names])
    return with_label(grid, predicted, label)


def _read_output(
    grid: Grid, model: ModelColumns, read_options: ReadOptions, progress: Progress
) -> Output:
    labels = None if model.predicted is None else read_labels(grid, model.predicted, progress)
    if not model.scores:
        return Output(model.name, predicted=labels, where=grid.where)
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
    return Output(model.name, scores, labels, keys, column=title, where=grid.where)
