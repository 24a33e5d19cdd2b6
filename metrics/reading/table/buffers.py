"""Conversions between Arrow and NumPy, and taking and stacking rows without needless copies.

PyArrow's own conversions import pandas, which takes 0.3 s, so these go by the buffers.
"""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.arrays import Ints, Mask
from ...core.messages import InputError, quoted


def to_numpy(values: pa.Array, missing: float = np.nan) -> NDArray[Any]:
    """Arrow numbers as a NumPy array, with `missing` for null. Copies only if there are nulls."""
    kind = "f" if pa.types.is_floating(values.type) else "i"
    dtype = np.dtype(f"{kind}{values.type.byte_width}")
    if len(values) == 0:
        return np.empty(0, dtype)
    data = np.frombuffer(values.buffers()[1], dtype, len(values), values.offset * dtype.itemsize)
    return np.where(to_mask(values.is_valid()), data, missing) if values.null_count else data


def to_mask(flags: pa.Array | pa.ChunkedArray) -> Mask:
    """Arrow booleans as a NumPy mask, in which null is false."""
    return to_numpy(contiguous(flags).cast(pa.int8()), 0).astype(np.bool_)


def from_numpy(numbers: NDArray[Any]) -> pa.Array:
    """A NumPy vector of numbers as an Arrow array over the same memory."""
    data = np.ascontiguousarray(numbers)
    kind = pa.from_numpy_dtype(data.dtype)
    return pa.Array.from_buffers(kind, len(data), [None, pa.py_buffer(data)])


def to_indices(rows: Ints) -> pa.Array:
    """Row positions as Arrow's `take` wants them."""
    return from_numpy(rows.astype(np.int64, copy=False))


def contiguous(values: pa.Array | pa.ChunkedArray) -> pa.Array:
    """The values as one contiguous array."""
    if not isinstance(values, pa.ChunkedArray):
        return values
    return pa.concat_arrays(values.chunks) if values.num_chunks else pa.nulls(0, values.type)


def take_rows(data: pa.Table, rows: Ints) -> pa.Table:
    """The rows at these positions. Arrow's own `take` would first copy the whole table."""
    if len(rows) == 0:
        return data.slice(0, 0)
    if len(rows) == len(data) and np.array_equal(rows, np.arange(len(data))):
        return data
    order = None if (rows[1:] >= rows[:-1]).all() else np.argsort(rows)
    wanted = rows if order is None else rows[order]
    batches = data.to_batches()
    starts = np.cumsum([0, *map(len, batches)])
    cuts = np.searchsorted(wanted, starts)
    taken = pa.Table.from_batches(
        batch.take(to_indices(wanted[low:high] - start))
        for batch, start, low, high in zip(batches, starts, cuts, cuts[1:], strict=False)
        if high > low
    )
    return taken if order is None else taken.take(to_indices(np.argsort(order)))


def stacked(tables: Sequence[pa.Table]) -> pa.Table:
    """Concatenate tables. A column whose types do not mix, as numbers and text, becomes text."""
    with suppress(pa.ArrowTypeError, pa.ArrowInvalid):
        return pa.concat_tables(tables, promote_options="permissive")
    names = tables[0].column_names
    if len(names) > 1:
        columns = [stacked([table.select([name]) for table in tables])[0] for name in names]
        return pa.Table.from_arrays(columns, names)
    if any(pa.types.is_nested(table[0].type) for table in tables):
        raise InputError(
            f"Column {quoted(names[0])} holds lists in one file and something else in another. "
            "Save the files in the same way."
        )
    return pa.concat_tables(
        table.cast(pa.schema({names[0]: pa.large_string()})) for table in tables
    )
