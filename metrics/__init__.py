"""Cutline's Python API. docs/python.md describes it.

Columns may be lists, or NumPy, pandas, Polars or Arrow arrays.

>>> result = evaluate([1, 0, 1, 0], [0.8, 0.5, 0.5, 0.2])
>>> result.models[0].metrics["roc_auc"].value
0.875
"""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from .analysis.analysis import Analysis
from .analysis.options import request_from
from .api import results
from .api.commands import check, report
from .api.evaluation import Evaluation, LabelsEvaluation, evaluated
from .api.keywords import as_options
from .api.results import Calibration, Checked, Choice, NoCalibration, RateTest
from .core.comparison import Comparison
from .core.groups import GroupResult
from .core.intervals import Estimate
from .core.messages import InputError, Question
from .core.objective import OUTCOMES, Goal
from .core.option_names import option
from .reading.derived.periods import DateOrder
from .reading.from_arrays import from_arrays, from_matrices, is_multilabel, named_columns
from .reading.options import Coding, Pooling, ScoreKind, Spelling

__all__ = [
    "Checked",
    "Estimate",
    "Evaluation",
    "InputError",
    "LabelsEvaluation",
    "Question",
    "by_group",
    "calibration",
    "check",
    "choose_threshold",
    "compare",
    "evaluate",
    "report",
    "weak_spots",
]
__version__ = "0.2.0"

_ARRAYS = ("y_true", "y_score", "y_pred", "count", "sample_weight", "subject", "split")
_COSTS = [f"cost_{name}" for name in OUTCOMES]


def evaluate(
    y_true: Any,
    y_score: Any = None,
    *,
    threshold: float | None = None,
    clear_below: float | None = None,
    by: Mapping[str, Any] | None = None,
    dates: DateOrder | None = None,
    y_pred: Any = None,
    positive: object = None,
    classes: Sequence[object] | None = None,
    count: Any = None,
    reverse: bool = False,
    spelling: Spelling | None = None,
    coding: Coding | None = None,
    score_kind: ScoreKind | None = None,
    ignore_label: object = None,
    sample_weight: Any = None,
    subject: Any = None,
    per_subject: Pooling | None = None,
    split: Any = None,
    report_on: object = None,
    tune_on: object = None,
    real_rate: float | None = None,
) -> Evaluation:
    """Every metric with its interval. `to_dict()` gives the JSON of `cutline report --json`.

    `y_score` is one score per case or a column per class, and `y_pred` is predicted labels. Either
    may be a mapping from models' names to their outputs.

    For a multilabel model, `y_true` and the outputs each have a column per label. The result then
    has `labels` and `overall`.
    """
    return evaluated(_analysis(locals(), takes_labels=True))


def choose_threshold(
    y_true: Any,
    y_score: Any,
    *,
    goal: Goal | None = None,
    beta: float = 1.0,
    min_recall: float | None = None,
    min_precision: float | None = None,
    max_fpr: float | None = None,
    max_flagged: float | None = None,
    cost_fp: Any = 0,
    cost_fn: Any = 0,
    cost_tp: Any = 0,
    cost_tn: Any = 0,
    y_pred: Any = None,
    positive: object = None,
    classes: Sequence[object] | None = None,
    count: Any = None,
    reverse: bool = False,
    spelling: Spelling | None = None,
    coding: Coding | None = None,
    score_kind: ScoreKind | None = None,
    ignore_label: object = None,
    sample_weight: Any = None,
    subject: Any = None,
    per_subject: Pooling | None = None,
    split: Any = None,
    report_on: object = None,
    tune_on: object = None,
    real_rate: float | None = None,
) -> Choice:
    """The best threshold for a goal, within limits. Each cost is a number or a column."""
    analysis = _of_one_model(locals())
    return Choice.like(analysis.choice, analysis)


def calibration(
    y_true: Any,
    y_score: Any,
    *,
    y_pred: Any = None,
    positive: object = None,
    classes: Sequence[object] | None = None,
    count: Any = None,
    reverse: bool = False,
    spelling: Spelling | None = None,
    coding: Coding | None = None,
    score_kind: ScoreKind | None = None,
    ignore_label: object = None,
    sample_weight: Any = None,
    subject: Any = None,
    per_subject: Pooling | None = None,
    split: Any = None,
    report_on: object = None,
    tune_on: object = None,
    real_rate: float | None = None,
) -> Calibration | NoCalibration:
    """Whether the scores can be read as chances."""
    return results.calibration_of(_of_one_model(locals()))


