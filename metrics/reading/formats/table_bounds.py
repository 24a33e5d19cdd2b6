"""Where the table lies among the rows of a text file or a sheet: its header and its body."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache, partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ...core.arrays import Ints, Mask
from ...core.messages import InputError, Note, counted, quoted
from ..table.buffers import take_rows, to_indices, to_mask
from ..table.grid import Grid, MemoryGrid, check_width
from ..table.labels import MISSING_WORDS
from ..table.names import Name, unique_names
from .arrow_types import with_scores_unpacked

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?\s?%?")

Row = Sequence[str]

TOTAL = re.compile(r"((grand |sub)?totals?|sum|mean|average|avg):?", re.IGNORECASE)
_MOST_LISTS = 4  # columns of a table whose empty rows may be cases with no label
_MOST_WORDS = 8  # of the header, to look for further down


class Header(NamedTuple):
    names: list[str]
    skip: int  # the rows above the data
    cells: Row = ()  # as written, if a row like it further down cannot be a case


def is_numeric(cell: str) -> bool:
    return len(cell) < 400 and _NUMERIC.fullmatch(cell) is not None


def find_header(file: str, head: Sequence[Row]) -> Header:
    """From the first rows. Titles and comments are passed over; a header may be absent."""
    rows = {at: [cell.strip() for cell in row] for at, row in enumerate(head)}
    rows = {at: row for at, row in rows.items() if any(row)}
    if not rows:
        raise InputError(f"{quoted(file)} is empty. Save one row for each case.")
    check_width(file, max(map(len, rows.values())))
    body: Sequence[Row] = list(rows.values())[min(len(rows) // 2, _MOST_TITLE_ROWS) :]
    body = _without_headers(body, list(rows.values()))
    usual_fill = Counter(map(_filled, body)).most_common(1)[0][0]
    columns = _Columns(body)

    candidates = []
    for at, row in list(rows.items())[: _MOST_TITLE_ROWS + 1]:
        is_title = _filled(row) * 2 <= usual_fill and not columns.is_index_header(row)
        if is_title and not any(map(is_numeric, row)) and not columns.recur(row):
            continue
        if len(rows) > 1 and not columns.is_header(row):
            break
        candidates.append(at)
    if not candidates:
        width = max(map(len, body))
        return Header([file] if width == 1 else unique_names([""] * width), at)

    def merit(at: int) -> tuple[bool, int, int]:
        familiar = sum(Name.of(cell).is_familiar and cell[0] not in "([" for cell in rows[at])
        return familiar > 0, min(_filled(rows[at]), usual_fill), familiar

    best = max(candidates, key=merit)
    cells = [unicodedata.normalize("NFC", cell) for cell in rows[best]]
    # NumPy writes its header as a comment.
    is_marked = cells[0] == "#" and len(cells) == columns.width + 1
    cells = cells[1:] if is_marked else [cells[0].removeprefix("# "), *cells[1:]]
    if _has_row_names(cells, body):
        cells.insert(0, "")
    # A lone word above labels may be a rare label, in a file that has no header.
    is_sure = _filled(rows[best]) > 1 or merit(best)[0] or any(columns.numeric)
    return Header(unique_names(cells), best + 1, rows[best] if is_sure else ())


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _without_headers(body: Sequence[Row], rows: Sequence[Row]) -> Sequence[Row]:
    """Short files put end to end: a top row that recurs whole, in words that no other row has."""
    for top in rows[: _MOST_TITLE_ROWS + 1]:
        words = {cell for cell in top if cell and not is_numeric(cell)}
        if len(words) < 2 or top not in body:
            continue
        others = [row for row in body if row != top]
        is_familiar = any(Name.of(word).is_familiar for word in words)
        is_rare = top is rows[0] and len(others) >= 0.75 * len(body)
        if others and (is_familiar or is_rare) and all(map(words.isdisjoint, others)):
            return others
    return body


def _has_row_names(header: Row, body: Sequence[Row]) -> bool:
    """R's write.table leaves the row names out of the header."""
    is_one_short = all(len(row) == len(header) + 1 for row in body) and any(r[-1] for r in body)
    return is_one_short and len({row[0] for row in body}) == len(body)


class _Columns:
    """What the data looks like, to tell a header from it."""

    def __init__(self, body: Sequence[Row]) -> None:
        self.width = max(map(len, body))
        self.values = [
            Counter(row[at] for row in body if at < len(row) and row[at])
            for at in range(self.width)
        ]
        self.numeric = [self._is_numeric(list(values.elements())[:20]) for values in self.values]
        self._body = body

    @staticmethod
    def _is_numeric(cells: list[str]) -> bool:
        return sum(map(is_numeric, cells)) * 2 > len(cells)

    def is_index_header(self, row: Row) -> bool:
        return len(row) == self.width == 2 and not row[0]

    def recur(self, row: Row) -> int:
        """How many of the row's words turn up again below."""
        own = any(row is each for each in self._body)
        return sum(values[cell] > own for cell, values in zip(row, self.values, strict=False))

    def is_header(self, row: Row) -> bool:
        cells = list(zip(row, self.values, self.numeric, strict=False))
        if any(Name.of(cell).is_familiar and values[cell] < 2 for cell, values, _ in cells):
            return True
        numbers = [cell for cell in row if is_numeric(cell)]
        words_over_numbers = sum(
            numeric and bool(cell) and not is_numeric(cell) and cell.lower() not in MISSING_WORDS
            for cell, _, numeric in cells
        )
        if numbers and _counts_up(numbers):  # classes as names, or pandas' default names
            over_fractions = any(
                cell.isdigit() and numeric and not any(map(str.isdigit, values))
                for cell, values, numeric in cells
            )
            if over_fractions and (len(numbers) > 1 or not row[0] or list(row) == ["0"]):
                return True
            if not row[0] and all(row[1:]) and numbers[0] == "0" and len(numbers) == len(row) - 1:
                return True
        if words_over_numbers:
            return words_over_numbers >= len(numbers) or _counts_up(numbers)
        words = [cell for cell in row if cell]
        return not numbers and not self.recur(row) and len(set(words)) == len(words)


