"""The columns of a study's design, read and checked: split, sampling weights, subjects, folds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Note, Question, counted, listed, quoted
from ...core.option_names import option
from ...core.predictions import Predictions
from ...core.sampling import Sampling, take
from ...core.study_design import PartKind
from ..joins.resampling import find_folds
from ..joins.subjects import Subjects, find_subjects
from ..options import ALL, NONE, ReadOptions
from ..roles.design_rules import doubtful_weight
from ..roles.layout import Layout
from ..table.grid import Grid, Where
from ..table.label_columns import check_classes, read_labels
from ..table.labels import Labels, class_name, natural_order, normalized
from ..table.names import kind_in_name, kind_of_part
from ..table.numerals import read_numbers
from .usable_rows import of_rows

_ON, _OFF = ("1", "yes", "y"), ("0", "no", "n")
_OTHER: dict[PartKind, PartKind] = {
    "training": "test",
    "test": "training",
    "validation": "training",
}

MIN_WEIGHT, MAX_WEIGHT = 1e-30, 1e30  # so that no product of four sums can overflow or vanish


class Weights(NamedTuple):
    """A column of sampling weights, not yet checked."""

    column: str
    values: Floats  # for every row of the table
    is_guessed: bool = False
    switch: str = option("weight", NONE)  # how the user leaves them out


@dataclass(frozen=True)
class DesignColumns:
    """The columns that describe how the rows were sampled, with a value for every table row."""

    split: Labels | None = None
    weights: Weights | None = None
    subjects: Subjects | None = None
    folds: Labels | None = None
    count: Floats | None = None


@dataclass(frozen=True, eq=False)
class Split:
    """A column that divides the rows into parts: training, validation, test and others."""

    labels: Labels  # for every row of the table
    kinds: dict[str, PartKind | None]  # of each part that has usable rows, in their usual order

    @classmethod
    def of(cls, labels: Labels, usable: Sequence[str]) -> "Split":
        """The split whose parts with usable rows are `usable`."""
        bare = cls(labels, {})
        order = ["training", "validation", "test", None]
        names = sorted(natural_order(usable), key=lambda name: order.index(bare.kind_of(name)))
        return cls(labels, {name: bare.kind_of(name) for name in names})

    def kind_of(self, part: str) -> PartKind | None:
        """What a part is for, by its name or, in a flag such as is_test, by the column's."""
        names = self.labels.names
        marked = kind_in_name(self.labels.column.rpartition(": ")[2])  # not by a joined file's name
        if marked and len(names) == 2 and {*map(normalized, names)} <= {*_ON, *_OFF}:
            return marked if normalized(part) in _ON else _OTHER[marked]
        return kind_of_part(part) or kind_in_name(part)

    def first(self, kind: PartKind) -> str | None:
        """The part of this kind with the shortest name: "test" before "external test"."""
        return min((n for n, each in self.kinds.items() if each == kind), key=len, default=None)

    def word_for(self, part: str) -> str:
        """What a sentence calls the part, as in "the test rows"."""
        kind = self.kinds[part]
        if kind and list(self.kinds.values()).count(kind) == 1:
            return kind
        return f"part {part}" if part.isdigit() else quoted(part)

    def reported(self, read_options: ReadOptions) -> str | None:
        """The part to report on, or None for all together."""
        if read_options.report_on is not None:
            is_all = read_options.report_on == ALL and ALL not in self.kinds
            return None if is_all else self._named(read_options.report_on, "report_on")
        part = self.first("test") or self.first("validation")
        if part or len(self.kinds) == 1:
            return part or next(iter(self.kinds))
        raise Question(
            f"Which part of {quoted(self.labels.column)} should the results be for?",
            "report_on",
            (*self.kinds, ALL),
        )

    def tuned(self, read_options: ReadOptions, reported: str | None) -> str | None:
        """The part to tune the threshold on, or None for the rows reported on."""
        if read_options.tune_on is None:
            return self.first("validation") if self.kinds.get(reported or "") == "test" else None
        if read_options.tune_on == NONE and NONE not in self.kinds:
            return None
        part = self._named(read_options.tune_on, "tune_on")
        return None if part == reported else part

    def _named(self, wanted: str, option_name: str) -> str:
        spelled = [
            part for part in self.kinds if normalized(part) == normalized(class_name(wanted))
        ]
        kind = kind_of_part(wanted)
        if match := next(iter(spelled), None) or (kind and self.first(kind)):
            return match
        raise InputError(
            f"Column {quoted(self.labels.column)} has no part {quoted(wanted)} with a truth and a "
            f"prediction. Choose {listed(self.kinds, 'or')} with {option(option_name)}."
        )


