"""Notes and questions about a reading that looks wrong, or leaves columns aside."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from ...core.evaluation import binary_ranking, confusion_matrix
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ...core.predictions import Model, Predictions
from ..options import NONE, ReadOptions
from ..roles.assignment import OUTPUTS
from ..roles.association import association
from ..roles.layout import Layout
from ..roles.truth_evidence import PLAIN, QUALIFIED, TruthEvidence, name_rank
from ..table.columns import FEWEST_ROWS_TO_TELL, Column, matrix, profile, sum_to_one
from ..table.grid import SAMPLE_ROWS, Grid
from ..table.labels import MISSING, MISSING_WORDS, Labels, is_number
from ..table.names import COUNT, CUTOFF, Name
from .usable_rows import ModelOutput

_MOST_KEYS = 8
_COUNT_WORDS = COUNT | {"num", "number", "total", "star", "1"}

_NEVER_AN_ANSWER = frozenset({"y", "target", "targets"})

# A scale with up to this many steps is a set of grades, which are classes.
_MOST_GRADES = 20


def unused_column_notes(grid: Grid, layout: Layout, read_options: ReadOptions) -> Iterator[Note]:
    """Point out a count or a threshold that is in the file but was not applied."""
    names = {column.name for column in layout.unused}
    unused = [column for column in profile(grid) if column.name in names]
    count = next(filter(_looks_like_count, unused), None)
    if count is not None and read_options.count is None and np.nanmax(count.numbers) > 1:
        yield _count_note(layout, count.name)
    for column in unused:
        if column.title.is_only(CUTOFF) and layout.scores and not layout.predicted:
            yield Note(
                "threshold-not-applied",
                f"The threshold in {quoted(column.name)} is not applied. To see the results there, "
                f"enter it as the threshold ({option('threshold')}).",
            )


def check_row_per_case(grid: Grid, output: ModelOutput) -> None:
    """Refuse a long table with a row for each case and class, which would pass as many cases."""
    scores, labels = output.scores, output.predicted
    if scores is None or scores.ndim > 1 or labels is None or len(labels.names) < 2:
        return
    width = len(labels.names)
    if len(scores) % width or len(scores) < 5 * width:
        return
    orders: tuple[Literal["C", "F"], ...] = ("C", "F")
    for order in orders:
        codes = labels.codes.reshape(-1, width, order=order)[:SAMPLE_ROWS]
        shares = scores.reshape(-1, width, order=order)[:SAMPLE_ROWS]
        if (np.sort(codes) == np.arange(width)).all() and sum_to_one(shares):
            raise InputError(
                f"{quoted(grid.name)} has a row for each case and each class in "
                f"{quoted(labels.column)}. Save one row per case, with a column for each class."
            )


def check_stray_rows(grid: Grid, truth: Labels, predicted: Sequence[Labels]) -> None:
    """Refuse a first or last row of units, totals or remarks, which would pass as a case."""
    if grid.length < 5:
        return
    for row in (0, grid.length - 1):
        if any(labels.codes[row] == MISSING for labels in (truth, *predicted)):
            continue
        name, *answers = (labels.names[labels.codes[row]] for labels in (truth, *predicted))
        is_heading = row == 0 and all(Name.of(cell).is_familiar for cell in (name, *answers))
        is_stray = _stands_out(name, truth.names, is_heading=is_heading)
        if is_stray and np.count_nonzero(truth.codes == truth.codes[row]) == 1:
            raise InputError(
                f"Column {quoted(truth.column)} holds {quoted(name)} in {grid.where(row)}, unlike "
                "every other label. If that row holds units, totals or a remark, remove it."
            )


def check_plausible(layout: Layout, predictions: Predictions) -> Iterator[Note]:
    """Question a guessed truth or output whose results are too good or too bad to be real."""
    if len(predictions.truth) < FEWEST_ROWS_TO_TELL or not layout.truth:
        return
    if not layout.assignment.chosen(*OUTPUTS):
        _ask_about_the_output(layout, predictions)
    (truth,) = layout.assignment.having("truth")
    is_guess = bool(layout.assignment.decision(truth).rule.note)
    if not layout.assignment.chosen("truth") and (is_guess or not layout.predicted):
        yield from _doubt_the_truth(layout, predictions)


def check_regression(
    columns: list[Column], layout: Layout, read_options: ReadOptions
) -> Iterator[Note]:
    """Catch a regression's target: a note if the user named it, else a question or an error."""
    by_name = {column.name: column for column in columns}
    truth = by_name.get(layout.truth or "")
    if truth is None or layout.scores or layout.count or len(truth.classes) <= _MOST_GRADES:
        return
    if "class" in truth.title.words or not any(
        _is_estimate(by_name[name], truth) for name in layout.predicted
    ):
        return
    text = (
        f"{quoted(truth.name)} looks like a regression's quantity, not classes: the predictions "
        "are near it but seldom equal. As classes, a near miss counts like any other mistake."
    )
    if read_options.truth is None:
        if others := _other_truths(layout):
            raise Question(f"{text} Which column is the truth?", "truth", [*others, truth.name])
        raise InputError(
            f"{text} Cutline evaluates classifiers. If these are classes all the same, say so "
            f"with {option('truth', truth.name)}."
        )
    yield Note("looks-like-regression", text)


