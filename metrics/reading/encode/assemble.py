"""Columns with known roles, checked and joined into `Predictions`, for files and arrays alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np

from ...core.arrays import Floats, Ints, tally_codes
from ...core.evaluation import binary_ranking
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ...core.predictions import MAX_MODELS, Model, Predictions
from ...core.sampling import Sampling, take
from ..options import ReadOptions
from ..table.grid import Where, row_by_position
from ..table.labels import Labels, choose_positive
from .classes import (
    SpareColumns,
    all_classes,
    with_common_labels,
    without_abstentions,
    without_ignored,
)
from .score_classes import class_by_labels, score_class, with_class_order, with_implied_class
from .score_kinds import with_kinds
from .score_steps import make_model
from .score_transforms import ScoreTransform
from .usable_rows import CountColumn, ModelOutput, omitted_rows, usable_rows

_Basis = Literal["certain", "custom", "labels", "guess"]  # for the choice of the positive class
_DOUBTFUL_BASES = {
    "labels": ("positive-from-labels", "since it is predicted where the score is high"),
    "guess": ("positive-guessed", "which is a guess"),
}


def assemble(
    truth: Labels,
    outputs: Sequence[ModelOutput],
    read_options: ReadOptions,
    count: CountColumn | None = None,
    where: Where = row_by_position,
    stacked: Mapping[str, Ints] | None = None,
    spare: SpareColumns = tuple,
) -> tuple[Predictions, tuple[ScoreTransform, ...]]:
    """Check and encode a truth and the models' outputs. Also returns each model's transform.

    `stacked` gives each model's rows, case by case, where the models share the columns.
    """
    notes: list[Note] = []
    counts = count.values if count else None
    truth, ignored = without_ignored(truth, outputs, read_options, notes)
    outputs = [without_abstentions(output, truth, read_options) for output in outputs]
    outputs = with_kinds(outputs, truth, counts, read_options.score_kind, spare, notes)
    truth, outputs = with_class_order(truth, outputs, read_options, counts, notes)
    if stacked:  # only now, so that a column has one meaning for all the models in it
        first = next(iter(stacked.values()))
        truth, outputs = truth.take(first), _unstacked(outputs, stacked)
        ignored, counts = ignored and ignored.take(first), take(counts, first)
        count = count and count._replace(values=count.values[first])
    if len(outputs) > MAX_MODELS:
        raise InputError(f"There are {len(outputs)} models; the limit is {MAX_MODELS}.")
    truth, outputs = with_common_labels(truth, outputs, read_options, spare, notes)

    usable = usable_rows(truth, outputs, ignored, count, where, notes)
    every_truth, every_count = truth, counts
    if (kept := usable.kept) is not None:
        truth, counts = truth.take(kept), take(counts, kept)
        outputs = [output.take(kept) for output in outputs]
    cases = None if counts is None else counts.astype(np.int64)

    classes, basis = _ordered_classes(truth, outputs, cases, read_options)
    models, transforms = _models(outputs, classes, truth, counts, read_options, notes)
    predictions = Predictions(
        truth.recoded(truth.names, classes).codes,
        classes,
        tuple(replace(m, share_answered=s) for m, s in zip(models, usable.answered, strict=True)),
        Sampling.of(cases),
        kept,
        usable.left_out,
        (*notes, *_positive_class_notes(classes, basis)),
        omitted_rows(usable, every_truth, ignored, every_count, classes),
    )
    if basis in ("custom", "guess"):
        _check_guess(predictions)
    return predictions, transforms


def _unstacked(outputs: Sequence[ModelOutput], stacked: Mapping[str, Ints]) -> list[ModelOutput]:
    """An output for each stacked model and each output column."""
    return [
        replace(output.take(rows), name=model if len(outputs) == 1 else f"{model}: {output.name}")
        for model, rows in stacked.items()
        for output in outputs
    ]


def _models(
    outputs: Sequence[ModelOutput],
    classes: tuple[str, ...],
    truth: Labels,
    counts: Floats | None,
    read_options: ReadOptions,
    notes: list[Note],
) -> tuple[tuple[Model, ...], tuple[ScoreTransform, ...]]:
    reverse = read_options.reverse
    if len(classes) == 2 and not reverse:
        outputs = [with_implied_class(output, classes, truth) for output in outputs]
    pairs = [
        make_model(output, classes, truth, counts, notes, reverse=reverse) for output in outputs
    ]
    if reverse:
        text = "The score is reversed: a threshold applies to 1 - p, or to minus a raw score."
        notes.append(Note("score-reversed", text))
    models, transforms = zip(*pairs, strict=True)
    return models, transforms


def _ordered_classes(
    truth: Labels, outputs: Sequence[ModelOutput], cases: Ints | None, read_options: ReadOptions
) -> tuple[tuple[str, ...], _Basis]:
    """The classes, with the positive one of two last, and the ground for that choice."""
    classes = all_classes(truth, outputs, read_options)
    if len(classes) != 2:
        if read_options.reverse:
            raise InputError(
                f"Column {quoted(truth.column)} has {len(classes):,} classes ({listed(classes)}), "
                f"and {option('reverse')} needs two. Leave it out."
            )
        return classes, "certain"
    sizes = tally_codes(truth.recoded(truth.names, classes).codes, cases, 2).tolist()
    named = {score_class(output, classes) for output in outputs}
    by_score = named.pop() if len(named) == 1 else None
    positive, basis = choose_positive(classes, sizes, read_options.positive, by_score)
    if basis == "guess" and not read_options.reverse:
        by_labels = {class_by_labels(output, classes) for output in outputs} - {None}
        if len(by_labels) == 1:
            return (classes if classes[1] in by_labels else classes[::-1]), "labels"
    return (classes if classes[1] == positive else classes[::-1]), basis


def _positive_class_notes(classes: Sequence[str], basis: _Basis) -> list[Note]:
    if basis not in _DOUBTFUL_BASES:
        return []
    code, reason = _DOUBTFUL_BASES[basis]
    text = f"{quoted(classes[1])} was taken as the positive class, {reason}."
    return [Note(code, f"{text} To change it, use {option('positive')}.")]


def _check_guess(predictions: Predictions) -> None:
    """Ask for the positive class if the guessed one gives a mean AUC under 0.5."""
    aucs = [binary_ranking(predictions, model).roc_auc.value for model in predictions.models]
    known = [auc for auc in aucs if auc is not None]
    if known and sum(known) / len(known) < 0.5:
        negative, positive = predictions.classes
        raise Question(
            f"Which class is the positive one? The guess was {quoted(positive)}, but higher "
            f"scores go with {quoted(negative)}.",
            "positive",
            predictions.classes,
        )
