"""The presenter's tools on the Explain page: the words to use, and the report to keep."""

from functools import partial

import streamlit as st

from metrics.analysis import AnyAnalysis
from metrics.analysis.analysis import Analysis
from metrics.analysis.options import OPTIONS
from metrics.views import findings
from metrics.views.report import DEFAULT_TITLE, html_report, what_it_reveals
from metrics.views.words import Wording

from ..server import session
from ..server.tab import Tab
from . import component, fields, text

INCLUDES = {
    "choice": "the choice of threshold, with its goal and costs",
    "calibration": "whether the scores can be read as chances",
    "comparison": "the comparison of models",
    "groups": "the groups (their names are the file's data)",
}


def _word(tab: Tab, name: str, option: str, placeholder: str) -> None:
    def edit(typed: str) -> None:
        tab.edit("words", **{name: typed})

    now, label = getattr(tab.request.words, name), OPTIONS[option].label
    fields.line(name, label, now, edit, max_chars=80, placeholder=placeholder, live=name != "title")


def _positive_word(tab: Tab, analysis: Analysis) -> None:
    caught = analysis.caught

    def edit(typed: str) -> None:
        tab.edit("words", positive=tab.request.words.positive.set(caught, typed))

    now, label = tab.request.words.positive.get(caught) or "", OPTIONS["positive_name"].label
    usual = Wording.of(analysis).positive
    fields.line("positive", label, now, edit, max_chars=80, placeholder=usual, live=True)


def wording(tab: Tab, analysis: AnyAnalysis) -> None:
    with st.popover("Wording", icon=":material/edit:"):
        _word(tab, "case", "case_name", "case; or with its plural: mouse, mice")
        if isinstance(analysis, Analysis) and analysis.predictions.is_binary:
            _positive_word(tab, analysis)
        if not isinstance(analysis, Analysis) or analysis.predictions.is_binary:
            _word(tab, "action", "action", "send for review")
        text.html(
            '<p class="cl-note" data-testid="preview">For example: {}</p>', _preview(analysis)
        )
        fields.optional_number(
            "scale",
            OPTIONS["per"].label,
            tab.request.words.scale,
            lambda typed: tab.edit("words", scale=typed or None),
            fields.WHOLE,
            placeholder="1,000, or your real volume",
        )


def _preview(analysis: AnyAnalysis) -> str:
    words = Wording.of(analysis)
    flags = f"The model flags 47{f' to {words.action}' * bool(words.action)}."
    if not isinstance(analysis, Analysis):
        return f"Of 1,000 {words.case[1]}, 52 should get a label. {flags}"
    if not analysis.predictions.is_binary:
        return f"Of 1,000 {words.case[1]}, the model gets 1 {words.case[0]} wrong."
    return (
        f"Of 1,000 {words.case[1]}, 18 are {words.positive}. {flags} "
        f"It misses 9 {words.positives[1]}."
    )


def report_tools(tab: Tab, analysis: AnyAnalysis) -> None:
    def include(name: str, is_in: bool) -> None:
        tab.edit("includes", **{name: is_in})

    with st.popover("Report options"):
        _word(tab, "title", "title", DEFAULT_TITLE)
        remarks = tab.request.words.remarks
        key = session.bound("remarks", remarks, lambda typed: tab.edit("words", remarks=typed))
        st.text_area(OPTIONS["remarks"].label, remarks, max_chars=5_000, width=420, key=key)
        for name, is_in in findings.applicable(analysis).items():
            key = session.bound(f"include-{name}", is_in, partial(include, name))
            st.checkbox(f"Include {INCLUDES[name]}", is_in, key=key)
    component.button(
        "report",
        "Download report",
        "cutline-report.html",
        lambda: html_report(analysis).encode(),
        type="primary",
    )


def privacy_line(analysis: AnyAnalysis) -> None:
    text.html('<small class="cl-aside" data-testid="reveals">{}</small>', what_it_reveals(analysis))
