"""One model's results: every metric with its interval, and the notes that apply."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from .arrays import Amounts, total
from .confusion import Margins, Matrix, class_metrics, confusion_metrics
from .effective_size import EffectiveSizes, effective_sizes_at, effective_sizes_of_labels
from .intervals import Estimate, undefined
from .losses import model_losses
from .messages import InputError, Note, counted, listed, quoted
from .multiclass import matrix_intervals
from .option_names import option
from .predictions import MAX_MODELS, WHY_NO_PROBABILITIES, Kind, Model, Predictions, predicted
from .ranking import Ranking, ranking
from .registry import METRICS, one_vs_rest, score_metrics_for
from .sampling import FEWEST_SUBJECTS
from .sweep import Counts
from .thresholds import default_threshold, implied_range

SCORE_BACKWARDS = "score-backwards"
NO_BETTER_THAN_MAJORITY = "no-better-than-majority"

THRESHOLD_IS_MEDIAN = Note(
    "threshold-is-median",
    "These scores have no natural threshold, so their median stands in. Accuracy, precision and "
    f"recall depend on it; the AUC does not. Set or choose a threshold "
    f"({option('threshold')}).",
)


@dataclass(frozen=True, eq=False)
class ModelResult:
    """One model at one threshold: its confusion matrix, its metrics and the notes on them."""

    name: str
    kind: Kind
    threshold: float | None
    classes: tuple[str, ...]
    matrix: Matrix
    metrics: dict[str, Estimate]
    class_rankings: dict[int, dict[str, Estimate]]
    size_ratio: EffectiveSizes
    notes: tuple[Note, ...] = ()
    # The most that breaking tied scores could move the AUC: the price of rounding them.
    auc_tie_margin: float | None = None
    share_answered: float | None = None  # where some model abstains
    auc_bound: float | None = None  # the most that an engine's bins can have moved the AUC

    # These two are made when asked for: with many classes and groups they would take gigabytes.

    @cached_property
    def confusion(self) -> Amounts:
        """The confusion matrix, with actual classes as rows and predicted ones as columns."""
        return self.matrix.table()

    @cached_property
    def per_class(self) -> dict[str, dict[str, Estimate]]:
        """The metrics of each class against the rest, by class name."""
        rates = class_metrics(Margins.of(self.matrix, self.size_ratio))
        return {
            name: rates[at] | self.class_rankings.get(at, {})
            for at, name in enumerate(self.classes)
        }

    @property
    def counts(self) -> Counts:
        return Counts(*self.confusion.ravel().tolist())

    @property
    def evidence(self) -> Amounts:
        """The confusion matrix with each actual class scaled to its effective sample size."""
        size_ratio = self.size_ratio.per_class.get("recall")
        return self.confusion if size_ratio is None else self.confusion * size_ratio[:, None]

    def to_dict(self) -> dict[str, Any]:
        optional = {"auc_tie_margin": self.auc_tie_margin, "share_answered": self.share_answered}
        optional["auc_bound"] = self.auc_bound
        return {
            "name": self.name,
            "kind": self.kind,
            "threshold": self.threshold,
            "confusion": plain(self.matrix.table()),
            "metrics": plain(self.metrics),
            "per_class": plain(self.per_class),
        } | {key: value for key, value in optional.items() if value is not None}


def evaluate_model(
    predictions: Predictions, model: Model, threshold: float | None = None
) -> ModelResult:
    """Compute every metric of a model, at the threshold or else at its default one."""
    if threshold is None:
        threshold = default_threshold(predictions, model)
    elif not math.isfinite(threshold):
        raise InputError("The threshold must be a finite number.")
    elif model.scores is None or not predictions.is_binary:
        threshold = None

    matrix = matrix_of(predictions, model, threshold)
    margins = Margins.of(matrix, effective_sizes_of(predictions, model, threshold))
    estimates = confusion_metrics(margins) | score_metrics(predictions, model)
    per_class = []
    if not predictions.is_binary:
        per_class = one_vs_rest(predictions, model).per_class
        estimates |= predictions.remember(
            "matrix intervals",
            model,
            lambda: matrix_intervals(predictions, model, matrix, estimates),
        )
    return ModelResult(
        model.name,
        model.kind,
        threshold,
        predictions.classes,
        matrix,
        {metric.key: estimates[metric.key] for metric in METRICS if metric.key in estimates},
        dict(enumerate(per_class)),
        margins.size_ratio,
        tuple(_notes(predictions, model, margins)),
        binary_ranking(predictions, model).tied_pairs / 2 if threshold is not None else None,
        model.share_answered,
        auc_bound(predictions, model),
    )


def effective_sizes_of(
    predictions: Predictions, model: Model, threshold: float | None
) -> EffectiveSizes:
    """The effective sample sizes of the model's rates at this threshold."""

    def compute() -> EffectiveSizes:
        if threshold is not None:
            return effective_sizes_at(predictions.sweep(model), threshold)
        truth, classes = predictions.truth, len(predictions.classes)
        return effective_sizes_of_labels(truth, predicted(model), predictions.sampling, classes)

    return predictions.remember("effective sizes", (model, threshold), compute, keep=2 * MAX_MODELS)


