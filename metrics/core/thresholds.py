"""Thresholds that are short to write and exact: defaults, and matched operating points."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal
from typing import Literal

import numpy as np

from .arrays import Amounts
from .predictions import Model, Predictions
from .sweep import Counts, Steps, Sweep

FLOAT64 = np.dtype(np.float64)

Terms = Literal["workload", "recall"]

STEPS = 220


def shortest_between(low: float, high: float, dtype: np.dtype[np.floating] = FLOAT64) -> float:
    """The number with the fewest digits that flags `high` and not `low`.

    It does so whether the comparison is made in `dtype` or in float64.

    >>> shortest_between(0.2871, 0.3149), shortest_between(2, 3), shortest_between(-0.3, 0.2)
    (0.3, 3.0, 0.0)
    """
    if low < 0 <= high:
        return 0.0
    digits = Decimal(repr(float(high)))
    for exponent in range(digits.adjusted(), digits.adjusted() - 17, -1):
        candidate = float(digits.quantize(Decimal(1).scaleb(exponent), ROUND_FLOOR))
        if candidate > low and dtype.type(candidate) > low:
            return candidate
    return float(high)


def between_bins(sweep: Sweep, threshold: float) -> float:
    """The threshold, raised past any bin that it would split, so that its counts are exact."""
    if sweep.bins is None or (at := sweep.bins.split_by(threshold)) is None:
        return threshold
    low, high = sweep.bins.low, float(sweep.bins.high[at])
    ceiling = float(low[at + 1]) if at + 1 < len(low) else high + _margin(sweep)
    return shortest_between(high, ceiling, sweep.dtype)


def flagging_from(sweep: Sweep, score: float) -> float:
    """A short threshold that flags this score and all above it. Infinity flags nothing."""
    if score > sweep.highest:
        return flagging_none(sweep)
    if (below := sweep.score_below(score)) is None:
        return between_bins(sweep, flagging_all(sweep))
    return between_bins(sweep, shortest_between(below, score, sweep.dtype))


def flagging_all(sweep: Sweep) -> float:
    """A short threshold that flags every case."""
    if sweep.lowest >= 0 and sweep.highest <= 1:
        return 0.0
    return shortest_between(sweep.lowest - _margin(sweep), sweep.lowest, sweep.dtype)


def flagging_none(sweep: Sweep) -> float:
    """A short threshold that flags no case."""
    ceiling = sweep.highest + _margin(sweep)
    if sweep.highest < 1 < ceiling:
        return between_bins(sweep, 1.0)
    is_grade = sweep.highest.is_integer() and sweep.highest > 1
    ceiling = max(ceiling, sweep.highest + 1) if is_grade else ceiling
    return between_bins(sweep, shortest_between(sweep.highest, ceiling, sweep.dtype))


def best_f1(sweep: Sweep) -> float | None:
    """The threshold with the highest F1; among equals, the one that flags the fewest."""

    def best(steps: Steps) -> tuple[float, float]:
        f1 = 2 * steps.tp / (steps.tp + steps.fp + sweep.positives.cases)
        at = len(f1) - 1 - int(np.argmax(f1[::-1]))
        return float(f1[at]), float(steps.score[at])

    return flagging_from(sweep, max(sweep.map_steps(best))[1]) if sweep.positives.cases else None


def default_threshold(predictions: Predictions, model: Model) -> float | None:
    """The usual threshold for the kind of score, unless the predicted labels imply another."""
    if model.scores is None or not predictions.is_binary:
        return None
    sweep = predictions.sweep(model)
    natural = _natural(sweep, model)
    usual = between_bins(sweep, _median(sweep)) if natural is None else natural
    implied = implied_range(predictions, model)
    if implied is None:
        return usual
    low, high = implied
    if low < float(sweep.dtype.type(usual)) <= high:
        return usual
    # Labels made with `> 0.5` need a threshold just over 0.5, not the far side of a gap.
    if low == usual:
        just_over = shortest_between(low, min(high, low + _margin(sweep) / 10), sweep.dtype)
        return between_bins(sweep, just_over)
    return flagging_from(sweep, high)


def implied_range(predictions: Predictions, model: Model) -> tuple[float, float] | None:
    """The range (low, high] of thresholds that reproduce the predicted labels, if any do."""
    scores, labels = model.scores, model.predicted
    if scores is None or labels is None:
        return None

    def compute() -> tuple[float, float] | None:
        low = float(scores.max(where=labels == 0, initial=-math.inf))
        high = float(scores.min(where=labels == 1, initial=math.inf))
        return (low, high) if low < high else None

    return predictions.remember("implied range", model, compute)


def is_default_arbitrary(predictions: Predictions, model: Model) -> bool:
    """Whether neither the scale nor the labels give a threshold, so that the median stands in."""
    if model.scores is None or not predictions.is_binary:
        return False
    natural = _natural(predictions.sweep(model), model)
    return natural is None and implied_range(predictions, model) is None


@dataclass(frozen=True, eq=False)
class Matched:
    """One model's threshold and counts at each matched operating point."""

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
    """The thresholds that flag at most, or catch at least, so many. Ties can prevent equality."""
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
    """The mean number flagged, or caught; if that is none, the number of positives."""
    done = sum(each.tp + (each.fp if terms == "workload" else 0) for each in counts)
    average = done / len(counts) if isinstance(done, float) else done // len(counts)
    return average or counts[0].tp + counts[0].fn


def _natural(sweep: Sweep, model: Model) -> float | None:
    """The score that stands for even odds, where the scale has one."""
    if model.kind == "probability":
        return 0.5
    if model.even_odds is not None:
        return model.even_odds
    return 0.0 if sweep.lowest < 0 < sweep.highest else None


def _median(sweep: Sweep) -> float:
    lower, upper = sweep.scores_at(
        np.array([sweep.cases - sweep.sampling.step, sweep.cases]) / 2
    ).tolist()
    as_written = [Decimal(str(sweep.dtype.type(score))) for score in (lower, upper)]
    median = float(sum(as_written) / 2)
    return median if sweep.dtype.type(median) > lower or lower == upper else float(upper)


def _margin(sweep: Sweep) -> float:
    """A small step beyond the scores, which their precision can still resolve."""
    size = max(abs(sweep.lowest), abs(sweep.highest)) or 1.0
    resolvable = 8 * size * float(np.finfo(sweep.dtype).eps)
    return max((sweep.highest / 100 - sweep.lowest / 100) or size / 100, resolvable)
