"""What names, and the model's outputs, say about each column that might be the truth."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...core.arrays import Floats
from ...core.messages import Question, quoted
from ..table.columns import FEWEST_ROWS_TO_TELL, Column, matrix
from ..table.label_columns import members
from ..table.labels import choose_positive
from ..table.names import ABOUT, EITHER_WAY, MODEL, OUTCOME, PEOPLE, PREDICTED, SCORE, TRUTH, Name
from .assignment import MOST_ANSWERS, RoleAssignment
from .association import Association, association
from .families import named_families, summing_families

# How plainly a name says "truth": y_true, target, true_churn, churn_label, churn.
PLAIN, USUAL, QUALIFIED, HINTED, UNNAMED = 4, 3, 2, 1, 0


def name_rank(column: Column) -> int:
    """How plainly the column's name says "truth", from UNNAMED to PLAIN."""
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
    """The truth among columns of one name in several files. Asks if the files do not tell."""
    file = truth_file(namesakes)
    if file is None:
        name = namesakes[0].title.text
        raise Question(
            f"Several files have a column {quoted(name)}. Which holds the truth?",
            "truth",
            [column.name for column in namesakes],
        )
    return next(column for column in namesakes if column.file == file)


class TruthEvidence:
    """The context of the rules for the truth: the likely outputs, and tests against them."""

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
        """`name_rank`, raised where an output repeats the name: churn beside predicted_churn."""
        rank, title = name_rank(column), column.title
        if title.stem and title.stem in self.stems and rank in (UNNAMED, HINTED):
            return USUAL if column.is_categorical and not title.is_output else rank
        # "correct" may hold the correct class, and not whether the answer is correct.
        is_class = title.words == ("correct",) and not column.is_boolean
        is_class = is_class and any(map(column.shares_classes, self.predicted))
        return max(rank, HINTED) if is_class or self._titles[title.text] > 1 else rank

    def possible(self) -> list[Column]:
        """The columns that a question may offer: of classes, and not plainly something else."""
        columns = [
            column
            for column in self.columns
            if column.is_categorical and not (column.title.is_output or column.is_id)
            if len(column.classes) > 1 and not column.title.has(ABOUT)
        ]
        return list(dict.fromkeys([*columns[: MOST_ANSWERS // 2], *columns[-MOST_ANSWERS // 2 :]]))

    def has_score_per_class(self, column: Column) -> bool:
        others = [other for other in self.columns if other is not column]
        return bool(named_families(others, column.labels.names))

    def fits(self, column: Column) -> bool:
        """Whether the outputs are of the shape that its classes call for."""
        if self.predicted and any(map(column.shares_classes, self.predicted)):
            return True
        if not self.predicted and (len(column.classes) == 2 or len(self.scores) != 1):
            return True
        is_predicted = not self.predicted and self.has_counterpart(column)
        return is_predicted or self.has_score_per_class(column)

    def alike(self, column: Column) -> list[Column]:
        """The other columns with its classes, except outputs and records by their names."""
        return [
            other
            for other in self.columns
            if other is not column and not other.title.is_output and not other.title.has(ABOUT)
            if other.shares_classes(column)
        ]

    def is_by_people(self, column: Column) -> bool:
        """Whether it is named for raters and agrees with a column. "human" alone may be a class."""
        is_named = column.title.has(PEOPLE) and not self.scores
        return is_named and any(column.agreement(other) > 0.2 for other in self.alike(column))

    def has_counterpart(self, column: Column) -> bool:
        """Whether another column holds its classes, or lists the same labels."""
        labels = _listed(column)
        return any(
            other.shares_classes(column) or len(labels & _listed(other)) * 3 > len(labels) > 2
            for other in self.columns
            if other is not column
            and other.is_categorical
            and other.is_numeric == column.is_numeric
        )

    @cached_property
    def unnamed_predictions(self) -> list[Column]:
        """Columns of classes that follow from the scores, though not named as predictions."""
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
        """Whether it may be the predicted label that a lone confidence score refers to."""
        if self.predicted or len(self.scores) != 1 or not column.title.has(EITHER_WAY):
            return False
        score = self.scores[0]
        return score.is_max_probability or (score.is_probability and len(column.classes) > 2)

    def _follows_the_scores(self, column: Column) -> bool:
        if self.is_label_of_confidence(column):
            return True
        if len(column.values) < FEWEST_ROWS_TO_TELL and not column.title.has(EITHER_WAY):
            return False
        if any(column.threshold_gap(score) for score in self._chances[:MOST_ANSWERS]):
            return True
        return any(column.is_renaming_of_codes(rows.argmax(axis=1)) for rows in self._per_class)

    @cached_property
    def _chances(self) -> list[Column]:
        return [c for c in self.scores or self.columns if c.is_fractional_probability]

    @cached_property
    def _per_class(self) -> list[Floats]:
        """Each matrix with a score for each class."""
        matrices = [matrix(family.columns) for family in summing_families(self.columns)]
        matrices += [column.lists for column in self.columns if column.lists is not None]
        return [rows for rows in matrices if len(rows) == len(self.columns[0].values)]

    def is_supported(self, column: Column) -> bool:
        """Whether some output goes with it: the only evidence for a truth under any other name."""
        models = [other for other in self.alike(column) if other.title.has(MODEL)]
        predictions = self.predicted or self.unnamed_predictions or models
        is_text = not (column.is_numeric or column.is_boolean)
        if is_text and any(map(column.shares_classes, predictions)):
            return True
        if self.has_score_per_class(column) or self.is_by_people(column):
            return True
        signals = self._signals(predictions)[:MOST_ANSWERS]
        return any(_is_enough(association(signal, column), column) for signal in signals)

    def _signals(self, predictions: Sequence[Column]) -> list[Floats]:
        """Each possible output as numbers. Predicted labels become 1 for their commonest class."""
        scores = self.scores or self._chances or [c for c in self.columns if c.is_fractional]
        return [
            *((p.labels.codes == np.argmax(p.labels.sizes())).astype(float) for p in predictions),
            *(score.numbers for score in scores),
            *(of_class for rows in self._per_class for of_class in rows.T),
        ]

    def beside_the_prediction(self, candidates: Sequence[Column]) -> list[Column]:
        """The candidate that agrees best by far, if next to an output, as tools put the target."""
        predictions = self.predicted or self.unnamed_predictions
        if (
            len(predictions) != 1
            or not candidates
            or len(predictions[0].values) < FEWEST_ROWS_TO_TELL
        ):
            return []
        prediction = predictions[0]
        best, *rest = sorted(candidates, key=prediction.agreement, reverse=True)
        at = self.columns.index(best)
        neighbours = self.columns[max(at - 1, 0) : at + 2]
        lead = prediction.agreement(best) - max(map(prediction.agreement, rest), default=0.1)
        is_beside = any(other is prediction or other in self.scores for other in neighbours)
        return [best] if lead > 0.2 and is_beside else []


def _is_enough(result: Association, column: Column) -> bool:
    """Whether an output's association with the column is strong enough to make it the truth."""
    classes = sorted(column.classes)
    if len(classes) == 2 and choose_positive(classes, [0, 0], None, None)[1] != "guess":
        # Conventional classes, such as 0 and 1 or fraud and legit, are evidence in themselves.
        return not result.has_enough_cases or (result.z > 2 and result.strength > 0.1)
    if len(column.values) < FEWEST_ROWS_TO_TELL:
        return result.strength > 0.5
    return result.strength > 0.3 and result.z > 3


def _listed(column: Column) -> frozenset[str]:
    """The labels that its cells list."""
    return frozenset().union(*map(members, column.labels.names[:200]))
