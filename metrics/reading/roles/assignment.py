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
#   withdraws  the role from them (it is shown the columns that hold it, but for the user's own);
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
    code: str
    verb: Verb
    roles: tuple[Role, ...]
    sentence: str  # completes "…, since"; or the question, in which {} stands for the columns
    note: str = ""  # where the decision is open to doubt: the code of the note that tells of it


@dataclass(frozen=True)
class RoleDecision:
    column: str
    role: Role
    rule: RoleRule

    @property
    def is_given(self) -> bool:
        return self.rule.verb == "gives"


class RoleAssignment:
    """The decisions so far. A later one may withdraw a role that an earlier one gave."""

    def __init__(self, grid: Grid, read_options: ReadOptions) -> None:
        self.grid, self.read_options, self.columns = grid, read_options, profile(grid)
        self.decisions: dict[tuple[str, Role], RoleDecision] = {}
        self._roles: dict[Column, Role] = {}
        self._decided: dict[Role, set[Column]] = {role: set() for role in get_args(Role)}

    def branch(self) -> "RoleAssignment":
        """To go on from here without changing this one."""
        other = copy(self)
        other.decisions, other._roles = dict(self.decisions), dict(self._roles)
        other._decided = {role: set(columns) for role, columns in self._decided.items()}
        return other

    def decide(self, rule: RoleRule, column: Column) -> None:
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
        """In the order that they got them."""
        return [column for column, role in self._roles.items() if role in roles]

    def chosen(self, *roles: Role) -> list[Column]:
        return [c for c in self.having(*roles) if self.decision(c).rule.code.endswith(CHOSEN)]

    def decision(self, column: Column) -> RoleDecision:
        """The one that gave it its role."""
        return self.decisions[column.name, self._roles[column]]

    def open_to(self, *roles: Role) -> list[Column]:
        decided = set.intersection(*(self._decided[role] for role in roles))
        return [c for c in self.columns if c not in decided and c not in self._roles]


@dataclass
class RuleTable(Generic[Context]):
    """Rules in the order that they are written. A rule's code is its function's name."""

    rows: list[tuple[RoleRule, Finder[Context]]] = field(default_factory=list)

    def rule(
        self, verb: Verb, roles: Role | tuple[Role, ...], sentence: str, note: str = ""
    ) -> Callable[[Finder[Context]], Finder[Context]]:
        def add(finds: Finder[Context]) -> Finder[Context]:
            code = finds.__name__.replace("_", "-")
            at_stake = (roles,) if isinstance(roles, str) else roles
            self.rows.append((RoleRule(code, verb, at_stake, sentence, note), finds))
            return finds

        return add

    def run(self, assignment: RoleAssignment, context: Context) -> None:
        for rule, finds in self.rows:
            if rule.verb == "withdraws":
                chosen = assignment.chosen(*rule.roles)
                shown = [
                    column for column in assignment.having(*rule.roles) if column not in chosen
                ]
            else:
                shown = assignment.open_to(*rule.roles)
            found = dict.fromkeys(finds(context, shown))
            if found and rule.verb == "asks":
                names = [column.name for column in found][:MOST_ANSWERS]
                raise Question(rule.sentence.format(listed(names)), rule.roles[0], names)
            if found and rule.verb == "prefers":
                found = dict.fromkeys(column for column in shown if column not in found)
            for column in found:
                assignment.decide(rule, column)
