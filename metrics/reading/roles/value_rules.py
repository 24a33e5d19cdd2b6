"""Which columns hold a model's output going by their values, and which others could."""

from collections import Counter

import numpy as np

from ..table.columns import TELLING_ROWS, Column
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
    is_alone = len(alike) == 1 and not (target.scores or target.predicted)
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
    """Of 0s and 1s only under a name for a decision: needs_review may be any other cut."""
    if target.predicted or not target.scores:
        return []
    found = [
        column
        for column in columns
        if target.fits(column) and len(column.values) >= TELLING_ROWS
        if column.title.has(DECISION) or not column.is_switch
        if min(column.labels.sizes()) > 2 and target.association(column).strength > 0
        if any(gives_labels(family, column) for family in target.by_model(target.scores))
    ]
    return found if len(found) == 1 else []


@RULES.rule("gives", "predicted", "a confidence needs the label that it is about")
def label_of_a_confidence(target: Target, columns: Columns) -> Matches:
    scores = target.scores
    if target.predicted or len(scores) != 1 or not scores[0].is_probability:
        return []
    if target.is_binary and not scores[0].is_folded:
        return []
    alike = [c for c in columns if target.fits(c) and not target.association(c).is_absent]
    alike = [
        column for column in alike if not column.is_switch or target.association(column).is_clear
    ]
    in_other_codes = [
        column
        for column in columns
        if column.title.is_only(EITHER_WAY) and not column.title.has(SCORE)
        if column.is_categorical and len(column.classes) <= max(len(target.classes), 2)
    ]
    return alike if len(alike) == 1 else in_other_codes[:1]


@RULES.rule("gives", "predicted", "it holds the same classes as the truth", GUESSED)
def holds_the_classes(target: Target, columns: Columns) -> Matches:
    """Any feature may be 0 or 1, so such a column needs more, such as a model's name."""
    if target.predicted or target.scores:
        return []
    alike = [column for column in columns if target.fits(column)]
    models = [c for c in alike if c.title.has(MODEL) or target.is_elsewhere(c)]
    chances = [column for column in columns if column.is_chance]
    do_all_agree = not chances and all(
        target.association(column).strength > 0.4 for column in alike
    )
    for_sure = [
        column
        for column in alike
        if target.fits_as_text(column)
        or (not column.is_switch and target.association(column).is_clear)
        or (len(columns) == 1 and not target.association(column).is_absent)
        or (models and len(alike) == len(columns) and target.association(column).is_clear)
        or (do_all_agree and len(alike) > 1 and target.association(column).is_clear)
        or target.tracks_as_well(column, models)
        or (len(column.values) >= TELLING_ROWS and any(map(column.cut_of, chances[:30])))
    ]
    return (column for column in alike if column in models or column in for_sure)


@RULES.rule("gives", "score", "a threshold on it gives the predicted labels", GUESSED)
def gives_the_labels(target: Target, columns: Columns) -> Matches:
    if target.scores or not target.is_binary:
        return
    for labels in target.predicted:
        has_enough_cases = (
            len(labels.values) >= TELLING_ROWS and min(labels.labels.sizes(), default=0) > 2
        )
        cut = [c for c in columns if c.is_fractional and (c.is_chance or has_enough_cases)]
        cut = [column for column in cut if labels.cut_of(column)]
        yield from sorted(cut, key=lambda column: not column.is_chance)[:1]


@RULES.rule("gives", "score", "it is higher where the predicted label is right", GUESSED)
def confidence_in_the_labels(target: Target, columns: Columns) -> Matches:
    if target.scores or len(target.predicted) != 1 or target.truth is None:
        return []
    (labels,), found = target.predicted, []
    for column in filter(target.may_be_confidence, columns):
        is_known = ~np.isnan(column.numbers)
        values, is_right = column.numbers[is_known], labels.matches(target.truth)[is_known]
        link = separation(values, is_right)
        if link.is_clear and link.strength > 0.3 and column.file == labels.file:
            found += [column] if values[is_right].mean() > values[~is_right].mean() else []
    return found if len(found) == 1 else []


@RULES.rule("gives", "predicted", "it holds the truth's classes, in a file of its own", GUESSED)
def labels_in_their_own_file(target: Target, columns: Columns) -> Matches:
    return filter(target.fits, _all_of_a_file(target, columns))


@RULES.rule("gives", "score", "it is the only column of numbers in a file of its own", GUESSED)
def alone_in_its_file(target: Target, columns: Columns) -> Matches:
    if not target.is_binary:
        return []
    if target.scores or target.predicted:
        return (column for column in _all_of_a_file(target, columns) if column.is_fractional)
    elsewhere = [c for c in columns if c.is_fractional and target.is_elsewhere(c)]
    return elsewhere if len({column.file for column in elsewhere}) == len(elsewhere) else []


