"""Sampling weights, checked."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Note, Question, counted, quoted
from ...core.option_names import option
from ...core.predictions import Predictions
from ...core.sampling import Sampling, take
from ..options import NONE
from ..table.grid import Where

LIGHTEST, HEAVIEST = 1e-30, 1e30  # so that no product of four sums can overflow or vanish


class Weights(NamedTuple):
    column: str
    values: Floats  # for every row of the table
    is_guessed: bool = False
    switch: str = option("weight", NONE)  # how the user leaves them out


def weighted(
    rows: Predictions,
    weights: Weights,
    used: Sequence[Ints | slice],
    others: Sequence[Ints],
    where: Where,
) -> Predictions:
    """Without the rows that weigh nothing.

    `used` holds the rows of each part that the results rest on, and `others` those of the rest.
    """
    given = weights.values if rows.source_rows is None else weights.values[rows.source_rows]
    weight = given.astype(np.float64, copy=bool(others))

    def where_in(part: Ints | slice) -> Where:
        return lambda at: where(int(rows.positions(np.arange(len(weight)))[part][at]))

    for part in others:
        if np.isnan(weight[part]).all():  # training rows may have no weights
            weight[part] = 1
    for each in (*used, *[slice(None)] * bool(others)):
        _check(weights, weight[each], where_in(each))
    if weights.is_guessed and any(np.ptp(weight[part]) for part in used):
        for each in (*used, *others, slice(None)):
            count = take(rows.sampling.count, each)
            _ask_if_balancing(weights.column, weight[each], rows.truth[each], count)
    if weight.min() == 0:
        kept = np.flatnonzero(weight)
        lost = rows.cases - (rest := rows.take(kept)).cases
        note = Note("weight-zero", f"Left out {counted(lost, 'row')} with a weight of 0.")
        rows, weight = rest.with_notes((*rows.notes, note), rows.rows_left_out + lost), weight[kept]
    if (weight == 1).all():
        return rows
    return replace(rows, sampling=Sampling.of(rows.sampling.count, weight, rows.sampling.subject))


def _check(given: Weights, weights: Floats, where: Where) -> None:
    lowest, highest = weights.min(), weights.max()
    column, remedy = given.column, f"Correct it, or leave the weights out ({given.switch})."
    if not 0 <= lowest <= highest <= HEAVIEST:
        at = int(np.argmax(~((weights >= 0) & (weights <= HEAVIEST))))
        found = "missing" if np.isnan(weights[at]) else f"{weights[at]:g}"
        raise InputError(
            f"The weight in {quoted(column)}, {where(at)}, is {found}. A weight is "
            f"a number from 0 to {HEAVIEST:g}. {remedy}"
        )
    if highest < LIGHTEST:
        raise InputError(f"Every weight in {quoted(column)} is 0, from {where(0)} on. {remedy}")


def _ask_if_balancing(column: str, weights: Floats, truth: Ints, count: Ints | None) -> None:
    """Such weights are made for training, and would hide how rare a class is."""
    rows, mass = np.bincount(truth, count), weights if count is None else weights * count
    sums, rows = np.bincount(truth, mass)[rows > 0], rows[rows > 0]
    if 0 < sums.max() <= 1.01 * sums.min() and rows.max() > 1.1 * rows.min():
        raise Question(
            f"The weights in {quoted(column)} make the classes exactly equal in size, as weights "
            "for training do. Should the results be weighted by them all the same?",
            "weight",
            (column, NONE),
        )
