"""One list of classes for the truth and the outputs, without the labels that stand for none."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import replace

import numpy as np

from ...core.arrays import Mask
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ...core.predictions import MAX_CLASSES
from ..options import NONE, Coding, ReadOptions, Spelling
from ..table.label_columns import check_classes
from ..table.labels import (
    MISSING_WORDS,
    Labels,
    class_name,
    is_number,
    is_whole,
    natural_order,
    normalized,
    other_class,
)
from .usable_rows import ModelOutput, NonClassLabels

# Gives the unused columns that could hold the predicted labels, when a question needs them.
SpareColumns = Callable[[], Sequence[str]]

_ABSTENTION = re.compile(
    r"abst(ain|en).*|reject(ed|ion)?|refus.*|declined?|defer.*|skip(ped)?|invalid|idk|unk"
    r"|un(known|sure|certain|clear|decided|determined|classified|answer.*|pars.*)"
    r"|in(conclusive|determinate)|not ?sure|no ?(answer|prediction|decision|call|response)"
    r"|(i )?(don ?t|do not) know"
)


def with_common_labels(
    truth: Labels,
    outputs: Sequence[ModelOutput],
    read_options: ReadOptions,
    spare: SpareColumns,
    notes: list[Note],
) -> tuple[Labels, list[ModelOutput]]:
    """Give the truth, the predicted labels and the score columns one spelling and one coding."""
    check_classes(truth, "truth")
    truth = _merge_spellings(truth, read_options.spelling, notes)
    answered = {name for o in outputs if o.predicted for name in o.predicted.names}
    has_single_score = any(o.scores is not None and o.scores.ndim == 1 for o in outputs)
    if has_single_score and len(answered) <= 2:
        truth = _without_missing_words(truth)

    def respelled(output: ModelOutput) -> ModelOutput:
        if output.score_classes is not None:
            names = spelled_like(output.score_classes, truth.names)
            output = replace(output, score_classes=tuple(names))
        if output.predicted is None:
            return output
        check_classes(output.predicted, "predicted")
        labels = output.predicted
        if read_options.spelling != "keep":
            labels = labels.renamed(spelled_like(labels.names, truth.names))
        if not set(labels.names) <= set(output.score_classes or ()):
            labels = _apply_coding(truth, labels, read_options.coding, spare)
        return replace(output, predicted=labels)

    return truth, [respelled(output) for output in outputs]


def all_classes(
    truth: Labels, outputs: Sequence[ModelOutput], read_options: ReadOptions
) -> tuple[str, ...]:
    """Every class that the truth or a model names, in natural order. There are at least two."""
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


def without_ignored(
    truth: Labels, outputs: Sequence[ModelOutput], read_options: ReadOptions, notes: list[Note]
) -> tuple[Labels, NonClassLabels | None]:
    """Blank the truths that the user names, and those that plainly mean "not labelled"."""
    wanted = read_options.ignore_label or ()
    names = spelled_like([class_name(name) for name in wanted if name != NONE], truth.names)
    if absent := [name for name in names if name not in truth.names]:
        text = f"No row has the truth {listed(absent, 'or')}, so none was left out for it."
        notes.append(Note("label-not-found", f"{text} Check {option('ignore_label')}."))
    names = [name for name in truth.names if name in names]
    if NONE not in wanted:
        spared = {*map(class_name, (read_options.positive, *read_options.stated_classes))}
        words = [name for name in names if not is_whole(name)]
        numbered = _without(truth, words) if words else truth
        names += _unlabelled_codes(numbered, outputs, {*names, *spared}, notes)
    if not names:
        return truth, None
    return _without(truth, names), NonClassLabels(tuple(names), _rows_with(truth, names))


def without_abstentions(
    output: ModelOutput, truth: Labels, read_options: ReadOptions
) -> ModelOutput:
    """Blank the answers that are never true, have no score column and are plainly no class."""
    labels = output.predicted
    if labels is None or read_options.coding == "as-written":
        return output
    actual = set(map(normalized, truth.names))
    classes = actual | {
        *map(normalized, (*(output.score_classes or ()), *read_options.stated_classes))
    }
    names = [n for n in labels.names if normalized(n) not in classes and _is_abstention(n, actual)]
    answers = {normalized(name) for name in labels.names if name not in names}
    # Or else it is one of the classes in another code: -1/+1 beside 0/1, or accept/reject.
    is_extra = len(labels.names) > len(actual) or (
        not answers.isdisjoint(actual) and not _is_shifted(actual, set(labels.names))
    )
    if not names or len(answers) < 2 or not is_extra:
        return output
    abstained = NonClassLabels(tuple(names), _rows_with(labels, names))
    return replace(output, predicted=_without(labels, names), abstained=abstained)


def spelled_like(names: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Each name as the truth spells it, where just one class is meant."""
    exact = set(classes)
    alike = defaultdict(list)
    for name in classes:
        alike[normalized(name)].append(name)
    given = set(names)

    def respell(name: str) -> str:
        matches = alike.get(normalized(name), [])
        is_own_character = len(name) == 1 and name.swapcase() in given - {name}
        return name if name in exact or len(matches) != 1 or is_own_character else matches[0]

    return [respell(name) for name in names]


