"""Rules, the decisions that they make, and the one place where a column gets or loses a role."""

from collections.abc import Callable, Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field
from typing import Generic, Literal, TypeVar, get_args

from ...core.messages import Question, listed
from ..options import ReadOptions
from ..table.columns import Column, profile
from ..table.grid import Grid

Role = Literal["truth", "score", "predicted", "count", "model_column", "split", "weight", "subject"]
OUTPUTS: tuple[Role, ...] = ("score", "predicted")

# A rule is shown the columns that are still open to its role, and finds some of them. It
#   gives      them the role;
#   denies     them the role;
#   prefers    them: if it finds any, the others are denied the role;
#   withdraws  the role from them (it is shown the columns that hold it, except the user's choices);
#   asks       the user, with them as the answers.
Verb = Literal["gives", "denies", "prefers", "withdraws", "asks"]

CHOSEN = "chosen"
MOST_ANSWERS = 30

Context = TypeVar("Context")
Columns = Sequence[Column]
Matches = Iterable[Column]
Finder = Callable[[Context, Columns], Matches]


@dataclass(frozen=True, eq=False)
class RoleRule:
    """What a rule does to the columns that it matches, and the reason that `--explain` prints."""

    code: str
    verb: Verb
    roles: tuple[Role, ...]
    sentence: str  # completes "…, since"; or the question, in which {} stands for the columns
    note: str = ""  # where the decision is open to doubt: the code of the note that tells of it


@dataclass(frozen=True)
class RoleDecision:
    """The rule that last gave or denied one role to one column."""

    column: str
    role: Role
    rule: RoleRule


class RoleAssignment:
    """The roles given and denied so far. A later rule may withdraw what an earlier one gave."""

    def __init__(self, grid: Grid, read_options: ReadOptions) -> None:
        self.grid, self.read_options, self.columns = grid, read_options, profile(grid)
        self.decisions: dict[tuple[str, Role], RoleDecision] = {}
        self._roles: dict[Column, Role] = {}
        self._decided: dict[Role, set[Column]] = {role: set() for role in get_args(Role)}

    def branch(self) -> "RoleAssignment":
        """A copy that can take further decisions without changing this one."""
        other = copy(self)
        other.decisions, other._roles = dict(self.decisions), dict(self._roles)
        other._decided = {role: set(columns) for role, columns in self._decided.items()}
        return other

    def decide(self, rule: RoleRule, column: Column) -> None:
        """Apply a rule to a column. Of several denials of one role, the first is kept."""
        for role in rule.roles:
            holds_it = self._roles.get(column) == role
            if (column.name, role) in self.decisions and not holds_it and rule.verb != "gives":
                continue
            self.decisions.pop((column.name, role), None)
            self.decisions[column.name, role] = RoleDecision(column.name, role, rule)
            self._decided[role].add(column)
            if rule.verb == "gives":
                self._roles[column] = role
            elif holds_it:
                del self._roles[column]

    def role_of(self, column: Column) -> Role | None:
        return self._roles.get(column)

    def having(self, *roles: Role) -> list[Column]:
        """The columns with any of these roles, in the order that they got them."""
        return [column for column, role in self._roles.items() if role in roles]

    def chosen(self, *roles: Role) -> list[Column]:
        """The columns that the user named for any of these roles."""
        return [c for c in self.having(*roles) if self.decision(c).rule.code.endswith(CHOSEN)]

    def decision(self, column: Column) -> RoleDecision:
        """The decision that gave the column its role."""
        return self.decisions[column.name, self._roles[column]]

    def denial(self, column: Column, role: Role) -> RoleRule | None:
        """The rule, if any, that kept this role from a column that lacks it."""
        decision = self.decisions.get((column.name, role))
        return decision.rule if decision else None

    def open_to(self, *roles: Role) -> list[Column]:
        """The columns with no role that may still get one of these."""
        decided = set.intersection(*(self._decided[role] for role in roles))
        return [c for c in self.columns if c not in decided and c not in self._roles]

    def shown_to(self, rule: RoleRule) -> list[Column]:
        """The columns that a rule is asked about."""
        if rule.verb != "withdraws":
            return self.open_to(*rule.roles)
        chosen = self.chosen(*rule.roles)
        return [column for column in self.having(*rule.roles) if column not in chosen]


@dataclass
class RuleTable(Generic[Context]):
    """Rules in the order that they are written. A rule's code is its function's name."""

    rows: list[tuple[RoleRule, Finder[Context]]] = field(default_factory=list)

    def rule(
        self, verb: Verb, roles: Role | tuple[Role, ...], sentence: str, note: str = ""
    ) -> Callable[[Finder[Context]], Finder[Context]]:
        """A decorator that appends the function to the table as a rule."""

        def add(finder: Finder[Context]) -> Finder[Context]:
            code = finder.__name__.replace("_", "-")
            at_stake = (roles,) if isinstance(roles, str) else roles
            self.rows.append((RoleRule(code, verb, at_stake, sentence, note), finder))
            return finder

        return add

    def run(self, assignment: RoleAssignment, context: Context) -> None:
        """Apply each rule in turn. A rule that asks raises a `Question`."""
        for rule, finder in self.rows:
            shown = assignment.shown_to(rule)
            matches = dict.fromkeys(finder(context, shown))
            if matches and rule.verb == "asks":
                names = [column.name for column in matches][:MOST_ANSWERS]
                raise Question(rule.sentence.format(listed(names)), rule.roles[0], names)
            if matches and rule.verb == "prefers":
                matches = dict.fromkeys(column for column in shown if column not in matches)
            for column in matches:
                assignment.decide(rule, column)
