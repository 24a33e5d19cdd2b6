"""Parquet files and folders, read in bounded batches and only in the columns asked for."""

import os
import re
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ...core.arrays import Ints
from ...core.messages import InputError, quoted
from ..table.buffers import stacked, take_rows, to_indices
from ..table.grid import SAMPLE_ROWS, Grid, row_by_position, sample_rows
from ..table.names import unique_names
from ..table.numerals import is_text
from .arrow_types import column_paths, plain_column, without_views
from .fingerprints import Stamp
from .limits import MAX_UPLOAD_ROWS, check_size, check_width, plain_faults
from .partitions import constant_column, missing_column

_BATCH_BYTES = 1 << 23  # the peak is several times this
_COLUMN_BYTES = 1 << 15  # more for each column, or a wide table would come in slivers
_BATCH_ROWS = 1 << 20
_PROBED_ROWS = 8

_SAMPLED_CELLS = 1 << 22  # in a larger table, only the first rows of a few row groups are sampled
_SAMPLED_GROUPS = 4
_SAMPLED_TEXT = 1_000
_PROJECTED_BYTES = 1 << 24  # enough of a read to tell how large the whole will be
_NUMBER_LIST = re.compile(r"\s*\w*[\[({]+[-+\d\s.,e]{20}")

_Source = Stamp | bytes  # a file on disk, or an upload
Partition = Mapping[str, str | None]  # columns that have one value in the whole file


def read_parquet(
    name: str, files: Sequence[tuple[_Source, Partition]], schema: pa.Schema | None = None
) -> Grid:
    """A grid over Parquet files, which stay on disk and must not change while it is used.

    With a table format's `schema`, a column that older files lack is empty in their rows.
    """
    groups = [group for file in files for group in _row_groups(*file)]
    if not groups:
        raise InputError(f"{quoted(name)} has no rows. Add one row for each case.")
    return ParquetGrid(name, groups, schema)


