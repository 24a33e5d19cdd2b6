"""Where the table lies among the rows of a text file or a sheet: its header and its body."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ...core.messages import InputError, quoted
from ..table.labels import MISSING_WORDS
from ..table.names import Name, unique_names
from .faults import check_width

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?\s?%?")

Row = Sequence[str]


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
