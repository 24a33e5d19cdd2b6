"""Rules for the columns that describe the study design: the split, weights and subjects."""

import numpy as np

from ...core.messages import InputError, quoted
from ...core.option_names import option
from ..table.columns import FEWEST_ROWS_TO_TELL, Column
from ..table.label_columns import read_labels
from ..table.labels import MISSING, Labels
from ..table.names import (
    BODY,
    SAMPLING,
    SAMPLING_WEIGHT,
    SPLIT,
    WEIGHT,
    Name,
    are_parts,
    kind_in_name,
    kind_of_part,
)
from .assignment import OUTPUTS, Columns, Matches, Role, RoleAssignment, RuleTable
from .first_rules import AS_CHOSEN, named_by_user
from .truth_evidence import name_rank

RULES = RuleTable[RoleAssignment]()
_AROUND_A_SPLIT = frozenset({"data", "name", "type"})
_AROUND_A_FLAG = frozenset(
    {"is", "in", "set", "row", "data", "flag", "sample", "for", "used", "split", "mask"}
)
_MAYBE_SAMPLING = frozenset({"class", "final", "analysis", "eval", "person", "household"})


@RULES.rule("gives", "split", AS_CHOSEN)
def split_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    return _chosen(assignment, "split")


@RULES.rule("gives", "weight", AS_CHOSEN)
def weight_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    return _chosen(assignment, "weight")


@RULES.rule("gives", "subject", AS_CHOSEN)
def subject_chosen(assignment: RoleAssignment, _: Columns) -> Matches:
    return _chosen(assignment, "subject")


@RULES.rule("gives", "split", "its values name training, validation or test rows")
def names_the_parts(assignment: RoleAssignment, columns: Columns) -> Matches:
    """A small test set can escape the sample, so the whole column is read."""
    for column in columns if _may_guess(assignment, "split") else ():
        if not column.is_categorical or len(column.classes) > 12:
            continue
        if name_rank(column) or column.title.is_output:
            continue
        is_named = column.title.has(SPLIT) and column.title.is_only(SPLIT | _AROUND_A_SPLIT)
        is_hinted = is_named or any(map(kind_of_part, column.labels.names))
        if is_hinted and _hold_parts(read_labels(assignment.grid, column.name), is_named=is_named):
            return [column]
    return []


@RULES.rule("gives", "split", "it marks the rows of one part, such as the training rows")
def marks_one_part(assignment: RoleAssignment, columns: Columns) -> Matches:
    """Of several flags, the test set's is preferred, since the results will be for that part."""
    if not _may_guess(assignment, "split"):
        return []
    by_part = {_part_flagged_by(column): column for column in columns}
    flags = (by_part[kind] for kind in ("test", "validation", "training") if kind in by_part)
    return [c for c in flags if len(read_labels(assignment.grid, c.name).names) == 2][:1]


@RULES.rule("gives", "split", "it is named as a split, and its parts are too unequal to be folds")
def numbers_the_parts(assignment: RoleAssignment, columns: Columns) -> Matches:
    """Parts coded as 0, 1 and 2, say. Which of them is the test set becomes a question."""
    for column in columns if _may_guess(assignment, "split") else ():
        is_named = column.title.is_only(frozenset({"split", "partition"}))
        # The sample rules most columns out, before the whole of one is read.
        if not (is_named and column.is_categorical and _are_few_codes(column.labels)):
            continue
        labels = read_labels(assignment.grid, column.name)
        sizes = labels.sizes()
        if _are_few_codes(labels) and max(sizes) >= max(2 * min(sizes), FEWEST_ROWS_TO_TELL):
            return [column]
    return []


@RULES.rule("gives", "weight", "its name says plainly that it holds sampling weights")
def named_as_weights(assignment: RoleAssignment, columns: Columns) -> Matches:
    if not _may_guess(assignment, "weight"):
        return []
    return [c for c in columns if _names_sampling_weights(c.title) and c.is_numeric][:1]


@RULES.rule("denies", OUTPUTS, "it is named as a sampling weight")
def weights_not_in_use(_: RoleAssignment, columns: Columns) -> Matches:
    return (column for column in columns if _names_sampling_weights(column.title))


