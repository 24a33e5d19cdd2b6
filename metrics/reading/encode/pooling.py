"""Pool each subject's rows to one case, by the mean or maximum of their scores, or by vote."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Floats, Ints, Mask, in_order
from ...core.messages import InputError, Note, quoted
from ...core.option_names import option
from ...core.predictions import Model, Predictions, predicted
from ...core.sampling import Sampling, take
from ...core.thresholds import default_threshold, implied_range
from ..joins.subjects import Subjects
from ..options import Pooling
from ..table.buffers import contiguous, take_rows, to_numpy
from ..table.grid import Grid, Where
from ..table.labels import MISSING


@dataclass(frozen=True, eq=False)
class Pools:
    """A group-by of rows on an integer key, numbered in the order of the pools' first rows."""

    of_row: Ints
    first: Ints
    order: Ints  # the rows by key
    starts: Ints  # where each key begins in that order
    key_of_pool: Ints  # an index into `starts`
    count: Ints | None = None  # how many times each row occurs

    @classmethod
    def of(cls, keys: Ints, count: Ints | None = None) -> "Pools":
        ascending, order = in_order(keys.astype(np.float64))
        starts = np.flatnonzero(np.diff(ascending, prepend=-np.inf))
        key_of_pool = in_order(order[starts].astype(np.float64))[1]
        pool_of_key, of_row = np.empty_like(starts), np.empty_like(order)
        pool_of_key[key_of_pool] = np.arange(len(starts))
        of_row[order] = np.repeat(pool_of_key, np.diff(starts, append=len(order)))
        return cls(of_row, order[starts[key_of_pool]], order, starts, key_of_pool, count)

    def first_conflict(self, values: np.ndarray) -> tuple[int, int] | None:
        """The first two rows of one pool whose values differ, if any."""
        differs = values != values[self.first][self.of_row]
        row = int(differs.argmax())
        return (int(self.first[self.of_row[row]]), row) if differs[row] else None

    def pooled(self, values: Floats, how: Pooling) -> Floats:
        """The mean or the maximum of each pool's values."""
        values, starts = values[self.order], self.starts
        highest: Floats = np.maximum.reduceat(values, starts)
        if how == "max":
            return highest[self.key_of_pool]
        # With spare digits, the order of the rows cannot break a tie between two subjects.
        precise, sizes = values.astype(np.longdouble), np.diff(starts, append=len(values))
        if (count := take(self.count, self.order)) is not None:
            precise, sizes = (precise.T * count).T, np.add.reduceat(count, starts)
        means = (np.add.reduceat(precise, starts).T / sizes).T.astype(values.dtype)
        return np.clip(means, np.minimum.reduceat(values, starts), highest)[self.key_of_pool]


@dataclass(frozen=True, eq=False)
class PooledSubjects:
    """The record of which rows were pooled into which subject's case, and how."""

    how: Pooling
    subjects: Subjects
    keys: Ints  # for every row of the table, equal within a subject and part
    rows: Ints  # the positions of those that were pooled
    pools: Pools  # of those rows

    @property
    def note(self) -> Note:
        noun, what = self.subjects.noun, "mean" if self.how == "mean" else "highest"
        return Note(
            "per-subject",
            f"A case is one {noun}, with the {what} of its scores. Predicted labels without a "
            "score for each class are pooled by vote, and weights by their mean.",
        )

    def describe_conflict(self, rows: tuple[int, int], where: Where) -> tuple[str, str]:
        """The subject that these pooled rows belong to, and their places."""
        first, other = self.rows[list(rows)].tolist()
        subjects = self.subjects
        name = f"{subjects.noun} {quoted(subjects.ids[first].as_py())}"
        return name, f"{where(first)} and {where(other)}"


def pool_subjects(
    rows: Predictions, subjects: Subjects, parts: Ints | None, how: Pooling, where: Where
) -> tuple[Predictions, PooledSubjects]:
    """Make one case of each subject in each part, at the position of its first row.

    `parts` has a code for every row of the table.
    """
    keys = subjects.codes
    if parts is not None:
        keys = Pools.of(keys.astype(np.int64) * (int(parts.max()) + 2) + parts + 1).of_row
    positions = rows.positions(np.arange(len(rows.truth)))
    pools = Pools.of(keys[positions], rows.sampling.count)
    pooled = PooledSubjects(how, subjects, keys, positions, pools)
    if conflict := pools.first_conflict(rows.truth):
        name, places = pooled.describe_conflict(conflict, where)
        one, other = (quoted(rows.classes[rows.truth[row]]) for row in conflict)
        raise InputError(
            f"In {quoted(subjects.column)}, {name} has the truths {one} and {other} ({places}), "
            f"so it is not one case. Correct that, or leave out {option('per_subject')}."
        )
    weight = rows.sampling.weight
    cases = replace(
        rows,
        truth=rows.truth[pools.first],
        models=tuple(_pooled_output(rows, model, pools, how) for model in rows.models),
        sampling=Sampling.of(
            None,
            None if weight is None else pools.pooled(weight, "mean"),
            take(rows.sampling.subject, pools.first),  # a subject may be in several parts
        ),
        source_rows=positions[pools.first],
    )
    return cases, pooled


