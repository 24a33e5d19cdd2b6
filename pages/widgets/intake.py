"""Opening data on the start page. Whatever goes wrong, the data already open stays open."""

from pathlib import Path

import streamlit as st

from ..server import routes
from ..server.load_job import LoadJob
from ..server.tab import Tab
from ..server.upload_store import Upload

QUIET_SECONDS = 0.4  # a shorter read shows no progress bar

_SCRIPT = Path(__file__).with_name("drop_zone.js").read_text(encoding="utf-8")
_DROP_ZONE = """<div class="cl"><label class="cl-drop"><strong></strong>
<input type="file" multiple aria-label="Predictions file">
<span class="cl-button">Choose files</span>
<small></small><span role="status"></span></label></div>"""


def drop_zone(tab: Tab) -> None:
    limit = routes.upload_limit_mb()
    size = f"{limit / 1024:g} GB" if limit % 1024 == 0 else f"{limit:,} MB"
    component = st.components.v2.component(
        "cutline_drop_zone", html=_DROP_ZONE, js=_SCRIPT, isolate_styles=False
    )
    zone, problem = st.container(), unsettled(tab)
    can_add = isinstance(tab.data, Upload) and tab.data.table is not None and not problem
    is_adding = can_add and st.checkbox("Add it to the open file, as another model or its truth")
    title = "Drop your predictions here"
    if is_adding or (problem and problem.data and problem.data.table):
        title = "Drop a second file here" if is_adding else "Drop a second file, or start again"
    with zone:
        component(
            key="drop-zone",
            data={
                "title": title,
                "isAdding": is_adding,
                "url": routes.url("upload"),
                "tab": tab.id,
                "limit": limit << 20,
                "hint": f"Up to {size} a file",
            },
        )


def is_reading(tab: Tab) -> bool:
    """Whether a read is under way, or has ended without the frame acting on it."""
    return tab.job is not None and not tab.job.is_seen


def wait_for_end(tab: Tab) -> None:
    slot, share = st.empty(), 0.0
    while (job := tab.job) and not job.finished.wait(0.1):
        doing, known = job.status
        share = share if known is None else min(known, 1.0)
        with slot.container():
            st.text(f"{doing}…")
            st.progress(share)
    slot.empty()


def unsettled(tab: Tab) -> LoadJob | None:
    """The job of files that could not be opened as they are, if there is one."""
    return tab.job if tab.job and tab.job.is_seen else None
