"""The Streamlit components that show blocks and start downloads.

A name is a place on the page and, after a hyphen, whatever starts it afresh when it changes.
"""

import json
import math
import secrets
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.core.messages import InputError
from metrics.views.blocks import Block
from metrics.views.explorer import live_scene, scene

from ..server import routes, session
from ..server.tab import File, Handlers
from . import text

_BRIDGE = Path(__file__).with_name("bridge.js").read_text(encoding="utf-8")
_DOWNLOAD = Path(__file__).with_name("download.js").read_text(encoding="utf-8")


def show(name: str, blocks: Sequence[Block], handlers: Handlers | None = None) -> None:
    _mount(name, scene(blocks), handlers or {})


def show_live(
    name: str, blocks: Sequence[Block], analysis: Analysis, handlers: Handlers | None = None
) -> None:
    """Show blocks that follow the threshold, and can move it."""
    tab, scope = session.current(), analysis.scope

    def move(threshold: float) -> None:
        if math.isfinite(threshold):
            tab.set(tab.request.at_threshold(scope, float(threshold)))

    def move_lower(low: float | None) -> None:
        if low is None or math.isfinite(low):
            tab.set(tab.request.with_band(scope, None if low is None else float(low)))

    handlers = {"threshold": move, "clear-below": move_lower, **(handlers or {})}
    _mount(f"{name}-{hash(scope):x}", live_scene(blocks, analysis), handlers)


def _mount(name: str, content: dict[str, Any], handlers: Handlers) -> None:
    tab = session.current()
    request = tab.request
    # Names what is on show, so that a late event cannot reach other data.
    key = f"{name}-{hash((id(tab.data), request.reading, request.shown_class)):x}"
    tab.handlers[key] = handlers
    component = st.components.v2.component(
        "cutline_blocks", html='<div class="cl-stage">\n</div>', js=_BRIDGE, isolate_styles=False
    )
    component(
        # One element for each place on the page: Streamlit shows a replaced one beside its
        # successor until the run ends.
        key=f"blocks-{name.partition('-')[0]}",
        data={
            "key": key,
            "scripts": routes.scripts_url(),
            "scene": json.dumps(content, allow_nan=False, separators=(",", ":")),
            "handled": tab.handled if content["table"] else 0,
        },
    )


def button(name: str, label: str, file: str, build: Callable[[], bytes], **style: Any) -> None:
    session.pressed(name, label, icon=":material/download:", **style)
    send_if_asked(name, file, build)


def send_if_asked(name: str, file: str, build: Callable[[], bytes]) -> None:
    tab = session.current()
    if name in tab.asked:
        try:
            with st.spinner("Preparing…"):
                tab.file = File(secrets.token_urlsafe(16), file, build())
                tab.asked.pop(name, None)
        except InputError as error:
            tab.asked.pop(name, None)
            text.problem(error)
    if (ready := tab.file) and ready.name == file:
        start = st.components.v2.component("cutline_download", js=_DOWNLOAD, isolate_styles=False)
        with st.container(key=f"cl-hidden-{name}"):
            start(data={"url": routes.url(f"download/{ready.token}"), "name": file})
