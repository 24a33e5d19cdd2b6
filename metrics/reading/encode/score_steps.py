"""Choose the steps that turn one model's output into scores for the classes, and check them."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ...core.arrays import Floats, Ints, map_rows
from ...core.messages import InputError, Note, listed, quoted
from ...core.option_names import option
from ...core.predictions import Kind, Model, kind_of
from ..table.labels import Labels, natural_order
from .score_classes import score_class
from .score_kinds import with_overshoot
from .score_transforms import (
    ScoreTransform,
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
from .usable_rows import ModelOutput, strided_sample

_SUM_TOLERANCE = 0.02
_SIGNIFICANT_BITS = (8, 11)  # of bfloat16 and float16


def make_model(
    output: ModelOutput,
    classes: tuple[str, ...],
    truth: Labels,
    count: Floats | None,
    notes: list[Note],
    *,
    reverse: bool,
) -> tuple[Model, ScoreTransform]:
    """The `Model` for an output, and the transform that leads to it from the saved numbers."""
    scores, predicted = output.scores, output.predicted
    labels = None if predicted is None else predicted.recoded(predicted.names, classes).codes
    kind, steps = _choose_steps(output, labels, classes, truth, count, notes)
    transform = ScoreTransform(
        kind,
        (*steps, reversed_model) if reverse else tuple(steps),
        predicted.read_as if predicted else {},
        None if scores is None else scores[:0].copy(),
    )
    model = transform.model(output.name, scores, labels)
    return model, replace(transform, steps=(*output.applied_steps, *transform.steps))


def _choose_steps(
    output: ModelOutput,
    labels: Ints | None,
    classes: tuple[str, ...],
    truth: Labels,
    count: Floats | None,
    notes: list[Note],
) -> tuple[Kind, list[Step]]:
    """The kind of model and the steps that make its scores. `labels` index into `classes`."""
    name, scores = output.name, output.scores
    if scores is None:
        return "label", []
    if scores.ndim == 2:
        columns = _columns_in_order(output, scores.shape[1], classes)
        steps = _probability_steps(output, scores, notes)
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
                f"score per class or {option('predicted')}. {_ignore_hint(truth.names)}"
            )
        return "confidence", []
    kind, steps = _binary_steps(output, scores, labels, classes, notes)
    if kind == "raw" and not output.is_logits:
        output = with_overshoot(output, truth, count, notes)
        if output.even_odds is not None:
            steps.insert(0, partial(with_even_odds, output.even_odds))
    return kind, steps


def _binary_steps(
    output: ModelOutput,
    scores: Floats,
    labels: Ints | None,
    classes: Sequence[str],
    notes: list[Note],
) -> tuple[Kind, list[Step]]:
    """The steps that make a single score that of the positive class."""
    scored_class, kind = score_class(output, classes), kind_of(scores)
    if labels is not None and _is_confidence(output, scores, labels, scored_class):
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
    if scored_class != classes[0]:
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


def _is_confidence(
    output: ModelOutput, scores: Floats, labels: Ints, scored_class: str | None
) -> bool:
    """Whether the score is the confidence in the predicted label.

    Unless that is settled, it must never be under 0.5, and be high for some predicted negatives.
    """
    if output.is_confidence is not None:
        return output.is_confidence
    if scored_class is not None or scores.min() < 0.5 or scores.max() > 1:
        return False
    highest_negative = scores.max(where=labels == 0, initial=0)
    lowest_positive = scores.min(where=labels == 1, initial=1)
    return bool(highest_negative > 0.5 and highest_negative >= lowest_positive)


def _columns_in_order(output: ModelOutput, width: int, classes: Sequence[str]) -> list[int]:
    """The score column of each class."""
    named = output.score_classes or natural_order(classes)
    if len(named) != width:
        raise InputError(
            f"{quoted(output.name)} has {width:,} scores a row, but there are {len(named):,} "
            f"classes ({listed(named)}). Name the class of each score ({option('classes')})."
            + (f" {_ignore_hint(named)}" if len(named) > width else "")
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
            f"Add the column, or correct the label. {_ignore_hint(absent)}"
        )
    return [column[name] for name in classes]


def _ignore_hint(suspects: Sequence[str]) -> str:
    likeliest = suspects[0] if len(suspects) == 1 else "-1" if "-1" in suspects else None
    return f"If a label marks rows to leave out, use {option('ignore_label', likeliest)}."


def _probability_steps(output: ModelOutput, scores: Floats, notes: list[Note]) -> list[Step]:
    """The steps that make probabilities of a score per class: clipping, percent or softmax."""
    is_logits = kind_of(scores) == "raw" if output.is_logits is None else output.is_logits
    if output.is_logits is None and is_logits and _is_barely_out_of_range(scores):
        _check_sums(output, scores, notes)
        return [clipped]
    if not is_logits:
        _check_sums(output, scores, notes)
        return []
    if scores.min() >= 0 and np.allclose(scores.sum(1), 100, rtol=_SUM_TOLERANCE):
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


def _is_barely_out_of_range(scores: Floats) -> bool:
    """Whether these are probabilities that rounding has pushed past 0 or 1."""
    past = max(-float(scores.min()), float(scores.max()) - 1)
    return past < 1e-6 or (
        past <= _SUM_TOLERANCE and bool(_sum_errors(scores).max() <= _SUM_TOLERANCE)
    )


def _sum_errors(scores: Floats) -> Floats:
    errors: Floats = np.abs(map_rows(lambda rows: rows.sum(1, dtype=np.float64), scores) - 1)
    return errors


def _check_sums(output: ModelOutput, scores: Floats, notes: list[Note]) -> None:
    """Refuse rows of probabilities that are far from summing to 1, and note a smaller error."""
    errors = _sum_errors(scores)
    worst = int(errors.argmax())
    error = float(errors[worst])
    if error <= max(1e-4, 2 * float(np.finfo(scores.dtype).eps)) or error <= _rounding_error(
        scores
    ):
        return
    if error > _SUM_TOLERANCE + 1e-6:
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


def _rounding_error(scores: Floats) -> float:
    """How far from 1 a row's sum can be, given the digits and bits that it was saved with."""
    scores = scores.astype(np.promote_types(scores.dtype, np.float32), copy=False)
    digits = next((d for d in range(1, 9) if np.allclose(scores.round(d), scores, 1e-6, 0)), 9)
    half_digit = 0.5 * 10.0**-digits
    sample = scores[strided_sample(len(scores))].ravel()[:5_000].astype(np.float64)
    fraction, exponent = np.frexp(sample)

    def fits(bits: int) -> bool:
        nearest = np.ldexp(np.round(fraction * 2**bits), exponent - bits)
        # A float16 is also written with just the digits that tell it from its neighbours.
        shortest = sample.astype(np.float16).astype(str).astype(np.float64)
        return np.allclose(nearest, sample, 1e-5, half_digit) or (
            bits == 11 and np.allclose(shortest, sample, 1e-6, 0)
        )

    # Each value is rounded once, and so was the sum that it was divided by.
    of_format = next((2.0 ** (1 - bits) for bits in _SIGNIFICANT_BITS if fits(bits)), 0)
    return float(min(scores.shape[1] * half_digit, 0.25) + of_format + 1e-6)
