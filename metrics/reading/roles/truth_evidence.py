"""What names, and the model's outputs, say about each column that might be the truth."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Question, quoted
from ..table.columns import TELLING_ROWS, Column, matrix
from ..table.label_columns import members
from ..table.labels import choose_positive
from ..table.names import ABOUT, EITHER_WAY, MODEL, OUTCOME, PEOPLE, PREDICTED, SCORE, TRUTH, Name
from .assignment import MOST_ANSWERS, RoleAssignment
from .association import association
from .families import named_families, summing_families

# How plainly a name says "truth": y_true, target, true_churn, churn_label, churn.
PLAIN, USUAL, QUALIFIED, HINTED, UNNAMED = 4, 3, 2, 1, 0


def name_rank(column: Column) -> int:
    title = column.title
    if title.has(PREDICTED) or (title.has(SCORE) and not title.has(TRUTH)):
        return UNNAMED
    if title.has(TRUTH) or (title.words[:1] == ("correct",) and title.has(OUTCOME | {"answer"})):
        return PLAIN if title.is_only(TRUTH | {"correct"}) else QUALIFIED
    if title.has(OUTCOME) and not title.has(MODEL):
        return USUAL if not title.stem else HINTED
    return UNNAMED


def truth_file(columns: Sequence[Column]) -> str | None:
    """Among columns of one name in several files, the file that holds the truth."""
    files = list(dict.fromkeys(column.file for column in columns))
    scored = {column.file for column in columns if not column.is_categorical}
    files = [file for file in files if file not in scored] or files
    files = [file for file in files if not Name.of(file).is_output] or files
    for words in (TRUTH, OUTCOME | {"annotations", "answers"}, frozenset({"test", "dev", "val"})):
        files = [file for file in files if Name.of(file).has(words)] or files
    return files[0] if len(files) == 1 else None


def pick_truth_by_file(namesakes: Sequence[Column]) -> Column:
    file = truth_file(namesakes)
    if file is None:
        raise Question(
            f"Several files have a column {quoted(namesakes[0].title.text)}. Which holds the truth?",
            "truth",
            [column.name for column in namesakes],
        )
    return next(column for column in namesakes if column.file == file)


class Evidence:
    def __init__(self, assignment: RoleAssignment) -> None:
        self.assignment, self.columns = assignment, assignment.columns
        named = [c for c in self.columns if c.title.is_output and not c.title.has(ABOUT)]
        self.predicted = assignment.having("predicted") or [
            c for c in named if c.title.has(PREDICTED) and c.is_categorical
        ]
        self.scores = assignment.having("score") or [c for c in named if c.is_fractional]
        self.stems = {column.title.stem for column in named}
        self._titles = Counter(column.title.text for column in self.columns if column.file)

    def rank(self, column: Column) -> int:
        """A name also counts when an output repeats it: churn beside predicted_churn."""
        rank, title = name_rank(column), column.title
        if title.stem and title.stem in self.stems and rank in (UNNAMED, HINTED):
            return USUAL if column.is_categorical and not title.is_output else rank
        # "correct" may hold the correct class, and not whether the answer is correct.
        is_class = title.words == ("correct",) and not column.is_switch
        is_class = is_class and any(map(column.shares_classes, self.predicted))
        return max(rank, HINTED) if is_class or self._titles[title.text] > 1 else rank

    def possible(self) -> list[Column]:
        """What a question may offer: the columns of classes that are not plainly something else."""
        found = [
            column
            for column in self.columns
            if column.is_categorical and not (column.title.is_output or column.is_id)
            if len(column.classes) > 1 and not column.title.has(ABOUT)
        ]
        return list(dict.fromkeys([*found[: MOST_ANSWERS // 2], *found[-MOST_ANSWERS // 2 :]]))

    def has_score_per_class(self, column: Column) -> bool:
        others = [each for each in self.columns if each is not column]
        return bool(named_families(others, column.labels.names))

    def fits(self, column: Column) -> bool:
        """Whether the outputs are of the shape that its classes call for."""
        if self.predicted and any(map(column.shares_classes, self.predicted)):
            return True
        if not self.predicted and (len(column.classes) == 2 or len(self.scores) != 1):
            return True
        return self.has_score_per_class(column) or (
            not self.predicted and self.has_counterpart(column)
        )

    def alike(self, column: Column) -> list[Column]:
        return [
            each
            for each in self.columns
            if each is not column and not each.title.is_output and not each.title.has(ABOUT)
            if each.shares_classes(column)
        ]

    def is_by_people(self, column: Column) -> bool:
        """Only where another column agrees with it: beside a score, "human" may be a class."""
        is_named = column.title.has(PEOPLE) and not self.scores
        return is_named and any(column.agreement(each) > 0.2 for each in self.alike(column))

    def has_counterpart(self, column: Column) -> bool:
        """Whether another column holds its classes, or lists the same labels."""
        own = _listed(column)
        return any(
            each.shares_classes(column) or len(own & _listed(each)) * 3 > len(own) > 2
            for each in self.columns
            if each is not column and each.is_categorical and each.is_numeric == column.is_numeric
        )

    @cached_property
    def unnamed_predictions(self) -> list[Column]:
        """Columns under no output's name that are what the scores say, beside others like them."""
        if self.predicted:
            return []
        return [
            column
            for column in self.assignment.open_to("truth")[::-1][: 2 * MOST_ANSWERS]
            if column.is_categorical and self.rank(column) != PLAIN
            if column.title.has(EITHER_WAY) or not self.rank(column)
            if self._follows_the_scores(column) and self.alike(column)
        ]

    def is_label_of_confidence(self, column: Column) -> bool:
        """A lone score for many classes, or one never under a half, needs the answer beside it."""
        if self.predicted or len(self.scores) != 1 or not column.title.has(EITHER_WAY):
            return False
        score = self.scores[0]
        return score.is_folded or (score.is_probability and len(column.classes) > 2)

    def _follows_the_scores(self, column: Column) -> bool:
        if self.is_label_of_confidence(column):
            return True
        if len(column.values) < TELLING_ROWS and not column.title.has(EITHER_WAY):
            return False
        if any(column.cut_of(score) for score in self._chances[:MOST_ANSWERS]):
            return True
        return any(column.is_renaming_of_codes(rows.argmax(axis=1)) for rows in self._per_class)

    @cached_property
    def _chances(self) -> list[Column]:
        return [c for c in self.scores or self.columns if c.is_chance]

    @cached_property
    def _per_class(self) -> list[Floats]:
        found = [matrix(family.columns) for family in summing_families(self.columns)]
        found += [column.lists for column in self.columns if column.lists is not None]
        return [rows for rows in found if len(rows) == len(self.columns[0].values)]

    def is_supported(self, column: Column) -> bool:
        """Whether some output goes with it. For a column with no telling name, nothing else can."""
        models = [each for each in self.alike(column) if each.title.has(MODEL)]
        answers = self.predicted or self.unnamed_predictions or models
        is_worded = not (column.is_numeric or column.is_switch)
        if is_worded and any(map(column.shares_classes, answers)):
            return True
        if self.has_score_per_class(column) or self.is_by_people(column):
            return True
        classes = sorted(column.classes)
        is_usual = len(classes) == 2 and choose_positive(classes, [0, 0], None, None)[1] != "guess"
        numbers = self.scores or self._chances or [c for c in self.columns if c.is_fractional]
        signals = [
            *((a.labels.codes == np.argmax(a.labels.sizes())).astype(float) for a in answers),
            *(each.numbers for each in numbers),
            *(scores for rows in self._per_class for scores in rows.T),
        ]
        links = [association(signal, column) for signal in signals[:MOST_ANSWERS]]
        if is_usual:  # 0 and 1, or fraud and legit, are half of the case already
            return any(
                not link.has_enough_cases or (link.z > 2 and link.strength > 0.1) for link in links
            )
        is_short = len(column.values) < TELLING_ROWS
        return any(
            link.strength > (0.5 if is_short else 0.3) and (is_short or link.z > 3)
            for link in links
        )

    def beside_the_prediction(self, candidates: Sequence[Column]) -> list[Column]:
        """Tools that add predictions to a table put them next to the target."""
        answers = self.predicted or self.unnamed_predictions
        if len(answers) != 1 or not candidates or len(answers[0].values) < TELLING_ROWS:
            return []
        answer = answers[0]
        best, *rest = sorted(candidates, key=answer.agreement, reverse=True)
        at = self.columns.index(best)
        neighbours = self.columns[max(at - 1, 0) : at + 2]
        lead = answer.agreement(best) - max(map(answer.agreement, rest), default=0.1)
        is_beside = any(each is answer or each in self.scores for each in neighbours)
        return [best] if lead > 0.2 and is_beside else []


def _listed(column: Column) -> frozenset[str]:
    return frozenset().union(*map(members, column.labels.names[:200]))
