"""Delta, Iceberg and Hudi folders, whose files also hold rows that were deleted or replaced."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import Any, NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from ...core.messages import InputError, encodable, quoted
from ..table.grid import Grid
from .fingerprints import Stamp
from .parquet import Partition, read_parquet

DELTA, DELTA_LOG = "Delta", "_delta_log"
_EXPORT = "Export it as plain Parquet or CSV, to a place outside the table's folder."

# Each format's metadata folder, and how the name of a file in it starts.
_METADATA = {
    DELTA_LOG: (DELTA, re.compile("")),
    ".hoodie": ("Hudi", re.compile("")),
    "metadata": ("Iceberg", re.compile(r"v?\d+\b.*\.metadata\.json|version-hint\.text")),
}

# With these, the live files still hold exactly the table. The last two are checked for use.
_HARMLESS = {
    "timestampNtz",
    "typeWidening",
    "v2Checkpoint",
    "vacuumProtocolCheck",
    "variantType",
    "columnMapping",
    "deletionVectors",
}


class Lakehouse(NamedTuple):
    """A Delta, Iceberg or Hudi table, and the folder at its top."""

    format: str
    root: PurePath


def lakehouse_among(files: Iterable[PurePath]) -> Lakehouse | None:
    """The first table whose metadata is among these files."""
    for file in files:
        if known := _METADATA.get(file.parent.name):
            kind, pattern = known
            if pattern.match(file.name):
                return Lakehouse(kind, file.parent.parent)
    return None


def lakehouse_at(path: Path) -> Lakehouse | None:
    """The table that this resolved path is, lies in, or holds."""
    above = (
        file
        for folder in (path, *path.parents)
        for metadata in _METADATA
        for file in (folder / metadata).glob("*")
    )
    return lakehouse_among(above) or lakehouse_among(path.rglob("*"))


def lakehouse_refusal(name: str, table: Lakehouse, remedy_for_delta: str) -> InputError:
    """The error for a table's files that cannot be read as they were given."""
    folder = f" ({quoted(encodable(table.root.name))})" if table.root.name else ""
    return InputError(
        f"{quoted(name)} holds files of {'an' if table.format == 'Iceberg' else 'a'} "
        f"{table.format} table{folder}, which may include deleted rows. "
        + (remedy_for_delta if table.format == DELTA else _EXPORT)
    )


def read_delta(name: str, root: Path, path: Path) -> tuple[Grid, list[Stamp]]:
    """The latest version's rows and files in `path`: the table's `root`, or something in it."""
    table = _open_delta(name, root)
    files = _live_files(name, table, root, path)
    if not files and path != root:
        raise InputError(
            f"{quoted(name)} lies in a Delta table, but is no part of its latest version. "
            "Open the table's folder, or copy this out of it."
        )
    grid = read_parquet(name, files, pa.schema(table.schema().to_arrow()))
    return grid, [stamp for stamp, _ in files]


def _open_delta(name: str, root: Path) -> Any:
    """A `DeltaTable`, if its live files can be read as plain Parquet."""
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(
            f"{quoted(name)} holds files of a Delta table, which may include deleted rows. To "
            "read it, install its library: pip install 'cutline[delta]'. Or export it as Parquet."
        ) from None
    try:
        table = DeltaTable(root)
    except DeltaError as fault:  # the same error for a newer feature as for a damaged log
        what = f"a log that its library rejects ({quoted(fault, 120)})"
        raise _unsupported(name, what) from fault
    if unknown := set(table.protocol().reader_features or ()) - _HARMLESS:
        raise _unsupported(name, f"the feature {quoted(min(unknown))}")
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        raise _unsupported(name, "column mapping")
    return table


def _live_files(name: str, table: Any, root: Path, path: Path) -> list[tuple[Stamp, Partition]]:
    """The files of the latest version that lie in `path`, oldest first."""
    files: list[tuple[Stamp, Partition]] = []
    actions = pa.table(table.get_add_actions())
    kept = {"path", "modification_time", "partition", "deletion_vector"} & {*actions.column_names}
    live = actions.select(list(kept)).to_pylist()
    for action in sorted(live, key=lambda added: (added["modification_time"], added["path"])):
        file = root / unquote(action["path"])
        if ":/" in action["path"] or ".." in file.parts or not file.is_relative_to(root):
            raise _unsupported(name, "files outside its folder (a shallow clone)")
        if file.is_relative_to(path):
            if action.get("deletion_vector"):
                raise _unsupported(name, "deletion vectors")
            values = (action.get("partition") or {}).items()
            partition = {key: None if value is None else str(value) for key, value in values}
            files.append((Stamp.of(name, file), partition))
    return files


def _unsupported(name: str, what: str) -> InputError:
    return InputError(
        f"{quoted(name)} is a Delta table with {what}, which Cutline does not read. {_EXPORT}"
    )
