"""The data that a tab comes to: by a link or a reload, by Back, or with no address at all."""

from contextlib import suppress
from dataclasses import replace
from urllib.parse import parse_qsl

from metrics.analysis.request import Request
from metrics.core.messages import InputError
from metrics.reading.dataset import Progress
from metrics.samples import SAMPLES

from . import load_job, url_state
from .tab import TABS, Tab
from .upload_store import Data, Upload
from .url_state import Query

ELSEWHERE = (
    "This address is that of an upload, which opens only in the browser that sent it, and only "
    "until Cutline is restarted"
)


def follow(tab: Tab, page: str, query: Query) -> None:
    """Give a new tab the data that its address names, or else the browser's latest."""
    if tab.page is None:
        _by_link(tab, page, query)
    latest = tab.browser.latest
    if tab.data is None and tab.job is None and page != "start" and latest:
        tab.show(latest)


def settle(tab: Tab) -> None:
    """Once data has opened, apply what the link that led to it says."""
    query, tab.link = tab.link, None
    if query and tab.data and tab.data.key == query["data"] and (analysis := tab.analysis()):
        tab.set(url_state.as_linked(query, tab.data, analysis))
        if costs := url_state.costs_in(query, tab.data, analysis.dataset.other_columns):
            tab.edit_state(spare_costs=costs)


def _by_link(tab: Tab, page: str, query: Query) -> None:
    key, files = query.get("data"), load_job.files()
    if key is None and files and (page == "start" or tab.browser.latest is None):
        open_served(tab, files, {})
    elif key == load_job.SERVED and files:
        open_served(tab, files, query)
        tab.destination = page
    elif key:
        data = _find(tab, key)
        request = tab.request_for(data)
        if not isinstance(data, Upload):
            request = replace(request, reading=url_state.reading_in(query, data))
        try:
            tab.show(data, request)
            tab.link = query
            settle(tab)
        except InputError:  # a link whose reading does not fit the example
            tab.set(data.request)
    if "opening" in query:
        _take_over(tab, page, query["opening"])


def _take_over(tab: Tab, page: str, job_id: str) -> None:
    """Adopt the read that this tab had begun before a reload, even if it has ended."""
    for other in list(TABS.values()):
        if other.browser is not tab.browser or other is tab:
            continue
        if (job := other.job) and job.id == job_id:
            other.job = None
            tab.begin(job)
            tab.destination = None
        elif other.accepted == job_id:
            tab.begin(None)
            tab.show(other.data, other.request)
            tab.destination = "explore" if page == "start" else None


def open_served(tab: Tab, files: load_job.Files, query: Query) -> None:
    def fetch(progress: Progress) -> tuple[Data, Request]:
        data = files.data(progress)
        request = tab.request_for(data)
        reading = url_state.reading_in(query, data) if query else request.reading
        return data, request if reading == request.reading else replace(request, reading=reading)

    tab.link = query
    tab.open(fetch)


def by_back(tab: Tab, older: str) -> None:
    """Go to an older address's label, model, class and group. Back loses no other work."""
    query, files = dict(parse_qsl(older)), load_job.files()
    tab.close_dialog()
    if (key := query.get("data")) is None or tab.page is None:
        return
    if tab.data is None or tab.data.key != key:
        is_served = key == load_job.SERVED and files
        with suppress(InputError):
            tab.show(files.data(lambda *_: None) if files and is_served else _find(tab, key))
    with suppress(InputError):
        if tab.data and (analysis := tab.analysis()):
            tab.set(url_state.at_place(query, tab.data, analysis))


def by_upload(tab: Tab, page: str, is_sent: bool) -> None:
    """Go on to Explore if a run has already opened the upload that is now reported sent."""
    if is_sent and page == "start" and tab.accepted and not (tab.job or tab.saved):
        tab.destination = "explore"


def _find(tab: Tab, key: str) -> Data:
    if key in SAMPLES:
        return load_job.example(key)
    return tab.browser.upload(key) or Upload(key, "", why_gone=ELSEWHERE)
