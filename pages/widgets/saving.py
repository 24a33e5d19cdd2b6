"""Saved analyses on the page: making one, waiting for its data, and the verdict on new data."""

from pathlib import PurePath

import streamlit as st

from metrics.analysis import AnyAnalysis
from metrics.samples import SAMPLES
from metrics.saved.format import AnySaved, to_bytes
from metrics.saved.restore import is_its_data
from metrics.saved.save import saved_from
from metrics.views.words import named

from ..server import load_job
from ..server.tab import Tab
from ..server.upload_store import Data
from . import component, text


def button(tab: Tab, analysis: AnyAnalysis) -> None:
    stem = PurePath(analysis.dataset.table.files[0].name).name.partition(".")[0]
    component.button(
        "save",
        "Save",
        f"{stem or 'analysis'}.cutline.json",
        lambda: to_bytes(saved_from(analysis, tab.state)),
        type="tertiary",
    )


def _example_of(saved: AnySaved) -> Data | None:
    """The example that it was saved from: nobody has that file to drop."""
    for sample in SAMPLES.values():
        if saved.data_name == sample.path.stem:
            data = load_job.example(sample.key)
            return data if data.table and is_its_data(saved, data.table) else None
    return None


def ask_for_data(tab: Tab, saved: AnySaved) -> None:
    with st.container(key="cl-card-saved"):
        text.html(
            '<h2 class="cl-ask" data-testid="question">This saved analysis holds no rows. Drop its '
            "data, {}, or new predictions to check against it.</h2>",
            named(saved.data_name),
        )
        with st.container(horizontal=True):
            if (example := _example_of(saved)) and st.button("Use its example", type="primary"):
                tab.restore(saved, example)
                st.rerun()
            if tab.data and tab.data.table and st.button("Use the open file"):
                tab.restore(saved, tab.data)
                st.rerun()
            if st.button("Cancel", key="cancel-saved"):
                tab.saved = None
                tab.begin(None)
                st.rerun()
