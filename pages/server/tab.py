"""One tab of a browser: the data that it shows, and its request. It outlives Streamlit's session.

Nothing here may hold a table or an analysis, or a dropped upload would stay in memory.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from metrics.analysis import AnyAnalysis, analyse
from metrics.analysis.analysis import Analysis
from metrics.analysis.request import Request
from metrics.core.messages import InputError
from metrics.reading.dataset import Progress
from metrics.reading.options import ReadOptions
from metrics.saved.format import AnySaved
from metrics.saved.restore import restored
from metrics.saved.schema import PageState

from .load_job import Fetch, LoadJob
from .upload_store import CLOSED, REMEMBERED_DAYS, REPLACED, UPLOADS, Browser, Data, Upload

Handlers = Mapping[str, Callable[[Any], None]]

LEFT_MINUTES = 10  # a reload takes over a read that its tab had begun


@dataclass(eq=False)
class Field:
    """A widget that edits the request."""

    key: str
    shown: Any
    edit: Callable[[Any], None]


@dataclass(frozen=True)
class File:
    """A download that the browser has yet to fetch."""

    token: str
    name: str
    content: bytes = field(repr=False)


@dataclass(eq=False)
class Tab:
    id: str
    browser: Browser
    data: Data | None = None
    requests: dict[str, Request] = field(default_factory=dict)  # by the data's key
    states: dict[str, PageState] = field(default_factory=dict)  # likewise
    job: LoadJob | None = None  # being read, or waiting for an answer
    saved: AnySaved | None = None  # an analysis that is waiting for its data
    accepted: str = ""  # the id of the job that opened the data on show

    page: str | None = None
    destination: str | None = None  # a page to go to
    query: dict[str, str] | None = None  # as last written to the address
    link: Mapping[str, str] | None = None  # the address, until the data that it names has opened
    has_left: bool = False
    used_at: float = field(default_factory=time.time)

    fields: dict[str, Field] = field(default_factory=dict)
    handlers: dict[str, Handlers] = field(default_factory=dict)  # by component
    handled: int = 0  # the number of the latest event from a component
    asked: dict[str, Any] = field(default_factory=dict)  # of a page: a dialog, a download
    file: File | None = None

    @property
    def request(self) -> Request:
        return self.request_for(self.data) if self.data else Request()

    def request_for(self, data: Data) -> Request:
        return self.requests.get(data.key) or self.browser.requests.get(data.key) or data.request

    def set(self, request: Request) -> None:
        if self.data:
            self.requests[self.data.key] = self.browser.requests[self.data.key] = request

    @property
    def state(self) -> PageState:
        if self.data is None:
            return PageState()
        key = self.data.key
        return self.states.get(key) or self.browser.states.get(key) or self.data.state

    def edit_state(self, **changes: Any) -> None:
        if self.data:
            key = self.data.key
            self.states[key] = self.browser.states[key] = replace(self.state, **changes)

    def edit(self, part: str = "", **changes: Any) -> None:
        """Change fields of the request or, if `part` names one such as "words", of that."""
        if part:
            changes = {part: replace(getattr(self.request, part), **changes)}
        self.set(replace(self.request, **changes))

    def show_class(self, name: str | None) -> None:
        """Show a class against the rest. If nothing is flagged, it opens at its best F1."""
        self.edit(shown_class=name)
        shown = self.analysis()
        if not isinstance(shown, Analysis) or shown.threshold is None:
            return
        if shown.set_threshold is None and not shown.result.confusion[:, 1].any():
            self.set(self.request.at_threshold(shown.scope, shown.best_f1))

    def close_dialog(self) -> None:
        """Forget the open dialog. Every run draws it again, so a late event cannot close it."""
        for name in ("cell", "unused", "only", "change"):
            self.asked.pop(name, None)

    def asker(self, name: str) -> Callable[[Any], None]:
        """A handler that records an event's value under this name, for the page to act on."""
        return lambda value: self.asked.update({name: value})

    def analysis(self) -> AnyAnalysis | None:
        table = self.data and self.data.table
        return analyse(table, self.request) if table else None

    def touch(self) -> None:
        self.has_left, self.used_at = False, time.time()
        if isinstance(self.data, Upload):
            self.data.used_at = self.used_at

    def leave(self) -> None:
        """Note that the tab has gone. A reload returns to its request."""
        self.has_left, self.used_at, self.file = True, time.time(), None
        self.set(self.request)
        self.edit_state()

    def show(self, data: Data | None, request: Request | None = None) -> None:
        if data is not self.data:
            self.fields, self.handlers, self.asked, self.file = {}, {}, {}, None
            self.accepted = ""
        self.data = data
        if data and data.table:
            self.browser.latest = data
            self.set(request or self.request)
        self.touch()

    def close(self, data: Data) -> None:
        """Close data. An upload leaves memory and keeps its request; an example, the reverse."""
        if isinstance(data, Upload):
            UPLOADS.drop(data, CLOSED)
        else:
            self.requests.pop(data.key, None)
            self.states.pop(data.key, None)
            self.browser.forget(data)
        if self.browser.latest is data:
            self.browser.latest = None
        if self.data is data:
            self.show(None)

    def begin(self, job: LoadJob | None) -> None:
        """Wait for this job in place of any earlier one, dropping an upload that never opened."""
        earlier, self.job = self.job, job
        if earlier is None:
            return
        earlier.is_abandoned, data = True, earlier.data
        is_retried = job is not None and job.data is data
        if isinstance(data, Upload) and data.key not in self.browser.requests and not is_retried:
            UPLOADS.drop(data, CLOSED)

    def open(self, fetch: Fetch) -> None:
        self.begin(LoadJob().start(fetch))

    def read_as(self, data: Data, request: Request, reading: ReadOptions) -> None:
        """Read the same data again under other read options."""
        job = LoadJob()
        job.data = data
        self.begin(job.start(lambda _: (data, replace(request, reading=reading))))

    def restore(self, saved: AnySaved, data: Data) -> None:
        def fetch(_: Progress) -> tuple[Data, Request]:
            if data.table is None:
                raise InputError("The file is no longer open. Drop it again.")
            return data, restored(saved, data.table).for_the_page()

        self.open(fetch)

    def accept(self, job: LoadJob) -> None:
        """Show what was opened. A new upload replaces the last, unless another tab shows that."""
        before = self.data
        self.show(job.data, job.request)
        if self.saved:
            self.edit_state(**vars(self.saved.page))
        self.accepted, self.job, self.saved = job.id, None, None
        is_shown = any(tab.data is before and not tab.has_left for tab in list(TABS.values()))
        if isinstance(before, Upload) and isinstance(self.data, Upload) and not is_shown:
            UPLOADS.drop(before, REPLACED)
        UPLOADS.tidy()


TABS: dict[tuple[str, str], Tab] = {}  # by the browser's name and the tab's id


def tidy() -> None:
    now = time.time()
    for key, tab in list(TABS.items()):
        if now - tab.used_at > (LEFT_MINUTES * 60 if tab.has_left else REMEMBERED_DAYS * 86_400):
            TABS.pop(key).begin(None)
    UPLOADS.tidy()
