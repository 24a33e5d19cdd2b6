"""The `cutline` command."""

import click

from .. import __version__
from .commands import check, report, serve
from .streams import PlainFailures

__all__ = ["check", "main", "report", "serve"]


@click.group(cls=PlainFailures, commands=[serve, report, check], invoke_without_command=True)
@click.version_option(__version__, prog_name="Cutline")
@click.pass_context
def main(context: click.Context) -> None:
    """See what a classifier does at every threshold. With no command, open the dashboard."""
    if context.invoked_subcommand is None:
        context.invoke(serve)
