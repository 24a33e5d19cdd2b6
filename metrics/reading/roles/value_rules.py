"""Which columns hold a model's output going by their values, and which others could."""

from collections import Counter

import numpy as np

from ...core.arrays import Mask
from ..table.columns import FEWEST_ROWS_TO_TELL, Column
from ..table.names import DECISION, EITHER_WAY, MODEL, PREDICTED, SCORE, TRUTH
from .assignment import OUTPUTS, Columns, Matches, RuleTable
from .association import separation
from .name_rules import UNUSED
from .pairing import gives_labels, pairs_of
from .score_columns import has_same_stem, is_derived
from .target import Target

RULES = RuleTable[Target]()
GUESSED = "output-guessed"


@RULES.rule("denies", OUTPUTS, "it is the truth again")
def copies_the_truth(target: Target, columns: Columns) -> Matches:
    """With nothing else to judge it may be a perfect model, which the user is asked about."""
    alike = [column for column in columns if target.fits(column)]
    is_alone = len(alike) == 1 and not target.has_output
    return [] if is_alone else filter(target.copies_truth, columns)


@RULES.rule("gives", "predicted", "it holds the truth's classes, under a score's name")
def labels_of_a_score(target: Target, columns: Columns) -> Matches:
    scores = [] if target.predicted else target.scores[:30]
    return (c for c in columns if any(has_same_stem(c, s) for s in scores) and target.fits(c))


@RULES.rule("gives", "predicted", "it holds the truth's classes, and is called a label")
def called_a_label(target: Target, columns: Columns) -> Matches:
    usual = [c for c in columns if c.title.is_only(EITHER_WAY) and target.fits(c)]
    return [] if target.predicted else usual[:1]


@RULES.rule("gives", "predicted", "it is what the scores say")
def given_by_the_scores(target: Target, columns: Columns) -> Matches:
    """A 0/1 column must be named as a decision: needs_review may be any other threshold's."""
    if target.predicted or not target.scores:
        return []
    derived = [
        column
        for column in columns
        if target.fits(column) and len(column.values) >= FEWEST_ROWS_TO_TELL
        if column.title.has(DECISION) or not column.is_boolean
        if min(column.labels.sizes()) > 2 and target.association(column).strength > 0
        if any(gives_labels(family, column) for family in target.by_model(target.scores))
    ]
    return derived if len(derived) == 1 else []


@RULES.rule("gives", "predicted", "a confidence needs the label that it is about")
def label_of_a_confidence(target: Target, columns: Columns) -> Matches:
    scores = target.scores
    if target.predicted or len(scores) != 1 or not scores[0].is_probability:
        return []
    if target.is_binary and not scores[0].is_max_probability:
        return []
    alike = [column for column in columns if _may_predict(target, column)]
    return alike if len(alike) == 1 else [c for c in columns if _is_called_label(target, c)][:1]


@RULES.rule("gives", "predicted", "it holds the same classes as the truth", GUESSED)
def holds_the_classes(target: Target, columns: Columns) -> Matches:
    """Any feature may be 0 or 1, so such a column needs more, such as a model's name."""
    if target.has_output:
        return []
    alike = list(filter(target.fits, columns))
    models = [c for c in alike if c.title.has(MODEL) or target.is_elsewhere(c)]
    chances = [column for column in columns if column.is_fractional_probability]
    are_flags_models = _may_flags_be_models(target, columns, alike, models)

    def is_prediction(column: Column) -> bool:
        association = target.association(column)
        return (
            target.fits_as_text(column)
            or (association.is_clear and (are_flags_models or not column.is_boolean))
            or (len(columns) == 1 and not association.is_absent)
            or target.tracks_as_well(column, models)
            or (
                len(column.values) >= FEWEST_ROWS_TO_TELL
                and any(map(column.threshold_gap, chances[:30]))
            )
        )

    return (column for column in alike if column in models or is_prediction(column))


@RULES.rule("gives", "score", "a threshold on it gives the predicted labels", GUESSED)
def gives_the_labels(target: Target, columns: Columns) -> Matches:
    if target.scores or not target.is_binary:
        return
    for labels in target.predicted:
        rarest = min(labels.labels.sizes(), default=0)
        has_enough_cases = len(labels.values) >= FEWEST_ROWS_TO_TELL and rarest > 2
        cut = [
            c
            for c in columns
            if c.is_fractional and (c.is_fractional_probability or has_enough_cases)
        ]
        cut = [column for column in cut if labels.threshold_gap(column)]
        yield from sorted(cut, key=lambda column: not column.is_fractional_probability)[:1]


