"""Notes and questions about a reading that looks wrong, or leaves columns aside."""

from collections.abc import Iterator, Sequence
from typing import Literal

import numpy as np

from ...core.evaluation import binary_ranking, confusion_matrix
from ...core.messages import InputError, Note, Question, listed, quoted
from ...core.option_names import option
from ...core.predictions import Model, Predictions
from ..options import ReadOptions
from ..roles.assignment import OUTPUTS
from ..roles.association import association
from ..roles.layout import Layout
from ..roles.truth_evidence import PLAIN, QUALIFIED, Evidence, name_rank
from ..table.columns import TELLING_ROWS, Column, matrix, profile, sum_to_one
from ..table.grid import SAMPLE_ROWS, Grid
from ..table.labels import MISSING, MISSING_WORDS, Labels, is_number
from ..table.names import COUNT, CUTOFF, Name
from .usable_rows import Output

_MOST_KEYS = 8
_COUNT_WORDS = COUNT | {"num", "number", "total", "star", "1"}

_NEVER_AN_ANSWER = frozenset({"y", "target", "targets"})

# A scale with up to this many steps is a set of grades, which are classes.
_MOST_GRADES = 20


def advise(grid: Grid, layout: Layout, read_options: ReadOptions) -> Iterator[Note]:
    columns = profile(grid)
    unused = {column.name for column in layout.unused}
    free = [column for column in columns if column.name in unused]
    counts = [
        c for c in free if c.title.has(COUNT) and c.title.is_only(_COUNT_WORDS) and c.is_count
    ]
    if counts and read_options.count is None and np.nanmax(counts[0].numbers) > 1:
        name = counts[0].name
        if _is_tally(
            layout, [column for column in layout.assignment.columns if column.name != name]
        ):
            raise Question(
                f"Each combination occurs once, beside a number in {quoted(name)}. Does each row "
                "stand for that many cases?",
                "count",
                (name, "none"),
            )
        yield Note(
            "count-not-applied",
            f"Each row was counted once. If {quoted(name)} says how many cases a row stands for, "
            f"use it as the count ({option('count', name)}).",
        )
    for column in free:
        if column.title.is_only(CUTOFF) and layout.scores and not layout.predicted:
            yield Note(
                "threshold-not-applied",
                f"The threshold in {quoted(column.name)} is not applied. To see the results there, "
                f"enter it as the threshold ({option('threshold')}).",
            )


def _is_tally(layout: Layout, columns: Sequence[Column]) -> bool:
    """Whether the rows look like the output of a GROUP BY."""
    scores = [column for column in columns if column.name in layout.scores[:1]]
    if any(c.is_id and c.title.says_id for c in columns):
        return False
    unused = {column.name for column in layout.unused}
    others = [column for column in columns if column.name in unused]
    if scores and not all(column.is_categorical for column in others):
        return False
    keys = [c for c in columns if c.name not in unused or (c.is_categorical and not c.is_unique)]
    codes = np.stack([column.labels.codes for column in keys[:_MOST_KEYS]], axis=1)
    do_scores_recur = not scores or len(scores[0].labels.names) <= 0.75 * len(codes)
    return do_scores_recur and len(np.unique(codes, axis=0)) == len(codes)


def check_row_per_case(grid: Grid, output: Output) -> None:
    """A row for each case and class would pass as many cases, each with its confidence."""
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
    """Without a score to trip over, a row of units or a remark would pass as a case."""
    for row in (0, grid.length - 1):
        if truth.codes[row] == MISSING or grid.length < 5:
            continue
        name = truth.names[truth.codes[row]]
        others = [
            each for each in truth.names if each != name and each.lower() not in MISSING_WORDS
        ]
        is_unit = name[0] in "([" and not any(each[0] in "([" for each in others)
        cells = [each.names[each.codes[row]] for each in predicted if each.codes[row] != MISSING]
        is_heading = row == 0 and all(Name.of(cell).is_familiar for cell in (name, *cells))
        is_word_among_numbers = not is_number(name) and all(map(is_number, others))
        has_answer = all(each.codes[row] != MISSING for each in predicted)
        if len(others) > 1 and (is_unit or is_heading or is_word_among_numbers) and has_answer:
            if np.count_nonzero(truth.codes == truth.codes[row]) > 1:
                continue
            raise InputError(
                f"Column {quoted(truth.column)} holds {quoted(name)} in {grid.where(row)}, unlike "
                "every other label. If that row holds units, totals or a remark, remove it."
            )


