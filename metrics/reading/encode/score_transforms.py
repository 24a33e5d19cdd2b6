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
    kind: Kind
    steps: tuple[Step, ...] = ()
    read_as: Mapping[str, str] = field(default_factory=dict)  # the class of each saved label
    no_scores: Floats | None = None  # the saved scores' precision and width, without their rows

    @property
    def needs_labels(self) -> bool:
        return from_confidence in self.steps

    @property
    def names(self) -> tuple[StepName, ...]:
        """Of the steps that move a threshold."""
        found = [_NAMES[step] for step in self.steps if step in _NAMES]
        return tuple(found[:-2] if found[-2:] == ["reversed"] * 2 else found)

    def formula(self, columns: Sequence[str], class_index: int | None = None) -> str:
        """The score, in terms of the file's columns."""
        picks = [s.args[0] for s in self.steps if isinstance(s, partial) and s.func is in_columns]
        at = picks[0] if picks and isinstance(picks[0], int) else class_index
        at = picks[0][at] if picks and at is not None and isinstance(picks[0], list) else at
        is_wide = self.no_scores is not None and self.no_scores.ndim == 2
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
        model = Model(name, self.kind, scores, labels)
        for step in self.steps:
            model = step(model)
        return model


def from_percent(model: Model) -> Model:
    return replace(model, scores=_scores(model) / 100)


def from_log(model: Model) -> Model:
    return replace(model, scores=np.exp(_scores(model).clip(max=0)))


def clipped(model: Model) -> Model:
    return replace(model, scores=_scores(model).clip(0, 1), unrounded=model.scores)


def with_even_odds(score: float, model: Model) -> Model:
    return replace(model, even_odds=score)


def from_logits(model: Model) -> Model:
    chance, log_odds = _softmax(_scores(model))
    return replace(model, scores=chance, unrounded=log_odds, origin="softmax")


def from_confidence(model: Model) -> Model:
    confidence = _scores(model)
    scores = np.where(model.predicted == 1, confidence, _complement(confidence))
    return replace(model, scores=scores, origin="confidence")


def with_top_labels(columns: Sequence[int], model: Model) -> Model:
    """A tie goes to the first column of the file, as `argmax` gives the model's own user."""
    top = map_rows(lambda rows: rows.argmax(1), _scores(model))
    return replace(model, predicted=np.argsort(columns).astype(np.int32)[top])


def in_columns(columns: int | list[int], model: Model) -> Model:
    ranked = None if model.unrounded is None else model.unrounded.take(columns, axis=1)
    return replace(model, scores=_scores(model).take(columns, axis=1), unrounded=ranked)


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


def _complement(chance: Floats) -> Floats:
    """1 - p, such that 0.9 gives 0.1 and not 0.09999999999999998."""
    digits = np.finfo(chance.dtype).precision
    is_short = chance.round(digits) == chance
    return np.where(is_short, (1 - chance).round(digits), 1 - chance)


def _scores(model: Model) -> Floats:
    assert model.scores is not None
    return model.scores


def _softmax(logits: Floats) -> tuple[Floats, Floats | None]:
    """Probabilities and, where they saturate, log-odds to rank by."""
    shifted = np.subtract(logits, logits.max(1, keepdims=True), dtype=np.float64)
    chance = np.exp(shifted)
    sums = chance.sum(1, keepdims=True)
    chance /= sums
    if chance.min() > 0 and chance.max() < 1 - 1e-9:
        return chance, None
    top = np.arange(len(logits)), logits.argmax(1)
    with np.errstate(divide="ignore"):
        log_odds = shifted - np.log(sums) - np.log1p(-chance)
    shifted[top] = -np.inf
    log_odds[top] = -np.logaddexp.reduce(shifted, axis=1)
    return chance, log_odds
