"""Everything that the user has decided. The command, Python, the address and the page build one."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Generic, Literal, Self, TypeVar

from ..core.messages import InputError
from ..core.objective import Goal, Limits
from ..core.option_names import option
from ..reading.derived.periods import DateOrder
from ..reading.options import ReadOptions

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")

# Where models' mistakes are counted: flagging or catching equally many, each at the threshold that
# the goal chooses for it, or each at its threshold in force.
MatchOn = Literal["workload", "recall", "own", "as-set"]
CostTexts = tuple[tuple[str, str], ...]  # by outcome ("fn"): a number, or the name of a column

MOST_SCALE = 10**12


@dataclass(frozen=True)
class Overridable(Generic[Key, Value]):
    """A setting with one value for everything, and others for single models, classes or columns.

    >>> rate = Overridable(0.5).set("fraud", 0.01)
    >>> rate.get("fraud"), rate.get("spam"), rate.unset("fraud").get("fraud")
    (0.01, 0.5, 0.5)
    """

    default: Value | None = None
    overrides: tuple[tuple[Key, Value | None], ...] = ()  # in the order that they were set

    def get(self, *keys: Key) -> Value | None:
        """The override of the first of these keys that has one, or else the default."""
        overrides = dict(self.overrides)
        return next((overrides[key] for key in keys if key in overrides), self.default)

    def set(self, key: Key, value: Value | None) -> Self:
        return replace(self, overrides=(*self.unset(key).overrides, (key, value)))

    def unset(self, *keys: Key) -> Self:
        return replace(self, overrides=tuple(x for x in self.overrides if x[0] not in keys))

    @property
    def keys(self) -> list[Key]:
        return [key for key, _ in self.overrides]

    @property
    def values(self) -> list[Value]:
        """The default and the overrides, where they are not None."""
        every = self.default, *(value for _, value in self.overrides)
        return [value for value in every if value is not None]


@dataclass(frozen=True)
class Group:
    """The rows with one value of a column."""

    column: str
    value: str


@dataclass(frozen=True)
class Scope:
    """The scores that a threshold is for. Names, unlike positions, outlast a change of reading."""

    model: str
    shown_class: str | None = None
    label: str | None = None
    is_negated: bool = False  # a reversed raw score has another range
    group: Group | None = None

    @property
    def lookup(self) -> tuple["Scope", "Scope"]:
        """The keys to look a setting up by: a group falls back on all rows."""
        return self, replace(self, group=None)


@dataclass(frozen=True)
class GoalOptions:
    """What a threshold should achieve, as typed. `Analysis.objective` resolves it on the data."""

    name: Goal | None = None  # None: the one that the limits and costs imply
    beta: float = 1.0
    limits: Limits = field(default_factory=Limits)
    max_share: float | None = None  # of cases flagged; the tighter of this and the limits holds
    costs: CostTexts = ()


@dataclass(frozen=True)
class CompareOptions:
    """The operating point at which models are compared, and which two."""

    match_on: MatchOn = "workload"
    target: float | None = None  # cases flagged or caught. None follows the threshold
    pair: tuple[str, str] | None = None  # a model, and the one that it is judged against


@dataclass(frozen=True)
class Words:
    """The presenter's words. Anything left empty takes its default."""

    case: str = ""
    positive: Overridable[str, str] = field(default_factory=Overridable)  # by class or label
    action: str = ""
    scale: int | None = None
    title: str = ""
    remarks: str = ""

    def __post_init__(self) -> None:
        if self.scale is not None and not 1 <= self.scale <= MOST_SCALE:
            raise InputError(f"{option('per')} must be from 1 to {MOST_SCALE:,}.")


@dataclass(frozen=True)
class Includes:
    """What a report holds beyond the model's results. None includes a part where it applies."""

    choice: bool | None = None
    calibration: bool | None = None
    comparison: bool = True
    groups: bool = False  # their names are the file's data


@dataclass(frozen=True)
class Request:
    """With the data, this determines every result."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    explains: bool = False  # whether the results give each column's role and the reason

    model: str | None = None  # None: the first
    shown_class: str | None = None  # with many classes, the one that stands against the rest
    group: Group | None = None  # the one open in the explorer

    threshold: Overridable[Scope, float] = field(default_factory=Overridable)
    clear_below: Overridable[Scope, float] = field(default_factory=Overridable)  # a review band
    pin: Overridable[Scope, float] = field(default_factory=Overridable)
    goal: GoalOptions | None = None
    follows_goal: bool = False  # whether its choice, where no threshold is set, is in force

    by: tuple[str, ...] = ()
    dates: Overridable[str, DateOrder] = field(default_factory=Overridable)  # by column
    compare: CompareOptions = field(default_factory=CompareOptions)

    # The rate of positives to which the cases are reweighted, by class or label.
    real_rate: Overridable[str, float] = field(default_factory=Overridable)
    top_share: float = 0.05  # of the list, for "what if we check only the top"

    words: Words = field(default_factory=Words)
    includes: Includes = field(default_factory=Includes)
    against: str = ""  # a saved analysis of other data that this came from, as its JSON

    def __post_init__(self) -> None:
        if not all(0 < rate < 1 for rate in self.real_rate.values):
            raise InputError(
                f"{option('real_rate')} is a share between 0 and 1: for 2%, write 0.02."
            )
        if not 0 < self.top_share <= 1:
            raise InputError("The share of the list that is checked must be over 0, and up to 1.")

    def at_threshold(self, scope: Scope, threshold: float | None) -> "Request":
        """Set a threshold, or unset it with None. A comparison then follows the one set last."""
        compare = self.compare if scope.group else replace(self.compare, target=None)
        if threshold is None:
            return replace(self, threshold=self.threshold.unset(scope), compare=compare)
        return replace(self, threshold=self.threshold.set(scope, threshold), compare=compare)

    def with_band(self, scope: Scope, clear_below: float | None) -> "Request":
        """Set where review begins, or have no band with None."""
        return replace(self, clear_below=self.clear_below.set(scope, clear_below))

    def in_group(self, group: Group | None) -> "Request":
        """Open a group, or none. A threshold tried in a group lasts as long as that is open."""
        scopes = *self.threshold.keys, *self.clear_below.keys
        closed = [scope for scope in scopes if scope.group not in (None, group)]
        threshold, clear_below = self.threshold.unset(*closed), self.clear_below.unset(*closed)
        return replace(self, group=group, threshold=threshold, clear_below=clear_below)

    def for_the_page(self) -> "Request":
        """On the page a goal only advises, and models are compared on equal terms."""
        match_on = "workload" if self.compare.match_on == "as-set" else self.compare.match_on
        return replace(self, follows_goal=False, compare=replace(self.compare, match_on=match_on))
