"""Which column holds the true class: every column starts as a candidate, and one is left."""

from itertools import combinations, product

from ..table.columns import FEWEST_ROWS_TO_TELL, Column
from ..table.names import ABOUT, AGREEMENT, BOOKKEEPING, EITHER_WAY, MAYBE_FEATURE, MODEL, TRUTH
from .assignment import MOST_ANSWERS, Columns, Matches, RuleTable
from .truth_evidence import (
    HINTED,
    PLAIN,
    QUALIFIED,
    USUAL,
    TruthEvidence,
    name_rank,
    pick_truth_by_file,
)

RULES = RuleTable[TruthEvidence]()
GUESSED = "truth-guessed"
WHICH = "Which column holds the true class?"


@RULES.rule("denies", "truth", "its name is that of a model's output")
def named_as_output(_: TruthEvidence, columns: Columns) -> Matches:
    outputs = (c for c in columns if c.title.is_output or c.title.has(MODEL))
    return (column for column in outputs if not (column.title.has(TRUTH) and name_rank(column)))


@RULES.rule("denies", "truth", "its name is that of a record about each row")
def named_as_record(evidence: TruthEvidence, columns: Columns) -> Matches:
    records = (c for c in columns if c.title.has(ABOUT) or c.title.is_only(BOOKKEEPING))
    return (column for column in records if not evidence.rank(column))


@RULES.rule("denies", "truth", "it holds free text")
def free_text(evidence: TruthEvidence, columns: Columns) -> Matches:
    return (
        column
        for column in columns
        if column.is_prose
        and not evidence.has_counterpart(column)
        and not evidence.has_score_per_class(column)
    )


@RULES.rule("denies", "truth", "it says whether each answer is right")
def marks_right_answers(evidence: TruthEvidence, columns: Columns) -> Matches:
    """With two classes the values cannot tell such a mark from the truth, so names must."""
    truths = [c for c in columns if name_rank(c) and not c.title.has(AGREEMENT)]
    named_pairs = list(product(evidence.predicted, truths))
    multiclass_pairs = _multiclass_pairs(evidence)
    for column in columns:
        if not column.is_categorical or len(column.classes) != 2:
            continue
        if column.title.has(AGREEMENT):
            pairs = named_pairs
        else:
            pairs = [] if evidence.rank(column) else multiclass_pairs
        if any(column.marks_agreement(*pair) for pair in pairs):
            yield column


@RULES.rule("denies", "truth", "it is the score of the same name, cut at a threshold")
def cut_from_own_score(evidence: TruthEvidence, columns: Columns) -> Matches:
    by_stem = {score.title.stem: score for score in evidence.scores if score.title.stem}
    return (
        column
        for column in columns
        if name_rank(column) <= HINTED and len(column.values) >= FEWEST_ROWS_TO_TELL
        if (score := by_stem.get(column.title.stem))
        if len(column.classes) < 2 or column.threshold_gap(score)
    )


@RULES.rule("denies", "truth", "it does not hold two or more classes")
def holds_no_classes(evidence: TruthEvidence, columns: Columns) -> Matches:
    """Under the truth's name, a list may be one-hot, and a measurement gets its own message."""
    is_named_elsewhere = any(c.is_categorical and evidence.rank(c) for c in columns)
    for column in columns:
        rank = evidence.rank(column)
        if not column.is_categorical:
            if is_named_elsewhere or rank < USUAL or column.is_probability:
                yield column
        elif not rank:
            is_number = column.is_id and column.is_numeric and not evidence.has_counterpart(column)
            if is_number or len(column.classes) < 2:
                yield column


@RULES.rule("prefers", "truth", "another column's name says plainly that it is")
def plainly_named(evidence: TruthEvidence, columns: Columns) -> Matches:
    plain = [column for column in columns if evidence.rank(column) == PLAIN]
    return (
        column
        for column in columns
        if column in plain or (evidence.rank(column) and any(map(column.is_renaming_of, plain)))
    )


@RULES.rule("denies", "truth", "it is what the scores say, so it is the model's own answer")
def models_own_answer(evidence: TruthEvidence, columns: Columns) -> Matches:
    others = [column for column in columns if column not in evidence.unnamed_predictions]
    return evidence.unnamed_predictions if others else []


