"""The tables in a zip, which is read in memory and never extracted."""

import os
import re
from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile
from pathlib import PurePath, PurePosixPath
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from ...core.messages import InputError, Note, listed, quoted
from ..table.grid import Sheets
from .fingerprints import is_hidden
from .lakehouse import lakehouse_among, lakehouse_refusal
from .limits import MAX_ZIP_FILES, MAX_ZIP_TABLES, UnpackBudget
from .numpy_files import NpyArray, read_arrays
from .partitions import is_named_as_table, is_part

_SHARD = re.compile(r"(.+)-\d+-of-\d+\b")
_MAYBE_NO_TABLE = (".json", ".txt", ".dat")  # as often settings or a log

Parse = Callable[[str, bytes], Sheets]
ParseParts = Callable[[str, Sequence[tuple[PurePath, bytes]]], Sheets]


def read_archive(
    name: str, archive: ZipFile, budget: UnpackBudget, parse: Parse, parse_parts: ParseParts
) -> Sheets:
    """Each table in the zip as a sheet, named by its path.

    `parse` reads one member, and `parse_parts` several that make one table.
    """
    members = _members(name, archive)
    arrays, files = _arrays_and_tables(name, archive, members, budget)
    if not files and arrays:
        return read_arrays(name, arrays)

    def content(path: PurePath) -> bytes:
        with _opened(name, archive, members[path]) as stream:
            return stream.read(members[path].file_size)  # whatever it would really unpack to

    def read(table: PurePath, title: str) -> Sheets:
        if files[table] == [table]:
            return parse(title, content(table))
        return parse_parts(title, [(path, content(path)) for path in files[table]])

    sheets: Sheets = {}
    left_out: dict[str, InputError] = {}
    for table in files:
        title = str(table) if table.name else name
        try:
            sheets |= _titled(title, read(table, title))
        except InputError as fault:
            if table.suffix not in _MAYBE_NO_TABLE:
                raise
            budget.spend(0)  # the limit holds for the whole zip
            left_out[title] = fault
    if arrays:
        sheets |= _titled("arrays", read_arrays(name, arrays))
    if not sheets:
        raise next(iter(left_out.values()), _no_table(name, archive))
    return _noting_left_out(sheets, left_out)


def _arrays_and_tables(
    name: str, archive: ZipFile, members: dict[PurePath, ZipInfo], budget: UnpackBudget
) -> tuple[list[NpyArray], dict[PurePath, list[PurePath]]]:
    """The .npy members, and the paths of the others by the table that they belong to."""
    arrays = []
    files: dict[PurePath, list[PurePath]] = {}
    for path, member in members.items():
        table = _table_of(path)
        if path.suffix == ".npy":
            opened = partial(_opened, name, archive, member)
            arrays.append(
                NpyArray.of(str(path.with_suffix("")), member.file_size, opened, budget.spend)
            )
        elif table is None or member.file_size:  # Spark leaves empty parts
            budget.spend(member.file_size)
            files.setdefault(path if table is None else table, []).append(path)
    if len(files) > MAX_ZIP_TABLES:
        raise InputError(f"{quoted(name)} holds over {MAX_ZIP_TABLES} tables, the limit for a zip.")
    return arrays, files


def _noting_left_out(sheets: Sheets, left_out: dict[str, InputError]) -> Sheets:
    """Drop one-row tables beside longer ones, and note every member that was not read."""
    tables = {title: grid for title, grid in sheets.items() if grid.length > 1} or sheets
    reasons = {title: fault.sentence for title, fault in left_out.items()}
    reasons |= {title: "It has only one row." for title in sheets if title not in tables}
    for grid in tables.values():
        grid.notes += [
            Note("member-left-out", f"{quoted(title)} in the zip was not read. {reason}")
            for title, reason in reasons.items()
        ]
    return tables


def _titled(title: str, sheets: Sheets) -> Sheets:
    """A member's tables under its own title, as title/sheet where it has several."""
    if len(sheets) > 1:
        return {f"{title}/{sheet}": grid for sheet, grid in sheets.items()}
    return {title: next(iter(sheets.values()))}


def _table_of(file: PurePath) -> PurePath | None:
    """The table of which this file is one part.

    >>> [str(_table_of(PurePath(p))) for p in ("out/k=1/a.csv", "test-001-of-002.csv", "a.csv")]
    ['out', 'test', 'None']
    """
    if is_part(file):
        return PurePath(*takewhile(lambda folder: "=" not in folder, file.parts[:-1]))
    shard = _SHARD.match(file.name)
    return file.parent / shard[1] if shard and is_named_as_table(file) else None


def _members(name: str, archive: ZipFile) -> dict[PurePath, ZipInfo]:
    """The members that may hold data, by their paths below the folder that they share."""
    entries = {
        PurePosixPath(member.filename.replace("\\", "/").lstrip("/")): member
        for member in archive.infolist()
        if not member.is_dir()
    }
    if lakehouse := lakehouse_among(entries):
        raise lakehouse_refusal(name, lakehouse, "Unzip it, and open the table's folder by path.")
    kept = _data_paths(list(entries))
    if len(kept) > MAX_ZIP_FILES:
        raise InputError(
            f"{quoted(name)} holds over {MAX_ZIP_FILES:,} data files, the limit for a zip. "
            "Unzip it, and open the folder by path."
        )
    tops = [(_table_of(path) or path).parent for path in kept]
    shared = os.path.commonpath(tops) if tops else ""
    return {path.relative_to(shared): entries[path] for path in kept}


def _data_paths(paths: list[PurePosixPath]) -> list[PurePosixPath]:
    if all(path.suffix == ".npy" and len(path.parts) == 1 for path in paths):
        return paths  # an .npz, whose arrays may have any name
    visible = sorted(path for path in paths if not is_hidden(path))
    if len(visible) == 1:  # whatever it is called
        return visible
    return [path for path in visible if is_named_as_table(path) or is_part(path)]


def _opened(name: str, archive: ZipFile, member: ZipInfo) -> IO[bytes]:
    if member.flag_bits & 1:
        raise InputError(f"{quoted(name)} is protected by a password. Unzip it first.")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # others unpack without a bound
        raise InputError(f"{quoted(name)} is compressed in an unusual way. Unzip it first.")
    return archive.open(member)


def _no_table(name: str, archive: ZipFile) -> InputError:
    names = [member.filename for member in archive.infolist() if not member.is_dir()]
    if any(file.endswith(".pkl") for file in names):  # as torch.save writes
        held = "a pickle, which can run code and is never opened"
    else:
        held = f"no table, only {listed(names, most=4)}" if names else "nothing"
    return InputError(
        f"{quoted(name)} is a zip archive that holds {held}. "
        "Save the predictions as CSV, Parquet, xlsx, JSON or .npz."
    )
