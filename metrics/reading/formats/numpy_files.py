"""NumPy's .npy files, alone or together in an .npz. Nothing is ever unpickled."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from typing import IO, Any

import numpy as np
import pyarrow as pa
from numpy.lib import format as npy
from numpy.typing import NDArray

from ...core.messages import InputError, Note, quoted
from ...core.predictions import MAX_CLASSES
from ..table.buffers import from_numpy
from ..table.grid import Grid, MemoryGrid, Sheets
from ..table.labels import class_name
from ..table.names import OUTCOME, TRUTH, Name, unique_names
from .limits import check_width

_CLASS_WORDS = {"class", "classes", "label", "labels", "target", "categories", "name", "names"}
_MOST_SPLIT = 200  # a wider matrix holds scores or features, and stays one column
_BFLOAT16 = np.dtype("V2")  # NumPy has no such type, so JAX and ml_dtypes save it as raw bytes
_OBJECTS = (
    "holds Python objects, which only unpickling could read; save it with .astype(str) or "
    ".astype(float)"
)


@dataclass(frozen=True)
class NpyArray:
    """A saved array, known by its header alone until it is loaded."""

    name: str
    shape: tuple[int, ...]  # without axes of length 1, but for the first
    dtype: np.dtype[Any]
    load: Callable[[], NDArray[Any]]

    @classmethod
    def of(
        cls, name: str, size: int, opened: Callable[[], IO[bytes]], spend: Callable[[int], None]
    ) -> "NpyArray":
        """Read the header of `size` bytes of .npy. `spend` is told that size upon loading."""
        with opened() as stream:
            is_version_1 = npy.read_magic(stream) == (1, 0)
            read_header = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
            saved, _, dtype = read_header(stream)
        if not dtype.hasobject and math.prod(saved) * dtype.itemsize > size:
            raise InputError(
                f"The array {quoted(name)} claims the shape {quoted(saved)}, but has only "
                f"{size:,} bytes. It is damaged or cut off; save it again."
            )
        shape = (*saved[:1], *(length for length in saved[1:] if length != 1))

        def load() -> NDArray[Any]:
            spend(size)
            with opened() as stream:
                return npy.read_array(stream, allow_pickle=False).reshape(shape)

        return cls(name, shape, dtype, load)

    @property
    def length(self) -> int:
        return self.shape[0] if self.shape else 0

    @property
    def flaw(self) -> str | None:
        """Why it can be no column of any table, or None if it can be one."""
        if self.dtype.hasobject:
            return _OBJECTS
        if not self.shape or not math.prod(self.shape) * self.dtype.itemsize:
            return "has no rows"
        fields = [self.dtype[name] for name in self.dtype.names or ()] or [self.dtype]
        if len(self.shape) + max(field.ndim for field in fields) > 2:
            return f"has the shape {self.shape}; save one row for each case"
        if any(f.base.kind not in "biufSUMm" and f.base != _BFLOAT16 for f in fields):
            return f"holds {quoted(self.dtype)}, not numbers or text"
        return None

    @property
    def is_named_for_a_role(self) -> bool:
        name = Name.of(self.name)
        return name.is_output or name.has(TRUTH | OUTCOME)


_ByLength = dict[int, list[NpyArray]]


def read_npy(file: str, content: bytes) -> Sheets:
    """A table of one array, whose column is named after the file."""
    name = PurePath(file).name.removesuffix(".gz").removesuffix(".npy")
    array = NpyArray.of(name, len(content), lambda: io.BytesIO(content), lambda _: None)
    return read_arrays(file, [array])


def read_arrays(file: str, arrays: Sequence[NpyArray]) -> Sheets:
    """A table for each length that several arrays share, or else one for the longest array."""
    by_length: _ByLength = {}
    for array in arrays:
        if array.flaw is None:
            by_length.setdefault(array.length, []).append(array)
    widths = {a.shape[1] for a in arrays if len(a.shape) == 2 and a.shape[1] < a.length}
    per_class = _pop_per_class(by_length, widths)
    tables = _tables(by_length)
    notes = []
    for array in arrays:
        if array.flaw or array.length not in tables.keys() | per_class.keys():
            notes += _leave_out(file, array, tables, widths)
    classes = {width: _class_names(group) for width, group in per_class.items()}
    grids = {f"{n} rows": _grid(file, group, classes, notes) for n, group in tables.items()}
    return grids if len(grids) > 1 else {"": next(iter(grids.values()))}


def _pop_per_class(by_length: _ByLength, widths: set[int]) -> _ByLength:
    """Take out the arrays that are as long as a matrix is wide: they describe its classes."""
    return {
        width: by_length.pop(width)
        for width in widths & by_length.keys()
        if not any(Name.of(array.name).is_output for array in by_length[width])
    }


def _tables(by_length: _ByLength) -> _ByLength:
    tables = {length: group for length, group in by_length.items() if _has_columns(group)}
    if by_length and not tables:
        return {max(by_length): by_length[max(by_length)]}
    return tables


def _has_columns(group: Sequence[NpyArray]) -> bool:
    """Whether these are several arrays, or one with named fields."""
    return len(group) > 1 or bool(group[0].dtype.names)


def _leave_out(file: str, array: NpyArray, tables: _ByLength, widths: set[int]) -> list[Note]:
    """The note on an array that is in no table. Raises if the evaluation seems to need it."""
    flaw = array.flaw or f"has {array.length:,} rows where others have {max(tables):,}"
    text = f"The array {quoted(array.name)} in {quoted(file)} {flaw}."
    if array.length in tables:
        is_missed = array.flaw == _OBJECTS
    else:
        is_missed = not any(map(_has_columns, tables.values()))
    is_per_case = array.length > 0 and array.length not in widths
    if not tables or (is_missed and is_per_case and array.is_named_for_a_role):
        raise InputError(text)
    # A lone number is a setting.
    return [Note("array-left-out", f"{text} It was not read.")] if array.shape else []


def _class_names(arrays: Sequence[NpyArray]) -> list[str]:
    """The values of the first array that is named for the classes and lists each once."""
    for array in arrays:
        words = set(Name.of(array.name).words)
        if len(array.shape) == 1 and words <= _CLASS_WORDS and words - {"name", "names"}:
            names = [class_name(value) for value in array.load().tolist()]
            if len(set(names)) == len(names) <= MAX_CLASSES:
                return names
    return []


def _grid(
    file: str, arrays: Sequence[NpyArray], classes: dict[int, list[str]], notes: list[Note]
) -> Grid:
    columns: list[tuple[str, pa.Array]] = []
    for array in arrays:
        values = array.load()
        fields = {name: values[name] for name in values.dtype.names or ()} or {array.name: values}
        for name, field in fields.items():
            columns += _columns(name, _native(field), classes)
            check_width(file, len(columns))
    names = unique_names([name for name, _ in columns])
    grid = MemoryGrid(file, pa.Table.from_arrays([values for _, values in columns], names), 1)
    grid.notes += notes
    return grid


def _columns(
    name: str, values: NDArray[Any], classes: dict[int, list[str]]
) -> list[tuple[str, pa.Array]]:
    """A vector as one column, and a matrix as several or as one column of lists."""
    if values.ndim == 1:
        return [(name, _as_arrow(values))]
    width = values.shape[1]
    names = [f"{name}_{key}" for key in classes.get(width, ())] or _split_names(name, values)
    if names:
        return list(zip(names, map(_as_arrow, values.T), strict=True))
    return [(name, pa.FixedSizeListArray.from_arrays(_as_arrow(values.ravel()), width))]


def _split_names(name: str, matrix: NDArray[Any]) -> list[str]:
    """Names for a matrix's columns, or none if it is to stay one column of lists.

    It stays so where each row is one thing: probabilities, a one-hot truth, logits or features.
    """
    width = matrix.shape[1]
    if width > _MOST_SPLIT:
        return []
    if matrix.dtype.kind not in "biuf":
        return [""] * width
    rows = matrix[:: len(matrix) // 10_000 + 1].astype(np.float64)
    rows = rows[(np.abs(rows) < 1e100).all(axis=1)]
    is_whole = (rows == np.floor(rows)).all(axis=0)
    if not len(rows) or (rows.min() >= 0 and np.mean(np.abs(rows.sum(axis=1) - 1) < 0.05) > 0.9):
        return []
    if is_whole.any() and not is_whole.all():  # stacked columns, which its name does not describe
        return [""] * width
    is_multilabel = rows.min() >= 0 and rows.max() <= 1
    return [f"{name}_{n}" for n in range(width)] if is_multilabel or is_whole.all() else []


def _native(values: NDArray[Any]) -> NDArray[Any]:
    """The values in a type and byte order that Arrow has."""
    if values.dtype == _BFLOAT16:  # the upper half of a float32
        return (values.view("<u2").astype(np.uint32) << 16).view(np.float32)
    if values.dtype.kind == "S":
        return np.strings.decode(values, errors="replace")
    if values.dtype.kind in "Mm":
        return np.where(np.isnat(values), "", values.astype(str))
    if values.dtype.type is np.longdouble:
        return values.astype(np.float64)
    return values.astype(values.dtype.newbyteorder("="), copy=False)


def _as_arrow(values: NDArray[Any]) -> pa.Array:
    if values.dtype.kind == "b":
        return from_numpy(values.view(np.uint8)).cast(pa.bool_())
    return pa.array(values, mask=values == "") if values.dtype.kind == "U" else from_numpy(values)
