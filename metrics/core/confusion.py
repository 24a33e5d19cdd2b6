"""The confusion matrix and its metrics. `views/web/rates.js` mirrors the two-class ones."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple, cast

import numpy as np

from .arrays import Amounts, Ints, tally_codes
from .effective_size import STRETCH, EffectiveSizes
from .intervals import (
    Estimate,
    corrected_wilson,
    mover,
    mover_ratio,
    proportion,
    undefined,
)

NOTHING_FLAGGED = "nothing is flagged"
ALL_FLAGGED = "everything is flagged"
NO_POSITIVES = "there are no positive cases"
NO_NEGATIVES = "there are no negative cases"


class Matrix(NamedTuple):
    """A sparse confusion matrix: the cells that have cases, row by row."""

    classes: int
    actual: Ints
    predicted: Ints
    cases: Amounts

    @classmethod
    def of_table(cls, table: Amounts) -> "Matrix":
        actual, predicted = np.nonzero(table)
        return cls(len(table), actual, predicted, table[actual, predicted])

    @classmethod
    def of_rows(cls, classes: int, truth: Ints, answers: Ints, mass: Amounts | None) -> "Matrix":
        codes = truth.astype(np.intp) * classes + answers
        if classes**2 <= len(codes):
            return cls.of_table(tally_codes(codes, mass, classes**2).reshape(classes, classes))
        cells, cell = np.unique(codes, return_inverse=True)
        return cls(classes, cells // classes, cells % classes, tally_codes(cell, mass, len(cells)))

    @property
    def total(self) -> float:
        return cast("float", self.cases.sum().item())

    def margins(self) -> tuple[Amounts, Amounts, Amounts]:
        """By class: the hits, the actual cases and the predicted cases."""
        hits = self.cases * (self.actual == self.predicted)
        return (
            tally_codes(self.actual, hits, self.classes),
            tally_codes(self.actual, self.cases, self.classes),
            tally_codes(self.predicted, self.cases, self.classes),
        )

    def table(self) -> Amounts:
        """The dense matrix, with actual classes as rows."""
        table = np.zeros((self.classes, self.classes), self.cases.dtype)
        table[self.actual, self.predicted] = self.cases
        return table

    def cells(self) -> list[list[float]]:
        """Each cell that has cases, as [actual, predicted, cases]."""
        columns = (each.tolist() for each in (self.actual, self.predicted, self.cases))
        return [list(cell) for cell in zip(*columns, strict=True)]


@dataclass(frozen=True)
class Margins:
    """A confusion matrix's diagonal and totals, as Python numbers so that nothing overflows."""

    hits: list[float]
    actual: list[float]
    predicted: list[float]
    size_ratio: EffectiveSizes = field(default_factory=EffectiveSizes)

    @classmethod
    def of(cls, confusion: Matrix | Amounts, size_ratio: EffectiveSizes | None = None) -> "Margins":
        matrix = confusion if isinstance(confusion, Matrix) else Matrix.of_table(confusion)
        hits, actual, predicted = (each.tolist() for each in matrix.margins())
        return cls(hits, actual, predicted, size_ratio or EffectiveSizes())

    def by_class(self) -> list[tuple[float, float, float]]:
        """Each class's hits, actual cases and predicted cases."""
        return list(zip(self.hits, self.actual, self.predicted, strict=True))


def confusion_metrics(margins: Margins) -> dict[str, Estimate]:
    """Every metric that depends on the threshold, by its key in the registry.

    With many classes, `multiclass.matrix_intervals` adds the intervals that need the rows.
    """
    cases, right = sum(margins.actual), sum(margins.hits)
    size_ratio = margins.size_ratio.of("accuracy")
    common = {
        "accuracy": proportion(right, cases, size_ratio=size_ratio),
        "error_rate": proportion(cases - right, cases, size_ratio=size_ratio),
        "balanced_accuracy": _balanced_accuracy(margins),
        **_agreement(margins),
    }
    if len(margins.hits) > 2:
        return common | _averages(margins, common["accuracy"])
    return common | _two_classes(margins) | _from_both_rates(margins, common)


def class_metrics(margins: Margins) -> list[dict[str, Estimate]]:
    """Precision, recall, F1 and specificity of each class against the rest."""
    cases, size_ratio = sum(margins.actual), margins.size_ratio.of
    never = "the class never occurs"
    return [
        {
            "precision": proportion(
                hits, predicted, "the class is never predicted", size_ratio("precision", at)
            ),
            "recall": proportion(hits, actual, never, size_ratio("recall", at)),
            "f1": _f1(
                hits, actual, predicted, f"{never} and is never predicted", size_ratio("f1", at)
            ),
            "specificity": proportion(
                cases - actual - predicted + hits,
                cases - actual,
                "no other class occurs",
                size_ratio("specificity", at),
            ),
        }
        for at, (hits, actual, predicted) in enumerate(margins.by_class())
    ]


