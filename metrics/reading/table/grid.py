"""Tables of named columns, read on demand: in memory, side by side or stacked."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ...core.arrays import Ints
from ...core.memo import Memo
from ...core.messages import Note, quoted
from .buffers import stacked, take_rows

SAMPLE_ROWS = 2_000

# Told what is being done and, where known, the share that is finished.
Progress = Callable[[str, float | None], None]

# Names a row for a message, from its index: "row 7".
Where = Callable[[int], str]


class ColumnOrigin(NamedTuple):
    """Where a column of several joined files came from."""

    file: str
    column: str


class Grid(ABC):
    """A table whose cells are as they were saved, and are read by column and row on demand."""

    def __init__(self, name: str, columns: Sequence[str], length: int) -> None:
        self.name = name
        self.columns = list(columns)
        self.length = length
        self.notes: list[Note] = []
        self.unmatched = 0  # rows that a join left out
        # Where rows of empty cells were skipped between the others: the table with them.
        self.with_empty_rows: Callable[[], Grid] | None = None
        self.remember = Memo()

    @abstractmethod
    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        """These columns, in the rows at these positions or in full."""

    @abstractmethod
    def where(self, position: int) -> str:
        """The name of a row in a message, such as "row 7"."""

    def batches(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        """These columns in full, in pieces that need not all be in memory at once."""
        yield from self.read(columns).to_batches()

    def column(self, name: str, rows: Ints | None = None) -> pa.ChunkedArray:
        return self.read([name], rows).column(0)

    def sample(self) -> pa.Table:
        """Rows from all over the table, since files are often sorted by class or score."""
        return self.read(self.columns, sample_rows(self.length))

    def origin(self, column: str) -> ColumnOrigin:
        """The file that a column came from, if several were joined, and its name there."""
        return ColumnOrigin("", column)

    def unmatched_rows(self, column: str) -> pa.Table | None:
        """The rows that a join left out of this column's table, in the columns that it has."""
        return None


Sheets = dict[str, Grid]  # a file's tables by sheet name. Most formats hold one, named ""


class MemoryGrid(Grid):
    """A grid over an Arrow table.

    `lines` numbers the rows for messages: the first row's number, or else every row's.
    """

    def __init__(self, name: str, data: pa.Table, lines: int | Ints, unit: str = "row") -> None:
        super().__init__(name, data.column_names, data.num_rows)
        self._data, self._lines, self._unit = data, lines, unit

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        data = self._data.select(columns)
        return data if rows is None else take_rows(data, rows)

    def where(self, position: int) -> str:
        lines = self._lines
        return f"{self._unit} {lines + position if isinstance(lines, int) else lines[position]:,}"


class Part(NamedTuple):
    """The rows and columns that one table gives to a join."""

    grid: Grid
    rows: Ints | None  # None: all, in order
    columns: dict[str, str]  # the name in the join, and the name in `grid`
    among: Ints | None = None  # the rows that sought a match. None: all
    ids: tuple[tuple[str, str], ...] = ()  # named as in `columns`; another part may give them


class JoinedGrid(Grid):
    """Tables side by side, with their rows already matched."""

    def __init__(self, parts: Sequence[Part]) -> None:
        first = parts[0]
        self._parts = parts
        self._owners = {name: part for part in parts for name in part.columns}
        length = first.grid.length if first.rows is None else len(first.rows)
        super().__init__(first.grid.name, list(self._owners), length)
        self.notes = list(dict.fromkeys(note for part in parts for note in part.grid.notes))

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        arrays: dict[str, pa.ChunkedArray] = {}
        for part in self._parts:
            if names := [name for name in columns if name in part.columns]:
                at = part.rows if rows is None else rows if part.rows is None else part.rows[rows]
                data = part.grid.read([part.columns[name] for name in names], at)
                arrays.update(zip(names, data.columns, strict=True))
        return pa.Table.from_arrays([arrays[name] for name in columns], list(columns))

    def where(self, position: int) -> str:
        files = {part.grid.name: part for part in reversed(self._parts)}
        rows = {
            part.grid: position if part.rows is None else int(part.rows[position])
            for part in reversed(files.values())
        }
        places = [_where_in(g, at) if len(rows) > 1 else g.where(at) for g, at in rows.items()]
        return " / ".join(places[:3])

    def origin(self, column: str) -> ColumnOrigin:
        part = self._owners[column]
        return ColumnOrigin(part.grid.name, part.columns[column])

    def unmatched_rows(self, column: str) -> pa.Table | None:
        part = self._owners[column]
        if part.rows is None:
            return None
        among = np.arange(part.grid.length) if part.among is None else part.among
        rows = among[~np.isin(among, part.rows)]
        if len(rows) == 0:
            return None
        copies = set(part.grid.columns) - set(part.columns.values())
        names = {name: name for name in self.columns if name in copies}
        names |= part.columns | dict(part.ids)
        return JoinedGrid([Part(part.grid, rows, names)]).read(list(names))


class StackedGrid(Grid):
    """Tables one under the other, in the columns that they all have."""

    def __init__(self, name: str, grids: Sequence[Grid]) -> None:
        shared = [c for c in grids[0].columns if all(c in grid.columns for grid in grids)]
        self._grids = grids
        self._starts = np.cumsum([0, *(grid.length for grid in grids)])
        super().__init__(name, shared, int(self._starts[-1]))
        self.notes = [note for grid in grids for note in grid.notes]

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        if rows is None:
            return stacked([grid.read(columns) for grid in self._grids])
        wanted, back = np.unique(rows, return_inverse=True)
        shares = np.split(wanted, np.searchsorted(wanted, self._starts[1:-1]))
        parts = zip(self._grids, shares, self._starts, strict=False)
        return take_rows(stacked([grid.read(columns, at - top) for grid, at, top in parts]), back)

    def where(self, position: int) -> str:
        index = int(np.searchsorted(self._starts, position, "right")) - 1
        return _where_in(self._grids[index], position - int(self._starts[index]))

    def table_of_each_row(self) -> Ints:
        """For each row, the index of the table that it came from."""
        return np.repeat(np.arange(len(self._grids)), np.diff(self._starts))


def row_by_position(index: int) -> str:
    return f"row {index + 1:,}"


def no_progress(doing: str, share: float | None) -> None:
    pass


def sample_rows(length: int) -> Ints:
    """Up to `SAMPLE_ROWS` positions, spread over the table by the golden ratio."""
    if length <= SAMPLE_ROWS:
        return np.arange(length)
    # Not evenly spaced: that could fall in step with classes that take turns.
    spread = np.arange(SAMPLE_ROWS) * 0.6180339887498949 % 1 * length
    return np.unique(spread.astype(np.int64))


def _where_in(grid: Grid, position: int) -> str:
    """A row's name with that of its file, which a stack gives by itself."""
    place = grid.where(position)
    return place if isinstance(grid, StackedGrid) else f"{place} of {quoted(grid.name)}"
