"""Which of the first rows of a text file or a sheet is its header."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import islice, pairwise
from typing import NamedTuple

from ...core.messages import InputError, quoted
from ..table.labels import MISSING_WORDS
from ..table.names import Name, unique_names
from .limits import check_width

HEAD_ROWS = 200
_MOST_TITLE_ROWS = 30
_NUMERIC = re.compile(r"[-+−]?[.,]?\d[\d.,' ]*([eE][-+]?\d+)?\s?%?")

Row = Sequence[str]


class Header(NamedTuple):
    """A table's column names, and where its data starts."""

    names: list[str]
    skip: int  # the rows above the data
    cells: Row = ()  # as written, if a row like it further down cannot be a case


def find_header(file: str, head: Sequence[Row]) -> Header:
    """Find the header among the first rows. Titles are passed over, and it may be absent."""
    rows = {at: [cell.strip() for cell in row] for at, row in enumerate(head)}
    rows = {at: row for at, row in rows.items() if any(row)}
    if not rows:
        raise InputError(f"{quoted(file)} is empty. Save one row for each case.")
    check_width(file, max(map(len, rows.values())))
    body = _BodySample(list(rows.values()))

    candidates = []
    for at, row in islice(rows.items(), _MOST_TITLE_ROWS + 1):
        if body.is_title(row):
            continue
        if len(rows) > 1 and not body.is_header(row):
            break
        candidates.append(at)
    if not candidates:
        return Header([file] if body.width == 1 else unique_names([""] * body.width), at)
    best = max(candidates, key=lambda at: body.merit_as_header(rows[at]))
    return _as_header(rows[best], best, body)


def is_numeric(cell: str) -> bool:
    """Whether a cell looks like a number in any locale."""
    return len(cell) < 400 and _NUMERIC.fullmatch(cell) is not None


class _BodySample:
    """The later of the first rows, which show what data looks like, to tell a header from it."""

    def __init__(self, head: Sequence[Row]) -> None:
        self.rows = _without_headers(head[min(len(head) // 2, _MOST_TITLE_ROWS) :], head)
        self.width = max(map(len, self.rows))
        self.usual_fill = Counter(map(_filled, self.rows)).most_common(1)[0][0]
        self.values = [
            Counter(row[at] for row in self.rows if at < len(row) and row[at])
            for at in range(self.width)
        ]
        self.numeric = [_is_mostly_numeric(list(values.elements())[:20]) for values in self.values]

    def is_title(self, row: Row) -> bool:
        """Whether a row is a title or a comment: a few words that do not recur."""
        is_index_header = len(row) == self.width == 2 and not row[0]
        is_short = _filled(row) * 2 <= self.usual_fill and not is_index_header
        return is_short and not any(map(is_numeric, row)) and not self._recurs(row)

    def is_header(self, row: Row) -> bool:
        cells = list(zip(row, self.values, self.numeric, strict=False))
        if any(Name.of(cell).is_familiar and values[cell] < 2 for cell, values, _ in cells):
            return True
        numbers = [cell for cell in row if is_numeric(cell)]
        if self._has_numbers_as_names(row, numbers):
            return True
        if words := sum(numeric and _is_word(cell) for cell, _, numeric in cells):
            return words >= len(numbers) or _counts_up(numbers)  # words above numbers
        return not numbers and not self._recurs(row) and len(set(row) - {""}) == _filled(row)

    def merit_as_header(self, row: Row) -> tuple[bool, int, int]:
        """A sort key: familiar names first, then the fullest row."""
        familiar = _familiar_names(row)
        return familiar > 0, min(_filled(row), self.usual_fill), familiar

    def _has_numbers_as_names(self, row: Row, numbers: Sequence[str]) -> bool:
        """Whether a row's numbers are classes, or pandas' default column names."""
        if not numbers or not _counts_up(numbers):
            return False
        over_fractions = any(
            cell.isdigit() and numeric and not any(map(str.isdigit, values))
            for cell, values, numeric in zip(row, self.values, self.numeric, strict=False)
        )
        if over_fractions and (len(numbers) > 1 or not row[0] or list(row) == ["0"]):
            return True
        return not row[0] and numbers[0] == "0" and len(numbers) == len(row) - 1

    def _recurs(self, row: Row) -> bool:
        """Whether any of a row's cells turns up in another row of its column."""
        itself = 1 if any(row is other for other in self.rows) else 0
        return any(values[cell] > itself for cell, values in zip(row, self.values, strict=False))


def _as_header(row: Row, position: int, body: _BodySample) -> Header:
    cells = [unicodedata.normalize("NFC", cell) for cell in row]
    # NumPy writes its header as a comment.
    is_marked = cells[0] == "#" and len(cells) == body.width + 1
    cells = cells[1:] if is_marked else [cells[0].removeprefix("# "), *cells[1:]]
    if _has_row_names(cells, body.rows):
        cells.insert(0, "")
    # A lone word above labels may be a rare label, in a file that has no header.
    is_sure = _filled(row) > 1 or _familiar_names(row) > 0 or any(body.numeric)
    return Header(unique_names(cells), position + 1, row if is_sure else ())


def _familiar_names(row: Row) -> int:
    return sum(Name.of(cell).is_familiar and cell[0] not in "([" for cell in row)


def _is_word(cell: str) -> bool:
    return bool(cell) and not is_numeric(cell) and cell.lower() not in MISSING_WORDS


def _is_mostly_numeric(cells: Sequence[str]) -> bool:
    return sum(map(is_numeric, cells)) * 2 > len(cells)


def _filled(row: Row) -> int:
    return sum(map(bool, row))


def _without_headers(body: Sequence[Row], rows: Sequence[Row]) -> Sequence[Row]:
    """The body without repeats of the header, which short files put end to end leave in it.

    Such a repeat is a top row that recurs whole, in words that no other row has.
    """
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
    """Whether rows start with a name that the header lacks, as R's write.table saves them."""
    is_one_short = all(len(row) == len(header) + 1 for row in body) and any(r[-1] for r in body)
    return is_one_short and len({row[0] for row in body}) == len(body)


def _counts_up(numbers: Sequence[str]) -> bool:
    """Whether these are consecutive whole numbers from 0 or 1."""
    if not all(number.isdecimal() and len(number) < 6 for number in numbers):
        return False
    return int(numbers[0]) < 2 and all(int(b) == int(a) + 1 for a, b in pairwise(numbers))
