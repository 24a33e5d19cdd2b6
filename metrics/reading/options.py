"""The user's word on how to read the files."""

from dataclasses import dataclass, replace
from typing import Any, Literal

Spelling = Literal["merge", "keep"]
Coding = Literal["in-order", "reversed", "as-written"]
ScoreKind = Literal["positive", "confidence", "logits"]
Decimal = Literal["point", "comma"]
Combine = Literal["id", "position", "stack"]
Pooling = Literal["mean", "max"]

# The answer that stands for "no such column", for --count and the like.
NONE = "none"
ALL = "all"  # the parts of a split, pooled
# The answer that takes stacked rows as those of one model, for --model.
POOLED = "all as one"
REPEATABLE = ("score", "predicted", "id", "classes", "model", "ignore_label")


@dataclass(frozen=True)
class ReadOptions:
    """Each field is a command-line option. None leaves it to be guessed."""

    truth: str | None = None
    score: tuple[str, ...] | None = None  # empty: use no score
    predicted: tuple[str, ...] | None = None  # empty: use no predicted labels
    count: str | None = None
    positive: str | None = None
    reverse: bool = False
    spelling: Spelling | None = None
    coding: Coding | None = None
    sheet: str | None = None
    label: str | None = None  # of a multilabel file
    model_column: str | None = None
    model: tuple[str, ...] | None = None  # the values of `model_column` to keep
    id: tuple[str, ...] | None = None
    combine: Combine | None = None
    classes: tuple[str, ...] | None = None  # of each score in a row, in order
    score_kind: ScoreKind | None = None
    decimal: Decimal | None = None
    ignore_label: tuple[str, ...] | None = None  # truths whose rows are left out; NONE keeps all
    encoding: str | None = None  # of text files
    split: str | None = None
    report_on: str | None = None  # a value of `split`, or ALL
    tune_on: str | None = None  # another, or NONE
    weight: str | None = None
    subject: str | None = None
    per_subject: Pooling | None = None

    @property
    def stated_classes(self) -> tuple[str, ...]:
        """The names in `classes`, given as one list with commas or as an entry for each."""
        names = self.classes or ()
        return tuple(names[0].split(",")) if len(names) == 1 else names

    def answered(self, option: str, answer: str | None) -> "ReadOptions":
        """These options with an answer to a `Question`, or one of `Dataset.alternatives`."""
        settled: dict[str, Any] = {option: (answer,) if option in REPEATABLE else answer}
        if option == "sheet":  # another table, to which no earlier choice applies
            return ReadOptions(**settled, encoding=self.encoding)
        if option == "label":
            settled |= {"truth": None, "score": None, "predicted": None, "positive": None}
        return replace(self, **settled)