@RULES.rule("gives", "score", "it is the only column that can be one", GUESSED)
def only_possible_score(target: Target, columns: Columns) -> Matches:
    if target.scores or target.predicted or not target.is_binary:
        return []
    numeric = [column for column in columns if column.is_numeric]
    if len(numeric) == 1:
        is_unrefuted = len(columns) == 1 and not target.association(numeric[0]).is_absent
        return numeric if numeric[0].is_chance or is_unrefuted else []
    chances = [column for column in numeric if column.is_chance]
    best = max(numeric, key=lambda column: target.association(column).z, default=None)
    return [c for c in chances if chances == [best] and target.association(c).is_clear]


@RULES.rule(
    "gives", "score", "it tracks the truth, beside columns that go by models' names", GUESSED
)
def among_named_models(target: Target, columns: Columns) -> Matches:
    if not any(c.title.has(MODEL) and not c.title.is_output for c in target.scores):
        return []
    are_all_chances = all(column.is_chance for column in columns if column.is_fractional)
    return (
        c for c in columns if are_all_chances and c.is_chance and target.association(c).is_clear
    )


@RULES.rule("withdraws", "predicted", "no predicted labels were wanted")
def no_predicted_chosen(target: Target, columns: Columns) -> Matches:
    return columns if target.assignment.read_options.predicted == () else []


@RULES.rule("withdraws", OUTPUTS, "it does not belong to a model that was chosen")
def of_a_model_not_chosen(target: Target, columns: Columns) -> Matches:
    """Guesses take part in the pairing, so that a chosen column gets no other model's partner."""
    assignment = target.assignment
    if not (chosen := set(assignment.chosen(*OUTPUTS))):
        return []
    kept: list[Column] = []
    for family, labels in pairs_of(target):
        if family and labels in chosen and assignment.read_options.score is None:
            kept += family.columns
        if (
            family
            and labels
            and family.columns[0] in chosen
            and assignment.read_options.predicted is None
        ):
            kept.append(labels)
    return (column for column in columns if column not in kept)


@RULES.rule(
    "asks",
    "score",
    "Which column holds the model's score? No name says so. Several can be compared.",
)
def which_score(target: Target, columns: Columns) -> Matches:
    if target.scores or target.predicted:
        return []
    numeric = [c for c in columns if c.is_numeric and not target.fits(c) and not c.is_flag]
    if any(target.fits(c) and target.association(c).is_clear for c in columns):
        numeric = [column for column in numeric if column.is_chance]
    return sorted(numeric, key=lambda c: (not c.is_chance, not target.association(c).is_clear))


@RULES.rule(
    "asks",
    "predicted",
    "Which column holds the predicted class? No scores were found. Several can be compared.",
)
def which_labels(target: Target, columns: Columns) -> Matches:
    if target.scores or target.predicted or target.assignment.read_options.predicted == ():
        return []
    labels = [c for c in columns if c.is_categorical and not c.title.has(TRUTH)]
    return sorted(labels, key=lambda c: (not target.fits(c), not c.title.has(PREDICTED)))


@RULES.rule("denies", "score", "it says what the score says, on another scale")
def repeats_the_score(target: Target, columns: Columns) -> Matches:
    fractional = (c for c in columns if c.is_chance or target.is_named_score(c))
    return (c for c in fractional if not c.is_flag and is_derived(c, target.scores))


@RULES.rule("denies", OUTPUTS, "another column is more plainly the model's output", UNUSED)
def could_be_an_output(target: Target, columns: Columns) -> Matches:
    """A feature may track the truth too, but seldom as well as the model that it went into."""
    used = [
        target.association(column).strength for column in target.assignment.having(*OUTPUTS)[:30]
    ]
    best = max(used, default=1)
    are_bare = any(c.title.has(MODEL) and not c.title.is_output for c in target.scores)
    for column in _undecided(target, columns):
        link, is_named = target.association(column), target.is_named_score(column)
        if target.fits(column):
            is_alike = link.is_clear and (not column.is_switch or link.strength >= 0.4 * best)
            is_likely = is_named or is_alike or target.fits_as_text(column)
        elif column.is_chance:
            is_confidence = not target.scores and target.may_be_confidence(column)
            is_likely = is_named or are_bare or link.is_clear or is_confidence
        else:
            is_scores = is_named and (column.is_numeric or column.lists is not None)
            is_margin = column.is_fractional and np.nanmin(column.numbers) < 0
            is_strong = link.is_clear and link.strength >= best * (0.6 if is_margin else 1)
            is_likely = is_scores or is_strong
        if is_likely:
            yield column


@RULES.rule("denies", OUTPUTS, "neither its name nor its values are those of a model's output")
def no_sign_of_an_output(target: Target, columns: Columns) -> Matches:
    return _undecided(target, columns)


def _all_of_a_file(target: Target, columns: Columns) -> Matches:
    """Those that go with the truth, and have no more than ids beside them."""
    sizes = Counter(c.file for c in target.assignment.columns if c.file and not c.is_id)
    alone = (c for c in columns if sizes[c.file] == 1 and target.is_elsewhere(c))
    return (column for column in alone if target.association(column).is_clear)


def _undecided(target: Target, columns: Columns) -> Matches:
    decided = target.assignment.decisions
    return (c for c in columns if not any((c.name, role) in decided for role in OUTPUTS))
