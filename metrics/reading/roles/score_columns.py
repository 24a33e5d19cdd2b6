"""Finding a score for each class, and signs that a column only resembles a model's score."""

from collections.abc import Sequence

import numpy as np

from ...core.arrays import Floats
from ..table.columns import FEWEST_ROWS_TO_TELL, Column, matrix, sum_to_one
from ..table.labels import MISSING
from ..table.names import CONFIDENCE, EITHER_WAY, MODEL, SCORE, TRUTH
from .association import association
from .families import Family, opposed_logits
from .target import Target


def is_plain_score(column: Column) -> bool:
    """Whether its name is a bare word for a score, such as "probability"."""
    return column.title.has(SCORE) and not column.title.stem and not column.title.has(EITHER_WAY)


def has_same_stem(first: Column, second: Column) -> bool:
    return bool(first.title.stem) and first.title.stem == second.title.stem


def belong_together(score: Column, labels: Column) -> bool:
    """Whether the two are one model's: by their names, or as a threshold gives the labels."""
    return has_same_stem(score, labels) or labels.threshold_gap(score) is not None


def other_truths(target: Target, truth: Column, columns: Sequence[Column]) -> list[Column]:
    """Other tasks' truths: named as true, or with an output named after them as the truth has."""
    quoted = {word for column in columns if column.title.is_output for word in column.title.stem}

    def is_quoted(column: Column) -> bool:
        return set() < set(column.title.stem) <= quoted and not column.title.has(MODEL)

    return [
        column
        for column in columns
        if column.title.has(TRUTH) or (is_quoted(truth) and is_quoted(column))
        if column.is_categorical and not (column.title.is_output or column.is_renaming_of(truth))
        if column.title.has(TRUTH)
        or not (target.fits(column) and target.association(column).is_clear)
    ]


def is_unrelated(score: Column, labels: Column) -> bool:
    """Whether it is much the same for both predicted labels, as rain_probability would be."""
    may_be_confidence = score.is_max_probability or score.title.has(CONFIDENCE)
    if may_be_confidence or score.title.has(MODEL) or belong_together(score, labels):
        return False
    has_enough_cases = score.file == labels.file and len(score.values) >= FEWEST_ROWS_TO_TELL
    return (
        has_enough_cases
        and len(labels.classes) > 1
        and association(score.numbers, labels).strength < 0.25
    )


def rates_predictions(score: Column, labels: Column, truth: Column | None) -> bool:
    """Whether it codes or rates two-class labels, and does not say which class a case is in."""
    if score.is_categorical and score.is_renaming_of(labels):
        return not is_plain_score(score)
    sides = score.split_by(labels)
    if sides is None or min(map(len, sides)) < FEWEST_ROWS_TO_TELL // 2 or truth is None:
        return False
    # A confidence of a half or more becomes a probability, or else a question.
    full = 1 if score.is_probability else 100
    if max(map(np.min, sides)) >= full / 2 and max(map(np.max, sides)) <= full:
        return False
    if score.marks_agreement(labels, truth):
        return True
    if score.title.has(MODEL) or association(score.numbers, labels).strength > 0.8:
        return False
    is_noise = association(score.numbers, truth).strength < 0.2
    return score.title.has(CONFIDENCE) or (is_noise and labels.agreement(truth) > 0.3)


def is_derived(column: Column, scores: Sequence[Column]) -> bool:
    """Whether it says what `scores` say: one of them on another scale, or the highest of them."""
    if not column.is_numeric:
        return False
    single = [score for score in scores if score.lists is None]
    if any(_is_close(top, column.numbers) for top in _confidences(scores, single)):
        return True
    return any(_rises_with(column, score) for score in single[:30])


