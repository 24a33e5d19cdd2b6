"""What the rows are: how many cases each stands for, and which of them hang together.

A count is that many independent cases. A weight is one case that stands for many: it gives the
same values, and other intervals. The rows of one subject are not independent of each other.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .arrays import Amounts, Floats, Ints, Mask, sums_by

FEWEST_SUBJECTS = 5  # for an interval or a test
ENOUGH_HEAVY = 20  # with fewer heavy cases than this, more may be missing by luck


@dataclass(frozen=True, eq=False)
class Sampling:
    """The rows' counts, weights and subjects. Each is None where there are none."""

    count: Ints | None = None  # at least 1
    weight: Floats | None = None  # whole multiples of `step`, above 0
    subject: Ints | None = None  # every code under `subjects` occurs, and some code recurs
    subjects: int = 0
    step: float = 1

    @classmethod
    def of(
        cls, count: Ints | None = None, weight: Floats | None = None, subject: Ints | None = None
    ) -> "Sampling":
        """Round the weights and renumber the subjects, which are codes from 0 up."""
        step: float = 1
        if weight is not None:
            # Rounded in about the 15th digit of their sum, weights add up exactly in any order.
            # So no recall of all the cases comes to 0.9999999999999999, and no cell to -1e-13.
            weight = np.asarray(weight, np.float64)
            whole = float(weight.sum() if count is None else (weight * count).sum())
            step = math.ldexp(1, math.frexp(whole)[1] - 51)
            weight = weight + step * 2**52
            weight -= step * 2**52
            np.maximum(weight, step, out=weight)
        return cls(count, weight, *_renumbered(subject, count), step)

    @property
    def is_plain(self) -> bool:
        """Whether the cases are independent and weigh the same."""
        return self.weight is None and self.subject is None

    @property
    def is_too_small(self) -> bool:
        """Whether there are too few subjects for any interval or test."""
        return self.subject is not None and self.subjects < FEWEST_SUBJECTS

    @cached_property
    def has_uneven_weights(self) -> bool:
        return self.weight is not None and bool((self.weight != self.weight[:1]).any())

    @cached_property
    def mass(self) -> Amounts | None:
        """The cases that each row stands for. None: one."""
        if self.count is None or self.weight is None:
            return self.weight if self.count is None else self.count
        return self.count * self.weight

    @cached_property
    def evenness(self) -> float:
        """Degrees of freedom per effective subject: 1 if all are equally large (Satterthwaite)."""
        if self.subject is None:
            return 1.0
        sizes = sums_by(self.subject, self.mass, self.subjects)
        return kish(sizes**2) / kish(sizes)

    def take(self, rows: Ints | Mask) -> "Sampling":
        count, weight, subject = (take(x, rows) for x in (self.count, self.weight, self.subject))
        return Sampling(count, weight, *_renumbered(subject, count), self.step)

    def reweighted(self, factor: Floats) -> "Sampling":
        weight = factor if self.weight is None else self.weight * factor
        return Sampling.of(self.count, weight, self.subject)

    def by_unit(self, values: Floats) -> Floats:
        """A value of each row's cases, summed within each independent unit.

        Without subjects a unit is one case of a row, and `repeats` says how many there are.
        """
        if self.subject is None:
            return values if self.weight is None else values * self.weight
        weighted = values if self.mass is None else values * self.mass
        return sums_by(self.subject, weighted, self.subjects)

    @property
    def repeats(self) -> Ints | None:
        """How many independent units each value of `by_unit` stands for. None: one."""
        return self.count if self.subject is None else None

    def effective_units(self, rows: int) -> float:
        """Kish's effective number of independent units."""
        if self.is_plain:
            return rows if self.count is None else int(self.count.sum())
        return kish(self.by_unit(np.ones(rows)), self.repeats)


PLAIN = Sampling()


def kish(totals: Floats, repeats: Ints | None = None) -> float:
    """Kish's effective sample size: the squared sum of the totals, over their sum of squares."""
    counted = totals if repeats is None else totals * repeats
    return float(counted.sum() ** 2 / (counted * totals).sum()) if counted.any() else 0.0


def with_unseen(mass: ArrayLike, squares: ArrayLike, weight: ArrayLike) -> tuple[Floats, Floats]:
    """A sum of weights and of their squares, with one more case of this weight.

    The case counts for less as the rows show more that are as heavy.

    >>> with_unseen([40, 3_000], [40, 300_000], 100)
    (array([ 139.98, 3000.  ]), array([ 10038., 300000.]))
    """
    square = np.square(weight, dtype=np.float64)
    lacking = np.maximum(square - np.divide(squares, ENOUGH_HEAVY), 0)
    return mass + lacking / np.where(square > 0, weight, 1), np.add(squares, lacking)


def weight_ratios(truth: Ints, weight: Floats | None, classes: int) -> Floats:
    """By class: what one of its cases weighs for each unit that a case of another class does.

    Down-sampling a class makes even its lightest case heavy, and sampling by score does not. So the
    lightest weights give the ratio. It is 0 where the class alone sets the weight.
    """
    if weight is None:
        return np.zeros(classes)
    lightest = np.full(classes, np.inf)
    np.minimum.at(lightest, truth, weight)
    if np.array_equal(lightest[truth], weight):
        return np.zeros(classes)
    first, second = np.sort(lightest)[:2]
    return np.asarray(lightest / np.where(lightest == first, second, first)).clip(max=1)


def take(values: NDArray[Any] | None, rows: Ints | Mask | slice) -> NDArray[Any] | None:
    return None if values is None else values[rows]


def _renumbered(subject: Ints | None, count: Ints | None) -> tuple[Ints | None, int]:
    """Where each subject has one case, the cases are simply independent."""
    if subject is None or len(subject) == 0:
        return None, 0
    occurs = np.zeros(int(subject.max()) + 1, np.bool_)
    occurs[subject] = True
    subjects = int(np.count_nonzero(occurs))
    if subjects == len(subject) and (count is None or count.max() == 1):
        return None, 0
    if subjects < len(occurs):
        subject = (np.cumsum(occurs, dtype=np.int32) - 1)[subject]
    return subject.astype(np.int32, copy=False), subjects
