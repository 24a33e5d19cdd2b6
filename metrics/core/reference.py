"""How a model did on one file: what a saved analysis keeps, and a later check compares."""

import math
from dataclasses import dataclass, field

import numpy as np

from .arrays import Floats, Ints, ratio, total
from .confusion import Matrix
from .evaluation import ModelResult, evaluate_model
from .groups import rates
from .intervals import Z95, Estimate, z95
from .objective import Costs, regrets
from .paired_tests import of_losses
from .predictions import MAX_CASES, Model, Predictions, predicted
from .review_band import ReviewBand, bands
from .sampling import Sampling
from .study_design import PartKind

FEWEST = 20  # independent cases of each of two classes; with more classes, twice that in all
MAX_TOTAL = 1e50  # above any sum of weights

TWO_CLASSES = ("recall", "false_positive_rate", "precision", "roc_auc")
WITH_REVIEW = ("recall_with_review", "share_reviewed")
MANY_CLASSES = ("accuracy", "f1_macro")


@dataclass(frozen=True)
class Reference:
    """The summary of one model's results on one file, which `cutline check` compares."""

    rows: int
    total: float  # the cases that they stand for
    independent: float  # cases: of the rarer of two classes, or else of all
    threshold: float | None
    metrics: dict[str, Estimate]
    recalls: dict[str, Estimate] = field(default_factory=dict)  # by class, where there are many
    clear_below: float | None = None
    class_shares: tuple[float, ...] = ()  # beside `recalls`
    completeness: dict[str, Estimate] = field(default_factory=dict)  # the shares of usable rows
    scored_by_class: dict[str, Estimate] = field(default_factory=dict)  # where it is not all
    part: PartKind | None = None  # of a split

    def __post_init__(self) -> None:
        """Reject impossible figures, since a saved file may hold anything."""
        if not (1 <= self.rows <= MAX_CASES and 1 / MAX_TOTAL <= self.total <= MAX_TOTAL):
            raise ValueError("its `rows` or `total` is no possible number of cases")
        if not 0 <= self.independent <= self.rows * (1 + 1e-6):
            raise ValueError("it has more `independent` cases than rows, or fewer than none")
        needed = [*MANY_CLASSES] if self.recalls else [*TWO_CLASSES, "positive_rate"]
        needed += WITH_REVIEW * (self.clear_below is not None)
        if absent := [key for key in needed if key not in self.metrics]:
            raise ValueError(f"its `metrics` lack `{absent[0]}`")
        if self.class_shares and not _are_shares(self.class_shares, len(self.recalls)):
            raise ValueError("its `class_shares` are not one share for each class")
        for estimates in (self.metrics, self.recalls, self.completeness, self.scored_by_class):
            for key, estimate in estimates.items():
                if not _is_possible(estimate, most=MAX_TOTAL if key == "cost" else 1):
                    raise ValueError(f"its `{key}` is no possible value and interval")

    @classmethod
    def of(
        cls,
        rows: Predictions,
        result: ModelResult,
        as_tested: ModelResult,
        band: ReviewBand | None = None,
        cost: Estimate | None = None,
    ) -> "Reference":
        """Summarise a result. `as_tested` is the same before reweighting to a real rate."""
        estimates, units = result.metrics | rates(result), rows.class_units
        if not rows.is_binary:
            recalls = {name: each["recall"] for name, each in result.per_class.items()}
            shares = tuple(size / rows.total for size in rows.class_sizes)
            kept = {key: estimates[key] for key in MANY_CLASSES}
            return cls(rows.cases, rows.total, sum(units), None, kept, recalls, None, shares)
        kept = {key: estimates[key] for key in (*TWO_CLASSES, "share_flagged")}
        kept["positive_rate"] = rates(as_tested)["positive_rate"]
        kept |= {key: getattr(band, key) for key in WITH_REVIEW if band}
        kept |= {"cost": cost} if cost else {}
        low = band.clear_below if band else None
        return cls(rows.cases, rows.total, min(units), result.threshold, kept, clear_below=low)

    @property
    def is_enough(self) -> bool:
        """Whether it has intervals, and enough independent cases for a verdict."""
        has_intervals = any(each.low is not None for each in self.metrics.values())
        return has_intervals and self.independent >= FEWEST * (2 if self.recalls else 1)

    def former_shares(self, new: "Reference") -> Floats | None:
        """This side's shares of the new side's classes, if they have changed beyond chance."""
        if not self.recalls:
            before, now = self.metrics["positive_rate"], new.metrics["positive_rate"]
            if not (before.value and now.value and before.value < 1 > now.value):
                return None
            sizes = effective_cases(before), effective_cases(now)
            shares = np.array([[1 - rate, rate] for rate in (before.value, now.value)])
        else:
            known = dict(zip(self.recalls, self.class_shares, strict=False))
            sizes = self.independent, new.independent
            shares = np.array([[known.get(name, 0) for name in new.recalls], new.class_shares])
        pooled = shares.mean(0)
        variances = pooled * (1 - pooled) * sum(1 / max(size, 1) for size in sizes)
        has_moved = np.any((shares[0] - shares[1]) ** 2 > Z95**2 * variances)
        return shares[0] if has_moved and shares[0].any() else None


