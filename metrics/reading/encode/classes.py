"""One list of classes for the truth and the outputs, without the labels that stand for none."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence, Set
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...core.arrays import Mask
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ..options import NONE, Coding, ReadOptions, Spelling
from ..table.labels import (
    MISSING_WORDS,
    Labels,
    class_name,
    is_number,
    is_whole,
    loose,
    natural_order,
)
from .usable_rows import LeftOut, Output

# Gives the unused columns that could hold the predicted labels, when a question needs them.
Spare = Callable[[], Sequence[str]]

_DECLINES = re.compile(
    r"abst(ain|en).*|reject(ed|ion)?|refus.*|declined?|defer.*|skip(ped)?|invalid|idk|unk"
    r"|un(known|sure|certain|clear|decided|determined|classified|answer.*|pars.*)"
    r"|in(conclusive|determinate)|not ?sure|no ?(answer|prediction|decision|call|response)"
    r"|(i )?(don ?t|do not) know"
)


def merge_spellings(labels: Labels, spelling: Spelling | None, notes: list[Note]) -> Labels:
    """Join labels that differ only in case or a final period, where they must be one class."""
    spellings = defaultdict(list)
    for name in labels.names:
        spellings[loose(name)].append(name)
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
    return labels.renamed([commonest[loose(name)] for name in labels.names])


def spelled_like(names: Sequence[str], classes: Sequence[str]) -> list[str]:
    """Each name as the truth spells it, where just one class is meant."""
    exact = set(classes)
    alike = defaultdict(list)
    for name in classes:
        alike[loose(name)].append(name)
    given = set(names)

    def respell(name: str) -> str:
        matches = alike.get(loose(name), [])
        is_own_character = len(name) == 1 and name.swapcase() in given - {name}
        return name if name in exact or len(matches) != 1 or is_own_character else matches[0]

    return [respell(name) for name in names]


def without_missing_words(truth: Labels) -> Labels:
    """Beside a single score, a third "class" called NA is a missing value."""
    real = [name if name.lower() not in MISSING_WORDS else "" for name in truth.names]
    return truth.renamed(real) if len(real) > 2 and sum(map(bool, real)) == 2 else truth


def is_shifted(actual: Set[str], answers: Set[str]) -> bool:
    """Whether one is numbered from 0 and the other from 1, or the like."""
    return all(map(is_whole, actual | answers)) and any(
        {int(name) + step for name in actual} == set(map(int, answers)) for step in (-1, 1)
    )


def check_coding(truth: Labels, predicted: Labels, spare: Spare) -> None:
    """Refuse predicted labels that use other codes than the truth (1/2 against 0/1)."""
    actual, answers = set(truth.names), set(predicted.names)
    strangers = answers - actual
    if not actual or not strangers or len(actual) == len(answers) == 1:
        return
    fractions = [name for name in strangers if is_number(name) and not is_whole(name)]
    if fractions and not any(is_number(name) and not is_whole(name) for name in actual):
        raise InputError(
            f"Column {quoted(predicted.column)} holds {min(fractions)}, which is not one of the "
            f"classes. If the column is a score, give it as one ({option('score')})."
        )
    is_recoded = len(actual) == len(answers) == 2 and all(map(is_whole, actual | answers))
    is_foreign = strangers == answers
    if not (is_recoded or is_foreign or is_shifted(actual, answers)):
        return
    found = (
        f"The truth in {quoted(truth.column)} is {listed(natural_order(actual))}, but the "
        f"predictions in {quoted(predicted.column)} are {listed(natural_order(answers))}."
    )
    if len(actual) != len(answers):
        text = f"{found} Which column holds the predicted class, in the truth's own labels?"
        raise Question(text, "predicted", spare())
    if others := spare():
        found += f" The truth's own labels are in {listed(others)} ({option('predicted')})."
    raise Question(
        f"{found} Do the predictions stand for the same classes, in the same order?",
        "coding",
        # Taken as written, labels that share nothing with the truth would all be wrong.
        ("in-order", "reversed") if is_foreign else ("in-order", "reversed", "as-written"),
    )


def apply_coding(truth: Labels, predicted: Labels, coding: Coding | None, spare: Spare) -> Labels:
    if coding is None:
        predicted = _without_label_prefix(truth, predicted)
        check_coding(truth, predicted, spare)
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
    """Hugging Face calls class 0 LABEL_0 unless it is told a name."""
    bare = [name.removeprefix("LABEL_") for name in predicted.names]
    return predicted.renamed(bare) if all(map(is_whole, (*bare, *truth.names))) else predicted


class Labelled(NamedTuple):
    truth: Labels
    ignored: LeftOut | None


def without_ignored(
    truth: Labels, outputs: Sequence[Output], read_options: ReadOptions, notes: list[Note]
) -> Labelled:
    """The labels that the user names, and those that plainly mean "not labelled"."""
    wanted = read_options.ignore_label or ()
    names = spelled_like([class_name(name) for name in wanted if name != NONE], truth.names)
    if absent := [name for name in names if name not in truth.names]:
        text = f"No row has the truth {listed(absent, 'or')}, so none was left out for it."
        notes.append(Note("label-not-found", f"{text} Check {option('ignore_label')}."))
    names = [name for name in truth.names if name in names]
    if NONE not in wanted:
        spared = {*map(class_name, (read_options.positive, *read_options.stated_classes))}
        words = [name for name in names if not is_whole(name)]
        numbered = _without(truth, words).labels if words else truth
        names += _unlabelled(numbered, outputs, {*names, *spared}, notes)
    if not names:
        return Labelled(truth, None)
    truth, rows = _without(truth, names)
    return Labelled(truth, LeftOut(tuple(names), rows))


def without_abstentions(output: Output, truth: Labels, read_options: ReadOptions) -> Output:
    """An answer that is never true, has no score column and is plainly no class."""
    labels = output.predicted
    if labels is None or read_options.coding == "as-written":
        return output
    actual = set(map(loose, truth.names))
    classes = actual | {*map(loose, (*(output.score_classes or ()), *read_options.stated_classes))}
    names = [n for n in labels.names if loose(n) not in classes and _declines(n, actual)]
    answers = {loose(name) for name in labels.names if name not in names}
    # Or else it is one of the classes in another code: -1/+1 beside 0/1, or accept/reject.
    is_extra = len(labels.names) > len(actual) or (
        not answers.isdisjoint(actual) and not is_shifted(actual, set(labels.names))
    )
    if not names or len(answers) < 2 or not is_extra:
        return output
    labels, rows = _without(labels, names)
    return replace(output, predicted=labels, abstained=LeftOut(tuple(names), rows))


def _declines(name: str, classes: Set[str]) -> bool:
    if is_whole(name):
        highest = max((int(each) for each in classes if is_whole(each)), default=0)
        is_ordinary = any(each.startswith("-") for each in classes)
        return name == "0" if classes == {"-1", "1"} else _is_filler(name, highest) > is_ordinary
    words = " ".join(re.findall(r"[a-z]+", loose(name)))
    return loose(name) in MISSING_WORDS or _DECLINES.fullmatch(words) is not None


def _is_filler(name: str, highest: int) -> bool:
    """A code that cannot be a class's index: -1, -100, or all nines or bits, as 999 and 255."""
    code = int(name)
    is_full = set(name) == {"9"} or (code >= 255 and code & (code + 1) == 0)
    return code == -1 or code <= -9 or (is_full and code >= 99 and code > 1.25 * (highest + 1))


