"""The filled cells of each sheet in a workbook, read in bounded memory.

Calamine is the quickest reader, but holds a sheet as a full rectangle: one stray cell at CQ1048576
would take 3 GB. So a sparse xlsx sheet goes to openpyxl, which streams it. An ods file is streamed
from its XML, since calamine gives none of its merged cells and spells out every repeated one.
"""

import datetime
import io
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, fromstring, iterparse
from zipfile import ZipFile

import numpy as np
from numpy.typing import NDArray
from python_calamine import CalamineWorkbook, SheetTypeEnum

from ...core.arrays import Ints
from ...core.messages import InputError, quoted
from .limits import MAX_SHEET_CELLS, SHEET_CELLS_PER_VALUE

Position = tuple[int, int]  # row and column, from 0
Merge = tuple[Position, Position]  # the first and last cell

_SMALL_RECTANGLE = 100_000  # cells that calamine may always hold, however few are filled
_MAX_STREAMED_ROWS = 1 << 24  # openpyxl steps through the empty rows too
# A cell with content. The groups are empty if it gives no address.
_XLSX_CELL = re.compile(rb'<(?:\w+:)?c(?=[\s>])(?:[^>]*?\sr="([A-Z]+)(\d+)")?[^>]*+(?<!/)>')
_XLSX_MERGE = re.compile(rb"""<(?:\w+:)?mergeCell\s[^>]*?ref=["']([A-Z]+\d+:[A-Z]+\d+)""")

_OFFICE, _TABLE, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("office", "table", "text")
)
_ODS_SHEET, _ODS_ROW, _ODS_NUMBER = f"{_TABLE}table", f"{_TABLE}table-row", f"{_OFFICE}value"
_ROWS_REPEATED, _COLUMNS_REPEATED, _ROWS_SPANNED, _COLUMNS_SPANNED = (
    f"{_TABLE}number-{count}"
    for count in ("rows-repeated", "columns-repeated", "rows-spanned", "columns-spanned")
)
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"
_ODS_SPACES = {f"{_TEXT}s": " ", f"{_TEXT}tab": "\t", f"{_TEXT}line-break": "\n"}


class SheetCells(NamedTuple):
    """A sheet's text, in only those rows and columns that hold something."""

    name: str
    texts: NDArray[Any]
    rows: Ints  # the place in the sheet of each row of `texts`, from 0
    columns: Ints
    merges: Sequence[Merge]


class _Block(NamedTuple):
    """A filled cell or, in ods, a rectangle of cells that repeat one value."""

    text: str
    row: int
    column: int
    height: int = 1
    width: int = 1


def read_sheets(file: str, content: bytes, archive: ZipFile | None) -> Iterator[SheetCells]:
    """The cells of each worksheet. `archive` is `content` opened as a zip, or None for xls."""
    if archive is not None:
        parts = {name.replace("\\", "/").lower(): name for name in archive.namelist()}
        if "xl/workbook.xml" in parts:
            return _read_xlsx(file, content, archive, parts)
        if "content.xml" in parts:
            return _read_ods(archive, parts["content.xml"], _CellBudget(file))
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))  # xls ends at 65,536 by 256 cells
    return (_read_dense(book, name) for name in _worksheet_names(book))


def _worksheet_names(book: CalamineWorkbook) -> list[str]:
    return [sheet.name for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]


def _read_dense(book: CalamineWorkbook, name: str) -> SheetCells:
    sheet = book.get_sheet_by_name(name, load_merged_cells=True)
    rows = {
        at: list(map(_as_text, row))
        for at, row in enumerate(sheet.iter_rows())
        if row.count("") < len(row)
    }
    texts = np.array(list(rows.values()), object, ndmin=2)[: len(rows)]
    columns = np.flatnonzero((texts != "").any(axis=0))
    _, first_column = sheet.start or (0, 0)
    return SheetCells(
        name,
        texts[:, columns],
        np.array(list(rows), np.int64),
        columns + first_column,
        sheet.merged_cell_ranges,
    )


def _as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e16:
        return str(int(value))
    return str(value)


class _CellBudget:
    """How many more cells a workbook may take, counted as filled rows by filled columns."""

    def __init__(self, file: str) -> None:
        self._file, self._spare = file, MAX_SHEET_CELLS

    def spend(self, sheet: str, cells: int, values: int, last: Position) -> None:
        """Each of the `values` that the file spells out pays for some of the `cells`."""
        self._spare += values * SHEET_CELLS_PER_VALUE - cells
        if self._spare < 0:
            raise self.exceeded(sheet, last)

    def exceeded(self, sheet: str, last: Position) -> InputError:
        return InputError(
            f"Sheet {quoted(sheet)} of {quoted(self._file)} has scattered or repeated cells as far "
            f"as {_cell_name(*last)}, which is too large to read. Clear them, or save the table as "
            "CSV."
        )


