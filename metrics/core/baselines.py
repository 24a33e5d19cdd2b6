"""What two models that ignore their input would score. Computed, never sampled."""

import math
from fractions import Fraction
from typing import cast

from .confusion import Margins, confusion_metrics
from .intervals import Estimate, undefined
from .multiclass import TOP_K
from .ranking import ONE_CLASS
from .significance import Tolerance, Verdict

NEGLIGIBLE_GAIN = 0.02  # `views/web/sentences.js` has the same


def baselines(sizes: list[float]) -> dict[str, dict[str, Estimate]]:
    """`majority` always answers the largest class; `random` answers at the class frequencies."""
    cases, largest = sum(sizes), sizes.index(max(sizes))
    is_largest = [index == largest for index in range(len(sizes))]
    majority = Margins(
        [sizes[largest] * chosen for chosen in is_largest],
        sizes,
        [cases * chosen for chosen in is_largest],
    )
    # The expected matrix, multiplied by the number of cases to keep it exact.
    exact = cast("list[float]", [Fraction(n) if isinstance(n, float) else n for n in sizes])
    scaled = [size * sum(exact) for size in exact]
    random = Margins([size * size for size in exact], scaled, scaled)
    return {
        name: {key: _bare(value) for key, value in confusion_metrics(margins).items()}
        | _constant_score(sizes)
        for name, margins in (("majority", majority), ("random", random))
    }


def against_baseline(accuracy: Estimate, baseline: float) -> Verdict:
    """Fine where it is shown to remove more than a negligible part of the baseline's errors."""
    if accuracy.value is None or accuracy.low is None or accuracy.high is None:
        return "cannot-tell"
    needed = baseline + NEGLIGIBLE_GAIN * (1 - baseline)
    return Tolerance(0, 0).judge(
        needed - accuracy.value, needed - accuracy.low, is_significant=accuracy.high < needed
    )


def _bare(found: Estimate) -> Estimate:
    return Estimate(None if found.value is None else float(found.value), why=found.why)


def _constant_score(sizes: list[float]) -> dict[str, Estimate]:
    """Both give the class frequencies as their probabilities: no constant does better."""
    cases = sum(sizes)
    shares = [size / cases for size in sizes if size]
    auc = Estimate(0.5) if len(shares) > 1 else undefined(ONE_CLASS)
    impurity = math.fsum(share * (1 - share) for share in shares)
    metrics = {
        "roc_auc": auc,
        "log_loss": Estimate(math.fsum(share * math.log(1 / share) for share in shares)),
    }
    if len(sizes) == 2:
        precision = Estimate(sizes[1] / cases) if sizes[1] else undefined(ONE_CLASS)
        return metrics | {"average_precision": precision, "brier": Estimate(impurity / 2)}
    by_size = sorted(sizes, reverse=True)
    top_k = {
        f"top_{k}_accuracy": Estimate(sum(by_size[:k]) / cases) for k in TOP_K if k < len(sizes)
    }
    return (
        metrics
        | top_k
        | {
            "roc_auc_ovo": auc,
            "average_precision": Estimate(1 / len(shares)),
            "brier": Estimate(impurity),
        }
    )