def score_lists(target: Target, columns: Sequence[Column]) -> list[Column]:
    """The columns of lists that sum to 1, if any do; else those named as outputs."""
    lists = [
        (column, rows)
        for column in columns
        if (rows := column.lists) is not None
        if rows.shape[1] >= len(target.classes) or column.title.has(SCORE)
    ]
    named = [(c, rows) for c, rows in lists if c.title.is_output or target.has_truths_name(c)]
    shares = [c for c, rows in named or lists if sum_to_one(rows[~np.isnan(rows).any(axis=1)])]
    return shares or [column for column, _ in named]


def per_class_logits(target: Target, columns: Sequence[Column]) -> list[Column]:
    """The raw outputs, whatever their names, if there are as many as there are classes."""
    logits = [column for column in columns if column.title.is_output and column.is_fractional]
    is_one_each = len(logits) == len(target.classes) > 2 and not target.is_binary
    are_models = any(c.title.has(MODEL) for c in logits) or all(c.is_probability for c in logits)
    return logits if is_one_each and not are_models else []


def logits_behind(columns: Sequence[Column]) -> list[Column]:
    """The two logits whose softmax is in another column, if there are such."""
    if not (pair := opposed_logits(columns)):
        return []
    lead = np.tanh((pair[0].numbers - pair[1].numbers) / 2)  # one probability less the other
    chances = (
        column.numbers
        for column in columns
        if column.is_fractional_probability and column.title.is_output
    )
    is_there = any(
        np.allclose(abs(lead), abs(2 * p - 1), atol=0.011, equal_nan=True) for p in chances
    )
    return pair if is_there else []


def rank_alike(first: Family, second: Family) -> bool:
    """Whether the two give the highest score to the same class in nearly every row."""
    a, b = matrix(first.columns), matrix(second.columns)
    return a.shape == b.shape and bool(np.mean(a.argmax(axis=1) == b.argmax(axis=1)) > 0.99)


def is_ranking(target: Target, scores: Sequence[Column]) -> bool:
    """Whether each row's scores run from the highest down, whichever classes they belong to."""
    first = scores[0]
    rows = matrix(scores) if first.lists is None else first.lists
    if len(rows) < FEWEST_ROWS_TO_TELL or rows.shape[1] < 2 or (np.diff(rows) > 0).any():
        return False
    # So they also do where the first class always wins, so something else must say it too.
    if any(c.title.text.lower().startswith("top") for c in scores):
        return True
    others = target.assignment.open_to("predicted")
    lists = [c for c in others if c.title.has(EITHER_WAY) and len(c.labels.names) > 1]
    if any(name.startswith("[") for c in lists for name in c.labels.names[:1]):
        return True  # the classes, in each row's own order
    return any(len(c.classes) > 1 and not _follows(c, first) for c in target.predicted)


def _confidences(scores: Sequence[Column], single: Sequence[Column]) -> list[Floats]:
    """Each way to work out the top class's probability. `single` are the scores without lists."""
    tops = [np.maximum(score.numbers, 1 - score.numbers) for score in single[:30]]
    if len(single) > 2:
        tops.append(np.max([score.numbers for score in single], axis=0))
    return tops + [score.lists.max(axis=1) for score in scores if score.lists is not None]


def _is_close(first: Floats, second: Floats) -> bool:
    """Whether they differ only by rounding, in the rows where both have a number."""
    return len(first) == len(second) and not (abs(first - second) > 1e-3).any()


def _rises_with(column: Column, score: Column) -> bool:
    """Whether it is a non-decreasing function of the score in the same file."""
    rows = matrix([column, score])
    if len(rows) == 0 or column.file != score.file:
        return False
    return bool((np.diff(rows[np.lexsort(rows.T), 0]) >= 0).all())


def _follows(labels: Column, score: Column) -> bool:
    """Whether a threshold on the first class's score gives these labels."""
    values = score.numbers if score.lists is None else score.lists[:, 0]
    codes = np.where(np.isnan(values), MISSING, labels.labels.codes[: len(values)])
    sides = sorted((values[codes == code] for code in np.unique(codes[codes >= 0])), key=np.max)
    return len(sides) < 2 or bool(sides[0].max() <= sides[-1].min())
