"""A model's output as given, and which rows have everything that an evaluation needs."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, Mask, extent, map_chunks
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
from ...core.predictions import MAX_CASES, Omitted
from ..options import NONE
from ..table.grid import Where, row_by_position
from ..table.labels import MISSING, Labels
from .score_transforms import Step

_PATTERN_ROWS = 100_000  # enough to see a pattern in


class LeftOut(NamedTuple):
    """Labels that stand for no class, and the rows that held them."""

    names: tuple[str, ...]
    rows: Mask

    def take(self, rows: Ints) -> "LeftOut":
        return LeftOut(self.names, self.rows[rows])


@dataclass(frozen=True, eq=False)
class Output:
    """What one model said, before any check. A missing score is NaN."""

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
    taken: tuple[Step, ...] = ()  # the steps that a single score has already been through
    even_odds: float | None = None  # see `Model`
    abstained: LeftOut | None = None
    column: str | None = None  # the score's own name, where the model goes by another
    where: Where = row_by_position

    @property
    def title(self) -> str:
        return self.column or self.name

    def take(self, rows: Ints) -> "Output":
        where = self.where
        return replace(
            self,
            where=lambda index: where(int(rows[index])),
            scores=None if self.scores is None else self.scores[rows],
            predicted=None if self.predicted is None else self.predicted.take(rows),
            abstained=self.abstained and self.abstained.take(rows),
        )


def spread(rows: int) -> slice:
    """A sample from all over. An odd step does not fall in with two classes that take turns."""
    return slice(None, None, (rows // _PATTERN_ROWS) | 1)


def looks_like_confidence(scores: Floats, predicted: Ints) -> bool:
    """Never under a half, and yet high for some cases that are predicted negative."""
    if scores.min() < 0.5 or scores.max() > 1:
        return False
    highest_negative = scores.max(where=predicted == 0, initial=0)
    return bool(
        highest_negative > 0.5 and highest_negative >= scores.min(where=predicted == 1, initial=1)
    )


class Usable(NamedTuple):
    kept: Ints | None  # None: all
    left_out: int  # cases
    answered: Sequence[float | None]  # each model's share of the cases, where any abstains
    unscored: Mask | None = None  # the rows that lack some model's output


def usable_rows(
    truth: Labels,
    outputs: Sequence[Output],
    ignored: LeftOut | None,
    count: tuple[str, Floats] | None,
    where: Where,
    notes: list[Note],
) -> Usable:
    """Each row that is left out is counted once: as ignored, as incomplete, or as unanswered."""
    if len(truth.codes) == 0:
        raise InputError("There are no rows to evaluate. Add one row for each case.")
    gaps = _gaps(truth, outputs, ignored)
    if count is not None:
        _check_counts(*count, where)
    abstains = any(output.abstained for output in outputs)
    answered: Sequence[float | None] = [None] * len(outputs)
    if not (gaps or ignored or abstains) and (count is None or count[1].min() > 0):
        return Usable(None, 0, answered)

    def cases(rows: Mask) -> int:
        return int(rows.sum() if count is None else count[1][rows].sum(dtype=np.float64))

    is_kept = np.ones(len(truth.codes), bool) if count is None else count[1] > 0
    total = cases(is_kept)
    if total == 0:
        raise InputError("Every row has a count of 0. Choose other columns, or fill them in.")
    if ignored:
        is_kept &= ~ignored.rows
        notes.append(_ignored_note(ignored, cases(ignored.rows), cases(is_kept)))
    if gaps:
        lacking = np.logical_or.reduce([*gaps.values()])
        is_kept &= ~lacking
        if not is_kept.any():
            raise InputError(
                f"Every row lacks a value in {listed(gaps, 'or')}. Choose other columns, or fill "
                "them in."
            )
        if cases(lacking):
            wheres = {output.name: output.where for output in outputs}
            first = ", ".join(
                next(wheres.get(name, where) for name, gap in gaps.items() if gap[index])(index)
                for index in np.flatnonzero(lacking)[:3].tolist()
            )
            text = (
                f"Left out {counted(cases(lacking), 'row')} with no value in "
                f"{listed(gaps, 'or')}: {first}{', …' if lacking.sum() > 3 else '.'}"
            )
            notes.append(Note(ROWS_LEFT_OUT, text))
    if abstains:
        asked = cases(is_kept)
        own = [is_kept & ~o.abstained.rows if o.abstained else is_kept for o in outputs]
        is_kept = np.logical_and.reduce(own)
        if cases(is_kept) < asked:
            answered = shares = [cases(rows) / asked for rows in own]
            notes.append(_abstained_note(outputs, shares, cases(is_kept), asked))
    of_outputs = [rows for column, rows in gaps.items() if column != truth.column]
    unscored = np.logical_or.reduce([np.zeros_like(is_kept), *of_outputs])
    return Usable(np.flatnonzero(is_kept), total - cases(is_kept), answered, unscored)


def omitted_rows(
    usable: Usable,
    truth: Labels,
    ignored: LeftOut | None,
    count: Floats | None,
    classes: Sequence[str],
) -> Omitted | None:
    if usable.kept is None or usable.unscored is None:
        return None
    rows = np.delete(np.arange(len(truth.codes)), usable.kept)
    index = {name: at for at, name in enumerate(classes)}
    codes = np.array([*(index.get(name, MISSING) for name in truth.names), MISSING])[
        truth.codes[rows]
    ]
    return Omitted(
        rows,
        np.ones(len(rows), np.int64) if count is None else count[rows].astype(np.int64),
        codes if ignored is None else np.where(ignored.rows[rows], MISSING, codes),
        ~usable.unscored[rows],
    )


def _gaps(truth: Labels, outputs: Sequence[Output], ignored: LeftOut | None) -> dict[str, Mask]:
    """By column, the rows that lack a value which they should have."""
    gaps: dict[str, Mask] = {}

    def unexcused(rows: Mask, *excuses: LeftOut | None) -> Mask:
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
        if output.scores is not None and not _are_finite(output.scores):
            by_row = output.scores.reshape(len(output.scores), -1)
            infinite = unexcused(np.asarray(np.isinf(by_row).any(axis=1)), output.abstained)
            if infinite.any():
                raise InputError(
                    f"The score in {quoted(output.name)}, {output.where(int(infinite.argmax()))}, "
                    "is infinite. Replace it with a large number, or leave it empty."
                )
            add(output.name, unexcused(np.asarray(np.isnan(by_row).any(axis=1)), output.abstained))
    return gaps


def _ignored_note(ignored: LeftOut, left_out: int, kept: int) -> Note:
    names = listed(ignored.names, "or")
    if kept == 0:
        raise InputError(f"Every row's truth is {names}. Keep some ({option('ignore_label')}).")
    return Note(
        LABEL_IGNORED,
        f"Left out {counted(left_out, 'row')} whose truth is {names}, as not labelled. To keep "
        f"them, use {option('ignore_label', NONE)}.",
    )


def _abstained_note(
    outputs: Sequence[Output], shares: Sequence[float], answered: int, asked: int
) -> Note:
    said = dict.fromkeys(name for o in outputs if o.abstained for name in o.abstained.names)
    cause = f"{listed(said, 'or')} is predicted but never true, and was read as no answer."
    remedy = f"To count it as a class, and so as a mistake, use {option('coding', 'as-written')}."
    if answered == 0:
        raise InputError(f"{cause} That leaves no row which every model answered. {remedy}")

    def percent(share: float) -> str:
        return f"{share if share in (0, 1) else min(max(share, 0.001), 0.999):.1%}".replace(
            ".0", ""
        )

    scope = f"{answered:,} of {asked:,} ({percent(answered / asked)})"
    if len(outputs) == 1:
        return Note(ABSTAINED, f"{cause} The results are for the answered rows: {scope}. {remedy}")
    each = ", ".join(f"{quoted(o.name)} {percent(s)}" for o, s in zip(outputs, shares, strict=True))
    return Note(
        ABSTAINED,
        f"{cause} The results are for the rows that every model answered: {scope}. These may be "
        f"the easy ones, so also compare the shares answered: {each}. {remedy}",
    )


def _are_finite(scores: Floats) -> bool:
    return bool(np.isfinite(extent(scores)).all())


def _check_counts(column: str, counts: Floats, where: Where) -> None:
    def are_bad(part: slice) -> Mask:
        some = counts[part]
        return np.asarray(~np.isfinite(some) | (some < 0) | (some != np.floor(some)))

    bad = np.concatenate(map_chunks(are_bad, len(counts)))
    if bad.any():
        at = int(bad.argmax())
        found = "empty" if np.isnan(counts[at]) else f"{counts[at]:g}"
        remedy = f"correct it or choose another column with {option('count')}"
        if 0 < counts[at] < np.inf:
            remedy = f"for sampling weights, use {option('weight')} in place of {option('count')}"
        raise InputError(
            f"The count in {quoted(column)}, {where(at)}, is {found}. A count is a whole number "
            f"of cases, 0 or more; {remedy}."
        )
    if counts.sum(dtype=np.float64) > MAX_CASES:
        raise InputError(f"The counts in {quoted(column)} add up to more than {MAX_CASES:,}.")
