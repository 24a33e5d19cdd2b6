"""What the outputs must fit: the truth's classes, and the current label of a multilabel file."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...core.memo import Memo
from ..table.columns import FEWEST_ROWS_TO_TELL, Column
from ..table.labels import is_whole, normalized
from ..table.names import MODEL, PREDICTED, Name
from .assignment import OUTPUTS, RoleAssignment
from .association import Association, agreement, association
from .families import Family, group_scores, named_families, summing_families


@dataclass(eq=False)
class Target:
    """The context of the rules for outputs: the truth, and tests of a column against it."""

    assignment: RoleAssignment
    truth: Column | None  # None where no one column holds the classes
    classes: Sequence[str]
    label_columns: Sequence[Column] | None = None  # in a multilabel file, the columns of this label
    of_other_labels: Sequence[Column] = ()  # and those that were chosen for other labels
    _memo: Memo = field(default_factory=Memo)

    @cached_property
    def is_binary(self) -> bool:
        return len(self.classes if self.truth is None else self.truth.classes) <= 2

    @cached_property
    def normalized_classes(self) -> set[str]:
        """The classes in the form in which spellings are compared."""
        return set(map(normalized, self.classes))

    @property
    def scores(self) -> list[Column]:
        return self.assignment.having("score")

    @property
    def predicted(self) -> list[Column]:
        return self.assignment.having("predicted")

    @property
    def has_per_class(self) -> bool:
        """Whether some model has a score for each class."""
        return any(
            len(family.columns) > 1 or family.columns[0].lists is not None
            for family in self.by_model(self.scores)
        )

    @property
    def has_output(self) -> bool:
        return bool(self.assignment.having(*OUTPUTS))

    @property
    def has_bare_model_name(self) -> bool:
        """Whether some score goes by a model's name alone, such as xgb."""
        return any(c.title.has(MODEL) and not c.title.is_output for c in self.scores)

    def by_model(self, scores: Sequence[Column]) -> list[Family]:
        """The scores as a family for each model."""
        read_options = self.assignment.read_options
        if read_options.score_kind == "positive" and read_options.score:
            return list(map(Family.single, scores))
        return self._memo(
            "by_model",
            tuple(scores),
            lambda: group_scores(
                scores, self.classes, self.is_binary, len(read_options.stated_classes)
            ),
        )

    def families(self, columns: Sequence[Column]) -> list[Family]:
        """The columns among these that hold a score for each class."""
        named = named_families(columns, self.classes)
        return named or [f for f in summing_families(columns) if self._is_as_wide(f, columns)]

    def _is_as_wide(self, family: Family, columns: Sequence[Column]) -> bool:
        """Whether the width suits the classes. Shares that sum to 1 may also be features."""
        width, classes = len(family.columns), self.classes
        if Name.of(family.affix).is_output or all(c.title.is_output for c in family.columns):
            return width >= len(classes) or not self.is_binary
        if self.is_binary:
            others = (c for c in columns if c.is_fractional and c not in family.columns)
            return width == len(classes) and not any(map(self.is_named_score, others))
        return width == len(classes) or all(is_whole(n) and 0 <= int(n) <= width for n in classes)

    def has_truths_name(self, column: Column) -> bool:
        """Whether it has the truth's name in another file, as in a Kaggle submission."""
        return self.truth is not None and column.title.text == self.truth.title.text

    def is_elsewhere(self, column: Column) -> bool:
        """Whether it is in another file than the truth."""
        return self.truth is not None and column.file != self.truth.file

    def fits(self, column: Column) -> bool:
        """Whether it holds the truth's classes. With two, a numbered scale of grades does not."""
        if not column.is_categorical or self.is_grade(column):
            return False
        if self.truth is not None and column.shares_classes(self.truth):
            return True
        return len(column.classes & self.normalized_classes) * 2 > len(column.classes)

    def is_grade(self, column: Column) -> bool:
        """Whether it is an ordinal scale beside a binary truth."""
        return self.is_binary and column.is_numeric and len(column.classes) > 3

    def copies_truth(self, column: Column) -> bool:
        if self.truth is None or not column.is_categorical:
            return False
        is_recoded = len(column.values) >= FEWEST_ROWS_TO_TELL and column.is_renaming_of(self.truth)
        return is_recoded or column.has_same_labels(self.truth)

    def association(self, column: Column) -> Association:
        """How well it goes with the truth: as predicted labels where it fits, else as a score."""
        if self.truth is None:
            return Association()
        if self.fits(column):
            return agreement(column, self.truth)
        is_score = column.is_numeric if self.is_binary else column.is_fractional_probability
        return association(column.numbers, self.truth) if is_score else Association()

    def tracks_as_well(self, column: Column, models: Sequence[Column]) -> bool:
        """Whether it goes with the truth nearly as well as one of these does."""
        link = self.association(column)
        return link.is_clear and any(
            link.strength >= 0.6 * self.association(m).strength for m in models
        )

    def may_be_confidence(self, column: Column) -> bool:
        """Whether it may be the top class's probability, which is never under 1 / classes."""
        even = 1 / max(len(self.classes), 2)
        return column.is_fractional_probability and float(np.nanmin(column.numbers)) >= 0.99 * even

    def is_named_score(self, column: Column) -> bool:
        is_model = column.title.has(MODEL) and column.is_fractional_probability
        return column.title.is_output or self.has_truths_name(column) or is_model

    def is_named_prediction(self, column: Column) -> bool:
        return column.is_categorical and (
            column.title.has(PREDICTED) or self.has_truths_name(column)
        )

    def fits_as_text(self, column: Column) -> bool:
        """Whether it holds the truth's classes as words, which no feature does by chance."""
        return not (column.is_numeric or column.is_boolean) and self.fits(column)
