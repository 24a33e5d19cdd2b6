"""The rows below the header of a text file or a sheet, cleaned of those that are not cases."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Ints, Mask
from ...core.messages import InputError, Note, counted, quoted
from ..table.buffers import take_rows, to_indices, to_mask
from ..table.grid import Grid, MemoryGrid
from ..table.names import SCORE, Name, unique_names
from .header_row import Header, is_numeric
from .limits import MAX_COLUMNS

TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average|avg):?", re.IGNORECASE)
_MOST_MULTILABEL_COLUMNS = 4  # of a table whose empty rows may be cases with no label
_MOST_WORDS = 8  # of the header, to look for further down

_DICT_KEY = re.compile(r"""[{,]\s*('[^']+'|"[^"]+"|\w+)\s*:""")
_DICT_SCORE = r"\s*:\s*(?:np\.float\d+\()?(?P<score>[-+.\deE]+)\)?\s*[,}]"
_MOST_KEYS = 200


def body_grid(
    file: str,
    data: pa.Table,
    header: Header,
    lines: Ints | None = None,
    *,
    keeps_empty: bool = False,
) -> Grid:
    """The grid of cases, without blank rows, repeated headers, blank columns and a totals row.

    `lines` numbers the rows, unless they follow the header without a gap. `keeps_empty` keeps the
    blank rows that stand between others.
    """

    def numbered(rows: Ints) -> Ints:
        return rows + header.skip + 1 if lines is None else lines[rows]

    notes, skipped, with_empty_rows = [], _blank_rows(data), None
    if skipped is not None:
        end = len(skipped) - int(skipped[::-1].argmin())  # of the last row that is not blank
        if keeps_empty:
            skipped[:end] = False
        elif skipped[:end].any() and data.num_columns <= _MOST_MULTILABEL_COLUMNS:
            with_empty_rows = cache(partial(body_grid, file, data, header, lines, keeps_empty=True))
    if len(repeats := _repeated_headers(file, data, header, numbered)):
        skipped = np.zeros(data.num_rows, np.bool_) if skipped is None else skipped
        skipped[repeats] = True
        notes.append(_repeats_note(file, numbered(repeats)))
    if skipped is not None:
        data, lines = _without_rows(data, skipped), numbered(np.flatnonzero(~skipped))
    if data.num_rows == 0:
        raise InputError(f"{quoted(file)} has a header but no rows. Add one row for each case.")
    data = _with_scores_unpacked(_without_blank_columns(data))
    has_totals = _ends_with_totals(data)
    cases = data[:-1] if has_totals else data
    grid = MemoryGrid(file, cases, header.skip + 1 if lines is None else lines)
    if has_totals:
        text = f"The last row of {quoted(file)} ({grid.where(grid.length)}) holds totals, "
        notes.append(Note("totals-row", text + "and was not read as a case."))
    grid.notes += notes
    grid.with_empty_rows = with_empty_rows
    return grid


def _blank_rows(data: pa.Table) -> Mask | None:
    """Which rows hold nothing but spaces, or None if there are none."""
    blank = np.ones(data.num_rows, np.bool_)
    for values in data.columns:
        spaces = pc.utf8_is_space(values)
        if not values.null_count and not pc.any(spaces).as_py():
            return None
        blank &= to_mask(pc.or_kleene(spaces, values.is_null()))
        if not blank.any():
            return None
    return blank


def _without_rows(data: pa.Table, skipped: Mask) -> pa.Table:
    """Filter the table, copying only the batches that lose a row."""
    batches, start = [], 0
    for batch in data.to_batches():
        kept = np.flatnonzero(~skipped[start : start + len(batch)])
        start += len(batch)
        if len(kept):
            is_at_end = kept[-1] == len(kept) - 1
            batches.append(batch[: len(kept)] if is_at_end else batch.take(to_indices(kept)))
    return pa.Table.from_batches(batches, data.schema)


def _without_blank_columns(data: pa.Table) -> pa.Table:
    """Drop the columns that have neither a name nor a value."""
    return data.select(
        [
            name
            for name, values in zip(data.column_names, data.columns, strict=True)
            if values.null_count < len(values) or not Name.of(name).is_placeholder
        ]
    )


def _repeated_headers(
    file: str, data: pa.Table, header: Header, numbered: Callable[[Ints], Ints]
) -> Ints:
    """The rows that repeat the header, as when files are put end to end."""
    cells = list(header.cells[: data.num_columns])
    rows = _rows_like_header(data, cells)
    if len(rows) == 0:
        return rows
    cells += [""] * (data.num_columns - len(cells))
    suspects = zip(*(values.to_pylist() for values in take_rows(data, rows).columns), strict=True)
    repeats = []
    for at, line, values in zip(rows, numbered(rows), suspects, strict=True):
        row = [(value or "").strip() for value in values]
        if row == cells:
            repeats.append(at)
        elif sorted(row) == sorted(cells):
            raise InputError(
                f"In {quoted(file)}, row {line:,} repeats the header with the columns in "
                "another order. Give the parts as separate files, or save them in one order."
            )
    return np.array(repeats, np.int64)


def _rows_like_header(data: pa.Table, cells: Sequence[str]) -> Ints:
    """The rows that hold the header's words, in any order, under its first two."""
    words = {at: cell for at, cell in enumerate(cells) if cell and not is_numeric(cell)}
    words = dict(islice(((at, word) for at, word in words.items() if len(word) < 200), _MOST_WORDS))
    longest = max(words.values(), key=len, default="")
    if not any(_may_hold(data.column(at), longest) for at in words):
        return np.empty(0, np.int64)
    is_word = rf"^\s*({'|'.join(map(re.escape, words.values()))})\s*$"
    hits = [to_mask(pc.match_substring_regex(data.column(at), is_word)) for at in list(words)[:2]]
    return np.flatnonzero(np.logical_and.reduce(hits))


def _may_hold(values: pa.ChunkedArray, word: str) -> bool:
    """Whether a word is among a column's bytes: much quicker than a look at each cell."""
    wanted = word.encode()
    texts = (chunk.buffers()[2].to_pybytes() for chunk in values.chunks if len(chunk))
    return any(wanted[:1] in text and wanted in text for text in texts)


def _repeats_note(file: str, lines: Ints) -> Note:
    more = f" and {counted(len(lines) - 1, 'later row')}" if len(lines) > 1 else ""
    return Note(
        "header-repeated",
        f"The header of {quoted(file)} is repeated in row {lines[0]:,}{more}, as when files are "
        "put end to end. The repeats were skipped, and all other rows read as one table.",
    )


def _ends_with_totals(data: pa.Table) -> bool:
    if data.num_rows < 3:
        return False
    for values in data.columns:
        if last := (values[-1].as_py() or "").strip():
            if not TOTAL.fullmatch(last):
                return False
            # "average" may be a class like any other.
            alike = pc.sum(pc.match_substring(values, last, ignore_case=True)).as_py()
            return bool(alike == 1 and not _recurs_in_last_row(data, last))
    return False


def _recurs_in_last_row(data: pa.Table, word: str) -> bool:
    return sum(values[-1].as_py() == word for values in data.columns) > 1


def _with_scores_unpacked(data: pa.Table) -> pa.Table:
    """Spread cells such as {'cat': 0.9, 'dog': 0.1} into columns named `outer.inner`."""
    columns: list[tuple[str, pa.ChunkedArray]] = []
    for name, values in zip(data.column_names, data.columns, strict=True):
        parts = _scores_by_key(values) if Name.of(name).has(SCORE) else {}
        columns += [(f"{name}.{key}", part) for key, part in parts.items()] or [(name, values)]
    if not data.num_columns < len(columns) <= MAX_COLUMNS:
        return data
    return pa.Table.from_arrays(
        [v for _, v in columns], unique_names([name for name, _ in columns])
    )


def _scores_by_key(values: pa.ChunkedArray) -> dict[str, pa.ChunkedArray]:
    """A column for each key of the first cell, or none unless every filled cell has them."""
    first = next(iter(values[:100].drop_null().to_pylist()), "").strip()
    keys = _DICT_KEY.findall(first) if first.startswith("{") and "\\" not in first else []
    if not 1 < len(keys) <= _MOST_KEYS:
        return {}
    parts = {}
    for key in keys:
        matches = pc.extract_regex(values, rf"[{{,]\s*\Q{key}\E{_DICT_SCORE}")
        if matches.null_count > values.null_count:
            return {}
        parts[key.strip("'\"")] = pc.struct_field(matches, "score")
    return parts
