"""A pandas, Polars or Arrow table in memory, read where it lies as its Parquet file would be."""

import hashlib
import sys
from collections.abc import Sequence
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pyarrow as pa

from ...core.arrays import Ints
from ...core.messages import InputError, encodable, quoted
from ..table.buffers import contiguous, take_rows
from ..table.grid import Grid, row_by_position
from ..table.names import unique_names
from .arrow_types import column_paths, plain_column, without_views
from .limits import check_width


@runtime_checkable
class Frame(Protocol):
    """Any table that offers Arrow's PyCapsule stream interface."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> object: ...


class FrameGrid(Grid):
    """A grid over a data frame, whose columns are converted only as they are read."""

    def __init__(self, name: str, frame: Frame) -> None:
        self._protective_copy = protective_copy(frame)
        self._data = _from_pandas(frame) if _is_pandas(frame) else _from_stream(name, frame)
        if self._data.num_rows == 0:
            raise InputError(f"{quoted(name)} has no rows. Add one row for each case.")
        places = [
            (at, p) for at, field in enumerate(self._data.schema) for p in column_paths(field)
        ]
        check_width(name, len(places))
        names = unique_names([".".join(path) for _, path in places])
        self._places = dict(zip(names, places, strict=True))
        super().__init__(name, names, self._data.num_rows)

    def where(self, position: int) -> str:
        return row_by_position(position)

    def read(self, columns: Sequence[str], rows: Ints | None = None) -> pa.Table:
        return pa.Table.from_arrays([self._plain(name, rows) for name in columns], list(columns))

    def sha256(self) -> str:
        """A hash of the columns' names, types and values."""
        digest = hashlib.sha256()
        for name in self.columns:
            batch = pa.record_batch({name: contiguous(self.column(name))})
            digest.update(batch.schema.serialize())
            digest.update(batch.serialize())
        return digest.hexdigest()

    def _plain(self, name: str, rows: Ints | None) -> pa.ChunkedArray:
        at, (_, *inner) = self._places[name]
        data = pa.Table.from_batches(map(without_views, self._data.select([at]).to_batches()))
        data = data if rows is None else take_rows(data, rows)
        return pa.chunked_array([plain_column(c, data.field(0), inner) for c in data[0].chunks])


def indexed_alike(sources: Sequence[Any]) -> list[Any]:
    """The sources, with every unnamed pandas index named if any is shuffled or filtered.

    Beside such an index the default one is a join key too, and must become a column.
    """
    unnamed = [source for source in sources if _is_pandas(source) and source.index.names == [None]]
    if all(_is_default_index(source.index) for source in unnamed):
        return list(sources)
    named = {id(source): source.rename_axis("index") for source in unnamed}
    return [named.get(id(source), source) for source in sources]


def protective_copy(values: Any) -> Any:
    """A shallow copy that keeps pandas data from being changed in place, or None for others.

    While it lives, pandas copies a column before it writes to it.
    """
    return values.copy(deep=False) if _is_pandas(values) else None


def as_text(cells: Any) -> pa.Array:
    """Objects of several types, such as ages with an "89+", as the text that a CSV would hold."""
    import pandas as pd  # slow to import

    return pa.array([encodable(str(cell)) for cell in cells], pa.string(), mask=pd.isna(cells))


def _is_pandas(values: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.DataFrame | pandas.Series)


def _is_default_index(index: Any) -> bool:
    import pandas as pd

    return index.names == [None] and bool(index.equals(pd.RangeIndex(len(index))))


def _column_name(key: object) -> str:
    """A pandas column key as text, with the levels of a MultiIndex joined by dots.

    >>> _column_name(0), _column_name(("score", "old")), _column_name(("truth", ""))
    ('0', 'score.old', 'truth')
    """
    parts = key if isinstance(key, tuple) else [key]
    return encodable(".".join(filter(None, map(str, parts))))


def _from_stream(name: str, frame: Frame) -> pa.Table:
    try:
        return pa.table(frame)
    except pa.ArrowInvalid as fault:  # such as the 128-bit integers of Polars
        raise InputError(
            f"{quoted(name)} has a column that Arrow cannot take ({quoted(fault, 120)}). Drop it, "
            "or cast it to another type."
        ) from fault


def _from_pandas(frame: Any) -> pa.Table:
    """An Arrow table with the index first, as `reset_index` gives it, unless it is the default."""
    columns = [(_column_name(key), values) for key, values in frame.items()]
    index, titles = frame.index, {title for title, _ in columns}
    if not _is_default_index(index):
        for level, key in reversed(list(enumerate(index.names))):
            unnamed = "index" if index.nlevels == 1 else f"level_{level}"
            if (title := unnamed if key is None else _column_name(key)) not in titles:
                columns.insert(0, (title, index.get_level_values(level)))
    return pa.Table.from_arrays([_as_arrow(v) for _, v in columns], [t for t, _ in columns])


def _as_arrow(values: Any) -> pa.Array | pa.ChunkedArray:
    try:
        array = pa.array(values, from_pandas=True)
    except (pa.ArrowException, TypeError, ValueError, OverflowError):
        return as_text(np.asarray(values, dtype=object))
    # Such as the intervals of `pd.cut`, whose type must be on the column to be seen.
    is_coded = pa.types.is_dictionary(array.type)
    is_hidden = is_coded and isinstance(array.type.value_type, pa.BaseExtensionType)
    return array.dictionary_decode() if is_hidden else array
