"""Whether new results are worse than a saved reference, or break a limit: `cutline check`.

Both sides are noisy, so a gap is set against both intervals together (MOVER).
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from statistics import NormalDist
from typing import Any, Literal

from .evaluation import plain
from .intervals import Z95, Estimate, proportion, undefined, wilson_bounds
from .messages import InputError
from .objective import Limits
from .option_names import option
from .reference import FEWEST, MANY_CLASSES, Reference, effective_cases
from .significance import Tolerance, Verdict, combined

# Why results that show no fall are still no pass.
Doubt = Literal["too-good", "training-rows", "test-rows-unusable", "other-part"]

# Half of the 5% that is promised. The rest is room for a threshold tuned on the reference.
RISK = 0.025
Z_UNDETECTED = 1.645

# Each metric's share of the risk. With many classes, their recalls have the other half.
_RISK_SHARES = {"recall": 0.4, "false_positive_rate": 0.2, "precision": 0.2, "roc_auc": 0.2}
_RISK_SHARES_WITH_REVIEW = {
    "recall_with_review": 0.4,
    "share_reviewed": 0.15,
    **dict.fromkeys(_RISK_SHARES, 0.11),
}
_RISK_SHARES_OF_MANY_CLASSES = {"accuracy": 0.25, "f1_macro": 0.25}

# A fall that is not proven is still no pass once it looks as large as `acceptable`.
_RATE = Tolerance(negligible=0.01, acceptable=0.11)
_TOLERANCES = {
    "roc_auc": Tolerance(0.005, 0.06),
    "precision": Tolerance(0.01, 0.2),  # it rests on the few cases that are flagged
    "cost": Tolerance(0.02, 0.5),  # as shares of the reference's cost
}
FULL_TOLERANCE_FROM = 100  # independent cases
_USABLE_ROWS = Tolerance(negligible=0.05, acceptable=0.1)
COMPLETENESS = ("share_labelled", "share_scored", "share_answered")
TOO_GOOD = 0.02  # of the reference's errors, left in the new results

_LOWER_IS_BETTER = ("false_positive_rate", "share_flagged", "share_reviewed", "cost")
_LIMITED = {
    "min_recall": "recall",
    "min_precision": "precision",
    "max_fpr": "false_positive_rate",
    "max_flagged": "share_flagged",
}
_ABSENT = undefined("the class never occurs")
NOT_SAVED = undefined("it was not saved")


@dataclass(frozen=True)
class Check:
    """One metric of the new results, judged against the reference or against a limit."""

    name: str  # the metric, or a limit on it
    metric: str
    reference: Estimate
    new: Estimate
    verdict: Verdict
    undetected: float | None  # the largest fall that the data cannot rule out
    limit: float | None = None
    of_class: str | None = None
    label: str | None = None  # of a multilabel model
    is_required: bool = True  # for a pass. Not so where the reference itself has too few cases

    @property
    def passed(self) -> bool | None:
        return {"fine": True, "bad": False}.get(self.verdict)

    @property
    def is_lower_better(self) -> bool:
        return _sign(self.metric) < 0

    @property
    def fall(self) -> float | None:
        """How much worse it is than the reference, or than the limit."""
        before = self.reference.value if self.limit is None else self.limit
        if before is None or self.new.value is None:
            return None
        return _sign(self.metric) * (before - self.new.value)

    def to_dict(self) -> dict[str, Any]:
        optional = {"limit": self.limit, "class": self.of_class, "label": self.label}
        return {
            "name": self.name,
            "passed": self.passed,
            "reference": plain(self.reference),
            "new": plain(self.new),
            "undetected": self.undetected,
        } | {key: value for key, value in optional.items() if value is not None}


@dataclass(frozen=True)
class CheckResult:
    """All the checks of new results against a reference, and their joint verdict."""

    rows: tuple[int, int]  # of the reference, and the new
    margin: float
    checks: tuple[Check, ...]
    doubts: tuple[Doubt, ...] = ()
    # The reference and the new results. A multilabel model has `labels` instead.
    sides: tuple[Reference, Reference] | None = None
    standardized: tuple[str, ...] = ()  # the metrics that are at the reference's mix of classes
    labels: Mapping[str, "CheckResult"] = field(default_factory=dict)

    @property
    def verdict(self) -> Literal["pass", "fail", "too-few"]:
        """The joint verdict, in which "too-few" means cannot tell."""
        decisive = [c.verdict for c in self.checks if c.is_required or c.verdict == "bad"]
        overall = combined([*decisive, "cannot-tell"] if self.doubts else decisive)
        return "pass" if overall == "fine" else "fail" if overall == "bad" else "too-few"

    @property
    def passed(self) -> bool:
        return self.verdict == "pass"

    @property
    def needs_new_threshold(self) -> bool:
        """Whether it fails only at the saved threshold, and ranks clearly better than before."""
        if self.labels:
            failed = [each for each in self.labels.values() if each.verdict == "fail"]
            return bool(failed) and all(each.needs_new_threshold for each in failed)
        is_sound = not self.doubts and all(c.passed for c in self.checks if c.name in COMPLETENESS)
        aucs = [(c.reference, c.new) for c in self.checks if c.name == "roc_auc"]
        is_better = any(_is_clear(*pair, Z95, -1) for pair in aucs)
        return self.verdict == "fail" and is_sound and is_better

    @property
    def positive_rates(self) -> list[Estimate]:
        """The rates of positives in the reference and the new results, with two classes."""
        return [side.metrics["positive_rate"] for side in self.sides or () if not side.recalls]

    @property
    def has_rate_moved(self) -> bool:
        rates = self.positive_rates
        return bool(rates) and any(_is_clear(rates[0], rates[1], _z(RISK), way) for way in (1, -1))

    def to_dict(self) -> dict[str, Any]:
        rates = dict(zip(("reference", "new"), self.positive_rates, strict=False))
        new = self.sides and self.sides[1]
        return {
            "verdict": self.verdict,
            "threshold": new.threshold if new else None,
            "clear_below": new.clear_below if new else None,
            "margin": self.margin,
            "rows": self.rows[1],
            "checks": plain(self.checks),
            "doubts": list(self.doubts),
            "needs_new_threshold": self.needs_new_threshold,
            "positive_rate": plain(rates) | {"moved": self.has_rate_moved} if rates else None,
        } | ({"labels": plain(self.labels)} if self.labels else {})


def run_checks(
    reference: Reference,
    new: Reference,
    limits: Limits,
    margin: float = 0,
    *,
    standardized: Mapping[str, Estimate] | None = None,
    doubts: Sequence[Doubt] = (),
    parts: int = 1,
) -> CheckResult:
    """Judge new results against the reference and the limits.

    `standardized` has the new metrics at the reference's mix of classes, where that moves them.
    Limits are judged on the new cases as they are. `parts` such runs share the risk.
    """
    if not 0 <= margin < 1:
        raise InputError(f"{option('margin')} is a share under 1: for 2 points, write 0.02.")
    criteria, standardized = _Criteria.of(new, margin, parts), standardized or {}
    checks = [
        *_limit_checks(reference, new, limits, criteria),
        *_metric_checks(reference, new, standardized, criteria),
        *_class_checks(reference, new, criteria),
    ]
    if not (reference.is_enough and new.is_enough):
        checks = [c if c.verdict == "bad" else replace(c, verdict="cannot-tell") for c in checks]
    checks += _completeness_checks(reference, new, criteria)
    if parts > 1 and not reference.is_enough:  # such a label could never pass
        checks = [replace(check, is_required=False) for check in checks]
    doubts = (*doubts, "too-good") if new.is_enough and _is_too_good(checks) else tuple(doubts)
    moved = tuple(c.name for c in checks if c.new.value is not None and c.name in standardized)
    return CheckResult(
        (reference.rows, new.rows), margin, tuple(checks), doubts, (reference, new), moved
    )


def of_labels(
    labels: Mapping[str, CheckResult], rows: tuple[int, int], margin: float
) -> CheckResult:
    """Join the labels' results. Each must have been run with `parts` set to their number."""
    checks = [replace(c, label=label) for label, each in labels.items() for c in each.checks]
    doubts = dict.fromkeys(doubt for each in labels.values() for doubt in each.doubts)
    return CheckResult(rows, margin, tuple(checks), tuple(doubts), labels=labels)


