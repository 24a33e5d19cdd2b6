"""Whether one column's values go with another's classes, by more than chance would have it."""

import math
from typing import NamedTuple

import numpy as np

from ...core.arrays import Floats, Mask
from ...core.sweep import tie_bounds
from ..table.columns import Column
from ..table.labels import MISSING

_CLASSES_TRIED = 3
_ENOUGH_CASES = 10  # in the rarer class; with fewer, even a good score can seem unrelated


class Association(NamedTuple):
    """An effect size and its z statistic."""

    strength: float = 0.0  # from 0, as by chance, to 1
    z: float = 0.0
    has_enough_cases: bool = False  # whether a weak result would mean anything

    @property
    def is_clear(self) -> bool:
        return self.z >= 2.5 and self.strength >= 0.1

    @property
    def is_absent(self) -> bool:
        return self.has_enough_cases and not self.is_clear


def separation(values: Floats, is_in: Mask) -> Association:
    """|2 AUC - 1| of the marked rows against the others, with the tie-corrected Mann-Whitney z."""
    inside, outside = values[is_in], np.sort(values[~is_in])
    has_enough_cases = min(len(inside), len(outside)) >= _ENOUGH_CASES
    if len(inside) == 0 or len(outside) == 0 or values.min() == values.max():
        return Association(has_enough_cases=has_enough_cases)
    below, up_to = tie_bounds(outside, inside)
    gap = abs(float((below + up_to).mean()) / len(outside) - 1)
    ties = np.unique(values, return_counts=True)[1] / len(values)
    variance = (len(values) + 1) * (1 - float((ties**3).sum())) / (3 * len(inside) * len(outside))
    return Association(gap, gap / math.sqrt(variance), has_enough_cases)


def association(values: Floats, labels: Column) -> Association:
    """The most significant one-vs-rest `separation` among the commonest classes."""
    codes, sizes = labels.labels.codes[: len(values)], labels.labels.sizes()
    is_known = ~np.isnan(values) & (codes != MISSING)
    commonest = np.argsort(sizes)[::-1][: 1 if len(sizes) == 2 else _CLASSES_TRIED]
    results = [separation(values[is_known], codes[is_known] == code) for code in commonest]
    return max(results, key=lambda result: result.z, default=Association())


def agreement(labels: Column, truth: Column) -> Association:
    """Cohen's kappa of two columns of labels, with an approximate z statistic."""
    kappa, sizes = max(labels.agreement(truth), 0), sorted(truth.labels.sizes())
    rows, classes = len(truth.values), max(len(sizes), 2)
    return Association(
        kappa, kappa * math.sqrt(rows * (classes - 1)), sum(sizes[:-1]) >= _ENOUGH_CASES
    )
