"""The pages of a multilabel file while no label is chosen."""

from dataclasses import replace

import streamlit as st

from metrics.analysis.multilabel import MultilabelAnalysis
from metrics.core.messages import InputError
from metrics.views import check, multilabel, notes
from metrics.views.cases import safe_csv
from metrics.views.explain import story

from ..server.tab import Handlers, Tab
from . import component, goal_form, header, text


def _opener(tab: Tab, analysis: MultilabelAnalysis) -> Handlers:
    """The handler of a click on a label. It holds no data, since the tab keeps it."""
    request, dataset = tab.request, analysis.dataset
    places = [
        (dataset.reading_of(label, request.reading), each.model.name)
        for label, each in analysis.labels.items()
    ]

    def open_label(index: int) -> None:
        reading, model = places[index]
        tab.set(replace(tab.request.in_group(None), reading=reading, model=model))
        tab.destination = "explore"

    return {"label": open_label}


def explore(tab: Tab, analysis: MultilabelAnalysis) -> None:
    with st.spinner("Evaluating every label…"):
        blocks = [notes.every_note(analysis), *multilabel.overview(analysis)]
    component.show("overview", blocks, _opener(tab, analysis))


def explain(analysis: MultilabelAnalysis) -> None:
    blocks = [*check.on_other_data(analysis), *story(analysis)]
    component.show(f"explain-{analysis.model_index}", blocks)


def decide(tab: Tab, analysis: MultilabelAnalysis) -> None:
    component.show("notes", [notes.beside(analysis)])
    with st.container(key="cl-card-aim"):
        goal_form.ask(tab, analysis)
    try:
        with st.spinner("Searching every label's thresholds…"):
            answer = multilabel.answer(analysis)
    except InputError as error:
        text.problem(error)
        return
    with st.container(key="cl-card-answer"):
        component.show("choice", [answer])
        _act(tab, analysis)
    component.show("labels", [multilabel.table(analysis)], _opener(tab, analysis))


def _act(tab: Tab, analysis: MultilabelAnalysis) -> None:
    is_in_force = analysis.advised.thresholds == analysis.thresholds
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button(
            "These thresholds are in use on every page" if is_in_force else "Apply to every label",
            type="secondary" if is_in_force else "primary",
            icon=":material/check:" if is_in_force else None,
            disabled=is_in_force,
        ):
            tab.set(replace(analysis.advised.request, goal=tab.request.goal or goal_form.USUAL))
            st.rerun()
        component.button(
            "decisions",
            "Download the file with decisions at the thresholds in use",
            "decisions.csv",
            lambda: safe_csv(analysis.decisions()),
        )


def compare(analysis: MultilabelAnalysis) -> None:
    component.show("leaders", [notes.beside(analysis, "counts"), multilabel.models_table(analysis)])


def ask_for_label() -> None:
    header.advise(
        "Pick a label",
        "Groups are compared for one label at a time. Choose one in the box above that says "
        "“All labels”.",
    )