def compare(
    y_true: Any,
    y_score: Any = None,
    *,
    threshold: float | None = None,
    by: Mapping[str, Any] | None = None,
    dates: DateOrder | None = None,
    y_pred: Any = None,
    positive: object = None,
    classes: Sequence[object] | None = None,
    count: Any = None,
    reverse: bool = False,
    spelling: Spelling | None = None,
    coding: Coding | None = None,
    score_kind: ScoreKind | None = None,
    ignore_label: object = None,
    sample_weight: Any = None,
    subject: Any = None,
    per_subject: Pooling | None = None,
    split: Any = None,
    report_on: object = None,
    tune_on: object = None,
    real_rate: float | None = None,
) -> Sequence[Comparison]:
    """Paired tests between every two models."""
    return Evaluation.of(_analysis(locals())).comparisons


def by_group(
    y_true: Any,
    y_score: Any = None,
    *,
    by: Mapping[str, Any],
    threshold: float | None = None,
    dates: DateOrder | None = None,
    y_pred: Any = None,
    positive: object = None,
    classes: Sequence[object] | None = None,
    count: Any = None,
    reverse: bool = False,
    spelling: Spelling | None = None,
    coding: Coding | None = None,
    score_kind: ScoreKind | None = None,
    ignore_label: object = None,
    sample_weight: Any = None,
    subject: Any = None,
    per_subject: Pooling | None = None,
    split: Any = None,
    report_on: object = None,
    tune_on: object = None,
    real_rate: float | None = None,
) -> Sequence[GroupResult]:
    """The first model's results for each group. `by` maps names to columns."""
    return Evaluation.of(_analysis(locals())).findings[0].groups


def weak_spots(
    y_true: Any,
    y_score: Any = None,
    *,
    columns: Mapping[str, Any],
    threshold: float | None = None,
    dates: DateOrder | None = None,
    y_pred: Any = None,
    positive: object = None,
    classes: Sequence[object] | None = None,
    count: Any = None,
    reverse: bool = False,
    spelling: Spelling | None = None,
    coding: Coding | None = None,
    score_kind: ScoreKind | None = None,
    ignore_label: object = None,
    sample_weight: Any = None,
    subject: Any = None,
    per_subject: Pooling | None = None,
    split: Any = None,
    report_on: object = None,
    tune_on: object = None,
    real_rate: float | None = None,
) -> list[RateTest]:
    """The groups in these columns whose error rates are clearly worse, the surest first."""
    analysis = _of_one_model(locals())
    return results.spots(analysis.scan(analysis.request.by).spots, analysis)


def _analysis(keywords: Mapping[str, Any], *, takes_labels: bool = False) -> Analysis:
    """From a public function's arguments. Arrays are the data; the rest are `report`'s options."""
    options = {name: value for name, value in keywords.items() if value is not None}
    arrays = {name: options.pop(name, None) for name in _ARRAYS}
    columns = named_columns(options.pop("columns", options.get("by", {})))
    # A cost's column goes by its keyword, which is no number. No function takes `by` beside it.
    costs = {name: options[name] for name in _COSTS if np.ndim(options.get(name, 0))}
    options |= {"by": tuple(columns)} | {name: name for name in costs}
    for name in (options.keys() & _COSTS) - costs.keys():
        try:
            options[name] = float(options[name])
        except (TypeError, ValueError):
            raise InputError(f"{option(name)} must be a number, or a column's values.") from None
    request = request_from(as_options(options))
    if (has_labels := is_multilabel(arrays["y_true"])) and not takes_labels:
        raise InputError(
            "This takes one label at a time. Pass its columns, or give the matrices to evaluate()."
        )
    read = from_matrices if has_labels else from_arrays
    data = read(**arrays, read_options=request.reading, columns=columns, costs=costs)
    return Analysis(data, request)


def _of_one_model(keywords: Mapping[str, Any]) -> Analysis:
    analysis = _analysis(keywords)
    if len(analysis.predictions.models) > 1:
        raise InputError("This takes one model at a time.")
    return analysis
