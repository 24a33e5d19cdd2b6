"""The model in plain words, for people who have never heard of recall."""

import streamlit as st

from metrics.analysis.multilabel import MultilabelAnalysis
from metrics.views import check, explain
from metrics.views.findings import verdicts
from pages.widgets import all_labels, component, header, presenter, saving

SLOW_ROWS = 200_000


def page() -> None:
    tab, analysis = header.require_data("have it explained in plain words")
    with header.bar(tab, analysis, is_brief=True):
        presenter.wording(tab, analysis)
        saving.button(tab, analysis)
        presenter.report_tools(tab, analysis)
    presenter.privacy_line(analysis)
    if isinstance(analysis, MultilabelAnalysis):
        all_labels.explain(analysis)
        return

    scope = analysis.scope

    def pin(threshold: float | None) -> None:
        pins = tab.request.pin
        tab.edit(pin=pins.unset(scope) if threshold is None else pins.set(scope, threshold))

    # On a large file the verdicts take a while the first time, so the story does not wait for them.
    shown = scope, tab.request.reading, tab.request.goal, tab.request.by
    is_early = len(analysis.predictions.truth) > SLOW_ROWS and tab.asked.get("judged") != shown
    blocks = [*check.on_other_data(analysis), *explain.summary(analysis, with_tour=True)]
    blocks += [] if is_early else verdicts(analysis)
    if analysis.predictions.is_binary:
        component.show_live("explain", blocks, analysis, {"pin": pin})
    else:
        component.show(f"explain-{analysis.model_index}", blocks)
    if is_early:
        verdicts(analysis)
        tab.asked["judged"] = shown
        st.rerun()


page()