def _two_classes(margins: Margins) -> dict[str, Estimate]:
    (tn, negatives, cleared), (tp, positives, flagged) = margins.by_class()
    size_ratio = margins.size_ratio.of
    return {
        "precision": proportion(tp, flagged, NOTHING_FLAGGED, size_ratio("precision")),
        "recall": proportion(tp, positives, NO_POSITIVES, size_ratio("recall")),
        "specificity": proportion(tn, negatives, NO_NEGATIVES, size_ratio("specificity")),
        "npv": proportion(tn, cleared, ALL_FLAGGED, size_ratio("npv")),
        "f1": _f1(
            tp, positives, flagged, f"{NO_POSITIVES} and {NOTHING_FLAGGED}", size_ratio("f1")
        ),
    }


def _f1(hits: float, actual: float, predicted: float, why: str, size_ratio: float) -> Estimate:
    """F1 is 2J / (1 + J) for the proportion J = TP / (TP + FP + FN), so J's interval maps to it."""
    involved = actual + predicted - hits
    if involved == 0:
        return undefined(why)
    overlap = proportion(hits, involved, size_ratio=size_ratio)
    low, high = (None if j is None else 2 * j / (1 + j) for j in (overlap.low, overlap.high))
    return Estimate(2 * hits / (actual + predicted), low, high)


def _balanced_accuracy(margins: Margins) -> Estimate:
    recalls = [hits / actual for hits, actual, _ in margins.by_class() if actual]
    if len(recalls) < 2:
        return undefined("it needs cases of at least two classes")
    return Estimate(math.fsum(recalls) / len(recalls))


def _from_both_rates(margins: Margins, estimates: dict[str, Estimate]) -> dict[str, Estimate]:
    """The likelihood ratios and MOVER intervals, from rates that vary independently."""
    (tn, negatives, _), (tp, positives, _) = margins.by_class()
    if not positives or not negatives:
        why = undefined(NO_NEGATIVES if positives else NO_POSITIVES)
        return {"lr_positive": why, "lr_negative": why}
    size_ratio = margins.size_ratio.of
    together = size_ratio(STRETCH) ** 2 or 1
    caught, missed = (
        corrected_wilson(n, positives, size_ratio("recall") / together)
        for n in (tp, positives - tp)
    )
    cleared, alarmed = (
        corrected_wilson(n, negatives, size_ratio("specificity") / together)
        for n in (tn, negatives - tn)
    )
    rate = proportion(positives, positives + negatives, size_ratio=size_ratio("positive_rate"))
    return {
        "balanced_accuracy": mover(
            estimates["balanced_accuracy"], _mean_recall, [caught, alarmed], 0
        ),
        "mcc": mover(estimates["mcc"], _mcc, [caught, alarmed, rate]),
        "kappa": mover(estimates["kappa"], _kappa, [caught, alarmed, rate]),
        "lr_positive": mover_ratio(caught, alarmed, "there are no false alarms"),
        "lr_negative": mover_ratio(missed, cleared, "every negative case is flagged"),
    }


def _mean_recall(caught: float, alarmed: float) -> float:
    return (caught + 1 - alarmed) / 2


def _mcc(caught: float, alarmed: float, rate: float) -> float:
    flagged = rate * caught + (1 - rate) * alarmed
    spread = flagged * (1 - flagged)
    return (caught - alarmed) * math.sqrt(max(rate * (1 - rate), 0) / spread) if spread > 0 else 0


def _kappa(caught: float, alarmed: float, rate: float) -> float:
    flagged = rate * caught + (1 - rate) * alarmed
    room = rate * (1 - flagged) + flagged * (1 - rate)
    return 2 * (caught - alarmed) * rate * (1 - rate) / room if room > 0 else 0


def _agreement(margins: Margins) -> dict[str, Estimate]:
    """The Matthews correlation and Cohen's kappa, without intervals."""
    cases = sum(margins.actual)
    by_chance = sum(actual * predicted for _, actual, predicted in margins.by_class())
    excess = sum(margins.hits) * cases - by_chance
    actual_spread = sum(n * (cases - n) for n in margins.actual)
    predicted_spread = sum(n * (cases - n) for n in margins.predicted)
    if actual_spread == 0:
        mcc = undefined("only one class occurs")
    elif predicted_spread == 0:
        mcc = undefined("only one class is predicted")
    else:
        mcc = Estimate(max(min(excess / math.sqrt(actual_spread * predicted_spread), 1.0), -1.0))
    if by_chance == cases**2:
        return {"mcc": mcc, "kappa": undefined("only one class occurs and is predicted")}
    return {"mcc": mcc, "kappa": Estimate(excess / (cases**2 - by_chance))}


def _averages(margins: Margins, accuracy: Estimate) -> dict[str, Estimate]:
    """The macro, micro and weighted means as in scikit-learn, an undefined term being 0."""
    seen = [row for row in margins.by_class() if row[1] or row[2]]
    cases = sum(margins.actual)
    terms = {
        "precision": [hits / predicted if predicted else 0 for hits, _, predicted in seen],
        "recall": [hits / actual if actual else 0 for hits, actual, _ in seen],
        "f1": [2 * hits / (actual + predicted) for hits, actual, predicted in seen],
    }
    averages = {}
    for name, values in terms.items():
        weighted = math.fsum(value * row[1] for value, row in zip(values, seen, strict=True))
        averages[f"{name}_macro"] = Estimate(math.fsum(values) / len(seen))
        averages[f"{name}_micro"] = accuracy
        averages[f"{name}_weighted"] = accuracy if name == "recall" else Estimate(weighted / cases)
    return averages
