"""The steps from a model's saved numbers to its scores.

The judged rows decide which steps are taken. A step then treats each row on its own, so any other
row can be given the very same score.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Literal

import numpy as np

from ...core.arrays import Floats, Ints, map_rows
from ...core.predictions import Kind, Model, Origin

Step = Callable[[Model], Model]
StepName = Literal["percent", "exp", "softmax", "confidence", "reversed"]


@dataclass(frozen=True, eq=False)
class ScoreTransform:
    """The pipeline of steps that turns one model's saved numbers into its scores."""

    kind: Kind
    steps: tuple[Step, ...] = ()
    read_as: Mapping[str, str] = field(default_factory=dict)  # the class of each saved label
    empty_scores: Floats | None = None  # the saved scores' precision and width, without their rows

    @property
    def needs_labels(self) -> bool:
        """Whether the score is a confidence, which means nothing without its predicted label."""
        return from_confidence in self.steps

    @property
    def names(self) -> tuple[StepName, ...]:
        """The names of the steps that move a threshold. Two reversals cancel out."""
        names = [_NAMES[step] for step in self.steps if step in _NAMES]
        return tuple(names[:-2] if names[-2:] == ["reversed"] * 2 else names)

    def formula(self, columns: Sequence[str], class_index: int | None = None) -> str:
        """The score, in terms of the file's columns."""
        at = self._column_of(class_index)
        is_wide = self.empty_scores is not None and self.empty_scores.ndim == 2
        text = ", ".join(columns if len(columns) < 5 else (columns[0], "…", columns[-1]))
        if "softmax" in self.names:
            text = f"softmax({text})"
        if is_wide and at is not None:
            text = f"{text}[{at}]" if "softmax" in self.names or len(columns) == 1 else columns[at]
        forms = {
            "percent": "{} / 100",
            "exp": "exp({})",
            "confidence": "(c if the answer is positive else 1 - c, for c = {})",
            "reversed": "1 - {}" if self.kind == "probability" else "-{}",
        }
        for name in self.names:
            text = forms.get(name, "{}").format(text)
        return text

    def model(self, name: str, scores: Floats | None, labels: Ints | None) -> Model:
        """Apply the steps to these saved scores and encoded labels."""
        model = Model(name, self.kind, scores, labels)
        for step in self.steps:
            model = step(model)
        return model

    def _column_of(self, class_index: int | None) -> int | None:
        """The saved column that holds this class's score, or the positive class's."""
        for step in self.steps:
            if isinstance(step, partial) and step.func is in_columns:
                columns: int | list[int] = step.args[0]
                if isinstance(columns, int):
                    return columns
                return None if class_index is None else columns[class_index]
        return class_index


def from_percent(model: Model) -> Model:
    return replace(model, scores=scores_of(model) / 100)


def from_log(model: Model) -> Model:
    return replace(model, scores=np.exp(scores_of(model).clip(max=0)))


def clipped(model: Model) -> Model:
    return replace(model, scores=scores_of(model).clip(0, 1), unrounded=model.scores)


def with_even_odds(score: float, model: Model) -> Model:
    return replace(model, even_odds=score)


def from_logits(model: Model) -> Model:
    probability, log_odds = _softmax(scores_of(model))
    return replace(model, scores=probability, unrounded=log_odds, origin="softmax")


def from_confidence(model: Model) -> Model:
    """Turn the confidence in the predicted label into the probability of the positive class."""
    confidence = scores_of(model)
    scores = np.where(model.predicted == 1, confidence, _complement(confidence))
    return replace(model, scores=scores, origin="confidence")


def with_top_labels(columns: Sequence[int], model: Model) -> Model:
    """Predict the top score's class. A tie goes to the file's first column, as with `argmax`."""
    top = map_rows(lambda rows: rows.argmax(1), scores_of(model))
    return replace(model, predicted=np.argsort(columns).astype(np.int32)[top])


def in_columns(columns: int | list[int], model: Model) -> Model:
    """Reorder the score columns, or pick one."""
    ranked = None if model.unrounded is None else model.unrounded.take(columns, axis=1)
    return replace(model, scores=scores_of(model).take(columns, axis=1), unrounded=ranked)


def reversed_model(model: Model) -> Model:
    """The score of the other class: 1 - p for probabilities, the negative of a raw score."""
    scores, ranked = model.scores, model.ranked
    if scores is None or ranked is None:
        return model
    turned: dict[Origin, Origin] = {"given": "reversed", "reversed": "given"}
    model = replace(model, origin=turned.get(model.origin, model.origin))
    if model.kind == "raw":
        return replace(model, scores=0 - scores, even_odds=model.even_odds and -model.even_odds)
    return replace(model, scores=_complement(scores), unrounded=-ranked)


_NAMES: dict[Step, StepName] = {
    from_percent: "percent",
    from_log: "exp",
    from_logits: "softmax",
    from_confidence: "confidence",
    reversed_model: "reversed",
}


def _complement(probability: Floats) -> Floats:
    """1 - p, such that 0.9 gives 0.1 and not 0.09999999999999998."""
    digits = np.finfo(probability.dtype).precision
    is_short = probability.round(digits) == probability
    return np.where(is_short, (1 - probability).round(digits), 1 - probability)


def scores_of(model: Model) -> Floats:
    assert model.scores is not None
    return model.scores


def _softmax(logits: Floats) -> tuple[Floats, Floats | None]:
    """Probabilities and, where they saturate, log-odds to rank by."""
    shifted = np.subtract(logits, logits.max(1, keepdims=True), dtype=np.float64)
    probability = np.exp(shifted)
    sums = probability.sum(1, keepdims=True)
    probability /= sums
    if probability.min() > 0 and probability.max() < 1 - 1e-9:
        return probability, None
    top = np.arange(len(logits)), logits.argmax(1)
    with np.errstate(divide="ignore"):
        log_odds = shifted - np.log(sums) - np.log1p(-probability)
    shifted[top] = -np.inf
    log_odds[top] = -np.logaddexp.reduce(shifted, axis=1)
    return probability, log_odds
