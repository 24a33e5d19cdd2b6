"""Cutline's dashboard: `streamlit run app.py`."""

from pathlib import Path

import streamlit as st

from pages.server import middleware, routes
from pages.widgets import frame

PAGES = Path(__file__).with_name("pages")


def main() -> None:
    frame.set_style()
    page = st.navigation(
        [
            st.Page(PAGES / "start.py", title="Open", default=True),
            st.Page(PAGES / "explore.py", title="Explore"),
            st.Page(PAGES / "explain.py", title="Explain"),
            st.Page(PAGES / "decide.py", title="Decide"),
            st.Page(PAGES / "compare.py", title="Compare"),
            st.Page(PAGES / "groups.py", title="Groups"),
        ],
        position="top",
    )
    frame.run(page)


app = st.App(
    main, routes=routes.ROUTES, middleware=middleware.MIDDLEWARE, lifespan=middleware.lifespan
)