def read_design(grid: Grid, layout: Layout, truth: Ints) -> DesignColumns:
    """Read the design columns. `grid` has a row for each case, and `truth` a code for each."""
    folds = find_folds(grid, layout)
    parts = read_split(grid, layout.column_for("split"))
    subjects = find_subjects(grid, layout, truth, [each for each in (parts, folds) if each])
    return DesignColumns(parts, read_weights(grid, layout), subjects, folds)


def read_split(grid: Grid, column: str | None) -> Labels | None:
    """The part that each row belongs to, if there is a split column."""
    if column is None:
        return None
    parts = read_labels(grid, column)
    check_classes(parts, "split")
    return parts


def read_weights(grid: Grid, layout: Layout) -> Weights | None:
    """The weight column, if any. Asks about one that may or may not be a weight."""
    if doubtful := doubtful_weight(layout.assignment):
        raise Question(
            f"Does {quoted(doubtful.name)} say how many cases each row stands for, as a sampling "
            "weight does?",
            "weight",
            (doubtful.name, NONE),
        )
    name, read_options = layout.column_for("weight"), layout.assignment.read_options
    if name is None:
        return None
    values = read_numbers(grid, [name], read_options.decimal)[:, 0]
    return Weights(name, values, is_guessed=read_options.weight is None)


def in_one_spelling(parts: Labels) -> Labels:
    """Merge the parts that differ only in spelling, such as Test and TEST."""
    first = {normalized(name): name for name in reversed(parts.names)}
    return parts.renamed([first[normalized(name)] for name in parts.names])


def with_weights(
    rows: Predictions,
    weights: Weights,
    used: Sequence[Ints | slice],
    others: Sequence[Ints],
    where: Where,
) -> Predictions:
    """Check and apply the sampling weights, and drop the rows that weigh nothing.

    `used` holds the rows of each part that the results rest on, and `others` those of the rest.
    """
    weight = of_rows(weights.values, rows).astype(np.float64, copy=bool(others))

    def where_in(part: Ints | slice) -> Where:
        return lambda at: where(int(rows.positions(np.arange(len(weight)))[part][at]))

    for part in others:
        if np.isnan(weight[part]).all():  # training rows may have no weights
            weight[part] = 1
    for selection in (*used, slice(None)) if others else used:
        _check_weights(weights, weight[selection], where_in(selection))
    if weights.is_guessed and any(np.ptp(weight[part]) for part in used):
        for selection in (*used, *others, slice(None)):
            count = take(rows.sampling.count, selection)
            _ask_if_balancing(weights.column, weight[selection], rows.truth[selection], count)
    if weight.min() == 0:
        kept = np.flatnonzero(weight)
        lost = rows.cases - (rest := rows.take(kept)).cases
        note = Note("weight-zero", f"Left out {counted(lost, 'row')} with a weight of 0.")
        rows, weight = rest.with_notes((*rows.notes, note), rows.rows_left_out + lost), weight[kept]
    if (weight == 1).all():
        return rows
    return replace(rows, sampling=Sampling.of(rows.sampling.count, weight, rows.sampling.subject))


def _check_weights(given: Weights, weights: Floats, where: Where) -> None:
    lowest, highest = weights.min(), weights.max()
    column, remedy = given.column, f"Correct it, or leave the weights out ({given.switch})."
    if not 0 <= lowest <= highest <= MAX_WEIGHT:
        at = int(np.argmax(~((weights >= 0) & (weights <= MAX_WEIGHT))))
        value = "missing" if np.isnan(weights[at]) else f"{weights[at]:g}"
        raise InputError(
            f"The weight in {quoted(column)}, {where(at)}, is {value}. A weight is "
            f"a number from 0 to {MAX_WEIGHT:g}. {remedy}"
        )
    if highest < MIN_WEIGHT:
        raise InputError(f"Every weight in {quoted(column)} is 0, from {where(0)} on. {remedy}")


def _ask_if_balancing(column: str, weights: Floats, truth: Ints, count: Ints | None) -> None:
    """Ask about weights that balance the classes: made for training, they hide a rare class."""
    rows, mass = np.bincount(truth, count), weights if count is None else weights * count
    sums, rows = np.bincount(truth, mass)[rows > 0], rows[rows > 0]
    if 0 < sums.max() <= 1.01 * sums.min() and rows.max() > 1.1 * rows.min():
        raise Question(
            f"The weights in {quoted(column)} make the classes exactly equal in size, as weights "
            "for training do. Should the results be weighted by them all the same?",
            "weight",
            (column, NONE),
        )
