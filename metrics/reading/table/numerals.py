"""Cells as numbers: decimal commas, percent signs, and lists in one cell."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Floats, Mask, parallel_map
from ...core.messages import InputError, Question, quoted
from ..options import Decimal
from .buffers import contiguous, to_mask, to_numpy
from .grid import Grid, Progress, Where, no_progress, row_by_position
from .labels import MISSING_WORDS

_NUMBER = r"(?i)^[-+]?((\d+\.?\d*|\.\d+)(e[-+]?\d+)?|inf|infinity|nan)$"
_WRAPPED = r"^(?:(?:tensor|array|np\.float\d+)\()?\[*\s*([^\s\[\]]*?)\s*\]*(?:, [a-z_]+=.*)?\)?$"
_GROUPED = {
    "point": r"^[-+]?[1-9]\d{0,2}(,\d{3})+(\.\d*)?%?$",
    "comma": r"^[-+]?[1-9]\d{0,2}(\.\d{3})+(,\d*)?%?$",
}
_LIST_START = r"^\s*(?:tensor\(|array\(|DenseVector\(|c)?[\[({]+\s*"
_LIST_END = r"\s*,?\s*[\])}]+(?:, [a-z_]+=.*)?\)?\s*$"
_BLOCK_CELLS = 1 << 22


def read_numbers(
    grid: Grid, columns: Sequence[str], decimal: Decimal | None, progress: Progress = no_progress
) -> Floats:
    """Whole columns as a matrix of floats, with NaN where empty. Floats keep their precision."""
    numbers: Floats | None = None
    irregular: set[int] = set()
    start = 0
    for batch in _large_batches(grid, columns):
        if numbers is None:
            bits = max(k.bit_width if pa.types.is_floating(k) else 64 for k in batch.schema.types)
            numbers = np.empty((grid.length, len(columns)), f"float{bits}")
        irregular |= _fill(numbers[start : start + len(batch)], batch, decimal)
        start += len(batch)
        progress(f"Reading {quoted(columns[0])}", start / grid.length)
    assert numbers is not None  # a grid has rows
    for index in sorted(irregular):
        name = columns[index]
        numbers[:, index] = parse_numbers(grid.column(name), name, grid.where, decimal)
    return numbers


def parse_numbers(
    values: pa.Array | pa.ChunkedArray, column: str, where: Where, decimal: Decimal | None
) -> Floats:
    """A column as floats, however they are written. Raises at a cell that is no number."""
    values = contiguous(values)
    if (plain := _cast(values, decimal)) is not None:
        return plain
    if pa.types.is_integer(values.type):
        raise InputError(f"{quoted(column)} holds whole numbers too large to compare exactly.")
    if not is_text(values.type):
        raise InputError(
            f"Column {quoted(column)} holds {values.type}, not numbers. Choose another."
        )
    if decimal != "point" and (plain := _cast_with_commas(values, decimal)) is not None:
        return plain
    text = _tidied(values)
    numbers, is_bad = _convert(text, decimal or _decimal_mark(text, column, where))
    if is_bad.any():
        at = int(is_bad.argmax())
        raise InputError(
            f"Column {quoted(column)} holds {quoted(values[at].as_py())} in {where(at)}, which is "
            "not a number. Correct it, or remove the row if it holds units, totals or a second "
            "header."
        )
    return numbers


def numbers_among(text: pa.Array, column: str, decimal: Decimal | None) -> Floats:
    """The numbers in text, with NaN for other cells. Asks if the decimal mark is ambiguous."""
    if (plain := _cast(text, decimal)) is not None:
        return plain
    text = _tidied(text)
    numerals = text.filter(pc.match_substring_regex(text, r"^[-+]?[\d.,]+(?i:e[-+]?\d+)?%?$"))
    return _convert(text, decimal or _decimal_mark(numerals, column, row_by_position))[0]


def decimal_of(values: pa.ChunkedArray, column: str, where: Where) -> Decimal:
    """The mark by which `parse_numbers` reads this column when it is told none."""
    if not is_text(values.type) or not pc.any(pc.match_substring(values, ",")).as_py():
        return "point"
    return _decimal_mark(_tidied(contiguous(values)), column, where)


def parse_lists(values: pa.Array | pa.ChunkedArray, column: str, where: Where) -> Floats:
    """A row of numbers from each cell: [0.1, 0.9], NumPy's [0.1 0.9], or a list type."""
    lists = contiguous(values)
    if is_text(lists.type):
        inner = pc.replace_substring_regex(lists, f"{_LIST_START}|{_LIST_END}", "")
        is_filled = pc.match_substring_regex(inner, r"\d")
        inner = pc.if_else(is_filled, inner, pa.nulls(len(inner), inner.type))
        lists = pc.utf8_split_whitespace(pc.replace_substring(inner, ",", " "))
    lengths = to_numpy(pc.list_value_length(lists), 0)
    rows = np.flatnonzero(lengths)
    width = int(lengths[rows[0]]) if len(rows) else 1
    if len(odd := rows[lengths[rows] != width]):
        raise InputError(
            f"Column {quoted(column)} has {lengths[odd[0]]:,} numbers in {where(int(odd[0]))}, but "
            f"{width:,} in {where(int(rows[0]))}. Give every row one number for each class."
        )
    flat = parse_numbers(lists.flatten(), column, lambda i: where(int(rows[i // width])), "point")
    if len(rows) == len(lists):
        return flat.reshape(-1, width)
    numbers = np.full((len(lists), width), np.nan, flat.dtype)
    numbers[rows] = flat.reshape(-1, width)
    return numbers


def sniff_numbers(values: pa.Array) -> Floats | None:
    """A sample's numbers, for guessing roles. None unless most filled cells hold one."""
    if pa.types.is_temporal(values.type) or values.null_count == len(values):
        return None
    if (plain := _cast(values)) is not None or not is_text(values.type):
        return plain
    numeric = pc.match_substring_regex(values, r"^\W*(\d[^a-df-zA-DF-Z]*$|tensor|np\.|array)")
    if not pc.any(numeric).as_py():
        return None
    text = _tidied(values)
    options = [_convert(text, mark) for mark in ("point", "comma")]
    numbers, is_bad = min(options, key=lambda option: int(option[1].sum()))
    return numbers if np.isfinite(numbers).sum() >= max(is_bad.sum(), 1) else None


def sniff_lists(values: pa.Array) -> Floats | None:
    """The first cells' lists of numbers, for guessing roles. None if they hold no lists."""
    first = values.drop_null()[:1]
    if is_text(values.type):
        start = _LIST_START + r"[-+]?[\d.]+(e[-+]?\d+)?[,\s]+[-+]?[\d.]"
        if not pc.any(pc.match_substring_regex(first, start)).as_py():
            return None
    elif not is_list(values.type):
        return None
    for cells in (values[:200], first):  # a fault further down gets its message later
        with suppress(InputError):
            return parse_lists(cells, "", str)
    return None


def is_text(kind: pa.DataType) -> bool:
    return bool(pa.types.is_string(kind) or pa.types.is_large_string(kind))


def is_list(kind: pa.DataType) -> bool:
    checks = (pa.types.is_list, pa.types.is_large_list, pa.types.is_fixed_size_list)
    return any(check(kind) for check in checks)


def _large_batches(grid: Grid, columns: Sequence[str]) -> Iterator[pa.Table]:
    """Batches large enough to share between threads, and small enough to keep memory flat."""
    waiting: list[pa.RecordBatch] = []
    cells = 0
    for batch in grid.batches(columns):
        if waiting and (cells >= _BLOCK_CELLS or batch.schema != waiting[0].schema):
            yield pa.Table.from_batches(waiting)
            waiting, cells = [], 0
        waiting.append(batch)
        cells += len(batch) * len(columns)
    yield pa.Table.from_batches(waiting)


def _fill(target: Floats, data: pa.Table, decimal: Decimal | None) -> set[int]:
    """Copy in the columns that Arrow can cast, and return the indices of the others."""
    batches = data.to_batches()
    starts = np.cumsum([0, *map(len, batches)])

    def fill(at: int) -> set[int]:
        parsed = [_cast(values, decimal) for values in batches[at].columns]
        nothing = np.zeros(len(batches[at]))
        block = np.stack([nothing if numbers is None else numbers for numbers in parsed])
        target[starts[at] : starts[at + 1]] = block.T
        return {index for index, numbers in enumerate(parsed) if numbers is None}

    return set().union(*parallel_map(fill, range(len(batches)), target.size))


def _cast(values: pa.Array, decimal: Decimal | None = None) -> Floats | None:
    """The numbers by Arrow's own cast, or None if any cell needs more than that."""
    if decimal == "comma" and is_text(values.type):
        return None
    if pa.types.is_decimal(values.type):  # by way of text, which is correctly rounded
        values = values.cast(pa.string())
    try:
        values[:20].cast(pa.float64())  # Arrow is slow to fail, as it goes on to the last value
        return to_numpy(values if values.type == pa.float32() else values.cast(pa.float64()))
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def _cast_with_commas(values: pa.Array, decimal: Decimal | None) -> Floats | None:
    """The quick way for a column whose only oddity is the decimal comma."""
    is_sure = decimal or pc.any(pc.match_substring_regex(values[:1000], "^-?0,")).as_py()
    if not is_sure or pc.any(pc.match_substring(values, ".")).as_py():
        return None
    return _cast(pc.replace_substring(values, ",", "."))


def _tidied(values: pa.Array) -> pa.Array:
    """Text without currency signs, wrappers such as tensor(), and spaces between digits."""
    text = _without_currency(pc.utf8_trim_whitespace(values))
    rewrites = (
        (r"[\[(]", _WRAPPED, r"\1"),
        ("^[*']", "^[*']", ""),  # Weka's mark on the winner; a spreadsheet's mark of text
        ("−", "−", "-"),
        (r"[\pZ'’]", r"[\pZ'’](\d{3}|%)", r"\1"),
        ("^[tT]", "(?i)^true$", "1"),
        ("^[fF]", "(?i)^false$", "0"),
    )
    for sign, pattern, replacement in rewrites:
        if pc.any(pc.match_substring_regex(text, sign)).as_py():
            text = pc.replace_substring_regex(text, pattern, replacement)
    return text


def _without_currency(text: pa.Array) -> pa.Array:
    """Drop the first currency sign found. Amounts in several currencies cannot be added up."""
    signs = pc.extract_regex(text, r"(?P<sign>\p{Sc})").drop_null()
    if len(signs) == 0:
        return text
    return pc.replace_substring_regex(
        text, rf"\pZ?[{signs[0]['sign'].as_py()}]\pZ?", "", max_replacements=1
    )


def _decimal_mark(text: pa.Array, column: str, where: Where) -> Decimal:
    """Infer the decimal mark. Raises `Question` where commas may as well group thousands."""
    has_comma = to_mask(pc.match_substring(text, ","))
    if not has_comma.any():
        return "point"
    could_group = to_mask(pc.match_substring_regex(text, _GROUPED["point"]))
    has_point = to_mask(pc.match_substring_regex(text, r"\.|,.*,"))
    if (has_comma & ~could_group).any():
        return "comma"
    if has_point.any():
        return "point"
    at = int(has_comma.argmax())
    raise Question(
        f"Column {quoted(column)} holds {quoted(text[at].as_py())} in {where(at)}, in which the "
        "comma may mark decimals or thousands. Which sign marks the decimals?",
        "decimal",
        ("point", "comma"),
    )


def _convert(text: pa.Array, decimal: str) -> tuple[Floats, Mask]:
    """The numbers, and which cells hold something else."""
    grouping = "," if decimal == "point" else "."
    if pc.any(pc.match_substring(text, grouping)).as_py():
        is_grouped = pc.match_substring_regex(text, _GROUPED[decimal])
        text = pc.if_else(is_grouped, pc.replace_substring(text, grouping, ""), text)
    if decimal == "comma":
        text = pc.replace_substring(text, ",", ".")
    text = pc.replace_substring(text, "%", "e-2")  # dividing by 100 would round twice
    is_number = pc.match_substring_regex(text, _NUMBER)
    numbers = to_numpy(pc.if_else(is_number, text, pa.nulls(len(text), text.type)).cast("float64"))
    is_bad = to_mask(pc.invert(is_number))
    if is_bad.any():
        missing = "|".join(re.escape(word) for word in sorted(MISSING_WORDS))
        is_bad &= ~to_mask(pc.match_substring_regex(text, f"(?i)^({missing})?$"))
    return numbers, is_bad