@dataclass(frozen=True)
class _Criteria:
    """How strictly a fall is judged."""

    margin: float  # the fall that the user accepts
    risk: float  # of a false failure, which the checks share
    allowance: float  # how many times its tolerance a fall may look, and still pass

    @classmethod
    def of(cls, new: Reference, margin: float, parts: int) -> "_Criteria":
        # Luck hides more of a fall in few cases, so there a smaller one is no pass.
        strictness = min(new.independent / FULL_TOLERANCE_FROM, 1) ** 0.25 if parts == 1 else 1
        return cls(margin, RISK / parts, _allowance(parts) * max(strictness, 0.5))

    def of_metric(
        self,
        key: str,
        before: Estimate,
        now: Estimate,
        share_of_risk: float,
        tolerance: Tolerance | None = None,
    ) -> Check:
        """Check one metric's fall, beyond the margin, against the noise of both sides."""
        sign, unit = _sign(key), (before.value or 0) if key == "cost" else 1
        noise = _noise(before, now, Z_UNDETECTED, -sign, is_share=key != "cost")
        if before.value is None or now.value is None or noise is None:
            return Check(key, key, before, now, "cannot-tell", None)
        fall = sign * (before.value - now.value)
        clear = _noise(before, now, _z(self.risk * share_of_risk), sign, is_share=key != "cost")
        if tolerance is None:
            negligible, acceptable = _TOLERANCES.get(key, _RATE)
            # A tenth more errors matters even where they are rare.
            errors = before.value if sign < 0 else 1 - before.value
            spread = unit if key == "cost" else _variability(before.value)
            tolerance = Tolerance(min(negligible * unit, errors / 10), acceptable * spread)
        verdict = self.judged(tolerance, fall - self.margin * unit, clear or 0)
        return Check(key, key, before, now, verdict, max(fall + noise, 0))

    def judged(self, tolerance: Tolerance, excess: float, noise: float) -> Verdict:
        """Judge a fall. A pass goes by its estimate: a bound would stop most unchanged models."""
        looks = excess / self.allowance + 1e-9 if excess > 0 else -1
        return tolerance.judge(excess, looks, is_significant=excess > noise)


