"""Choosing a threshold for an objective, with a cross-validated estimate of how it will hold up."""

import math
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from . import threshold_search
from .arrays import Floats, Mask, sum_chunks, total
from .curves import model_stops
from .messages import InputError
from .objective import Costs, Limits, Objective
from .option_names import option
from .predictions import Model, Predictions
from .safe_thresholds import RISK, Shortage, safe_threshold, shortage
from .sampling import take
from .significance import Verdict
from .sweep import Counts, at_rank
from .threshold_grid import GridCounts, ThresholdGrid
from .thresholds import flagging_from

NEEDS_TWO_CLASSES = (
    f"A threshold separates two classes. Pick one against the rest with {option('positive')}."
)


@dataclass(frozen=True)
class Outcome:
    """What one threshold does."""

    threshold: float
    counts: Counts
    money: list[float] | None  # in each cell: TN, FP, FN, TP

    @property
    def flagged(self) -> float:
        return self.counts.tp + self.counts.fp

    @property
    def cost(self) -> float | None:
        return None if self.money is None else math.fsum(self.money)

    def to_dict(self) -> dict[str, Any]:
        tn, fp, fn, tp = self.counts
        data = {
            "threshold": self.threshold,
            "flagged": self.flagged,
            "confusion": [[tn, fp], [fn, tp]],
        }
        if self.money is None:
            return data
        return data | {"cost": self.cost, "costs": [self.money[:2], self.money[2:]]}


@dataclass(frozen=True)
class Promise:
    """Whether a threshold can be shown to hold some limits on new data, with 95% confidence."""

    limits: Limits
    safe: Outcome | None  # the nearest to the chosen one that does
    shortage: Shortage | None = None  # why there is none, where a class is too small
    refuted: Outcome | None = None  # one that was safe where it was chosen, and failed elsewhere


@dataclass(frozen=True, eq=False)
class Choice:
    """A chosen threshold: the goal's value there, its held-out estimates, and a safe one."""

    objective: Objective
    chosen: Outcome
    value: float | None
    held_out: float | None
    held_out_recall: float | None
    held_out_precision: float | None
    about_as_good: tuple[float, float]
    promise: Promise | None = None  # for any limits on rates; with a band, those on what is flagged
    cost_of_nothing: float | None = None
    cost_by_expected_loss: float | None = None  # of flagging as many, ranked by score x value
    held_out_cost: float | None = None
    may_flag: bool = True  # whether any threshold within the limits flags a case
    # For a review band, where it begins. The value is then the share reviewed, and recall counts
    # all that is not cleared.
    lower: Outcome | None = None
    lower_promise: Promise | None = None
    # Where it was made on other rows, the choice as it stood there. All outcomes here, and
    # `held_out`, are then of the rows reported on; `value` and `about_as_good` are of those others.
    tuning: "Choice | None" = None

    def value_at(self, other: Outcome) -> float | None:
        """The goal's value at another threshold."""
        if self.objective.goal == "cost":
            return other.cost
        return _unless_nan(_goal(self.objective, GridCounts.of(other.counts), 0)[0])

    def allows(self, counts: Counts) -> bool:
        return meets(self.objective.limits, counts)

    @property
    def safe(self) -> Outcome | None:
        return self.promise.safe if self.promise else None

    @property
    def safe_lower(self) -> Outcome | None:
        return self.lower_promise.safe if self.lower_promise else None

    @property
    def thresholds(self) -> tuple[float, float]:
        """Where review begins, and where flagging does. Without a band they are the same."""
        return (self.lower or self.chosen).threshold, self.chosen.threshold

    @property
    def safe_thresholds(self) -> tuple[float, float]:
        """`thresholds`, with a safe threshold in place of each that has one."""
        upper = self.safe or self.chosen
        return (self.safe_lower or self.lower or upper).threshold, upper.threshold

    @property
    def verdict(self) -> Verdict:
        """The verdict on the limits: bad if the rows reported on break them, fine if proven."""
        below, above = self.objective.limits.of_band
        lower = self.lower or self.chosen
        if not (meets(above, self.chosen.counts) and meets(below, lower.counts)):
            return "bad"
        has_all = all(each.safe for each in (self.promise, self.lower_promise) if each)
        return "fine" if has_all and self.safe_thresholds == self.thresholds else "cannot-tell"

    def to_dict(self) -> dict[str, Any]:
        optional = {
            "clear_below": self.lower and self.lower.threshold,
            "safe_clear_below": self.safe_lower and self.safe_lower.threshold,
            "held_out_cost": self.held_out_cost,
            "beta": self.objective.beta if self.objective.goal == "f1" else None,
            "cost_of_nothing": self.cost_of_nothing,
            "cost_by_expected_loss": self.cost_by_expected_loss,
            "tuned": self.tuning and self.tuning.chosen.to_dict(),
        }
        return {
            "goal": self.objective.goal,
            "limits": self.objective.limits.given(),
            "value": self.value,
            "held_out": self.held_out,
            "held_out_recall": self.held_out_recall,
            "held_out_precision": self.held_out_precision,
            **self.chosen.to_dict(),
            "about_as_good": list(self.about_as_good),
            "safe": self.safe and self.safe.to_dict(),
        } | {key: value for key, value in optional.items() if value is not None}


