"""The commands: `report`, `check` and `serve`."""

import math
from pathlib import Path
from typing import Any

import click

from ..analysis.multilabel import Multilabel
from ..analysis.options import request_from
from ..analysis.output import DASH
from ..analysis.results import evaluation_of
from ..api.results import Checked
from ..core.messages import InputError, printable, quoted
from ..core.option_names import as_flag
from ..saved import loading
from ..saved.format import read_saved
from ..saved.loading import Served, opened
from ..saved.restore import saved_from
from ..views import check as gate_view
from ..views.blocks import Text
from ..views.summary import summary
from ..views.terminal import as_text
from . import streams
from .options import (
    FILE,
    OUTPUT,
    SAVED,
    analysis_options,
    html_options,
    reading_options,
    view_options,
)
from .streams import progress_lines, say, say_json, sources_of, tell_notes

APP = Path(__file__).resolve().parents[2] / "app.py"


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the summary.")
@click.option("--save", type=OUTPUT, help="Save the analysis, for --using and cutline check.")
@view_options
@analysis_options
@html_options
def report(
    files: tuple[str, ...], as_json: bool, output: str | None, save: str | None, **options: Any
) -> None:
    """Evaluate the predictions in FILES without a browser. - reads standard input."""
    places = {"output": output, "save": save}
    streams.check_destinations(places, files, options["using"], as_json=as_json)
    progress = progress_lines()
    analysis = opened(sources_of(files), options, progress)
    progress("Evaluating", None)
    whole = Multilabel.of(analysis)
    evaluation = whole.evaluation() if whole else evaluation_of(analysis)

    if output is not None:
        from ..views.report import html_report  # Jinja is slow to import

        # An argument such as the title may be no valid text.
        streams.save("output", output, html_report(analysis).encode(errors="replace"))
    if save is not None:
        streams.save("save", save, saved_from(analysis).to_bytes())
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


@click.command()
@click.argument("files", nargs=-1, required=True, type=FILE)
@click.option("--against", required=True, type=SAVED, help="The saved analysis.")
@click.option(
    "--margin", type=float, default=0.0, metavar="M", help="Allow a fall of this much: 0.02."
)
@click.option("--json", "as_json", is_flag=True, help="Print JSON instead of the table.")
@reading_options
@click.pass_context
def check(
    context: click.Context,
    /,
    files: tuple[str, ...],
    against: str,
    margin: float,
    as_json: bool,
    **options: Any,
) -> None:
    """Check the new predictions in FILES against a saved analysis. Exits 1 unless they pass."""
    gate, analysis = loading.check(sources_of(files), against, margin, options, progress_lines())
    result = Checked.of(gate, analysis)
    if as_json:
        say_json(result.to_dict(as_flag))
    else:
        say(as_text([gate_view.table(gate), Text(gate_view.sentence(gate, as_flag))]))
    tell_notes(result.notes)
    context.exit(0 if gate.passed else 1)


@click.command()
@click.argument("files", nargs=-1, type=FILE)
@click.option(
    "--port", type=click.IntRange(1, 65535), help="The port to listen on.  [default: 8501]"
)
@view_options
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
    """The page may open its files again, and would wait for ever on a pipe."""
    path = Path(file)
    if file == DASH or not (path.is_file() or path.is_dir()):
        raise InputError(
            f"The dashboard opens files and folders, and {quoted(file)} is a stream. "
            "Save it as a file first, or give it to cutline report."
        )
    return str(path.resolve())
