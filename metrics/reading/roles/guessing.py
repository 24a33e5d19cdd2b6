"""From a table's names and a sample of its values to a `Layout`: the rule tables, run in order."""

from collections.abc import Mapping, Sequence

from ...core.messages import InputError, listed
from ...core.option_names import option
from ..options import NONE, ReadOptions
from ..table.columns import Column
from ..table.grid import Grid, Progress, no_progress
from ..table.label_columns import check_classes, classes_for, listed_labels, read_labels
from ..table.labels import class_named_by
from . import design_rules, first_rules, indicators, name_rules, truth_rules, value_rules
from .assignment import OUTPUTS, RoleAssignment
from .indicators import for_items
from .layout import Layout
from .pairing import models_of
from .target import Target
from .truth_evidence import TruthEvidence


def find_layout(grid: Grid, read_options: ReadOptions, progress: Progress = no_progress) -> Layout:
    """Give each column its role. An error or question is returned in `error`, not raised."""
    assignment = RoleAssignment(grid, for_items(grid, read_options))
    layout = Layout(assignment)
    try:
        first_rules.RULES.run(assignment, assignment)
        design_rules.RULES.run(assignment, assignment)
        _guess(layout, progress)
    except InputError as error:
        layout.error = error
    return layout


def layout_of_label(first: Layout, label: str) -> Layout:
    """The layout of another label of a multilabel file, reusing the first's shared decisions."""
    assert first.shared is not None
    layout = Layout(first.shared.branch(), label=label)
    _guess(layout, no_progress)
    return layout


def _guess(layout: Layout, progress: Progress) -> None:
    """Find the truth, then the outputs that fit it, and group those into models."""
    assignment = layout.assignment
    layout.shared = assignment.branch()
    indicators.RULES.run(assignment, layout)
    if not assignment.having("truth"):
        truth_rules.RULES.run(assignment, TruthEvidence(assignment))
        layout.shared = assignment.branch()
    if not assignment.having("truth"):
        raise InputError(
            f"There is no column with the true class, only {listed(assignment.grid.columns)}. "
            f"Add it as a column or a second file, or name it with {option('truth')}."
        )
    target = _target(layout, assignment.having("truth")[0], progress)
    if assignment.read_options.label not in (None, NONE) and not layout.labels:
        raise InputError(
            f"{option('label')} is for multilabel files, and this is not one. Leave it out."
        )
    name_rules.RULES.run(assignment, target)
    value_rules.RULES.run(assignment, target)
    layout.models = models_of(target)
    if not layout.models:
        raise InputError(
            f"There is a truth but no score or predicted label; the columns are "
            f"{listed(assignment.grid.columns)}. Add the model's output as a column or a second "
            f"file, or name it with {option('score')} or {option('predicted')}."
        )


def _target(layout: Layout, truth: Column, progress: Progress) -> Target:
    """What the outputs must fit. A truth that lists labels is also recorded in the layout."""
    assignment = layout.assignment
    if layout.one_hot:
        return Target(assignment, None, list(layout.one_hot.values()))
    if truth.lists is not None:
        return Target(assignment, None, [str(index) for index in range(truth.lists.shape[1])])
    labels = read_labels(assignment.grid, truth.name, progress)
    in_cells = assignment.grid.remember("listed", truth.name, lambda: listed_labels(labels.names))
    layout.labels = in_cells or layout.labels
    layout.lists_labels = bool(in_cells)
    if in_cells and assignment.read_options.label != NONE:
        return _target_of_listed_label(layout)
    check_classes(labels, "truth")
    outputs = indicators.outputs_by_label(layout)
    columns = outputs.get(layout.label or "")
    return Target(assignment, truth, labels.names, columns, _of_other_labels(layout, outputs))


def _target_of_listed_label(layout: Layout) -> Target:
    """The target for one label, where each cell of the truth lists its row's labels."""
    assignment, labels = layout.assignment, layout.labels
    wanted = assignment.read_options.label
    layout.reads_all_labels = wanted is None
    label = layout.label = indicators.choose_label(labels, wanted or layout.label)
    outputs = assignment.grid.remember(
        "outputs", labels, lambda: _by_label(assignment.columns, labels)
    )
    columns = [*(column for column in assignment.columns if not column.is_numeric), *outputs[label]]
    return Target(assignment, None, classes_for(label), columns, _of_other_labels(layout, outputs))


def _by_label(columns: Sequence[Column], labels: Sequence[str]) -> dict[str, list[Column]]:
    """The numeric columns that are named after each label."""
    by_label: dict[str, list[Column]] = {label: [] for label in labels}
    for column in columns:
        if column.is_numeric and (label := class_named_by(column.title.text, labels)):
            by_label[label].append(column)
    return by_label


def _of_other_labels(layout: Layout, outputs: Mapping[str, Sequence[Column]]) -> list[Column]:
    """The chosen outputs that belong to other labels, where the user named several labels'."""
    chosen = set(layout.assignment.having(*OUTPUTS))
    if not (layout.reads_all_labels or chosen.intersection(outputs.get(layout.label or "", ()))):
        return []
    others = (columns for label, columns in outputs.items() if label != layout.label)
    return [column for columns in others for column in columns if column in chosen]
