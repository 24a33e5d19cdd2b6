"""Which class each score belongs to: the columns of a matrix, or a single score."""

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
    class_named_by,
    is_whole,
    names_a_negative,
    natural_order,
    normalized,
)
from ..table.names import MODEL, PROBABILITY, Name
from .usable_rows import ModelOutput, strided_sample

_CHECKED_CELLS = 2_000_000
_CHECKED_ROWS = 100_000
_FEWEST_TO_TELL = 6  # cases whose scores would move


class _ColumnOrder(NamedTuple):
    classes: tuple[str, ...] | None  # of each score
    renaming: dict[str, str]  # from the truth's indexes to the classes that they stand for
    note: Note | None = None


class _RivalOrder(NamedTuple):
    classes: tuple[str, ...]  # the order that fits the truth best
    is_significant: bool  # whether it fits better than chance could make it


def with_class_order(
    truth: Labels,
    outputs: Sequence[ModelOutput],
    read_options: ReadOptions,
    count: Floats | None,
    notes: list[Note],
) -> tuple[Labels, list[ModelOutput]]:
    """Give each score column its class. Labels that index named columns take those names."""
    matched = []
    renaming: dict[str, str] = {}

    def renamed(labels: Labels) -> Labels:
        is_index = set(labels.names) <= renaming.keys()
        return labels.renamed([renaming[name] for name in labels.names]) if is_index else labels

    for output in outputs:
        if output.scores is not None and output.scores.ndim == 2:
            order = _column_order(output, truth, read_options, count)
            if read_options.positive in order.renaming:  # the user calls classes by their indexes
                order = _ColumnOrder(tuple(order.renaming), {}, order.note)
            output = replace(output, score_classes=order.classes)
            notes += [order.note] if order.note else []
            if order.renaming:
                renaming = order.renaming
                truth = renamed(truth)
        matched.append(output)
    return truth, [replace(o, predicted=o.predicted and renamed(o.predicted)) for o in matched]


def score_class(output: ModelOutput, classes: Sequence[str]) -> str | None:
    """The class that a single score belongs to, where that is known."""
    if output.scores is None or output.scores.ndim == 2:
        return None
    if output.score_classes is None:
        return class_named_by(output.title, classes)
    return next(iter(output.score_classes), None)


def class_by_labels(output: ModelOutput, classes: Sequence[str]) -> str | None:
    """The class that is predicted wherever a single score is high, bar a few rows."""
    scores, labels = output.scores, output.predicted
    if scores is None or scores.ndim == 2 or labels is None or output.is_confidence:
        return None
    rows = strided_sample(len(scores))
    sample, codes = scores[rows].astype(np.float64), labels.codes[rows]
    if len(labels.names) != 2 or 0.5 <= sample.min() <= sample.max() <= 1:  # perhaps a confidence
        return None
    sides = {name: sample[codes == code] for code, name in enumerate(labels.names)}
    if not all(map(len, sides.values())):
        return None
    for low, high in (classes, classes[::-1]):
        is_cut = np.quantile(sides[low], 0.95) <= np.quantile(sides[high], 0.05)
        if is_cut and np.median(sides[low]) < np.median(sides[high]):
            return high
    return None


def with_implied_class(output: ModelOutput, classes: tuple[str, ...], truth: Labels) -> ModelOutput:
    """Mark a single score as the negative class's, where the labels or its name imply that."""
    scores, labels = output.scores, output.predicted
    if scores is None or scores.ndim == 2 or output.score_classes is not None:
        return output
    may_be_confidence = output.is_confidence or (labels is not None and scores.min() >= 0.5)
    if may_be_confidence or score_class(output, classes) is not None:
        return output
    # Without a convention such as 0 and 1, the labels are the only word on what the score is for.
    is_open = choose_positive(classes, [0, 0], None, None).basis != "certain"
    is_negative = is_open and class_by_labels(output, classes) == classes[0]
    if is_negative or _is_named_for_negative(output, scores, classes, truth):
        return replace(output, score_classes=classes[:1])
    return output


