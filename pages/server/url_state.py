"""The request in the address bar, so that it serves as a link, and Back as an undo.

Of an upload it holds only a random key and positions: addresses end up in histories and logs.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import msgspec

from metrics.analysis import AnyAnalysis, analyse
from metrics.analysis.analysis import Analysis
from metrics.analysis.request import CostTexts, GoalOptions, Group, Request
from metrics.core.messages import InputError
from metrics.core.objective import Goal, Limits
from metrics.core.predictions import MAX_CASES
from metrics.reading.dataset import AnyDataset, MultilabelDataset
from metrics.reading.derived.costs import typed_amount
from metrics.reading.options import ALL, ReadOptions
from metrics.samples import SAMPLES
from metrics.saved.schema import PageState
from metrics.views.numbers import threshold_text

from .upload_store import Data, Upload

GOALS: dict[Goal, str] = {
    "f1": "Best balance (F1)",
    "cost": "Least cost",
    "recall": "Catch the most",
    "precision": "Best precision",
    "accuracy": "Best accuracy",
    "youden": "Youden's index",
    "triage": "Least review",
}
COSTS = ("fn", "fp", "tp", "tn")  # in the order that the page asks for them
SHARES = ("min_recall", "min_precision", "max_fpr")
BETAS = (0.01, 100.0)

Query = Mapping[str, str]


def as_percent(share: float | None) -> float | None:
    return None if share is None else round(share * 100, 10)


def as_share(percent: float | None) -> float | None:
    return None if percent is None else round(percent / 100, 12)


def usual_costs(data_key: str) -> dict[str, str]:
    sample = SAMPLES.get(data_key)
    miss, review = (sample and sample.costs) or (None, None)
    return {"fn": miss or "5", "fp": review or "1", "tp": review or "0", "tn": "0"}


def with_goal(options: GoalOptions, goal: Goal, costs: CostTexts, data_key: str) -> GoalOptions:
    """The options under another goal. Only "cost" takes the costs, and the usual for any others."""
    # Limits that two thresholds share between them could seldom be met by one.
    if options.name == "triage" != goal:
        options = replace(options, limits=Limits())
    elif goal == "triage" and not options.limits.given():
        options = replace(options, limits=Limits(min_recall=0.95, max_fpr=0.01))
    filled = usual_costs(data_key) | dict(costs) if goal == "cost" else {}
    return replace(options, name=goal, costs=tuple(filled.items()))


def query_of(data: Data, analysis: AnyAnalysis, state: PageState) -> dict[str, str]:
    """The address's parameters for the selected data, label, model, class and settings."""
    request, is_private = analysis.request, isinstance(data, Upload)
    found: dict[str, object] = {
        "label": _label_position(analysis.dataset),
        "model": analysis.model_index or None,
    }
    threshold, clear_below = request.threshold.default, request.clear_below.default
    if isinstance(analysis, Analysis):
        found |= {"class": analysis.class_index, "group": _group_position(data, analysis)}
        threshold, clear_below = analysis.set_threshold, analysis.clear_below
    if not is_private:
        usual = vars(ReadOptions())
        reading = {name: x for name, x in vars(request.reading).items() if x != usual[name]}
        is_reread = request.reading != data.request.reading
        found |= {
            "reading": msgspec.json.encode(reading).decode() if is_reread else None,
            "threshold": None if threshold is None else threshold_text(threshold),
            "clear": None if clear_below is None else threshold_text(clear_below),
            "rate": as_percent(analysis.design.real_rate),
            "by": request.by[0] if request.by else None,
            **(_goal_parts(request.goal, state.spare_costs) if request.goal else {}),
        }
    return {name: str(value) for name, value in found.items() if value is not None}


def reading_in(query: Query, data: Data) -> ReadOptions:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(query.get("reading", ""), type=ReadOptions)
    return data.request.reading


def _label_position(dataset: AnyDataset) -> str | int | None:
    if isinstance(dataset, MultilabelDataset):
        return ALL
    labels, label = dataset.alternatives.get("label", ()), dataset.roles.label
    return labels.index(label) if label in labels else None


def _group_position(data: Data, analysis: Analysis) -> str | None:
    if (group := analysis.request.group) is None:
        return None
    index = analysis.grouping(group.column).names.index(group.value)
    is_private = isinstance(data, Upload)
    column = analysis.dataset.other_columns.index(group.column) if is_private else group.column
    return f"{column}:{index}"