def other_predictions(columns: Sequence[Column], layout: Layout) -> list[str]:
    """The unused columns that hold the truth's classes, the likeliest first."""
    truth = next((column for column in columns if column.name == layout.truth), None)
    if truth is None:
        return []
    candidates = [column for column in layout.unused if column.shares_classes(truth)]
    return [column.name for column in sorted(candidates, key=truth.agreement, reverse=True)]


def _looks_like_count(column: Column) -> bool:
    return column.title.has(COUNT) and column.title.is_only(_COUNT_WORDS) and column.is_count


def _count_note(layout: Layout, name: str) -> Note:
    """The note on an unused count. Where the rows look aggregated, it is a question instead."""
    if _is_aggregated(layout, [c for c in layout.assignment.columns if c.name != name]):
        raise Question(
            f"Each combination occurs once, beside a number in {quoted(name)}. Does each row "
            "stand for that many cases?",
            "count",
            (name, NONE),
        )
    return Note(
        "count-not-applied",
        f"Each row was counted once. If {quoted(name)} says how many cases a row stands for, "
        f"use it as the count ({option('count', name)}).",
    )


def _is_aggregated(layout: Layout, columns: Sequence[Column]) -> bool:
    """Whether the rows look like the output of a GROUP BY."""
    if any(c.is_id and c.title.says_id for c in columns):
        return False
    unused = {column.name for column in layout.unused}
    score = next((column for column in columns if column.name in layout.scores[:1]), None)
    if score is not None:
        do_scores_recur = len(score.labels.names) <= 0.75 * len(score.labels.codes)
        if not (do_scores_recur and all(c.is_categorical for c in columns if c.name in unused)):
            return False
    return _are_unique_together(
        [c for c in columns if c.name not in unused or (c.is_categorical and not c.is_unique)]
    )


def _are_unique_together(keys: Sequence[Column]) -> bool:
    codes = np.stack([column.labels.codes for column in keys[:_MOST_KEYS]], axis=1)
    return len(np.unique(codes, axis=0)) == len(codes)


def _stands_out(name: str, names: Sequence[str], *, is_heading: bool) -> bool:
    """Whether a label is a heading, a unit in brackets, or the one word among numbers."""
    others = [other for other in names if other != name and other.lower() not in MISSING_WORDS]
    is_unit = name[0] in "([" and not any(other[0] in "([" for other in others)
    is_word_among_numbers = not is_number(name) and all(map(is_number, others))
    return len(others) > 1 and (is_unit or is_heading or is_word_among_numbers)


def _accuracy(predictions: Predictions, model: Model) -> float | None:
    """The accuracy of the model's labels, its top score, or its probability cut at 0.5."""
    is_cut = model.predicted is None
    if is_cut and model.kind != "probability":
        return None
    confusion = confusion_matrix(predictions, model, 0.5 if is_cut else None)
    return float(confusion.trace() / confusion.sum())


def _how_it_follows(layout: Layout, predictions: Predictions, model: Model) -> str | None:
    """How the truth comes out of the model's output in every row, if it does."""
    if not layout.predicted and _accuracy(predictions, model) == 1:
        return "cut at 0.5" if predictions.is_binary else "at its highest"
    # A good model may well put a handful of cases on top, and so may the best of several.
    is_telling = (
        min(predictions.class_sizes) >= FEWEST_ROWS_TO_TELL // 2 and len(predictions.models) == 1
    )
    if not (predictions.is_binary and is_telling):
        return None
    (truth,), scores = layout.assignment.having("truth"), layout.assignment.having("score")
    is_cut = any(map(truth.threshold_gap, scores))  # in the sample, which saves sorting every row
    if is_cut and binary_ranking(predictions, model).roc_auc.value in (0, 1):
        return "cut at a threshold"
    return None