def _is_named_for_negative(
    output: ModelOutput, scores: Floats, classes: tuple[str, ...], truth: Labels
) -> bool:
    """Whether a score names the negative class in other words, as p_benign does beside 0 and 1.

    The name and the values must both say so, since a model may simply be wrong.
    """
    title, labels = Name.of(output.title), output.predicted
    if not title.stem:
        return False

    def scores_by_class(by: Labels) -> list[Floats]:
        codes = by.recoded(by.names, classes).codes
        return [scores[codes == code] for code in (0, 1)]

    if names_a_negative(output.title):
        negative, positive = scores_by_class(truth)
        return bool(len(negative) and len(positive) and negative.mean() > positive.mean())
    if labels is not None and title.has(PROBABILITY) and not title.has(MODEL):
        negative, positive = scores_by_class(labels)
        return bool(len(negative) and len(positive) and negative.min() >= 0.5 >= positive.max())
    return False


def _column_order(
    output: ModelOutput, truth: Labels, read_options: ReadOptions, count: Floats | None
) -> _ColumnOrder:
    """Match score columns to classes: by their names if those fit, and else by position."""
    assert output.scores is not None
    width, is_stated = output.scores.shape[1], bool(read_options.stated_classes)
    keys = _stated_keys(output.name, width, read_options) or output.score_classes
    order = _default_order(truth, width)
    if order is None or (keys and _name_the_classes(keys, truth)):
        return _ColumnOrder(keys, {})
    if keys is None and _indexes_hold(output, truth, order, count, reverse=read_options.reverse):
        return _ColumnOrder(order, {})
    names = None if keys is None or all(map(is_whole, keys)) else keys
    if not is_stated:
        order = _order_from_predicted(output, truth) or _checked_order(
            output, truth, _likelier_order(output.scores, truth, order, names), count
        )
    note = _order_note(output.name, keys, order)
    if names and (width > 2 or is_stated) and all(map(is_whole, order)):
        return _ColumnOrder(
            names, dict(zip(order, names, strict=True)), None if is_stated else note
        )
    return _ColumnOrder(order, {}, note)


def _stated_keys(model: str, width: int, read_options: ReadOptions) -> tuple[str, ...]:
    """The class of each column as the user gave it, if at all."""
    stated = read_options.stated_classes
    if stated and len(stated) != width:
        raise InputError(
            f"{option('classes')} names {len(stated):,} classes, but {quoted(model)} has "
            f"{width:,} scores a row. Name the class of each score, in order."
        )
    return tuple(map(class_name, stated))


def _name_the_classes(keys: Sequence[str], truth: Labels) -> bool:
    """Whether the keys are class names. p1, p2, p3 beside 0, 1, 2 are only numbered columns."""
    actual, named = set(map(normalized, truth.names)), set(map(normalized, keys))
    return bool(actual & named) and (actual <= named or not all(map(is_whole, keys)))


def _indexes_hold(
    output: ModelOutput,
    truth: Labels,
    order: tuple[str, ...],
    count: Floats | None,
    *,
    reverse: bool,
) -> bool:
    """Whether column i is class i: so it is, however weak the model, unless plainly disproved."""
    assert output.scores is not None
    if order != tuple(map(str, range(len(order)))):
        return False
    if reverse and len(order) == 2:
        return True
    rival = _rival_order(output.scores, truth, order, count)
    return not (rival and rival.is_significant) or _order_from_predicted(output, truth) == order


def _checked_order(
    output: ModelOutput, truth: Labels, order: tuple[str, ...], count: Floats | None
) -> tuple[str, ...]:
    """Return `order`, or ask if the scores go better with another."""
    assert output.scores is not None
    if rival := _rival_order(output.scores, truth, order, count):
        raise Question(
            f"Which class does each score in {quoted(output.name)} belong to? Taken in the "
            f"order {listed(order)}, they do not go with the truth.",
            "classes",
            [",".join(rival.classes), ",".join(order)],
        )
    return order


def _order_note(model: str, keys: Sequence[str] | None, order: Sequence[str]) -> Note:
    keys = keys or [f"score {n + 1}" for n in range(len(order))]
    pairs = [f"{quoted(key)} is {quoted(name)}" for key, name in zip(keys, order, strict=True)]
    return Note(
        "scores-matched-by-order",
        f"The scores in {quoted(model)} were matched to the classes by their order: "
        f"{', '.join(pairs[:4])}{', …' if len(pairs) > 4 else '.'} To change it, use "
        f"{option('classes')}.",
    )


def _default_order(truth: Labels, width: int) -> tuple[str, ...] | None:
    """The class of each score, if they follow the classes' natural order."""
    for first in (0, 1):
        indexes = tuple(map(str, range(first, first + width)))
        if set(truth.names) <= set(indexes):
            return indexes
    return tuple(natural_order(truth.names)) if len(truth.names) == width else None


