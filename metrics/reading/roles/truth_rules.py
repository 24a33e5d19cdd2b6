"""Which column holds the true class: every column starts as a candidate, and one is left."""

from collections.abc import Iterable, Sequence
from itertools import combinations

from ..table.columns import TELLING_ROWS, Column
from ..table.names import ABOUT, AGREEMENT, BOOKKEEPING, EITHER_WAY, MAYBE_FEATURE, MODEL, TRUTH
from .assignment import MOST_ANSWERS, RuleTable
from .truth_evidence import HINTED, PLAIN, QUALIFIED, USUAL, Evidence, name_rank, pick_twin

RULES = RuleTable[Evidence]()
GUESSED = "truth-guessed"
WHICH = "Which column holds the true class?"

Columns = Sequence[Column]
Found = Iterable[Column]


@RULES.rule("denies", "truth", "its name is that of a model's output")
def named_as_output(_: Evidence, columns: Columns) -> Found:
    outputs = (c for c in columns if c.title.is_output or c.title.has(MODEL))
    return (column for column in outputs if not (column.title.has(TRUTH) and name_rank(column)))


@RULES.rule("denies", "truth", "its name is that of a record about each row")
def named_as_record(seen: Evidence, columns: Columns) -> Found:
    records = (c for c in columns if c.title.has(ABOUT) or c.title.is_only(BOOKKEEPING))
    return (column for column in records if not seen.rank(column))


@RULES.rule("denies", "truth", "it holds free text")
def free_text(seen: Evidence, columns: Columns) -> Found:
    return (
        column
        for column in columns
        if column.is_prose and not seen.has_twin(column) and not seen.has_score_per_class(column)
    )


@RULES.rule("denies", "truth", "it says whether each answer is right")
def marks_right_answers(seen: Evidence, columns: Columns) -> Found:
    """With two classes the values cannot tell such a mark from the truth, so names must."""
    truths = [c for c in columns if name_rank(c) and not c.title.has(AGREEMENT)]
    named = [(answer, truth) for answer in seen.predicted for truth in truths]
    many = [c for c in seen.possible() + seen.predicted[:3] if len(c.classes) > 2]
    alike = [(a, b) for a, b in combinations(many, 2) if a.shares_classes(b)][:MOST_ANSWERS]
    for column in columns:
        if column.is_categorical and len(column.classes) == 2:
            pairs = named if column.title.has(AGREEMENT) else [] if seen.rank(column) else alike
            if any(column.marks_agreement(*pair) for pair in pairs):
                yield column


@RULES.rule("denies", "truth", "it is the score of the same name, cut at a threshold")
def cut_from_own_score(seen: Evidence, columns: Columns) -> Found:
    by_stem = {score.title.stem: score for score in seen.scores if score.title.stem}
    return (
        column
        for column in columns
        if name_rank(column) <= HINTED and len(column.values) >= TELLING_ROWS
        if (score := by_stem.get(column.title.stem))
        if len(column.classes) < 2 or column.cut_of(score)
    )


@RULES.rule("denies", "truth", "it does not hold two or more classes")
def holds_no_classes(seen: Evidence, columns: Columns) -> Found:
    """Under the truth's name, a list may be one-hot, and a measurement gets its own message."""
    is_named_elsewhere = any(c.is_categorical and seen.rank(c) for c in columns)
    for column in columns:
        rank = seen.rank(column)
        if column.is_categorical:
            if not rank and (
                len(column.classes) < 2
                or (column.is_id and not seen.has_twin(column) and column.is_numeric)
            ):
                yield column
        elif is_named_elsewhere or rank < USUAL or column.is_probability:
            yield column


@RULES.rule("prefers", "truth", "another column's name says plainly that it is")
def plainly_named(seen: Evidence, columns: Columns) -> Found:
    plain = [column for column in columns if seen.rank(column) == PLAIN]
    return (
        column
        for column in columns
        if column in plain or (seen.rank(column) and any(map(column.is_renaming_of, plain)))
    )


@RULES.rule("denies", "truth", "it is what the scores say, so it is the model's own answer")
def models_own_answer(seen: Evidence, columns: Columns) -> Found:
    others = [column for column in columns if column not in seen.own_answers]
    return seen.own_answers if others else []


@RULES.rule("denies", "truth", "beside a column named as true, a bare label is the model's")
def label_beside_the_truth(seen: Evidence, columns: Columns) -> Found:
    """Where there are other outputs, real_estate may be a feature, so it stays a question."""
    named = [column for column in columns if seen.rank(column) == QUALIFIED]
    return (
        column
        for column in columns
        if not (seen.predicted or seen.scores) and seen.rank(column) == USUAL
        if column.title.has(EITHER_WAY) and any(map(column.shares_classes, named))
    )


@RULES.rule("prefers", "truth", "another column is named more like it")
def named_at_all(seen: Evidence, columns: Columns) -> Found:
    """A mere hint counts only where the values fit."""
    ranks = ((column, seen.rank(column)) for column in columns)
    return (c for c, rank in ranks if rank > HINTED or (rank == HINTED and seen.fits(c)))


@RULES.rule("prefers", "truth", "another column's classes fit the model's output")
def fits_the_output(seen: Evidence, columns: Columns) -> Found:
    # In a wide table of features, the target is at one end.
    ends = dict.fromkeys([*columns[:MOST_ANSWERS], *columns[-MOST_ANSWERS:]])
    return filter(seen.fits, ends) if len(columns) > 1 else []


