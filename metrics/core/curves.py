"""Counts over many thresholds: the slider's stops, and the ROC, gain and decision curves."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from .arrays import Amounts, Floats, Ints, parallel_map
from .effective_size import cells_at
from .predictions import Model, Predictions
from .sweep import Sweep
from .thresholds import best_f1, between_bins, flagging_all, flagging_none, shortest_between

MOST_STOPS = 1_600
EVENLY_SPACED_UP_TO = 40
BINS = 50


@dataclass(frozen=True, eq=False)
class Stops:
    """The slider's thresholds with their counts, ascending from flagging everything to nothing."""

    threshold: Floats
    tp: Amounts
    fp: Amounts
    position: Ints  # on the slider, strictly increasing
    # Where every distinct score has a stop: the lowest score that each stop flags.
    scores: Floats | None
    best_f1: float | None
    size_ratio: dict[str, Floats] | None  # by rate, where cases are weighted or hang together


@dataclass(frozen=True, eq=False)
class Histogram:
    """Cases per bin. The outer bins also hold whatever lies beyond the edges."""

    edges: Floats
    negatives: Amounts
    positives: Amounts


class CurvePoints(NamedTuple):
    """Points of the ROC and precision-recall curves, from flagging everything to nothing."""

    false_positive_rate: Floats
    recall: Floats
    precision: Floats


def model_stops(predictions: Predictions, model: Model, most: int = MOST_STOPS) -> Stops:
    """The model's `stops`, computed once."""
    return predictions.remember(
        "stops", (model, most), lambda: stops(predictions.sweep(model), most)
    )


def stops(sweep: Sweep, most: int = MOST_STOPS) -> Stops:
    """A stop for every distinct score or, where there are over `most`, a spread of them."""
    distinct = sweep.distinct_scores(most)
    marks = _landmarks(sweep, most) if distinct is None else distinct
    if distinct is None and sweep.sampling.count is not None:
        # Counted scores may have been rounded down, and a stop with more digits would split them.
        marks = np.unique(sweep.scores_at(sweep.cases - sweep.flagged(marks)))
    inner = [shortest_between(low, high, sweep.dtype) for low, high in pairwise(marks.tolist())]
    if sweep.bins is not None and len(sweep.bins.wide):
        inner, distinct = [between_bins(sweep, each) for each in inner], None
    best = best_f1(sweep)
    extra = [] if best is None else [best]
    threshold = np.unique([flagging_all(sweep), *inner, *extra, flagging_none(sweep)])
    tp, fp = sweep.positives.at_least(threshold), sweep.negatives.at_least(threshold)
    size_ratio = None if sweep.sampling.is_plain else cells_at(sweep, threshold).size_ratios()
    return Stops(
        threshold, tp, fp, _positions(sweep, threshold, tp, fp), distinct, best, size_ratio
    )


def histogram(sweep: Sweep) -> Histogram:
    """Each class's scores in about `BINS` bins, or in one for each whole-number grade."""
    grades = sweep.distinct_scores(BINS)
    low, high = _bulk(sweep)
    edges: Floats
    if grades is not None and 1 < high - low <= BINS and (grades % 1 == 0).all():
        edges = np.arange(low - 0.5, high + 1)
    else:
        # Rounded, so that a score of 0.3 is not under an edge of 0.30000000000000004.
        low, high = _outwards(low, high)
        edges = np.array([float(f"{edge:.15g}") for edge in np.linspace(low, high, BINS + 1)])
    negatives, positives = (
        -np.diff(side.at_least(edges[1:-1]), prepend=side.cases, append=0)
        for side in (sweep.negatives, sweep.positives)
    )
    return Histogram(edges, negatives, positives)


def curve_points(sweep: Sweep, most: int = 400) -> CurvePoints:
    """The curves, thinned to about `most` points for drawing."""
    distinct = sweep.distinct_scores(most)
    thresholds = np.append(_landmarks(sweep, most) if distinct is None else distinct, np.inf)
    tp, fp = sweep.positives.at_least(thresholds), sweep.negatives.at_least(thresholds)
    precision = np.append(tp[:-1] / (tp + fp)[:-1], np.nan)
    return CurvePoints(fp / fp[0], tp / tp[0], precision)


