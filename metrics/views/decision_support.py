"""What stands under a chosen threshold: the goal at every other, and answers to "what if"."""

import numpy as np

from ..analysis.analysis import Analysis
from ..core.choice import Outcome
from ..core.curves import gain, lift
from ..core.messages import how_many
from ..core.predictions import Predictions
from ..core.sweep import Sweep
from . import review_band
from .blocks import (
    Block,
    Cell,
    Fact,
    Facts,
    Figure,
    Fold,
    Row,
    Table,
    Text,
    count_cell,
    estimate_cell,
    number_cell,
)
from .figures import NEUTRAL, RIGHT_WASH, WRONG, Spec, axis, dot, guide, line, plot, share_axis
from .goals import goal_format, goal_title
from .numbers import amount, exact_percent, percent, threshold_text
from .study_design import rows_word
from .tables import metrics_and_rates
from .words import capitalised

_CELLS = ("correctly cleared", "false alarms", "missed", "caught")
_RATES = {
    "recall": "Recall",
    "precision": "Precision",
    "false_positive_rate": "False-positive rate",
    "share_flagged": "Share flagged",
}


def support(analysis: Analysis) -> list[Block]:
    """The goal's curve, and the outcomes at the chosen threshold or review band."""
    if analysis.choice.lower:
        return [review_band.table(analysis, analysis.advised_band)]
    figure, outcomes = _goal_figure(analysis), _outcomes(analysis.predictions, analysis.advice)
    if analysis.design.tuned_on is None:
        return [Row([figure, outcomes], (3, 2))]
    title = f"The four outcomes on the {rows_word(analysis, analysis.design.reported_on)}"
    return [Row([figure, _both_parts(analysis)], (3, 2)), Fold(title, [outcomes])]


def real_rate(analysis: Analysis) -> list[Block]:
    """How the assumed real-world prevalence changes precision and the share flagged."""
    assumption = (
        "It assumes that positives and negatives each score as they do here, and that only their "
        "mix differs; recall and the AUC then stay the same."
    )
    if analysis.design.real_rate is None:
        return [Text(f"Every page, and the search above, will follow this rate. {assumption}")]
    at = analysis.advice.threshold
    real = metrics_and_rates(analysis.result_at(at))
    tested = metrics_and_rates(analysis.without_real_rate.result_at(at))
    facts = [
        Fact(name, percent(real[key].value), f"{percent(tested[key].value)} in this file")
        for key, name in (("precision", "Precision"), ("share_flagged", "Share flagged"))
    ]
    return [
        Facts(facts),
        Text(f"At {threshold_text(at)}. Every page follows this rate. {assumption}"),
    ]


def top_of_the_list(sweep: Sweep, share: float, positives: str) -> list[Block]:
    """Gain and lift curves, marked at the given share of highest scores."""
    shares = np.union1d(np.geomspace(0.001, 1, 90), np.linspace(0.01, 1, 100))
    caught, times = float(gain(sweep, [share])[0]), float(lift(sweep, [share])[0])
    checked = share_axis("Share checked, highest scores first")
    gains = [
        line([0, *shares], [0, *gain(sweep, shares)]),
        guide([0, 1], [0, 1]),
        dot(share, caught, ""),
    ]
    lifts = [line(shares, lift(sweep, shares)), guide([0, 1], [1, 1]), dot(share, times, "")]
    text = (
        f"Checking the top {exact_percent(share)} catches {percent(caught)} of "
        f"{positives}: {times:.1f} times as many as checking at random."
    )
    gain_plot = plot(gains, checked, share_axis("Share caught"))
    lift_plot = plot(lifts, checked, axis("Times better than random", rangemode="tozero"))
    figures = [Figure("Gain", gain_plot, height=270), Figure("Lift", lift_plot, height=270)]
    return [Text(text, "plain"), Row(figures)]