@RULES.rule("prefers", "truth", "another column is named more like it")
def named_best(seen: Evidence, columns: Columns) -> Found:
    """Some tools call the prediction "label", so that does not outrank true_churn."""
    top = max(map(seen.rank, columns), default=0)
    best = [column for column in columns if seen.rank(column) == top]
    either = [column for column in best if top == USUAL and column.title.has(EITHER_WAY)]
    rivals = [
        c for c in columns if seen.rank(c) == QUALIFIED and any(map(c.shares_classes, either))
    ]
    return [*best, *rivals]


@RULES.rule("prefers", "truth", "the column of this name in another file is the truth")
def in_the_truth_file(seen: Evidence, columns: Columns) -> Found:
    are_twins = len(columns) > 1 and len({column.title.text for column in columns}) == 1
    return [pick_twin(columns)] if are_twins else []


@RULES.rule("prefers", "truth", "it never agrees with the prediction, like a second choice")
def not_a_runner_up(seen: Evidence, columns: Columns) -> Found:
    first = [each for each in seen.predicted[:1] if len(each.values) >= TELLING_ROWS]
    return (c for c in columns if not any(map(c.is_runner_up_to, first)))


@RULES.rule("prefers", "truth", "the scores are named after another column's classes")
def scores_name_its_classes(seen: Evidence, columns: Columns) -> Found:
    worded = [column for column in columns if not column.is_numeric and len(columns) > 1]
    return filter(seen.has_score_per_class, worded)


@RULES.rule("prefers", "truth", "an output is named after another column")
def quoted_by_an_output(seen: Evidence, columns: Columns) -> Found:
    """As KNIME's "P (churn=yes)" quotes "churn"."""
    unnamed = [column for column in columns if column.title.stem and not seen.rank(column)]
    return (c for c in unnamed if any(s[: len(c.title.stem)] == c.title.stem for s in seen.stems))


@RULES.rule("prefers", "truth", "another column stands beside the output, and agrees with it best")
def beside_the_output(seen: Evidence, columns: Columns) -> Found:
    return [] if any(map(seen.rank, columns)) else seen.beside_the_answer(columns)


@RULES.rule("prefers", "truth", "it is the truth again, in other codes")
def same_in_other_codes(seen: Evidence, columns: Columns) -> Found:
    is_telling = any(seen.rank(c) or len(c.values) >= TELLING_ROWS for c in columns)
    are_same = all(columns[0].is_renaming_of(column) for column in columns[1:])
    return columns[:1] if is_telling and are_same else []


@RULES.rule("prefers", "truth", "another column holds the labels that people gave")
def given_by_people(seen: Evidence, columns: Columns) -> Found:
    return filter(seen.is_by_people, columns)


@RULES.rule("asks", "truth", f"{WHICH} {{}} could each be it.")
def several_could_be(seen: Evidence, columns: Columns) -> Found:
    return [*columns, *seen.own_answers] if len(columns) > 1 else []


@RULES.rule("asks", "truth", f"{WHICH} The one named like it does not fit the model's output.")
def name_against_values(seen: Evidence, columns: Columns) -> Found:
    """A "class" may be a feature, and a "reference" anything."""
    if len(columns) != 1 or not seen.rank(named := columns[0]) or not named.is_categorical:
        return []
    others = [c for c in seen.possible() if c is not named and not c.is_renaming_of(named)]
    if seen.predicted or seen.scores:
        is_doubtful = seen.rank(named) == QUALIFIED or named.title.is_only(MAYBE_FEATURE)
        is_lost = is_doubtful and seen.rank(named) != PLAIN and not seen.fits(named)
        others = [c for c in others if is_lost and seen.fits(c) and seen.is_borne_out(c)]
    else:
        is_lost = len(named.classes) > 2 and not seen.has_twin(named)
        is_lost = is_lost and not any(c.is_fractional or c.lists is not None for c in seen.columns)
        others = [c for c in others if is_lost and seen.has_twin(c)]
    return [*others, named] if others else []


@RULES.rule("asks", "truth", f"{WHICH} {{}} looks like the model's own answer, given the score.")
def answer_with_its_confidence(seen: Evidence, columns: Columns) -> Found:
    lone = [c for c in columns if seen.rank(c) != PLAIN and len(c.values) >= TELLING_ROWS]
    return (c for c in lone if seen.is_label_of_confidence(c) and seen.scores[0].is_folded)


@RULES.rule(
    "asks",
    "truth",
    "No column looks like the true class, by its name or by going with the model's output. If it "
    "is in another file, open both. Or is it among these?",
)
def rests_on_nothing(seen: Evidence, columns: Columns) -> Found:
    if any(map(seen.rank, columns)):
        return []
    # Any feature may be 0 or 1, so that alone cannot displace a column named "label".
    is_displacing = any(map(seen.rank, seen.own_answers)) and any(c.is_switch for c in columns)
    if seen.beside_the_answer(columns) if is_displacing else any(map(seen.is_borne_out, columns)):
        return []
    others = [c for c in seen.columns if not (c.title.is_output or c.is_id)]
    return [*columns, *seen.possible()] or others


@RULES.rule("gives", "truth", "its name says so")
def truth_by_name(seen: Evidence, columns: Columns) -> Found:
    return (column for column in columns if seen.rank(column) > HINTED)


@RULES.rule("gives", "truth", "no other column of classes is as likely to be it", GUESSED)
def truth_by_values(_: Evidence, columns: Columns) -> Found:
    return columns
