"""Workbooks (xlsx, xls and ods): a grid from each sheet, with its merged cells filled in."""

import re
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import pyarrow as pa

from ...core.messages import InputError, quoted
from ..table.grid import Grid, Sheets
from ..table.names import Name, unique_names
from .body import TOTAL, body_grid
from .header_row import HEAD_ROWS, find_header
from .limits import SAVE_AS, check_size
from .sheets import SheetCells, read_sheets

_ZIP, _ODS_MANIFEST = b"PK", "META-INF/manifest.xml"
_XLS_STREAMS = [
    f"{name}\0".encode("utf-16-le") for name in ("Workbook", "WORKBOOK", "Book", "BOOK")
]
_XLSX_LOCK = "EncryptedPackage".encode("utf-16-le")  # a stream in a file of the old kind
# The record that opens a workbook, perhaps WriteProtect, and then FilePass.
_XLS_LOCK = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(\x86\0\0\0)?\x2f\0", re.DOTALL)


def is_workbook(archive: ZipFile) -> bool:
    """Whether a zip is an office document, and not a collection of files."""
    return any(
        name in ("mimetype", "[Content_Types].xml") or name.startswith("xl/")
        for name in archive.namelist()
    )


def read_workbook(file: str, content: bytes) -> Sheets:
    """A grid for each sheet that holds a table."""
    archive = ZipFile(BytesIO(content)) if content.startswith(_ZIP) else None
    if archive is None:
        _check_xls(file, content)
    else:
        _check_archive(file, archive)
    grids, faults = {}, []
    for cells in read_sheets(file, content, archive):
        try:
            grids[cells.name] = _sheet_grid(file, cells)
        except InputError as fault:  # an empty or odd sheet beside the data does no harm
            faults.append(fault)
    if not grids:
        raise faults[0] if faults else InputError(f"{quoted(file)} has no sheet with a table.")
    return grids


def _check_xls(file: str, content: bytes) -> None:
    _check_kind(
        file,
        is_protected=_XLSX_LOCK in content or _XLS_LOCK.search(content) is not None,
        has_sheets=any(stream in content for stream in _XLS_STREAMS),
    )


def _check_archive(file: str, archive: ZipFile) -> None:
    check_size(file, sum(member.file_size for member in archive.infolist()), " once decompressed")
    names = archive.namelist()
    manifest = archive.read(_ODS_MANIFEST) if _ODS_MANIFEST in names else b""
    _check_kind(
        file,
        is_protected=b":encryption-data" in manifest,
        has_sheets=b".spreadsheet" in manifest or any(name.startswith("xl/") for name in names),
    )


def _check_kind(file: str, *, is_protected: bool, has_sheets: bool) -> None:
    """Given bytes and no path, calamine says of both only that it cannot tell the format."""
    if is_protected:
        raise InputError(f"{quoted(file)} is protected by a password. Save a copy that has none.")
    if not has_sheets:
        raise InputError(f"{quoted(file)} is a document, but not a workbook. {SAVE_AS}")


def _sheet_grid(file: str, cells: SheetCells) -> Grid:
    """A merged cell fills its range, but no row or column that is otherwise empty: a range that
    is only there for the look would double a case or a model."""
    texts = cells.texts
    ranges = _merged_ranges(file, cells)
    for top, bottom, left, _ in ranges:
        texts[top:bottom, left] = texts[top, left]
    # Filled across, a title, a remark or "Total" would pass for a header or a case.
    header = find_header(file, texts[:HEAD_ROWS].tolist())
    across = [
        (top, bottom, left, right)
        for top, bottom, left, right in ranges
        if right > left + 1 and top >= header.skip and _is_in_a_case(cells, top, left, right)
    ]
    for top, bottom, left, right in across:
        texts[top:bottom, left:right] = texts[top, left]
    columns = [pa.array(text, pa.string(), mask=text == "") for text in texts[header.skip :].T]
    data = pa.Table.from_arrays(columns, _column_names(header.names, cells))
    return body_grid(file, data, header, cells.rows[header.skip :] + 1)


def _merged_ranges(file: str, cells: SheetCells) -> list[list[int]]:
    """The top, bottom, left and right in `cells.texts` of each merged range that has a value."""
    corners = np.array(cells.merges, np.int64).reshape(-1, 2, 2)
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


def _is_in_a_case(cells: SheetCells, row: int, left: int, right: int) -> bool:
    """Whether a merged range has values beside it, and is not the label of a totals row."""
    texts = cells.texts[row]
    return (any(texts[:left]) or any(texts[right:])) and not TOTAL.fullmatch(texts[left].strip())


def _column_names(names: list[str], cells: SheetCells) -> list[str]:
    """A column without a name goes by its number in the sheet."""
    padded = names + [""] * (len(cells.columns) - len(names))
    return unique_names(
        [
            f"column {at + 1}" if not name or Name.of(name).is_placeholder else name
            for name, at in zip(padded, cells.columns, strict=True)
        ]
    )