def confusion_matrix(predictions: Predictions, model: Model, threshold: float | None) -> Amounts:
    return matrix_of(predictions, model, threshold).table()


def matrix_of(predictions: Predictions, model: Model, threshold: float | None) -> Matrix:
    """The sparse confusion matrix: at the threshold or, with none, of the predicted labels."""
    if threshold is not None:
        return Matrix.of_table(np.array(predictions.sweep(model).counts(threshold)).reshape(2, 2))
    classes, mass = len(predictions.classes), predictions.sampling.mass
    return predictions.remember(
        "matrix", model, lambda: Matrix.of_rows(classes, predictions.truth, predicted(model), mass)
    )


def score_metrics(predictions: Predictions, model: Model) -> dict[str, Estimate]:
    """The model's metrics that do not depend on the threshold, computed once."""

    def compute() -> dict[str, Estimate]:
        return {
            metric.key: estimate
            for metric in score_metrics_for(len(predictions.classes))
            if (estimate := metric.from_scores(predictions, model)) is not None
        }

    return predictions.remember("score metrics", model, compute)


def binary_ranking(predictions: Predictions, model: Model) -> Ranking:
    """A two-class model's AUC and average precision alone, without its other metrics."""
    if model.scores is None:
        nothing = undefined(WHY_NO_PROBABILITIES["label"])
        return Ranking(nothing, nothing)
    return ranking(predictions.ranked_sweep(model))


def auc_bound(predictions: Predictions, model: Model) -> float | None:
    """The most that bins can have moved the AUC: a pair within one counts half, not 0 or 1."""
    if (bins := model.bins) is None or min(predictions.class_sizes) == 0:
        return None

    def compute() -> float:
        sides = predictions.ranked_sweep(model).sides
        shares = [side.below_and_tied(bins.blurred)[1] / side.cases for side in sides]
        return total(*shares) / 2

    return predictions.remember("AUC bound", model, compute) if len(bins.blurred) else 0.0


def plain(value: Any) -> Any:
    """Nested results as strict JSON data."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, Mapping):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    return value.tolist() if hasattr(value, "tolist") else value


def _notes(predictions: Predictions, model: Model, margins: Margins) -> Iterator[Note]:
    classes = predictions.classes
    occurring = [name for name, size in zip(classes, margins.actual, strict=True) if size]
    if len(occurring) == 1:
        yield Note(
            "one-class",
            f"Every case is {quoted(occurring[0])}, so metrics that compare classes are "
            "undefined. Add cases of another class.",
        )
    elif sum(margins.hits) <= max(margins.actual):
        yield Note(
            NO_BETTER_THAN_MAJORITY,
            f"Accuracy is no better than always answering {quoted(predictions.majority)}. "
            "Judge this model by precision and recall.",
        )
    auc = binary_ranking(predictions, model).roc_auc.value if predictions.is_binary else None
    if auc is not None and auc < 0.5:
        yield Note(
            SCORE_BACKWARDS,
            f"The AUC is under 0.5: higher scores go with {quoted(classes[0])}, not "
            f"{quoted(classes[1])}. If the score is meant that way, reverse it "
            f"({option('reverse')}).",
        )
    if predictions.sampling.is_too_small:
        yield Note(
            "too-few-subjects",
            f"The rows come from only {counted(predictions.sampling.subjects, 'subject')}, which "
            f"is too few for any interval or test; that takes {FEWEST_SUBJECTS}.",
        )
    if clipped := model_losses(predictions, model).clipped:
        yield Note(
            "log-loss-clipped",
            f"In {counted(clipped, 'case')} the true class was given a probability of 0, or "
            "nearly. Log loss counts each as 36.04 instead of infinity; "
            "if the probabilities were rounded, save more digits.",
        )
    totals = zip(classes, margins.actual, margins.predicted, strict=True)
    unpredicted = [name for name, actual, answered in totals if actual and not answered]
    if unpredicted and not predictions.is_binary:
        yield Note(
            "class-never-predicted",
            f"The model never predicts {listed(unpredicted, 'or')}. "
            "In the averages, precision counts as 0 there.",
        )
    yield from predictions.remember(
        "disagreement", model, lambda: list(_disagreement(predictions, model))
    )


def _disagreement(predictions: Predictions, model: Model) -> Iterator[Note]:
    """A note where the model's predicted labels contradict its scores."""
    scores, labels = model.scores, model.predicted
    if scores is None or labels is None or model.kind == "confidence":
        return
    if not predictions.is_binary:
        lower = scores[np.arange(len(scores)), labels] < scores.max(1)
        if differing := round(total(lower, predictions.sampling.count)):
            yield Note(
                "labels-differ-from-scores",
                f"In {counted(differing, 'case')} the predicted label is not the class with the "
                "top score. The matrix follows the labels; AUC and log loss follow the scores.",
            )
    elif implied_range(predictions, model) is None:
        usual = default_threshold(predictions, model)
        differing = round(total(predicted(model, usual) != labels, predictions.sampling.count))
        yield Note(
            "labels-differ-from-scores",
            f"No threshold reproduces the predicted labels: at {usual} they differ in "
            f"{counted(differing, 'case')}. The results follow the scores; to judge the labels "
            f"instead, choose no score ({option('no_score')}).",
        )
