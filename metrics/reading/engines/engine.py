"""A lazy frame behind Narwhals, or Parquet in DuckDB: the one place where a query is run."""

import glob
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import narwhals as nw
import numpy as np
import pyarrow as pa

from ...core.messages import InputError, quoted
from ..formats.frames import FrameGrid
from ..formats.limits import plain_faults
from ..formats.parquet import ParquetGrid
from ..table.grid import SAMPLE_ROWS
from ..table.names import unique_names
from .routing import SETTING, total_memory

if TYPE_CHECKING:
    import duckdb

Query = nw.LazyFrame[Any]

_TITLES = {"duckdb": "DuckDB", "polars": "Polars", "ibis": "Ibis"}
_WAY_OUT = f"set {SETTING}=memory"
_FILE = "__cutline_file"


@dataclass(frozen=True, eq=False)
class Engine:
    """A lazy frame in DuckDB, Polars, Ibis or Spark, with a sample of its first rows."""

    name: str  # of the source
    frame: Query  # its columns go by number: see `column`
    columns: Sequence[str]
    sample: pa.Table
    why: str = ""  # the reason for using an engine that the user did not bring
    way_out: str = "collect the frame"  # how to have the rows in memory
    unchanged: Callable[[], AbstractContextManager[object]] = nullcontext

    @staticmethod
    def of_frame(name: str, native: Any) -> "Engine":
        frame, columns = _with_numbered_columns(native)
        first = _collected(name, frame.head(SAMPLE_ROWS)).rename_columns(columns)
        return Engine(name, frame, columns, with_plain_types(name, first))

    @property
    def title(self) -> str:
        """The engine's name, for messages."""
        return _title(self.frame)

    def column(self, name: str) -> nw.Expr:
        if name not in self.columns:
            raise InputError(
                f"{quoted(name)} is nested in another column, or is not in every file, so "
                f"{self.title} cannot count by it. Make it a column of its own, or {self.way_out}."
            )
        return nw.col(f"c{self.columns.index(name)}")

    def number(self, name: str) -> nw.Expr:
        """A numeric column as float64. Any other is refused."""
        kind = self.sample[name].type
        checks = pa.types.is_floating, pa.types.is_integer, pa.types.is_decimal, pa.types.is_boolean
        if not any(check(kind) for check in checks):
            raise InputError(
                f"Column {quoted(name)} is of the type {quoted(kind)}, and {self.title} needs one "
                f"number a row. Make it that, or {self.way_out}."
            )
        return self.column(name).cast(nw.Float64)

    def precision(self, name: str) -> np.dtype[np.floating]:
        """The float type in which a column's values are compared with a threshold."""
        kind = self.sample[name].type
        return np.dtype(f"float{kind.bit_width if pa.types.is_floating(kind) else 64}")

    def run(self, query: Query) -> pa.Table:
        """Collect a query's result, and refuse it if the files changed meanwhile."""
        with self.unchanged():
            return _collected(self.name, query)


def in_duckdb(grid: ParquetGrid, why: str) -> Engine:
    """Open Parquet files in a DuckDB of our own, which may use a quarter of the memory."""
    try:
        import duckdb
    except ImportError:
        raise InputError(
            f"{quoted(grid.name)} needs DuckDB, since {why}. Install it: pip install "
            f"'cutline[duckdb]'. Or {_WAY_OUT}."
        ) from None
    fingerprints, sample, spill = list(grid.stored), grid.sample(), tempfile.TemporaryDirectory()

    @contextmanager
    def unchanged() -> Iterator[object]:
        with ExitStack() as stack:
            for fingerprint in fingerprints:
                stack.enter_context(fingerprint.unchanged())
            yield spill  # which thus lasts as long as the engine

    settings = {
        "memory_limit": f"{total_memory() // 4}B",
        "temp_directory": str(Path(spill.name, "spill")),
        "autoinstall_known_extensions": "false",
    }
    database = duckdb.connect(config={**settings})
    database.execute("SET enable_progress_bar = false")
    # A timestamp's day is the one in its column's own zone, as it is in memory.
    zones = [kind.tz for kind in sample.schema.types if pa.types.is_timestamp(kind) and kind.tz]
    for zone in ["UTC", *zones[:1]]:
        with suppress(duckdb.Error):
            database.execute("SET TimeZone = ?", [zone])
    with unchanged(), plain_faults(grid.name):
        frame, columns = _with_numbered_columns(_relation(database, grid))
    return Engine(grid.name, frame, columns, sample, why, _WAY_OUT, unchanged)


def with_plain_types(name: str, table: pa.Table) -> pa.Table:
    """Convert a result's columns to the types that a file's would have."""
    grid = FrameGrid(name, table)
    return grid.read(grid.columns)


def _with_numbered_columns(native: Any) -> tuple[Query, list[str]]:
    """Rename the columns c0, c1, …, and return their names too.

    An engine would read those names as paths or patterns.
    """
    frame: Query = nw.from_native(native)
    native, kind = frame.to_native(), frame.implementation
    names = list(native.columns if kind.is_duckdb() or kind.is_spark_like() else frame.columns)
    numbers = [f"c{at}" for at in range(len(names))]
    if kind.is_duckdb():
        # Straight on a join, a position would count the key of both sides.
        by_position = ", ".join(f"#{at} AS {new}" for at, new in enumerate(numbers, 1))
        frame = nw.from_native(native.project("*").project(by_position))
    elif kind.is_spark_like():
        frame = nw.from_native(native.toDF(*numbers))
    else:
        frame = frame.rename(dict(zip(names, numbers, strict=True)))
    return frame, unique_names(names)


def _title(frame: Query) -> str:
    return _TITLES.get(frame.implementation.value, "Spark")


def _collected(name: str, query: Query) -> pa.Table:
    options: dict[str, Any] = {"engine": "streaming"} if query.implementation.is_polars() else {}
    try:
        return query.collect("pyarrow", **options).to_native()
    except Exception as fault:  # the engines' errors have no other class in common
        raise InputError(
            f"{_title(query)} could not read {quoted(name)}: {quoted(fault, 300)}"
        ) from fault


def _relation(
    database: "duckdb.DuckDBPyConnection", grid: ParquetGrid
) -> "duckdb.DuckDBPyRelation":
    """The files' rows, with their partition columns as the grid has them."""
    partitions = {str(file.path): partition for file, partition in grid.stored.items()}
    database.execute("SET VARIABLE files = ?", [[glob.escape(path) for path in partitions]])
    rows = database.sql(
        "FROM read_parquet(getvariable('files'), hive_partitioning = false, union_by_name = true, "
        f"filename = '{_FILE}')"
    )
    keys = [key for key in next(iter(partitions.values())) if key not in rows.columns]
    if not keys:
        return rows
    named = {k: pa.array([each.get(k) for each in partitions.values()], pa.string()) for k in keys}
    return rows.join(database.from_arrow(pa.table({_FILE: list(partitions), **named})), _FILE)
