"""Truth and model outputs, checked and encoded: the input of every analysis."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal, NamedTuple, cast

import numpy as np

from .arrays import Floats, Ints, Mask, extent, ratio, tally_codes
from .memo import Memo
from .messages import Note, quoted
from .sampling import PLAIN, Sampling, take, weight_ratios
from .sweep import Bins, Sweep

Kind = Literal["label", "raw", "probability", "confidence"]
Origin = Literal["given", "reversed", "confidence", "softmax"]

WHY_NO_PROBABILITIES = {
    "label": "there are predicted labels but no scores",
    "raw": "the scores are not probabilities",
    "confidence": "only the predicted class has a score",
}

MAX_CLASSES = 2_000
MAX_MODELS = 30
MAX_CASES = 10**15  # whole numbers stay exact in float64, and so in the browser


@dataclass(frozen=True, eq=False)
class Model:
    """One model's output for every row.

    With two classes `scores` is one column, higher for the positive class. With more it is a
    column per class or, for the kind "confidence", the one column of the predicted class.
    """

    name: str
    kind: Kind
    scores: Floats | None = None
    predicted: Ints | None = None  # always present with more than two classes
    # Set where making probabilities (1 - p, softmax) rounded distinct scores to one value.
    unrounded: Floats | None = None
    origin: Origin = "given"  # how `scores` came from the numbers in the file
    even_odds: float | None = None  # the raw score that stands for a probability of 0.5, if known
    share_answered: float | None = None  # of the file's cases, where some model abstains
    bins: Bins | None = None  # where an engine counted the rows

    @property
    def ranked(self) -> Floats | None:
        """The scores that AUC and average precision use."""
        return self.scores if self.unrounded is None else self.unrounded

    def take(self, rows: Ints | Mask) -> "Model":
        return replace(
            self,
            scores=take(self.scores, rows),
            predicted=take(self.predicted, rows),
            unrounded=take(self.unrounded, rows),
            bins=self.bins and self.bins.take(rows),
        )

    def of_class(self, index: int) -> "Model":
        """A many-class model as a two-class one: this class against the rest."""

        def column(scores: Floats | None) -> Floats | None:
            if scores is None or scores.ndim == 1:
                return None
            return np.ascontiguousarray(scores[:, index])

        scores = column(self.scores)
        if scores is not None:
            return replace(self, scores=scores, predicted=None, unrounded=column(self.unrounded))
        labels = np.equal(predicted(self), index).view(np.int8)
        return Model(self.name, "label", None, labels, share_answered=self.share_answered)


class Omitted(NamedTuple):
    """Rows of the table that could not be judged."""

    rows: Ints
    cases: Ints
    truth: Ints  # an index into the classes, or -1 where there is none
    is_scored: Mask  # by every model. One with a truth and a score was not answered


@dataclass(frozen=True, eq=False)
class Predictions:
    """Rows that every model has scored. With two classes the negative one comes first."""

    truth: Ints  # indexes into `classes`; int8 with two classes
    classes: tuple[str, ...]
    models: tuple[Model, ...]
    sampling: Sampling = PLAIN
    source_rows: Ints | None = None  # each row's position in the table; None when all are here
    rows_left_out: int = 0
    notes: tuple[Note, ...] = ()
    omitted: Omitted | None = None
    remember: Memo = field(default_factory=Memo, init=False, repr=False)

    @property
    def is_binary(self) -> bool:
        return len(self.classes) == 2

    @property
    def positive(self) -> str | None:
        return self.classes[1] if self.is_binary else None

    @property
    def is_positive(self) -> Mask:
        return self.truth.view(np.bool_)

    @cached_property
    def class_sizes(self) -> list[float]:
        """The cases that each class stands for."""
        sizes = tally_codes(self.truth, self.sampling.mass, len(self.classes))
        return cast("list[float]", sizes.tolist())

    @property
    def total(self) -> float:
        """The cases that all the rows stand for, with their weights."""
        return sum(self.class_sizes)

    @cached_property
    def cases(self) -> int:
        """The number of cases that were tested, whatever they weigh."""
        count = self.sampling.count
        return len(self.truth) if count is None else int(count.sum())

    @cached_property
    def class_units(self) -> list[float]:
        """Each class's effective sample size (Kish's), with each subject as one unit."""
        sampling, classes = self.sampling, len(self.classes)
        if sampling.is_plain:
            return self.class_sizes
        mass = np.ones(len(self.truth)) if sampling.mass is None else sampling.mass
        if sampling.subject is None:
            squares = np.bincount(self.truth, mass * sampling.by_unit(np.ones(len(mass))), classes)
        else:
            cells, cell = np.unique(
                sampling.subject * np.int64(classes) + self.truth, return_inverse=True
            )
            squares = np.bincount(cells % classes, np.bincount(cell, mass) ** 2, classes)
        pairs = zip(self.class_sizes, squares.tolist(), strict=True)
        return [size**2 / square if size else 0 for size, square in pairs]

    @cached_property
    def unseen_weights(self) -> Floats:
        """By class, the weight of a case that the sample may lack: as heavy as the others'."""
        sampling, classes = self.sampling, len(self.classes)
        if sampling.weight is None or sampling.mass is None:
            return np.zeros(classes)
        squares = tally_codes(self.truth, sampling.mass * sampling.weight, classes)
        others = ratio(squares.sum() - squares, self.total - np.array(self.class_sizes))
        return weight_ratios(self.truth, sampling.weight, classes) * others

    @property
    def majority(self) -> str:
        return self.classes[self.class_sizes.index(max(self.class_sizes))]

    def sweep(self, model: Model) -> Sweep:
        """The sorted scores of a two-class model."""
        scores = model.scores
        if scores is None or not self.is_binary:
            raise ValueError("A sweep needs two classes and scores.")
        bins = model.bins.ranges if model.bins else None
        return self.remember(
            "sweep",
            model,
            lambda: replace(Sweep.of(self.is_positive, scores, self.sampling), bins=bins),
        )

    def ranked_sweep(self, model: Model) -> Sweep:
        """The sweep that AUC and average precision use."""
        scores = model.unrounded
        if scores is None:
            return self.sweep(model)
        return self.remember(
            "ranked sweep", model, lambda: Sweep.of(self.is_positive, scores, self.sampling)
        )

    def positions(self, rows: Ints) -> Ints:
        """Where these rows stand in the table that they were read from."""
        return rows if self.source_rows is None else self.source_rows[rows]

    def take(self, rows: Ints) -> "Predictions":
        return Predictions(
            self.truth[rows],
            self.classes,
            tuple(model.take(rows) for model in self.models),
            self.sampling.take(rows),
            self.positions(rows),
        )

    def with_notes(self, notes: tuple[Note, ...], rows_left_out: int) -> "Predictions":
        """A copy with other notes, which shares the cached results."""
        noted = replace(self, notes=notes, rows_left_out=rows_left_out)
        object.__setattr__(noted, "remember", self.remember)
        return noted

    def at_rate(self, rate: float) -> "Predictions":
        """Two classes, reweighted so that this share is positive and the total stays."""
        negatives, positives = self.class_sizes
        factors = np.array([(1 - rate) / negatives, rate / positives]) * self.total
        return replace(self, sampling=self.sampling.reweighted(factors[self.truth]))

    def one_vs_rest(self, index: int) -> "Predictions":
        """One of many classes as the positive class of a two-class problem."""
        name = self.classes[index]
        has_scores = any(each.scores is not None and each.scores.ndim == 2 for each in self.models)
        text = (
            f"Here a case is flagged by its score for {quoted(name)} alone, so the counts can "
            "differ from those for all classes, where the top score wins."
        )
        return Predictions(
            np.equal(self.truth, index).view(np.int8),
            (f"not {name}", name),
            tuple(model.of_class(index) for model in self.models),
            self.sampling,
            self.source_rows,
            self.rows_left_out,
            (*self.notes, *([Note("one-against-the-rest", text)] if has_scores else [])),
        )


