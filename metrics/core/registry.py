"""Every metric, once: tables, tooltips, docs and the invariance tests all read this."""

from dataclasses import dataclass
from typing import Literal

from .multiclass import TOP_K

Task = Literal["any", "binary", "multiclass"]


@dataclass(frozen=True)
class Metric:
    key: str
    name: str
    meaning: str
    task: Task = "any"
    is_share: bool = True  # shown as a percentage
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)
    needs_scores: bool = False  # and so does not depend on the threshold
    also: str = ""  # its name in clinical work


_AVERAGES = {
    "macro": "every class counting equally",
    "micro": "every case counting equally",
    "weighted": "classes counting by their size",
}

METRICS = (
    Metric(
        "precision",
        "Precision",
        "Of the cases flagged, the share that are real",
        "binary",
        also="PPV",
    ),
    Metric(
        "recall",
        "Recall",
        "Of the real cases, the share that are caught",
        "binary",
        also="sensitivity",
    ),
    Metric("f1", "F1", "High only when precision and recall both are", "binary", is_share=False),
    Metric("specificity", "Specificity", "Of the negative cases, the share left alone", "binary"),
    Metric(
        "npv",
        "Negative predictive value",
        "Of the cases left alone, the share that are really negative",
        "binary",
        also="NPV",
    ),
    Metric(
        "lr_positive",
        "Positive likelihood ratio",
        "What a flag multiplies the odds of a real case by; 1 is chance",
        "binary",
        is_share=False,
        bounds=(0, float("inf")),
        also="LR+",
    ),
    Metric(
        "lr_negative",
        "Negative likelihood ratio",
        "What no flag multiplies the odds of a real case by; lower is better",
        "binary",
        is_share=False,
        higher_is_better=False,
        bounds=(0, float("inf")),
        also="LR−",
    ),
    Metric("accuracy", "Accuracy", "The share of all answers that are right"),
    Metric(
        "error_rate",
        "Error rate",
        "The share of all answers that are wrong",
        higher_is_better=False,
    ),
    Metric("balanced_accuracy", "Balanced accuracy", "The average of each class's own accuracy"),
    *(
        Metric(
            f"{name.lower()}_{average}",
            f"{name}, {average}",
            f"{name} averaged with {how}",
            "multiclass",
            is_share=name != "F1",
        )
        for name in ("Precision", "Recall", "F1")
        for average, how in _AVERAGES.items()
    ),
    *(
        Metric(
            f"top_{k}_accuracy",
            f"Top-{k} accuracy",
            f"How often the right class is among the {k} with the highest scores",
            "multiclass",
            needs_scores=True,
        )
        for k in TOP_K
    ),
    Metric(
        "mcc",
        "Matthews correlation",
        "How closely answers follow the truth: 0 is chance, 1 is perfect",
        is_share=False,
        bounds=(-1, 1),
    ),
    Metric(
        "kappa",
        "Cohen's kappa",
        "How much of the way from chance to perfect the answers get",
        is_share=False,
        bounds=(-1, 1),
    ),
    Metric(
        "roc_auc",
        "ROC AUC",
        "The chance that a case of the class outscores a case outside it",
        is_share=False,
        needs_scores=True,
        also="c-statistic",
    ),
    Metric(
        "roc_auc_ovo",
        "Hand and Till's AUC",
        "How well two classes are told apart, averaged over every pair",
        "multiclass",
        is_share=False,
        needs_scores=True,
    ),
    Metric(
        "average_precision",
        "Average precision",
        "Precision, averaged over every level of recall",
        is_share=False,
        needs_scores=True,
    ),
    Metric(
        "log_loss",
        "Log loss",
        "A penalty that grows steeply for confident mistakes; lower is better",
        is_share=False,
        higher_is_better=False,
        bounds=(0, float("inf")),
        needs_scores=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities; lower is better",
        is_share=False,
        higher_is_better=False,
        bounds=(0, 2),
        needs_scores=True,
    ),
)

BY_KEY = {metric.key: metric for metric in METRICS}
