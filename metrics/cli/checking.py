"""`cutline check`."""

from typing import Any

import click

from .. import opening
from ..api.checked import Checked
from ..core.voices import as_flag
from ..views import gate as gate_view
from ..views.blocks import Text
from ..views.terminal import as_text
from .console import progress_lines, say, say_json, tell_notes
from .inputs import sources_of
from .options import FILE, SAVED, reading_options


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
    gate, analysis = opening.check(sources_of(files), against, margin, options, progress_lines())
    result = Checked.of(gate, analysis)
    if as_json:
        say_json(result.to_dict(as_flag))
    else:
        say(as_text([gate_view.table(gate), Text(gate_view.sentence(gate, as_flag))]))
    tell_notes(result.notes)
    context.exit(0 if gate.passed else 1)
