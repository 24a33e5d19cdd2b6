"""One model's output, matched to the classes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.arrays import Floats, Ints, map_rows
from ...core.messages import InputError, Note, listed, quoted
from ...core.option_names import option
from ...core.predictions import Kind, kind_of
from ..table.labels import Labels, choose_positive, class_named_by, names_a_negative, natural_order
from ..table.names import MODEL, PROBABILITY, Name
from .score_kinds import with_overshoot
from .score_transforms import (
    Step,
    clipped,
    from_confidence,
    from_logits,
    from_percent,
    in_columns,
    reversed_model,
    with_even_odds,
    with_top_labels,
)
from .usable_rows import Output, looks_like_confidence, spread

_MOST_DRIFT = 0.02
_SIGNIFICANT_BITS = (8, 11)  # of bfloat16 and float16


def score_class(output: Output, classes: Sequence[str]) -> str | None:
    """The class that a single score belongs to, where that is known."""
    if output.scores is None or output.scores.ndim == 2:
        return None
    if output.score_classes is None:
        return class_named_by(output.title, classes)
    return next(iter(output.score_classes), None)


def class_by_labels(output: Output, classes: Sequence[str]) -> str | None:
    """The class that is predicted wherever a single score is high, bar a few rows."""
    scores, labels = output.scores, output.predicted
    if scores is None or scores.ndim == 2 or labels is None or output.is_confidence:
        return None
    rows = spread(len(scores))
    some, codes = scores[rows].astype(np.float64), labels.codes[rows]
    if len(labels.names) != 2 or 0.5 <= some.min() <= some.max() <= 1:  # perhaps a confidence
        return None
    sides = {name: some[codes == code] for code, name in enumerate(labels.names)}
    if not all(map(len, sides.values())):
        return None
    for low, high in (classes, classes[::-1]):
        is_cut = np.quantile(sides[low], 0.95) <= np.quantile(sides[high], 0.05)
        if is_cut and np.median(sides[low]) < np.median(sides[high]):
            return high
    return None


def with_implied_class(output: Output, classes: tuple[str, ...], truth: Labels) -> Output:
    """A score may name the negative class in other words than the truth: p_benign beside 0 and 1.

    The name and the values must both say so, since a model may simply be wrong.
    """
    scores, labels, column = output.scores, output.predicted, output.title
    if scores is None or scores.ndim == 2 or output.score_classes is not None:
        return output
    title = Name.of(column)
    may_be_confidence = output.is_confidence or (labels is not None and scores.min() >= 0.5)
    if may_be_confidence or score_class(output, classes) is not None:
        return output
    # Without a convention such as 0 and 1, the labels are the only word on what the score is for.
    is_open = choose_positive(classes, [0, 0], None, None).basis != "certain"
    if is_open and class_by_labels(output, classes) == classes[0]:
        return replace(output, score_classes=classes[:1])
    if not title.stem:
        return output

    def sides(by: Labels) -> list[Floats]:
        codes = by.recoded(by.names, classes).codes
        return [scores[codes == code] for code in (0, 1)]

    if names_a_negative(column):
        negative, positive = sides(truth)
        is_implied = len(negative) and len(positive) and negative.mean() > positive.mean()
    elif labels is not None and title.has(PROBABILITY) and not title.has(MODEL):
        negative, positive = sides(labels)
        is_implied = len(negative) and len(positive) and negative.min() >= 0.5 >= positive.max()
    else:
        return output
    return replace(output, score_classes=classes[:1]) if is_implied else output


def steps_for(
    output: Output,
    labels: Ints | None,
    classes: tuple[str, ...],
    truth: Labels,
    count: Floats | None,
    notes: list[Note],
) -> tuple[Kind, list[Step]]:
    """The kind of model that these rows make, and how. `labels` index into `classes`."""
    name, scores = output.name, output.scores
    if scores is None:
        return "label", []
    if scores.ndim == 2:
        columns = _columns_in_order(output, scores.shape[1], classes)
        steps = to_probabilities(output, scores, notes)
        if len(classes) == 2:
            return "probability", [*steps, partial(in_columns, columns[1])]
        if labels is None:
            steps.insert(0, partial(with_top_labels, columns))
        if columns != sorted(columns):
            steps.append(partial(in_columns, columns))
        return "probability", steps
    if len(classes) > 2:
        if labels is None:
            rarest = truth.names[int(np.argmin(truth.sizes()))]
            first = output.where(int(np.argmax(truth.codes == truth.names.index(rarest))))
            raise InputError(
                f"Column {quoted(truth.column)} has {len(classes):,} classes ({listed(classes)}; "
                f"the rarest, {quoted(rarest)}, is first in {first}), but {quoted(name)} is a "
                f"single score. Correct the labels, choose another {option('truth')}, or give a "
                f"score per class or {option('predicted')}. {_to_ignore(truth.names)}"
            )
        return "confidence", []
    kind, steps = _binary_steps(output, scores, labels, classes, notes)
    if kind == "raw" and not output.is_logits:
        output = with_overshoot(output, truth, count, notes)
        if output.even_odds is not None:
            steps.insert(0, partial(with_even_odds, output.even_odds))
    return kind, steps


def _binary_steps(
    output: Output, scores: Floats, labels: Ints | None, classes: Sequence[str], notes: list[Note]
) -> tuple[Kind, list[Step]]:
    own_class, kind = score_class(output, classes), kind_of(scores)
    if labels is not None and _is_confidence(output, scores, labels, own_class):
        if kind != "probability":
            raise InputError(f"The confidences in {quoted(output.name)} must lie from 0 to 1.")
        notes.append(
            Note(
                "score-is-confidence",
                f"{quoted(output.name)} is the confidence in the predicted label, and was "
                f"turned into the probability of {quoted(classes[1])}.",
            )
        )
        return kind, [from_confidence]
    if own_class != classes[0]:
        return kind, []
    opposite = "1 minus it" if kind == "probability" else "its negative"
    notes.append(
        Note(
            "score-of-other-class",
            f"{quoted(output.name)} scores {quoted(classes[0])}, so the score of "
            f"{quoted(classes[1])} is {opposite}.",
        )
    )
    return kind, [reversed_model]


def _is_confidence(output: Output, scores: Floats, labels: Ints, own_class: str | None) -> bool:
    if output.is_confidence is not None:
        return output.is_confidence
    return own_class is None and looks_like_confidence(scores, labels)


def _columns_in_order(output: Output, width: int, classes: Sequence[str]) -> list[int]:
    """The score column of each class."""
    named = output.score_classes or natural_order(classes)
    if len(named) != width:
        raise InputError(
            f"{quoted(output.name)} has {width:,} scores a row, but there are {len(named):,} "
            f"classes ({listed(named)}). Name the class of each score ({option('classes')})."
            + (f" {_to_ignore(named)}" if len(named) > width else "")
        )
    column = {name: index for index, name in enumerate(named)}
    if len(column) < width:
        twice = next(name for index, name in enumerate(named) if column[name] != index)
        raise InputError(
            f"Class {quoted(twice)} has two score columns. Choose with {option('score')}."
        )
    if absent := [name for name in classes if name not in column]:
        raise InputError(
            f"Class {listed(absent)} has no score column; there are columns for {listed(named)}. "
            f"Add the column, or correct the label. {_to_ignore(absent)}"
        )
    return [column[name] for name in classes]


def _to_ignore(suspects: Sequence[str]) -> str:
    likeliest = suspects[0] if len(suspects) == 1 else "-1" if "-1" in suspects else None
    return f"If a label marks rows to leave out, use {option('ignore_label', likeliest)}."


def to_probabilities(output: Output, scores: Floats, notes: list[Note]) -> list[Step]:
    """What makes probabilities of a column per class."""
    is_logits = kind_of(scores) == "raw" if output.is_logits is None else output.is_logits
    if output.is_logits is None and is_logits and _has_drifted_past_one(scores):
        _check_sums(output, scores, notes)
        return [clipped]
    if not is_logits:
        _check_sums(output, scores, notes)
        return []
    if scores.min() >= 0 and np.allclose(scores.sum(1), 100, rtol=_MOST_DRIFT):
        notes.append(
            Note(
                "percentages",
                f"The scores in {quoted(output.name)} sum to 100, and were read as percentages.",
            )
        )
        _check_sums(output, scores / 100, notes)
        return [from_percent]
    notes.append(
        Note(
            "softmax-applied",
            f"The scores in {quoted(output.name)} are not probabilities, so they were read as "
            "logits and given a softmax.",
        )
    )
    return [from_logits]


def _has_drifted_past_one(scores: Floats) -> bool:
    past = max(-float(scores.min()), float(scores.max()) - 1)
    return past < 1e-6 or (past <= _MOST_DRIFT and bool(_errors(scores).max() <= _MOST_DRIFT))


def _errors(scores: Floats) -> Floats:
    errors: Floats = np.abs(map_rows(lambda rows: rows.sum(1, dtype=np.float64), scores) - 1)
    return errors


def _check_sums(output: Output, scores: Floats, notes: list[Note]) -> None:
    errors = _errors(scores)
    worst = int(errors.argmax())
    error = float(errors[worst])
    if error <= max(1e-4, 2 * float(np.finfo(scores.dtype).eps)) or error <= _rounding(scores):
        return
    if error > _MOST_DRIFT + 1e-6:
        columns = f" ({listed(output.score_classes)})" if output.score_classes else ""
        raise InputError(
            f"The probabilities in {quoted(output.name)}{columns} sum to "
            f"{scores[worst].sum():.6g} in {output.where(worst)}, not 1. A class's column may be "
            "missing, or each class may have been scored on its own. Add the column, or divide "
            "each row by its sum."
        )
    text = (
        f"The probabilities in {quoted(output.name)} do not quite sum to 1: the sums are off by up "
        f"to {error:.2g}, in {output.where(worst)}. They were used as given."
    )
    notes.append(Note("sums-drift", text))


def _rounding(scores: Floats) -> float:
    """How far off a sum can be for the digits, and the bits, that the values were saved with."""
    scores = scores.astype(np.promote_types(scores.dtype, np.float32), copy=False)
    digits = next((d for d in range(1, 9) if np.allclose(scores.round(d), scores, 1e-6, 0)), 9)
    half_digit = 0.5 * 10.0**-digits
    some = scores[spread(len(scores))].ravel()[:5_000].astype(np.float64)
    fraction, exponent = np.frexp(some)

    def fits(bits: int) -> bool:
        nearest = np.ldexp(np.round(fraction * 2**bits), exponent - bits)
        # A float16 is also written with just the digits that tell it from its neighbours.
        shortest = some.astype(np.float16).astype(str).astype(np.float64)
        return np.allclose(nearest, some, 1e-5, half_digit) or (
            bits == 11 and np.allclose(shortest, some, 1e-6, 0)
        )

    # Each value is rounded once, and so was the sum that it was divided by.
    of_format = next((2.0 ** (1 - bits) for bits in _SIGNIFICANT_BITS if fits(bits)), 0)
    return float(min(scores.shape[1] * half_digit, 0.25) + of_format + 1e-6)
