"""The one table of options, for the commands' flags, Python's keywords and the page's labels.

The table is a set of `TypedDict`s, so that editors can complete the keywords.
"""

import operator
import os
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypedDict, get_args, get_type_hints

from ..core.messages import InputError, listed
from ..core.objective import Goal
from ..core.option_names import option
from ..reading.derived.periods import DateOrder
from ..reading.options import (
    ALL,
    NONE,
    POOLED,
    Coding,
    Combine,
    Decimal,
    Pooling,
    ScoreKind,
    Spelling,
)
from ..reading.table.labels import class_name

FilePath = str | os.PathLike[str]

# The headings of --help, in their order.
GOAL, THRESHOLD, RESULTS = "Choosing a threshold", "Setting a threshold", "More results"
FILES, WORDS = "Saving and reports", "Words in the HTML report"
COLUMNS, TEST_SET, READING = "Columns", "Splits, weights and subjects", "Reading the values"
GROUPS = GOAL, THRESHOLD, RESULTS, FILES, WORDS, COLUMNS, TEST_SET, READING


def as_path(path: FilePath) -> Path:
    return Path(path).expanduser().absolute()  # a notebook may change its working directory


class ValueType(NamedTuple):
    """How a value from Python becomes an option's, as the command line would give it."""

    convert: Callable[[Any], Any]
    wanted: str  # completes "… must be"
    metavar: str = ""
    is_repeatable: bool = False

    def read(self, value: Any) -> Any:
        """Raises `TypeError` or `ValueError` where the value is not of this type."""
        if not self.is_repeatable:
            return self._one(value)
        if getattr(value, "ndim", 1) > 1 or hasattr(value, "columns"):
            raise TypeError
        return tuple(map(self._one, value if _is_several(value) else [value]))

    def _one(self, value: Any) -> Any:
        if _is_several(value):
            raise TypeError
        return self.convert(value)


