"""The rules that come before any guess: the user's own choices, and ids, which get no role."""

import numpy as np

from ...core.messages import InputError, quoted
from ...core.option_names import option
from ..options import NONE
from ..table.columns import Column, find_columns
from .assignment import OUTPUTS, Columns, Matches, Role, RoleAssignment, RuleTable
from .families import named_families
from .truth_evidence import name_rank, pick_truth_by_file

RULES = RuleTable[RoleAssignment]()
AS_CHOSEN = "it was chosen"


@RULES.rule("gives", "count", AS_CHOSEN)
def count_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    return named_by_user(assignment, "count")


@RULES.rule("gives", "truth", AS_CHOSEN)
def truth_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    if assignment.read_options.truth is None:
        return []
    namesakes = find_columns(assignment.columns, assignment.read_options.truth, "truth")
    return namesakes if len(namesakes) == 1 else [pick_truth_by_file(namesakes)]


@RULES.rule("gives", "score", AS_CHOSEN)
def score_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    return _chosen_outputs(assignment, "score")


@RULES.rule("gives", "predicted", AS_CHOSEN)
def predicted_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    return _chosen_outputs(assignment, "predicted")


@RULES.rule("denies", ("truth", *OUTPUTS), "it identifies the rows")
def identifies_rows(assignment: RoleAssignment, columns: Columns) -> Matches:
    ids = (column for column in columns if column.is_id)
    return (c for c in ids if not _is_predicted(assignment, c) and not _may_be_points(c))


def named_by_user(assignment: RoleAssignment, role: Role) -> list[Column]:
    """The one column that the role's option names. Empty if that is unset, or says "none"."""
    name = getattr(assignment.read_options, role)
    if name is None or (name == NONE and NONE not in assignment.grid.columns):
        return []
    return find_columns(assignment.columns, name, role)[:1]


def _chosen_outputs(assignment: RoleAssignment, role: Role) -> list[Column]:
    """The columns that the role's option names. One name may match a column in each file."""
    outputs = []
    for name in getattr(assignment.read_options, role) or ():
        named = find_columns(assignment.columns, name, role)
        if truth := _truth_among(assignment, named):
            named.remove(truth)
        others = [column for column in named if assignment.role_of(column) != "truth"]
        if not others:
            raise InputError(
                f"Column {quoted(named[0].name)} cannot be both the truth and the model's output. "
                f"Choose another with {option(role)} or {option('truth')}."
            )
        outputs += others
    return outputs


def _truth_among(assignment: RoleAssignment, namesakes: Columns) -> Column | None:
    """The truth, if it shares the chosen output's name in another file, as on Kaggle."""
    if len(namesakes) < 2 or assignment.having("truth"):
        return None
    is_elsewhere = any(c not in namesakes and name_rank(c) for c in assignment.columns)
    labels = [column for column in namesakes if column.is_categorical]
    return None if is_elsewhere or not labels else pick_truth_by_file(namesakes)


def _is_predicted(assignment: RoleAssignment, column: Column) -> bool:
    """Whether other columns predict it. With many classes the truth can look like an id."""
    others = [each for each in assignment.columns if each is not column]
    answers = (c for c in others if not c.is_id and c.shares_classes(column))
    if any(column.agreement(each) > 0.2 for each in answers if len(each.classes) > 2):
        return True
    return len(column.classes) <= len(others) and any(
        len(family.columns) >= len(column.classes)
        for family in named_families(others, column.labels.names)
    )


def _may_be_points(column: Column) -> bool:
    """Whether it may be an integer score without ties: its values are sparse and unsorted."""
    if not column.is_numeric or column.title.says_id or column.title.is_placeholder:
        return False
    is_dense = np.ptp(column.numbers) < 2 * len(column.values)
    return not (is_dense or (np.diff(column.numbers) > 0).all())
