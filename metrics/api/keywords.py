"""The commands' options as Python's keywords. Each type says how a value becomes an option's."""

import operator
import os
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, get_args, get_origin, get_type_hints

from ..core.messages import InputError, listed
from ..core.objective import Goal
from ..core.option_names import option
from ..reading.derived.periods import DateOrder
from ..reading.options import Coding, Combine, Decimal, Pooling, ScoreKind, Spelling
from ..reading.table.labels import class_name

FilePath = str | os.PathLike[str]


def as_path(path: FilePath) -> Path:
    return Path(path).expanduser().absolute()  # a notebook may change its working directory


def _one(convert: Callable[[Any], str]) -> Callable[[Any], str]:
    def converted(value: Any) -> str:
        if _is_several(value):
            raise TypeError
        return convert(value)

    return converted


def _each(convert: Callable[[Any], str]) -> Callable[[Any], tuple[str, ...]]:
    def converted(value: Any) -> tuple[str, ...]:
        if getattr(value, "ndim", 1) > 1 or hasattr(value, "columns"):
            raise TypeError
        return tuple(map(_one(convert), value if _is_several(value) else [value]))

    return converted


def _is_several(value: object) -> bool:
    is_scalar = isinstance(value, str | bytes) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


Name = Annotated[str | int | None, _one(str), "one name"]
Names = Annotated[str | int | Iterable[str | int] | None, _each(str), "a name, or a list of names"]
Label = Annotated[object, _one(class_name), "one label"]
Labels = Annotated[object, _each(class_name), "a label, or a list of labels"]
Flag = Annotated[bool | None, bool, "True or False"]
Number = Annotated[float | None, float, "a number"]
Whole = Annotated[int | None, operator.index, "a whole number"]
Cost = Annotated[float | str | None, _one(str), "a number, or a column's name"]
Words = Annotated[str | None, _one(str), "text"]
File = Annotated[FilePath | None, as_path, "a path"]


class ReadingOptions(TypedDict, total=False):
    truth: Name
    score: Names
    no_score: Flag
    predicted: Names
    no_predicted: Flag
    positive: Label
    ignore_label: Labels
    count: Name
    reverse: Flag
    spelling: Spelling
    coding: Coding
    classes: Labels
    score_kind: ScoreKind
    decimal: Decimal
    split: Name
    report_on: Label
    tune_on: Label
    weight: Name
    subject: Name
    per_subject: Pooling
    encoding: Name
    sheet: Name
    label: Name
    model_column: Name
    model: Names
    id: Names
    combine: Combine


class ReportOptions(ReadingOptions, total=False):
    using: File
    save: File
    output: File
    threshold: Number
    clear_below: Number
    real_rate: Number
    explain: Flag
    goal: Goal
    beta: Number
    min_recall: Number
    min_precision: Number
    max_fpr: Number
    max_flagged: Number
    cost_fp: Cost
    cost_fn: Cost
    cost_tp: Cost
    cost_tn: Cost
    calibration: Flag
    by: Names
    dates: DateOrder
    title: Words
    remarks: Words
    case_name: Words
    positive_name: Words
    action: Words
    per: Whole


class _AnyOptions(ReportOptions, total=False):
    against: File
    margin: Number


_OF_ARRAYS = {
    "y_true": "truth",
    "y_score": "score",
    "y_pred": "predicted",
    "sample_weight": "weight",
}


def check_keywords(function: str, given: Iterable[str], known: Iterable[str]) -> None:
    from difflib import get_close_matches

    names = sorted(known)
    for name in given:
        if name not in names:
            near = get_close_matches(_OF_ARRAYS.get(name, name), names, 1)
            hint = f"Did you mean {near[0]!r}?" if near else f"It takes {', '.join(names)}."
            raise TypeError(f"{function}() got an unexpected keyword {name!r}. {hint}")


def as_options(keywords: Mapping[str, Any]) -> dict[str, Any]:
    """As Click would give them. None is not given."""
    return {name: _as_option(name, value) for name, value in keywords.items() if value is not None}


def _as_option(name: str, value: Any) -> Any:
    kind = _kinds()[name]
    if get_origin(kind) is Literal:
        if isinstance(value, str) and value in get_args(kind):
            return value
        raise InputError(f"{option(name)} must be {listed(get_args(kind), 'or')}.")
    convert, wanted = kind.__metadata__
    try:
        return convert(value)
    except (TypeError, ValueError):
        raise InputError(f"{option(name)} must be {wanted}.") from None


@cache
def _kinds() -> dict[str, Any]:
    return get_type_hints(_AnyOptions, include_extras=True)