def _merge_spellings(labels: Labels, spelling: Spelling | None, notes: list[Note]) -> Labels:
    """Join labels that differ only in case or a final period, where they must be one class."""
    spellings = defaultdict(list)
    for name in labels.names:
        spellings[normalized(name)].append(name)
    clash = next((names for names in spellings.values() if len(names) > 1), None)
    if clash is None or spelling == "keep":
        return labels
    if spelling is None and len(spellings) != 2:
        if all(len(name) == 1 for name in labels.names):
            return labels  # characters: "a" and "A" are different classes
        raise Question(
            f"Column {quoted(labels.column)} holds {listed(clash)}, which differ only in letter "
            "case or a final period. Are they one class?",
            "spelling",
            ("merge", "keep"),
        )
    notes.append(
        Note(
            "spellings-merged",
            f"In column {quoted(labels.column)}, {listed(clash)} were read as one class. "
            f"To keep them apart, use {option('spelling', 'keep')}.",
        )
    )
    sizes = dict(zip(labels.names, labels.sizes(), strict=True))
    commonest = {key: max(names, key=sizes.__getitem__) for key, names in spellings.items()}
    return labels.renamed([commonest[normalized(name)] for name in labels.names])


def _without_missing_words(truth: Labels) -> Labels:
    """Blank a third "class" such as NA, which beside a single score is a missing value."""
    real = [name if name.lower() not in MISSING_WORDS else "" for name in truth.names]
    return truth.renamed(real) if len(real) > 2 and sum(map(bool, real)) == 2 else truth


def _apply_coding(
    truth: Labels, predicted: Labels, coding: Coding | None, spare: SpareColumns
) -> Labels:
    """Translate predicted labels into the truth's codes, in the order that `coding` gives."""
    if coding is None:
        predicted = _without_label_prefix(truth, predicted)
        _check_coding(truth, predicted, spare)
    if coding in (None, "as-written") or set(predicted.names) <= set(truth.names):
        return predicted
    if len(truth.names) != len(predicted.names):
        raise InputError(
            f"{option('coding', coding)} needs as many classes in {quoted(predicted.column)} as in "
            f"{quoted(truth.column)}. Write both columns with the same labels."
        )
    classes = natural_order(truth.names)[:: 1 if coding == "in-order" else -1]
    meaning = dict(zip(natural_order(predicted.names), classes, strict=True))
    return predicted.renamed([meaning[name] for name in predicted.names])


def _without_label_prefix(truth: Labels, predicted: Labels) -> Labels:
    """Strip the prefix of LABEL_0, which is Hugging Face's default name for class 0."""
    bare = [name.removeprefix("LABEL_") for name in predicted.names]
    return predicted.renamed(bare) if all(map(is_whole, (*bare, *truth.names))) else predicted


def _check_coding(truth: Labels, predicted: Labels, spare: SpareColumns) -> None:
    """Refuse predicted labels that use other codes than the truth (1/2 against 0/1)."""
    actual, answers = set(truth.names), set(predicted.names)
    unknown = answers - actual
    if not actual or not unknown or len(actual) == len(answers) == 1:
        return
    fractions = [*filter(_is_fraction, unknown)]
    if fractions and not any(map(_is_fraction, actual)):
        raise InputError(
            f"Column {quoted(predicted.column)} holds {min(fractions)}, which is not one of the "
            f"classes. If the column is a score, give it as one ({option('score')})."
        )
    is_recoded = len(actual) == len(answers) == 2 and all(map(is_whole, actual | answers))
    is_foreign = unknown == answers
    if not (is_recoded or is_foreign or _is_shifted(actual, answers)):
        return
    finding = (
        f"The truth in {quoted(truth.column)} is {listed(natural_order(actual))}, but the "
        f"predictions in {quoted(predicted.column)} are {listed(natural_order(answers))}."
    )
    if len(actual) != len(answers):
        text = f"{finding} Which column holds the predicted class, in the truth's own labels?"
        raise Question(text, "predicted", spare())
    if others := spare():
        finding += f" The truth's own labels are in {listed(others)} ({option('predicted')})."
    raise Question(
        f"{finding} Do the predictions stand for the same classes, in the same order?",
        "coding",
        # Taken as written, labels that share nothing with the truth would all be wrong.
        ("in-order", "reversed") if is_foreign else ("in-order", "reversed", "as-written"),
    )


