"""A file's bytes, recognised by their content and handed to the reader of that format."""

import gzip
import hashlib
import io
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import Path, PurePath
from typing import BinaryIO
from zipfile import ZipFile

from ...core.messages import InputError, encodable, quoted
from ..table.grid import Sheets
from .archives import read_archive
from .fingerprints import Digest, Snapshot, Stamp, lazy_digest
from .frames import Frame, FrameGrid
from .lakehouse import DELTA, DELTA_LOG, lakehouse_at, lakehouse_refusal, read_delta
from .limits import SAVE_AS, UnpackBudget, check_size, plain_faults
from .numpy_files import read_npy
from .parquet import read_parquet
from .partitions import is_part, partitions_of, stack_parts
from .text_files import read_text
from .workbook import is_workbook, read_workbook

_PICKLE = (b"\x80\x02", b"\x80\x03", b"\x80\x04", b"\x80\x05")
_REFUSED: dict[bytes | tuple[bytes, ...], str] = {
    _PICKLE: "a pickle, which can run code and is never opened",
    b"%PDF": "a PDF document",
}
_GZIP, _PARQUET, _NUMPY, _OLE = b"\x1f\x8b", b"PAR1", b"\x93NUMPY", b"\xd0\xcf\x11\xe0"
_ZIP = (b"PK\x03\x04", b"PK\x05\x06")  # the second is empty

Content = bytes | Path | BinaryIO | Frame


@dataclass(frozen=True)
class Source:
    """An uploaded file's bytes, or a path, stream or table from whoever started Cutline."""

    name: str
    content: Content = field(repr=False)


@dataclass(frozen=True, eq=False)
class FileRecord:
    """What is remembered of a file that was read: its name, its hash and its state on disk."""

    name: str
    _digest: Digest = field(repr=False)
    _snapshot: Snapshot | None = field(default=None, repr=False)

    @property
    def sha256(self) -> str:
        """The hash of the bytes that were read; for a folder, of its data files in order of name.

        Raises `FileChangedError` where Parquet on disk changed before this was first asked for.
        """
        with plain_faults(self.name):
            return self._digest()

    @property
    def has_changed(self) -> bool:
        return self._snapshot is not None and self._snapshot.has_changed


def read_source(name: str, content: Content) -> tuple[FileRecord, Sheets]:
    """Parse one source, of any format, into its record and its tables."""
    if isinstance(content, Frame):
        grid = FrameGrid(name, content)
        return FileRecord(name, cache(grid.sha256)), {"": grid}
    with plain_faults(name):
        if isinstance(content, bytes):
            check_size(name, len(content))
            return _read_bytes(name, content)
        if not isinstance(content, Path):
            return _read_bytes(name, content.read())
        if not (content.is_dir() or content.is_file()):  # a pipe can be read only once
            return _read_bytes(name, content.read_bytes())
        if content.is_dir() or _is_parquet_file(content):
            return _read_lakehouse(name, content.resolve()) or _read_on_disk(name, content)
        snapshot = Snapshot.of(name, content)
        return _read_bytes(name, content.read_bytes(), snapshot)


def _read_bytes(
    name: str, content: bytes, snapshot: Snapshot | None = None
) -> tuple[FileRecord, Sheets]:
    digest = hashlib.sha256(content)
    return FileRecord(name, digest.hexdigest, snapshot), _parse(name, content, UnpackBudget(name))


def _read_lakehouse(name: str, path: Path) -> tuple[FileRecord, Sheets] | None:
    """Read a path in a Delta table, and refuse one in Iceberg or Hudi. None for any other."""
    if (table := lakehouse_at(path)) is None:
        return None
    if table.format != DELTA or not path.is_relative_to(table.root):
        raise lakehouse_refusal(name, table, "Open the table's own folder.")
    root = Path(table.root)
    log = Snapshot.of(name, root / DELTA_LOG)  # a deletion may change nothing else
    grid, stamps = read_delta(name, root, path)
    return FileRecord(name, lazy_digest(stamps), log), {"": grid}


