"""The commands: `report`, `check` and `serve`."""

import math
from pathlib import Path
from typing import Any

import click

from ..analysis import analyse
from ..analysis.from_options import request_from
from ..analysis.multilabel import MultilabelAnalysis
from ..analysis.options import CheckKeywords, ReportKeywords, ServeKeywords
from ..analysis.output import DASH
from ..analysis.results import evaluation_of
from ..api.results import Checked
from ..core.messages import InputError, printable, quoted
from ..core.option_names import as_flag
from ..saved import loading
from ..saved.format import read_saved, to_bytes
from ..saved.loading import Served
from ..saved.save import saved_from
from ..views import check as check_view
from ..views.blocks import Text
from ..views.summary import summary
from ..views.terminal import as_text
from . import streams
from .options import FILE, GroupedHelp, with_options
from .streams import progress_lines, say, say_json, sources_of, tell_notes

APP = Path(__file__).resolve().parents[2] / "app.py"


@click.command(cls=GroupedHelp)
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the summary.")
@with_options(ReportKeywords)
def report(
    files: tuple[str, ...], as_json: bool, output: str | None, save: str | None, **options: Any
) -> None:
    """Evaluate the predictions in FILES without a browser. - reads standard input."""
    places = {"output": output, "save": save}
    streams.check_destinations(places, files, options["using"], as_json=as_json)
    progress = progress_lines()
    table, request, page = loading.loaded(sources_of(files), options, progress)
    analysis = analyse(table, request, progress)
    progress("Evaluating", None)
    evaluation = (
        analysis.evaluation()
        if isinstance(analysis, MultilabelAnalysis)
        else evaluation_of(analysis)
    )

    if output is not None:
        from ..views.report import html_report  # Jinja is slow to import

        # An argument such as the title may be no valid text.
        streams.save("output", output, html_report(analysis).encode(errors="replace"))
    if save is not None:
        streams.save("save", save, to_bytes(saved_from(analysis, page)))
    written = [place for place in places.values() if place is not None]
    if as_json:
        say_json(evaluation.to_dict(as_flag))
    elif not any(map(streams.is_stdout, written)):
        parts = [as_text(summary(analysis))] if output is None else []
        say(
            "\n\n".join(
                [*parts, *(f"Saved {printable(click.format_filename(p))}" for p in written)]
            )
        )
    tell_notes(evaluation.notes)


@click.command(cls=GroupedHelp)
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the table.")
@with_options(CheckKeywords)
@click.pass_context
def check(
    context: click.Context,
    /,
    files: tuple[str, ...],
    against: str,
    margin: float | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Check the new predictions in FILES against a saved analysis. Exits 1 unless they pass."""
    outcome, analysis = loading.check(
        sources_of(files), against, margin or 0.0, options, progress_lines()
    )
    result = Checked.of(outcome, analysis)
    if as_json:
        say_json(result.to_dict(as_flag))
    else:
        say(as_text([check_view.table(outcome), Text(check_view.sentence(outcome, as_flag))]))
    tell_notes(result.notes)
    context.exit(0 if outcome.passed else 1)


@click.command(cls=GroupedHelp)
@click.argument("files", nargs=-1, type=FILE)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The port to listen on.  [default: 8501]"
)
@with_options(ServeKeywords)
def serve(files: tuple[str, ...], port: int | None, **options: Any) -> None:
    """Open the dashboard, with FILES already open."""
    paths = tuple(_lasting(file) for file in files or ())
    if not math.isfinite(options.get("threshold") or 0):
        raise InputError("The threshold must be a finite number.")
    request_from(options)  # so that a fault in them is told here, and not on the page
    if using := options.get("using"):
        saved = read_saved(Path(using))
        if not paths:
            raise InputError(
                f"A saved analysis holds no rows. Name its data too: {quoted(saved.data_name)}."
            )
        options["using"] = _lasting(using)
    Served(paths, options).announce()

    from streamlit.web import cli as streamlit_cli

    streamlit_cli.main(["run", str(APP), *([f"--server.port={port}"] if port else [])], "streamlit")


def _lasting(file: str) -> str:
    """A file's absolute path. A stream is refused, since the page may open it again."""
    path = Path(file)
    if file == DASH or not (path.is_file() or path.is_dir()):
        raise InputError(
            f"The dashboard opens files and folders, and {quoted(file)} is a stream. "
            "Save it as a file first, or give it to cutline report."
        )
    return str(path.resolve())
