"""Columns with known roles, checked and joined into `Predictions`, for files and arrays alike."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Ints, tally_codes
from ...core.evaluation import binary_ranking
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ...core.predictions import MAX_CLASSES, MAX_MODELS, Model, Predictions
from ...core.sampling import Sampling
from ..options import ReadOptions
from ..table.grid import Where, row_by_position
from ..table.label_columns import check_classes
from ..table.labels import Labels, choose_positive, natural_order, other_class
from . import classes as class_rules
from .class_order import with_class_order
from .classes import without_abstentions, without_ignored
from .models import class_by_labels, score_class, steps_for, with_implied_class
from .score_kinds import with_kinds
from .score_transforms import ScoreTransform, reversed_model
from .usable_rows import Output, omitted_rows, usable_rows


class Assembled(NamedTuple):
    predictions: Predictions
    transforms: tuple[ScoreTransform, ...]  # beside the models


def assemble(
    truth: Labels,
    outputs: Sequence[Output],
    read_options: ReadOptions,
    count: tuple[str, Floats] | None = None,
    where: Where = row_by_position,
    stacked: Mapping[str, Ints] | None = None,
    spare: class_rules.Spare = tuple,
) -> Assembled:
    """`stacked` gives each model's rows, case by case, where they share the columns."""
    notes: list[Note] = []
    truth, ignored = without_ignored(truth, outputs, read_options, notes)
    outputs = [without_abstentions(output, truth, read_options) for output in outputs]
    outputs = with_kinds(outputs, truth, count and count[1], read_options.score_kind, spare, notes)
    truth, outputs = with_class_order(truth, outputs, read_options, count and count[1], notes)
    if stacked:  # only now, so that a column has one meaning for all the models in it
        first = next(iter(stacked.values()))
        truth, count = truth.take(first), count and (count[0], count[1][first])
        ignored = ignored and ignored.take(first)
        outputs = [
            replace(each.take(rows), name=model if len(outputs) == 1 else f"{model}: {each.name}")
            for model, rows in stacked.items()
            for each in outputs
        ]
    if len(outputs) > MAX_MODELS:
        raise InputError(f"There are {len(outputs)} models; the limit is {MAX_MODELS}.")
    truth, outputs = _agree_on_labels(truth, outputs, read_options, spare, notes)
    usable, every_truth = usable_rows(truth, outputs, ignored, count, where, notes), truth
    kept, left_out, answered, _ = usable
    weights = None if count is None else (count[1] if kept is None else count[1][kept])
    if kept is not None:
        truth, outputs = truth.take(kept), [output.take(kept) for output in outputs]

    whole = None if weights is None else weights.astype(np.int64)
    classes = _all_classes(truth, outputs, read_options)
    basis = "certain"
    if len(classes) == 2:
        classes, basis = _negative_first(classes, truth, outputs, whole, read_options)
        if not read_options.reverse:
            outputs = [with_implied_class(output, classes, truth) for output in outputs]
    elif read_options.reverse:
        raise InputError(
            f"Column {quoted(truth.column)} has {len(classes):,} classes ({listed(classes)}), and "
            f"{option('reverse')} needs two. Leave it out."
        )
    made = [_model(output, classes, truth, weights, read_options, notes) for output in outputs]
    models, transforms = zip(*made, strict=True)
    if read_options.reverse:
        text = "The score is reversed: a threshold applies to 1 - p, or to minus a raw score."
        notes.append(Note("score-reversed", text))
    if basis == "labels":
        text = (
            f"{quoted(classes[1])} was taken as the positive class, since it is predicted where "
            f"the score is high. To change it, use {option('positive')}."
        )
        notes.append(Note("positive-from-labels", text))
    if basis == "guess":
        notes.append(
            Note(
                "positive-guessed",
                f"{quoted(classes[1])} was taken as the positive class, which is a guess. "
                f"To change it, use {option('positive')}.",
            )
        )
    codes = truth.recoded(truth.names, classes).codes
    models = tuple(replace(m, share_answered=s) for m, s in zip(models, answered, strict=True))
    omitted = omitted_rows(usable, every_truth, ignored, count and count[1], classes)
    predictions = Predictions(
        codes, classes, models, Sampling.of(whole), kept, left_out, tuple(notes), omitted
    )
    if basis in ("custom", "guess"):
        _check_guess(predictions)
    return Assembled(predictions, transforms)


