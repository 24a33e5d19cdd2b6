"""How a test set was made up, and what that says beyond the results themselves."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from .evaluation import evaluate_model
from .intervals import Estimate
from .messages import Note
from .predictions import Predictions

PartKind = Literal["training", "validation", "test"]  # of a split

WIDE_GAP = 0.05  # between training and test
FOLDS_APART = 0.02  # the mean over folds, from the pooled value


@dataclass(frozen=True)
class StudyDesign:
    """How the test set was made up. Each field is None where it does not apply."""

    split: str | None = None  # a column, as are `weight` and `subject`
    reported_on: str | None = None  # one of its values, as is `tuned_on`
    tuned_on: str | None = None
    weight: str | None = None
    subject: str | None = None
    subjects: int | None = None  # in the rows reported on
    per_subject: Literal["mean", "max"] | None = None
    real_rate: float | None = None

    def to_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class Overall(NamedTuple):
    """How good a model is without a threshold: its AUC or, where it has no scores, its accuracy."""

    key: str
    estimate: Estimate

    @classmethod
    def of(cls, predictions: Predictions, model_index: int) -> "Overall":
        model = predictions.models[model_index]
        key = "accuracy" if model.kind in ("label", "confidence") else "roc_auc"
        return cls(key, evaluate_model(predictions, model).metrics[key])

    @property
    def name(self) -> str:
        return "AUC" if self.key == "roc_auc" else "accuracy"


@dataclass(frozen=True)
class Folds:
    """A model's `Overall` metric in each fold of cross-validation, with their mean and spread."""

    column: str
    metric: str
    values: Sequence[float]
    mean: float
    sd: float

    def to_dict(self) -> dict[str, Any]:
        return vars(self) | {"values": list(self.values)}


def over_folds(column: str, folds: Sequence[Predictions], model_index: int) -> Folds | None:
    """The model's metric in each fold, or None unless two folds have a value."""
    by_fold = [Overall.of(fold, model_index) for fold in folds]
    values = [each.estimate.value for each in by_fold if each.estimate.value is not None]
    if len(values) < 2:
        return None
    return Folds(column, by_fold[0].key, values, statistics.fmean(values), statistics.stdev(values))


def folds_note(pooled: Overall, folds: Folds) -> Note | None:
    """A note where the mean over folds is far from the pooled value."""
    if pooled.estimate.value is None or abs(folds.mean - pooled.estimate.value) <= FOLDS_APART:
        return None
    cause = (
        "The folds' scores lie on different scales, so no one threshold suits them all."
        if pooled.key == "roc_auc" and folds.mean > pooled.estimate.value
        else "The folds differ in size or in their mix of classes."
    )
    return Note(
        "folds-differ",
        f"The {pooled.name} is {pooled.estimate.value:.3f} with the folds pooled, but the mean "
        f"over the {len(folds.values):,} folds is {folds.mean:.3f}. {cause}",
    )


def gap_note(training: Overall, tested: Overall, part: str) -> Note | None:
    """A note on overfitting, where the training rows score clearly better than those tested."""
    trained, (value, high) = training.estimate.value, (tested.estimate.value, tested.estimate.high)
    if trained is None or value is None or trained < max(value + WIDE_GAP, high or 0):
        return None
    return Note(
        "training-gap",
        f"The model does much better on the rows that it learned from: its {tested.name} is "
        f"{trained:.3f} on the training rows and {value:.3f} on the {part} rows. It has partly "
        "memorised them, so expect the lower figure on new cases.",
    )