@dataclass(frozen=True, eq=False)
class GoalCurve:
    """The goal's value at ascending thresholds, and which of them are within the limits."""

    threshold: Floats
    value: Floats  # NaN where undefined
    is_allowed: Mask


def choose(predictions: Predictions, model: Model, objective: Objective) -> Choice:
    """Find the threshold that maximises the objective within its limits."""
    check_choosable(predictions, model)
    sweep, cases = predictions.sweep(model), predictions.total
    grid = ThresholdGrid.at(
        predictions, model, objective.costs, threshold_search.candidate_scores(sweep, objective)
    )
    whole = grid.tally()
    threshold_search.check_possible(objective.limits, whole, cases)
    best = threshold_search.best_candidate(objective, whole, cases)

    def threshold_at(candidate: int) -> float:
        return flagging_from(sweep, float(grid.scores[candidate]))

    chosen = outcome(predictions, model, objective.costs, threshold_at(best))
    nothing = outcome(predictions, model, objective.costs, threshold_at(0)).cost
    value = (
        chosen.cost if objective.goal == "cost" else _unless_nan(_goal(objective, whole, 0)[best])
    )
    held_out = threshold_search.held_out(
        grid, whole, lambda tally: threshold_search.best_candidate(objective, tally, cases)
    )
    is_allowed = threshold_search.is_allowed(objective.limits, whole, cases)
    return Choice(
        objective,
        chosen,
        value,
        _unless_nan(_goal(objective, held_out, nothing)[0]),
        _unless_nan(_goal(Objective("recall"), held_out, 0)[0]),
        _unless_nan(_goal(Objective("precision"), held_out, 0)[0]),
        threshold_search.close_thresholds(objective, sweep, grid, whole, best),
        promise(predictions, model, objective, float(grid.scores[best])),
        nothing,
        _cost_by_expected_loss(predictions, model, objective.costs, chosen.flagged, nothing or 0),
        None if nothing is None else nothing + held_out.extra_cost.item(),
        bool(is_allowed[whole.tp + whole.fp > 0].any()),
    )


def promise(
    predictions: Predictions,
    model: Model,
    objective: Objective,
    chosen_score: float,
    risk: float = RISK,
) -> Promise | None:
    """The safe threshold nearest to the chosen score. None where no limit is on a rate."""
    sweep, limits = predictions.sweep(model), objective.limits.on_rates
    if not limits.given():
        return None
    if (safe := safe_threshold(sweep, limits, chosen_score, risk)) is None:
        return Promise(limits, None, shortage(sweep, limits, risk))
    return Promise(limits, outcome(predictions, model, objective.costs, safe))