def _from_blocks(
    name: str, blocks: Sequence[_Block], merges: Sequence[Merge], budget: _CellBudget
) -> SheetCells:
    rows = _covered((block.row, block.height) for block in blocks)
    columns = _covered((block.column, block.width) for block in blocks)
    height, width = sum(map(len, rows)), sum(map(len, columns))
    if blocks:
        end = blocks[-1]
        last = end.row + end.height - 1, end.column + end.width - 1
        budget.spend(name, height * width, len(blocks), last)
    row_numbers = np.array([row for run in rows for row in run], np.int64)
    column_numbers = np.array([column for run in columns for column in run], np.int64)
    tops = np.searchsorted(row_numbers, [block.row for block in blocks]).tolist()
    lefts = np.searchsorted(column_numbers, [block.column for block in blocks]).tolist()
    texts = np.full((height, width), "", object)
    for block, top, left in zip(blocks, tops, lefts, strict=True):
        texts[top : top + block.height, left : left + block.width] = block.text
    return SheetCells(name, texts, row_numbers, column_numbers, merges)


def _covered(spans: Iterable[tuple[int, int]]) -> list[range]:
    """The union of (start, length) spans, as ranges that ascend and do not overlap.

    >>> _covered([(5, 3), (0, 1), (6, 4)])
    [range(0, 1), range(5, 8), range(8, 10)]
    """
    runs, end = [], 0
    for start, length in sorted(set(spans)):
        runs.append(range(max(start, end), start + length))
        end = max(end, start + length)
    return runs


def _cell_name(row: int, column: int) -> str:
    """
    >>> _cell_name(0, 0), _cell_name(1_048_575, 94)
    ('A1', 'CQ1048576')
    """
    letters = ""
    while column >= 0:
        letters, column = chr(65 + column % 26) + letters, column // 26 - 1
    return f"{letters}{row + 1}"


# xlsx