def _limit_checks(
    reference: Reference, new: Reference, limits: Limits, criteria: _Criteria
) -> Iterator[Check]:
    """Check each limit. One on the number flagged counts as that share of the reference's size."""
    z = _z(criteria.risk / 5)
    for name, limit in ({} if reference.recalls else limits.given()).items():
        is_banded = name == "min_recall" and new.clear_below is not None
        key = "recall_with_review" if is_banded else _LIMITED[name]
        before, now, sign = reference.metrics.get(key, _ABSENT), new.metrics[key], _sign(key)
        if name == "max_flagged":
            limit = min(limits.share_flagged(reference.total) or 0, 1)
        if now.value is None or (noise := _half_width(now, z, sign)) is None:
            yield Check(name, key, before, now, "cannot-tell", None, limit)
            continue
        # A threshold set right at a limit met it only as surely as the reference could tell.
        room = -1 if before.value is None else sign * (before.value - limit)
        doubt = max((_half_width(before, z, -sign) or 0) - room, 0) if room >= 0 else 0
        excess, acceptable = sign * (limit - now.value), _TOLERANCES.get(key, _RATE).acceptable
        tolerance = Tolerance(0, acceptable * _variability(limit))
        verdict = criteria.judged(tolerance, excess, math.hypot(noise, doubt))
        undetected = max(excess + (_half_width(now, Z_UNDETECTED, -sign) or 0), 0)
        yield Check(name, key, before, now, verdict, undetected, limit)


def _metric_checks(
    reference: Reference, new: Reference, standardized: Mapping[str, Estimate], criteria: _Criteria
) -> Iterator[Check]:
    """Check each headline metric that the reference has."""
    metrics = new.metrics | dict(standardized)
    if any(
        new.recalls.get(name, _ABSENT).value is None and effective_cases(before) >= FEWEST
        for name, before in reference.recalls.items()
    ):
        metrics |= dict.fromkeys(MANY_CLASSES, undefined("a class is missing"))
    shares = _RISK_SHARES_OF_MANY_CLASSES if reference.recalls else _RISK_SHARES
    shares = (shares if reference.clear_below is None else _RISK_SHARES_WITH_REVIEW) | {"cost": 0.1}
    for key, share in shares.items():
        if (before := reference.metrics.get(key, _ABSENT)).value is not None:
            yield criteria.of_metric(key, before, metrics[key], share)


def _class_checks(reference: Reference, new: Reference, criteria: _Criteria) -> Iterator[Check]:
    """Check each class's recall, where there are many classes."""
    count = len(reference.recalls)
    for name, before in reference.recalls.items():
        now = new.recalls.get(name, _ABSENT)
        check = replace(criteria, allowance=_allowance(count)).of_metric(
            "recall", before, now, 0.5 / count
        )
        is_required = round(effective_cases(before)) >= FEWEST
        # Half as many will do in the new file, or classes near that size would seldom all pass.
        is_told = check.verdict == "bad" or (is_required and effective_cases(now) >= FEWEST / 2)
        verdict = check.verdict if is_told else "cannot-tell"
        yield replace(check, verdict=verdict, of_class=name, is_required=is_required)