@RULES.rule("denies", "truth", "beside a column named as true, a bare label is the model's")
def label_beside_the_truth(evidence: TruthEvidence, columns: Columns) -> Matches:
    """Where there are other outputs, real_estate may be a feature, so it stays a question."""
    named = [column for column in columns if evidence.rank(column) == QUALIFIED]
    return (
        column
        for column in columns
        if not (evidence.predicted or evidence.scores) and evidence.rank(column) == USUAL
        if column.title.has(EITHER_WAY) and any(map(column.shares_classes, named))
    )


@RULES.rule("prefers", "truth", "another column is named more like it")
def named_at_all(evidence: TruthEvidence, columns: Columns) -> Matches:
    """A mere hint counts only where the values fit."""
    ranks = ((column, evidence.rank(column)) for column in columns)
    return (c for c, rank in ranks if rank > HINTED or (rank == HINTED and evidence.fits(c)))


@RULES.rule("prefers", "truth", "another column's classes fit the model's output")
def fits_the_output(evidence: TruthEvidence, columns: Columns) -> Matches:
    # In a wide table of features, the target is at one end.
    ends = dict.fromkeys([*columns[:MOST_ANSWERS], *columns[-MOST_ANSWERS:]])
    return filter(evidence.fits, ends) if len(columns) > 1 else []


@RULES.rule("prefers", "truth", "another column is named more like it")
def named_best(evidence: TruthEvidence, columns: Columns) -> Matches:
    """Some tools call the prediction "label", so that does not outrank true_churn."""
    top = max(map(evidence.rank, columns), default=0)
    best = [column for column in columns if evidence.rank(column) == top]
    either = [column for column in best if top == USUAL and column.title.has(EITHER_WAY)]
    rivals = [
        c for c in columns if evidence.rank(c) == QUALIFIED and any(map(c.shares_classes, either))
    ]
    return [*best, *rivals]


@RULES.rule("prefers", "truth", "the column of this name in another file is the truth")
def in_the_truth_file(evidence: TruthEvidence, columns: Columns) -> Matches:
    are_namesakes = len(columns) > 1 and len({column.title.text for column in columns}) == 1
    return [pick_truth_by_file(columns)] if are_namesakes else []


@RULES.rule("prefers", "truth", "it never agrees with the prediction, like a second choice")
def not_a_runner_up(evidence: TruthEvidence, columns: Columns) -> Matches:
    first = [c for c in evidence.predicted[:1] if len(c.values) >= FEWEST_ROWS_TO_TELL]
    return (c for c in columns if not any(map(c.is_runner_up_to, first)))


@RULES.rule("prefers", "truth", "the scores are named after another column's classes")
def scores_name_its_classes(evidence: TruthEvidence, columns: Columns) -> Matches:
    worded = [column for column in columns if not column.is_numeric and len(columns) > 1]
    return filter(evidence.has_score_per_class, worded)


@RULES.rule("prefers", "truth", "an output is named after another column")
def quoted_by_an_output(evidence: TruthEvidence, columns: Columns) -> Matches:
    """For example, KNIME's "P (churn=yes)" quotes "churn"."""
    unnamed = [column for column in columns if column.title.stem and not evidence.rank(column)]
    return (
        c for c in unnamed if any(s[: len(c.title.stem)] == c.title.stem for s in evidence.stems)
    )


@RULES.rule("prefers", "truth", "another column stands beside the output, and agrees with it best")
def beside_the_output(evidence: TruthEvidence, columns: Columns) -> Matches:
    return [] if any(map(evidence.rank, columns)) else evidence.beside_the_prediction(columns)


@RULES.rule("prefers", "truth", "it is the truth again, in other codes")
def same_in_other_codes(evidence: TruthEvidence, columns: Columns) -> Matches:
    has_enough_cases = any(
        evidence.rank(c) or len(c.values) >= FEWEST_ROWS_TO_TELL for c in columns
    )
    are_same = all(columns[0].is_renaming_of(column) for column in columns[1:])
    return columns[:1] if has_enough_cases and are_same else []


