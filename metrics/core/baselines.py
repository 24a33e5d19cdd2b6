"""What two models that ignore their input would score. Computed, never sampled."""

from fractions import Fraction
from typing import cast

from .confusion import Margins, confusion_metrics
from .intervals import Estimate, undefined
from .registry import score_metrics_for
from .significance import Tolerance, Verdict

NEGLIGIBLE_GAIN = 0.02  # `views/web/sentences.js` has the same
_FIRST = ("roc_auc", "log_loss")  # of the score metrics, in the JSON


def baselines(sizes: list[float]) -> dict[str, dict[str, Estimate]]:
    """Every metric of two dummy classifiers, from the class sizes.

    `majority` always answers the largest class, and `random` answers at the class frequencies.
    Both give those frequencies as their scores, since no constant does better.
    """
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
    of_scores = _constant_score(sizes)
    return {
        name: {key: _without_interval(value) for key, value in confusion_metrics(margins).items()}
        | of_scores
        for name, margins in (("majority", majority), ("random", random))
    }


def against_baseline(accuracy: Estimate, baseline: float) -> Verdict:
    """Whether the model is shown to remove more than a negligible part of the baseline's errors."""
    if accuracy.value is None or accuracy.low is None or accuracy.high is None:
        return "cannot-tell"
    needed = baseline + NEGLIGIBLE_GAIN * (1 - baseline)
    return Tolerance(0, 0).judge(
        needed - accuracy.value, needed - accuracy.low, is_significant=accuracy.high < needed
    )


def _without_interval(estimate: Estimate) -> Estimate:
    return Estimate(None if estimate.value is None else float(estimate.value), why=estimate.why)


def _constant_score(sizes: list[float]) -> dict[str, Estimate]:
    metrics = sorted(score_metrics_for(len(sizes)), key=lambda metric: metric.key not in _FIRST)
    estimates = {
        metric.key: metric.baseline(sizes) if metric.baseline else undefined("it has no baseline")
        for metric in metrics
    }
    return {key: estimate for key, estimate in estimates.items() if estimate is not None}
