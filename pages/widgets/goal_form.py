"""The Decide page's question: the goal, and on demand its costs and limits."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.analysis.request import GoalOptions
from metrics.core.objective import Goal
from metrics.reading.dataset import Dataset

from ..server import url_state
from ..server.tab import Tab
from . import fields, text

USUAL = GoalOptions("f1")


def _aim(tab: Tab) -> GoalOptions:
    return tab.request.aim or USUAL


def ask(tab: Tab, analysis: Analysis) -> None:
    aim, data_key = _aim(tab), tab.data.key if tab.data else ""

    def set_goal(goal: Goal) -> None:
        tab.edit(aim=url_state.with_goal(_aim(tab), goal, data_key))

    question = "What should the threshold achieve?"
    fields.segments("goal", question, url_state.GOALS, aim.goal, set_goal, wrap=True)
    if aim.goal == "cost":
        _costs(tab, analysis.dataset)
    # Recall and precision are best at the extremes, so they make sense only with a limit.
    has_limits = bool(aim.limits.given()) or aim.max_share is not None or aim.beta != 1
    with st.expander(
        "Limits", has_limits or aim.goal in ("recall", "precision", "triage"), type="compact"
    ):
        if aim.goal == "triage":
            text.html(
                "<small>Low scores are cleared as far as the recall floor allows, high ones are "
                "flagged as far as the other limits allow, and a person reviews the rest.</small>"
            )
        _limits(tab)
        if aim.goal == "f1":
            _beta(tab)


def _costs(tab: Tab, dataset: Dataset) -> None:
    def edit(name: str, typed: str | None) -> None:
        aim, cost = _aim(tab), (typed or "").strip() or "0"
        tab.edit(aim=replace(aim, costs=tuple((dict(aim.costs) | {name: cost}).items())))

    sampled = (dataset.sampled(name, "cost_fn") for name in dataset.other_columns)
    columns = [each.name for each in sampled if each.is_numeric and not each.title.says_id]
    now = dict(_aim(tab).costs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, label in url_state.OUTCOMES.items():
            style = {"autocomplete": "off", "placeholder": "0; a gain is negative"}
            fields.line(name, label, now.get(name, "0"), partial(edit, name), **style)
        if columns:
            with st.popover("From a column"):
                for name, label in url_state.OUTCOMES.items():
                    question, pick = f"{label} its value in", partial(edit, name)
                    fields.select(f"{name}-column", question, columns, now.get(name), pick)


def _limits(tab: Tab) -> None:
    def limit(name: str, value: float | None) -> None:
        aim = _aim(tab)
        tab.edit(aim=replace(aim, limits=replace(aim.limits, **{name: value})))

    def limit_share(name: str, percent: float | None) -> None:
        limit(name, url_state.as_share(percent))

    def limit_flagged(percent: float | None) -> None:
        tab.edit(aim=replace(_aim(tab), max_share=url_state.as_share(percent)))

    aim, ask = _aim(tab), partial(fields.optional_number, placeholder="No limit")
    *for_shares, for_number, for_share = st.columns(len(url_state.SHARES) + 2)
    for (name, label), place in zip(url_state.SHARES.items(), for_shares, strict=True):
        with place:
            percent = url_state.as_percent(getattr(aim.limits, name))
            ask(name, label, percent, partial(limit_share, name), fields.PERCENT)
    with for_number:
        most, edit = aim.limits.max_flagged, partial(limit, "max_flagged")
        ask("most", "Cases flagged at most", most, edit, fields.WHOLE)
    with for_share:
        percent = url_state.as_percent(aim.max_share)
        ask("share", "Share flagged at most (%)", percent, limit_flagged, fields.PERCENT)


def _beta(tab: Tab) -> None:
    def edit(typed: float | None) -> None:
        least, most = url_state.BETAS
        tab.edit(
            aim=replace(_aim(tab), beta=1.0 if typed is None else min(max(typed, least), most))
        )

    beta = _aim(tab).beta
    fields.optional_number(
        "beta",
        "How many times as much does recall matter as precision? (F-beta)",
        None if beta == 1 else beta,
        edit,
        fields.SMALL,
        placeholder="1",
        width=460,
    )