def _counts_up(numbers: Sequence[str]) -> bool:
    if not all(each.isdecimal() and len(each) < 6 for each in numbers):
        return False
    return int(numbers[0]) < 2 and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))


def body_grid(
    file: str,
    data: pa.Table,
    header: Header,
    lines: Ints | None = None,
    *,
    keeps_empty: bool = False,
) -> Grid:
    """Less blank rows, repeats of the header, unnamed blank columns and a totals row.

    `lines` numbers the rows, unless they follow the header without a gap.
    """

    def numbered(rows: Ints) -> Ints:
        return rows + header.skip + 1 if lines is None else lines[rows]

    notes, skipped, fuller = [], _blank_rows(data), None
    if skipped is not None and skipped[: (end := len(skipped) - int(skipped[::-1].argmin()))].any():
        if keeps_empty:
            skipped[:end] = False
        elif data.num_columns <= _MOST_LISTS:
            fuller = cache(partial(body_grid, file, data, header, lines, keeps_empty=True))
    if len(repeats := _repeated_headers(file, data, header, numbered)):
        skipped = np.zeros(data.num_rows, np.bool_) if skipped is None else skipped
        skipped[repeats] = True
        notes.append(_repeats_note(file, numbered(repeats)))
    if skipped is not None:
        data, lines = _without(data, skipped), numbered(np.flatnonzero(~skipped))
    if data.num_rows == 0:
        raise InputError(f"{quoted(file)} has a header but no rows. Add one row for each case.")
    named = zip(data.column_names, data.columns, strict=True)
    data = data.select(
        [
            n
            for n, values in named
            if values.null_count < len(values) or not Name.of(n).is_placeholder
        ]
    )
    data = with_scores_unpacked(data)
    has_totals = _ends_with_totals(data)
    grid = MemoryGrid(
        file, data.slice(0, data.num_rows - has_totals), header.skip + 1 if lines is None else lines
    )
    if has_totals:
        text = f"The last row of {quoted(file)} ({grid.where(grid.length)}) holds totals, "
        notes.append(Note("totals-row", text + "and was not read as a case."))
    grid.notes += notes
    grid.with_empty_rows = fuller
    return grid


def _without(data: pa.Table, skipped: Mask) -> pa.Table:
    """Only the batches that lose a row are copied."""
    batches, start = [], 0
    for batch in data.to_batches():
        kept = np.flatnonzero(~skipped[start : start + len(batch)])
        start += len(batch)
        if len(kept):
            is_at_end = kept[-1] == len(kept) - 1
            batches.append(batch[: len(kept)] if is_at_end else batch.take(to_indices(kept)))
    return pa.Table.from_batches(batches, data.schema)


def _repeated_headers(
    file: str, data: pa.Table, header: Header, numbered: Callable[[Ints], Ints]
) -> Ints:
    """Files that were put end to end each bring their header."""
    cells = list(header.cells[: data.num_columns])
    words = {at: cell for at, cell in enumerate(cells) if cell and not is_numeric(cell)}
    words = dict(islice(((at, word) for at, word in words.items() if len(word) < 200), _MOST_WORDS))
    longest = max(words.values(), key=len, default="")
    if not any(_may_hold(data.column(at), longest) for at in words):
        return np.empty(0, np.int64)
    is_word = rf"^\s*({'|'.join(map(re.escape, words.values()))})\s*$"
    hits = [to_mask(pc.match_substring_regex(data.column(at), is_word)) for at in list(words)[:2]]
    rows = np.flatnonzero(np.logical_and.reduce(hits))
    cells += [""] * (data.num_columns - len(cells))
    found = zip(*(values.to_pylist() for values in take_rows(data, rows).columns), strict=True)
    repeats = []
    for at, line, values in zip(rows, numbered(rows), found, strict=True):
        row = [(value or "").strip() for value in values]
        if row == cells:
            repeats.append(at)
        elif sorted(row) == sorted(cells):
            raise InputError(
                f"In {quoted(file)}, row {line:,} repeats the header with the columns in "
                "another order. Give the parts as separate files, or save them in one order."
            )
    return np.array(repeats, np.int64)


def _may_hold(values: pa.ChunkedArray, word: str) -> bool:
    """A search of the column's bytes, which is many times quicker than a look at each cell."""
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


def _blank_rows(data: pa.Table) -> Mask | None:
    blank = np.ones(data.num_rows, np.bool_)
    for values in data.columns:
        spaces = pc.utf8_is_space(values)
        if not values.null_count and not pc.any(spaces).as_py():
            return None
        blank &= to_mask(pc.or_kleene(spaces, values.is_null()))
        if not blank.any():
            return None
    return blank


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
