"""The controls for each reading option: in the Change dialog, and under a question."""

import secrets
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import streamlit as st

from metrics.analysis.options import OPTIONS
from metrics.core.messages import InputError, Question
from metrics.reading.dataset import (
    Dataset,
    MultilabelDataset,
    ParsedFiles,
    Reason,
    columns,
    guess_roles,
    preview,
)
from metrics.reading.options import NONE, REPEATABLE, ReadOptions
from metrics.views import study_design as reasons_view
from metrics.views.cases import rows_table

from ..server import session
from ..server.load_job import LoadJob
from ..server.tab import Tab
from . import component, text

# The options that have a control, in the order shown. Their labels are in the table of options.
ROLES = ("truth", "score", "predicted", "count")
DESIGN = ("split", "weight", "subject")
SETTINGS = (
    *("tune_on", "per_subject", "score_kind", "decimal", "spelling", "coding", "model_column"),
    *("id", "combine", "classes", "ignore_label", "encoding"),
)

_DEPENDING = {"split": ("report_on", "tune_on"), "subject": ("per_subject",)}

_OF_COLUMNS = ("truth", "score", "predicted")


def in_words(option: str) -> Callable[[str], str]:
    return lambda answer: OPTIONS[option].answers.get(answer, answer)


@dataclass
class Form:
    """The controls for one table. `changes` gathers what the visitor has made of `roles`."""

    key: str
    table: ParsedFiles
    roles: ReadOptions
    reasons: Sequence[Reason]
    parts: Sequence[str] = ()  # of the split
    changes: dict[str, Any] = field(default_factory=dict)

    @property
    def is_one_label(self) -> bool:
        return self.roles.label not in (None, NONE)

    @property
    def changed(self) -> ReadOptions:
        if "encoding" in self.changes:  # the columns and classes may then have other names
            return ReadOptions(encoding=self.changes["encoding"])
        void: dict[str, Any] = {
            option: None for column in self.changes for option in _DEPENDING.get(column, ())
        }
        if "truth" in self.changes and self.is_one_label:  # its outputs go with the old truth
            void |= dict.fromkeys({"label", "score", "predicted"} - {*self.changes})
        return replace(self.roles, **self.changes | void)

    def preview(self) -> None:
        component.show(
            f"preview-{self.key}", [rows_table("First rows", preview(self.table, self.roles))]
        )

    def role(self, option: str, first: Sequence[str] = (), *, is_asked: bool = False) -> None:
        """The picker of one role's columns. Those in `first` are offered before the others."""
        now = None if is_asked else getattr(self.roles, option)
        names, key = [*first, *columns(self.table, self.roles)], f"{self.key}-{option}"
        row = OPTIONS[option]
        chosen: Any
        if option in REPEATABLE:
            offered = list(dict.fromkeys([*names, *(now or ())]))
            chosen = tuple(st.multiselect(row.label, offered, now, key=key, placeholder="None"))
        else:
            now = now or (NONE if option != "truth" else None)
            offered = list(dict.fromkeys([*names, *row.answers, *filter(None, [now])]))
            chosen = st.selectbox(
                row.label,
                offered,
                offered.index(now) if now else None,
                in_words(option),
                key,
                placeholder="Choose a column",
            )
        if (chosen or None) != (now or None):
            self.changes[option] = chosen
        elif why := next((each.why for each in self.reasons if each.role == option), None):
            text.html('<small class="cl-reason">{}</small>', "" if is_asked else why)

    @property
    def has_design(self) -> bool:
        return any(getattr(self.roles, option) for option in DESIGN)

    def all_roles(self, roles: Iterable[str] = ROLES, but: Collection[str] = ()) -> None:
        options = [option for option in roles if option not in but]
        widths = [3 if option in REPEATABLE else 2 for option in options]
        for option, place in zip(options, st.columns(widths), strict=True):
            with place:
                self.role(option)

    def settings(self, but: Collection[str] = ()) -> None:
        """The controls of the other options that mean something for these files."""
        names, unneeded = columns(self.table, self.roles), {*but}
        if len(self.table.files) == 1 and not self.table.sheets:
            unneeded.add("combine")
        if not (self.roles.encoding or self.table.encoding(self.roles)):
            unneeded.add("encoding")
        if not self.parts:
            unneeded.add("tune_on")
        if self.roles.subject in (None, NONE):
            unneeded.add("per_subject")
        answers = {
            "model_column": [NONE, *names],
            "id": names,
            "tune_on": [*self.parts, NONE],
        }
        with st.container(horizontal=True):
            for option in (each for each in SETTINGS if each not in unneeded):
                now, key, words = (
                    getattr(self.roles, option),
                    f"{self.key}-{option}",
                    in_words(option),
                )
                hint = ", ".join(now) if isinstance(now, tuple) else now and words(now)
                answer: str | None
                if (row := OPTIONS[option]).example:
                    placeholder = hint or row.example
                    answer = st.text_input(row.label, key=key, placeholder=placeholder, width=260)
                else:
                    answer = st.selectbox(
                        row.label,
                        answers.get(option, [*row.answers]),
                        None,
                        words,
                        key,
                        placeholder=hint or "Automatic",
                        width=260,
                    )
                if answer:
                    self.changes[option] = getattr(self.roles.answered(option, answer), option)

    def why(self) -> None:
        component.show(f"why-{self.key}", [reasons_view.as_table(self.reasons)])


