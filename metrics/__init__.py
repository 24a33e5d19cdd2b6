"""Cutline's Python API. docs/python.md describes it.

Columns may be lists, or NumPy, pandas, Polars or Arrow arrays.

>>> result = evaluate([1, 0, 1, 0], [0.8, 0.5, 0.5, 0.2])
>>> result.models[0].metrics["roc_auc"].value
0.875
"""

from .api.array_functions import (
    by_group,
    calibration,
    choose_threshold,
    compare,
    evaluate,
    weak_spots,
)
from .api.commands import check, report
from .api.evaluation import Evaluation, LabelsEvaluation
from .api.results import Checked
from .core.intervals import Estimate
from .core.messages import InputError, Question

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
