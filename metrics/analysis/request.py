"""All that the user has said. The command line, Python, the address and the page only build one."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from typing import Literal, TypeVar

from ..core.messages import InputError
from ..core.objective import Goal, Limits
from ..core.option_names import option
from ..reading.derived.periods import DateOrder
from ..reading.options import ReadOptions

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
Pairs = tuple[tuple[Key, Value], ...]  # a mapping that is frozen, and whose keys need not be text

# Where models' mistakes are counted: flagging or catching equally many, each at the threshold that
# the aim chooses for it, or each at its threshold in force.
MatchOn = Literal["workload", "recall", "own", "as-set"]

MOST_SCALE = 10**12


def with_entry(pairs: Pairs[Key, Value], key: Key, value: Value | None) -> Pairs[Key, Value]:
    """
    >>> with_entry((("a", 1), ("b", 2)), "a", None), with_entry((), "a", 3)
    ((('b', 2),), (('a', 3),))
    """
    others = tuple(pair for pair in pairs if pair[0] != key)
    return others if value is None else (*others, (key, value))


@dataclass(frozen=True)
class Group:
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


@dataclass(frozen=True)
class GoalOptions:
    """What a threshold should achieve."""

    goal: Goal | None = None  # None: the one that the limits and costs imply
    beta: float = 1.0
    limits: Limits = field(default_factory=Limits)
    max_share: float | None = None  # of cases flagged; the tighter of this and the limits holds
    costs: Pairs[str, str] = ()  # by outcome ("fn"): a number, or the name of a column
    spare_costs: Pairs[str, str] = ()  # set aside under another goal, for when "cost" returns


@dataclass(frozen=True)
class CompareOptions:
    """How models are compared."""

    footing: MatchOn = "workload"
    target: float | None = None  # cases flagged or caught. None follows the threshold
    pair: tuple[str, str] | None = None  # a model, and the one that it is judged against


@dataclass(frozen=True)
class Words:
    """The presenter's words. Anything left empty takes its default."""

    case: str = ""
    positive: str = ""
    positives: Pairs[str, str] = ()  # in place of `positive`, by the class or label to be caught
    action: str = ""
    scale: int | None = None
    title: str = ""
    remarks: str = ""

    def __post_init__(self) -> None:
        if self.scale is not None and not 1 <= self.scale <= MOST_SCALE:
            raise InputError(f"{option('per')} must be from 1 to {MOST_SCALE:,}.")

    def positive_for(self, caught: str) -> str:
        return dict(self.positives).get(caught, self.positive)


@dataclass(frozen=True)
class Includes:
    """What a report holds beyond the model's results. None: so where it applies."""

    choice: bool | None = None
    calibration: bool | None = None
    comparison: bool = True
    groups: bool = False  # their names are the file's data


@dataclass(frozen=True)
class Request:
    reading: ReadOptions = field(default_factory=ReadOptions)
    explains: bool = False  # whether the results give each column's role and the reason

    model: str | None = None  # None: the first
    shown_class: str | None = None  # with many classes, the one that stands against the rest
    group: Group | None = None  # the one open in the explorer

    threshold: float | None = None  # for whatever has none in `thresholds`
    thresholds: Pairs[Scope, float] = ()
    clear_below: float | None = None  # where review begins, for whatever has no entry in `bands`
    bands: Pairs[Scope, float | None] = ()
    pins: Pairs[Scope, float] = ()
    aim: GoalOptions | None = None
    follows_aim: bool = False  # whether its choice, where no threshold is set, is in force

    by: tuple[str, ...] = ()
    dates: DateOrder | None = None
    column_dates: Pairs[str, DateOrder] = ()  # in place of `dates`
    is_scanning: bool = False
    contest: CompareOptions = field(default_factory=CompareOptions)

    real_rate: float | None = None  # of positives, to which the cases are reweighted
    real_rates: Pairs[str, float] = ()  # in its place, by the class or label to be caught
    top_share: float = 0.05  # of the list, for "what if we check only the top"

    words: Words = field(default_factory=Words)
    includes: Includes = field(default_factory=Includes)
    against: str = ""  # a saved analysis of other data that this came from, as its JSON

    def __post_init__(self) -> None:
        rates = self.real_rate, *dict(self.real_rates).values()
        if not all(rate is None or 0 < rate < 1 for rate in rates):
            raise InputError(
                f"{option('real_rate')} is a share between 0 and 1: for 2%, write 0.02."
            )
        if not 0 < self.top_share <= 1:
            raise InputError("The share of the list that is checked must be over 0, and up to 1.")

    def at_threshold(self, scope: Scope, threshold: float | None) -> "Request":
        """A comparison follows the threshold of all rows that was set last."""
        contest = self.contest if scope.group else replace(self.contest, target=None)
        thresholds = with_entry(self.thresholds, scope, threshold)
        return replace(self, thresholds=thresholds, contest=contest)

    def with_band(self, scope: Scope, clear_below: float | None) -> "Request":
        return replace(self, bands=tuple((dict(self.bands) | {scope: clear_below}).items()))

    def in_group(self, group: Group | None) -> "Request":
        """A threshold tried in a group lasts as long as the group is open."""
        kept = tuple(pair for pair in self.thresholds if pair[0].group in (None, group))
        bands = tuple(pair for pair in self.bands if pair[0].group in (None, group))
        return replace(self, group=group, thresholds=kept, bands=bands)

    def for_the_page(self) -> "Request":
        """There a goal only advises, and models are compared on equal terms."""
        is_equal = self.contest.footing != "as-set"
        contest = self.contest if is_equal else replace(self.contest, footing="workload")
        return replace(self, follows_aim=False, contest=contest)

    def dates_of(self, column: str) -> DateOrder | None:
        return dict(self.column_dates).get(column, self.dates)