def button(tab: Tab) -> None:
    """The Change button. Each opening has new widgets, so that abandoned edits are gone."""
    if st.button("Change", icon=":material/tune:"):
        tab.close_dialog()
        tab.asked["change"] = f"roles-{secrets.token_hex(4)}"
    if key := tab.asked.get("change"):
        _dialog(key)


@st.dialog("How the file is read", width="large", on_dismiss=session.close_dialog)
def _dialog(key: str) -> None:
    tab = session.current()
    dataset = (tab.analysis() or st.rerun()).dataset
    parts = dataset.alternatives.get("report_on", ())[:-1]
    form = Form(key, dataset.table, dataset.roles, dataset.reasons, parts)
    form.preview()
    if is_multilabel := isinstance(dataset, MultilabelDataset):
        st.caption("To change the columns of one label, pick that label first.")
    own = ("score",) if dataset.lists_labels else ("truth", "score", "predicted")
    form.all_roles(but=own if is_multilabel else ())
    if form.has_design:
        form.all_roles(DESIGN)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        if "truth" in form.changes:
            form.changes["positive"] = None
        elif isinstance(dataset, Dataset) and dataset.positive is not None:
            form.changes["positive"] = st.selectbox(
                OPTIONS["positive"].label,
                dataset.predictions.classes,
                1,
                width=240,
                key=f"{key}-positive",
            )
        if is_multilabel or dataset.positive is not None:
            form.changes["reverse"] = st.toggle(
                OPTIONS["reverse"].label, form.roles.reverse, key=f"{key}-reverse"
            )
    with st.expander("More settings", type="compact"):
        if not form.has_design:
            form.all_roles(DESIGN)
        form.settings()
    with st.expander("Why each column was read so", type="compact"):
        form.why()
    with st.container(horizontal=True):
        is_applied, is_cancelled = st.button("Apply", type="primary"), st.button("Cancel")
    if is_applied and tab.data and form.changed != form.roles:
        tab.read_as(tab.data, tab.request, form.changed)
    if is_applied or is_cancelled:
        tab.close_dialog()
        st.rerun()


def settle(tab: Tab, problem: LoadJob) -> None:
    """Show why files did not open, with the controls that may settle it."""
    error, data, read_options = problem.error, problem.data, problem.request.reading
    if isinstance(error, InputError) and not isinstance(error, Question):
        text.problem(error)
    if data is None or data.table is None:
        return
    form = Form(f"settle-{hash(problem.id):x}", data.table, *guess_roles(data.table, read_options))
    with st.container(key="cl-card-question"):
        asked = error.option if isinstance(error, Question) else None
        if isinstance(error, Question):
            text.question(error)
        form.preview()
        answered = _ask(form, error, read_options) if isinstance(error, Question) else read_options
        if asked is None:
            form.all_roles()
        with st.expander("More settings", type="compact"):
            if asked is not None:
                form.all_roles(but=[asked])
            form.all_roles(DESIGN, but=[asked or ""])
            form.settings(but=[asked or ""])
        if any(option in form.changes for option in ROLES if option != asked):
            # What is on show must hold: changing one role would otherwise guess the rest afresh.
            shown = {option: getattr(form.roles, option) for option in ROLES if option != asked}
            answered = replace(answered, **shown)
        answered = replace(answered, **form.changes)
        with st.container(horizontal=True):
            if st.button("Continue", type="primary", disabled=answered == read_options):
                tab.read_as(data, problem.request, answered)
                st.rerun()
            if st.button("Cancel"):
                tab.begin(None)
                st.rerun()


def _ask(form: Form, question: Question, read_options: ReadOptions) -> ReadOptions:
    """Show the one control that answers a question, and return the options with its answer."""
    option = question.option
    with st.container(width=520):
        if option in _OF_COLUMNS:
            form.role(option, question.answers, is_asked=True)
            return read_options
        answer = st.selectbox(
            "Your answer",
            question.answers,
            None,
            in_words(option),
            f"{form.key}-answer",
            accept_new_options=option == "classes" or not question.answers,
        )
    return read_options if answer is None else read_options.answered(option, answer)
