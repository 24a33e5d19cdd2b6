"""Ties a Streamlit session to its tab, and brings in what the visitor has done since the last run.

Widgets have no callbacks: a session that follows a lost connection would not know them.
"""

import secrets
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import streamlit as st

from .middleware import browser_name
from .tab import TABS, Field, Handlers, Tab
from .upload_store import UPLOADS

_OUTBOX = Path(__file__).with_name("outbox.js").read_text(encoding="utf-8")


def current() -> Tab:
    return cast("Tab", st.session_state["tab"])


def close_dialog() -> None:
    current().close_dialog()


def connect() -> Tab:
    """Find or create this session's tab. A hidden widget names it, as each run sends its value."""
    proposed = st.session_state.setdefault("proposed id", secrets.token_urlsafe(16))
    tab_id = st.text_input("Tab", proposed, key="tab-id") or proposed
    name = browser_name(st.context.cookies, tab_id)
    tab = TABS.setdefault((name, tab_id), Tab(tab_id, UPLOADS.browser(name)))
    st.session_state["tab"] = tab
    tab.touch()
    return tab


def take_events(tab: Tab, of_window: Handlers) -> None:
    """Handle the new events of the components and the window, in the order that they were sent."""
    outbox = st.components.v2.component("cutline_outbox", js=_OUTBOX, isolate_styles=False)
    for event in outbox(key="outbox", on_events_change=lambda: None).get("events") or ():
        if event["number"] > tab.handled:
            handlers = tab.handlers.get(event["component"], {}) if event["component"] else of_window
            if handler := handlers.get(event["name"]):
                handler(event["value"])
            tab.handled = event["number"]


def take_edits(tab: Tab) -> bool:
    """Apply the widgets' new values to the request, and return whether there were any."""
    edited = [
        (field, value)
        for field in list(tab.fields.values())
        if (value := st.session_state.get(field.key, field.shown)) != field.shown
    ]
    for field, value in edited:
        field.edit(value)
        field.shown = value
    return bool(edited)


def bound(name: str, value: Any, edit: Callable[[Any], None]) -> str:
    """The key of a widget that edits this part of the request, and has it as its default.

    Where something else has changed the value, the key is new, so that a late word from the old
    widget cannot undo that.
    """
    tab = current()
    field = tab.fields.get(name)
    if field is None or field.shown != value:
        field = tab.fields[name] = Field(f"{name}-{secrets.token_hex(4)}", value, edit)
    field.edit = edit
    return field.key


def pressed(name: str, label: str, **style: Any) -> bool:
    """A button whose press is kept until it is acted on, though the run be interrupted."""
    tab = current()

    def note(is_down: bool) -> None:
        if is_down:
            tab.asked[name] = True

    field = tab.fields.setdefault(name, Field(f"{name}-{secrets.token_hex(4)}", False, note))
    if st.button(label, key=field.key, **style):
        field.shown = tab.asked[name] = True
    return name in tab.asked