def _likelier_order(
    scores: Floats, truth: Labels, order: tuple[str, ...], names: Sequence[str] | None
) -> tuple[str, ...]:
    """The order that the columns' names suggest, or scikit-learn's if that fits better."""
    as_text = tuple(sorted(order))  # scikit-learn puts "B" before "a", and "c10" before "c2"
    if as_text == order or (len(order) == 2 and names is not None):
        return _by_convention(order, names)
    sample, rows = _sampled_rows(scores, truth)
    top = sample.argmax(axis=1)
    return max(
        (order, as_text),
        key=lambda candidate: np.count_nonzero(
            truth.recoded(truth.names, candidate).codes[rows] == top
        ),
    )


def _by_convention(order: tuple[str, ...], names: Sequence[str] | None) -> tuple[str, ...]:
    """Of two classes, the order that pairs the conventional positives: p_yes goes with 1."""
    if names is None or len(order) != 2:
        return order
    ours, theirs = (choose_positive(classes, [0, 0], None, None) for classes in (order, names))
    is_known = "guess" not in (ours.basis, theirs.basis)
    return order[::-1] if is_known and order.index(ours.name) != names.index(theirs.name) else order


def _sampled_rows(scores: Floats, labels: Labels) -> tuple[Floats, np.ndarray]:
    """The scores and positions of an even sample of the complete rows."""
    step = max(scores.size // _CHECKED_CELLS, len(scores) // _CHECKED_ROWS) | 1
    rows = np.arange(0, len(scores), step)
    rows = rows[np.isfinite(scores[rows]).all(axis=1) & (labels.codes[rows] != MISSING)]
    return scores[rows], rows


def _order_from_predicted(output: ModelOutput, truth: Labels) -> tuple[str, ...] | None:
    """The order that the predicted labels show, if each column wins for exactly one label."""
    scores, labels = output.scores, output.predicted
    if scores is None or labels is None or set(labels.names) != set(truth.names):
        return None
    sample, rows = _sampled_rows(scores, labels)
    pairs = sorted(
        set(zip(sample.argmax(axis=1).tolist(), labels.codes[rows].tolist(), strict=True))
    )
    is_one_to_one = len(pairs) == len(dict(pairs)) == len({code for _, code in pairs})
    is_whole_order = is_one_to_one and len(pairs) == scores.shape[1]
    return tuple(labels.names[code] for _, code in pairs) if is_whole_order else None


def _rival_order(
    scores: Floats, truth: Labels, order: tuple[str, ...], count: Floats | None
) -> _RivalOrder | None:
    """A better order, if the scores contradict this one: each should be highest for its class.

    It is found as a linear assignment of the standardised columns to the classes.
    """
    sample, rows = _sampled_rows(scores, truth)
    codes = replace(truth, codes=truth.codes[rows]).recoded(truth.names, order).codes
    weights = np.ones(len(rows)) if count is None else np.nan_to_num(count[rows]).clip(0, 1e15)
    width = len(order)
    sizes = np.bincount(codes, weights, width)
    present = np.flatnonzero(sizes > 0)
    if len(present) < 2:
        return None
    sample = sample.astype(np.float64).clip(-1e30, 1e30)
    sums = np.stack([np.bincount(codes, column * weights, width) for column in sample.T], axis=1)
    means = (sums[present] / sizes[present, None])[:, present]
    is_highest = np.isclose(means.diagonal(), means.max(axis=0))
    if is_highest.all():
        return None
    from scipy.optimize import linear_sum_assignment  # slow to import

    # As a column's distance from its mean, so that a common class does not win for being common.
    centre = sums.sum(axis=0) / sizes.sum()
    scale = np.sqrt(np.average((sample - centre) ** 2, axis=0, weights=weights)) + 1e-300
    fit = (sums - sizes[:, None] * centre) / scale
    columns = linear_sum_assignment(fit + 1e-9 * np.eye(width), maximize=True)[1]
    if (columns == np.arange(width)).all():
        return None
    is_significant = _is_significantly_better((sample - centre) / scale, codes, weights, columns)
    is_reordering = len(set(means.argmax(axis=0).tolist())) == width
    if not (is_significant or is_reordering or is_highest.mean() < 0.5):
        return None
    return _RivalOrder(tuple(order[index] for index in np.argsort(columns)), is_significant)


def _is_significantly_better(scores: Floats, codes: Ints, weights: Floats, columns: Ints) -> bool:
    """Whether each class scores higher in `columns` than in its own: a likelihood-ratio test."""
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
