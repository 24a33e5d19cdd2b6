"""What a threshold should achieve: a goal, limits, and the cost of each outcome."""

import math
from dataclasses import dataclass, field, replace
from typing import Literal, get_args

import numpy as np

from .arrays import Floats, Ints, Mask, total
from .messages import InputError, listed
from .option_names import option
from .predictions import Model, Predictions, predicted
from .sampling import take

Goal = Literal["f1", "youden", "accuracy", "recall", "precision", "cost", "triage"]
Cost = float | Floats  # the same for every case, or one value for each row
MAX_COST = 1e15
OUTCOMES = {"fp": "a false alarm", "fn": "a miss", "tp": "a catch", "tn": "a case rightly cleared"}


@dataclass(frozen=True, eq=False)
class Costs:
    """The cost of each outcome, as a number or a column. Negative costs are gains."""

    tn: Cost = 0.0
    fp: Cost = 0.0
    fn: Cost = 0.0
    tp: Cost = 0.0

    def __post_init__(self) -> None:
        for name, cost in vars(self).items():
            if not -MAX_COST <= np.min(cost) <= np.max(cost) <= MAX_COST:
                raise InputError(
                    f"The cost of {OUTCOMES[name]} must be a finite number, up to {MAX_COST:g} "
                    f"either way. Use a larger unit ({option(f'cost_{name}')})."
                )

    @property
    def are_given(self) -> bool:
        return any(np.any(cost) for cost in vars(self).values())

    @property
    def has_column(self) -> bool:
        return any(isinstance(cost, np.ndarray) for cost in vars(self).values())

    def of_flagging(self, is_positive: Mask, rows: slice = slice(None)) -> Floats:
        """What flagging each row costs, compared with leaving it alone."""
        tn, fp, fn, tp = (
            cost[rows] if isinstance(cost, np.ndarray) else cost
            for cost in (self.tn, self.fp, self.fn, self.tp)
        )
        return np.where(is_positive[rows], tp - fn, fp - tn)

    def by_outcome(self, predictions: Predictions, model: Model, threshold: float) -> list[float]:
        """The total in each cell of the matrix: TN, FP, FN, TP."""
        costs = (self.tn, self.fp, self.fn, self.tp)
        counts = predictions.sweep(model).counts(threshold)
        if not self.has_column:
            return [float(cost * cases) for cost, cases in zip(costs, counts, strict=True)]
        cells = predictions.truth * 2 + predicted(model, threshold)

        def in_cell(cell: int, cost: Cost) -> float:
            if not isinstance(cost, np.ndarray):
                return float(cost * counts[cell])
            rows = np.flatnonzero(cells == cell)
            return total(cost[rows], take(predictions.sampling.mass, rows))

        return [in_cell(cell, cost) for cell, cost in enumerate(costs)]


def regrets(cost_of_flagging: Floats, is_flagged: Ints) -> Floats:
    """What each row costs beyond the cheaper of its two answers: the cost of the mistakes."""
    return np.asarray(np.maximum(np.where(is_flagged, cost_of_flagging, -cost_of_flagging), 0))


@dataclass(frozen=True)
class Limits:
    """The constraints on a threshold. None is no limit."""

    min_recall: float | None = None
    min_precision: float | None = None
    max_fpr: float | None = None
    max_flagged: float | None = None  # a number of cases or, under 1, a share of them

    def __post_init__(self) -> None:
        for name, value in self.given().items():
            if not 0 <= value < math.inf:
                raise InputError(f"{option(name)} must be a number, 0 or more.")
            if value > 1 and name != "max_flagged":
                raise InputError(f"{option(name)} is a share from 0 to 1: for 80%, write 0.8.")

    def given(self) -> dict[str, float]:
        """The limits that are set, by name."""
        return {name: value for name, value in vars(self).items() if value is not None}

    @property
    def on_rates(self) -> "Limits":
        """The limits that a safe threshold can promise, less those that any threshold meets."""
        fpr = None if self.max_fpr == 1 else self.max_fpr
        return Limits(self.min_recall or None, self.min_precision or None, fpr)

    @property
    def of_band(self) -> tuple["Limits", "Limits"]:
        """The limits for the lower threshold of a review band, and those for the upper."""
        return Limits(self.min_recall), replace(self, min_recall=None)

    def within_share(self, share: float | None, cases: float) -> "Limits":
        """These limits, with the tighter of `max_flagged` and this share of the cases."""
        if share is None or share >= 1 or share > (self.share_flagged(cases) or math.inf):
            return self
        most = share if isinstance(cases, float) else int(round(share * cases, 6))
        return self if self.max_flagged == 0 else replace(self, max_flagged=most)

    def share_flagged(self, cases: float) -> float | None:
        """`max_flagged` as a share of so many cases."""
        limit = self.max_flagged
        if limit is None or limit < 1:
            return limit
        return (limit if isinstance(cases, float) else math.floor(limit)) / cases


@dataclass(frozen=True, eq=False)
class Objective:
    """What a threshold should maximise, within which limits and at what costs."""

    goal: Goal = "f1"
    limits: Limits = field(default_factory=Limits)
    costs: Costs = field(default_factory=Costs)
    beta: float = 1.0  # for "f1": how many times as much recall matters as precision

    def __post_init__(self) -> None:
        if self.goal not in get_args(Goal):
            raise InputError(f"The goal must be {listed(get_args(Goal), 'or')}.")
        if not 0 < self.beta < math.inf:
            raise InputError(f"{option('beta')} must be a number above 0.")
        if self.goal == "cost" and not self.costs.are_given:
            raise InputError(
                "The least cost needs a cost other than 0 "
                f"({option('cost_fn')}, {option('cost_fp')})."
            )
        has_both = self.limits.min_recall is not None and len(self.limits.given()) > 1
        if self.goal == "triage" and not has_both:
            raise InputError(
                f"A review band needs a recall floor for what is cleared ({option('min_recall')}), "
                "and a precision floor or a false-positive ceiling for what is flagged "
                f"({option('min_precision')}, {option('max_fpr')})."
            )
        if self.goal == "triage" and self.costs.are_given:
            raise InputError("A review band is chosen by its limits alone. Leave out the costs.")


def implied_goal(limits: Limits, costs: Costs) -> Goal:
    """What someone who gives no goal wants: the most of whatever their limits leave open."""
    if costs.are_given:
        return "cost"
    if limits.min_recall is not None:
        return "precision"
    return "recall" if limits.given() else "f1"
