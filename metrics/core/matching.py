"""Thresholds that put models on equal terms. The same threshold does not: scales differ."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from .arrays import Amounts
from .sweep import Counts, Sweep
from .thresholds import flagging_from

Terms = Literal["workload", "recall"]

STEPS = 220


@dataclass(frozen=True, eq=False)
class Matched:
    """One model at each target."""

    threshold: list[float]
    tp: Amounts
    fp: Amounts


def targets(terms: Terms, positives: float, cases: float, including: Sequence[float]) -> Amounts:
    """Numbers of cases flagged, or caught, for a slider to run through."""
    is_weighted = isinstance(cases, float)
    one = positives / STEPS if is_weighted else 1
    if terms == "recall":
        spread = np.linspace(one, positives, STEPS)
    else:  # thickest around the number of positives, where the choices usually lie
        spread = np.geomspace(one + positives / 4, cases + positives / 4, STEPS) - positives / 4
    spread[-1] = positives if terms == "recall" else cases
    return np.union1d(spread if is_weighted else spread.round().astype(np.int64), including)


def matched(sweep: Sweep, terms: Terms, wanted: Amounts) -> Matched:
    """Flag at most, or catch at least, so many. Tied scores can rule out the exact number."""
    step = sweep.sampling.step
    if terms == "recall":
        scores = sweep.positives.at_ranks(sweep.positives.cases - wanted.clip(min=step))
        scores = np.where(wanted > 0, scores, math.inf)
    else:
        first_left_out = sweep.scores_at((sweep.cases - wanted - step).clip(min=0))
        scores = np.where(wanted < sweep.cases, sweep.scores_above(first_left_out), sweep.lowest)
    thresholds = [flagging_from(sweep, score) for score in scores.tolist()]
    return Matched(
        thresholds, sweep.positives.at_least(thresholds), sweep.negatives.at_least(thresholds)
    )


def average_target(terms: Terms, counts: Sequence[Counts]) -> float:
    """What these flag, or catch, on average; if that is none, the number of positives."""
    done = sum(each.tp + (each.fp if terms == "workload" else 0) for each in counts)
    average = done / len(counts) if isinstance(done, float) else done // len(counts)
    return average or counts[0].tp + counts[0].fn
