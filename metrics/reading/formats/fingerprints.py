"""The SHA-256 of the bytes that were read, and whether files on disk have changed since."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePath

from ...core.messages import FileChangedError

Digest = Callable[[], str]


@dataclass(frozen=True)
class Stamp:
    """Of one file. `name` is what the user opened: this file, or the folder that holds it."""

    name: str
    path: Path
    state: tuple[int, ...]

    @classmethod
    def of(cls, name: str, path: Path) -> "Stamp":
        # `cp -p` and rsync put the time of modification back, but cannot set the other two.
        found = path.stat()
        return cls(name, path, (found.st_size, found.st_mtime_ns, found.st_ctime_ns, found.st_ino))

    def check(self) -> None:
        try:
            is_same = Stamp.of(self.name, self.path) == self
        except OSError:
            is_same = False
        if not is_same:
            raise FileChangedError(self.name)

    @contextmanager
    def unchanged(self) -> Iterator[None]:
        """Around a read. If that fails on a file that has changed, the change is the cause."""
        self.check()
        try:
            yield
        except Exception:
            self.check()
            raise
        self.check()


@dataclass(frozen=True)
class Snapshot:
    """Of a file, or of a folder's data files."""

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
    return file.is_relative_to(folder) and not is_hidden(file.relative_to(folder))


def is_hidden(file: PurePath) -> bool:
    """As Spark's _SUCCESS and .crc files are, and __MACOSX; a partition such as _c0=1 is not."""
    return any(part[0] == "." or (part[0] == "_" and "=" not in part) for part in file.parts)


@contextmanager
def hashing() -> Iterator[tuple[Callable[[bytes], object], Digest]]:
    """Bytes given to the first function are hashed on a thread, in order, and then let go."""
    digest, pool = hashlib.sha256(), ThreadPoolExecutor(1)

    def finished() -> str:
        pool.shutdown()
        return digest.hexdigest()

    try:
        yield (lambda content: pool.submit(digest.update, content)), finished
    finally:
        pool.shutdown(wait=False)


def hashed_when_asked(stamps: Sequence[Stamp]) -> Digest:
    """For files that are never read in full, and so must still be as they were."""

    @cache
    def from_disk() -> str:
        digest = hashlib.sha256()
        for stamp in stamps:
            with stamp.unchanged(), stamp.path.open("rb") as stream:
                hashlib.file_digest(stream, lambda: digest)
        return digest.hexdigest()

    return from_disk