def _model(
    output: Output,
    classes: tuple[str, ...],
    truth: Labels,
    count: Floats | None,
    read_options: ReadOptions,
    notes: list[Note],
) -> tuple[Model, ScoreTransform]:
    scores, given = output.scores, output.predicted
    labels = None if given is None else given.recoded(given.names, classes).codes
    kind, steps = steps_for(output, labels, classes, truth, count, notes)
    transform = ScoreTransform(
        kind,
        (*steps, reversed_model) if read_options.reverse else tuple(steps),
        given.read_as if given else {},
        None if scores is None else scores[:0].copy(),
    )
    model = transform.model(output.name, scores, labels)
    return model, replace(transform, steps=(*output.taken, *transform.steps))


def _agree_on_labels(
    truth: Labels,
    outputs: Sequence[Output],
    read_options: ReadOptions,
    spare: class_rules.Spare,
    notes: list[Note],
) -> tuple[Labels, list[Output]]:
    check_classes(truth, "truth")
    truth = class_rules.merge_spellings(truth, read_options.spelling, notes)
    answered = {name for each in outputs if each.predicted for name in each.predicted.names}
    has_single_score = any(each.scores is not None and each.scores.ndim == 1 for each in outputs)
    if has_single_score and len(answered) <= 2:
        truth = class_rules.without_missing_words(truth)

    def respelled(output: Output) -> Output:
        if output.score_classes is not None:
            names = class_rules.spelled_like(output.score_classes, truth.names)
            output = replace(output, score_classes=tuple(names))
        if output.predicted is None:
            return output
        check_classes(output.predicted, "predicted")
        labels = output.predicted
        if read_options.spelling != "keep":
            labels = labels.renamed(class_rules.spelled_like(labels.names, truth.names))
        if not set(labels.names) <= set(output.score_classes or ()):
            labels = class_rules.apply_coding(truth, labels, read_options.coding, spare)
        return replace(output, predicted=labels)

    return truth, [respelled(output) for output in outputs]


def _all_classes(
    truth: Labels, outputs: Sequence[Output], read_options: ReadOptions
) -> tuple[str, ...]:
    names = set(truth.names)
    for output in outputs:
        names.update(output.score_classes or (), output.predicted.names if output.predicted else ())
    for output in outputs:
        if output.scores is not None and output.scores.ndim == 2 and output.score_classes is None:
            positions = {str(index) for index in range(output.scores.shape[1])}
            names = positions if names <= positions else names
    if len(names) > MAX_CLASSES:
        raise InputError(f"There are {len(names):,} classes; the limit is {MAX_CLASSES:,}.")
    if len(names) == 1:
        names.add(other_class(next(iter(names)), read_options.positive))
    return tuple(natural_order(names))


def _negative_first(
    classes: tuple[str, ...],
    truth: Labels,
    outputs: Sequence[Output],
    count: Ints | None,
    read_options: ReadOptions,
) -> tuple[tuple[str, ...], str]:
    sizes = tally_codes(truth.recoded(truth.names, classes).codes, count, 2).tolist()
    named = {score_class(output, classes) for output in outputs}
    by_score = named.pop() if len(named) == 1 else None
    positive, basis = choose_positive(classes, sizes, read_options.positive, by_score)
    if basis == "guess" and not read_options.reverse:
        told = {class_by_labels(output, classes) for output in outputs} - {None}
        if len(told) == 1:
            return (classes if classes[1] in told else classes[::-1]), "labels"
    return (classes if classes[1] == positive else classes[::-1]), basis


def _check_guess(predictions: Predictions) -> None:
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
