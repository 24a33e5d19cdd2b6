"""Which columns hold a model's output going by their names, and which only seem to."""

import re

from ..table.columns import FEWEST_ROWS_TO_TELL, Column
from ..table.labels import normalized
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
    Name,
)
from .assignment import OUTPUTS, Columns, Matches, RuleTable
from .score_columns import (
    belong_together,
    is_derived,
    is_plain_score,
    is_ranking,
    is_unrelated,
    logits_behind,
    other_truths,
    per_class_logits,
    rank_alike,
    rates_predictions,
    score_lists,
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
    """For example pred_region, where the truth is true_fracture and there is also true_region."""
    truth = target.truth
    if truth is None or not (others := other_truths(target, truth, columns)):
        return []
    outputs = [column for column in columns if column not in others]
    named_for_truth = [column for column in outputs if _is_named_after(column, truth)]
    return (
        column
        for column in outputs
        if column not in named_for_truth
        if (named_for_truth and any(_is_named_after(column, other) for other in others))
        or any(_predicts_better(column, other, truth) for other in others)
    )


@RULES.rule("denies", OUTPUTS, "it is the model's second or later choice")
def runner_up(_: Target, columns: Columns) -> Matches:
    """Predictions that never agree with the first are not another model's."""
    stems = _stems_of_later_labels(columns) | _stems_of_later_scores(columns)
    return (column for column in columns if column.title.is_output and column.title.stem in stems)


@RULES.rule("denies", "score", "it is the same model's logit, beside its probability")
def logits_beside_probabilities(target: Target, columns: Columns) -> Matches:
    families = target.families(columns)
    softmaxes = [family for family in families if family.is_probability]
    logits = [
        f for f in families if f not in softmaxes and any(rank_alike(f, s) for s in softmaxes)
    ]
    pair = logits_behind(columns) if target.is_binary else []
    return [*pair, *(column for family in logits for column in family.columns)]


@RULES.rule("gives", "score", "it is one of a score for each class")
def score_per_class(target: Target, columns: Columns) -> Matches:
    return (column for family in target.families(columns) for column in family.columns)


@RULES.rule("gives", "score", "it lists a score for each class")
def list_of_scores(target: Target, columns: Columns) -> Matches:
    return [] if target.has_per_class else score_lists(target, columns)


@RULES.rule("gives", "score", "there is one such output for each class")
def logit_per_class(target: Target, columns: Columns) -> Matches:
    return [] if target.has_per_class else per_class_logits(target, columns)


@RULES.rule("denies", OUTPUTS, "its name is that of a statistic of another score", UNUSED)
def about_another_score(target: Target, columns: Columns) -> Matches:
    """For example prob_lower beside prob, but not new_version_prob beside old_prob."""
    scores = [column for column in columns if column.is_fractional and column.title.is_output]
    subjects = [set(column.title.stem) - ABOUT - {"mean", "avg", "median"} for column in scores]
    return (
        column
        for column, subject in zip(scores, subjects, strict=True)
        if column.title.has(ABOUT) and subjects.count(subject) > 1
        if column.is_fractional_probability or target.association(column).is_clear
    )


@RULES.rule(
    "denies", OUTPUTS, "its name is that of a record about each row, such as a fold or loss"
)
def record_about_rows(target: Target, columns: Columns) -> Matches:
    """An output's name that goes with the truth, such as match_probability, is exempt."""
    for column in columns:
        title = column.title
        is_length = title.words[-1:] == ("tokens",) and not any(map(str.isdecimal, title.words))
        is_leverage = title.words == ("hat",)  # as R calls it
        is_record = is_length or is_leverage or title.is_only(BOOKKEEPING)
        if is_record or (title.has(ABOUT) and not _acts_as_output(target, column)):
            yield column


@RULES.rule("gives", "predicted", "its name says so, and it holds the truth's classes")
def named_and_fitting(target: Target, columns: Columns) -> Matches:
    named = filter(target.is_named_prediction, columns)
    return (c for c in named if target.fits(c) and not (c.title.has(SCORE) and c.is_numeric))


@RULES.rule("gives", "predicted", BY_NAME)
def named_in_other_codes(target: Target, columns: Columns) -> Matches:
    """Labels coded unlike the truth count only if no other column holds the truth's own words."""
    in_words = (c for c in columns if target.fits_as_text(c) and not target.copies_truth(c))
    if target.predicted or any(in_words):
        return []
    scores = [c for c in [*target.scores, *columns] if c.is_fractional and c.title.is_output]
    named = filter(target.is_named_prediction, columns)
    return (column for column in named if _may_be_recoded_labels(target, column, scores))


@RULES.rule(
    "withdraws", "score", "it runs from each row's highest score down, in any class", UNUSED
)
def top_scores(target: Target, columns: Columns) -> Matches:
    """The highest score keeps its role, as the confidence in the predicted label."""
    if not columns or not is_ranking(target, columns):
        return []
    return columns[1:] if target.predicted and columns[0].lists is None else columns


@RULES.rule("denies", OUTPUTS, "its name is that of the truth, or of the true class's score")
def named_as_truth(target: Target, columns: Columns) -> Matches:
    """p_true and prob_real may instead name a class, if the predicted labels bear that out."""
    for column in columns:
        words = TRUTH.intersection(column.title.words)
        names_class = target.is_binary and not target.normalized_classes.isdisjoint(
            map(normalized, words)
        )
        if names_class and column.title.is_output and not column.title.has(OUTCOME):
            predicted = target.predicted
            if not predicted or any(
                len(c.classes) < 2 or c.threshold_gap(column) for c in predicted
            ):
                continue
        if words:
            yield column


@RULES.rule("denies", "score", "it holds words, not numbers")
def score_in_words(target: Target, columns: Columns) -> Matches:
    """A plain name with nothing else beside it stays, so that the message can point at the cell."""
    named = [column for column in columns if target.is_named_score(column)]
    is_alone = not (target.has_output or any(c.is_fractional_probability for c in named))
    return (c for c in named if not c.is_numeric and not (is_alone and is_plain_score(c)))


@RULES.rule("denies", "score", "it says again what the scores for each class say")
def repeats_the_class_scores(target: Target, columns: Columns) -> Matches:
    scores = target.scores if target.has_per_class else []
    return (c for c in columns if scores and target.is_named_score(c) and is_derived(c, scores))


@RULES.rule(
    "denies", "score", "it is the same in every row, while the predicted labels differ", UNUSED
)
def constant_beside_labels(target: Target, columns: Columns) -> Matches:
    """A constant baseline_score among other models' scores is exempt: it is one more model."""
    if not target.predicted or any(len(labels.classes) < 2 for labels in target.predicted):
        return []
    named = list(filter(target.is_named_score, columns))
    constant = [c for c in named if len(c.values) > 4 and len(c.labels.names) == 1]
    models = {c for c in named if c.title.is_output and c.title.has(MODEL)}
    return constant if models <= set(constant) else (c for c in constant if c not in models)


@RULES.rule("denies", "score", "with many classes, one score must be a confidence", UNUSED)
def not_a_confidence(target: Target, columns: Columns) -> Matches:
    named = (c for c in columns if target.is_named_score(c) and c.is_numeric)
    is_needed = not target.is_binary and target.predicted
    return (
        c
        for c in named
        if is_needed and not (c.is_fractional_probability or c.title.has(PROBABILITY))
    )


@RULES.rule(
    "denies", "score", "it rates the answers, and does not say which class is likely", UNUSED
)
def rates_the_answers(target: Target, columns: Columns) -> Matches:
    predicted, truth = target.predicted, target.truth
    if not (target.is_binary and predicted):
        return []
    named = filter(target.is_named_score, columns)
    return (c for c in named if all(rates_predictions(c, labels, truth) for labels in predicted))


@RULES.rule("denies", "score", "it goes with neither the predicted labels nor the truth", UNUSED)
def unrelated_to_the_answers(target: Target, columns: Columns) -> Matches:
    """A plain name such as "score" is exempt, unless a better column stands beside it."""
    predicted = target.predicted
    if not (target.is_binary and predicted):
        return []
    named = list(filter(target.is_named_score, columns))
    unrelated = [c for c in named if all(is_unrelated(c, labels) for labels in predicted)]
    return (c for c in unrelated if c.title.stem or len(unrelated) < len(named))


@RULES.rule("denies", "score", "beside a probability, it says how clear the call was", UNUSED)
def sureness_or_prior(target: Target, columns: Columns) -> Matches:
    named = list(filter(target.is_named_score, columns))
    chances = [
        c
        for c in [*target.scores, *named]
        if c.is_fractional_probability and not c.title.is_only(PRIOR)
    ]
    for column in named:
        others = [c for c in chances if c is not column and c.file == column.file]
        if _names_sureness_or_prior(column.title):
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
        return (
            c
            for c in named
            if target.is_binary and c.is_fractional_probability and c.title.has(MODEL)
        )
    return named


@RULES.rule(
    "gives", "score", "its name has a word for a score, and nothing plainer stands beside it"
)
def named_like_a_score(target: Target, columns: Columns) -> Matches:
    """Such a column may be a feature: credit_score, p_value."""
    scores = target.scores
    if target.predicted or target.has_per_class or any(not c.title.stem for c in scores):
        return []
    named = list(filter(target.is_named_score, columns))
    chances = [column for column in named if column.is_fractional_probability]
    if scores:
        return (column for column in chances if not target.association(column).is_absent)
    return chances or [column for column in named if column.is_flag] or named


@RULES.rule("gives", "score", "it is named as a score, and tracks the truth as the other one does")
def named_like_its_rival(target: Target, columns: Columns) -> Matches:
    scores = target.scores
    if target.has_per_class or not scores:
        return []
    named = (c for c in columns if c.is_fractional_probability and target.is_named_score(c))
    return (c for c in named if target.tracks_as_well(c, scores) and not is_derived(c, scores))


@RULES.rule("withdraws", "score", "it says what another score says, on another scale")
def derived_score(target: Target, columns: Columns) -> Matches:
    kept = target.assignment.chosen("score")
    if target.has_per_class:
        return
    for column in sorted(columns, key=lambda c: (not c.is_probability, c.is_max_probability)):
        is_other_model = any(column.file != other.file for other in kept) or column.title.has(MODEL)
        is_distinct = column.is_probability and (is_other_model or not column.is_max_probability)
        if is_distinct or not is_derived(column, kept):
            kept.append(column)
        else:
            yield column


def _is_surely_score(target: Target, column: Column) -> bool:
    """Whether a column with a score's word in its name cannot be a feature, as credit_score can."""
    return (
        not column.title.stem
        or column.title.has(_PLAINLY_OUTPUT)
        or target.has_truths_name(column)
        or any(belong_together(column, labels) for labels in target.predicted)
    )


def _is_named_after(output: Column, truth: Column) -> bool:
    return bool(truth.title.stem) and set(truth.title.stem) <= set(output.title.stem)


def _predicts_better(output: Column, other: Column, truth: Column) -> bool:
    """Whether it agrees much better with another truth, one of other classes."""
    is_possible = output.shares_classes(other) and other.classes != truth.classes
    return is_possible and output.agreement(other) > output.agreement(truth) + 0.3


def _stems_of_later_labels(columns: Columns) -> set[tuple[str, ...]]:
    """The stems of predicted labels that never agree with the first such column."""
    labels = [c for c in columns if c.title.has(PREDICTED) and c.is_categorical and not c.is_flag]
    return {
        later.title.stem
        for later in labels[1:]
        if len(later.values) >= FEWEST_ROWS_TO_TELL or "".join(later.title.stem).isdecimal()
        if later.title.stem and later.is_runner_up_to(labels[0])
    }


def _stems_of_later_scores(columns: Columns) -> set[tuple[str, ...]]:
    """The stems of scores such as top2_prob that never exceed the first such column."""
    places = [c for c in columns if c.is_fractional and _PLACE.search(c.title.text)]
    return {c.title.stem for c in places[1:] if not (c.numbers > places[0].numbers).any()}


def _acts_as_output(target: Target, column: Column) -> bool:
    """Whether it is named as a score or a prediction, and its values do not belie that."""
    association = target.association(column)
    if (
        target.is_named_score(column)
        and column.is_fractional_probability
        and not association.is_absent
    ):
        return True
    is_named = target.is_named_prediction(column) and bool(set(column.title.stem) - ABOUT)
    return is_named and target.fits(column) and association.is_clear


def _may_be_recoded_labels(target: Target, column: Column, scores: Columns) -> bool:
    """Whether a "prediction" is neither a score nor free text, and is about this truth."""
    is_free_text = len(column.classes) > max(FEWEST_ROWS_TO_TELL, 3 * len(target.classes))
    if target.is_grade(column) or column.title.has(SCORE) or (scores and is_free_text):
        return False
    truth_stem = target.truth.title.stem if target.truth else ()
    return (
        column.title.stem in ((), truth_stem)
        or column.title.has(MODEL)
        or any(belong_together(score, column) for score in scores[:30])
    )


def _names_sureness_or_prior(title: Name) -> bool:
    is_sureness = title.words == ("p", "value") or (title.has(CONFIDENCE) and not title.stem)
    return is_sureness or title.is_only(PRIOR)