def kind_of(scores: Floats) -> Kind:
    """Whether the scores are probabilities, all from 0 to 1, or raw."""
    least, greatest = extent(scores)
    return "probability" if least >= 0 and greatest <= 1 else "raw"


def predicted(model: Model, threshold: float | None = None) -> Ints:
    """Each row's predicted class: by the threshold where one is given, else the model's labels."""
    if threshold is not None and model.scores is not None:
        with np.errstate(over="ignore"):
            return (model.scores >= model.scores.dtype.type(threshold)).view(np.int8)
    if model.predicted is None:
        raise ValueError("A model without predicted labels needs a threshold.")
    return model.predicted


def confidence(model: Model) -> Floats | None:
    """With many classes, the score of each row's predicted class."""
    if model.scores is None or model.scores.ndim == 1:
        return model.scores
    return model.scores[np.arange(len(model.scores)), predicted(model)]


def answers(predictions: Predictions, model: Model) -> Predictions | None:
    """A many-class model as a two-class problem: does its confidence tell right from wrong?"""

    def compute() -> Predictions | None:
        sureness = confidence(model)
        if sureness is None:
            return None
        return Predictions(
            np.equal(predictions.truth, predicted(model)).view(np.int8),
            ("wrong", "right"),
            (Model(model.name, kind_of(sureness), sureness),),
            predictions.sampling,
        )

    return predictions.remember("answers", model, compute)


def rows_in_cell(
    predictions: Predictions, answers: Ints, actual: Sequence[int], answered: Sequence[int]
) -> Ints:
    """The rows with one of these actual classes and one of these answers."""
    return np.flatnonzero(np.isin(predictions.truth, actual) & np.isin(answers, answered))


def most_wrong_first(
    predictions: Predictions, model: Model, rows: Ints, most: int | None = None
) -> Ints:
    """Confident mistakes, then hesitant ones, then hesitant right answers, then confident ones."""
    part, truth = model.take(rows), predictions.truth[rows]
    scores = part.ranked if predictions.is_binary else confidence(part)
    if scores is None:
        return rows[:most]
    is_backed = truth == 1 if predictions.is_binary else truth == predicted(part)
    rightness = np.where(is_backed, scores, -scores)
    if most is not None and most < len(rows):
        first = np.flatnonzero(rightness <= np.partition(rightness, most - 1)[most - 1])
        rows, rightness = rows[first], rightness[first]
    return rows[np.argsort(rightness, kind="stable")][:most]
