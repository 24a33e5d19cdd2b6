"""Which class each of a row's scores belongs to, where the names do not say."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ..options import ReadOptions
from ..table.labels import (
    MISSING,
    Labels,
    choose_positive,
    class_name,
    is_whole,
    loose,
    natural_order,
)
from .usable_rows import Output

_CHECKED_CELLS = 2_000_000
_CHECKED_ROWS = 100_000
_FEWEST_TO_TELL = 6  # cases whose scores would move


class Order(NamedTuple):
    classes: tuple[str, ...] | None  # of each score
    renaming: dict[str, str]  # from the truth's indexes to the classes that they stand for
    note: Note | None = None


class Rival(NamedTuple):
    classes: tuple[str, ...]  # the order that fits the truth best
    is_plain: bool  # whether it fits better than chance could make it


def with_class_order(
    truth: Labels,
    outputs: Sequence[Output],
    read_options: ReadOptions,
    count: Floats | None,
    notes: list[Note],
) -> tuple[Labels, list[Output]]:
    """Each column's class. Labels that are indexes into named columns take those names."""
    matched = []
    renaming: dict[str, str] = {}

    def renamed(labels: Labels) -> Labels:
        is_index = set(labels.names) <= renaming.keys()
        return labels.renamed([renaming[name] for name in labels.names]) if is_index else labels

    for output in outputs:
        if output.scores is not None and output.scores.ndim == 2:
            order = _order_of(output, truth, read_options, count)
            if (
                read_options.positive in order.renaming
            ):  # the user calls the classes by their indexes
                order = Order(tuple(order.renaming), {}, order.note)
            output = replace(output, score_classes=order.classes)
            notes += [order.note] if order.note else []
            if order.renaming:
                renaming = order.renaming
                truth = renamed(truth)
        matched.append(output)
    return truth, [replace(o, predicted=o.predicted and renamed(o.predicted)) for o in matched]


def _order_of(
    output: Output, truth: Labels, read_options: ReadOptions, count: Floats | None
) -> Order:
    """`output.score_classes` holds what the columns' names say, if anything."""
    assert output.scores is not None
    width, stated = output.scores.shape[1], read_options.stated_classes
    if stated and len(stated) != width:
        raise InputError(
            f"{option('classes')} names {len(stated):,} classes, but {quoted(output.name)} has "
            f"{width:,} scores a row. Name the class of each score, in order."
        )
    keys = tuple(map(class_name, stated)) or output.score_classes
    slots = _slots(truth, width)
    actual, named = set(map(loose, truth.names)), set(map(loose, keys or ()))
    is_numbered = keys is not None and all(map(is_whole, keys))
    # p1, p2, p3 beside the classes 0, 1, 2 are numbered columns, not named ones.
    if slots is None or (actual & named and (actual <= named or not is_numbered)):
        return Order(keys, {})
    if keys is None and slots == tuple(map(str, range(width))):
        # Indexes stand, however weak the model, unless the scores plainly go with another order.
        is_turned = read_options.reverse and width == 2
        rival = None if is_turned else _rival(output.scores, truth, slots, count)
        if rival is None or not rival.is_plain or _from_predicted(output, truth) == slots:
            return Order(slots, {})

    names = None if is_numbered else keys
    if not stated:
        told = _from_predicted(output, truth)
        slots = told or _likelier_order(output.scores, truth, slots, names)
        if not told and (rival := _rival(output.scores, truth, slots, count)):
            raise Question(
                f"Which class does each score in {quoted(output.name)} belong to? Taken in the "
                f"order {listed(slots)}, they do not go with the truth.",
                "classes",
                [",".join(order) for order in (rival.classes, slots)],
            )
    pairs = ", ".join(
        f"{quoted(key)} is {quoted(slot)}"
        for key, slot in list(
            zip(keys or (f"score {n + 1}" for n in range(width)), slots, strict=True)
        )[:4]
    )
    note = Note(
        "scores-matched-by-order",
        f"The scores in {quoted(output.name)} were matched to the classes by their order: "
        f"{pairs}{', …' if width > 4 else '.'} To change it, use {option('classes')}.",
    )
    if names and (width > 2 or stated) and all(map(is_whole, slots)):
        return Order(names, dict(zip(slots, names, strict=True)), None if stated else note)
    return Order(slots, {}, note)


def _slots(truth: Labels, width: int) -> tuple[str, ...] | None:
    """The class of each score, if they follow the classes' natural order."""
    for first in (0, 1):
        indexes = tuple(map(str, range(first, first + width)))
        if set(truth.names) <= set(indexes):
            return indexes
    return tuple(natural_order(truth.names)) if len(truth.names) == width else None