def _unlabelled(
    truth: Labels, outputs: Sequence[Output], settled: Set[str], notes: list[Note]
) -> list[str]:
    """Fillers beside classes that are numbered in a row, of which no model knows."""
    if len(truth.names) < 3 or not all(map(is_whole, truth.names)):
        return []
    highest = max((int(name) for name in truth.names if not _is_filler(name, 0)), default=0)
    classes = {name for name in truth.names if not _is_filler(name, highest)}
    if len(classes) < 2 or min(map(int, classes)) not in (0, 1) or highest >= 4 * len(classes):
        return []
    fillers = [
        name
        for name in truth.names
        if name not in classes | settled
        and not any(_knows(each, name, truth, classes) for each in outputs)
    ]
    widths = {each.scores.shape[1:] for each in outputs if each.scores is not None}
    if "-1" in fillers and classes == {"0", "1"} and (2,) not in widths:
        fillers.remove("-1")  # it may well be the lowest of three classes
        text = (
            f"{quoted(-1)} was kept as a class, though it is never predicted. If it marks rows "
            f"that have no label, leave them out with {option('ignore_label', -1)}."
        )
        notes.append(Note("label-may-be-filler", text))
    return fillers


def _knows(output: Output, name: str, truth: Labels, classes: Set[str]) -> bool:
    """Whether the model predicts this label, or has a score for it."""
    scores, labels, keys = output.scores, output.predicted, set(output.score_classes or ())
    if labels is not None and name in labels.names:
        # Padding is often written into both columns.
        return name == "-1" or not np.array_equal(_rows(labels, [name]), _rows(truth, [name]))
    has_one_each = scores is not None and scores.shape[1:] == (len(truth.names),)
    return name in keys or (has_one_each and not classes <= keys)


class _Split(NamedTuple):
    labels: Labels
    rows: Mask


def _without(labels: Labels, names: Sequence[str]) -> _Split:
    kept = labels.renamed(["" if name in names else name for name in labels.names])
    return _Split(kept, _rows(labels, names))


def _rows(labels: Labels, names: Sequence[str]) -> Mask:
    return np.array([*(name in names for name in labels.names), False])[labels.codes]
