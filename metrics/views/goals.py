"""A goal and its limits, in words."""

import math

from ..analysis.analysis import Analysis
from ..core.choice import Outcome, Promise
from ..core.messages import how_many
from ..core.objective import Limits, Objective
from .blocks import Text
from .numbers import Format, amount, decimal, exact_percent, out_of, percent, threshold_text
from .study_design import rows_word
from .words import capitalised, joined


def goal_name(objective: Objective) -> str:
    names = {"youden": "Youden's index", "f1": f"F{objective.beta:g}"}
    return names.get(objective.goal, objective.goal)


def goal_title(objective: Objective) -> str:
    return capitalised(goal_name(objective))


def goal_format(objective: Objective) -> Format:
    formats: dict[str, Format] = {"cost": amount, "f1": decimal, "youden": decimal}
    return formats.get(objective.goal, percent)


def goal_text(objective: Objective) -> str:
    """The goal and its limits as a phrase, such as "best F1, with recall of at least 90%"."""
    phrases = {"cost": "least cost", "triage": "least review"}
    best = phrases.get(objective.goal, f"best {goal_name(objective)}")
    return f"{best}, with {limits_text(objective.limits)}" if objective.limits.given() else best


def limits_text(limits: Limits) -> str:
    def most_flagged(most: float) -> str:
        return f"at most {exact_percent(most) if 0 < most < 1 else f'{int(most):,}'} flagged"

    phrases = {
        "min_recall": lambda least: f"recall of at least {exact_percent(least)}",
        "min_precision": lambda least: f"precision of at least {exact_percent(least)}",
        "max_fpr": lambda most: f"a false-positive rate of at most {exact_percent(most)}",
        "max_flagged": most_flagged,
    }
    return joined([phrases[name](value) for name, value in limits.given().items()])


def limits_advice(analysis: Analysis) -> list[Text]:
    """Whether the limits held on other rows, and what can be promised for new cases."""
    choice, design, advice = analysis.choice, analysis.design, []
    if choice.lower_promise and choice.lower:
        advice.append(_promise(analysis, choice.lower_promise, choice.lower, "clear only under"))
    if choice.promise:
        action = "flag only from" if choice.lower else "use"
        advice.append(_promise(analysis, choice.promise, choice.chosen, action))
    if choice.verdict == "bad" and not analysis.is_safe_in_force:
        text = (
            f"It keeps within the limits on the {rows_word(analysis, design.tuned_on)}, "
            f"but not on the {rows_word(analysis, design.reported_on)}."
        )
        advice.insert(0, Text(text, "bad"))
    return advice


def _promise(analysis: Analysis, promise: Promise, chosen: Outcome, action: str) -> Text:
    choice, limits, safe = analysis.choice, limits_text(promise.limits), promise.safe
    if safe is None:
        return Text(f"No promise of {limits} on new cases: {_why_not(analysis, promise)}.", "bad")
    others = choice.lower or choice.allows(safe.counts)
    breaks = "" if others else " That breaks the other limits."
    if analysis.is_safe_in_force or safe.threshold == chosen.threshold:
        return Text(f"This holds {limits} on new cases with 95% confidence.{breaks}", "good")
    effect = f": it flags {how_many(safe.flagged)} and catches {how_many(safe.counts.tp)}"
    return Text(
        f"To hold {limits} on new cases with 95% confidence, {action} "
        f"{threshold_text(safe.threshold)}{'' if choice.lower else effect}.{breaks}",
        "plain",
    )


def _why_not(analysis: Analysis, promise: Promise) -> str:
    tuned, reported = analysis.design.tuned_on, analysis.design.reported_on
    rows = f"the {rows_word(analysis, tuned)}" if tuned else "these data"
    if refuted := promise.refuted:
        tn, fp, fn, tp = refuted.counts
        rates = {
            "min_recall": f"it catches {out_of(tp, tp + fn)}",
            "min_precision": f"{out_of(tp, tp + fp)} flags are right",
            "max_fpr": f"it flags {out_of(fp, fp + tn)} negatives",
        }
        seen = joined([rates[name] for name in promise.limits.given()])
        return (
            f"{threshold_text(refuted.threshold)} looked safe on {rows}, but on the "
            f"{rows_word(analysis, reported)} {seen}"
        )
    if (short := promise.shortage) is None:
        return f"{rows} are too few to show it at any threshold"
    if short.needed == math.inf:
        return "no test, however large, can rule out every mistake"
    kind = "positive" if short.is_positive else "negative"
    present = f"have {short.present:,.0f}"
    if not analysis.predictions.sampling.is_plain:
        present = f"are worth only {short.present:,.0f}, given their weights and subjects"
    return f"{rows} are too few. It takes {short.needed:,.0f} {kind} cases, and they {present}"