def _completeness_checks(
    reference: Reference, new: Reference, criteria: _Criteria
) -> Iterator[Check]:
    """Check the shares of usable rows, since leaving rows out can give any result."""

    def check(key: str, before: Estimate, now: Estimate) -> Check:
        if before.value is None:
            lost = 1 - (now.value or 0)
            is_most = lost <= _USABLE_ROWS.acceptable + 1e-9
            return Check(key, key, before, now, "fine" if is_most else "cannot-tell", lost)
        # Labels arrive late through no fault of the model, so their lack is never a failure.
        negligible = math.inf if key == "share_labelled" else _USABLE_ROWS.negligible
        tolerance = Tolerance(negligible, _USABLE_ROWS.acceptable)
        return replace(criteria, allowance=1).of_metric(key, before, now, 0.05, tolerance)

    for key, now in new.completeness.items():
        before = reference.completeness.get(key, NOT_SAVED)
        if now.value != 1 or before.value not in (None, 1):
            yield check(key, before, now)
    whole = proportion(reference.independent, reference.independent or 1)
    for name, now in new.scored_by_class.items():
        before = reference.scored_by_class.get(name, whole if reference.completeness else NOT_SAVED)
        of_class = check("share_scored", before, now)
        # A few blanks are a large share of a small class.
        if of_class.verdict == "bad" or (
            of_class.verdict != "fine" and effective_cases(now) >= FULL_TOLERANCE_FROM
        ):
            yield replace(of_class, of_class=name)


def _is_too_good(checks: Sequence[Check]) -> bool:
    """Whether nearly every error is gone, as when the truth has leaked into the score."""
    by_name = {c.name: c for c in checks if c.of_class is None and c.fall is not None}
    rates = [
        by_name[key] for key in ("recall", "false_positive_rate", "accuracy") if key in by_name
    ]
    judged = [by_name["roc_auc"]] if "roc_auc" in by_name else rates

    def errors(check: Check, side: Estimate) -> float:
        return abs((_sign(check.metric) > 0) - (side.value or 0))

    is_perfect = all(errors(c, c.new) <= TOO_GOOD * errors(c, c.reference) for c in judged)
    return is_perfect and any(
        _is_clear(c.reference, c.new, Z_UNDETECTED, -_sign(c.metric)) for c in (*judged, *rates)
    )


def _is_clear(before: Estimate, now: Estimate, z: float, sign: int) -> bool:
    """Whether it has clearly fallen or, with a `sign` of -1, risen."""
    noise = _noise(before, now, z, sign)
    return noise is not None and sign * ((before.value or 0) - (now.value or 0)) > noise


def _noise(
    before: Estimate, now: Estimate, z: float, sign: int, *, is_share: bool = True
) -> float | None:
    """The fall that chance could make: both half-widths in quadrature. See `_sign`."""
    first, second = (
        _half_width(each, z, way, is_share=is_share) for each, way in ((before, -sign), (now, sign))
    )
    return None if first is None or second is None else math.hypot(first, second)


def _half_width(estimate: Estimate, z: float, sign: int, *, is_share: bool = True) -> float | None:
    """The upper or lower half-width at `z`, as that of a proportion with the same 95% bound."""
    value, bound = estimate.value, estimate.high if sign > 0 else estimate.low
    if value is None or bound is None:
        return None
    if not is_share:
        return abs(bound - value) * z / Z95
    if bound == value or not 0 < bound < 1:
        return abs(bound - value)
    cases = effective_cases(estimate, is_upper=sign > 0)
    # Half a case of slack, or a few rare events would seem surer than they are.
    nearer = min(max(value + sign * 0.5 / cases, 0), 1)
    return abs(wilson_bounds(nearer, cases, z)[sign > 0] - value)


def _variability(rate: float) -> float:
    """How much more a rate near a half varies than one of 80%: by up to a quarter."""
    return max(math.sqrt(rate * (1 - rate)) / 0.4, 1)


def _allowance(parts: int) -> float:
    """The worst of many noisy rates looks worse than one does, by about this factor."""
    return math.sqrt(1 + math.log(parts))


def _sign(key: str) -> int:
    """1 where higher is better, and -1 where lower is."""
    return -1 if key in _LOWER_IS_BETTER else 1


def _z(risk: float) -> float:
    return NormalDist().inv_cdf(1 - risk)
