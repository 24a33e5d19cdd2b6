"""A dataset whose rows are an engine's counts, and what to ask the engine for."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import pyarrow as pa

from ...core.arrays import Floats, Ints
from ...core.groups import Grouping
from ...core.messages import InputError
from ..dataset import Dataset, ParsedFiles
from ..derived.groupings import in_ranges
from ..options import ReadOptions
from ..table.grid import Grid, Progress
from ..table.numerals import read_numbers


class Needs(NamedTuple):
    thresholds: frozenset[float] = frozenset()  # at which the counts must be exact
    costs: frozenset[str] = frozenset()  # as given: numbers, or the names of columns
    column: str | None = None  # to group by


def needs_rows(what: str, remedy: str) -> InputError:
    return InputError(
        f"{what} needs the rows themselves, and only their counts leave the engine. {remedy}"
    )


class CountingTable(ParsedFiles, ABC):
    """As a `ParsedFiles`, it holds only a sample of the rows."""

    @abstractmethod
    def counted(
        self, read_options: ReadOptions, needs: Needs, progress: Progress | None = None
    ) -> "Counted": ...


@dataclass(frozen=True, eq=False, kw_only=True)
class Counted(Dataset):
    table: CountingTable
    engine: str
    read_options: ReadOptions  # as they were given
    counts: Grid = field(repr=False)  # what the predictions' positions refer to
    costs: Mapping[str, Floats] = field(repr=False)  # beside `counts`, by the name given
    asked: Needs
    edges: tuple[float, ...] = ()  # where the column grouped by was counted in ranges

    @property
    def grouped_by(self) -> str | None:
        return self.asked.column

    def meets(self, needs: Needs) -> bool:
        bins = self.predictions.models[0].bins
        is_exact = not bins or all(bins.ranges.split_by(at) is None for at in needs.thresholds)
        return is_exact and needs.costs <= self.asked.costs and needs.column == self.grouped_by

    def meeting(self, needs: Needs) -> Dataset:
        """These counts if they will do, and otherwise new ones."""
        if self.meets(needs):
            return self
        return self.table.counted(self.read_options, needs).of_part(self.design.reported_on)

    def ranges(self, column: str) -> Grouping | None:
        if not self.edges or self.sampled(column, "by").name != self.grouped_by:
            return None

        def group() -> Grouping:
            numbers = read_numbers(self.counts, [self._existing(column, "by")], None)[:, 0]
            return in_ranges(column, self._of_rows(numbers), self.edges)

        return self.predictions.remember("ranges", column, group)

    def column(self, name: str, role: str) -> pa.ChunkedArray:
        return self.counts.column(self._existing(name, role), self.predictions.source_rows)

    def numbers(self, name: str, role: str) -> Floats:
        self._existing(name, role)
        return self._of_rows(self.costs[name])

    def where(self, row: int) -> str:
        rows = self.predictions.source_rows
        return self.counts.where(row if rows is None else int(rows[row]))

    def rows(self, positions: Ints | None = None) -> pa.Table:
        raise needs_rows("A list of cases", "Filter the rows there by truth and score.")

    def _of_rows(self, values: Floats) -> Floats:
        rows = self.predictions.source_rows
        return values if rows is None else values[rows]
