"""The parts of a split and the sampling weights, checked."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.messages import InputError, Question, listed, quoted
from ...core.option_names import option
from ..options import ALL, NONE, ReadOptions
from ..table.labels import Labels, class_name, loose, natural_order
from ..table.names import Kind, kind_in_name, kind_of_part

_ON, _OFF = ("1", "yes", "y"), ("0", "no", "n")
_OTHER: dict[Kind, Kind] = {"training": "test", "test": "training", "validation": "training"}


def in_one_spelling(parts: Labels) -> Labels:
    """Test and TEST are one part."""
    first = {loose(name): name for name in reversed(parts.names)}
    return parts.renamed([first[loose(name)] for name in parts.names])


@dataclass(frozen=True, eq=False)
class Split:
    labels: Labels  # for every row of the table
    kinds: dict[str, Kind | None]  # of each part that has usable rows, in their usual order

    @classmethod
    def of(cls, labels: Labels, usable: Sequence[str]) -> "Split":
        bare = cls(labels, {})
        order = ["training", "validation", "test", None]
        names = sorted(natural_order(usable), key=lambda name: order.index(bare.kind_of(name)))
        return cls(labels, {name: bare.kind_of(name) for name in names})

    def kind_of(self, part: str) -> Kind | None:
        names = self.labels.names
        marked = kind_in_name(self.labels.column.rpartition(": ")[2])  # not by a joined file's name
        if marked and len(names) == 2 and {*map(loose, names)} <= {*_ON, *_OFF}:
            return marked if loose(part) in _ON else _OTHER[marked]
        return kind_of_part(part) or kind_in_name(part)

    def first(self, kind: Kind) -> str | None:
        """A plain "test" comes before "external test"."""
        return min((n for n, each in self.kinds.items() if each == kind), key=len, default=None)

    def word_for(self, part: str) -> str:
        """Before "rows"."""
        kind = self.kinds[part]
        if kind and list(self.kinds.values()).count(kind) == 1:
            return kind
        return f"part {part}" if part.isdigit() else quoted(part)

    def reported(self, read_options: ReadOptions) -> str | None:
        """None pools them."""
        if read_options.report_on is not None:
            is_all = read_options.report_on == ALL and ALL not in self.kinds
            return None if is_all else self._named(read_options.report_on, "report_on")
        found = self.first("test") or self.first("validation")
        if found or len(self.kinds) == 1:
            return found or next(iter(self.kinds))
        raise Question(
            f"Which part of {quoted(self.labels.column)} should the results be for?",
            "report_on",
            (*self.kinds, ALL),
        )

    def tuned(self, read_options: ReadOptions, reported: str | None) -> str | None:
        """None: on the rows reported."""
        if read_options.tune_on is None:
            return self.first("validation") if self.kinds.get(reported or "") == "test" else None
        if read_options.tune_on == NONE and NONE not in self.kinds:
            return None
        found = self._named(read_options.tune_on, "tune_on")
        return None if found == reported else found

    def _named(self, wanted: str, name: str) -> str:
        spelled = [part for part in self.kinds if loose(part) == loose(class_name(wanted))]
        kind = kind_of_part(wanted)
        if found := next(iter(spelled), None) or (kind and self.first(kind)):
            return found
        raise InputError(
            f"Column {quoted(self.labels.column)} has no part {quoted(wanted)} with a truth and a "
            f"prediction. Choose {listed(self.kinds, 'or')} with {option(name)}."
        )
