"""Which sources are counted in an engine. Nothing heavy is imported until one is."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from ...core.messages import InputError, listed, quoted
from ..dataset import ParsedFiles, Source, load
from ..table.grid import Progress

SETTING = "CUTLINE_ENGINE"
BYTES_A_ROW = 40  # at the peak of reading one two-class model into memory
_ROUTES = ("auto", "duckdb", "memory")
_ALWAYS_LAZY = ("_duckdb", "duckdb", "ibis", "pyspark")
_USUAL_MEMORY = 8 << 30


class Lazy(Protocol):
    """A lazy frame of DuckDB, Polars, Ibis or Spark."""

    @property
    def columns(self) -> Any: ...


def is_lazy(given: object) -> bool:
    """Whether this is a `Lazy` frame, told without importing its library."""
    kind = type(given)
    library = kind.__module__.partition(".")[0]
    return (library in _ALWAYS_LAZY or kind.__name__ == "LazyFrame") and hasattr(kind, "columns")


def open_table(
    sources: Sequence[Source], progress: Progress | None = None, encoding: str | None = None
) -> ParsedFiles:
    """As `load`, but a lazy frame, or Parquet that is too large for memory, is left where it is."""
    if lazy := [source for source in sources if is_lazy(source.content)]:
        if len(sources) > 1:
            raise InputError(
                f"{quoted(lazy[0].name)} is lazy, and cannot be joined with other sources here. "
                "Join them in its engine, or collect it first."
            )
        from .engine import Engine
        from .engine_table import EngineTable

        return EngineTable(Engine.of_frame(lazy[0].name, lazy[0].content))
    route, table = _route(), load(sources, progress, encoding)
    if route == "memory" or (grid := table.only_grid) is None:
        return table
    if route == "auto" and grid.length * BYTES_A_ROW <= total_memory() / 2:
        return table
    from ..formats.parquet import ParquetGrid

    if not (isinstance(grid, ParquetGrid) and grid.stored):
        return table
    from .engine import in_duckdb
    from .engine_table import EngineTable

    why = "it is too large for memory" if route == "auto" else f"{SETTING} asks for that"
    return EngineTable(in_duckdb(grid, why), table.files[0])


def total_memory() -> int:
    """The machine's bytes, or the container's if those are fewer."""
    size = _USUAL_MEMORY
    with suppress(AttributeError, ValueError):  # Windows has no sysconf
        size = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    for limit in ("memory.max", "memory/memory.limit_in_bytes"):
        with suppress(OSError, ValueError):
            size = min(size, int(Path("/sys/fs/cgroup", limit).read_text()))
    return size


def _route() -> str:
    route = os.environ.get(SETTING) or "auto"
    if route not in _ROUTES:
        raise InputError(f"{SETTING} must be {listed(_ROUTES, 'or')}, not {quoted(route)}.")
    return route