@RULES.rule("prefers", "truth", "another column holds the labels that people gave")
def given_by_people(evidence: TruthEvidence, columns: Columns) -> Matches:
    return filter(evidence.is_by_people, columns)


@RULES.rule("asks", "truth", f"{WHICH} {{}} could each be it.")
def several_could_be(evidence: TruthEvidence, columns: Columns) -> Matches:
    return [*columns, *evidence.unnamed_predictions] if len(columns) > 1 else []


@RULES.rule("asks", "truth", f"{WHICH} The one named like it does not fit the model's output.")
def name_against_values(evidence: TruthEvidence, columns: Columns) -> Matches:
    """A "class" may be a feature, and a "reference" anything."""
    if len(columns) != 1 or not evidence.rank(named := columns[0]) or not named.is_categorical:
        return []
    others = [c for c in evidence.possible() if c is not named and not c.is_renaming_of(named)]
    if evidence.predicted or evidence.scores:
        better = _better_fits(evidence, named, others)
    else:
        better = _with_counterparts(evidence, named, others)
    return [*better, named] if better else []


@RULES.rule("asks", "truth", f"{WHICH} {{}} looks like the model's own answer, given the score.")
def answer_with_its_confidence(evidence: TruthEvidence, columns: Columns) -> Matches:
    lone = [
        c for c in columns if evidence.rank(c) != PLAIN and len(c.values) >= FEWEST_ROWS_TO_TELL
    ]
    return (
        c
        for c in lone
        if evidence.is_label_of_confidence(c) and evidence.scores[0].is_max_probability
    )


@RULES.rule(
    "asks",
    "truth",
    "No column looks like the true class, by its name or by going with the model's output. If it "
    "is in another file, open both. Or is it among these?",
)
def rests_on_nothing(evidence: TruthEvidence, columns: Columns) -> Matches:
    if any(map(evidence.rank, columns)):
        return []
    # Any feature may be 0 or 1, so that alone cannot displace a column named "label".
    displaces_label = any(map(evidence.rank, evidence.unnamed_predictions))
    if displaces_label and any(column.is_boolean for column in columns):
        is_supported = bool(evidence.beside_the_prediction(columns))
    else:
        is_supported = any(map(evidence.is_supported, columns))
    if is_supported:
        return []
    others = [c for c in evidence.columns if not (c.title.is_output or c.is_id)]
    return [*columns, *evidence.possible()] or others


@RULES.rule("gives", "truth", "its name says so")
def truth_by_name(evidence: TruthEvidence, columns: Columns) -> Matches:
    return (column for column in columns if evidence.rank(column) > HINTED)


@RULES.rule("gives", "truth", "no other column of classes is as likely to be it", GUESSED)
def truth_by_values(_: TruthEvidence, columns: Columns) -> Matches:
    return columns


def _multiclass_pairs(evidence: TruthEvidence) -> list[tuple[Column, Column]]:
    """Pairs of columns with the same three or more classes: perhaps a truth and its prediction."""
    columns = [c for c in evidence.possible() + evidence.predicted[:3] if len(c.classes) > 2]
    return [(a, b) for a, b in combinations(columns, 2) if a.shares_classes(b)][:MOST_ANSWERS]


def _better_fits(evidence: TruthEvidence, named: Column, others: Columns) -> list[Column]:
    """The others that fit the outputs, if a column with a doubtful truth's name does not."""
    rank = evidence.rank(named)
    is_doubtful = rank == QUALIFIED or (rank != PLAIN and named.title.is_only(MAYBE_FEATURE))
    if not is_doubtful or evidence.fits(named):
        return []
    return [column for column in others if evidence.fits(column) and evidence.is_supported(column)]


def _with_counterparts(evidence: TruthEvidence, named: Column, others: Columns) -> list[Column]:
    """The others that some column could predict, if none could predict the named one."""
    may_have_scores = any(c.is_fractional or c.lists is not None for c in evidence.columns)
    if may_have_scores or len(named.classes) <= 2 or evidence.has_counterpart(named):
        return []
    return list(filter(evidence.has_counterpart, others))
