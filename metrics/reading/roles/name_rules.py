"""Which columns hold a model's output going by their names, and which only seem to."""

import re

from ..table.columns import TELLING_ROWS, Column
from ..table.labels import loose
from ..table.names import (
    ABOUT,
    BOOKKEEPING,
    CONFIDENCE,
    LOGIT,
    MAYBE_OUTPUT,
    MODEL,
    OUTCOME,
    PREDICTED,
    PRIOR,
    PROBABILITY,
    SCORE,
    TRUTH,
)
from . import score_columns
from .assignment import OUTPUTS, Columns, Matches, RuleTable
from .score_columns import (
    belong_together,
    is_derived,
    is_plain_score,
    is_unrelated,
    other_truths,
    rates_predictions,
)
from .target import Target

RULES = RuleTable[Target]()
UNUSED = "scores-not-used"
BY_NAME = "its name says so"

_PLAINLY_OUTPUT = (PROBABILITY | LOGIT | PREDICTED | MODEL) - MAYBE_OUTPUT
_PLACE = re.compile(r"(?i)(?<![a-z])top[ _-]?\d")


@RULES.rule("denies", "score", "no score was wanted")
def no_score_chosen(target: Target, columns: Columns) -> Matches:
    return columns if target.assignment.read_options.score == () else []


@RULES.rule("denies", OUTPUTS, "it is not about this label")
def of_another_label(target: Target, columns: Columns) -> Matches:
    return (
        []
        if target.label_columns is None
        else {*columns, *target.of_other_labels} - {*target.label_columns}
    )


@RULES.rule("denies", OUTPUTS, "it goes with another truth than the one in use", UNUSED)
def of_another_task(target: Target, columns: Columns) -> Matches:
    """As pred_region does beside true_fracture and true_region."""
    if (truth := target.truth) is None:
        return
    own, truths = set(truth.title.stem), other_truths(target, truth, columns)
    outputs = [column for column in columns if truths and column not in truths]
    is_named_for = bool(own) and any(own <= set(column.title.stem) for column in outputs)
    for column in outputs:
        stem = set(column.title.stem)
        if (
            is_named_for
            and not own <= stem
            and any(set() < set(t.title.stem) <= stem for t in truths)
        ):
            yield column
        elif not own or not own <= stem:
            fitting = [t for t in truths if column.shares_classes(t) and t.classes != truth.classes]
            if any(column.agreement(t) > column.agreement(truth) + 0.3 for t in fitting):
                yield column


@RULES.rule("denies", OUTPUTS, "it is the model's second or later choice")
def runner_up(_: Target, columns: Columns) -> Matches:
    """Predictions that never agree with the first are not another model's."""
    answers = [c for c in columns if c.title.has(PREDICTED) and c.is_categorical and not c.is_flag]
    stems = {
        other.title.stem
        for first in answers[:1]
        for other in answers[1:]
        if len(other.values) >= TELLING_ROWS or "".join(other.title.stem).isdecimal()
        if other.title.stem and other.is_runner_up_to(first)
    }
    places = [c for c in columns if c.is_fractional and _PLACE.search(c.title.text)]
    stems |= {c.title.stem for c in places[1:] if not (c.numbers > places[0].numbers).any()}
    return (column for column in columns if column.title.is_output and column.title.stem in stems)


@RULES.rule("denies", "score", "it is the same model's logit, beside its probability")
def logits_beside_probabilities(target: Target, columns: Columns) -> Matches:
    families = target.families(columns)
    exact = [family for family in families if family.is_probability]
    again = [
        f for f in families if f not in exact and any(score_columns.rank_alike(f, e) for e in exact)
    ]
    pair = score_columns.logits_behind(columns) if target.is_binary else []
    return [*pair, *(column for family in again for column in family.columns)]


@RULES.rule("gives", "score", "it is one of a score for each class")
def score_per_class(target: Target, columns: Columns) -> Matches:
    return (column for family in target.families(columns) for column in family.columns)


@RULES.rule("gives", "score", "it lists a score for each class")
def list_of_scores(target: Target, columns: Columns) -> Matches:
    return [] if target.has_per_class else score_columns.score_lists(target, columns)


@RULES.rule("gives", "score", "there is one such output for each class")
def logit_per_class(target: Target, columns: Columns) -> Matches:
    return [] if target.has_per_class else score_columns.per_class_logits(target, columns)


