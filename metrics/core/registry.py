"""The metric registry. Results, baselines, paired tests, tables and tests all loop over it.

To add a ranking metric, write a function from a `Sweep` to an `Estimate` in ranking.py, give it as
`of_sweep` in a new entry of `METRICS`, and define its key in docs/metrics.md. The tests
then require an interval that rests on `sweep.effective_sizes`, and none where
`sweep.sampling.is_too_small`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from typing import Literal

from . import losses, multiclass, paired_tests, ranking
from .influence import InfluenceFunction, auc_influence, average_precision_influence
from .intervals import Estimate, SamplingDistribution, undefined
from .paired_tests import Pair, PairedTest
from .predictions import WHY_NO_PROBABILITIES, Model, Predictions
from .sweep import Sweep

Task = Literal["any", "binary", "multiclass"]

MAIN_METRIC = "roc_auc"  # it orders the models, and leads their comparison
ONLY_BINARY = "it is defined for two classes only"


@dataclass(frozen=True)
class Metric:
    """A metric: what it is called, how it is computed, and where it is used.

    One with neither `of_sweep` nor `of_model` depends on the threshold. Those share their parts, so
    `confusion.confusion_metrics` computes them together, and their baselines too.
    """

    key: str  # in the JSON
    name: str  # in a table
    meaning: str  # in a tooltip
    task: Task = "any"
    _: KW_ONLY
    also: str = ""  # its name in clinical work
    in_sentence: str = ""  # its name within a sentence, where `name` will not do
    in_plain_words: str = ""  # what a model is "better at" by it
    is_share: bool = True  # shown as a percentage
    higher_is_better: bool = True
    bounds: tuple[float, float] = (0, 1)

    # A ranking metric of two classes, from their sorted scores.
    of_sweep: Callable[[Sweep], Estimate] | None = None
    needs_both_classes: bool = True  # if so, `of_sweep` is never given a sweep that lacks one
    # Any other metric of the scores, or the same with many classes. None leaves it out.
    of_model: Callable[[Predictions, Model], Estimate | None] | None = None
    # From the class sizes: its value where the class frequencies are every case's scores.
    baseline: Callable[[Sequence[float]], Estimate | None] | None = None

    # This gives `of_sweep` a paired test: a normal one, unless `distribution` says otherwise.
    influence: InfluenceFunction | None = None
    distribution: Callable[[Sweep], SamplingDistribution] | None = None
    # The paired test of `of_model`.
    paired_test: Callable[[Predictions, Mapping[int, Model]], dict[Pair, PairedTest]] | None = None

    is_on_leaderboard: bool = False
    is_per_class: bool = False  # with many classes, `of_sweep` for each against the rest
    is_averaged_over_labels: bool = False  # with many labels, the macro mean of `of_sweep`

    @property
    def needs_scores(self) -> bool:
        """Whether it comes from the scores, and so does not depend on the threshold."""
        return self.of_sweep is not None or self.of_model is not None

    @property
    def sentence_name(self) -> str:
        """Its name within a sentence. An acronym keeps its capitals."""
        is_acronym = not self.name[1:2].islower()
        return self.in_sentence or (
            self.name if is_acronym else self.name[0].lower() + self.name[1:]
        )

    @property
    def best(self) -> float:
        """Its value for a perfect model."""
        return self.bounds[1] if self.higher_is_better else self.bounds[0]

    def from_scores(self, predictions: Predictions, model: Model) -> Estimate | None:
        """The estimate of a metric that needs scores, or None where it is left out."""
        if self.of_sweep is None or not predictions.is_binary:
            return self.of_model(predictions, model) if self.of_model else undefined(ONLY_BINARY)
        if model.scores is None:
            return undefined(WHY_NO_PROBABILITIES["label"])
        return self.from_sweep(predictions.ranked_sweep(model))

    def from_sweep(self, sweep: Sweep) -> Estimate:
        """The estimate of a ranking metric, which may be undefined for lack of a class."""
        assert self.of_sweep is not None
        if self.needs_both_classes and len(sweep.sides) < 2:
            return undefined(ranking.ONE_CLASS)
        return self.of_sweep(sweep)


def score_metrics_for(classes: int) -> list[Metric]:
    """The metrics that need scores, for a problem with so many classes."""
    task = "binary" if classes == 2 else "multiclass"
    return [metric for metric in METRICS if metric.needs_scores and metric.task in ("any", task)]


def one_vs_rest(predictions: Predictions, model: Model) -> multiclass.ClassRankings:
    """A many-class model's ranking metrics, per class and averaged, computed once."""

    def compute() -> multiclass.ClassRankings:
        per_class = {metric.key: metric.from_sweep for metric in METRICS if metric.is_per_class}
        return multiclass.class_rankings(predictions, model, per_class)

    return predictions.remember("one vs rest", model, compute)


