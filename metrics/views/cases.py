"""Rows of the user's file, as a table to read and as CSV to download."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from ..analysis.analysis import Analysis
from ..core.arrays import Ints, chunks, parallel_map
from ..core.predictions import predicted
from ..reading.table import buffers
from .blocks import Cell, Table
from .numbers import decimal
from .words import named

MOST_COLUMNS = 40
LONGEST_TEXT = 200
MOST_ROWS_AT_ONCE = 80_000

# A spreadsheet runs a cell that starts like this, unless it is simply a number.
_FORMULA = r"^([\s\v\p{Z}\x{feff}]*[=+\-@]|[\t\r])"
_NUMBER = r"^[+-]?[0-9.,]+([eE][+-]?[0-9]+)?$"
_DIGITS = "0123456789.,"
_MAY_START_FORMULA = np.array([not bytes([byte]).isalnum() for byte in range(256)])


def to_list(analysis: Analysis, positions: Ints) -> pa.Table:
    """The rows to list: as saved or, with many classes, with just the scores that matter."""
    dataset, whole = analysis.dataset, analysis.dataset.predictions
    listed, model = dataset.rows(positions), whole.models[analysis.model_index]
    known = whole.positions(np.arange(len(whole.truth)))
    rows = np.searchsorted(known, positions).clip(max=len(known) - 1)
    if model.scores is None or model.scores.ndim == 1 or (known[rows] != positions).any():
        return listed
    truth, answers = whole.truth[rows], predicted(model)[rows]
    names = np.array(whole.classes, object)
    leading = {
        "Where": [dataset.where(row) for row in rows.tolist()],
        "Actually": names[truth],
        "Answer": names[answers],
        "Score of the actual class": [*map(decimal, model.scores[rows, truth].tolist())],
        "Score of the answer": [*map(decimal, model.scores[rows, answers].tolist())],
    }
    if analysis.class_index is not None:
        own = model.scores[rows, analysis.class_index].tolist()
        leading[f"Score of {named(whole.classes[analysis.class_index])}"] = [*map(decimal, own)]
    others = [name for name in dataset.other_columns if name in listed.column_names]
    columns = [
        *(pa.array(each, pa.string()) for each in leading.values()),
        *listed.select(others).columns,
    ]
    return pa.table(columns, names=[*leading, *others])


def rows_table(title: str, rows: pa.Table, caption: str = "") -> Table:
    names = rows.column_names[:MOST_COLUMNS]
    if rows.num_columns > MOST_COLUMNS:
        caption = f"{caption} The first {MOST_COLUMNS} of {rows.num_columns:,} columns.".strip()
    values = [_as_text(rows.column(index)).to_pylist() for index in range(len(names))]
    cells = [[_cell(value or "") for value in row] for row in zip(*values, strict=True)]
    return Table(title, names, cells, caption, is_raw=True)


def safe_csv(rows: pa.Table) -> bytes:
    """CSV that Excel opens as UTF-8, in which text that it would run has a leading apostrophe."""
    names = defused(pa.array(rows.column_names, pa.string())).to_pylist()

    def written(part: slice) -> pa.Buffer:
        columns = [
            column if pa.types.is_primitive(column.type) else defused(_as_text(column))
            for column in map(_in_own_digits, rows[part].columns)
        ]
        file = pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=part.start == 0)
        pyarrow.csv.write_csv(pa.table(columns, names=names), file, options)
        return file.getvalue()

    count = 2 * (len(rows) // (2 * MOST_ROWS_AT_ONCE) + 1)  # as many for each thread
    runs = chunks(max(len(rows), 1), len(rows) // count + 1)
    parts = parallel_map(written, runs, len(rows) * len(names))
    return b"".join(["\N{BYTE ORDER MARK}".encode(), *parts])


def defused(cells: pa.Array | pa.ChunkedArray) -> pa.Array:
    """Text with an apostrophe before each cell that a spreadsheet would run as a formula."""
    text = buffers.contiguous(cells).cast(pa.large_string())
    # The patterns are slow, so they see only the cells that two quick looks cannot clear.
    doubtful = np.flatnonzero(_MAY_START_FORMULA[_first_bytes(text)])
    some = text.take(doubtful)
    is_negative = pc.and_(pc.equal(pc.ascii_rtrim(some, _DIGITS), "-"), pc.not_equal(some, "-"))
    doubtful = doubtful[~buffers.to_mask(is_negative)]
    some = text.take(doubtful)
    is_formula = pc.and_not(
        pc.match_substring_regex(some, _FORMULA), pc.match_substring_regex(some, _NUMBER)
    )
    runs = np.zeros(len(text), np.bool_)
    runs[doubtful] = buffers.to_mask(is_formula)
    if not runs.any():
        return text
    guarded = pc.utf8_replace_slice(some.filter(is_formula), 0, 0, "'")
    return pc.replace_with_mask(text, pa.array(runs), guarded)


def _first_bytes(text: pa.LargeStringArray) -> Ints:
    """The first byte of each cell, or any byte for an empty one."""
    _, offsets, data = text.buffers()
    if not data or not len(text):
        return np.zeros(len(text), np.uint8)
    starts = np.frombuffer(offsets, np.int64, len(text), 8 * text.offset)
    return np.frombuffer(data, np.uint8).take(starts, mode="clip")


def _in_own_digits(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Numbers in their shortest digits. Arrow would write a float16 0.7 as 0.7001953125."""
    if not pa.types.is_float16(column.type):
        return column
    digits = column.to_numpy().astype(str).astype(float)
    return pa.chunked_array([pa.array(digits, from_pandas=True)])


def _as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    try:
        return _in_own_digits(column).cast(pa.large_string())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):  # lists and records
        return pa.array([_written(cell) for cell in column], pa.large_string())


def _written(cell: pa.Scalar) -> str | None:
    try:
        return str(cell.as_py()) if cell.is_valid else None
    except OverflowError:  # Python has no date past the year 9999
        return "(out of range)"


def _cell(text: str) -> Cell:
    return Cell(text if len(text) <= LONGEST_TEXT else f"{text[:LONGEST_TEXT]}…")