@RULES.rule("denies", OUTPUTS, "its name is that of a statistic of another score", UNUSED)
def about_another_score(target: Target, columns: Columns) -> Matches:
    """As prob_lower is beside prob, and new_version_prob is not beside old_prob."""
    scores = [column for column in columns if column.is_fractional and column.title.is_output]
    subjects = [set(column.title.stem) - ABOUT - {"mean", "avg", "median"} for column in scores]
    return (
        column
        for column, subject in zip(scores, subjects, strict=True)
        if column.title.has(ABOUT) and subjects.count(subject) > 1
        if column.is_chance or target.association(column).is_clear
    )


@RULES.rule(
    "denies", OUTPUTS, "its name is that of a record about each row, such as a fold or loss"
)
def record_about_rows(target: Target, columns: Columns) -> Matches:
    """Unless it is named as an output too and goes with the truth, as match_probability does."""
    for column in columns:
        title = column.title
        is_length = title.words[-1:] == ("tokens",) and not any(map(str.isdecimal, title.words))
        if is_length or title.words == ("hat",) or title.is_only(BOOKKEEPING):  # R's leverage
            yield column
        elif title.has(ABOUT):
            link = target.association(column)
            is_score = target.is_named_score(column) and column.is_chance and not link.is_absent
            is_answer = target.is_named_prediction(column) and target.fits(column) and link.is_clear
            if not (is_score or (is_answer and set(title.stem) - ABOUT)):
                yield column


@RULES.rule("gives", "predicted", "its name says so, and it holds the truth's classes")
def named_and_fitting(target: Target, columns: Columns) -> Matches:
    named = filter(target.is_named_prediction, columns)
    return (c for c in named if target.fits(c) and not (c.title.has(SCORE) and c.is_numeric))


@RULES.rule("gives", "predicted", BY_NAME)
def named_in_other_codes(target: Target, columns: Columns) -> Matches:
    """Not where an unnamed column holds the truth's own words, nor free text beside a score."""
    if target.predicted or any(
        target.fits_as_text(c) and not target.copies_truth(c) for c in columns
    ):
        return []
    stem = target.truth.title.stem if target.truth else ()
    scores = [c for c in [*target.scores, *columns] if c.is_fractional and c.title.is_output]
    return (
        column
        for column in filter(target.is_named_prediction, columns)
        if not (target.is_grade(column) or column.title.has(SCORE))
        if not scores or len(column.classes) <= max(TELLING_ROWS, 3 * len(target.classes))
        if column.title.stem in ((), stem)
        or column.title.has(MODEL)
        or any(belong_together(score, column) for score in scores[:30])
    )


@RULES.rule(
    "withdraws", "score", "it runs from each row's highest score down, in any class", UNUSED
)
def top_scores(target: Target, columns: Columns) -> Matches:
    """The highest stays, as the confidence in the predicted label."""
    if not columns or not score_columns.is_ranking(target, columns):
        return []
    return columns[1:] if target.predicted and columns[0].lists is None else columns


@RULES.rule("denies", OUTPUTS, "its name is that of the truth, or of the true class's score")
def named_as_truth(target: Target, columns: Columns) -> Matches:
    """p_true and prob_real may instead name a class, if the predicted labels bear that out."""
    for column in columns:
        words = TRUTH.intersection(column.title.words)
        names_class = target.is_binary and not target.loose_classes.isdisjoint(map(loose, words))
        if names_class and column.title.is_output and not column.title.has(OUTCOME):
            answers = target.predicted
            if not answers or any(len(c.classes) < 2 or c.cut_of(column) for c in answers):
                continue
        if words:
            yield column


@RULES.rule("denies", "score", "it holds words, not numbers")
def score_in_words(target: Target, columns: Columns) -> Matches:
    """A plain name with nothing else beside it stays, so that the message can point at the cell."""
    named = [column for column in columns if target.is_named_score(column)]
    is_alone = not (target.predicted or target.scores or any(c.is_chance for c in named))
    return (c for c in named if not c.is_numeric and not (is_alone and is_plain_score(c)))


@RULES.rule("denies", "score", "it says again what the scores for each class say")
def repeats_the_class_scores(target: Target, columns: Columns) -> Matches:
    scores = target.scores if target.has_per_class else []
    return (c for c in columns if scores and target.is_named_score(c) and is_derived(c, scores))


@RULES.rule(
    "denies", "score", "it is the same in every row, while the predicted labels differ", UNUSED
)
def constant_beside_labels(target: Target, columns: Columns) -> Matches:
    """Among other models' scores, a constant baseline_score is one more."""
    if not target.predicted or any(len(labels.classes) < 2 for labels in target.predicted):
        return []
    named = [column for column in columns if target.is_named_score(column)]
    constant = [c for c in named if len(c.values) > 4 and len(c.labels.names) == 1]
    models = [c for c in named if c.title.is_output and c.title.has(MODEL)]
    return (c for c in constant if c not in models or set(models) <= set(constant))


