"""Which columns play which role, grouped into models, before any value is checked."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from ...core.arrays import Floats
from ...core.messages import ONE_LABEL, InputError, Note, listed, quoted
from ...core.option_names import option
from ..table.columns import Column, find_columns, profile
from ..table.grid import Grid, Progress, no_progress
from ..table.label_columns import read_labels
from ..table.labels import MISSING, Labels
from ..table.numerals import parse_lists, read_numbers
from .assignment import OUTPUTS, Role, RoleAssignment, RoleDecision

_AS_WHAT = {"truth": "the truth", "score": "a score", "predicted": "the predicted labels"}


@dataclass(frozen=True)
class ModelColumns:
    """The names of one model's output columns."""

    name: str
    scores: tuple[str, ...] = ()  # one column, or one per class
    predicted: str | None = None
    keys: tuple[str, ...] | None = None  # what the name of each score column says of its class
    is_list: bool = False  # each cell of the one score column holds a score per class
    may_name_class: bool = True  # not so for score_1 beside score_2


@dataclass(frozen=True)
class Reason:
    """One column's role and why it has it, or has none, as `--explain` prints it."""

    column: str
    role: Role | None
    why: str
    rules: tuple[str, ...]  # their codes

    def to_dict(self) -> dict[str, object]:
        return vars(self) | {"rules": list(self.rules)}


@dataclass
class Layout:
    """The roles of a table's columns, with the outputs grouped into models."""

    assignment: RoleAssignment
    one_hot: dict[str, str] = field(default_factory=dict)  # in place of `truth`: class by column
    models: list[ModelColumns] = field(default_factory=list)
    label: str | None = None  # the one in use, of a multilabel file's `labels`
    labels: tuple[str, ...] = ()
    lists_labels: bool = False  # whether each cell of the truth lists its row's labels
    reads_all_labels: bool = False  # whether no label was chosen, so that each is read in turn
    shared: RoleAssignment | None = None  # the decisions that hold for every label
    error: InputError | None = None  # what the user must settle first

    def column_for(self, role: Role) -> str | None:
        """The name of the column with this role, for a role that only one can have."""
        return next((column.name for column in self.assignment.having(role)), None)

    @property
    def truth(self) -> str | None:
        return None if self.one_hot else self.column_for("truth")

    @property
    def count(self) -> str | None:
        return self.column_for("count")

    @property
    def scores(self) -> tuple[str, ...]:
        return tuple(column for model in self.models for column in model.scores)

    @property
    def predicted(self) -> tuple[str, ...]:
        return tuple(model.predicted for model in self.models if model.predicted)

    @property
    def unused(self) -> list[Column]:
        return [c for c in self.assignment.columns if self.assignment.role_of(c) is None]

    @property
    def passed_over(self) -> list[RoleDecision]:
        """The decision against each unused column that could be a model's output."""
        unused = {column.name for column in self.unused}
        doubtful = [d for d in self.assignment.decisions.values() if d.rule.note]
        return list({d.column: d for d in doubtful if d.column in unused}.values())

    @property
    def notes(self) -> Iterator[Note]:
        """Notes on the roles that were guessed, and on possible outputs that were left out."""
        assignment = self.assignment
        for role, what in _AS_WHAT.items():
            given = (c for c in assignment.columns if assignment.role_of(c) == role)
            if guessed := [d for d in map(assignment.decision, given) if d.rule.note]:
                names, rule = listed(d.column for d in guessed), guessed[0].rule
                taken = "was taken" if len(guessed) == 1 else "were each taken"
                text = f"{names} {taken} as {what}, since {rule.sentence}."
                yield Note(rule.note, f"{text} To change it, use {option(role)}.")
        if self.label:
            yield Note(
                ONE_LABEL,
                f"This is a multilabel problem, and the results are for {quoted(self.label)} alone "
                f"({option('label')}).",
            )
        if (passed := self.passed_over) and not assignment.chosen(*OUTPUTS):
            yield Note(
                passed[0].rule.note,
                f"Not used as a model's output: {listed(d.column for d in passed)}. To add "
                f"one, name each model with {option('score')} or {option('predicted')}.",
            )

    @property
    def reasons(self) -> list[Reason]:
        return [self._reason(column) for column in self.assignment.columns]

    def _reason(self, column: Column) -> Reason:
        assignment = self.assignment
        if role := assignment.role_of(column):
            rule = assignment.decision(column).rule
            return Reason(column.name, role, _as_sentence(rule.sentence), (rule.code,))
        truth = assignment.denial(column, "truth")
        output = assignment.denial(column, "score") or assignment.denial(column, "predicted")
        if truth is output and truth:
            return Reason(column.name, None, _as_sentence(truth.sentence), (truth.code,))
        if output and column.title.is_output:  # that it is not the truth goes without saying
            truth = None
        denials = {what: r for what, r in (("the truth", truth), ("an output", output)) if r}
        why = " ".join(f"Not {what}, since {rule.sentence}." for what, rule in denials.items())
        codes = tuple(rule.code for rule in denials.values())
        return Reason(column.name, None, why or "It has no role.", codes)


def read_truth(grid: Grid, layout: Layout, progress: Progress = no_progress) -> Labels:
    """The true class of every row, from a column of labels or a one-hot encoding."""
    if layout.truth is None:
        columns = list(layout.one_hot)
        flags = read_numbers(grid, columns, None, progress)
        return _from_one_hot(flags, f"{columns[0]} …", list(layout.one_hot.values()), grid)
    if find_columns(profile(grid), layout.truth, "truth")[0].lists is None:
        return read_labels(grid, layout.truth, progress)
    flags = parse_lists(grid.column(layout.truth), layout.truth, grid.where)
    return _from_one_hot(flags, layout.truth, [str(n) for n in range(flags.shape[1])], grid)


def _from_one_hot(flags: Floats, column: str, classes: Sequence[str], grid: Grid) -> Labels:
    is_missing = np.isnan(flags).any(axis=1)
    is_odd = ~is_missing & (((flags == 1).sum(axis=1) != 1) | ((flags != 0).sum(axis=1) != 1))
    if is_odd.any():
        raise InputError(
            f"The truth in {quoted(column)}, {grid.where(int(is_odd.argmax()))}, does not mark "
            "exactly one class. For a multilabel problem, give an output for each label."
        )
    codes = np.where(is_missing, MISSING, flags.argmax(axis=1))
    return Labels.of(column, codes, classes).take(np.arange(len(codes)))


def _as_sentence(clause: str) -> str:
    return f"{clause[0].upper()}{clause[1:]}."
