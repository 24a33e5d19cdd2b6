"""`cutline report` and `cutline check` as functions."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Unpack, cast

from ..analysis import analyse
from ..analysis.options import FilePath, ReadKeywords, ReportKeywords, as_path, checked_options
from ..analysis.output import WHAT, check_places
from ..core.messages import InputError, options_named, quoted
from ..core.option_names import as_report_keyword
from ..reading.engines.routing import Lazy, is_lazy
from ..reading.formats.frames import Frame, indexed_alike
from ..reading.formats.sources import Source
from .evaluation import Caller, Evaluation, evaluated
from .keywords import with_keywords
from .results import Checked

Data = FilePath | Frame | Lazy
Sources = Data | Sequence[Data] | Iterator[Data] | Mapping[str, Data]


@with_keywords
def report(source: Sources, **options: Unpack[ReportKeywords]) -> Evaluation:
    """What `cutline report` does, with its options as keywords.

    `source` is a path or a pandas, Polars or Arrow table; a list of them; or a mapping from names.
    A lazy DuckDB, Polars, Ibis or Spark frame stays in its engine, which does the counting.
    """
    from ..saved.loading import loaded

    with options_named(as_report_keyword):
        given, sources = checked_options(options), _sources(source)
        caller = Caller.of(sources, given.get("using"))
        places = {name: given.pop(name) for name in WHAT if name in given}
        check_places(places, caller.files, caller.using)
        table, request, page = loaded(sources, given)
        result = evaluated(analyse(table, request), caller._replace(page=page))
    if "output" in places:
        result.save_html(places["output"])
    if "save" in places:
        result.save(places["save"])
    return result


@with_keywords
def check(
    source: Sources, against: FilePath, *, margin: float = 0, **options: Unpack[ReadKeywords]
) -> Checked:
    """What `cutline check` does: new predictions against a saved analysis. See `.passed`."""
    from ..saved import loading

    with options_named(as_report_keyword):
        given = checked_options({**options, "against": against or "", "margin": margin or 0})
        saved, allowed = given.pop("against"), given.pop("margin")
        return Checked.of(*loading.check(_sources(source), saved, allowed, given))


def _sources(given: object) -> list[Source]:
    if isinstance(given, Mapping):
        return list(map(_source, indexed_alike([*given.values()]), map(str, given)))
    several = [*given] if isinstance(given, list | tuple | Iterator) else [given]
    return list(map(_source, indexed_alike(several)))


def _source(given: object, name: str = "") -> Source:
    """The one place where a kind of source is recognised."""
    if isinstance(given, str | os.PathLike):
        path = as_path(given)
        return Source(name or path.name, path)
    if is_lazy(given):
        return Source(name or "data frame", cast("Frame", given))
    if isinstance(given, Frame) and hasattr(type(given), "columns"):  # not a Series
        return Source(name or "data frame", given)
    raise InputError(
        "A source is a path, a pandas, Polars or Arrow table, or a lazy frame; this one is of "
        "the type "
        f"{quoted(type(given).__name__)}. For separate columns, use evaluate(y_true, y_score)."
    )