@RULES.rule("denies", "score", "with many classes, one score must be a confidence", UNUSED)
def not_a_confidence(target: Target, columns: Columns) -> Matches:
    named = (c for c in columns if target.is_named_score(c) and c.is_numeric)
    is_needed = not target.is_binary and target.predicted
    return (c for c in named if is_needed and not (c.is_chance or c.title.has(PROBABILITY)))


@RULES.rule(
    "denies", "score", "it rates the answers, and does not say which class is likely", UNUSED
)
def rates_the_answers(target: Target, columns: Columns) -> Matches:
    answers = target.predicted if target.is_binary else []
    named = (c for c in columns if answers and target.is_named_score(c))
    return (c for c in named if all(rates_predictions(c, each, target.truth) for each in answers))


@RULES.rule("denies", "score", "it goes with neither the predicted labels nor the truth", UNUSED)
def unrelated_to_the_answers(target: Target, columns: Columns) -> Matches:
    """Only a plain name, with nothing better beside it, outweighs that."""
    answers = target.predicted if target.is_binary else []
    named = [c for c in columns if answers and target.is_named_score(c)]
    unrelated = [c for c in named if all(is_unrelated(c, each) for each in answers)]
    return (c for c in unrelated if c.title.stem or len(unrelated) < len(named))


@RULES.rule("denies", "score", "beside a probability, it says how clear the call was", UNUSED)
def sureness_or_prior(target: Target, columns: Columns) -> Matches:
    def is_aside(column: Column) -> bool:
        title = column.title
        is_sureness = title.words == ("p", "value") or (title.has(CONFIDENCE) and not title.stem)
        return is_sureness or title.is_only(PRIOR)

    named = [column for column in columns if target.is_named_score(column)]
    chances = [c for c in [*target.scores, *named] if c.is_chance and not c.title.is_only(PRIOR)]
    for column in named:
        others = [c for c in chances if c is not column and c.file == column.file]
        if is_aside(column):
            others = [
                c for c in others if not c.title.has(CONFIDENCE) and _is_surely_score(target, c)
            ]
        elif column.title.words != ("margin",):
            continue
        if others and not is_derived(column, others):
            yield column


@RULES.rule("gives", "score", BY_NAME)
def named_as_score(target: Target, columns: Columns) -> Matches:
    named = [c for c in columns if target.is_named_score(c) and _is_surely_score(target, c)]
    if target.has_per_class:  # only another model's probability can stand beside those
        return (c for c in named if target.is_binary and c.is_chance and c.title.has(MODEL))
    return named


@RULES.rule(
    "gives", "score", "its name has a word for a score, and nothing plainer stands beside it"
)
def named_like_a_score(target: Target, columns: Columns) -> Matches:
    """Such a column may be a feature: credit_score, p_value."""
    sure, named = target.scores, [c for c in columns if target.is_named_score(c)]
    if target.predicted or target.has_per_class or any(not c.title.stem for c in sure):
        return []
    if chances := [
        c for c in named if c.is_chance and not (sure and target.association(c).is_absent)
    ]:
        return chances
    return [] if sure else [column for column in named if column.is_flag] or named


@RULES.rule("gives", "score", "it is named as a score, and tracks the truth as the other one does")
def named_like_its_rival(target: Target, columns: Columns) -> Matches:
    sure = [] if target.has_per_class else target.scores
    named = (c for c in columns if sure and c.is_chance and target.is_named_score(c))
    return (c for c in named if target.tracks_as_well(c, sure) and not is_derived(c, sure))


@RULES.rule("withdraws", "score", "it says what another score says, on another scale")
def derived_score(target: Target, columns: Columns) -> Matches:
    kept = target.assignment.chosen("score")
    if target.has_per_class:
        return
    for column in sorted(columns, key=lambda c: (not c.is_probability, c.is_folded)):
        is_rival = any(column.file != each.file for each in kept) or column.title.has(MODEL)
        is_distinct = column.is_probability and (is_rival or not column.is_folded)
        if is_distinct or not is_derived(column, kept):
            kept.append(column)
        else:
            yield column


def _is_surely_score(target: Target, column: Column) -> bool:
    return (
        not column.title.stem
        or column.title.has(_PLAINLY_OUTPUT)
        or target.has_truths_name(column)
        or any(belong_together(column, labels) for labels in target.predicted)
    )
