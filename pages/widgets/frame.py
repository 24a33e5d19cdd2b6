"""What surrounds every page: its look, and all that must be settled before the page is drawn."""

import secrets
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from streamlit.navigation.page import Page

from metrics import __version__
from metrics.core.messages import InputError
from metrics.views.assets import stylesheet

from ..server import load_job, navigation, routes, session, url_state
from ..server.tab import Tab
from . import header, intake, text

_HERE = Path(__file__).parent
_PAGE_STYLE = (_HERE / "page.css").read_text(encoding="utf-8")
_LOGO = (_HERE / "logo.svg").read_text(encoding="utf-8")
_ICON = (_HERE / "icon.svg").read_text(encoding="utf-8")
_ADDRESS = (_HERE / "address.js").read_text(encoding="utf-8")


def set_style() -> None:
    about = f"Cutline {__version__}: see what a classifier does at every threshold."
    st.set_page_config("Cutline", _ICON, "wide", menu_items={"About": about})
    st.logo(_LOGO, size="large")
    st.html(f"<style>{stylesheet()}\n{_PAGE_STYLE}</style>")


def run(page: Page) -> None:
    """Take in the visitor's events and edits, write the address, and then draw the page."""
    name = page.url_path or "start"
    with (hidden := st.container(key="cl-hidden-frame")):
        tab = session.connect()
        session.take_events(
            tab,
            {
                "back": lambda older: navigation.by_back(tab, older),
                "uploaded": lambda is_sent: navigation.by_upload(tab, name, is_sent),
            },
        )
    session.take_edits(tab)
    navigation.follow(tab, name, st.query_params.to_dict())
    if name != tab.page:
        tab.page, tab.fields = name, {}
        tab.close_dialog()

    _take_outcome(tab, name)
    if tab.destination not in (None, name):
        header.go(tab.destination or name)
    if not intake.is_reading(tab):
        tab.destination = None
    with hidden:
        _write_address(tab)

    if intake.is_reading(tab) and name != "start":  # Open stays usable during a read
        intake.wait_for_end(tab)
        st.rerun()
    with st.container(key="cl-notice"):  # always there, so that the page below keeps its place
        _warn_of_changed_file(tab)
    try:
        with suppress(header.NothingToShowError):
            page.run()
    except InputError as error:  # rows of a served file that has changed, for one
        text.problem(error)
    if session.take_edits(tab):
        st.rerun()


def _take_outcome(tab: Tab, page: str) -> None:
    """Act on a read that has ended, or ends so soon that a progress bar would flicker."""
    job = tab.job
    if job is None or job.is_seen or not job.finished.wait(intake.QUIET_SECONDS):
        return
    if job is not tab.job:
        return
    if job.error is None:
        tab.accept(job)
        navigation.settle(tab)
        tab.destination = tab.destination or ("explore" if page == "start" else None)
    elif isinstance(job.error, InputError):
        job.is_seen, tab.destination = True, "start"
    else:
        tab.begin(None)
        raise job.error


def _write_address(tab: Tab) -> None:
    query = {"data": tab.data.key} if tab.data else {}
    with suppress(InputError):
        if tab.data and (analysis := tab.analysis()):
            query |= url_state.query_of(tab.data, analysis, tab.state)
    tab.query = query | ({"opening": tab.job.id} if tab.job else {})
    component = st.components.v2.component("cutline_address", js=_ADDRESS, isolate_styles=False)
    component(
        key="address",
        data={
            "query": urlencode(tab.query),
            "page": tab.page,
            "tab": tab.id,
            "leaving": routes.url("leaving"),
            "handled": tab.handled,
            "run": secrets.token_hex(4),  # Streamlit may have cleared the address since the last
        },
    )


def _warn_of_changed_file(tab: Tab) -> None:
    files, table = load_job.files(), tab.data and tab.data.table
    if not (files and tab.data and tab.data.key == load_job.SERVED and table and table.has_changed):
        return
    with st.container(horizontal=True, vertical_alignment="center", key="cl-changed"):
        text.html(
            '<p class="cl-note is-bad cl-problem" role="status" data-testid="changed">{} has '
            "changed on disk. The results are for the file as it was opened.</p>",
            table.name,
        )
        if st.button("Open it again", icon=":material/refresh:"):
            files.read_again()
            navigation.open_served(tab, files, {})
            st.rerun()
