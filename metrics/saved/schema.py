"""The keys of a saved analysis, and their conversion to and from the classes that the code uses.

Users keep these files for years. A change here is a change of format: raise `FORMAT`, migrate the
older ones in `format.py`, and add a file to tests/saved_formats. Renaming a field anywhere else
changes only the conversions below. `ReadOptions`, `Limits` and `Estimate` appear as they are,
since their fields are the public names of options and JSON keys.
"""

from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from ..analysis import request as asked
from ..analysis.request import Overridable
from ..core.intervals import Estimate
from ..core.objective import Limits
from ..reading.options import ReadOptions

FORMAT = 2

Key = TypeVar("Key")
Value = TypeVar("Value")
Target = TypeVar("Target")
Pairs = tuple[tuple[Key, Value], ...]  # a mapping whose keys need not be text
DateOrder = Literal["day-first", "month-first"]


@dataclass(frozen=True)
class DataFile:
    name: str
    sha256: str


@dataclass(frozen=True)
class Decision:
    """What production code must do, in the terms of the user's own file."""

    model: str
    columns: tuple[str, ...]
    # From the columns' numbers to the score.
    steps: tuple[Literal["percent", "exp", "softmax", "confidence", "reversed"], ...]
    score: str  # the same as a formula, for people
    positive: str | None
    flag_when: Literal[">="] | None
    threshold: float | None
    clear_below: float | None = None  # scores from here up to the threshold go to review
    subject: str | None = None  # a column: one decision is made for all rows with the same value
    per_subject: Literal["mean", "max"] | None = None  # on their scores, pooled this way
    model_column: str | None = None  # where rows name their model, the decision is for those
    model_name: str | None = None  # with this name


@dataclass(frozen=True)
class StoredGroup:
    column: str
    value: str


@dataclass(frozen=True)
class StoredScope:
    model: str
    shown_class: str | None = None
    label: str | None = None
    is_negated: bool = False
    group: StoredGroup | None = None


@dataclass(frozen=True)
class StoredGoal:
    goal: Literal["f1", "youden", "accuracy", "recall", "precision", "cost", "triage"] | None = None
    beta: float = 1.0
    limits: Limits = field(default_factory=Limits)
    max_share: float | None = None
    costs: Pairs[str, str] = ()
    spare_costs: Pairs[str, str] = ()


@dataclass(frozen=True)
class StoredCompare:
    footing: Literal["workload", "recall", "own", "as-set"] = "workload"
    target: float | None = None
    pair: tuple[str, str] | None = None


@dataclass(frozen=True)
class StoredWords:
    case: str = ""
    positive: str = ""
    positives: Pairs[str, str] = ()
    action: str = ""
    scale: int | None = None
    title: str = ""
    remarks: str = ""


@dataclass(frozen=True)
class StoredIncludes:
    choice: bool | None = None
    calibration: bool | None = None
    comparison: bool = True
    groups: bool = False


@dataclass(frozen=True)
class StoredRequest:
    reading: ReadOptions = field(default_factory=ReadOptions)
    model: str | None = None
    shown_class: str | None = None
    group: StoredGroup | None = None
    threshold: float | None = None
    thresholds: Pairs[StoredScope, float] = ()
    clear_below: float | None = None
    bands: Pairs[StoredScope, float | None] = ()
    pins: Pairs[StoredScope, float] = ()
    aim: StoredGoal | None = None
    by: tuple[str, ...] = ()
    dates: DateOrder | None = None
    column_dates: Pairs[str, DateOrder] = ()
    is_scanning: bool = False
    contest: StoredCompare = field(default_factory=StoredCompare)
    real_rate: float | None = None
    real_rates: Pairs[str, float] = ()
    top_share: float = 0.05
    words: StoredWords = field(default_factory=StoredWords)
    includes: StoredIncludes = field(default_factory=StoredIncludes)


@dataclass(frozen=True)
class StoredReference:
    rows: int
    total: float
    independent: float
    threshold: float | None
    metrics: dict[str, Estimate]
    recalls: dict[str, Estimate] = field(default_factory=dict)
    clear_below: float | None = None
    class_shares: tuple[float, ...] = ()
    completeness: dict[str, Estimate] = field(default_factory=dict)
    scored_by_class: dict[str, Estimate] = field(default_factory=dict)
    part: Literal["training", "validation", "test"] | None = None


