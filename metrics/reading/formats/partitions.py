"""A table saved as many files, with `key=value` folders for columns, as Spark and Hive write it."""

import re
from collections.abc import Mapping, Sequence
from pathlib import PurePath
from urllib.parse import unquote

import pyarrow as pa

from ...core.arrays import Ints
from ...core.messages import InputError, encodable, quoted
from ..table.grid import Grid, StackedGrid
from ..table.names import FILE_SUFFIX, are_parts, parts_in_file_names

_NO_VALUE = "__HIVE_DEFAULT_PARTITION__"
_PROSE = re.compile(r"(?i)(read_?me|licen[cs]e|copying|notice|changelog|requirements)(?![a-z])")


def stack_parts(name: str, parts: Sequence[tuple[PurePath, Grid]]) -> Grid:
    """One grid from a table's parts, with a column for each partition key."""
    partitions = partitions_of([file for file, _ in parts])
    grids = [
        _Partitioned(grid, partition)
        for (_, grid), partition in zip(parts, partitions, strict=True)
    ]
    stack = StackedGrid(name, grids)
    shared = set(stack.columns)
    if odd := [column for grid in grids for column in grid.columns if column not in shared]:
        raise missing_column(name, odd[0])
    return stack


def is_part(file: PurePath) -> bool:
    """Whether a path inside a folder or zip is that of one part of a table.

    Hive numbers its parts and gives them no suffix.
    """
    if file.name.startswith(("part-", "part.")):
        return True
    is_numbered = not file.suffix and file.name[:1].isdigit()
    return bool(_partition_of(file)) and (is_numbered or is_named_as_table(file))


def is_named_as_table(file: PurePath) -> bool:
    """Whether a file has a data format's suffix, and is no README or licence."""
    return bool(FILE_SUFFIX.search(file.name)) and not _PROSE.match(file.name)


def partitions_of(files: Sequence[PurePath]) -> list[dict[str, str | None]]:
    """The columns and values that each file's `key=value` folders give it.

    Names such as train-0.parquet and test/part-0 give a `split` column too.
    """
    partitions = [_partition_of(file) for file in files]
    names = ["/".join(part for part in file.parts if "=" not in part) for file in files]
    words = [part.word for part in parts_in_file_names(names) if part]
    if len(words) < len(files) or not are_parts(set(words)):
        return partitions
    return [{"split": word, **partition} for word, partition in zip(words, partitions, strict=True)]


def _partition_of(file: PurePath) -> dict[str, str | None]:
    pairs = [encodable(folder).split("=", 1) for folder in file.parts[:-1] if "=" in folder]
    return {unquote(key): None if value == _NO_VALUE else unquote(value) for key, value in pairs}


def constant_column(value: str | None, length: int) -> pa.Array:
    return pa.repeat(pa.scalar(value, pa.string()), length)


def missing_column(table: str, column: str) -> InputError:
    """The error for parts that do not all have the same columns."""
    return InputError(
        f"Some files in {quoted(table)} have no column {quoted(column)}. "
        "Keep only the parts of one table in the folder."
    )


class _Partitioned(Grid):
    """A part, with the columns that its folders name."""

    def __init__(self, grid: Grid, partition: Mapping[str, str | None]) -> None:
        self._grid = grid
        self._values = {key: value for key, value in partition.items() if key not in grid.columns}
        super().__init__(grid.name, [*grid.columns, *self._values], grid.length)
        self.notes = grid.notes

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        data = self._grid.read([name for name in columns if name not in self._values], rows)
        length = self.length if rows is None else len(rows)
        arrays = [
            constant_column(self._values[name], length) if name in self._values else data[name]
            for name in columns
        ]
        return pa.Table.from_arrays(arrays, list(columns))

    def where(self, position: int) -> str:
        return self._grid.where(position)