def cost_of_mistakes(
    rows: Predictions, answers: Ints, costs: Costs, class_factors: Floats | None = None
) -> Estimate:
    """The mean cost per case beyond that of the best possible answers, with its interval."""
    extra, sampling = costs.of_flagging(rows.is_positive), rows.sampling
    if class_factors is not None:
        extra = extra * class_factors[rows.truth]
    losses = regrets(extra, answers)
    value = total(losses, sampling.mass) / rows.total
    if sampling.is_too_small:
        return Estimate(value)
    # The interval allows for one more miss, as costly as the positives are.
    stakes = np.abs(extra[rows.is_positive])
    weight = max(rows.class_sizes[1] / (rows.class_units[1] or 1), rows.unseen_weights[1])
    one_more = math.sqrt(np.mean(stakes**2)) * weight / rows.total if len(stakes) else 0
    low, high = of_losses(losses, sampling, one_more).bounds(z95(sampling, min(rows.class_units)))
    return Estimate(value, min(max(low, 0), value), max(high, value))


def standardized(
    rows: Predictions, model: Model, new: Reference, shares: Floats, costs: Costs | None
) -> dict[str, Estimate]:
    """The metrics that move with the mix of classes, as they would be with these shares."""
    present = np.array(rows.class_sizes) / rows.total
    factors = np.where(shares > 0, ratio(shares, present), 1)
    answers = predicted(model, new.threshold)
    result = _reweighted(rows, answers, factors)
    if not rows.is_binary:
        return {key: result.metrics[key] for key in MANY_CLASSES}
    estimates = {"precision": result.metrics["precision"]}
    if new.clear_below is not None and new.threshold is not None:
        is_reviewed = (bands(model, new.clear_below, new.threshold) == 1).view(np.int8)
        estimates["share_reviewed"] = rates(_reweighted(rows, is_reviewed, factors))[
            "share_flagged"
        ]
    return estimates | ({"cost": cost_of_mistakes(rows, answers, costs, factors)} if costs else {})


def effective_cases(share: Estimate, *, is_upper: bool = True) -> float:
    """The effective sample size of a share: that at which Wilson's interval has its bound."""
    bound = share.high if is_upper else share.low
    if share.value is None or bound is None:
        return 0
    if bound == share.value:
        return effective_cases(share, is_upper=False) if is_upper and share.low != bound else 0
    return Z95**2 * bound * (1 - bound) / (bound - share.value) ** 2


def _are_shares(shares: tuple[float, ...], classes: int) -> bool:
    return not (len(shares) != classes or min(shares) < 0 or abs(sum(shares) - 1) > 1e-6)


def _is_possible(estimate: Estimate, most: float) -> bool:
    """Whether it lies from 0 to `most`, and any interval has both ends and holds the value."""
    known = [x for x in (0, estimate.low, estimate.value, estimate.high) if x is not None]
    is_whole = (estimate.low is None) == (estimate.high is None) and len(known) != 3
    return is_whole and known == sorted(known) and not known[-1] > most


def _reweighted(rows: Predictions, answers: Ints, class_factors: Floats) -> ModelResult:
    """The results of these answers, with each class's weights multiplied by its factor."""
    truth, sampling = rows.truth, rows.sampling
    if sampling.is_plain:  # the cells of the matrix then say all that the rows do
        _, truth, answers, count = Matrix.of_rows(len(rows.classes), truth, answers, sampling.count)
        truth, sampling = truth.astype(rows.truth.dtype), Sampling(count)
    model = Model("", "label", predicted=answers.astype(truth.dtype, copy=False))
    weighted = Predictions(truth, rows.classes, (model,), sampling.reweighted(class_factors[truth]))
    return evaluate_model(weighted, model)
