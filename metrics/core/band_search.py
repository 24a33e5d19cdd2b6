"""The narrowest review band: clear all that a recall floor allows, flag all that the rest do."""

import math
from bisect import bisect_left

import numpy as np

from . import search
from .choice import Choice, check_choosable, outcome, promise
from .guarantees import RISK
from .ladder import Ladder, Tally
from .predictions import Model, Predictions
from .rules import Limits, Rule
from .sweep import Sweep
from .thresholds import flagging_from

_SPREAD = 2_000  # of the negatives' scores, for the folds to choose among


def choose_band(predictions: Predictions, model: Model, rule: Rule) -> Choice:
    check_choosable(predictions, model)
    sweep, cases, limits = predictions.sweep(model), predictions.total, rule.limits
    below, above = (Rule("recall", each) for each in limits.of_band)
    single = Rule("f1", limits)  # settles it where several thresholds meet every limit
    negatives = sweep.negatives
    spread = negatives.at_ranks(np.linspace(0, negatives.cases - sweep.sampling.step, _SPREAD))
    tried = [search.rungs_to_try(sweep, each) for each in (below, above, single)]
    ladder = Ladder.at(
        predictions, model, rule.costs, np.unique(np.concatenate([spread, *tried]))[::-1]
    )
    whole = ladder.tally()
    search.check_possible(above.limits, whole, cases)

    def rungs(tally: Tally) -> tuple[int, int]:
        """Where flagging ends, and where review does."""
        flagged, reviewed = (
            np.flatnonzero(search.is_allowed(each.limits, tally, cases)) for each in (above, below)
        )
        upper, lower = flagged.max(initial=0), reviewed.min(initial=len(tally.tp) - 1)
        return (
            (int(upper), int(lower))
            if upper < lower
            else (search.best_rung(single, tally, cases),) * 2
        )

    high, low = (float(ladder.scores[at]) for at in rungs(whole))
    if high > low:
        high = _lowest_allowed(sweep, above.limits, low, high)
    upper, lower = (
        outcome(predictions, model, rule.costs, flagging_from(sweep, s)) for s in (high, low)
    )
    flags = search.held_out(ladder, whole, lambda tally: rungs(tally)[0])
    kept = search.held_out(ladder, whole, lambda tally: rungs(tally)[1])
    flagged = (flags.tp + flags.fp).item()
    risk = RISK / 2 if all(each.on_rates.given() for each in limits.of_band) else RISK
    return Choice(
        rule,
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
    """The ladder lacks most negatives' scores. Past the last positive, each adds a false alarm."""
    scores, positives = sweep.negatives.values, sweep.positives
    next_positive = positives.values[: positives.index_of([high])[0]].max(initial=-math.inf)
    between = scores[
        np.searchsorted(scores, max(low, next_positive), "right") : sweep.negatives.index_of(
            [high]
        )[0]
    ]

    def is_allowed(score: float) -> bool:
        return bool(search.is_allowed(limits, Tally.of(sweep.counts(score)), sweep.cases)[0])

    at = bisect_left(between, True, key=is_allowed)
    return float(between[at]) if at < len(between) else high
