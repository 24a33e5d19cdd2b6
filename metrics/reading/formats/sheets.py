"""A sheet's cells as a grid, once its empty rows and columns are out of the workbook's XML.

Calamine holds a sheet as a full rectangle, so one cell at CQ1048576 would take 3 GB.
"""

import datetime
import html
import io
import re
import zipfile
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import Any, NamedTuple
from xml.etree import ElementTree

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ...core.arrays import Ints
from ...core.messages import InputError, quoted
from ..table.grid import Grid
from ..table.names import Name, unique_names
from .body import TOTAL, body_grid
from .faults import MAX_SHEET_CELLS, SHEET_CELLS_EACH
from .header import HEAD_ROWS, find_header

Merge = tuple[tuple[int, int], tuple[int, int]]  # the first and last (row, column), from 0

Span = tuple[int, int]  # the first row or column, from 0, and how many

_XLSX_BOOK, _ODS_CONTENT = "xl/workbook.xml", "content.xml"
_XLSX_TAG = re.compile(
    rb"""<(?:\w+:)?(row|c)(?=[\s/>])(?:[^>]*?(\sr\s*=\s*["']([A-Za-z]*)(\d+)["']))?[^>]*>"""
)
_XLSX_COLUMN = re.compile(rb'<c r="([A-Z]+)\d|<(?:\w+:)?c[\s/>]')  # empty for another form
_XLSX_ROW = re.compile(rb'<c r="[A-Z]+(\d+)')
_ODS_SHEET = re.compile(rb"""<table:table\s[^>]*?table:name=(["'])(.*?)\1""")
_ODS_TAG = re.compile(rb"<table:(table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEAT = re.compile(rb"""table:number-(?:rows|columns)-repeated=["'](\d+)["']""")
_ODS_SPAN = re.compile(rb"""table:number-(rows|columns)-spanned=["'](\d{1,9})["']""")

_SMALL = 100_000  # cells of a rectangle that is not worth a second pass


class SheetCells(NamedTuple):
    """The rows and columns that hold something, each with its place in the sheet, from 0."""

    texts: NDArray[Any]
    rows: Ints
    columns: Ints


def filled_cells(rows: Iterable[list[Any]], first_column: int) -> SheetCells:
    kept = {at: list(map(_text, row)) for at, row in enumerate(rows) if row.count("") < len(row)}
    texts = np.array(list(kept.values()), object, ndmin=2)[: len(kept)]
    columns = np.flatnonzero((texts != "").any(axis=0))
    return SheetCells(texts[:, columns], np.array(list(kept), np.int64), columns + first_column)


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return value.isoformat(" ") if isinstance(value, datetime.datetime) else str(value)


def sheet_grid(file: str, cells: SheetCells, merges: Sequence[Merge]) -> Grid:
    """A merged cell fills its range. It fills no row or column that is otherwise empty, since a
    range that is only there for the look would double a case or a model."""
    texts = cells.texts
    ranges = _ranges(file, cells, merges)
    for top, bottom, left, _ in ranges:
        texts[top:bottom, left] = texts[top, left]
    # Filled across, a title, a remark or "Total" would pass for a header or a case.
    header = find_header(file, texts[:HEAD_ROWS].tolist())
    across = [
        (top, bottom, left, right)
        for top, bottom, left, right in ranges
        if right > left + 1
        and top >= header.skip
        and (any(texts[top, :left]) or any(texts[top, right:]))
        and not TOTAL.fullmatch(texts[top, left].strip())
    ]
    for top, bottom, left, right in across:
        texts[top:bottom, left:right] = texts[top, left]
    names = header.names + [""] * (len(cells.columns) - len(header.names))
    names = unique_names(
        [
            f"column {at + 1}" if not name or Name.of(name).is_placeholder else name
            for name, at in zip(names, cells.columns, strict=True)
        ]
    )
    columns = [pa.array(each, pa.string(), mask=each == "") for each in texts[header.skip :].T]
    return body_grid(
        file, pa.Table.from_arrays(columns, names), header, cells.rows[header.skip :] + 1
    )


def _ranges(file: str, cells: SheetCells, merges: Sequence[Merge]) -> list[list[int]]:
    """The top, bottom, left and right in `cells.texts` of each range that has a value."""
    corners = np.array(merges, np.int64).reshape(-1, 2, 2)
    rows, columns = corners[:, :, 0], corners[:, :, 1]
    is_kept = np.isin(rows[:, 0], cells.rows) & np.isin(columns[:, 0], cells.columns)
    past_end = np.array([0, 1])
    rows = np.searchsorted(cells.rows, rows[is_kept] + past_end)
    columns = np.searchsorted(cells.columns, columns[is_kept] + past_end)
    if (np.diff(rows) * np.diff(columns)).clip(0).sum() > 2 * cells.texts.size:
        raise InputError(
            f"Merged cells overlap in {quoted(file)}. Unmerge them, or save it as CSV."
        )
    has_value = cells.texts[rows[:, 0], columns[:, 0]] != ""
    ranges: list[list[int]] = np.hstack([rows, columns])[has_value].tolist()
    return ranges


@dataclass
class XlsxSheet:
    name: str
    part: str  # of the archive
    place: slice  # in that part
    xml: bytes

    def is_dense(self) -> bool:
        """A quick look, which spares most sheets the walk through their cells."""
        columns = set(_XLSX_COLUMN.findall(self.xml))
        width = max(map(_column_index, columns), default=0) + 1
        height = max(map(int, _XLSX_ROW.findall(self.xml)), default=0)
        return b"" not in columns and width * height <= 2 * self.xml.count(b"</c>")

    def filled(self) -> Iterator[tuple[Span, Span]]:
        return (((row, 1), (column, 1)) for _, row, column in self._cells())

    def packed(self, rows: Sequence[int], columns: Sequence[int]) -> bytes:
        """With these rows and columns moved up against each other."""
        xml, done = bytearray(), 0
        for tag, row, column in self._cells():
            start, end = tag.span(2) if tag[2] else (tag.end(1), tag.end(1))
            name = cell_name(bisect_left(rows, row), bisect_left(columns, column))
            xml += b'%b r="%b"' % (self.xml[done:start], name.encode())
            done = end
        return bytes(xml + self.xml[done:])

    def _cells(self) -> Iterator[tuple[re.Match[bytes], int, int]]:
        """Those with content. A row or a cell that gives no address follows the one before."""
        row = column = -1
        for tag in _XLSX_TAG.finditer(self.xml):
            kind, _, letters, digits = tag.groups()
            if kind == b"row":
                row, column = int(digits) - 1 if digits else row + 1, -1
                continue
            column = _column_index(letters) if letters else column + 1
            if not tag[0].endswith(b"/>"):
                yield tag, int(digits) - 1 if digits else row, column


@dataclass
class OdsSheet:
    name: str
    part: str
    place: slice
    xml: bytes
    merges: list[Merge] = field(default_factory=list)  # known once `filled` has run

    def filled(self) -> Iterator[tuple[Span, Span]]:
        for tag, down, across in self._tags():
            if across and b"office:" in tag[2]:  # the prefix of a value, and of its type
                yield down, across
                if b"-spanned" in tag[2]:
                    size = {side: int(count) for side, count in _ODS_SPAN.findall(tag[2])}
                    right = across[0] + size.get(b"columns", 1) - 1
                    bottom = max(down[0] + size.get(b"rows", 1), sum(down)) - 1
                    self.merges.append(((down[0], across[0]), (bottom, right)))

    def packed(self, rows: Sequence[int], columns: Sequence[int]) -> bytes:
        """With each row and cell repeated only as often as it covers these rows and columns."""
        xml, done = bytearray(), 0
        for tag, down, across in self._tags():
            if tag.start() < done:
                continue
            kept, (start, count) = (columns, across) if across else (rows, down)
            count = bisect_left(kept, start + count) - bisect_left(kept, start)
            xml += self.xml[done : tag.start()]
            done = tag.end()
            if not (count or across):  # calamine miscounts rows that stand for none
                if not tag[0].endswith(b"/>"):
                    done = self.xml.index(b">", self.xml.index(b"</table:table-row", done)) + 1
                continue
            xml += b'<table:%b table:number-%b-repeated="%d"%b>' % (
                tag[1],
                b"columns" if across else b"rows",
                count,
                _ODS_REPEAT.sub(b"", tag[2]),
            )
        return bytes(xml + self.xml[done:])

    def _tags(self) -> Iterator[tuple[re.Match[bytes], Span, Span | None]]:
        """Each row with the rows that it stands for, and each cell with its columns too."""
        down, column = (0, 0), 0
        for tag in _ODS_TAG.finditer(self.xml):
            count = int(repeat[1]) if (repeat := _ODS_REPEAT.search(tag[2])) else 1
            if tag[1] == b"table-row":
                down, column = (sum(down), count), 0
                yield tag, down, None
            else:
                yield tag, down, (column, count)
                column += count


def sheets_in(archive: zipfile.ZipFile) -> Iterator[XlsxSheet | OdsSheet]:
    parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
    if _XLSX_BOOK in parts:
        links = ElementTree.fromstring(archive.read(parts["xl/_rels/workbook.xml.rels"]))
        targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
        for sheet in ElementTree.fromstring(archive.read(parts[_XLSX_BOOK])).iterfind(
            ".//{*}sheet"
        ):
            link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
            target = targets.get(link, "").removeprefix("/").removeprefix("xl/")
            if part := parts.get(f"xl/{target}"):
                yield XlsxSheet(sheet.get("name", ""), part, slice(None), archive.read(part))
    elif part := parts.get(_ODS_CONTENT):
        xml = archive.read(part)
        for start, following in pairwise([*_ODS_SHEET.finditer(xml), None]):
            if start:
                place = slice(start.start(), following.start() if following else None)
                yield OdsSheet(html.unescape(start[2].decode()), part, place, xml[place])


def cell_name(row: int, column: int) -> str:
    """
    >>> cell_name(0, 0), cell_name(1_048_575, 94)
    ('A1', 'CQ1048576')
    """
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


@lru_cache(maxsize=1 << 14)
def _column_index(letters: bytes) -> int:
    codes = enumerate(reversed(letters.upper()))
    return int(sum((code - 64) * 26**place for place, code in codes)) - 1


class Places(NamedTuple):
    """Where in the saved sheet each row and column that calamine gives is."""

    rows: Ints
    columns: Ints


class Packed(NamedTuple):
    content: bytes
    places: dict[str, Places]  # of the sheets that were changed
    merges: dict[str, list[Merge]]  # of ods, where calamine gives none


def without_gaps(file: str, content: bytes) -> Packed:
    """`content` is a zip archive: xlsx or ods."""
    places, merges = {}, {}
    changed: dict[str, list[tuple[slice, bytes]]] = {}
    spare = MAX_SHEET_CELLS
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        for sheet in sheets_in(archive):
            if isinstance(sheet, XlsxSheet) and sheet.is_dense():
                continue
            used, spare = _used(file, sheet, spare)
            if isinstance(sheet, OdsSheet):
                merges[sheet.name] = sheet.merges
            area = len(used.rows) * len(used.columns)
            if area and (used.rows[-1] + 1.0) * (used.columns[-1] + 1) > _SMALL + 1.5 * area:
                places[sheet.name] = used
                xml = sheet.packed(used.rows.tolist(), used.columns.tolist())
                changed.setdefault(sheet.part, []).append((sheet.place, xml))
        return Packed(_saved(archive, changed) if changed else content, places, merges)


def _used(file: str, sheet: XlsxSheet | OdsSheet, spare: int) -> tuple[Places, int]:
    """The rows and columns with a value, and how many more cells the workbook may hold."""
    rows: set[Span] = set()
    columns: set[Span] = set()
    filled, last = 0, (0, 0)
    for down, across in sheet.filled():
        rows.add(down)
        columns.add(across)
        spare += SHEET_CELLS_EACH
        filled += down[1] * across[1]
        last = sum(down) - 1, sum(across) - 1
    if filled <= spare:
        used = Places(_spelled_out(rows), _spelled_out(columns))
        if (area := len(used.rows) * len(used.columns)) <= spare:
            return used, spare - area
    raise InputError(
        f"Sheet {quoted(sheet.name)} of {quoted(file)} has scattered or repeated cells as far as "
        f"{cell_name(*last)}, which is too large to read. Clear them, or save the table as CSV."
    )


def _spelled_out(spans: Iterable[Span]) -> Ints:
    each = (at for start, count in spans for at in range(start, start + count))
    return np.unique(np.fromiter(each, np.int64))


def _saved(archive: zipfile.ZipFile, changed: dict[str, list[tuple[slice, bytes]]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as copy:
        for name in dict.fromkeys(archive.namelist()):
            part = bytearray(archive.read(name))
            for place, xml in reversed(changed.get(name, [])):
                part[place] = xml
            copy.writestr(name, part)
    return content.getvalue()
