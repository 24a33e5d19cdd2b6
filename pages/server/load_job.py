"""Opening data in the background: uploads, the examples, and files given to `cutline serve`."""

import secrets
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path
from threading import Event, Thread

from metrics.analysis import analyse
from metrics.analysis.analysis import Analysis
from metrics.analysis.request import Includes, Request, Words
from metrics.core.messages import NO_MEMORY, InputError
from metrics.reading.dataset import AnyDataset, MultilabelDataset, Progress, Source, load
from metrics.samples import SAMPLES
from metrics.saved.loading import Served, loaded

from .upload_store import UPLOADS, Data, Upload

# Parses the files, and gives them with the request to open them under.
Fetch = Callable[[Progress], tuple[Data, Request]]

SERVED = "file"  # the key of the files given to `cutline serve`


class _Abandoned(BaseException):
    """Passes through the readers, which catch every `Exception`."""


class LoadJob:
    """One attempt, on its own thread, to parse files and give their columns roles."""

    def __init__(self, doing: str = "Reading") -> None:
        self.id = secrets.token_urlsafe(6)
        self.status: tuple[str, float | None] = (doing, None)
        self.data: Data | None = None  # None where the files could not be parsed
        self.request = Request()
        self.error: Exception | None = None
        self.is_abandoned = False
        self.is_seen = False  # whether the visitor has been taken to its error
        self.finished = Event()

    def start(self, fetch: Fetch) -> "LoadJob":
        Thread(target=self._run, args=(fetch,), daemon=True).start()
        return self

    def fail(self, error: Exception) -> None:
        if isinstance(error, InputError):  # its frames would keep the file's bytes alive
            error.__traceback__ = error.__cause__ = error.__context__ = None
        self.error = error
        self.finished.set()

    def report(self, doing: str, share: float | None) -> None:
        if self.is_abandoned:
            raise _Abandoned
        self.status = doing, share

    def _run(self, fetch: Fetch) -> None:
        try:
            self.data, self.request = fetch(self.report)
            del fetch  # it may hold an upload's bytes
            self._open(self.data)
        except _Abandoned:
            pass
        except MemoryError:
            self.fail(InputError(NO_MEMORY))
        except Exception as error:  # shown, or raised again, by the page that waits for it
            self.fail(error)
        self.finished.set()

    def _open(self, data: Data) -> None:
        if data.table is None:
            raise InputError("The file is no longer open. Drop it again.")
        try:
            dataset = analyse(data.table, self.request, self.report).dataset
            if self.request is not data.request:  # what `cutline serve` was told must hold
                self.request = fitted(self.request, dataset)
            self.report("Sorting the scores", None)
            _ = analyse(dataset, self.request).result
        finally:
            if isinstance(data, Upload):
                UPLOADS.admit(data)


def fitted(request: Request, dataset: AnyDataset) -> Request:
    """The request without the class, group and columns that this reading of the data lacks."""
    by = tuple(column for column in request.by if column in dataset.other_columns)
    found = replace(request, shown_class=None, group=None, by=by)
    if isinstance(dataset, MultilabelDataset):
        return found
    with suppress(InputError):
        if Analysis(dataset, request).class_index is not None:
            found = replace(found, shown_class=request.shown_class)
    with suppress(InputError):
        group = request.group
        if group and group.value in Analysis(dataset, found).grouping(group.column).names:
            found = replace(found, group=group)
    return found


@cache
def example(key: str) -> Data:
    sample = SAMPLES[key]
    title = sample.title + " (synthetic)" * sample.credit.startswith("Synthetic")
    table = load([Source(sample.path.stem, sample.path)])
    return Data(key, title, table, Request(words=Words(sample.case[0])))


class Files:
    """The files given to `cutline serve`. Their read starts before any visitor comes."""

    def __init__(self, served: Served) -> None:
        self._sources = [Source(Path(path).name, Path(path)) for path in served.paths]
        self._options = served.options
        self.read_again()

    def read_again(self) -> None:
        """Start a new read. Tabs that show the files as they were keep them."""

        def fetch(progress: Progress) -> tuple[Data, Request]:
            table, request, state = loaded(self._sources, self._options, progress)
            if not self._options.get("using"):  # a report from the page has its own defaults
                request = replace(request, includes=Includes())
            request = request.for_the_page()
            return Data(SERVED, table.name, table, request, state), request

        self._reading = LoadJob().start(fetch)

    @property
    def latest(self) -> Data | None:
        return self._reading.data

    def data(self, progress: Progress) -> Data:
        """The data, once it is read. A question about it is left for each visitor to answer."""
        if self._reading.finished.is_set() and self._reading.data is None:
            self.read_again()  # it may have been caught half written
        reading = self._reading
        while not reading.finished.wait(0.05):
            progress(*reading.status)
        if reading.data is None:
            raise reading.error or RuntimeError("The read ended with neither data nor an error.")
        return reading.data


@cache
def files() -> Files | None:
    served = Served.announced()
    return Files(served) if served else None