@dataclass(frozen=True)
class StoredAnalysis:
    data: tuple[DataFile, ...]
    decision: Decision
    request: StoredRequest
    reference: StoredReference


@dataclass(frozen=True)
class StoredLabel:
    decision: Decision
    reference: StoredReference
    is_limited: bool = True


@dataclass(frozen=True)
class StoredLabels:
    data: tuple[DataFile, ...]
    model: str
    rows: int
    labels: dict[str, StoredLabel]
    request: StoredRequest


@dataclass(frozen=True)
class PageState:
    """What the page remembers beside the request. It changes no result."""

    is_scanning: bool = False
    spare_costs: Pairs[str, str] = ()  # set aside under another goal, for when "cost" returns


def copied(source: object, target: type[Target]) -> Target:
    """One class as another with the same fields. A number keeps its type: a count stays whole."""
    return target(**vars(source))


def stored_request(request: asked.Request, page: PageState) -> StoredRequest:
    def by_scope(setting: Overridable[asked.Scope, float]) -> Pairs[StoredScope, Any]:
        return tuple((_scope(key, StoredScope, StoredGroup), at) for key, at in setting.overrides)

    def known(pairs: Pairs[Key, Value | None]) -> Pairs[Key, Value]:
        return tuple((key, value) for key, value in pairs if value is not None)

    goal, compare, words = request.goal, request.compare, request.words
    return StoredRequest(
        request.reading,
        request.model,
        request.shown_class,
        group=copied(request.group, StoredGroup) if request.group else None,
        threshold=request.threshold.default,
        thresholds=known(by_scope(request.threshold)),
        clear_below=request.clear_below.default,
        bands=by_scope(request.clear_below),
        pins=known(by_scope(request.pin)),
        aim=None
        if goal is None
        else StoredGoal(
            goal.name, goal.beta, goal.limits, goal.max_share, goal.costs, page.spare_costs
        ),
        by=request.by,
        dates=request.dates.default,
        column_dates=known(request.dates.overrides),
        is_scanning=page.is_scanning,
        contest=StoredCompare(compare.match_on, compare.target, compare.pair),
        real_rate=request.real_rate.default,
        real_rates=known(request.real_rate.overrides),
        top_share=request.top_share,
        words=StoredWords(
            words.case,
            words.positive.default or "",
            known(words.positive.overrides),
            words.action,
            words.scale,
            words.title,
            words.remarks,
        ),
        includes=copied(request.includes, StoredIncludes),
    )


def request_in(stored: StoredRequest) -> tuple[asked.Request, PageState]:
    def by_scope(pairs: Pairs[StoredScope, float | None]) -> Pairs[asked.Scope, float | None]:
        return tuple((_scope(key, asked.Scope, asked.Group), at) for key, at in pairs)

    goal, compare, words = stored.aim, stored.contest, stored.words
    request = asked.Request(
        stored.reading,
        model=stored.model,
        shown_class=stored.shown_class,
        group=copied(stored.group, asked.Group) if stored.group else None,
        threshold=Overridable(stored.threshold, by_scope(stored.thresholds)),
        clear_below=Overridable(stored.clear_below, by_scope(stored.bands)),
        pin=Overridable(None, by_scope(stored.pins)),
        goal=None
        if goal is None
        else asked.GoalOptions(goal.goal, goal.beta, goal.limits, goal.max_share, goal.costs),
        by=stored.by,
        dates=Overridable(stored.dates, stored.column_dates),
        compare=asked.CompareOptions(compare.footing, compare.target, compare.pair),
        real_rate=Overridable(stored.real_rate, stored.real_rates),
        top_share=stored.top_share,
        words=asked.Words(
            words.case,
            Overridable(words.positive or None, words.positives),
            words.action,
            words.scale,
            words.title,
            words.remarks,
        ),
        includes=copied(stored.includes, asked.Includes),
    )
    return request, PageState(stored.is_scanning, goal.spare_costs if goal else ())


def _scope(scope: asked.Scope | StoredScope, target: type[Target], group_type: type) -> Target:
    return target(**vars(scope) | {"group": scope.group and copied(scope.group, group_type)})
