"""The explorer: drag the threshold and watch everything move."""

from dataclasses import replace

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.analysis.multilabel import MultilabelAnalysis
from metrics.core.messages import counted
from metrics.views import multiclass
from metrics.views.cases import safe_csv
from metrics.views.explorer import explorer, explorer_detail
from metrics.views.notes import every_note
from metrics.views.numbers import threshold_text
from metrics.views.words import named
from pages.server.tab import Tab
from pages.widgets import all_labels, cases, component, header, text


def two_classes(tab: Tab, analysis: Analysis) -> None:
    roles = analysis.dataset.roles

    def reverse(_: object) -> None:
        if tab.data:
            tab.read_as(tab.data, tab.request, replace(roles, reverse=not roles.reverse))

    blocks = every_note(analysis), explorer(analysis), explorer_detail(analysis)
    handlers = {name: tab.asker(name) for name in ("cell", "unused")}
    component.show_live("explorer", blocks, analysis, handlers | {"reverse": reverse})


def many_classes(tab: Tab, analysis: Analysis) -> None:
    classes, search = analysis.predictions.classes, tab.asked.get("search", "")
    blocks = analysis.remember(
        "overview", (search, tab.request.words.case), lambda: multiclass.overview(analysis, search)
    )
    handlers = {name: tab.asker(name) for name in ("cell", "search", "unused", "matrix")}
    handlers["class"] = lambda index: tab.show_class(classes[index])
    component.show_live("overview", [every_note(analysis), *blocks], analysis, handlers)
    component.send_if_asked(
        "matrix",
        "confusion-matrix.csv",
        lambda: safe_csv(multiclass.whole_matrix(analysis.predictions, analysis.result)),
    )


def name_the_group(tab: Tab, whole: Analysis) -> None:
    """Say which group is open, and offer to leave it."""
    part = whole.in_group
    if part.group is None:
        return
    only = f"Only {counted(part.predictions.cases, 'case')}: those where {part.group.column} is "
    only += f"{named(part.group.value)}."
    if whole.threshold is not None:
        kept = threshold_text(whole.threshold)
        only += f" A move here is for this group alone; all rows stay at {kept}."
    with st.container(horizontal=True, vertical_alignment="center"):
        text.html('<p class="cl-note cl-only" data-testid="group">{}</p>', only)
        if st.button("Show all rows"):
            tab.set(tab.request.in_group(None))
            st.rerun()


def page() -> None:
    tab, whole = header.require_data("explore its thresholds")
    header.bar(tab, whole)
    if isinstance(whole, MultilabelAnalysis):
        all_labels.explore(tab, whole)
        return
    name_the_group(tab, whole)
    (two_classes if whole.predictions.is_binary else many_classes)(tab, whole.in_group)
    if cell := tab.asked.get("cell"):
        cases.in_cell(cell)
    elif tab.asked.get("unused"):
        cases.left_out()


page()
