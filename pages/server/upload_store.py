"""What each browser has open, kept apart from Streamlit's sessions, which end with a reload.

All of it is in memory. Only the browser that sent an upload can reach it.
"""

import gc
import os
import secrets
import sys
import time
from dataclasses import dataclass, field
from threading import RLock
from types import FunctionType, ModuleType

import numpy as np
import pyarrow as pa

from metrics.analysis.request import Request
from metrics.core.messages import InputError, quoted
from metrics.reading.dataset import ParsedFiles
from metrics.saved.schema import PageState

IDLE_HOURS = 12
REMEMBERED_DAYS = 30  # a browser's requests, which hold no rows
MOST_REMEMBERED = 200  # uploads of one browser

CLOSED = "it was closed"
REPLACED = "another file was opened in its place"
IDLE = f"it was not used for {IDLE_HOURS} hours"
CROWDED_OUT = "Cutline needed the memory, and this file had been idle the longest"


def budget_mb() -> float:
    return float(os.environ.get("CUTLINE_MEMORY_MB", 4096))


@dataclass(eq=False)
class Data:
    """Files that a tab can show: an example, those given to `cutline serve`, or an upload."""

    key: str  # in the address
    title: str
    table: ParsedFiles | None = None
    request: Request = field(default_factory=Request)  # the one that it first opens with
    state: PageState = field(default_factory=PageState)  # likewise


@dataclass(eq=False)
class Upload(Data):
    why_gone: str = ""
    used_at: float = field(default_factory=time.time)
    size: int = 0
    measured_at: float = 0.0


@dataclass(eq=False)
class Browser:
    uploads: dict[tuple[str, ...], Upload] = field(default_factory=dict)  # by their files' hashes
    requests: dict[str, Request] = field(default_factory=dict)  # the latest, by the data's key
    states: dict[str, PageState] = field(default_factory=dict)  # likewise
    latest: Data | None = None
    used_at: float = field(default_factory=time.time)

    def upload(self, key: str) -> Upload | None:
        return next((each for each in list(self.uploads.values()) if each.key == key), None)

    def forget(self, data: Data) -> None:
        self.requests.pop(data.key, None)
        self.states.pop(data.key, None)


class UploadStore:
    """Every browser's uploads, within a budget of memory. Idle time includes a laptop's sleep."""

    def __init__(self) -> None:
        self._browsers: dict[str, Browser] = {}
        self._lock = RLock()

    def browser(self, name: str) -> Browser:
        with self._lock:
            found = self._browsers.setdefault(name, Browser())
        found.used_at = time.time()
        return found

    def keep(self, browser: Browser, table: ParsedFiles) -> Upload:
        """Store an upload. The same files as before get their old key, and so their old request."""
        hashes = tuple(file.sha256 for file in table.files)
        with self._lock:
            upload = browser.uploads.pop(hashes, None) or Upload(secrets.token_urlsafe(9), "")
            browser.uploads[hashes] = upload
            upload.title, upload.table, upload.why_gone = table.name, table, ""
            upload.used_at = time.time()
            gone = [key for key, each in browser.uploads.items() if each.table is None]
            for key in gone[:-MOST_REMEMBERED]:
                browser.forget(browser.uploads.pop(key))
        return upload

    def admit(self, upload: Upload) -> None:
        """Count an upload that has been read. One that could never fit is refused."""
        self._measure(upload)
        if upload.size > budget_mb() * 2**20:
            self.drop(upload, CROWDED_OUT)
            raise InputError(
                f"{quoted(upload.title)} takes {upload.size / 2**20:,.0f} MB of memory, and "
                f"uploads may take {budget_mb():,.0f} MB in all (CUTLINE_MEMORY_MB). Open it by "
                "path: cutline serve FILE."
            )

    def drop(self, upload: Upload, why: str) -> None:
        if upload.table is None:
            return
        upload.table, upload.size, upload.why_gone = None, 0, why
        gc.collect()  # a table and its readings refer to each other
        pa.default_memory_pool().release_unused()

    def tidy(self) -> None:
        """Drop what has been idle too long, and then the longest idle until the rest fits."""
        now = time.time()
        with self._lock:
            for name, browser in list(self._browsers.items()):
                if now - browser.used_at > REMEMBERED_DAYS * 86_400:
                    del self._browsers[name]
            held = [u for b in self._browsers.values() for u in b.uploads.values() if u.table]
        held.sort(key=lambda upload: upload.used_at)
        for upload in held:
            if now - upload.used_at > IDLE_HOURS * 3_600:
                self.drop(upload, IDLE)
            elif upload.used_at > upload.measured_at - 60:  # results add to it while it is in use
                self._measure(upload)
        for upload in held[:-1]:
            if sum(each.size for each in held) > budget_mb() * 2**20:
                self.drop(upload, CROWDED_OUT)

    @staticmethod
    def _measure(upload: Upload) -> None:
        upload.size, upload.measured_at = footprint(upload.table), time.time()


UPLOADS = UploadStore()


def footprint(root: object) -> int:
    """The bytes that can be reached from an object. A shared buffer counts once.

    >>> numbers = np.zeros(1_000_000)
    >>> footprint([numbers, numbers[:10], pa.array(numbers), b"x" * 2_000_000]) // 1_000_000
    10
    """
    seen, waiting, total = {id(root): root}, [root], 0
    buffers: dict[int, int] = {}  # sizes, by address
    while waiting:
        item, within = waiting.pop(), list[object]()
        if isinstance(item, np.ndarray):
            address = item.__array_interface__["data"][0]
            buffers[address] = max(buffers.get(address, 0), item.nbytes * item.flags.owndata)
            within = [item.base]
        elif isinstance(item, pa.Buffer):
            buffers[item.address] = max(buffers.get(item.address, 0), item.size)
        elif isinstance(item, pa.Table | pa.RecordBatch):
            within = item.columns
        elif isinstance(item, pa.ChunkedArray):
            within = item.chunks
        elif isinstance(item, pa.Array):
            within = [*item.buffers(), getattr(item, "dictionary", None)]
        elif isinstance(item, FunctionType):  # what it has captured, and not its module
            within = list(item.__closure__ or ())
        elif not isinstance(item, type | ModuleType):
            total, within = total + sys.getsizeof(item), gc.get_referents(item)
        for each in within:
            if id(each) not in seen:
                seen[id(each)] = each  # kept, so that its id cannot be used again
                waiting.append(each)
    return total + sum(buffers.values())