@RULES.rule("gives", "score", "it is higher where the predicted label is right", GUESSED)
def confidence_in_the_labels(target: Target, columns: Columns) -> Matches:
    if target.scores or len(target.predicted) != 1 or target.truth is None:
        return []
    labels = target.predicted[0]
    is_right = labels.matches(target.truth)
    possible = (c for c in columns if target.may_be_confidence(c) and c.file == labels.file)
    confidences = [column for column in possible if _is_higher_where(column, is_right)]
    return confidences if len(confidences) == 1 else []


@RULES.rule("gives", "predicted", "it holds the truth's classes, in a file of its own", GUESSED)
def labels_in_their_own_file(target: Target, columns: Columns) -> Matches:
    return filter(target.fits, _all_of_a_file(target, columns))


@RULES.rule("gives", "score", "it is the only column of numbers in a file of its own", GUESSED)
def alone_in_its_file(target: Target, columns: Columns) -> Matches:
    if not target.is_binary:
        return []
    if target.has_output:
        return (column for column in _all_of_a_file(target, columns) if column.is_fractional)
    elsewhere = [c for c in columns if c.is_fractional and target.is_elsewhere(c)]
    return elsewhere if len({column.file for column in elsewhere}) == len(elsewhere) else []


@RULES.rule("gives", "score", "it is the only column that can be one", GUESSED)
def only_possible_score(target: Target, columns: Columns) -> Matches:
    if target.has_output or not target.is_binary:
        return []
    numeric = [column for column in columns if column.is_numeric]
    if len(numeric) == 1:
        is_unrefuted = len(columns) == 1 and not target.association(numeric[0]).is_absent
        return numeric if numeric[0].is_fractional_probability or is_unrefuted else []
    chances = [column for column in numeric if column.is_fractional_probability]
    best = max(numeric, key=lambda column: target.association(column).z, default=None)
    return [c for c in chances if chances == [best] and target.association(c).is_clear]


@RULES.rule(
    "gives", "score", "it tracks the truth, beside columns that go by models' names", GUESSED
)
def among_named_models(target: Target, columns: Columns) -> Matches:
    if not target.has_bare_model_name:
        return []
    if any(column.is_fractional and not column.is_fractional_probability for column in columns):
        return []
    return (c for c in columns if c.is_fractional_probability and target.association(c).is_clear)


@RULES.rule("withdraws", "predicted", "no predicted labels were wanted")
def no_predicted_chosen(target: Target, columns: Columns) -> Matches:
    return columns if target.assignment.read_options.predicted == () else []


@RULES.rule("withdraws", OUTPUTS, "it does not belong to a model that was chosen")
def of_a_model_not_chosen(target: Target, columns: Columns) -> Matches:
    """Guesses take part in the pairing, so that a chosen column gets no other model's partner."""
    read_options = target.assignment.read_options
    if not (chosen := set(target.assignment.chosen(*OUTPUTS))):
        return []
    kept: list[Column] = []
    for family, labels in pairs_of(target):
        if family is None or labels is None:
            continue
        if labels in chosen and read_options.score is None:
            kept += family.columns
        if family.columns[0] in chosen and read_options.predicted is None:
            kept.append(labels)
    return (column for column in columns if column not in kept)


@RULES.rule(
    "asks",
    "score",
    "Which column holds the model's score? No name says so. Several can be compared.",
)
def which_score(target: Target, columns: Columns) -> Matches:
    if target.has_output:
        return []
    numeric = [c for c in columns if c.is_numeric and not target.fits(c) and not c.is_flag]
    if any(target.fits(c) and target.association(c).is_clear for c in columns):
        numeric = [column for column in numeric if column.is_fractional_probability]
    return sorted(
        numeric, key=lambda c: (not c.is_fractional_probability, not target.association(c).is_clear)
    )