def _is_fraction(name: str) -> bool:
    return is_number(name) and not is_whole(name)


def _is_shifted(actual: Set[str], answers: Set[str]) -> bool:
    """Whether one is numbered from 0 and the other from 1, or the like."""
    return all(map(is_whole, actual | answers)) and any(
        {int(name) + step for name in actual} == set(map(int, answers)) for step in (-1, 1)
    )


def _is_abstention(name: str, classes: Set[str]) -> bool:
    if is_whole(name):
        highest = max((int(each) for each in classes if is_whole(each)), default=0)
        has_negative_class = any(each.startswith("-") for each in classes)
        if classes == {"-1", "1"}:
            return name == "0"
        return _is_filler(name, highest) and not has_negative_class
    words = " ".join(re.findall(r"[a-z]+", normalized(name)))
    return normalized(name) in MISSING_WORDS or _ABSTENTION.fullmatch(words) is not None


def _is_filler(name: str, highest: int) -> bool:
    """Whether a code cannot be a class's index: -1, -100, or all nines or bits (999, 255)."""
    code = int(name)
    is_full = set(name) == {"9"} or (code >= 255 and code & (code + 1) == 0)
    return code == -1 or code <= -9 or (is_full and code >= 99 and code > 1.25 * (highest + 1))


def _unlabelled_codes(
    truth: Labels, outputs: Sequence[ModelOutput], settled: Set[str], notes: list[Note]
) -> list[str]:
    """The filler codes among numbered classes that no model predicts or scores."""
    classes = _numbered_classes(truth.names)
    if not classes:
        return []
    fillers = [
        name
        for name in truth.names
        if name not in classes | settled
        and not any(_model_has_class(output, name, truth, classes) for output in outputs)
    ]
    widths = {output.scores.shape[1:] for output in outputs if output.scores is not None}
    if "-1" in fillers and classes == {"0", "1"} and (2,) not in widths:
        fillers.remove("-1")  # it may well be the lowest of three classes
        text = (
            f"{quoted(-1)} was kept as a class, though it is never predicted. If it marks rows "
            f"that have no label, leave them out with {option('ignore_label', -1)}."
        )
        notes.append(Note("label-may-be-filler", text))
    return fillers


def _numbered_classes(names: Sequence[str]) -> set[str]:
    """The names that are no fillers, if those count up from 0 or 1 with few gaps. Else none."""
    if len(names) < 3 or not all(map(is_whole, names)):
        return set()
    highest = max((int(name) for name in names if not _is_filler(name, 0)), default=0)
    classes = {name for name in names if not _is_filler(name, highest)}
    if len(classes) < 2 or min(map(int, classes)) not in (0, 1) or highest >= 4 * len(classes):
        return set()
    return classes


def _model_has_class(output: ModelOutput, name: str, truth: Labels, classes: Set[str]) -> bool:
    """Whether the model predicts this label, or has a score for it."""
    scores, labels, keys = output.scores, output.predicted, set(output.score_classes or ())
    if labels is not None and name in labels.names:
        # Padding is often written into both columns.
        return name == "-1" or not np.array_equal(
            _rows_with(labels, [name]), _rows_with(truth, [name])
        )
    has_one_each = scores is not None and scores.shape[1:] == (len(truth.names),)
    return name in keys or (has_one_each and not classes <= keys)


def _without(labels: Labels, names: Sequence[str]) -> Labels:
    return labels.renamed(["" if name in names else name for name in labels.names])


def _rows_with(labels: Labels, names: Sequence[str]) -> Mask:
    return np.array([*(name in names for name in labels.names), False])[labels.codes]
