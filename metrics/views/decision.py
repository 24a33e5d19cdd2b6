"""A chosen threshold: the answer, how far to trust it, and what it saves."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np

from ..analysis.analysis import Analysis
from ..core.choice import Choice
from ..core.messages import counted, how_many
from ..core.sweep import Counts
from . import review_band
from .blocks import Answer, Fact, Facts, Live, Text
from .explain import story_words
from .explorer import operating_point
from .goals import goal_format, goal_text, goal_title, limits_advice, limits_text
from .numbers import amount, out_of, percent, rough_amount, rough_percent, threshold_text
from .study_design import rows_word
from .words import Wording


def answer(analysis: Analysis) -> Answer:
    """The threshold that the goal chooses, with its expected value, savings and limits."""
    choice, chosen = analysis.choice, analysis.advice
    if choice.lower:
        return review_band.answer(analysis)
    is_safe = chosen is not choice.chosen
    if chosen.cost is None:
        share = f"{percent(chosen.flagged / analysis.predictions.total)} of cases"
        effect = [Fact("Flagged", how_many(chosen.flagged, "≈"), share)]
    else:
        effect = _savings(analysis)
    return Answer(
        f"{_instruction(analysis, Wording.of(analysis).positives)}.",
        blocks=[
            Facts([*_goal_facts(analysis), *effect]),
            *limits_advice(analysis),
            *([] if is_safe else _expected_loss_advice(choice)),
        ],
        question=f"For the {goal_text(choice.objective)}",
    )


def in_plain_words(analysis: Analysis) -> Answer:
    """The same advice for the Explain page, with every count and cost on the story's scale."""
    choice, chosen, words = analysis.choice, analysis.advice, story_words(analysis)
    objective, cases = choice.objective, words["case"][1]
    purposes = {
        "cost": "keep the total cost lowest",
        "recall": "catch as many as possible",
        "precision": "make each flag as trustworthy as possible",
        "accuracy": "make the fewest mistakes",
        "triage": "leave the least for people to review",
    }
    purpose = purposes.get(objective.goal, "balance misses and false alarms")
    within = " within the limits that were set" if objective.limits.given() else ""
    details = [f"That would {purpose}{within}."]
    if analysis.is_safe_in_force:
        details = [f"That leaves a margin, for the limits to hold on new {cases} too."]
    elif objective.goal == "cost":
        factor = words["scale"] / analysis.predictions.total
        cost, idle = (
            rough_amount(factor * (each or 0)) for each in (choice.held_out, choice.cost_of_nothing)
        )
        details.append(
            f"For every {counted(words['scale'], *words['case'])}, expect it to cost about {cost}. "
            f"Doing nothing costs about {idle}."
        )
    elif choice.held_out_recall and choice.held_out_precision:
        who = "it and a faultless reviewer" if choice.lower else "it"
        details.append(
            f"On new {cases}, expect {who} to catch about {percent(choice.held_out_recall, 0)}, "
            f"with about {percent(choice.held_out_precision, 0)} of its flags real."
        )
    upper = operating_point(analysis.predictions, analysis.model, chosen.threshold)
    low = analysis.advised_band.clear_below if choice.lower else None
    lower = None if low is None else operating_point(analysis.predictions, analysis.model, low)
    return Answer(
        f"{(review_band.instruction if lower else _instruction)(analysis)}.",
        details,
        [
            *(each for each in limits_advice(analysis) if each.tone == "bad"),
            Live("suggestion", {"upper": upper, "lower": lower, "words": words}),
        ],
        "Where should the line be drawn?",
    )


def what_it_does(counts: Counts, forms: Sequence[str]) -> str:
    """
    >>> what_it_does(Counts(tp=0.03, fp=0.01, fn=0.02, tn=0.94), ["case", "cases"])
    'catches 60% of cases, and 25% of the alerts are false'
    """
    caught = f"catches {out_of(counts.tp, counts.tp + counts.fn, forms)}"
    if isinstance(counts.fp, float) and counts.fp:  # weights may be on any scale
        false = rough_percent(counts.fp / (counts.tp + counts.fp))
        return f"{caught}, and {false} of the alerts are false"
    return f"{caught}, with {counted(counts.fp, 'false alarm')}"