class _RowGroup(NamedTuple):
    """One row group of a Parquet file."""

    source: _Source
    metadata: pq.FileMetaData
    number: int
    partition: Partition

    @property
    def length(self) -> int:
        return int(self.metadata.row_group(self.number).num_rows)

    @property
    def size(self) -> int:
        """Its bytes once decompressed, but with repeated values still stored once."""
        return int(self.metadata.row_group(self.number).total_byte_size)

    def batches(self, fields: Sequence[str], most: int) -> Iterator[pa.RecordBatch]:
        """Batches of at most `most` rows, in those of the fields that the file has."""
        with _opened(self.source, self.metadata) as file:
            stored = set(file.schema_arrow.names)
            fields = [name for name in fields if name in stored]
            size = min(most, _BATCH_ROWS)
            if size > _PROBED_ROWS:
                budget = _BATCH_BYTES + _COLUMN_BYTES * min(len(fields), 1_000)
                size = min(size, budget * self.length // self._decoded_size(file, fields) + 1)
            rows = 0
            for batch in file.iter_batches(size, [self.number], fields):
                if isinstance(self.source, Stamp):  # the caller may stop at any batch
                    self.source.check()
                rows += len(batch)
                if rows > self.length:
                    break
                yield batch
            if rows != self.length:
                raise ValueError("a row group does not have the rows that it claims")

    def _decoded_size(self, file: pq.ParquetFile, fields: Sequence[str]) -> int:
        """An estimate of the fields' bytes in memory, with long lists and repeated texts."""
        size, wanted, group = 1, set(fields), self.metadata.row_group(self.number)
        for index, path in enumerate(file.reader.column_paths):
            if path[0] in wanted:
                chunk = group.column(index)
                if chunk.physical_type == "BYTE_ARRAY":
                    width = self._longest_text(index, chunk)
                else:
                    width = file.schema.column(index).length
                size += max(chunk.total_uncompressed_size, chunk.num_values * max(width, 8))
        return size

    def _longest_text(self, index: int, chunk: pq.ColumnChunkMetaData) -> int:
        """The bytes of the longest value in the column's dictionary, else in its first rows."""
        is_coded = chunk.has_dictionary_page and not any("DELTA" in e for e in chunk.encodings)
        with _opened(self.source, self.metadata, [index] if is_coded else []) as file:
            first = next(file.reader.iter_batches(_PROBED_ROWS, [self.number], [index]))
        return _longest_value(first.column(0))


class ParquetGrid(Grid):
    """The row groups of one or more Parquet files, read on demand."""

    def __init__(self, name: str, groups: Sequence[_RowGroup], schema: pa.Schema | None) -> None:
        self._may_lack = schema is not None
        if schema is None:
            schema = groups[0].metadata.schema.to_arrow_schema()
        if len(set(schema.names)) < len(schema.names):
            raise InputError(f"{quoted(name)} has two columns with one name. Rename one of them.")
        paths = [path for field in schema for path in column_paths(field)]
        paths += [(key,) for key in groups[0].partition if key not in schema.names]
        check_width(name, len(paths))
        self._paths = dict(zip(unique_names([".".join(p) for p in paths]), paths, strict=True))
        self._groups = groups
        self._starts = np.cumsum([0, *(group.length for group in groups)])
        super().__init__(name, list(self._paths), int(self._starts[-1]))
        self._is_upload = isinstance(groups[0].source, bytes)
        if self._is_upload:
            check_size(name, sum(group.size for group in groups), " once decompressed")
            if self.length > MAX_UPLOAD_ROWS:
                raise InputError(
                    f"{quoted(name)} has over {MAX_UPLOAD_ROWS:,} rows, the limit for uploads. "
                    "Open it by path: cutline serve FILE."
                )

    @property
    def stored(self) -> dict[Stamp, Partition]:
        """Its files on disk, each with its partition. Empty for an upload."""
        return {g.source: g.partition for g in self._groups if isinstance(g.source, Stamp)}

    def where(self, position: int) -> str:
        return row_by_position(position)

    def batches(self, columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
        for group in self._groups:
            yield from self._read_group(group, columns)

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        if rows is None:
            return self._collect(self.batches(columns), self.length)
        wanted, back = np.unique(rows, return_inverse=True)
        return take_rows(self._collect(self._batches_at(columns, wanted), len(wanted)), back)

    def sample(self) -> pa.Table:
        if self.length * len(self.columns) <= _SAMPLED_CELLS:
            rows = sample_rows(self.length)
        else:
            last = len(self._groups) - 1
            chosen = np.unique(np.linspace(0, last, _SAMPLED_GROUPS).astype(np.int64))
            size = SAMPLE_ROWS // len(chosen)
            rows = np.concatenate(
                [self._starts[i] + np.arange(min(size, self._groups[i].length)) for i in chosen]
            )
        return self._collect(map(_abridged, self._batches_at(self.columns, rows)), len(rows))

    def _batches_at(self, columns: Sequence[str], rows: Ints) -> Iterator[pa.RecordBatch]:
        """The batches of these rows, which must ascend."""
        if len(rows) == 0:
            yield next(self._read_group(self._groups[0], columns, rows))
        shares = np.split(rows, np.searchsorted(rows, self._starts[1:-1]))
        for group, share, start in zip(self._groups, shares, self._starts, strict=False):
            if len(share):
                yield from self._read_group(group, columns, share - start)

    def _collect(self, batches: Iterator[pa.RecordBatch], length: int) -> pa.Table:
        """Stack batches of `length` rows in all, refusing an upload that would grow too large.

        A small upload can repeat a long value until it fills the memory.
        """
        tables, size, rows = [], 0, 0
        for batch in batches:
            tables.append(pa.Table.from_batches([batch]))
            size, rows = size + batch.get_total_buffer_size(), rows + len(batch)
            if self._is_upload and size > _PROJECTED_BYTES:
                check_size(self.name, size * length // rows, " in the rows and columns asked for")
        return stacked(tables)

    def _read_group(
        self, group: _RowGroup, columns: Sequence[str], rows: Ints | None = None
    ) -> Iterator[pa.RecordBatch]:
        paths = [self._paths[name] for name in columns]
        fields = list(dict.fromkeys(path[0] for path in paths))
        start, end = 0, group.length if rows is None else int(rows.max(initial=0)) + 1
        with plain_faults(self.name):
            for batch in map(without_views, group.batches(fields, end)):
                top, start = start, start + len(batch)
                if rows is not None:
                    low, high = np.searchsorted(rows, [top, start])
                    if low == high and len(rows):
                        continue
                    batch = batch.take(to_indices(rows[low:high] - top))
                arrays = [self._column(group, batch, path) for path in paths]
                yield pa.RecordBatch.from_arrays(arrays, list(columns))
                if start >= end:
                    return

    def _column(self, group: _RowGroup, batch: pa.RecordBatch, path: Sequence[str]) -> pa.Array:
        values = None
        if (index := batch.schema.get_field_index(path[0])) >= 0:
            values = plain_column(batch.column(index), batch.field(index), path[1:])
        elif path[0] in group.partition:
            values = constant_column(group.partition[path[0]], len(batch))
        if values is None and not self._may_lack:
            raise missing_column(self.name, ".".join(path))
        return pa.nulls(len(batch)) if values is None else values


def _row_groups(source: _Source, partition: Partition) -> list[_RowGroup]:
    with _opened(source) as file:
        groups = [
            _RowGroup(source, file.metadata, n, partition) for n in range(file.num_row_groups)
        ]
    return [group for group in groups if group.length]


@contextmanager
def _opened(
    source: _Source, metadata: pq.FileMetaData | None = None, coded: Sequence[int] = ()
) -> Iterator[pq.ParquetFile]:
    options = {
        "metadata": metadata,
        "read_dictionary": coded,
        "pre_buffer": False,
        "buffer_size": 1 << 16,
    }
    if isinstance(source, Stamp):
        # As bytes, since Arrow takes no name that is not valid text.
        with source.unchanged(), pa.OSFile(os.fsencode(source.path)) as stream:
            yield pq.ParquetFile(stream, **options)
    else:
        yield pq.ParquetFile(pa.py_buffer(source), **options)


def _longest_value(values: pa.Array) -> int:
    values = getattr(values, "storage", values)
    if pa.types.is_struct(values.type):
        return max(map(_longest_value, values.flatten()))
    if pa.types.is_nested(values.type):
        return _longest_value(values.values)
    values = getattr(values, "dictionary", values)
    if pa.types.is_decimal(values.type):
        return int(values.type.byte_width)
    return int(pc.max(pc.binary_length(values.cast(pa.large_binary()))).as_py() or 0)


def _abridged(batch: pa.RecordBatch) -> pa.RecordBatch:
    """Shorten long prose to its start, with a checksum that keeps different texts different."""

    def short(text: str | None) -> str | None:
        if text is None or len(text) <= _SAMPLED_TEXT or _NUMBER_LIST.match(text):
            return text
        return f"{text[:_SAMPLED_TEXT]}… {zlib.crc32(text.encode()):x}"

    for index, cells in enumerate(batch.columns):
        if is_text(cells.type) and (pc.max(pc.binary_length(cells)).as_py() or 0) > _SAMPLED_TEXT:
            cells = pa.array([short(cell.as_py()) for cell in cells], cells.type)
            batch = batch.set_column(index, batch.field(index), cells)
    return batch
