"""The pages of a multilabel file while no label is chosen."""

from dataclasses import replace

import streamlit as st

from metrics.core.errors import InputError
from metrics.multilabel import Multilabel
from metrics.views import gate, label_goals, label_story, multilabel, notes
from metrics.views.cases import safe_csv

from . import aim_form, download, header, stage, text
from .tab import Handlers, Tab


def _opener(tab: Tab, whole: Multilabel) -> Handlers:
    """It holds no data, since the tab keeps it."""
    request, dataset = tab.request, whole.analysis.dataset
    places = [
        (dataset.reading_of(label, request.reading), each.model.name)
        for label, each in whole.labels.items()
    ]

    def open_label(index: int) -> None:
        reading, model = places[index]
        tab.set(replace(tab.request.in_group(None), reading=reading, model=model))
        tab.destination = "explore"

    return {"label": open_label}


def explore(tab: Tab, whole: Multilabel) -> None:
    with st.spinner("Evaluating every label…"):
        blocks = [notes.every_note(whole.analysis), *multilabel.overview(whole)]
    stage.show("overview", blocks, _opener(tab, whole))


def explain(whole: Multilabel) -> None:
    blocks = [*gate.on_other_data(whole.analysis), *label_story.story(whole)]
    stage.show(f"explain-{whole.analysis.model_index}", blocks)


def decide(tab: Tab, whole: Multilabel) -> None:
    stage.show("notes", [notes.beside(whole.analysis)])
    with st.container(key="cl-card-aim"):
        aim_form.ask(tab, whole.analysis)
    try:
        with st.spinner("Searching every label's thresholds…"):
            answer = label_goals.answer(whole)
    except InputError as error:
        text.problem(error)
        return
    with st.container(key="cl-card-answer"):
        stage.show("choice", [answer])
        _act(tab, whole)
    stage.show("labels", [label_goals.table(whole)], _opener(tab, whole))


def _act(tab: Tab, whole: Multilabel) -> None:
    is_in_force = whole.advised.cuts == whole.cuts
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "These thresholds are in use on every page" if is_in_force else "Apply to every label",
            type="secondary" if is_in_force else "primary",
            icon=":material/check:" if is_in_force else None,
            disabled=is_in_force,
        ):
            tab.set(replace(whole.advised.request, aim=tab.request.aim or aim_form.USUAL))
            st.rerun()
        download.button(
            "decisions",
            "Download the file with decisions at the thresholds in use",
            "decisions.csv",
            lambda: safe_csv(whole.decisions()),
        )


def compare(whole: Multilabel) -> None:
    stage.show("leaders", [notes.beside(whole.analysis, "counts"), multilabel.models_table(whole)])


def ask_for_label() -> None:
    header.advise(
        "Pick a label",
        "Groups are compared for one label at a time. Choose one in the box above that says "
        "“All labels”.",
    )