def _mean_auc_tests(
    predictions: Predictions, models: Mapping[int, Model]
) -> dict[Pair, PairedTest]:
    influences = {
        at: of_model
        for at, model in models.items()
        if (of_model := one_vs_rest(predictions, model).auc_influence)
    }
    return paired_tests.influence_tests(predictions, influences)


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
    Metric(
        "f1",
        "F1",
        "High only when precision and recall both are",
        "binary",
        is_share=False,
        is_on_leaderboard=True,
    ),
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
    Metric(
        "accuracy", "Accuracy", "The share of all answers that are right", is_on_leaderboard=True
    ),
    Metric(
        "error_rate",
        "Error rate",
        "The share of all answers that are wrong",
        in_plain_words="avoiding mistakes",
        higher_is_better=False,
    ),
    Metric(
        "balanced_accuracy",
        "Balanced accuracy",
        "The average of each class's own accuracy",
        is_on_leaderboard=True,
    ),
    *(
        Metric(
            f"{name.lower()}_{average}",
            f"{name}, {average}",
            f"{name} averaged with {how}",
            "multiclass",
            is_share=name != "F1",
            is_on_leaderboard=(name, average) == ("F1", "macro"),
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
            of_model=partial(multiclass.top_k_accuracy, k),
            baseline=partial(multiclass.top_k_baseline, k),
        )
        for k in multiclass.TOP_K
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
        also="c-statistic",
        in_sentence="AUC",
        in_plain_words="ranking overall",
        is_share=False,
        of_sweep=ranking.roc_auc,
        of_model=lambda predictions, model: one_vs_rest(predictions, model).roc_auc,
        baseline=ranking.auc_baseline,
        influence=auc_influence,
        distribution=ranking.auc_distribution,
        paired_test=_mean_auc_tests,
        is_on_leaderboard=True,
        is_per_class=True,
        is_averaged_over_labels=True,
    ),
    Metric(
        "roc_auc_ovo",
        "Hand and Till's AUC",
        "How well two classes are told apart, averaged over every pair",
        "multiclass",
        is_share=False,
        of_model=lambda predictions, model: one_vs_rest(predictions, model).roc_auc_ovo,
        baseline=ranking.auc_baseline,
    ),
    Metric(
        "average_precision",
        "Average precision",
        "Precision, averaged over every level of recall",
        in_plain_words="finding real ones first",
        is_share=False,
        of_sweep=ranking.average_precision,
        needs_both_classes=False,
        of_model=lambda predictions, model: one_vs_rest(predictions, model).average_precision,
        baseline=ranking.average_precision_baseline,
        influence=average_precision_influence,
        distribution=ranking.average_precision_distribution,
        is_on_leaderboard=True,
        is_per_class=True,
        is_averaged_over_labels=True,
    ),
    Metric(
        "log_loss",
        "Log loss",
        "A penalty that grows steeply for confident mistakes; lower is better",
        in_plain_words="giving the right odds",
        is_share=False,
        higher_is_better=False,
        bounds=(0, float("inf")),
        of_model=losses.log_loss,
        baseline=losses.log_loss_baseline,
        paired_test=paired_tests.log_loss_tests,
        is_on_leaderboard=True,
    ),
    Metric(
        "brier",
        "Brier score",
        "The mean squared error of the probabilities; lower is better",
        is_share=False,
        higher_is_better=False,
        bounds=(0, 2),
        of_model=losses.brier_score,
        baseline=losses.brier_baseline,
        is_on_leaderboard=True,
    ),
)

BY_KEY = {metric.key: metric for metric in METRICS}
