"""A model's output as given, and which rows have everything that an evaluation needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Mask
from ...core.messages import (
    ABSTAINED,
    LABEL_IGNORED,
    ROWS_LEFT_OUT,
    InputError,
    Note,
    counted,
    listed,
    quoted,
)
from ...core.option_names import option
from ...core.predictions import MAX_CASES, Omitted, Predictions
from ..options import NONE
from ..table.grid import Where, row_by_position
from ..table.labels import MISSING, Labels
from .score_transforms import Step

_PATTERN_ROWS = 100_000  # enough to see a pattern in


class NonClassLabels(NamedTuple):
    """Labels that stand for no class, and the rows that held them."""

    names: tuple[str, ...]
    rows: Mask

    def take(self, rows: Ints) -> "NonClassLabels":
        return NonClassLabels(self.names, self.rows[rows])


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """One model's scores and predicted labels as given, unchecked. A missing score is NaN."""

    name: str
    scores: Floats | None = None  # one column, or a column per class
    predicted: Labels | None = None
    # The class of each column. None: a single score's class is taken from `name` if it names
    # one, and columns follow the classes' natural order. Empty: the name means no class.
    score_classes: tuple[str, ...] | None = None
    # Whether a single score is the confidence in the predicted label. None: judge by the values.
    is_confidence: bool | None = None
    # Whether the scores are logits. None: columns per class are, if any value is outside 0 to 1.
    is_logits: bool | None = None
    applied_steps: tuple[Step, ...] = ()  # those that a single score has already been through
    even_odds: float | None = None  # see `Model`
    abstained: NonClassLabels | None = None
    column: str | None = None  # the score's own name, where the model goes by another
    where: Where = row_by_position

    @property
    def title(self) -> str:
        """The name to read the score's meaning from."""
        return self.column or self.name

    def take(self, rows: Ints) -> "ModelOutput":
        where = self.where
        return replace(
            self,
            where=lambda index: where(int(rows[index])),
            scores=None if self.scores is None else self.scores[rows],
            predicted=None if self.predicted is None else self.predicted.take(rows),
            abstained=self.abstained and self.abstained.take(rows),
        )


class CountColumn(NamedTuple):
    """How many cases each row stands for (frequency weights)."""

    name: str
    values: Floats


class UsableRows(NamedTuple):
    """Which rows have a truth and an answer from every model."""

    kept: Ints | None  # None: all
    left_out: int  # cases
    answered: Sequence[float | None]  # each model's share of the cases, where any abstains
    unscored: Mask | None = None  # the rows that lack some model's output


def usable_rows(
    truth: Labels,
    outputs: Sequence[ModelOutput],
    ignored: NonClassLabels | None,
    count: CountColumn | None,
    where: Where,
    notes: list[Note],
) -> UsableRows:
    """Find the rows to evaluate. Any other is counted once: ignored, incomplete or unanswered."""
    if len(truth.codes) == 0:
        raise InputError("There are no rows to evaluate. Add one row for each case.")
    gaps = _missing_values(truth, outputs, ignored)
    counts = None if count is None else _checked_counts(count, where)
    abstains = any(output.abstained for output in outputs)
    answered: Sequence[float | None] = [None] * len(outputs)
    if not (gaps or ignored or abstains) and (counts is None or counts.min() > 0):
        return UsableRows(None, 0, answered)

    is_kept = np.ones(len(truth.codes), bool) if counts is None else counts > 0
    total = _cases(is_kept, counts)
    if total == 0:
        raise InputError("Every row has a count of 0. Choose other columns, or fill them in.")
    if ignored:
        is_kept &= ~ignored.rows
        notes.append(_ignored_note(ignored, _cases(ignored.rows, counts), _cases(is_kept, counts)))
    if gaps:
        is_kept = _complete_rows(is_kept, gaps, outputs, counts, where, notes)
    if abstains:
        is_kept, answered = _answered_rows(is_kept, outputs, counts, notes)
    of_outputs = [rows for column, rows in gaps.items() if column != truth.column]
    unscored = np.logical_or.reduce([np.zeros_like(is_kept), *of_outputs])
    return UsableRows(np.flatnonzero(is_kept), total - _cases(is_kept, counts), answered, unscored)