def _likelier_order(
    scores: Floats, truth: Labels, slots: tuple[str, ...], names: Sequence[str] | None
) -> tuple[str, ...]:
    """`slots` in the order that the columns' names suggest, or in scikit-learn's if that fits."""
    as_text = tuple(sorted(slots))  # scikit-learn puts "B" before "a", and "c10" before "c2"
    if as_text == slots or (len(slots) == 2 and names is not None):
        return _by_convention(slots, names)
    some, rows = _some_rows(scores, truth)
    top = some.argmax(axis=1)
    return max(
        (slots, as_text),
        key=lambda order: np.count_nonzero(truth.recoded(truth.names, order).codes[rows] == top),
    )


def _by_convention(slots: tuple[str, ...], names: Sequence[str] | None) -> tuple[str, ...]:
    """p_yes goes with 1 wherever it stands."""
    if names is None or len(slots) != 2:
        return slots
    ours, theirs = (choose_positive(each, [0, 0], None, None) for each in (slots, names))
    is_known = "guess" not in (ours.basis, theirs.basis)
    return slots[::-1] if is_known and slots.index(ours.name) != names.index(theirs.name) else slots


def _some_rows(scores: Floats, labels: Labels) -> tuple[Floats, np.ndarray]:
    step = max(scores.size // _CHECKED_CELLS, len(scores) // _CHECKED_ROWS) | 1
    rows = np.arange(0, len(scores), step)
    rows = rows[np.isfinite(scores[rows]).all(axis=1) & (labels.codes[rows] != MISSING)]
    return scores[rows], rows


def _from_predicted(output: Output, truth: Labels) -> tuple[str, ...] | None:
    """The predicted labels tell, if each column wins somewhere and always for the same label."""
    scores, labels = output.scores, output.predicted
    if scores is None or labels is None or set(labels.names) != set(truth.names):
        return None
    some, rows = _some_rows(scores, labels)
    pairs = sorted(set(zip(some.argmax(axis=1).tolist(), labels.codes[rows].tolist(), strict=True)))
    is_one_to_one = len(pairs) == len(dict(pairs)) == len({code for _, code in pairs})
    is_whole_order = is_one_to_one and len(pairs) == scores.shape[1]
    return tuple(labels.names[code] for _, code in pairs) if is_whole_order else None


def _rival(
    scores: Floats, truth: Labels, slots: tuple[str, ...], count: Floats | None
) -> Rival | None:
    """Where the scores contradict the order: each should be highest for its own class."""
    some, rows = _some_rows(scores, truth)
    codes = replace(truth, codes=truth.codes[rows]).recoded(truth.names, slots).codes
    weights = np.ones(len(rows)) if count is None else np.nan_to_num(count[rows]).clip(0, 1e15)
    width = len(slots)
    sizes = np.bincount(codes, weights, width)
    present = np.flatnonzero(sizes > 0)
    if len(present) < 2:
        return None
    some = some.astype(np.float64).clip(-1e30, 1e30)
    sums = np.stack([np.bincount(codes, column * weights, width) for column in some.T], axis=1)
    means = (sums[present] / sizes[present, None])[:, present]
    is_own = np.isclose(means.diagonal(), means.max(axis=0))
    if is_own.all():
        return None
    from scipy.optimize import linear_sum_assignment  # slow to import

    # As a column's distance from its mean, so that a common class does not win for being common.
    centre = sums.sum(axis=0) / sizes.sum()
    scale = np.sqrt(np.average((some - centre) ** 2, axis=0, weights=weights)) + 1e-300
    fit = (sums - sizes[:, None] * centre) / scale
    columns = linear_sum_assignment(fit + 1e-9 * np.eye(width), maximize=True)[1]
    if (columns == np.arange(width)).all():
        return None
    is_plain = _is_plainly_better((some - centre) / scale, codes, weights, columns)
    is_reordering = len(set(means.argmax(axis=0).tolist())) == width
    if not (is_plain or is_reordering or is_own.mean() < 0.5):
        return None
    return Rival(tuple(slots[index] for index in np.argsort(columns)), is_plain)


def _is_plainly_better(scores: Floats, codes: Ints, weights: Floats, columns: Ints) -> bool:
    """Whether each class's rows score higher in `columns` than in their own, beyond chance."""
    rows = np.flatnonzero(columns[codes] != codes)
    cases = weights[rows].sum()
    if cases < _FEWEST_TO_TELL:
        return False
    gains = scores[rows, columns[codes[rows]]] - scores[rows, codes[rows]]
    gain = np.average(gains, weights=weights[rows])
    variance = np.average((gains - gain) ** 2, weights=weights[rows])
    # The best of many orders fits somewhat by chance, so the evidence must outweigh their number.
    moved = int(np.count_nonzero(columns != np.arange(len(columns))))
    orders = math.lgamma(len(columns) + 1) - math.lgamma(len(columns) - moved + 1)
    return bool((cases - 1) / 2 * math.log1p(gain**2 / (variance + 1e-12)) > orders + 3)
