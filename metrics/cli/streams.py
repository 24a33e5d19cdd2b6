"""Files, pipes and the console, any of which may be full, closed or cut off."""

import codecs
import io
import json
import os
import stat
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from itertools import chain, combinations
from pathlib import Path
from typing import Any, TextIO

import click

from ..analysis.output import (
    DASH,
    WHAT,
    are_same,
    check_places,
    elsewhere,
    identity,
    write_atomically,
)
from ..core.messages import NO_MEMORY, InputError, Note, printable, quoted
from ..core.option_names import as_flag, option
from ..reading.dataset import Progress, Source

JSON_DEPTH = 4  # down to each group of a model, and each row of its matrix


class Failure(click.ClickException):
    exit_code = 2


class PlainFailures(click.Group):
    """A group whose commands fail with one line and exit code 2."""

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except InputError as error:
            raise Failure(printable(error.said(as_flag))) from None
        except MemoryError:
            raise Failure(NO_MEMORY) from None

    def main(self, *args: Any, **kwargs: Any) -> Any:
        # With standard error closed, Click would put its errors among the results.
        sys.stderr = sys.stderr or io.StringIO()
        try:
            return super().main(*args, **kwargs)
        except OSError as error:  # from writing the help, a note or an error message
            with suppress(OSError):
                click.echo(f"Error: {error}", err=True)
            sys.exit(Failure.exit_code)
        finally:
            for stream in filter(None, (sys.stdout, sys.stderr)):
                _flush_or_discard(stream)


def _flush_or_discard(stream: TextIO) -> None:
    """Flush now, or Python would try again as it exits and change the exit code to 120."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def writing_to(place: str, remedy: str) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:  # the reader has had enough, as `head` does
        raise
    except OSError as error:
        raise InputError(f"Cannot write {place}: {error.strerror}. {remedy}") from None


def send(content: bytes) -> None:
    """Write to standard output."""
    with writing_to("to standard output", "Send it somewhere else."):
        stream, rest = _stdout().buffer, memoryview(content)
        while rest:  # under PYTHONUNBUFFERED, a write that fills the disk only falls short
            rest = rest[stream.write(rest) :]
        stream.flush()


def say(line: str) -> None:
    """Print text. A console that lacks a character shows a question mark for it."""
    send(f"{line}\n".encode(_stdout().encoding, "replace"))


def say_json(data: object) -> None:
    """Print JSON as one line, which is never held whole in memory."""
    for piece in codecs.iterencode(chain(_json_pieces(data, JSON_DEPTH), "\n"), _stdout().encoding):
        send(piece)


def _json_pieces(data: object, depth: int) -> Iterator[str]:
    """JSON in large pieces. `JSONEncoder.iterencode` is ten times as slow."""
    if depth and data and isinstance(data, dict):
        for at, (key, value) in enumerate(data.items()):
            yield f"{', ' if at else '{'}{json.dumps(key)}: "
            yield from _json_pieces(value, depth - 1)
        yield "}"
    elif depth and data and isinstance(data, list) and isinstance(data[0], dict | list):
        for at, value in enumerate(data):
            yield ", " if at else "["
            yield from _json_pieces(value, depth - 1)
        yield "]"
    else:
        yield json.dumps(data, allow_nan=False)


def tell_notes(notes: Iterable[Note]) -> None:
    for note in notes:
        click.echo(f"Note: {printable(note.said(as_flag))}", err=True)


def _stdout() -> TextIO:
    if sys.stdout is None:
        raise InputError("Cannot write to standard output: it is closed. Send it to a file.")
    return sys.stdout


def progress_lines() -> Progress:
    """A line on standard error every two seconds, so a quick run prints none."""
    last = time.monotonic()

    def tell(doing: str, share: float | None) -> None:
        nonlocal last
        if time.monotonic() - last > 2:
            line = f"{printable(doing)}…{'' if share is None else f' {share:.0%}'}"
            with suppress(OSError):  # no reason to give up the work
                click.echo(line, err=True)
            last = time.monotonic()

    return tell


def sources_of(files: Sequence[str]) -> list[Source]:
    for first, second in combinations(files, 2):
        if first == second == DASH or _are_one_pipe(first, second):
            raise InputError(f"{quoted(second)} can be read only once. Name it once.")
    return [_stdin() if file == DASH else Source(Path(file).name, Path(file)) for file in files]


def _are_one_pipe(first: str, second: str) -> bool:
    one, other = identity(first, sys.stdin), identity(second, sys.stdin)
    return one is not None and stat.S_ISFIFO(one.st_mode) and are_same(one, other)


def _stdin() -> Source:
    if sys.stdin is None:
        raise InputError("Standard input is closed. Pipe the predictions in, or name their file.")
    return Source("stdin", sys.stdin.buffer)


def is_stdout(output: str) -> bool:
    """Whether this is standard output under any name, such as /dev/stdout, but not null."""
    is_open = are_same(identity(output, sys.stdout), identity(DASH, sys.stdout))
    return output == DASH or (is_open and output != os.devnull)


def check_destinations(
    places: Mapping[str, str | None], files: Sequence[str], using: str | None, *, as_json: bool
) -> None:
    """Refuse bad output paths before the read, which may be long or possible only once."""
    given = {name: place for name, place in places.items() if place is not None}
    printed = [name for name, place in given.items() if is_stdout(place)]
    if len(printed) + as_json > 1:
        other = "the JSON" if as_json else WHAT[printed[1]].lower()
        raise InputError(
            f"{WHAT[printed[0]]} and {other} cannot share standard output. Name a file with "
            f"{option(printed[0])}, or leave out {option('json' if as_json else printed[1])}."
        )
    check_places(given, files, using)


def save(name: str, place: str, content: bytes) -> None:
    if is_stdout(place):
        send(content)
        return
    with writing_to(printable(place), elsewhere(name)):
        write_atomically(Path(place), content)
