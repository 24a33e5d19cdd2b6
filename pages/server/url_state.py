"""The request in the address bar, so that it serves as a link, and Back as an undo.

Of an upload it holds only a random key and positions: addresses end up in histories and logs.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import cast

import msgspec

from metrics.analysis.analysis import Analysis
from metrics.analysis.request import GoalOptions, Group, Request, with_entry
from metrics.core.messages import InputError
from metrics.core.objective import Goal, Limits
from metrics.core.predictions import MAX_CASES
from metrics.reading.dataset import Dataset
from metrics.reading.derived.costs import typed_amount
from metrics.reading.options import ALL, ReadOptions
from metrics.samples import SAMPLES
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
OUTCOMES = {
    "fn": "A miss costs",
    "fp": "A false alarm costs",
    "tp": "A catch costs",
    "tn": "A right clearance costs",
}
SHARES = {
    "min_recall": "Recall at least (%)",
    "min_precision": "Precision at least (%)",
    "max_fpr": "False-positive rate at most (%)",
}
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


def with_goal(aim: GoalOptions, goal: Goal, data_key: str) -> GoalOptions:
    costs = aim.costs or aim.spare_costs
    # Limits that two thresholds share between them could seldom be met by one.
    if aim.goal == "triage" != goal:
        aim = replace(aim, limits=Limits())
    elif goal == "triage" and not aim.limits.given():
        aim = replace(aim, limits=Limits(min_recall=0.95, max_fpr=0.01))
    if goal != "cost":
        return replace(aim, goal=goal, costs=(), spare_costs=costs)
    filled = usual_costs(data_key) | dict(costs)
    return replace(aim, goal=goal, costs=tuple(filled.items()), spare_costs=())


def query_of(data: Data, analysis: Analysis) -> dict[str, str]:
    request, is_private = analysis.request, isinstance(data, Upload)
    parts = {"model": analysis.model_index or None, "class": analysis.class_index}
    found: dict[str, object] = {"label": _label_position(analysis.dataset), **parts}
    if group := request.group:
        index = analysis.grouping(group.column).names.index(group.value)
        column = analysis.dataset.other_columns.index(group.column) if is_private else group.column
        found["group"] = f"{column}:{index}"
    if not is_private:
        threshold, usual = analysis.set_threshold, vars(ReadOptions())
        reading = {
            name: each for name, each in vars(request.reading).items() if each != usual[name]
        }
        found |= {
            "reading": None
            if request.reading == data.request.reading
            else msgspec.json.encode(reading).decode(),
            "threshold": None if threshold is None else threshold_text(threshold),
            "clear": None if analysis.clear_below is None else threshold_text(analysis.clear_below),
            "rate": as_percent(analysis.design.real_rate),
            "by": request.by[0] if request.by else None,
            **(_aim_parts(request.aim) if request.aim else {}),
        }
    return {name: str(value) for name, value in found.items() if value is not None}


def reading_in(query: Query, data: Data) -> ReadOptions:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(query.get("reading", ""), type=ReadOptions)
    return data.request.reading


def _label_position(dataset: Dataset) -> str | int | None:
    labels, label = dataset.alternatives.get("label", ()), dataset.roles.label
    return ALL if dataset.all_labels else labels.index(label) if label in labels else None


def _at_label(query: Query, analysis: Analysis) -> Analysis:
    dataset, request, position = analysis.dataset, analysis.request, query.get("label")
    label = _at(position, dataset.alternatives.get("label", ()))
    is_known = label is not None or (position == ALL and "label" in dataset.alternatives)
    if not is_known or position == str(_label_position(dataset)):
        return analysis
    reading = dataset.reading_of(label, request.reading)
    return Analysis(dataset.table, replace(request, reading=reading))


def at_place(query: Query, data: Data, analysis: Analysis) -> Request:
    """With the label, model, class and group that it names. What makes no sense is passed over."""
    analysis = _at_label(query, analysis)
    whole, others = analysis.dataset.predictions, analysis.dataset.other_columns
    column, _, position = query.get("group", "").rpartition(":")
    name, group = _at(column, others) if isinstance(data, Upload) else column, None
    if name is not None and name in others:
        with suppress(InputError):
            value = _at(position, analysis.grouping(name).names)
            group = None if value is None else Group(name, value)
    return replace(
        analysis.request.in_group(group),
        model=_at(query.get("model"), [model.name for model in whole.models]),
        shown_class=None if whole.is_binary else _at(query.get("class"), whole.classes),
    )


def as_linked(query: Query, data: Data, analysis: Analysis) -> Request:
    """The query holds wherever it speaks, and the browser's own earlier request elsewhere."""
    analysis = _at_label(query, analysis)
    request, others = at_place(query, data, analysis), analysis.dataset.other_columns
    if isinstance(data, Upload):
        return request
    placed = Analysis(analysis.dataset, request)
    if (threshold := _number(query.get("threshold"))) not in (None, placed.set_threshold):
        request = request.at_threshold(placed.scope, threshold)
    if (low := _number(query.get("clear"))) not in (None, placed.clear_below):
        request = request.with_band(placed.scope, low)
    if 0 < (rate := as_share(_number(query.get("rate"))) or 0) < 1:
        request = replace(request, real_rates=with_entry(request.real_rates, placed.caught, rate))
    if query.get("by") in others:
        request = replace(request, by=(query["by"],))
    return replace(request, aim=_aim_in(query, others, data.key) or request.aim)


def _aim_parts(aim: GoalOptions) -> dict[str, object]:
    most = aim.limits.max_flagged
    return {
        "goal": aim.goal,
        "beta": None if aim.beta == 1 else aim.beta,
        "most": None if most is None else int(most),
        "share": as_percent(aim.max_share),
        **{name: as_percent(getattr(aim.limits, name)) for name in SHARES},
        **dict(aim.costs or aim.spare_costs),
    }


def _aim_in(query: Query, columns: Sequence[str], key: str) -> GoalOptions | None:
    def share(name: str) -> float | None:
        return as_share(_number(query.get(name), 0, 100))

    most = _number(query.get("most"), 0, MAX_CASES, int)
    costs = [(name, query.get(name, "")) for name in OUTCOMES]
    aim = GoalOptions(
        beta=_number(query.get("beta"), *BETAS) or 1.0,
        limits=Limits(**{name: share(name) for name in SHARES}, max_flagged=most),
        max_share=share("share"),
        spare_costs=tuple(c for c in costs if c[1] in columns or typed_amount(c[1]) is not None),
    )
    goal = cast("Goal | None", query["goal"] if query.get("goal") in GOALS else None)
    return with_goal(aim, goal or "f1", key) if goal or aim != GoalOptions() else None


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
