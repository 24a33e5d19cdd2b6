"""A dataset whose rows are an engine's counts, and what to ask the engine for."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field

import pyarrow as pa

from ...core.arrays import Floats, Ints
from ...core.groups import Grouping
from ...core.messages import InputError
from ..dataset import Dataset, Extent, Needs, ParsedFiles
from ..derived.groupings import in_ranges
from ..options import ReadOptions
from ..table.grid import Grid, Progress
from ..table.numerals import read_numbers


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
    """Each row of its predictions is a bin of scores, with the number of cases in it."""

    table: CountingTable
    engine: str
    read_options: ReadOptions  # as they were given
    counts: Grid = field(repr=False)  # what the predictions' positions refer to
    costs: Mapping[str, Floats] = field(repr=False)  # beside `counts`, by the name given
    asked: Needs
    edges: tuple[float, ...] = ()  # where the column grouped by was counted in ranges

    @property
    def extent(self) -> Extent:
        return super().extent._replace(engine=self.engine)

    @property
    def counted_by(self) -> str | None:
        return self.asked.column

    def meets(self, needs: Needs) -> bool:
        bins = self.predictions.models[0].bins
        is_exact = not bins or all(bins.ranges.split_by(at) is None for at in needs.thresholds)
        return is_exact and needs.costs <= self.asked.costs and needs.column == self.counted_by

    def meeting(self, needs: Needs) -> Dataset:
        if self.meets(needs):
            return self
        return self.table.counted(self.read_options, needs).of_part(self.design.reported_on)

    def by_column(self, column: str, needs: Callable[[], Needs]) -> Dataset:
        return self if column == self.counted_by else self.meeting(needs())

    @property
    def columns_to_try(self) -> Sequence[str]:
        return ()  # each would cost a scan

    def require_rows(self, what: str, remedy: str) -> None:
        raise needs_rows(what, remedy)

    def ranges(self, column: str) -> Grouping | None:
        if not self.edges or self.sampled(column, "by").name != self.counted_by:
            return None

        def group() -> Grouping:
            numbers = read_numbers(self.counts, [self.column_name(column, "by")], None)[:, 0]
            return in_ranges(column, self._of_rows(numbers), self.edges)

        return self.predictions.remember("ranges", column, group)

    def column(self, name: str, role: str) -> pa.ChunkedArray:
        return self.counts.column(self.column_name(name, role), self.predictions.source_rows)

    def numbers(self, name: str, role: str) -> Floats:
        self.column_name(name, role)
        return self._of_rows(self.costs[name])

    def where(self, row: int) -> str:
        rows = self.predictions.source_rows
        return self.counts.where(row if rows is None else int(rows[row]))

    def rows(self, positions: Ints | None = None) -> pa.Table:
        raise needs_rows("A list of cases", "Filter the rows there by truth and score.")

    def _of_rows(self, values: Floats) -> Floats:
        rows = self.predictions.source_rows
        return values if rows is None else values[rows]
