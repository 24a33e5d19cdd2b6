"""Choose the threshold: one question, one answer, and the rest on demand."""

from dataclasses import replace

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.analysis.multilabel import MultilabelAnalysis
from metrics.analysis.options import OPTIONS
from metrics.analysis.request import Overridable
from metrics.core.messages import InputError
from metrics.views import calibration, decision, decision_support, notes
from metrics.views.cases import safe_csv
from metrics.views.decision_support import support
from metrics.views.numbers import threshold_text
from metrics.views.words import Wording
from pages.server import url_state
from pages.server.tab import Tab
from pages.widgets import all_labels, component, fields, goal_form, header, text

NO_SCORES = (
    "There is no threshold to choose",
    "The file has predicted labels but no score for this class. Add a column with the model's "
    "score, and open it again.",
)


def act(tab: Tab, analysis: Analysis) -> None:
    """The buttons that put the advice in force, and download the decisions."""
    choice = analysis.choice
    offered = dict.fromkeys(
        _distinct(*each) for each in (choice.thresholds, choice.safe_thresholds)
    )
    in_force = _distinct(analysis.clear_below, analysis.threshold or 0.0)
    with st.container(horizontal=True, vertical_alignment="center"):
        for place, thresholds in enumerate(offered):
            numbers, is_in_force = _written(thresholds), thresholds == in_force
            are = "are" if len(thresholds) > 1 else "is"
            if st.button(
                f"{numbers} {are} in use on every page"
                if is_in_force
                else f"Use {numbers} on every page",
                type="primary" if place == 0 and in_force not in offered else "secondary",
                icon=":material/check:" if is_in_force else None,
                disabled=is_in_force,
            ):
                request = replace(tab.request, goal=tab.request.goal or goal_form.USUAL)
                if len(thresholds) > 1 or analysis.clear_below is not None:
                    request = request.with_band(
                        analysis.scope, thresholds[0] if len(thresholds) > 1 else None
                    )
                tab.set(request.at_threshold(analysis.scope, thresholds[-1]))
                st.rerun()
        component.button(
            "decisions",
            f"Download the file with decisions at {_written(in_force)}",
            f"decisions-at-{_written(in_force).replace(' ', '-')}.csv",
            lambda: safe_csv(analysis.decisions()),
        )


def _distinct(low: float | None, high: float) -> tuple[float, ...]:
    return (high,) if low is None or low == high else (low, high)


def _written(thresholds: tuple[float, ...]) -> str:
    return " and ".join(map(threshold_text, thresholds))


def real_rate(tab: Tab, analysis: Analysis, *, has_answer: bool) -> None:
    tested, caught, rate = analysis.as_tested, analysis.caught, analysis.design.real_rate

    def edit(percent: float | None) -> None:
        share = url_state.as_share(percent) or None
        own = Overridable(None, tab.request.real_rate.overrides)  # this one replaces a default
        tab.edit(real_rate=own.set(caught, share) if share else own.unset(caught))

    title = "What if positives are rarer or commoner in real use?"
    with st.expander(title, rate is not None):
        fields.optional_number(
            "rate",
            OPTIONS["real_rate"].label,
            url_state.as_percent(rate),
            edit,
            fields.INNER_PERCENT,
            placeholder=f"{100 * tested.class_sizes[1] / tested.total:.3g}, as in this file",
            width=220,
        )
        if has_answer:
            component.show("rate", decision_support.real_rate(analysis))


def top_of_the_list(tab: Tab, analysis: Analysis) -> None:
    predictions, request = analysis.predictions, analysis.request
    if (fold := st.expander("What if we check only the top of the list?", on_change="rerun")).open:
        with fold:
            fields.number(
                "top",
                "Share checked (%)",
                url_state.as_percent(request.top_share) or 100.0,
                lambda typed: tab.edit(top_share=url_state.as_share(typed)),
                min_value=0.001,
                max_value=100.0,
                step=1.0,
                width=220,
            )
            sweep, positives = predictions.sweep(analysis.model), Wording.of(analysis).positives
            component.show(
                "top", decision_support.top_of_the_list(sweep, request.top_share, positives[1])
            )


def decide(tab: Tab, analysis: Analysis) -> None:
    component.show("notes", [notes.beside(analysis)])
    with st.container(key="cl-card-aim"):
        goal_form.ask(tab, analysis)
    try:
        with st.spinner("Searching every threshold…"):
            answer = decision.answer(analysis)
    except InputError as error:
        text.problem(error)
        if analysis.design.real_rate:  # it may be what puts a limit out of reach
            real_rate(tab, analysis, has_answer=False)
        return
    with st.container(key="cl-card-answer"):
        component.show("choice", [answer])
        act(tab, analysis)
    component.show("support", support(analysis))
    real_rate(tab, analysis, has_answer=True)
    top_of_the_list(tab, analysis)


def page() -> None:
    tab, analysis = header.require_data("choose a threshold")
    header.bar(tab, analysis)
    if isinstance(analysis, MultilabelAnalysis):
        if analysis.has_thresholds:
            all_labels.decide(tab, analysis)
        else:
            header.advise(*NO_SCORES)
        return
    is_binary, has_scores = analysis.predictions.is_binary, analysis.model.scores is not None
    if not is_binary:
        header.advise(
            "Pick a class",
            "A threshold separates one class from the rest. Choose one in the box above that "
            "says “All classes”.",
        )
    elif not has_scores:
        header.advise(*NO_SCORES)
    else:
        decide(tab, analysis)
    if (
        has_scores
        and (fold := st.expander(calibration.QUESTION, not is_binary, on_change="rerun")).open
    ):
        with fold:
            component.show("calibration", [calibration.details(analysis, "")])


page()
