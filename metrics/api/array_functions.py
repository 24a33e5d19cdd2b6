"""The functions that take a truth and a model's outputs as arrays."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, Unpack

import numpy as np

from ..analysis import analyse
from ..analysis.analysis import Analysis
from ..analysis.from_options import request_from
from ..analysis.options import (
    BandKeywords,
    DateKeywords,
    GoalKeywords,
    RateKeywords,
    ThresholdKeywords,
    ValueKeywords,
    checked_options,
)
from ..analysis.request import Request
from ..core.comparison import Comparison
from ..core.groups import GroupResult
from ..core.messages import InputError
from ..core.objective import OUTCOMES
from ..core.option_names import option
from ..reading.dataset import AnyDataset
from ..reading.from_arrays import from_arrays, from_matrices, is_multilabel, named_columns
from . import results
from .evaluation import Evaluation, evaluated
from .keywords import with_keywords

Data = TypeVar("Data")

_ARRAYS = ("y_pred", "count", "sample_weight", "subject", "split")
_COSTS = [f"cost_{name}" for name in OUTCOMES]


class DataKeywords(ValueKeywords, RateKeywords, total=False):
    """What every function here takes to describe the data. These five are further arrays."""

    y_pred: Any
    count: Any
    sample_weight: Any
    subject: Any
    split: Any


class ChoiceKeywords(DataKeywords, GoalKeywords, total=False): ...


class GroupKeywords(DataKeywords, ThresholdKeywords, DateKeywords, total=False): ...


class EvaluateKeywords(GroupKeywords, BandKeywords, total=False): ...


@with_keywords
def evaluate(
    y_true: Any,
    y_score: Any = None,
    *,
    by: Mapping[str, Any] | None = None,
    **options: Unpack[EvaluateKeywords],
) -> Evaluation:
    """Every metric with its interval. `to_dict()` gives the JSON of `cutline report --json`.

    `y_score` is one score per case or a column per class, and `y_pred` is predicted labels. Either
    may be a mapping from models' names to their outputs.

    For a multilabel model, `y_true` and the outputs each have a column per label. The result then
    has `labels` and `overall`.
    """
    read: Callable[..., AnyDataset] = from_matrices if is_multilabel(y_true) else from_arrays
    return evaluated(analyse(*_inputs(read, y_true, y_score, by, options)))


@with_keywords
def choose_threshold(
    y_true: Any, y_score: Any, **options: Unpack[ChoiceKeywords]
) -> results.Choice:
    """The best threshold for a goal, within limits. Each cost is a number or a column."""
    analysis = _of_one_model(y_true, y_score, None, options)
    return results.Choice.like(analysis.choice, analysis)


@with_keywords
def calibration(
    y_true: Any, y_score: Any, **options: Unpack[DataKeywords]
) -> results.Calibration | results.NoCalibration:
    """Whether the scores can be read as chances."""
    return results.calibration_of(_of_one_model(y_true, y_score, None, options))


@with_keywords
def compare(
    y_true: Any,
    y_score: Any = None,
    *,
    by: Mapping[str, Any] | None = None,
    **options: Unpack[GroupKeywords],
) -> Sequence[Comparison]:
    """Paired tests between every two models."""
    return evaluated(_of_one_label(y_true, y_score, by, options)).comparisons


@with_keywords
def by_group(
    y_true: Any, y_score: Any = None, *, by: Mapping[str, Any], **options: Unpack[GroupKeywords]
) -> Sequence[GroupResult]:
    """The first model's results for each group. `by` maps names to columns."""
    return evaluated(_of_one_label(y_true, y_score, by, options)).findings[0].groups


@with_keywords
def weak_spots(
    y_true: Any,
    y_score: Any = None,
    *,
    columns: Mapping[str, Any],
    **options: Unpack[GroupKeywords],
) -> list[results.RateTest]:
    """The groups in these columns whose error rates are clearly worse, the weightiest first."""
    analysis = _of_one_model(y_true, y_score, columns, options)
    return results.spots(analysis.scan(analysis.request.by).spots, analysis)


def _inputs(
    read: Callable[..., Data],
    y_true: Any,
    y_score: Any,
    by: Mapping[str, Any] | None,
    keywords: Mapping[str, Any],
) -> tuple[Data, Request]:
    """The arrays among the arguments as a dataset, and the rest as `report`'s options."""
    options = {name: value for name, value in keywords.items() if value is not None}
    arrays = {name: options.pop(name, None) for name in _ARRAYS}
    columns = named_columns({} if by is None else by)
    # A cost's column goes by its keyword, which is no number. No function takes `by` beside it.
    costs = {name: options[name] for name in _COSTS if np.ndim(options.get(name, 0))}
    options |= {"by": tuple(columns)} | {name: name for name in costs}
    for name in (options.keys() & _COSTS) - costs.keys():
        try:
            options[name] = float(options[name])
        except (TypeError, ValueError):
            raise InputError(f"{option(name)} must be a number, or a column's values.") from None
    request = request_from(checked_options(options))
    data = read(
        y_true, y_score, **arrays, read_options=request.reading, columns=columns, costs=costs
    )
    return data, request


def _of_one_label(y_true: Any, *arguments: Any) -> Analysis:
    if is_multilabel(y_true):
        raise InputError(
            "This takes one label at a time. Pass its columns, or give the matrices to evaluate()."
        )
    return Analysis(*_inputs(from_arrays, y_true, *arguments))


def _of_one_model(*arguments: Any) -> Analysis:
    analysis = _of_one_label(*arguments)
    if len(analysis.predictions.models) > 1:
        raise InputError("This takes one model at a time.")
    return analysis
