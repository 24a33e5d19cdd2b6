"""From options, as the command line and Python give them, to a `Request`."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast

from ..core.messages import InputError
from ..core.objective import OUTCOMES, Limits
from ..core.option_names import option
from ..reading.options import ReadOptions
from .request import CompareOptions, GoalOptions, Includes, Overridable, Request, Words

Part = TypeVar("Part")


def request_from(options: Mapping[str, Any]) -> Request:
    """The request that these options make. One that is absent, None or empty was not given."""
    given = {name: value for name, value in options.items() if value not in (None, (), "")}
    goal, threshold = _goal(given), given.get("threshold")
    if "clear_below" in given and given.get("goal") == "triage":
        raise InputError(f"The goal 'triage' chooses the band. Leave out {option('clear_below')}.")
    if not math.isfinite(given.get("clear_below", 0)):
        raise InputError(f"{option('clear_below')} must be a finite number.")
    return Request(
        _read_options(given),
        explains=given.get("explain", False),
        shown_class=given.get("positive"),
        threshold=Overridable(threshold),
        clear_below=Overridable(given.get("clear_below")),
        real_rate=Overridable(given.get("real_rate")),
        goal=goal,
        follows_goal=True,
        by=tuple(dict.fromkeys(given.get("by", ()))),
        dates=Overridable(given.get("dates")),
        compare=CompareOptions("workload" if threshold is None and goal is None else "as-set"),
        words=Words(
            given.get("case_name", ""),
            Overridable(given.get("positive_name")),
            action=given.get("action", ""),
            scale=given.get("per"),
            title=given.get("title", ""),
            remarks=given.get("remarks", ""),
        ),
        includes=Includes(calibration=given.get("calibration", False), groups="by" in given),
    )


def chooses_threshold(options: Mapping[str, Any]) -> bool:
    """Whether these options set a threshold, or give a goal or a limit to choose one by."""
    names = "threshold", "goal", *vars(Limits())
    return any(options.get(name) is not None for name in names) or options.get("beta") not in (
        None,
        1,
    )


def overridden(request: Request, options: Mapping[str, Any]) -> Request:
    """The request with whatever these options say, and all else as it was."""
    asked = request_from(options)
    if chooses_threshold(options):
        band = Overridable() if asked.goal else request.clear_below
        request = replace(request, threshold=Overridable(), clear_below=band, follows_goal=True)
    if asked.goal and request.goal:
        costs = dict(request.goal.costs) | dict(asked.goal.costs)
        goal = replace(asked.goal, costs=tuple(costs.items()))
        asked = replace(asked, goal=_merged(request.goal, goal, GoalOptions()))
    return _merged(request, asked, request_from({}))


def _merged(base: Part, asked: Part, default: Part) -> Part:
    """`base`, with each setting in which `asked` differs from the default."""
    if isinstance(base, Overridable) or not all(map(is_dataclass, (base, asked, default))):
        return base if asked == default else asked
    parts = {
        each.name: _merged(*(getattr(part, each.name) for part in (base, asked, default)))
        for each in fields(cast("Any", base))
    }
    return cast("Part", replace(cast("Any", base), **parts))


def _read_options(given: Mapping[str, Any]) -> ReadOptions:
    names = [each.name for each in fields(ReadOptions)]
    refused: dict[str, Any] = {name: () for name in names if given.get(f"no_{name}")}
    return ReadOptions(**{name: given[name] for name in names if name in given} | refused)


def _goal(given: Mapping[str, Any]) -> GoalOptions | None:
    limits = Limits(*(given.get(each.name) for each in fields(Limits)))
    costs = {name: str(given.get(f"cost_{name}", 0)) for name in OUTCOMES}
    costs = {name: text for name, text in costs.items() if text.strip("0.")}
    beta = given.get("beta", 1.0)
    is_choosing = "goal" in given or limits.given() or beta != 1
    if is_choosing and "threshold" in given:
        raise InputError(
            f"Give {option('threshold')}, or a {option('goal')} or limit that chooses one, but "
            "not both."
        )
    if not is_choosing and not costs:
        return None
    return GoalOptions(given.get("goal"), beta, limits, costs=tuple(costs.items()))