def _both_parts(analysis: Analysis) -> Table:
    at, design, parts = analysis.advice.threshold, analysis.design, (analysis.tuning, analysis)
    estimates = [metrics_and_rates(part.result_at(at)) for part in parts]
    rows = [
        [Cell(name), *(estimate_cell(each[key], percent) for each in estimates)]
        for key, name in _RATES.items()
    ]
    if analysis.advice.cost is not None:
        each_case = [(part.outcome_at(at).cost or 0) / part.predictions.total for part in parts]
        rows.append([Cell("Cost per case"), *(number_cell(cost, amount) for cost in each_case)])
    names = [rows_word(analysis, part) for part in (design.tuned_on, design.reported_on)]
    return Table(
        f"Chosen and confirmed, at {threshold_text(at)}",
        ["Rate", *map(capitalised, names)],
        rows,
    )


def _outcomes(predictions: Predictions, chosen: Outcome) -> Table:
    cells = [
        count_cell(count, name)
        if chosen.money is None
        else Cell(amount(chosen.money[at]), f"{how_many(count, '≈')} {name}", chosen.money[at])
        for at, (count, name) in enumerate(zip(chosen.counts, _CELLS, strict=True))
    ]
    negative, positive = predictions.classes
    return Table(
        f"{'Cases' if chosen.money is None else 'The cost'} in each cell, at "
        f"{threshold_text(chosen.threshold)}",
        ["Actual", "Not flagged", "Flagged"],
        [[Cell(negative), *cells[:2]], [Cell(positive), *cells[2:]]],
        is_matrix=True,
    )


def _goal_figure(analysis: Analysis) -> Figure:
    """The goal's value at every threshold, on the rows that the threshold was tuned on."""
    choice, part = analysis.choice, analysis.design.tuned_on
    is_safe, present = analysis.advice is not choice.chosen, None if part else analysis.present
    choice, where = choice.tuning or choice, f", on the {rows_word(analysis, part)}" if part else ""
    objective, advice = choice.objective, choice.safe if choice.safe and is_safe else choice.chosen
    name, data = goal_title(objective), _goal_lines(analysis)
    if choice.value is not None:
        data.append(dot(choice.chosen.threshold, choice.value, "Best here"))
    if is_safe and (value := choice.value_at(advice)) is not None:
        data.append(dot(advice.threshold, value, "Safe, and in use", WRONG, "diamond"))
    tick_format = "~%" if goal_format(objective) is percent else ""
    values = axis(name, rangemode="tozero", tickformat=tick_format)
    if objective.goal == "cost" and choice.value is not None and choice.cost_of_nothing is not None:
        if present and present.cost is not None and present.counts != advice.counts:
            data.append(dot(present.threshold, present.cost, "Present", WRONG, "diamond"))
        # Flagging everything can cost so much that it would flatten the part that matters.
        highest = max(choice.cost_of_nothing, choice.value, present.cost or 0 if present else 0)
        if (span := highest - choice.value) > 0:
            values |= {"range": [min(0, choice.value - 0.1 * span), highest + 0.4 * span]}
    low, high = choice.about_as_good
    band = {
        "type": "rect",
        "x0": low,
        "x1": high,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": RIGHT_WASH,
        "line": {"width": 0},
        "layer": "below",
    }
    figure = plot(
        data, axis("Threshold (the shaded ones are about as good)"), values, shapes=[band]
    )
    return Figure(f"{name} against the threshold{where}", figure, height=280)


def _goal_lines(analysis: Analysis) -> list[Spec]:
    """The goal's curve: solid within the limits, and dotted outside them."""
    curve, hover = analysis.goal_curve, "Threshold %{x}<br>%{y}<extra></extra>"
    if curve.is_allowed.all():
        return [line(curve.threshold, curve.value, hovertemplate=hover)]
    dotted = {"color": NEUTRAL, "dash": "dot", "width": 1.5}
    allowed = np.where(curve.is_allowed, curve.value, np.nan)
    return [
        line(curve.threshold, curve.value, "Outside the limits", dotted),
        line(curve.threshold, allowed, "Allowed", hovertemplate=hover),
    ]