def omitted_rows(
    usable: UsableRows,
    truth: Labels,
    ignored: NonClassLabels | None,
    count: Floats | None,
    classes: Sequence[str],
) -> Omitted | None:
    """The rows that were left out, with their cases and truths, or None if all were kept."""
    if usable.kept is None or usable.unscored is None:
        return None
    rows = np.delete(np.arange(len(truth.codes)), usable.kept)
    index = {name: at for at, name in enumerate(classes)}
    lookup = np.array([*(index.get(name, MISSING) for name in truth.names), MISSING])
    codes = lookup[truth.codes[rows]]
    return Omitted(
        rows,
        np.ones(len(rows), np.int64) if count is None else count[rows].astype(np.int64),
        codes if ignored is None else np.where(ignored.rows[rows], MISSING, codes),
        ~usable.unscored[rows],
    )


def of_rows(values: np.ndarray, rows: Predictions) -> np.ndarray:
    """Select, from a value for each row of the table, those that belong to `rows`."""
    return values if rows.source_rows is None else values[rows.source_rows]


def strided_sample(rows: int) -> slice:
    """A slice for an even sample. Its step is odd, since two classes may alternate."""
    return slice(None, None, (rows // _PATTERN_ROWS) | 1)


def first_places(rows: Ints, where: Where) -> str:
    """Name the first three rows, as the end of a sentence."""
    return ", ".join(map(where, rows[:3].tolist())) + (", …" if len(rows) > 3 else ".")


def _checked_counts(count: CountColumn, where: Where) -> Floats:
    column, counts = count
    is_bad = ~np.isfinite(counts) | (counts < 0) | (counts != np.floor(counts))
    if is_bad.any():
        at = int(is_bad.argmax())
        value = "empty" if np.isnan(counts[at]) else f"{counts[at]:g}"
        remedy = f"correct it or choose another column with {option('count')}"
        if 0 < counts[at] < np.inf:
            remedy = f"for sampling weights, use {option('weight')} in place of {option('count')}"
        raise InputError(
            f"The count in {quoted(column)}, {where(at)}, is {value}. A count is a whole number "
            f"of cases, 0 or more; {remedy}."
        )
    if counts.sum(dtype=np.float64) > MAX_CASES:
        raise InputError(f"The counts in {quoted(column)} add up to more than {MAX_CASES:,}.")
    return counts


def _missing_values(
    truth: Labels, outputs: Sequence[ModelOutput], ignored: NonClassLabels | None
) -> dict[str, Mask]:
    """By column, the rows that lack a value which they should have. Refuses an infinite score."""
    gaps: dict[str, Mask] = {}

    def unexcused(rows: Mask, *excuses: NonClassLabels | None) -> Mask:
        for excuse in filter(None, (ignored, *excuses)):
            rows = rows & ~excuse.rows
        return rows

    def add(column: str, rows: Mask) -> None:
        if rows.any():
            gaps[column] = gaps.get(column, False) | rows

    for labels, abstained in ((truth, None), *((o.predicted, o.abstained) for o in outputs)):
        if labels is not None and labels.codes.min() == MISSING:
            add(labels.column, unexcused(labels.codes == MISSING, abstained))
    for output in outputs:
        if output.scores is not None and not np.isfinite(output.scores).all():
            by_row = output.scores.reshape(len(output.scores), -1)
            infinite = unexcused(np.asarray(np.isinf(by_row).any(axis=1)), output.abstained)
            if infinite.any():
                raise InputError(
                    f"The score in {quoted(output.name)}, {output.where(int(infinite.argmax()))}, "
                    "is infinite. Replace it with a large number, or leave it empty."
                )
            add(output.name, unexcused(np.asarray(np.isnan(by_row).any(axis=1)), output.abstained))
    return gaps


def _cases(rows: Mask, counts: Floats | None) -> int:
    return int(rows.sum() if counts is None else counts[rows].sum(dtype=np.float64))


def _complete_rows(
    is_kept: Mask,
    gaps: Mapping[str, Mask],
    outputs: Sequence[ModelOutput],
    counts: Floats | None,
    where: Where,
    notes: list[Note],
) -> Mask:
    """Narrow `is_kept` to the rows with no missing value."""
    is_incomplete: Mask = np.logical_or.reduce([*gaps.values()])
    is_kept = is_kept & ~is_incomplete
    columns = listed(gaps, "or")
    if not is_kept.any():
        raise InputError(
            f"Every row lacks a value in {columns}. Choose other columns, or fill them in."
        )
    wheres = {output.name: output.where for output in outputs}

    def where_missing(row: int) -> str:
        return next(wheres.get(name, where) for name, gap in gaps.items() if gap[row])(row)

    if cases := _cases(is_incomplete, counts):
        places = first_places(np.flatnonzero(is_incomplete), where_missing)
        text = f"Left out {counted(cases, 'row')} with no value in {columns}: {places}"
        notes.append(Note(ROWS_LEFT_OUT, text))
    return is_kept


def _answered_rows(
    is_kept: Mask, outputs: Sequence[ModelOutput], counts: Floats | None, notes: list[Note]
) -> tuple[Mask, Sequence[float | None]]:
    """Narrow `is_kept` to the rows that every model answered, and give each model's share."""
    by_model = [is_kept & ~o.abstained.rows if o.abstained else is_kept for o in outputs]
    is_answered = np.logical_and.reduce(by_model)
    asked, answered = _cases(is_kept, counts), _cases(is_answered, counts)
    if answered == asked:
        return is_answered, [None] * len(outputs)
    shares = [_cases(rows, counts) / asked for rows in by_model]
    notes.append(_abstained_note(outputs, shares, answered, asked))
    return is_answered, shares


def _ignored_note(ignored: NonClassLabels, left_out: int, kept: int) -> Note:
    names = listed(ignored.names, "or")
    if kept == 0:
        raise InputError(f"Every row's truth is {names}. Keep some ({option('ignore_label')}).")
    return Note(
        LABEL_IGNORED,
        f"Left out {counted(left_out, 'row')} whose truth is {names}, as not labelled. To keep "
        f"them, use {option('ignore_label', NONE)}.",
    )


def _abstained_note(
    outputs: Sequence[ModelOutput], shares: Sequence[float], answered: int, asked: int
) -> Note:
    words = dict.fromkeys(name for o in outputs if o.abstained for name in o.abstained.names)
    cause = f"{listed(words, 'or')} is predicted but never true, and was read as no answer."
    remedy = f"To count it as a class, and so as a mistake, use {option('coding', 'as-written')}."
    if answered == 0:
        raise InputError(f"{cause} That leaves no row which every model answered. {remedy}")

    def percent(share: float) -> str:
        shown = share if share in (0, 1) else min(max(share, 0.001), 0.999)
        return f"{shown:.1%}".replace(".0", "")

    scope = f"{answered:,} of {asked:,} ({percent(answered / asked)})"
    if len(outputs) == 1:
        return Note(ABSTAINED, f"{cause} The results are for the answered rows: {scope}. {remedy}")
    by_model = ", ".join(
        f"{quoted(o.name)} {percent(s)}" for o, s in zip(outputs, shares, strict=True)
    )
    return Note(
        ABSTAINED,
        f"{cause} The results are for the rows that every model answered: {scope}. These may be "
        f"the easy ones, so also compare the shares answered: {by_model}. {remedy}",
    )
