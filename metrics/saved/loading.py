"""From sources and options to an analysis: what the command, Python and the server share."""

import json
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..analysis import AnyAnalysis
from ..analysis.from_options import request_from
from ..analysis.request import Request
from ..core.check import CheckResult
from ..reading.dataset import ParsedFiles, Progress, Source
from ..reading.engines.routing import open_table
from .check import checked
from .format import AnySaved, read_saved
from .restore import restored
from .schema import PageState

_VARIABLE = "CUTLINE_OPEN"


def loaded(
    sources: Sequence[Source], options: Mapping[str, Any], progress: Progress | None = None
) -> tuple[ParsedFiles, Request, PageState]:
    """The parsed files, with what the options, and any saved analysis among them, ask for."""
    request, using = request_from(options), options.get("using")
    saved = None if using is None else read_saved(Path(using))
    table = _table(sources, saved, options, progress)
    if saved is None:
        return table, request, PageState()
    return table, restored(saved, table, options), saved.page


def check(
    sources: Sequence[Source],
    against: str | Path,
    margin: float,
    options: Mapping[str, Any],
    progress: Progress | None = None,
) -> tuple[CheckResult, AnyAnalysis]:
    saved = read_saved(Path(against))
    return checked(saved, _table(sources, saved, options, progress), margin, options)


def _table(
    sources: Sequence[Source],
    saved: AnySaved | None,
    options: Mapping[str, Any],
    progress: Progress | None,
) -> ParsedFiles:
    usual = saved.request.reading.encoding if saved else None
    return open_table(sources, progress, options.get("encoding") or usual)


@dataclass(frozen=True)
class Served:
    """What `cutline serve` was given. It reaches the Streamlit app through the environment."""

    paths: tuple[str, ...]
    options: dict[str, Any]

    def announce(self) -> None:
        os.environ[_VARIABLE] = json.dumps([self.paths, self.options])

    @classmethod
    def announced(cls) -> "Served | None":
        paths, options = json.loads(os.environ.get(_VARIABLE, "[[], {}]"))
        options = {
            key: tuple(each) if isinstance(each, list) else each for key, each in options.items()
        }
        return cls(tuple(paths), options) if paths else None