def _instruction(analysis: Analysis, forms: Sequence[str] = ()) -> str:
    """What to flag, in terms of the user's own column, since production code will compare that.

    Given what to call the positives, it also says what that does to these rows.
    """
    model, chosen, choice = analysis.model, analysis.advice, analysis.choice
    threshold = threshold_text(chosen.threshold)
    if chosen is choice.chosen and (choice.tuning or choice).chosen.flagged == 0:
        return f"Flag nothing (a threshold of {threshold}): {_why_flag_nothing(choice)}"
    raw = threshold_text(float((model.kind == "probability") - Decimal(threshold)) or 0.0)
    which = {
        "given": f"scores of {threshold} or more",
        "reversed": f"scores of {raw} or less (a threshold of {threshold} on the reversed score)",
        "confidence": f"a probability of {threshold} or more, worked out from the confidence",
        "softmax": f"a probability of {threshold} or more, after the softmax",
    }[model.origin]
    where = f"on the {rows_word(analysis, analysis.design.reported_on)}, " * bool(choice.tuning)
    return f"Flag {which}" + (
        f": {where}that {what_it_does(chosen.counts, forms)}" if forms else ""
    )


def _why_flag_nothing(choice: Choice) -> str:
    objective = choice.objective
    if not choice.may_flag:
        return f"no threshold that flags anything has {limits_text(objective.limits)}"
    where = "every threshold within the limits" if objective.limits.given() else "every threshold"
    if objective.goal == "cost" and np.all(objective.costs.fn <= objective.costs.tp):
        return "a miss costs no more than a catch, so there is nothing to save"
    reasons = {
        "cost": "the flags cost at least as much as the misses that they prevent",
        "accuracy": "there are at least as many false alarms as catches",
        "youden": "the model does no better than chance",
    }
    return f"at {where}, {reasons.get(objective.goal, 'nothing is caught')}"


def _goal_facts(analysis: Analysis) -> list[Fact]:
    choice, chosen, design = analysis.choice, analysis.advice, analysis.design
    show, name = goal_format(choice.objective), goal_title(choice.objective)
    rows = f"the {rows_word(analysis, design.reported_on)}" if choice.tuning else "these rows"
    here = f"{name} on {rows}"
    if chosen is not choice.chosen:
        best = (
            f"{show(choice.value_at(choice.chosen))} at {threshold_text(choice.chosen.threshold)}"
        )
        return [Fact(here, show(choice.value_at(chosen)), f"against {best}, with no margin")]
    low, high = map(threshold_text, choice.about_as_good)
    others = Fact(
        "About as good",
        low if low == high else f"{low} to {high}",
        "thresholds the data cannot tell apart",
    )
    if choice.tuning is None:
        tuned = f"{show(choice.value)} on these rows, where it was tuned"
        return [Fact(f"{name} expected on new data", show(choice.held_out), tuned), others]
    # Totals over parts of two sizes do not compare; the table beside the curve has costs per case.
    tuned = "" if choice.objective.goal == "cost" else f"{show(choice.value)} where it was "
    where = f"{tuned}chosen{',' * bool(tuned)} on the {rows_word(analysis, design.tuned_on)}"
    return [Fact(here, show(choice.held_out), where), others]


def _savings(analysis: Analysis) -> list[Fact]:
    """Savings from the cost expected on new data, since on the tuning rows the cost is too low."""
    choice, chosen, present = analysis.choice, analysis.advice, analysis.present
    cost = (choice.held_out_cost if chosen is choice.chosen else chosen.cost) or 0

    def against(what: str, name: str, other: float | None, is_allowed: bool) -> Fact:
        saving, breaks = (other or 0) - cost, "" if is_allowed else " but breaks the limits"
        label = f"Expected saving on {what}" if saving >= 0 else f"Expected extra cost over {what}"
        return Fact(label, amount(abs(saving)), f"{name} costs {amount(other)}{breaks}")

    tn, fp, fn, tp = chosen.counts
    may_idle = choice.allows(Counts(tn + fp, 0, fn + tp, 0))
    facts = [against("doing nothing", "which", choice.cost_of_nothing, may_idle)]
    if present and present.counts != chosen.counts:
        name, is_allowed = threshold_text(present.threshold), choice.allows(present.counts)
        facts.append(against("the present threshold", name, present.cost, is_allowed))
    return facts


def _expected_loss_advice(choice: Choice) -> list[Text]:
    if choice.cost_by_expected_loss is None or choice.chosen.cost is None:
        return []
    saving = choice.chosen.cost - choice.cost_by_expected_loss
    effect = f"save a further {amount(saving)}" if saving > 0 else "save nothing more"
    return [
        Text(
            f"Ranking by expected loss (score × value) instead of by score would {effect}, for the "
            f"same {counted(choice.chosen.flagged, 'case')} flagged.",
            "plain",
        )
    ]