def _is_several(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


_Names = str | int | Iterable[str | int] | None
Column = Annotated[str | int | None, ValueType(str, "one name", "COL")]
Columns = Annotated[_Names, ValueType(str, "a name, or a list of names", "COL", True)]
Name = Annotated[str | int | None, ValueType(str, "one name", "NAME")]
Names = Annotated[_Names, ValueType(str, "a name, or a list of names", "NAME", True)]
Label = Annotated[object, ValueType(class_name, "one label", "LABEL")]
Labels = Annotated[object, ValueType(class_name, "a label, or a list of labels", "LABEL", True)]
Flag = Annotated[bool | None, ValueType(bool, "True or False")]
Number = Annotated[float | None, ValueType(float, "a number")]
Whole = Annotated[int | None, ValueType(operator.index, "a whole number", "N")]
Cost = Annotated[Any, ValueType(str, "a number, or a column's name", "X")]
Text = Annotated[str | None, ValueType(str, "text", "TEXT")]
File = Annotated[FilePath | None, ValueType(as_path, "a path", "PATH")]


@dataclass(frozen=True)
class Option:
    """One row of the table. Its name and type are those of the key that it annotates."""

    group: str
    help: str
    metavar: str = ""  # in place of its type's
    label: str = ""  # of its control on the page. It holds the option's name, which messages use
    answers: Mapping[str, str] = field(default_factory=dict)  # the page's words for some values
    example: str = ""  # for a control that is typed in
    type: ValueType = ValueType(str, "")  # noqa: RUF009 - it is frozen
    choices: tuple[str, ...] = ()  # where only these values are allowed


# fmt: off
class GoalKeywords(TypedDict, total=False):
    goal: Annotated[Goal | None, Option(GOAL, "Choose the threshold that is best for this.")]
    min_recall: Annotated[Number, Option(GOAL, "Catch at least this share.", "R",
        label="Recall at least (%)")]
    min_precision: Annotated[Number, Option(GOAL, "At least this share of flags are real.", "P",
        label="Precision at least (%)")]
    max_fpr: Annotated[Number, Option(GOAL, "Flag at most this share of the negatives.", "F",
        label="False-positive rate at most (%)")]
    max_flagged: Annotated[Number, Option(GOAL, "Flag at most N cases; under 1, that share.", "N",
        label="Cases flagged at most")]
    beta: Annotated[Number, Option(GOAL, "With --goal f1: weigh recall B times as much.", "B",
        label="How many times as much does recall matter as precision? (F-beta)")]
    cost_fn: Annotated[Cost, Option(GOAL, "The cost of a miss: a number or a column.",
        label="A miss costs")]
    cost_fp: Annotated[Cost, Option(GOAL, "The cost of a false alarm: a number or a column.",
        label="A false alarm costs")]
    cost_tp: Annotated[Cost, Option(GOAL, "The cost of a catch: a number or a column.",
        label="A catch costs")]
    cost_tn: Annotated[Cost, Option(GOAL, "The cost of a case rightly cleared, likewise.",
        label="A right clearance costs")]


class ThresholdKeywords(TypedDict, total=False):
    threshold: Annotated[Number, Option(THRESHOLD, "Flag scores of at least this.", "T")]


class BandKeywords(TypedDict, total=False):
    clear_below: Annotated[Number, Option(THRESHOLD,
        "Scores from this up to the threshold go to review.", "T")]


class RateKeywords(TypedDict, total=False):
    real_rate: Annotated[Number, Option(TEST_SET,
        "Reweigh the cases so that this share is positive.", "R", label="The real rate (%)")]


class DateKeywords(TypedDict, total=False):
    dates: Annotated[DateOrder | None, Option(RESULTS, "How dates in --by are written.",
        label="Its dates are written",
        answers={"day-first": "Day first", "month-first": "Month first"})]


class ValueKeywords(TypedDict, total=False):
    """How the values are read, whether they come from a file or from arrays."""

    positive: Annotated[Label, Option(READING,
        "The class that a flag stands for; one of many stands against the rest.",
        label="Positive class")]
    reverse: Annotated[Flag, Option(READING, "Lower scores mean the positive class.",
        label="Lower scores mean positive")]
    report_on: Annotated[Label, Option(TEST_SET,
        "The part that the results are for, or 'all'.", "VALUE",
        answers={ALL: "All parts together"})]
    tune_on: Annotated[Label, Option(TEST_SET,
        "The part that a threshold is chosen on, or 'none'.", "VALUE",
        label="Tune on: choose thresholds there", answers={NONE: "The rows reported on"})]
    per_subject: Annotated[Pooling | None, Option(TEST_SET,
        "One case per subject, with its scores pooled this way.", label="Per subject",
        answers={"mean": "One case, by its mean score", "max": "One case, by its highest score"})]
    score_kind: Annotated[ScoreKind | None, Option(READING,
        "The positive class's score, the confidence in the predicted label, or logits.",
        label="Score kind", answers={"positive": "Score of the positive class",
        "confidence": "Confidence in the answer", "logits": "Logits"})]
    spelling: Annotated[Spelling | None, Option(READING,
        "What to do with labels that differ only in case or a final period.",
        label="Spelling, as in “Cat” and “cat”",
        answers={"merge": "One class", "keep": "Different classes"})]
    coding: Annotated[Coding | None, Option(READING,
        "How predicted labels in other codes match the truth's classes.",
        label="Coding of predicted labels", answers={"in-order": "Same classes, same order",
        "reversed": "Same classes, reverse order", "as-written": "Different classes"})]
    classes: Annotated[Labels, Option(READING, "The class of each score, in order.", "A,B,…",
        label="Classes of the scores, in order", example="a,b,c")]
    ignore_label: Annotated[Labels, Option(READING,
        "Leave out the rows with this truth; 'none' keeps all.",
        label="Ignore label: leave out this truth", example="-100, or none")]


class ReadKeywords(ValueKeywords, total=False):
    """How files are read. Each is a field of `ReadOptions`, but for the two that begin with no_."""

    truth: Annotated[Column, Option(COLUMNS, "The column with the true class.", label="True class")]
    score: Annotated[Columns, Option(COLUMNS, "A score column, per model or per class.",
        label="Scores")]
    no_score: Annotated[Flag, Option(COLUMNS, "Judge the predicted labels alone.")]
    predicted: Annotated[Columns, Option(COLUMNS, "A column of predicted labels.",
        label="Predicted labels")]
    no_predicted: Annotated[Flag, Option(COLUMNS, "Judge the scores alone.")]
    count: Annotated[Column, Option(COLUMNS, "Each row stands for this many cases.",
        label="Cases per row", answers={NONE: "One: each row is one case"})]
    split: Annotated[Column, Option(TEST_SET,
        "The column of training, validation and test rows; 'none' pools them.",
        label="Split into training and test rows", answers={NONE: "None: all rows together"})]
    weight: Annotated[Column, Option(TEST_SET, "Sampling weights; 'none' ignores them.",
        label="Weight of each row", answers={NONE: "None: all rows weigh the same"})]
    subject: Annotated[Column, Option(TEST_SET,
        "Rows with the same value are not independent; 'none' says that all are.",
        label="Subject that rows belong to", answers={NONE: "None: rows are independent"})]
    label: Annotated[Name, Option(COLUMNS, "One label of a multilabel file, in place of all.",
        answers={NONE: "None: each combination is a class"})]
    model_column: Annotated[Column, Option(COLUMNS, "The column that names each row's model.",
        label="Model column, for stacked rows", answers={NONE: "None: all rows are one model's"})]
    model: Annotated[Names, Option(COLUMNS, "A model in that column to keep.",
        answers={POOLED: "All rows together"})]
    id: Annotated[Columns, Option(COLUMNS, "A column that identifies a case.",
        label="Id of each case")]
    combine: Annotated[Combine | None, Option(COLUMNS,
        "Match several files by id or by position, or stack them as one table.",
        label="Combine several files",
        answers={"id": "By id", "position": "Row by row", "stack": "One under the other"})]
    sheet: Annotated[Name, Option(COLUMNS, "The sheet of a workbook.")]
    decimal: Annotated[Decimal | None, Option(READING, "The decimal mark.", label="Decimal mark",
        answers={"point": "Point: 0.5", "comma": "Comma: 0,5"})]
    encoding: Annotated[Name, Option(READING, "The encoding of text files, such as cp1251.",
        label="Encoding", example="cp1251")]


class ServeKeywords(ReadKeywords, ThresholdKeywords, BandKeywords, RateKeywords, total=False):
    using: Annotated[File, Option(FILES, "Start from a saved analysis. Options override it.")]


class ReportKeywords(ServeKeywords, GoalKeywords, DateKeywords, total=False):
    by: Annotated[Columns, Option(RESULTS, "Add results for each group in this column.",
        label="Group by")]
    calibration: Annotated[Flag, Option(RESULTS,
        "Check whether the scores can be read as chances.")]
    explain: Annotated[Flag, Option(RESULTS, "Also give every column's role and the reason.")]
    save: Annotated[File, Option(FILES, "Save the analysis, for --using and cutline check.")]
    output: Annotated[File, Option(FILES, "Save the HTML report. - writes it to standard output.")]
    title: Annotated[Text, Option(WORDS, "The HTML report's title.", label="Title")]
    remarks: Annotated[Text, Option(WORDS, "Your own words, under the title.",
        label="Your remarks")]
    case_name: Annotated[Text, Option(WORDS, 'What a case is: "transaction".', "WORD",
        label="What is one case?")]
    positive_name: Annotated[Text, Option(WORDS, 'What a positive is: "fraud".', "WORD",
        label="Complete: “18 of them are …”")]
    action: Annotated[Text, Option(WORDS, 'What flagging does: "send for review".', "WORDS",
        label="Complete: “It flags 47 to …”")]
    per: Annotated[Whole, Option(WORDS, "Tell the story per N cases.",
        label="Tell it per how many cases?")]


class CheckKeywords(ReadKeywords, total=False):
    against: Annotated[File, Option(FILES, "The saved analysis.")]
    margin: Annotated[Number, Option(THRESHOLD, "Allow a fall of this much: 0.02.", "M")]
# fmt: on


@cache
def options_of(keywords: type) -> dict[str, Option]:
    """The rows of one part of the table, by name, each with its type filled in."""
    rows = {}
    for name, annotation in get_type_hints(keywords, include_extras=True).items():
        base, *value_type, row = get_args(annotation)
        if value_type:
            rows[name] = replace(
                row, type=value_type[0], metavar=row.metavar or value_type[0].metavar
            )
        else:  # a `Literal`, or None
            rows[name] = replace(row, choices=get_args(get_args(base)[0]))
    return rows


OPTIONS = options_of(ReportKeywords) | options_of(CheckKeywords)


def checked_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """Python's keywords as the command line would give them. None is not given."""
    return {name: _checked(name, value) for name, value in keywords.items() if value is not None}


def _checked(name: str, value: Any) -> Any:
    row = OPTIONS[name]
    if row.choices:
        if isinstance(value, str) and value in row.choices:
            return value
        raise InputError(f"{option(name)} must be {listed(row.choices, 'or')}.")
    try:
        return row.type.read(value)
    except (TypeError, ValueError):
        raise InputError(f"{option(name)} must be {row.type.wanted}.") from None