def _at_label(query: Query, analysis: AnyAnalysis) -> AnyAnalysis:
    dataset, request, position = analysis.dataset, analysis.request, query.get("label")
    label = _at(position, dataset.alternatives.get("label", ()))
    is_known = label is not None or (position == ALL and "label" in dataset.alternatives)
    if not is_known or position == str(_label_position(dataset)):
        return analysis
    reading = dataset.reading_of(label, request.reading)
    return analyse(dataset.table, replace(request, reading=reading))


def at_place(query: Query, data: Data, analysis: AnyAnalysis) -> Request:
    """The request at the label, model, class and group that the query names, where they exist."""
    analysis = _at_label(query, analysis)
    model = _at(query.get("model"), analysis.dataset.model_names)
    group, shown_class = None, None
    if isinstance(analysis, Analysis):
        whole, group = analysis.dataset.predictions, _group_in(query, data, analysis)
        shown_class = None if whole.is_binary else _at(query.get("class"), whole.classes)
    return replace(analysis.request.in_group(group), model=model, shown_class=shown_class)


def _group_in(query: Query, data: Data, analysis: Analysis) -> Group | None:
    others = analysis.dataset.other_columns
    column, _, position = query.get("group", "").rpartition(":")
    name = _at(column, others) if isinstance(data, Upload) else column
    if name is not None and name in others:
        with suppress(InputError):
            value = _at(position, analysis.grouping(name).names)
            return None if value is None else Group(name, value)
    return None


def as_linked(query: Query, data: Data, analysis: AnyAnalysis) -> Request:
    """The request as the query has it, and as this browser last had it where that is silent."""
    analysis = _at_label(query, analysis)
    request, others = at_place(query, data, analysis), analysis.dataset.other_columns
    if isinstance(data, Upload):
        return request
    if isinstance(placed := analyse(analysis.dataset, request), Analysis):
        request = _with_numbers(query, placed)
    if query.get("by") in others:
        request = replace(request, by=(query["by"],))
    goal = _goal_in(query, costs_in(query, data, others), data.key)
    return replace(request, goal=goal or request.goal)


def _with_numbers(query: Query, analysis: Analysis) -> Request:
    """The request with the query's threshold, band and real rate."""
    request = analysis.request
    if (threshold := _number(query.get("threshold"))) not in (None, analysis.set_threshold):
        request = request.at_threshold(analysis.scope, threshold)
    if (low := _number(query.get("clear"))) not in (None, analysis.clear_below):
        request = request.with_band(analysis.scope, low)
    if 0 < (rate := as_share(_number(query.get("rate"))) or 0) < 1:
        request = replace(request, real_rate=request.real_rate.set(analysis.caught, rate))
    return request


def _goal_parts(goal: GoalOptions, spare_costs: CostTexts) -> dict[str, object]:
    most = goal.limits.max_flagged
    return {
        "goal": goal.name,
        "beta": None if goal.beta == 1 else goal.beta,
        "most": None if most is None else int(most),
        "share": as_percent(goal.max_share),
        **{name: as_percent(getattr(goal.limits, name)) for name in SHARES},
        **dict(goal.costs or spare_costs),
    }


def costs_in(query: Query, data: Data, columns: Sequence[str]) -> CostTexts:
    """Those of the query's costs that are numbers, or name one of these columns."""
    costs = [] if isinstance(data, Upload) else [(name, query.get(name, "")) for name in COSTS]
    return tuple((name, x) for name, x in costs if x in columns or typed_amount(x) is not None)


def _goal_in(query: Query, costs: CostTexts, data_key: str) -> GoalOptions | None:
    def share(name: str) -> float | None:
        return as_share(_number(query.get(name), 0, 100))

    most = _number(query.get("most"), 0, MAX_CASES, int)
    options = GoalOptions(
        beta=_number(query.get("beta"), *BETAS) or 1.0,
        limits=Limits(**{name: share(name) for name in SHARES}, max_flagged=most),
        max_share=share("share"),
    )
    goal = cast("Goal | None", query["goal"] if query.get("goal") in GOALS else None)
    is_given = goal or costs or options != GoalOptions()
    return with_goal(options, goal or "f1", costs, data_key) if is_given else None


def _number(
    text: str | None,
    low: float = -math.inf,
    high: float = math.inf,
    kind: Callable[[str], float] = float,
) -> float | None:
    with suppress(ValueError):
        if low <= (number := kind(text or "")) <= high and math.isfinite(number):
            return number
    return None


def _at(position: str | None, names: Sequence[str]) -> str | None:
    return next((name for index, name in enumerate(names) if str(index) == position), None)
