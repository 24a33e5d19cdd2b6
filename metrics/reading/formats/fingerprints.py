"""The SHA-256 of the bytes that were read, and whether files on disk have changed since."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from ...core.messages import FileChangedError

Digest = Callable[[], str]


@dataclass(frozen=True)
class Stamp:
    """One file's size, times and inode, by which a later change is detected.

    `name` is what the user opened: this file, or the folder that holds it.
    """

    name: str
    path: Path
    state: tuple[int, ...]

    @classmethod
    def of(cls, name: str, path: Path) -> "Stamp":
        # `cp -p` and rsync put the time of modification back, but cannot set the other two.
        stat = path.stat()
        return cls(name, path, (stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns, stat.st_ino))

    def check(self) -> None:
        """Raise `FileChangedError` if the file is no longer as it was."""
        try:
            is_same = Stamp.of(self.name, self.path) == self
        except OSError:
            is_same = False
        if not is_same:
            raise FileChangedError(self.name)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Check before and after a read. If the read fails on a changed file, blame the change."""
        self.check()
        try:
            yield
        except Exception:
            self.check()
            raise
        self.check()


@dataclass(frozen=True)
class Snapshot:
    """The stamps of a file, or of all the data files in a folder."""

    name: str
    path: Path
    stamps: tuple[Stamp, ...]

    @classmethod
    def of(cls, name: str, path: Path) -> "Snapshot":
        path = path.absolute()  # a notebook may change its working directory
        return cls(name, path, tuple(Stamp.of(name, file) for file in data_files(path)))

    @property
    def has_changed(self) -> bool:
        try:
            return Snapshot.of(self.name, self.path) != self
        except OSError:
            return True


def data_files(path: Path) -> list[Path]:
    """The file itself, or those in the folder in order of name."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if is_data_in(path, file) and file.is_file())


def is_data_in(folder: Path, file: Path) -> bool:
    """Whether a file at this path would count as part of the folder's data."""
    return file.is_relative_to(folder) and not is_hidden(file.relative_to(folder))


def is_hidden(file: PurePath) -> bool:
    """Whether a path is metadata, as _SUCCESS, .crc and __MACOSX are, but not _c0=1."""
    return any(part[0] == "." or (part[0] == "_" and "=" not in part) for part in file.parts)


def lazy_digest(stamps: Sequence[Stamp]) -> Digest:
    """A lazy SHA-256, for files that are never read in full and so must still be as they were."""

    @cache
    def from_disk() -> str:
        digest = hashlib.sha256()
        for stamp in stamps:
            with stamp.unchanged(), stamp.path.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        return digest.hexdigest()

    return from_disk