def _read_on_disk(name: str, path: Path) -> tuple[FileRecord, Sheets]:
    """Open a Parquet file where it lies, or a folder of parts."""
    snapshot = Snapshot.of(name, path)
    places = {stamp: stamp.path.relative_to(snapshot.path) for stamp in snapshot.stamps}
    if parts := [s for s in places if s.path.suffix == ".parquet" or _is_parquet_file(s.path)]:
        partitions = partitions_of([places[part] for part in parts])
        grid = read_parquet(name, list(zip(parts, partitions, strict=True)))
        return FileRecord(name, lazy_digest(snapshot.stamps), snapshot), {"": grid}
    return _read_text_parts(snapshot, places)


def _read_text_parts(folder: Snapshot, places: dict[Stamp, Path]) -> tuple[FileRecord, Sheets]:
    """Stack a folder's part files. `places` gives each file's path within the folder."""
    name = folder.name
    parts = {s for s, place in places.items() if is_part(place) and s.path.stat().st_size}
    if not parts:
        raise InputError(
            f"The folder {quoted(name)} holds no Parquet files. Name the files to read."
        )
    grids, digest = [], hashlib.sha256()
    for stamp, place in places.items():
        with stamp.unchanged():  # or the parts could be of two runs
            content = stamp.path.read_bytes()
        digest.update(content)
        if stamp in parts:
            sheets = _parse(encodable(str(place)), content, UnpackBudget(name))
            grids += [(place, grid) for grid in sheets.values()]
    return FileRecord(name, digest.hexdigest, folder), {"": stack_parts(name, grids)}


def _parse(name: str, content: bytes, budget: UnpackBudget, *, in_zip: bool = False) -> Sheets:
    """Choose a reader by the first bytes. Whatever has no signature is taken for text."""
    if content.startswith(_GZIP):
        content = _decompress(content, budget)
    if _starts_as_parquet(content):
        return {"": read_parquet(name, [(content, {})])}
    if content.startswith(_NUMPY):
        return read_npy(name, content)
    if content.startswith(_ZIP):
        return _parse_zip(name, content, budget, in_zip=in_zip)
    if content.startswith(_OLE):
        return read_workbook(name, content)
    for start, what in _REFUSED.items():
        if content.startswith(start):
            raise InputError(f"{quoted(name)} is {what}. {SAVE_AS}")
    return read_text(name, content)


def _parse_zip(name: str, content: bytes, budget: UnpackBudget, *, in_zip: bool) -> Sheets:
    with ZipFile(io.BytesIO(content)) as archive:
        if is_workbook(archive):
            if in_zip:  # on its own, a workbook sees to its own limit
                budget.spend(sum(member.file_size for member in archive.infolist()))
            return read_workbook(name, content)
        if in_zip and not all(member.endswith(".npy") for member in archive.namelist()):
            raise InputError(f"{quoted(name)} is a zip inside a zip. Unzip the outer one.")
        parse = partial(_parse, budget=budget, in_zip=True)
        return read_archive(name, archive, budget, parse, partial(_parse_parts, budget))


def _parse_parts(
    budget: UnpackBudget, name: str, parts: Sequence[tuple[PurePath, bytes]]
) -> Sheets:
    """Stack the members of a zip that are parts of one table."""
    if all(_starts_as_parquet(content) for _, content in parts):
        places, contents = zip(*parts, strict=True)
        return {"": read_parquet(name, list(zip(contents, partitions_of(places), strict=True)))}
    grids = [
        (place, grid)
        for place, content in parts
        for grid in _parse(str(place), content, budget, in_zip=True).values()
    ]
    return {"": stack_parts(name, grids)}


def _is_parquet_file(path: Path) -> bool:
    with path.open("rb") as stream:
        return _starts_as_parquet(stream.read(4096))


def _starts_as_parquet(content: bytes) -> bool:
    return content.startswith(_PARQUET) and b"\0" in content[:4096]


def _decompress(content: bytes, budget: UnpackBudget) -> bytes:
    unpacked = io.BytesIO()
    with gzip.GzipFile(fileobj=io.BytesIO(content)) as stream:
        while block := stream.read(1 << 24):
            budget.spend(len(block))
            unpacked.write(block)
    return unpacked.getvalue()