def may_hold_parts(column: Column) -> bool:
    """Whether it may be a split, judged by first rows that may all be of one part."""
    words = *column.title.words, *column.labels.names[:12]
    is_hinted = column.title.has(SPLIT - {"fold"}) or any(map(kind_of_part, words))
    return is_hinted and not column.is_fractional and len(column.labels.names) <= 12


def doubtful_weight(assignment: RoleAssignment) -> Column | None:
    """An unused column that may hold sampling weights, though its name does not say so plainly."""
    if not _may_guess(assignment, "weight"):
        return None
    is_box = any(column.title.words == ("h",) for column in assignment.columns)  # x, y, w, h
    words = WEIGHT - {"w"} if is_box else WEIGHT
    free = [column for column in assignment.open_to("weight") if column.is_numeric]
    named = [c for c in free if c.title.has(words) and {*c.title.words} <= words | _MAYBE_SAMPLING]
    features = [column for column in free if column not in named]
    varying = (column for column in named if len(column.labels.names) > 1)
    return next((c for c in varying if not _is_body_weight(c, features, assignment.columns)), None)


def _chosen(assignment: RoleAssignment, role: Role) -> list[Column]:
    """The column that the user named for the role. It must not have another."""
    columns = named_by_user(assignment, role)
    if columns and (taken := assignment.role_of(columns[0])):
        raise InputError(
            f"Column {quoted(columns[0].name)} cannot serve for both {option(taken)} and "
            f"{option(role)}. Choose another."
        )
    return columns


def _may_guess(assignment: RoleAssignment, role: Role) -> bool:
    return getattr(assignment.read_options, role) is None and not assignment.having(role)


def _hold_parts(labels: Labels, *, is_named: bool) -> bool:
    """Whether the labels name a split's parts. Under a name such as split, one part is enough."""
    kinds = {kind_in_name(name) for name in labels.names}
    has_others = len(kinds) > 1 or labels.codes.min() == MISSING
    if is_named and has_others and kinds & {"validation", "test"}:
        return True
    return are_parts(labels.names) or [*map(kind_of_part, labels.names)] == ["training"]


def _part_flagged_by(column: Column) -> str | None:
    """The kind of part that a yes/no column such as is_train marks.

    A bare "test" may be a diagnostic one, and a "valid" that most rows have is no split.
    """
    words = column.title.words
    part = "".join(word for word in words if word not in _AROUND_A_FLAG)
    kind = kind_of_part(part) if len(part) > 2 else None
    if kind is None or not column.is_boolean:
        return None
    is_bare = _AROUND_A_FLAG.isdisjoint(words) and part not in ("train", "training", "holdout")
    is_common = column.share_switched_on > 0.5 and "validation" not in words
    return None if is_bare or (kind == "validation" and is_common) else kind


def _are_few_codes(labels: Labels) -> bool:
    return 0 < len(labels.names) <= 3 and all(len(name) == 1 for name in labels.names)


def _names_sampling_weights(title: Name) -> bool:
    """Whether the name can only mean sampling weights.

    >>> [_names_sampling_weights(Name.of(n)) for n in ("case_wts", "ipw", "sample", "birth_weight")]
    [True, True, False, False]
    """
    says_both = title.has(SAMPLING_WEIGHT) or (title.has(SAMPLING) and title.has(WEIGHT))
    return says_both and title.is_only(SAMPLING | WEIGHT | SAMPLING_WEIGHT)


def _is_body_weight(column: Column, features: Columns, table: Columns) -> bool:
    """Whether its range is that of adults' weights, or it stands beside a height or the like."""
    if len(column.labels.names) <= min(8, len(column.values) // 2):
        return False
    low, high = np.nanquantile(column.numbers, [0.02, 0.98])
    has_measurements = any(not (feature.is_boolean or feature.is_id) for feature in features)
    if has_measurements and low >= 25 and high <= 500:  # in kilograms or pounds
        return True
    return any(other.title.has(BODY) for other in table) and bool(high < 30 * low)
