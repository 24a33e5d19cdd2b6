"""The options of `cutline report`, which are also Python's keywords, as a `Request`."""

import math
from collections.abc import Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any, TypeVar, cast, get_args

from ..core.messages import InputError, listed
from ..core.objective import OUTCOMES, Limits
from ..core.option_names import option
from ..reading.derived.periods import DateOrder
from ..reading.options import Coding, Pooling, ReadOptions, ScoreKind, Spelling
from .request import CompareOptions, GoalOptions, Includes, Request, Words

Part = TypeVar("Part")

_ANSWERS = {
    "spelling": Spelling,
    "coding": Coding,
    "score_kind": ScoreKind,
    "dates": DateOrder,
    "per_subject": Pooling,
}


def request_from(options: Mapping[str, Any]) -> Request:
    """An option that is absent, None or empty was not given."""
    given = {name: value for name, value in options.items() if value not in (None, (), "")}
    for name, answers in _ANSWERS.items():
        if name in given and given[name] not in get_args(answers):
            raise InputError(f"{option(name)} must be {listed(get_args(answers), 'or')}.")
    aim, threshold = _aim(given), given.get("threshold")
    if "clear_below" in given and given.get("goal") == "triage":
        raise InputError(f"The goal 'triage' chooses the band. Leave out {option('clear_below')}.")
    if not math.isfinite(given.get("clear_below", 0)):
        raise InputError(f"{option('clear_below')} must be a finite number.")
    return Request(
        _choices(given),
        explains=given.get("explain", False),
        shown_class=given.get("positive"),
        threshold=threshold,
        clear_below=given.get("clear_below"),
        real_rate=given.get("real_rate"),
        aim=aim,
        follows_aim=True,
        by=tuple(dict.fromkeys(given.get("by", ()))),
        dates=given.get("dates"),
        contest=CompareOptions("workload" if threshold is None and aim is None else "as-set"),
        words=Words(
            given.get("case_name", ""),
            given.get("positive_name", ""),
            action=given.get("action", ""),
            scale=given.get("per"),
            title=given.get("title", ""),
            remarks=given.get("remarks", ""),
        ),
        includes=Includes(calibration=given.get("calibration", False), groups="by" in given),
    )


def chooses_threshold(options: Mapping[str, Any]) -> bool:
    """Whether these set one, or give a goal or a limit to choose one by."""
    return any(
        options.get(name) is not None for name in ("threshold", "goal", *vars(Limits()))
    ) or (options.get("beta") not in (None, 1))


def overridden(request: Request, options: Mapping[str, Any]) -> Request:
    """With whatever these options say, and all else as it was."""
    asked, usual = request_from(options), request_from({})
    if chooses_threshold(options):
        request = replace(request, threshold=None, thresholds=(), follows_aim=True)
    if asked.clear_below is not None or (chooses_threshold(options) and asked.aim):
        request = replace(request, clear_below=None, bands=())
    if asked.real_rate is not None:
        request = replace(request, real_rates=())
    if asked.words.positive:
        request = replace(request, words=replace(request.words, positives=()))
    if asked.aim and request.aim:
        costs = dict(request.aim.costs) | dict(asked.aim.costs)
        aim = _merged(request.aim, replace(asked.aim, costs=tuple(costs.items())), GoalOptions())
        asked = replace(asked, aim=aim)
    return _merged(request, asked, usual)


def _merged(base: Part, asked: Part, usual: Part) -> Part:
    if not (is_dataclass(base) and is_dataclass(asked) and is_dataclass(usual)):
        return base if asked == usual else asked
    parts = {
        each.name: _merged(*(getattr(part, each.name) for part in (base, asked, usual)))
        for each in fields(base)
    }
    return cast("Part", replace(cast("Any", base), **parts))


def _choices(given: Mapping[str, Any]) -> ReadOptions:
    names = [each.name for each in fields(ReadOptions)]
    refused: dict[str, Any] = {name: () for name in names if given.get(f"no_{name}")}
    return ReadOptions(**{name: given[name] for name in names if name in given} | refused)


def _aim(given: Mapping[str, Any]) -> GoalOptions | None:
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
