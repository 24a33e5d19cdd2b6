"""The Open page's list of what this browser can return to."""

from typing import NoReturn

import streamlit as st

from metrics.samples import SAMPLES

from ..server import load_job
from ..server.tab import Tab
from ..server.upload_store import Data, Upload
from . import header, text


def show(tab: Tab) -> None:
    browser = tab.browser
    uploads = [each for each in list(browser.uploads.values()) if each.table]
    examples = [load_job.example(key) for key in SAMPLES if key in browser.requests]
    files = load_job.files()
    on_disk = files.latest if files and load_job.SERVED in browser.requests else None
    work = [
        *([on_disk] if on_disk else []),
        *(each for each in reversed(uploads) if each.key in browser.requests),
        *(each for each in examples if browser.requests[each.key] != each.request),
    ]
    if not work:
        return
    with st.container(key="cl-card-work"):
        text.html('<h2 class="cl-question">Open in this browser</h2>')
        for data in work:
            with st.container(horizontal=True, vertical_alignment="center"):
                text.html('<p class="cl-work" data-testid="open-work">{}</p>', data.title)
                if st.button("Return to it", key=f"return-{data.key}"):
                    resume(tab, data)
                label = "Close" if isinstance(data, Upload) else "Start afresh"
                if st.button(label, key=f"close-{data.key}", type="tertiary"):
                    tab.close(data)
                    st.rerun()


def resume(tab: Tab, data: Data) -> NoReturn:
    if data.key == load_job.SERVED:  # as it now is, which the request may no longer fit
        tab.read_as(data, request := tab.request_for(data), request.reading)
    else:
        tab.begin(None)
        tab.show(data)
    header.go("explore")
