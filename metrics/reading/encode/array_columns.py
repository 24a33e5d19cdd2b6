"""A list, or a NumPy, pandas, Polars or Arrow array, as a column of labels, numbers or cells.

A NumPy array of floats is used as it is, with no copy.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from ...core.arrays import Floats
from ...core.messages import InputError, quoted
from ..formats.frames import as_text
from ..table.buffers import contiguous
from ..table.label_columns import MOST_SPELLINGS, check_classes, encode_parts
from ..table.labels import Labels


def as_labels(values: Any, column: str, role: str) -> Labels:
    """Encode a column as labels. `role` is the option to name if it holds ids or measurements."""
    try:
        labels = _encoded(_as_vector(values, column), column)
    except pa.ArrowNotImplementedError:  # Arrow cannot hash intervals, among others
        labels = _factorized(np.asarray(values, dtype=object), column)
    if labels.is_cut_short:
        check_classes(labels, role)
    return labels


def as_numbers(values: Any, column: str, rows: int) -> Floats:
    """A column or a matrix of numbers. Floats keep their precision; all else becomes float64."""
    if np.ma.isMaskedArray(values):
        values = np.where(np.ma.getmaskarray(values), np.nan, values.data)
    try:
        array = np.asarray(values)
        array = np.array(array.tolist()) if _holds_lists(array) else array
    except ValueError:
        raise InputError(f"The rows of {quoted(column)} differ in length.") from None
    if array.dtype.kind in "cmM":
        raise InputError(f"{quoted(column)} holds {array.dtype}, not real numbers.")
    if array.ndim not in (1, 2) or len(array) != rows:
        size = f"{len(array):,} rows" if array.ndim in (1, 2) else f"the shape {array.shape}"
        raise InputError(f"{quoted(column)} has {size}, but the truth has {rows:,} rows.")
    return _as_floats(_squeezed(array), column)


def as_number_column(values: Any, column: str, rows: int) -> Floats:
    numbers = as_numbers(values, column, rows)
    if numbers.ndim > 1:
        raise InputError(f"{quoted(column)} must be one column, with a number for each row.")
    return numbers


def as_arrow(values: Any, column: str, rows: int) -> pa.ChunkedArray:
    """A column of any type, as a Parquet file would hold it."""
    is_arrow = hasattr(values, "__arrow_c_stream__")
    try:
        cells = pa.chunked_array(values if is_arrow else [pa.array(values, from_pandas=True)])
    except (pa.ArrowException, TypeError):
        cells = _as_text(values, column)
    if len(cells) != rows:
        raise InputError(f"{quoted(column)} has {len(cells):,} rows, but the truth has {rows:,}.")
    return _plainly_typed(cells)


def _as_vector(values: Any, column: str) -> Any:
    """One column: as Arrow if it comes so and is not plain integers, and else as NumPy."""
    is_numpy = isinstance(getattr(values, "dtype", None), np.dtype)
    if hasattr(values, "__arrow_c_stream__") and not (is_numpy or hasattr(values, "columns")):
        values = pa.chunked_array(values)
    if isinstance(values, pa.Array | pa.ChunkedArray):
        is_integers = pa.types.is_integer(values.type) and not values.null_count
        return values.to_numpy() if is_integers else values
    array = _squeezed(np.asarray(values, dtype=None if hasattr(values, "dtype") else object))
    if array.ndim != 1 or _holds_lists(array):
        raise InputError(f"{quoted(column)} must be one column, with a label for each case.")
    return array


def _encoded(values: Any, column: str) -> Labels:
    """Encode a vector as a file's column is encoded, unless it holds Python's own objects."""
    if isinstance(values, np.ndarray):
        if values.dtype == object:
            return _factorized(values, column)
        if (binary := _as_binary_labels(values, column)) is not None:
            return binary
        values = pa.array(values)  # in chunks, if it is much text
    values = _plainly_typed(values)
    if pa.types.is_temporal(values.type) or pa.types.is_nested(values.type):
        encoded = contiguous(values).dictionary_encode()  # to name each value as Python writes it
        names = pa.array(map(str, encoded.dictionary.to_pylist()), pa.large_string())
        values = names.take(encoded.indices)
    parts = values.chunks if isinstance(values, pa.ChunkedArray) else [values]
    return encode_parts(filter(len, parts), column, len(values))


def _as_binary_labels(array: np.ndarray, column: str) -> Labels | None:
    """Encode two neighbouring integers, such as 0 and 1, several times as fast as by hashing."""
    if array.dtype.kind not in "biu" or len(array) == 0:
        return None
    low, high = array.min(), array.max()
    if int(high) - int(low) != 1:
        return None
    return Labels.of(column, (array == high).view(np.int8), [low.item(), high.item()])


def _factorized(objects: np.ndarray, column: str) -> Labels:
    import pandas as pd  # slow to import, and only Python objects need it

    codes, distinct = pd.factorize(_as_vector(objects, column))
    if len(distinct) > MOST_SPELLINGS:
        return Labels(column, codes, tuple(map(str, distinct[:MOST_SPELLINGS])), is_cut_short=True)
    return Labels.of(column, codes, distinct.tolist())


def _as_floats(array: np.ndarray, column: str) -> Floats:
    if array.dtype.kind == "f" and array.dtype.itemsize <= 8:
        return array
    if array.dtype.kind in "iu" and array.size and max(int(array.max()), -int(array.min())) > 2**53:
        raise InputError(f"{quoted(column)} holds whole numbers too large to compare exactly.")
    if array.dtype == object:
        import pandas as pd

        array = np.where(pd.isna(array), np.nan, array)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError):
        row, value = next((i[0], v) for i, v in np.ndenumerate(array) if not _is_float(v))
        raise InputError(
            f"{quoted(column)} holds {quoted(value)} in row {row + 1:,}, which is not a number."
        ) from None


def _squeezed(array: np.ndarray) -> np.ndarray:
    return array[:, 0] if array.ndim == 2 and array.shape[1] == 1 else array


def _is_float(value: Any) -> bool:
    try:
        float(value)
    except (TypeError, ValueError):
        return False
    return True


def _holds_lists(array: Any) -> bool:
    is_objects = array.dtype == object and array.ndim == 1 and len(array) > 0
    return is_objects and isinstance(array[0], list | np.ndarray)


def _as_text(values: Any, column: str) -> pa.ChunkedArray:
    import pandas as pd

    cells = np.asarray(values, dtype=object)
    if cells.ndim != 1 or not all(map(pd.api.types.is_scalar, cells)):
        raise InputError(f"{quoted(column)} must be one column, with a plain value in each row.")
    return pa.chunked_array([as_text(cells)])


def _plainly_typed(values: Any) -> Any:
    """Decode a dictionary, and the string views of Polars, which few Arrow functions take."""
    is_coded = pa.types.is_dictionary(values.type)
    kind = values.type.value_type if is_coded else values.type
    kind = pa.large_string() if pa.types.is_string_view(kind) else kind
    if is_coded:
        values = values.cast(pa.dictionary(values.type.index_type, kind))
    return values if values.type == kind else values.cast(kind)