def confirmed(
    tuning: Choice, predictions: Predictions, model: Model, objective: Objective
) -> Choice:
    """A choice made on other rows, tried on these. `objective` has these rows' costs."""

    def tried(threshold: float) -> Outcome:
        return outcome(predictions, model, objective.costs, threshold)

    def upheld(made: Promise | None) -> Promise | None:
        if made is None or made.safe is None:
            return made
        safe = tried(made.safe.threshold)
        if meets(made.limits, safe.counts):
            return replace(made, safe=safe)
        return replace(made, safe=None, refuted=safe)

    chosen, nothing = tried(tuning.chosen.threshold), tried(math.inf).cost
    lower = tuning.lower and tried(tuning.lower.threshold)
    tally, kept = GridCounts.of(chosen.counts), GridCounts.of((lower or chosen).counts)
    choice = replace(
        tuning,
        objective=objective,
        chosen=chosen,
        held_out_recall=_unless_nan(_goal(Objective("recall"), kept, 0)[0])
        if tally.positives
        else None,
        held_out_precision=_unless_nan(_goal(Objective("precision"), tally, 0)[0]),
        held_out_cost=chosen.cost,
        promise=upheld(tuning.promise),
        lower_promise=upheld(tuning.lower_promise),
        cost_of_nothing=nothing,
        cost_by_expected_loss=_cost_by_expected_loss(
            predictions, model, objective.costs, chosen.flagged, nothing or 0
        ),
        lower=lower,
        tuning=tuning,
    )
    if lower:
        return replace(choice, held_out=(lower.flagged - chosen.flagged) / predictions.total)
    return replace(choice, held_out=choice.value_at(chosen))


def outcome(predictions: Predictions, model: Model, costs: Costs, threshold: float) -> Outcome:
    """The counts and costs at one threshold."""
    money = costs.by_outcome(predictions, model, threshold) if costs.are_given else None
    return Outcome(threshold, predictions.sweep(model).counts(threshold), money)


def goal_curve(predictions: Predictions, model: Model, choice: Choice) -> GoalCurve:
    """The goal at the slider's stops and at the chosen threshold."""
    sweep, objective = predictions.sweep(model), choice.objective
    thresholds = np.union1d(model_stops(predictions, model).threshold, choice.chosen.threshold)
    grid = ThresholdGrid.at(
        predictions, model, objective.costs, thresholds[::-1].astype(sweep.dtype)
    )
    tally = grid.tally()
    values = _goal(objective, tally, choice.cost_of_nothing)
    return GoalCurve(
        thresholds,
        values[::-1],
        threshold_search.is_allowed(objective.limits, tally, predictions.total)[::-1],
    )


def check_choosable(predictions: Predictions, model: Model) -> None:
    """Raise an `InputError` unless the model has scores and both of two classes occur."""
    if not predictions.is_binary:
        raise InputError(NEEDS_TWO_CLASSES)
    if model.scores is None:
        raise InputError(
            "A threshold needs scores, and there are only predicted labels. Add a score column."
        )
    if min(predictions.class_sizes) == 0:
        raise InputError("Choosing a threshold needs cases of both classes, and there is only one.")


def meets(limits: Limits, counts: Counts) -> bool:
    """Whether these counts are within every limit."""
    return bool(threshold_search.is_allowed(limits, GridCounts.of(counts), sum(counts))[0])


def _goal(objective: Objective, tally: GridCounts, cost_of_nothing: float | None) -> Floats:
    """The goal at each candidate as it is shown: a total cost, and NaN where undefined."""
    if objective.goal == "cost":
        return tally.extra_cost + (cost_of_nothing or 0)
    values = threshold_search.goal_values(objective, tally)
    return np.where(values < 0, np.nan, values) if objective.goal == "precision" else values


def _unless_nan(value: float) -> float | None:
    return None if math.isnan(value) else float(value)


def _cost_by_expected_loss(
    predictions: Predictions, model: Model, costs: Costs, flagged: float, cost_of_nothing: float
) -> float | None:
    """The cost of flagging as many cases by score times loss. Ties share the last places."""
    if model.kind != "probability" or model.scores is None or not flagged:
        return None
    if model.bins is not None:  # a bin does not tell which of its cases has which loss
        return None
    # A loss that only the positives have is not known when the cases are ranked.
    is_positive, mass = predictions.is_positive, predictions.sampling.mass
    if not isinstance(costs.fn, np.ndarray) or not ((costs.fn != 0) & ~is_positive).any():
        return None
    expected = model.scores * costs.fn
    cutoff = at_rank(expected, predictions.sampling, predictions.total - flagged)

    def sums(part: slice) -> list[list[float]]:
        extra, of_part = costs.of_flagging(is_positive, part), take(mass, part)
        sides = expected[part] > cutoff, expected[part] == cutoff
        return [[total(rows, of_part), total(extra * rows, of_part)] for rows in sides]

    (above, cost_above), (tied, cost_tied) = sum_chunks(sums, len(expected)).tolist()
    return float(cost_of_nothing + cost_above + cost_tied * (flagged - above) / tied)
