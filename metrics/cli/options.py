"""The table of options as Click's, with --help in groups."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

from ..analysis.options import GROUPS, OPTIONS, Option, as_path, options_of
from ..analysis.request import MOST_SCALE

Function = TypeVar("Function", bound=Callable[..., Any])

FILE = click.Path(exists=True, allow_dash=True)  # as text, since a `Path` takes ./- for -
_SAVED = click.Path(exists=True, dir_okay=False)
_OUTPUT = click.Path(dir_okay=False, readable=False, allow_dash=True)
_TYPES: dict[str, Any] = {"using": _SAVED, "against": _SAVED, "per": click.IntRange(1, MOST_SCALE)}


def with_options(keywords: type) -> Callable[[Function], Function]:
    """Give a command one part of the table as its options."""

    def decorate(command: Function) -> Function:
        for name, row in reversed(options_of(keywords).items()):
            flags = [f"--{name.replace('_', '-')}", *(["-o"] if name == "output" else [])]
            command = click.option(*flags, help=row.help, **_parsing(name, row))(command)
        return command

    return decorate


def _parsing(name: str, row: Option) -> dict[str, Any]:
    if row.choices:
        return {"type": click.Choice(row.choices)}
    if row.type.convert is bool:
        return {"is_flag": True}
    usual = {float: float, as_path: _OUTPUT}.get(row.type.convert, str)
    return {
        "type": _TYPES.get(name, usual),
        "metavar": row.metavar,
        "multiple": row.type.is_repeatable,
        "required": name == "against",
    }


class GroupedHelp(click.Command):
    """A command whose --help lists its own options first, and then the table's by group."""

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {group: [] for group in ("Options", *GROUPS)}
        for parameter in self.get_params(ctx):
            if isinstance(parameter, click.Option) and (record := parameter.get_help_record(ctx)):
                row = OPTIONS.get(parameter.name or "")
                sections[row.group if row else "Options"].append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)