def check_plausible(layout: Layout, predictions: Predictions) -> Iterator[Note]:
    if len(predictions.truth) < TELLING_ROWS or not layout.truth:
        return
    if not layout.assignment.chosen(*OUTPUTS):
        _ask_about_the_output(layout, predictions)
    (truth,) = layout.assignment.having("truth")
    is_guess = bool(layout.assignment.decision(truth).rule.note)
    if not layout.assignment.chosen("truth") and (is_guess or not layout.predicted):
        yield from _doubt_the_truth(layout, predictions)


def _share_right(predictions: Predictions, model: Model) -> float | None:
    """By the model's own word: its labels, its highest score, or a probability of a half."""
    is_cut = model.predicted is None
    if is_cut and model.kind != "probability":
        return None
    confusion = confusion_matrix(predictions, model, 0.5 if is_cut else None)
    return float(confusion.trace() / confusion.sum())


def _how_it_follows(layout: Layout, predictions: Predictions, model: Model) -> str | None:
    """How the truth comes out of the model's output in every row, if it does."""
    if not layout.predicted and _share_right(predictions, model) == 1:
        return "cut at 0.5" if predictions.is_binary else "at its highest"
    # A good model may well put a handful of cases on top, and so may the best of several.
    is_telling = min(predictions.class_sizes) >= TELLING_ROWS // 2 and len(predictions.models) == 1
    if not (predictions.is_binary and is_telling):
        return None
    (truth,), scores = layout.assignment.having("truth"), layout.assignment.having("score")
    is_cut = any(map(truth.cut_of, scores))  # in the sample, which saves sorting every row
    if is_cut and binary_ranking(predictions, model).roc_auc.value in (0, 1):
        return "cut at a threshold"
    return None


def _doubt_the_truth(layout: Layout, predictions: Predictions) -> Iterator[Note]:
    (truth,) = layout.assignment.having("truth")
    if name_rank(truth) in (PLAIN, QUALIFIED) or sum(map(bool, predictions.class_sizes)) < 2:
        return
    for model in predictions.models:
        if not (how := _how_it_follows(layout, predictions, model)):
            continue
        finding = f"{quoted(truth.name)} is exactly {quoted(model.name)} {how}"
        if not truth.title.is_only(_NEVER_AN_ANSWER):
            others = [c.name for c in Evidence(layout.assignment).possible() if c is not truth]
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
    used, (truth,) = assignment.having(*OUTPUTS), assignment.having("truth")
    is_guess = any(assignment.decision(column).rule.note for column in used)
    passed = {decision.column for decision in layout.passed_over}
    spare = [column for column in assignment.columns if column.name in passed]
    if len(predictions.models) > 1 or not (is_guess or spare):
        return
    (model,) = predictions.models
    right = _share_right(predictions, model)
    if not layout.scores:
        if right == 0 or (right == 1 and is_guess):
            finding = "is never right" if right == 0 else "is never wrong, like a copy of the truth"
            answers = [*layout.predicted, *(c.name for c in spare if c.is_categorical)]
            text = f"Which column holds the predicted class? {listed(layout.predicted)} {finding}."
            raise Question(text, "predicted", answers)
        return
    if not predictions.is_binary or len(layout.scores) > 1:
        return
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


def check_regression(
    columns: list[Column], layout: Layout, read_options: ReadOptions
) -> Iterator[Note]:
    """Ask first. Where the user named the truth, say it in a note."""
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
        if others := other_truths(layout):
            raise Question(f"{text} Which column is the truth?", "truth", [*others, truth.name])
        raise InputError(
            f"{text} Cutline evaluates classifiers. If these are classes all the same, say so "
            f"with {option('truth', truth.name)}."
        )
    yield Note("looks-like-regression", text)


def _is_estimate(predicted: Column, truth: Column) -> bool:
    rows = matrix([truth, predicted])
    misses = rows[rows[:, 0] != rows[:, 1]]
    if 3 * len(misses) <= 2 * len(rows):
        return False
    # A classifier's mistakes land anywhere, about as far off as another row's answer would.
    by_chance = np.abs(misses[:, 0] - np.random.default_rng(0).permutation(misses[:, 1])).mean()
    return bool(np.abs(misses[:, 0] - misses[:, 1]).mean() < 0.7 * by_chance)


def other_predictions(columns: Sequence[Column], layout: Layout) -> list[str]:
    """Those that hold the truth's classes, the likeliest first."""
    truth = next((column for column in columns if column.name == layout.truth), None)
    if truth is None:
        return []
    found = [column for column in layout.unused if column.shares_classes(truth)]
    return [column.name for column in sorted(found, key=truth.agreement, reverse=True)]


def other_truths(layout: Layout) -> list[str]:
    """Those whose classes a column that is named as an output holds too."""
    spare = layout.unused
    outputs = [column for column in spare if column.title.is_output]
    return [c.name for c in spare if c not in outputs and any(map(c.shares_classes, outputs))]