@RULES.rule(
    "asks",
    "predicted",
    "Which column holds the predicted class? No scores were found. Several can be compared.",
)
def which_labels(target: Target, columns: Columns) -> Matches:
    if target.has_output or target.assignment.read_options.predicted == ():
        return []
    labels = [c for c in columns if c.is_categorical and not c.title.has(TRUTH)]
    return sorted(labels, key=lambda c: (not target.fits(c), not c.title.has(PREDICTED)))


@RULES.rule("denies", "score", "it says what the score says, on another scale")
def repeats_the_score(target: Target, columns: Columns) -> Matches:
    fractional = (c for c in columns if c.is_fractional_probability or target.is_named_score(c))
    return (c for c in fractional if not c.is_flag and is_derived(c, target.scores))


@RULES.rule("denies", OUTPUTS, "another column is more plainly the model's output", UNUSED)
def could_be_an_output(target: Target, columns: Columns) -> Matches:
    """A feature may track the truth too, but seldom as well as the model that it went into."""
    used = target.assignment.having(*OUTPUTS)[:30]
    best = max((target.association(column).strength for column in used), default=1)
    for column in _undecided(target, columns):
        could_be = _could_be_labels if target.fits(column) else _could_be_score
        if could_be(target, column, best):
            yield column


@RULES.rule("denies", OUTPUTS, "neither its name nor its values are those of a model's output")
def no_sign_of_an_output(target: Target, columns: Columns) -> Matches:
    return _undecided(target, columns)


def _may_predict(target: Target, column: Column) -> bool:
    """Whether it holds the truth's classes and may agree with it. A 0/1 column clearly must."""
    if not target.fits(column):
        return False
    association = target.association(column)
    return association.is_clear if column.is_boolean else not association.is_absent


def _is_called_label(target: Target, column: Column) -> bool:
    """Whether it is named "label" or the like, and has no more classes than the truth."""
    is_named = column.title.is_only(EITHER_WAY) and not column.title.has(SCORE)
    return is_named and column.is_categorical and len(column.classes) <= max(len(target.classes), 2)


def _may_flags_be_models(target: Target, columns: Columns, alike: Columns, models: Columns) -> bool:
    """Whether the table seems to hold only predicted labels. `alike` have the truth's classes."""
    if models and len(alike) == len(columns):
        return True
    if len(alike) < 2 or any(column.is_fractional_probability for column in columns):
        return False
    return all(target.association(column).strength > 0.4 for column in alike)


def _is_higher_where(column: Column, is_marked: Mask) -> bool:
    """Whether its numbers are clearly higher in the marked rows."""
    is_known = ~np.isnan(column.numbers)
    values, is_marked = column.numbers[is_known], is_marked[is_known]
    association = separation(values, is_marked)
    is_strong = association.is_clear and association.strength > 0.3
    return is_strong and bool(values[is_marked].mean() > values[~is_marked].mean())


def _could_be_labels(target: Target, column: Column, best: float) -> bool:
    """Whether it could be another model's labels, given the `best` strength of those in use."""
    if target.is_named_score(column) or target.fits_as_text(column):
        return True
    association = target.association(column)
    return association.is_clear and (not column.is_boolean or association.strength >= 0.4 * best)


def _could_be_score(target: Target, column: Column, best: float) -> bool:
    """Whether it could be another model's score, given the `best` strength of those in use."""
    association, is_named = target.association(column), target.is_named_score(column)
    if column.is_fractional_probability:
        is_confidence = not target.scores and target.may_be_confidence(column)
        return is_named or target.has_bare_model_name or association.is_clear or is_confidence
    if is_named and (column.is_numeric or column.lists is not None):
        return True
    is_margin = column.is_fractional and np.nanmin(column.numbers) < 0
    return association.is_clear and association.strength >= best * (0.6 if is_margin else 1)


def _all_of_a_file(target: Target, columns: Columns) -> Matches:
    """The columns that go with the truth, and have only ids beside them in their files."""
    sizes = Counter(c.file for c in target.assignment.columns if c.file and not c.is_id)
    alone = (c for c in columns if sizes[c.file] == 1 and target.is_elsewhere(c))
    return (column for column in alone if target.association(column).is_clear)


def _undecided(target: Target, columns: Columns) -> Matches:
    """The columns about which no rule for outputs has decided anything."""
    decided = target.assignment.decisions
    return (c for c in columns if not any((c.name, role) in decided for role in OUTPUTS))