def _doubt_the_truth(layout: Layout, predictions: Predictions) -> Iterator[Note]:
    """Ask or warn if the truth is a function of a model's output, and so may be its answer."""
    (truth,) = layout.assignment.having("truth")
    if name_rank(truth) in (PLAIN, QUALIFIED) or sum(map(bool, predictions.class_sizes)) < 2:
        return
    for model in predictions.models:
        if not (how := _how_it_follows(layout, predictions, model)):
            continue
        finding = f"{quoted(truth.name)} is exactly {quoted(model.name)} {how}"
        if not truth.title.is_only(_NEVER_AN_ANSWER):
            others = [c.name for c in TruthEvidence(layout.assignment).possible() if c is not truth]
            raise Question(
                f"Which column holds the true class? {finding}, like the model's own answer, so "
                "the file may have no truth. If that is in another file, open both.",
                "truth",
                [truth.name, *others],
            )
        advice = f"Check that it is the truth and not the model's own answer ({option('truth')})."
        yield Note("truth-follows-score", f"{finding}. {advice}")
        return


def _ask_about_the_output(layout: Layout, predictions: Predictions) -> None:
    assignment = layout.assignment
    is_guess = any(assignment.decision(column).rule.note for column in assignment.having(*OUTPUTS))
    passed = {decision.column for decision in layout.passed_over}
    spare = [column for column in assignment.columns if column.name in passed]
    if len(predictions.models) > 1 or not (is_guess or spare):
        return
    if not layout.scores:
        _ask_about_the_labels(layout, predictions, spare, is_guess=is_guess)
    elif predictions.is_binary and len(layout.scores) == 1:
        _ask_about_the_score(layout, predictions, spare)


def _ask_about_the_labels(
    layout: Layout, predictions: Predictions, spare: Sequence[Column], *, is_guess: bool
) -> None:
    """Ask for another column if the predicted labels are never right, or guessed and perfect."""
    accuracy = _accuracy(predictions, predictions.models[0])
    if accuracy == 0 or (accuracy == 1 and is_guess):
        finding = "is never right" if accuracy == 0 else "is never wrong, like a copy of the truth"
        answers = [*layout.predicted, *(c.name for c in spare if c.is_categorical)]
        text = f"Which column holds the predicted class? {listed(layout.predicted)} {finding}."
        raise Question(text, "predicted", answers)


def _ask_about_the_score(layout: Layout, predictions: Predictions, spare: Sequence[Column]) -> None:
    """Ask for another column if the score may be no better than chance, and a spare one is."""
    (model,), (truth,) = predictions.models, layout.assignment.having("truth")
    auc = binary_ranking(predictions, model).roc_auc
    better = [c.name for c in spare if c.is_fractional and association(c.numbers, truth).is_clear]
    if better and auc.low is not None and auc.low < 0.5 and model.predicted is None:
        finding = "runs backwards" if (auc.high or 1) < 0.5 else "does no better than chance"
        raise Question(
            f"Which column holds the model's score? {quoted(layout.scores[0])} {finding}, and "
            f"{listed(better, 'or')} goes with the truth.",
            "score",
            [*better, *layout.scores],
        )


def _is_estimate(predicted: Column, truth: Column) -> bool:
    """Whether the predictions are seldom equal to the truth, but nearer to it than by chance."""
    rows = matrix([truth, predicted])
    misses = rows[rows[:, 0] != rows[:, 1]]
    if 3 * len(misses) <= 2 * len(rows):
        return False
    # A classifier's mistakes land anywhere, about as far off as another row's answer would.
    by_chance = np.abs(misses[:, 0] - np.random.default_rng(0).permutation(misses[:, 1])).mean()
    return bool(np.abs(misses[:, 0] - misses[:, 1]).mean() < 0.7 * by_chance)


def _other_truths(layout: Layout) -> list[str]:
    """The unused columns that share their classes with an unused column named as an output."""
    spare = layout.unused
    outputs = [column for column in spare if column.title.is_output]
    return [c.name for c in spare if c not in outputs and any(map(c.shares_classes, outputs))]
