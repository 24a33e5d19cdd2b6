"""Two thresholds and three outcomes (cleared, reviewed, flagged), and the narrowest such band."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import threshold_search
from .arrays import Amounts, Ints
from .choice import Choice, check_choosable, meets, outcome, promise
from .confusion import NO_POSITIVES, Margins, confusion_metrics
from .effective_size import EffectiveSizes, effective_sizes_of_labels
from .evaluation import plain
from .intervals import Estimate, proportion, undefined
from .objective import Limits, Objective
from .predictions import Model, Predictions, predicted
from .safe_thresholds import RISK
from .sweep import Sweep
from .threshold_grid import GridCounts, ThresholdGrid
from .thresholds import flagging_from

BANDS = ("cleared", "reviewed", "flagged")

_SPREAD = 2_000  # of the negatives' scores, for the folds to choose among


@dataclass(frozen=True, eq=False)
class ReviewBand:
    """What two thresholds do: the cases that are cleared, reviewed and flagged."""

    clear_below: float
    flag_from: float
    counts: Amounts  # of the negatives and then the positives, by band
    share_reviewed: Estimate
    recall_with_review: Estimate  # the share of positives that is not cleared
    likelihood_ratios: dict[str, Estimate]  # by band

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(vars(self)))


def bands(model: Model, clear_below: float, flag_from: float) -> Ints:
    """Each row's index into `BANDS`."""
    return predicted(model, clear_below) + predicted(model, flag_from)


def triage(
    predictions: Predictions, model: Model, clear_below: float, flag_from: float
) -> ReviewBand:
    """Count the cases in each band, with the share reviewed and each band's likelihood ratio."""
    sweep, sampling = predictions.sweep(model), predictions.sampling
    low, high = sweep.counts(clear_below), sweep.counts(flag_from)
    counts = np.array([[low.tn, low.fp - high.fp, high.fp], [low.fn, low.tp - high.tp, high.tp]])
    of_row = None if sampling.is_plain else bands(model, clear_below, flag_from)

    def against_the_rest(band: int) -> Margins:
        size_ratio = EffectiveSizes()
        if of_row is not None:
            size_ratio = effective_sizes_of_labels(
                predictions.truth, (of_row == band).view(np.int8), sampling, 2
            )
        return Margins.of(
            np.stack([counts.sum(1) - counts[:, band], counts[:, band]], 1), size_ratio
        )

    cleared, reviewed, _ = margins = [against_the_rest(band) for band in range(len(BANDS))]
    positives = cleared.actual[1]
    return ReviewBand(
        clear_below,
        flag_from,
        counts,
        proportion(
            reviewed.predicted[1], predictions.total, size_ratio=reviewed.size_ratio.of("flagged")
        ),
        proportion(low.tp, positives, NO_POSITIVES, cleared.size_ratio.of("recall")),
        {name: _likelihood_ratio(each) for name, each in zip(BANDS, margins, strict=True)},
    )


def choose_band(predictions: Predictions, model: Model, objective: Objective) -> Choice:
    """Find the two thresholds that meet the limits and send the fewest cases to review."""
    check_choosable(predictions, model)
    sweep, cases, limits = predictions.sweep(model), predictions.total, objective.limits
    below, above = (Objective("recall", each) for each in limits.of_band)
    single = Objective("f1", limits)  # settles it where several thresholds meet every limit
    negatives = sweep.negatives
    spread = negatives.at_ranks(np.linspace(0, negatives.cases - sweep.sampling.step, _SPREAD))
    tried = [threshold_search.candidate_scores(sweep, each) for each in (below, above, single)]
    grid = ThresholdGrid.at(
        predictions, model, objective.costs, np.unique(np.concatenate([spread, *tried]))[::-1]
    )
    whole = grid.tally()
    threshold_search.check_possible(above.limits, whole, cases)

    def candidates(tally: GridCounts) -> tuple[int, int]:
        """The last candidate that flags, and the last that sends to review."""
        flagged, reviewed = (
            np.flatnonzero(threshold_search.is_allowed(each.limits, tally, cases))
            for each in (above, below)
        )
        upper, lower = flagged.max(initial=0), reviewed.min(initial=len(tally.tp) - 1)
        if upper < lower:
            return int(upper), int(lower)
        best = threshold_search.best_candidate(single, tally, cases)
        return best, best

    high, low = (float(grid.scores[at]) for at in candidates(whole))
    if high > low:
        high = _lowest_allowed(sweep, above.limits, low, high)
    upper, lower = (
        outcome(predictions, model, objective.costs, flagging_from(sweep, s)) for s in (high, low)
    )
    flags = threshold_search.held_out(grid, whole, lambda tally: candidates(tally)[0])
    kept = threshold_search.held_out(grid, whole, lambda tally: candidates(tally)[1])
    flagged = (flags.tp + flags.fp).item()
    risk = RISK / 2 if all(each.on_rates.given() for each in limits.of_band) else RISK
    return Choice(
        objective,
        upper,
        value=(lower.flagged - upper.flagged) / cases,
        held_out=((kept.tp + kept.fp).item() - flagged) / (kept.positives + kept.negatives),
        held_out_recall=kept.tp.item() / kept.positives,
        held_out_precision=flags.tp.item() / flagged if flagged else None,
        about_as_good=(upper.threshold, upper.threshold),
        lower=lower,
        promise=promise(predictions, model, above, high, risk),
        lower_promise=promise(predictions, model, below, low, risk),
    )


def _lowest_allowed(sweep: Sweep, limits: Limits, low: float, high: float) -> float:
    """Lower `high` through the negatives' scores, which the grid lacks, while the limits hold."""
    scores, positives = sweep.negatives.values, sweep.positives
    next_positive = positives.values[: positives.index_of([high])[0]].max(initial=-math.inf)
    start = np.searchsorted(scores, max(low, next_positive), "right")
    between = scores[start : sweep.negatives.index_of([high])[0]]
    at = bisect_left(between, True, key=lambda score: meets(limits, sweep.counts(score)))
    return float(between[at]) if at < len(between) else high


def _likelihood_ratio(band: Margins) -> Estimate:
    if all(band.actual) and band.predicted[1] == band.hits[1]:
        return undefined(f"no {'negative case' if band.hits[1] else 'case'} is in this band")
    return confusion_metrics(band)["lr_positive"]