def pooled_scores(model: Model, pools: Pools, how: Pooling) -> Model:
    """Pool a model that has one score for two classes, or a score for each class."""
    assert model.scores is not None
    scores = pools.pooled(model.scores, how)
    if scores.ndim == 1:
        finer = model.unrounded if how == "max" else None  # their mean would rank differently
        ranked = None if finer is None else pools.pooled(finer, how)
        return replace(model, scores=scores, predicted=None, unrounded=ranked)
    labels = scores.argmax(1).astype(np.int32)
    if how == "max" and model.kind == "probability":
        scores = scores / scores.sum(1, keepdims=True)
    return replace(model, scores=scores, predicted=labels, unrounded=None)


def check_one_value(
    grid: Grid, pooled: PooledSubjects, cases: Predictions, name: str, role: str
) -> None:
    """Refuse a group or cost column that differs between the rows of one of these cases."""
    assert cases.source_rows is not None
    members, first = _members(pooled, cases.source_rows)
    differs = _differ(grid.column(name, pooled.rows[members]), first)
    if differs.any():
        at = int(differs.argmax())
        subject, places = pooled.describe_conflict(
            (int(members[first[at]]), int(members[at])), grid.where
        )
        raise InputError(
            f"Column {quoted(name)} differs between the rows of {subject} ({places}), which "
            f"{option('per_subject')} makes one case. Choose another column for {option(role)}, or "
            f"leave out {option('per_subject')}."
        )


def pooled_rows(
    grid: Grid, pooled: PooledSubjects, cases: Predictions, positions: Ints
) -> pa.Table:
    """A table row for each pooled case at these positions, with its pooled outputs.

    Cells in which a subject's rows differ are empty. Rows that are no case come as saved.
    """
    assert cases.source_rows is not None
    case = np.searchsorted(cases.source_rows, positions).clip(max=len(cases.truth) - 1)
    if len(positions) == 0 or (cases.source_rows[case] != positions).any():
        return grid.read(grid.columns, positions)
    members, first = _members(pooled, positions)
    saved = grid.read(grid.columns, pooled.rows[members])
    leading = np.searchsorted(pooled.rows[members], positions)
    shown = dict(zip(grid.columns, take_rows(saved, leading).columns, strict=True))
    for name, values in zip(grid.columns, saved.columns, strict=True):
        is_mixed = np.bincount(first, _differ(values, first))[leading] > 0
        shown[name] = contiguous(shown[name]).take(pa.array(np.arange(len(leading)), mask=is_mixed))
    added = {"rows pooled": pa.array(np.bincount(first)[leading])}
    for model in [model.take(case) for model in cases.models]:
        if model.scores is not None:
            top = model.scores if model.scores.ndim == 1 else model.scores.max(1)
            added[f"{model.name} ({pooled.how})"] = pa.array(top)
        if model.scores is None or not cases.is_binary:
            added[f"{model.name} (answer)"] = pa.array(cases.classes).take(predicted(model))
    return pa.table(shown | added)


def _pooled_output(rows: Predictions, model: Model, pools: Pools, how: Pooling) -> Model:
    if model.scores is None or (model.scores.ndim == 1 and not rows.is_binary):
        return _voted(model, pools, how, len(rows.classes))
    pooled = pooled_scores(model, pools, how)
    if rows.is_binary and implied_range(rows, model):  # keep the threshold that the labels imply
        return replace(pooled, predicted=predicted(pooled, default_threshold(rows, model)))
    return pooled


def _voted(model: Model, pools: Pools, how: Pooling, classes: int) -> Model:
    """Pool predicted labels by vote, weighted by their confidence if there is one."""
    labels, confidence = predicted(model), model.scores
    if classes == 2:
        share = pools.pooled(labels.astype(np.float64), how)
        return replace(model, predicted=(share >= 0.5).view(np.int8))
    if how == "max" and confidence is None:
        raise InputError(
            f"{quoted(model.name)} has predicted labels of {classes:,} classes "
            f"and no scores, so none is the highest. For a majority vote, use "
            f"{option('per_subject', 'mean')}."
        )
    answers = Pools.of(pools.of_row * classes + labels, pools.count)
    pooled_confidence = None if confidence is None else answers.pooled(confidence, how)
    votes = (
        np.ones(len(answers.first))
        if pooled_confidence is None
        else pooled_confidence.astype(np.float64)
    )
    if how == "mean":
        votes *= np.bincount(answers.of_row, pools.count)
    pool, label = pools.of_row[answers.first], labels[answers.first]
    order = np.lexsort((label, -votes, pool))
    winners = order[np.searchsorted(pool[order], np.arange(len(pools.first)))]
    return replace(
        model, scores=take(pooled_confidence, winners), predicted=label[winners], unrounded=None
    )


def _members(pooled: PooledSubjects, positions: Ints) -> tuple[Ints, Ints]:
    """The pooled rows of the cases at these positions, and the index of each one's first row."""
    firsts = pooled.pools.first[pooled.pools.of_row]
    members = np.flatnonzero(np.isin(pooled.rows[firsts], positions))
    return members, np.searchsorted(members, firsts[members])


def _differ(values: pa.ChunkedArray, first: Ints) -> Mask:
    """Whether each value is unlike that in its subject's first row. Lists are taken to be."""
    try:
        codes = to_numpy(pc.dictionary_encode(contiguous(values)).indices, MISSING)
    except pa.ArrowNotImplementedError:
        codes = np.arange(len(values))
    return np.asarray(codes != codes[first])
