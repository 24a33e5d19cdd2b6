"""Where results may be written, and writing them so that a failure loses nothing."""

import errno
import os
import secrets
import shutil
import stat
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import IO, Any

from ..core.messages import InputError, quoted
from ..core.option_names import option
from ..reading.formats.fingerprints import data_files, is_data_in

DASH = "-"  # standard input or output, as text. A `Path` is always a file
WHAT = {"output": "The report", "save": "The analysis"}

Place = str | Path

# These lead to something already open, such as /dev/stdout, even where that is a plain file.
_DEVICES = (Path("/dev"), Path("/dev/fd"), Path("/proc/self/fd"))


def check_places(places: Mapping[str, Place], files: Sequence[Place], using: Place | None) -> None:
    """Refuse an output path, keyed by its option, that would overwrite data or another."""
    report = places.get("output")
    for other in filter(None, (places.get("save"), using)):
        if report and (_real(Path(report)) == _real(Path(other)) or _overwrites(report, other)):
            raise InputError(
                f"The report would overwrite the saved analysis. {elsewhere('output')}"
            )
    for (name, place), file in product(places.items(), files):
        if _overwrites(place, file):
            raise InputError(f"{WHAT[name]} would overwrite the predictions. {elsewhere(name)}")
        if DASH not in (place, file) and _joins_folder(Path(place), Path(file)):
            raise InputError(
                f"Saved in the folder {quoted(file)}, {WHAT[name].lower()} would count as part of "
                f"its data. {elsewhere(name)}"
            )


def elsewhere(name: str) -> str:
    return f"Give another place with {option(name)}."


def identity(name: Place, dash: IO[Any] | None) -> os.stat_result | None:
    """The status of the file that a name leads to, if any. `-` leads to the stream `dash`."""
    with suppress(OSError):
        if name != DASH:
            return Path(name).stat()
        if dash is not None:
            return os.fstat(dash.fileno())
    return None


def are_same(one: os.stat_result | None, other: os.stat_result | None) -> bool:
    return one is not None and other is not None and os.path.samestat(one, other)


def _overwrites(output: Place, file: Place) -> bool:
    target = identity(output, sys.stdout)
    # A terminal or a socket is read and written at once, without harm.
    if target is None or not (stat.S_ISREG(target.st_mode) or stat.S_ISFIFO(target.st_mode)):
        return False
    parts = [file] if file == DASH else data_files(Path(file))
    return any(are_same(target, identity(part, sys.stdin)) for part in parts)


def _joins_folder(output: Path, folder: Path) -> bool:
    """Whether the output would become part of a folder of data, even through a link."""
    places = _real(output.parent) / output.name, _real(output)
    return folder.is_dir() and any(is_data_in(_real(folder), place) for place in places)


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # `resolve` raises on a loop of links; the write reports it


def write_atomically(path: Path, content: bytes) -> None:
    """Replace a file whole, following a symlink. A device or a pipe is written directly.

    Raises `OSError`, with the previous file as it was.
    """
    try:
        path.stat()  # unlike `exists`, this reports a loop of links
    except FileNotFoundError:
        _replace(path.resolve(), content)
        return
    if not path.is_file() or path.absolute().parent in _DEVICES:
        path.write_bytes(content)
    elif os.access(path, os.W_OK):  # a rename alone would replace a read-only file
        _replace(path.resolve(), content)
    else:
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES), str(path))


def _replace(target: Path, content: bytes) -> None:
    # Not from `tempfile`, whose files ignore the umask. The dot keeps it out of a folder's data.
    draft = target.with_name(f".cutline-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            stream.write(content)
            stream.flush()
            os.fsync(stream.fileno())  # some file systems find only now that they are full
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)