def _read_xlsx(
    file: str, content: bytes, archive: ZipFile, parts: dict[str, str]
) -> Iterator[SheetCells]:
    """`parts` gives each name in the archive by its lower-case form."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    streamed_book = cache(lambda: _open_with_openpyxl(content))
    paths, budget = _sheet_paths(archive, parts), _CellBudget(file)
    for name in _worksheet_names(book):
        part = parts[paths[name]]
        if _fits_calamine(archive.read(part)):
            cells = _read_dense(book, name)
            if cells.texts.size:
                last = int(cells.rows[-1]), int(cells.columns[-1])
                budget.spend(name, cells.texts.size, int(np.count_nonzero(cells.texts)), last)
            yield cells
        elif name in streamed_book():
            blocks = list(_streamed_cells(streamed_book()[name], budget))
            yield _from_blocks(name, blocks, _xlsx_merges(archive.read(part)), budget)
        else:  # openpyxl finds no sheets in Strict Open XML
            raise InputError(
                f"Sheet {quoted(name)} of {quoted(file)} has scattered cells, which cannot be read "
                "from this kind of workbook. Clear them, or save it as plain xlsx or CSV."
            )


def _sheet_paths(archive: ZipFile, parts: dict[str, str]) -> dict[str, str]:
    """Each sheet's lower-case path in the archive, by the sheet's name."""
    links = fromstring(archive.read(parts["xl/_rels/workbook.xml.rels"]))
    targets = {link.get("Id"): link.get("Target", "").lower() for link in links}
    paths = {}
    for sheet in fromstring(archive.read(parts["xl/workbook.xml"])).iterfind(".//{*}sheet"):
        link = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        target = targets.get(link, "").removeprefix("/").removeprefix("xl/")
        paths[sheet.get("name", "")] = f"xl/{target}"
    return paths


def _fits_calamine(xml: bytes) -> bool:
    """Whether the rectangle from A1 to the farthest filled cell is small for its values.

    The sheet's own <dimension> is no guide: it may be absent or wrong, and counts empty cells.
    """
    addresses = _XLSX_CELL.findall(xml)
    columns = {letters for letters, _ in addresses}
    if b"" in columns:
        return False
    width = max(map(_column_number, columns), default=0)
    height = max((int(digits) for _, digits in addresses), default=0)
    return width * height <= _SMALL_RECTANGLE + SHEET_CELLS_PER_VALUE * len(addresses)


def _column_number(letters: bytes) -> int:
    """
    >>> _column_number(b"A"), _column_number(b"CQ")
    (1, 95)
    """
    return int(sum((code - 64) * 26**place for place, code in enumerate(reversed(letters))))


def _open_with_openpyxl(content: bytes) -> Any:
    import openpyxl  # slow to import

    # It warns of each style and extension that it would lose on saving.
    warnings.filterwarnings("ignore", module="openpyxl")
    return openpyxl.load_workbook(
        io.BytesIO(content), read_only=True, data_only=True, keep_links=False
    )


def _streamed_cells(sheet: Any, budget: _CellBudget) -> Iterator[_Block]:
    """The filled cells of an openpyxl sheet, with the text that calamine would give them."""
    from openpyxl.cell.read_only import EMPTY_CELL
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # or every row would be padded to the farthest cell
    for number, row in enumerate(sheet.iter_rows()):
        if number > _MAX_STREAMED_ROWS:
            raise budget.exceeded(sheet.title, (number, 0))
        for cell in row:
            if cell is EMPTY_CELL or cell.value in (None, "") or cell.data_type == "e":
                continue
            value = float(cell.value) if cell.data_type == "n" else cell.value
            if isinstance(value, datetime.datetime) and value.time() == datetime.time.min:
                value = value.date()
            yield _Block(unescape(_as_text(value)), number, cell.column - 1)


def _xlsx_merges(xml: bytes) -> list[Merge]:
    """openpyxl gives no merged cells while it streams."""
    from openpyxl.utils import range_boundaries

    ranges = (range_boundaries(cells.decode()) for cells in _XLSX_MERGE.findall(xml))
    return [((top - 1, left - 1), (bottom - 1, right - 1)) for left, top, right, bottom in ranges]


# ods


def _read_ods(archive: ZipFile, part: str, budget: _CellBudget) -> Iterator[SheetCells]:
    blocks: list[_Block] = []
    merges: list[Merge] = []
    row = 0
    with archive.open(part) as stream:
        for _, element in iterparse(stream):
            if element.tag == _ODS_ROW:
                height = _ods_count(element, _ROWS_REPEATED)
                for block, merge in _ods_row(element, row, height):
                    blocks.append(block)
                    merges += [merge] if merge else []
                row += height
                element.clear()
            elif element.tag == _ODS_SHEET:
                if (name := element.get(f"{_TABLE}name")) is not None:
                    yield _from_blocks(name, blocks, merges, budget)
                blocks, merges, row = [], [], 0


def _ods_row(cells: Element, row: int, height: int) -> Iterator[tuple[_Block, Merge | None]]:
    """Each filled cell of a row that repeats `height` times, and the range that it spans."""
    column = 0
    for cell in cells:
        width = _ods_count(cell, _COLUMNS_REPEATED)
        if height and width and (text := _ods_value(cell)):
            down, across = _ods_count(cell, _ROWS_SPANNED), _ods_count(cell, _COLUMNS_SPANNED)
            merge = (row, column), (row + max(down, height) - 1, column + across - 1)
            yield _Block(text, row, column, height, width), merge if down * across > 1 else None
        column += width


def _ods_count(element: Element, attribute: str) -> int:
    count = element.get(attribute)
    return 1 if count is None else max(int(count), 0)


def _ods_value(cell: Element) -> str:
    """The stored value as text, not as it is displayed. An error such as #N/A is empty."""
    if (number := cell.get(_ODS_NUMBER)) is not None:
        return _as_text(float(number))
    if cell.get(f"{_OFFICE}value-type") == "string" and cell.get(_CALC_TYPE) != "error":
        paragraphs = (part for part in cell if part.tag.startswith(_TEXT))  # not its comment
        return cell.get(f"{_OFFICE}string-value", "\n".join(map(_ods_paragraph, paragraphs)))
    if flag := cell.get(f"{_OFFICE}boolean-value"):
        return str(flag.lower() == "true")
    moment = cell.get(f"{_OFFICE}date-value") or cell.get(f"{_OFFICE}time-value") or ""
    return moment and _ods_moment(moment)


def _ods_paragraph(element: Element) -> str:
    if space := _ODS_SPACES.get(element.tag):
        return space * int(element.get(f"{_TEXT}c", 1))
    inner = (_ods_paragraph(child) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(inner)


def _ods_moment(iso: str) -> str:
    """A date or a time of day, written as those of the other formats are.

    >>> [_ods_moment(iso) for iso in ("2020-01-02", "2020-01-02T03:04:05", "PT10H05M00S")]
    ['2020-01-02', '2020-01-02 03:04:05', '10:05:00']
    """
    fraction = ".%f" if "." in iso else ""
    with suppress(ValueError):
        if iso.startswith("PT"):
            return str(datetime.datetime.strptime(iso, f"PT%HH%MM%S{fraction}S").time())
        if "T" in iso:
            return str(datetime.datetime.strptime(iso, f"%Y-%m-%dT%H:%M:%S{fraction}"))
    return iso
