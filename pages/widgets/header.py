"""The line at the top of every page: how the file was read, and which model and class are shown."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, NoReturn

import streamlit as st
from markupsafe import Markup
from streamlit.delta_generator import DeltaGenerator

from metrics.analysis import AnyAnalysis
from metrics.analysis.analysis import Analysis
from metrics.reading.dataset import MultilabelDataset
from metrics.views import check, study_design
from metrics.views.words import named, told_apart

from ..server import session
from ..server.tab import Tab
from ..server.upload_store import Upload
from . import component, fields, reading_form, saving, text
from .reading_form import in_words


class NothingToShowError(Exception):
    """Ends a page after its empty state. Unlike `st.stop`, it lets the frame finish."""


def go(page: str) -> NoReturn:
    """Switch to a page. The address is kept, or Streamlit would add an entry to the history."""
    tab = session.current()
    tab.destination = page
    query = st.query_params.to_dict() if tab.query is None else tab.query
    st.switch_page(f"pages/{page}.py", query_params=query)


def require_data(purpose: str) -> tuple[Tab, AnyAnalysis]:
    """Without open data, say why and what to do, and end the page."""
    tab = session.current()
    if analysis := tab.analysis():
        return tab, analysis
    advice = why_gone(tab) or f"Open a file or an example to {purpose}."
    if advise("No predictions are open", advice).button(
        "Open a file or an example", type="primary"
    ):
        go("start")
    raise NothingToShowError


def why_gone(tab: Tab) -> str:
    data = tab.data
    if not isinstance(data, Upload) or data.table:
        return ""
    if not data.title:
        return f"{data.why_gone}. Drop the file again to open it."
    return (
        f"{named(data.title)} is no longer in memory: {data.why_gone}. Drop the same file again, "
        "and your thresholds, goal and words come back with it."
    )


def advise(title: str, advice: str) -> DeltaGenerator:
    """An empty state that says what to do next."""
    with (card := st.container(key="cl-card-empty", horizontal_alignment="center")):
        text.html('<h2 class="cl-headline">{}</h2><p class="cl-detail">{}</p>', title, advice)
    return card


def bar(tab: Tab, analysis: AnyAnalysis, *, is_brief: bool = False) -> DeltaGenerator:
    """Draw the line, and return it for a page's own tools. If brief, it names no columns."""
    dataset = analysis.dataset
    with (row := st.container(horizontal=True, vertical_alignment="center", key="cl-header")):
        text.html(
            '<h1 class="cl-reading-line" data-testid="reading">{}</h1>',
            _reading(tab, analysis, is_brief),
        )
        for option, answers in dataset.alternatives.items():
            if option == "label":
                _label(tab, analysis, answers)
            else:
                _alternative(tab, option, answers, getattr(dataset.roles, option))
        if len(names := dataset.model_names) > 1:
            models = {n: f"Model: {s}" for n, s in zip(names, told_apart(names), strict=True)}
            _picker("Model", models, names[analysis.model_index], lambda name: tab.edit(model=name))
        if isinstance(analysis, Analysis) and not (whole := analysis.dataset.predictions).is_binary:
            classes: dict[str | None, str] = {None: "All classes"}
            classes |= {name: f"{name} against the rest" for name in whole.classes}
            shown = analysis.scope.shown_class
            _picker("Class", classes, shown, tab.show_class)
        if not is_brief:
            _tools(tab, analysis)
    # The brief page leads with it itself, so that it is also there while presenting.
    if not is_brief and (verdict := check.on_other_data(analysis)):
        component.show("check", verdict)
    return row


def _tools(tab: Tab, analysis: AnyAnalysis) -> None:
    reading_form.button(tab)
    saving.button(tab, analysis)
    if isinstance(tab.data, Upload) and st.button(
        "Close", icon=":material/close:", type="tertiary"
    ):
        tab.close(tab.data)
        go("start")


def _reading(tab: Tab, analysis: AnyAnalysis, is_brief: bool) -> Markup:
    summary = list(analysis.dataset.summary)
    if (positive := analysis.dataset.positive) is not None:
        summary.append(("Positive class", positive))
    parts = [
        Markup("<b>{}</b>").format(tab.data.title if tab.data else ""),
        *map(Markup("<span>{}</span>").format, study_design.phrases(analysis)),
    ]
    parts += [
        Markup("<span>{} <b>{}</b></span>").format(role.lower(), name)
        for role, name in summary
        if not is_brief
    ]
    return Markup(" · ").join(parts)


def _alternative(tab: Tab, option: str, answers: Sequence[str], now: str | None) -> None:
    """The picker of another sheet, part of a split, or stacked model."""
    label = option.replace("_", " ").capitalize()

    def switch(answer: str) -> None:
        if tab.data:
            tab.read_as(tab.data, tab.request, tab.request.reading.answered(option, answer))

    _picker(label, {answer: f"{label}: {answer}" for answer in answers}, now, switch, "other-")


def _label(tab: Tab, analysis: AnyAnalysis, labels: Sequence[str]) -> None:
    dataset, index = analysis.dataset, analysis.model_index
    names: dict[str | None, str] = {None: "All labels"}
    names |= {label: f"Label: {in_words('label')(label)}" for label in labels}
    readings = {label: dataset.reading_of(label, tab.request.reading) for label in names}
    now: str | None = dataset.roles.label or ""
    models: dict[str | None, str] = {}  # each label has its own name for the selected model
    if isinstance(dataset, MultilabelDataset):
        now, models = None, {name: x.model_names[index] for name, x in dataset.labels.items()}

    def switch(label: str | None) -> None:
        if tab.data:
            request = replace(tab.request, model=models.get(label, tab.request.model))
            tab.read_as(tab.data, request, readings[label])

    _picker("Label", names, now, switch, "other-")


def _picker(
    label: str, names: Mapping[Any, str], now: Any, pick: Callable[[Any], None], prefix: str = ""
) -> None:
    options = list(names)
    at = options.index(now) if now in options else None
    fields.select(
        # Streamlit keeps a choice as its text, so other texts need another widget.
        f"{prefix}{label.lower()}{hash((*names.values(),)):x}",
        label,
        range(len(options)),
        at,
        lambda index: pick(options[index]),
        format_func=list(names.values()).__getitem__,
        label_visibility="collapsed",
        width=220,
    )