def exact_curve(sweep: Sweep) -> dict[str, Amounts]:
    """The counts and rates at every distinct score, ascending. A rate of no cases is NaN."""
    threshold = np.union1d(sweep.negatives.values, sweep.positives.values)
    sides = sweep.positives, sweep.negatives
    tp, fp = parallel_map(lambda side: side.at_least(threshold), sides, len(threshold))
    positives, negatives = sweep.positives.cases, sweep.negatives.cases
    with np.errstate(invalid="ignore"):
        return {
            "threshold": threshold,
            "tp": tp,
            "fp": fp,
            "fn": positives - tp,
            "tn": negatives - fp,
            "recall": tp / positives,
            "precision": tp / (tp + fp),
            "false_positive_rate": fp / negatives,
            "f1": 2 * tp / (tp + fp + positives),
        }


def gain(sweep: Sweep, shares: ArrayLike) -> Floats:
    """The share of positives among the top shares of cases. Ties are checked in random order."""
    checked = np.asarray(shares) * sweep.cases
    last = sweep.scores_at(sweep.cases - checked.clip(sweep.sampling.step, sweep.cases))
    above = np.nextafter(last.astype(sweep.dtype), sweep.dtype.type(np.inf))
    flagged, caught = sweep.flagged(above), sweep.positives.at_least(above)
    part = (checked - flagged) / (sweep.flagged(last) - flagged)
    return np.asarray(
        (caught + part * (sweep.positives.at_least(last) - caught)) / sweep.positives.cases
    )


def lift(sweep: Sweep, shares: ArrayLike) -> Floats:
    """How many times as many are caught as by checking at random."""
    return np.asarray(gain(sweep, shares) / np.asarray(shares))


def net_benefit(sweep: Sweep, thresholds: Floats) -> tuple[Floats, Floats]:
    """The net benefit of the model, and of flagging everything (doi:10.1177/0272989X06295361)."""
    odds = thresholds / (1 - thresholds)
    model = sweep.positives.at_least(thresholds) - odds * sweep.negatives.at_least(thresholds)
    everything = sweep.positives.cases - odds * sweep.negatives.cases
    return model / sweep.cases, everything / sweep.cases


def _outwards(low: float, high: float) -> tuple[float, float]:
    """The range, widened to round ends that are no case's own score."""
    step = 10.0 ** math.floor(math.log10(high / 40 - low / 40 or 1))
    return math.floor(low / step) * step, math.ceil(high / step) * step


def _bulk(sweep: Sweep) -> tuple[float, float]:
    """The range worth drawing: all the scores, unless a few outliers would squeeze the rest."""
    low, high = sweep.lowest, sweep.highest
    if low >= 0 and 0.5 <= high <= 1:
        return 0.0, 1.0
    if low == high:
        return flagging_all(sweep), flagging_none(sweep)
    tails = [
        s.at_ranks(np.array([s.cases, (s.cases - sweep.sampling.step) * 99]) / 100)
        for s in sweep.sides
    ]
    inner_low, inner_high = float(np.min(tails)), float(np.max(tails))
    return (inner_low, inner_high) if 0 < inner_high - inner_low < (high - low) / 3 else (low, high)


def _landmarks(sweep: Sweep, most: int) -> Floats:
    """Scores spread evenly through each class and along the scale, and thickly at the top."""
    marks = [np.linspace(*_bulk(sweep), most // 4), np.array([sweep.lowest, sweep.highest])]
    for side in sweep.sides:
        step = sweep.sampling.step
        even = np.linspace(0, side.cases - step, most * 5 // 16)
        one = side.all_squares / side.cases  # the weight of a typical case
        top = side.cases - np.geomspace(one, side.cases, most // 16)
        marks.append(side.at_ranks((np.concatenate([even, top]) / step).round() * step))
    return np.unique(np.concatenate(marks).clip(sweep.lowest, sweep.highest).astype(sweep.dtype))


def _positions(sweep: Sweep, threshold: Floats, tp: Amounts, fp: Amounts) -> Ints:
    """Each stop's place on the slider, which gives the most room to where the counts change."""
    index = np.arange(len(threshold))
    if len(threshold) <= EVENLY_SPACED_UP_TO:
        return index
    low, high = _bulk(sweep)
    along_scale = ((threshold - low) / (high - low)).clip(0, 1)
    missed = 1 - tp / (sweep.positives.cases or 1)
    cleared = 1 - fp / (sweep.negatives.cases or 1)
    travel = 0.5 * missed + 0.15 * cleared + 0.35 * along_scale
    return np.asarray(index + np.round((travel - travel[0]) * 8 * len(threshold)), dtype=np.int64)
