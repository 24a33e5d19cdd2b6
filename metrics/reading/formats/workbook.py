"""Workbooks: xlsx, xls and ods."""

import io
import re
import zipfile

from python_calamine import CalamineWorkbook, SheetTypeEnum

from ...core.messages import InputError, quoted
from ..table.grid import Sheets
from .faults import FORMATS, check_size
from .sheets import Packed, filled_cells, sheet_grid, without_gaps

_ZIP, _ODS_MANIFEST = b"PK", "META-INF/manifest.xml"
_XLS_STREAMS = [
    f"{name}\0".encode("utf-16-le") for name in ("Workbook", "WORKBOOK", "Book", "BOOK")
]
_XLSX_LOCK = "EncryptedPackage".encode("utf-16-le")  # a stream in a file of the old kind
# The record that opens a workbook, perhaps WriteProtect, and then FilePass.
_XLS_LOCK = re.compile(rb"\x09\x08\x10\0\0\x06\x05\0.{12}(\x86\0\0\0)?\x2f\0", re.DOTALL)


def read_workbook(file: str, content: bytes) -> Sheets:
    """Each sheet that holds a table."""
    if content.startswith(_ZIP):
        _check_archive(file, content)
        return _read_sheets(file, without_gaps(file, content))
    _check_kind(
        file,
        is_protected=_XLSX_LOCK in content or _XLS_LOCK.search(content) is not None,
        is_workbook=any(stream in content for stream in _XLS_STREAMS),
    )
    return _read_sheets(file, Packed(content, {}, {}))  # xls ends at 65,536 by 256 cells


def _check_archive(file: str, content: bytes) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_size(file, sum(each.file_size for each in archive.infolist()), " once decompressed")
        names = archive.namelist()
        manifest = archive.read(_ODS_MANIFEST) if _ODS_MANIFEST in names else b""
    _check_kind(
        file,
        is_protected=b":encryption-data" in manifest,
        is_workbook=b".spreadsheet" in manifest or any(name.startswith("xl/") for name in names),
    )


def _check_kind(file: str, *, is_protected: bool, is_workbook: bool) -> None:
    """Given bytes and no path, calamine says of both only that it cannot tell the format."""
    if is_protected:
        raise InputError(f"{quoted(file)} is protected by a password. Save a copy that has none.")
    if not is_workbook:
        raise InputError(f"{quoted(file)} is a document, but not a workbook. {FORMATS}")


def _read_sheets(file: str, packed: Packed) -> Sheets:
    book = CalamineWorkbook.from_filelike(io.BytesIO(packed.content))
    grids, faults = {}, []
    for name in (each.name for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet):
        merges = packed.merges.get(name)
        sheet = book.get_sheet_by_name(name, load_merged_cells=merges is None)
        cells = filled_cells(sheet.iter_rows(), (sheet.start or (0, 0))[1])
        if places := packed.places.get(name):
            cells = cells._replace(
                rows=places.rows[cells.rows], columns=places.columns[cells.columns]
            )
        try:
            grids[name] = sheet_grid(
                file, cells, sheet.merged_cell_ranges if merges is None else merges
            )
        except InputError as fault:  # an empty or odd sheet beside the data does no harm
            faults.append(fault)
    if not grids:
        raise faults[0] if faults else InputError(f"{quoted(file)} has no sheet with a table.")
    return grids
