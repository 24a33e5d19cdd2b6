"""Delta, Iceberg and Hudi folders, whose files also hold rows that were deleted or replaced."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePath
from typing import NamedTuple
from urllib.parse import unquote

import pyarrow as pa

from ...core.messages import InputError, encodable, quoted
from ..table.grid import Grid
from .fingerprints import Stamp
from .parquet import read_parquet

DELTA, DELTA_LOG = "Delta", "_delta_log"
EXPORT = "Export it as plain Parquet or CSV, to a place outside the table's folder."

# Each format's folder of records, and how the name of a file in it starts.
_RECORDS = {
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


class Managed(NamedTuple):
    format: str
    root: PurePath


def table_among(files: Iterable[PurePath]) -> Managed | None:
    """The first table whose records are among these files."""
    for file in files:
        if known := _RECORDS.get(file.parent.name):
            kind, pattern = known
            if pattern.match(file.name):
                return Managed(kind, file.parent.parent)
    return None


def table_at(path: Path) -> Managed | None:
    """The table that this resolved path is, lies in, or holds."""
    above = (
        file
        for folder in (path, *path.parents)
        for records in _RECORDS
        for file in (folder / records).glob("*")
    )
    return table_among(above) or table_among(path.rglob("*"))


def refusal(name: str, table: Managed, remedy_for_delta: str) -> InputError:
    folder = f" ({quoted(encodable(table.root.name))})" if table.root.name else ""
    return InputError(
        f"{quoted(name)} holds files of {'an' if table.format == 'Iceberg' else 'a'} "
        f"{table.format} table{folder}, which may include deleted rows. "
        + (remedy_for_delta if table.format == DELTA else EXPORT)
    )


def read_delta(name: str, root: Path, path: Path) -> tuple[Grid, list[Stamp]]:
    """The latest version's rows in `path`: the table's `root`, or a folder or file in it."""
    try:
        from deltalake import DeltaTable
        from deltalake.exceptions import DeltaError
    except ImportError:
        raise InputError(
            f"{quoted(name)} holds files of a Delta table, which may include deleted rows. To "
            "read it, install its library: pip install 'cutline[delta]'. Or export it as Parquet."
        ) from None

    def unsupported(what: str) -> InputError:
        return InputError(
            f"{quoted(name)} is a Delta table with {what}, which Cutline does not read. {EXPORT}"
        )

    try:
        table = DeltaTable(root)
    except DeltaError as fault:  # the same error for a newer feature as for a damaged log
        raise unsupported(f"a log that its library rejects ({quoted(fault, 120)})") from fault
    if unknown := set(table.protocol().reader_features or ()) - _HARMLESS:
        raise unsupported(f"the feature {quoted(min(unknown))}")
    if table.metadata().configuration.get("delta.columnMapping.mode", "none") != "none":
        raise unsupported("column mapping")

    files = []
    actions = pa.table(table.get_add_actions())
    kept = {"path", "modification_time", "partition", "deletion_vector"} & {*actions.column_names}
    live = actions.select(list(kept)).to_pylist()
    for action in sorted(live, key=lambda each: (each["modification_time"], each["path"])):
        file = root / unquote(action["path"])
        if ":/" in action["path"] or ".." in file.parts or not file.is_relative_to(root):
            raise unsupported("files outside its folder (a shallow clone)")
        if file.is_relative_to(path):
            if action.get("deletion_vector"):
                raise unsupported("deletion vectors")
            values = (action.get("partition") or {}).items()
            partition = {key: None if value is None else str(value) for key, value in values}
            files.append((Stamp.of(name, file), partition))
    if not files and path != root:
        raise InputError(
            f"{quoted(name)} lies in a Delta table, but is no part of its latest version. "
            "Open the table's folder, or copy this out of it."
        )
    grid = read_parquet(name, files, pa.schema(table.schema().to_arrow()))
    return grid, [stamp for stamp, _ in files]
