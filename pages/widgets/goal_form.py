"""The Decide page's question: the goal, and on demand its costs and limits."""

from dataclasses import replace
from functools import partial

import streamlit as st

from metrics.analysis import AnyAnalysis
from metrics.analysis.options import OPTIONS
from metrics.analysis.request import GoalOptions
from metrics.core.objective import Goal
from metrics.reading.dataset import AnyDataset

from ..server import url_state
from ..server.tab import Tab
from . import fields, text

USUAL = GoalOptions("f1")


def _options(tab: Tab) -> GoalOptions:
    return tab.request.goal or USUAL


def ask(tab: Tab, analysis: AnyAnalysis) -> None:
    options, data_key = _options(tab), tab.data.key if tab.data else ""

    def set_goal(goal: Goal) -> None:
        costs = _options(tab).costs or tab.state.spare_costs
        tab.edit(goal=url_state.with_goal(_options(tab), goal, costs, data_key))
        tab.edit_state(spare_costs=costs)

    question = "What should the threshold achieve?"
    fields.segments("goal", question, url_state.GOALS, options.name, set_goal, wrap=True)
    if options.name == "cost":
        _costs(tab, analysis.dataset)
    # Recall and precision are best at the extremes, so they make sense only with a limit.
    has_limits = bool(options.limits.given()) or options.max_share is not None or options.beta != 1
    with st.expander(
        "Limits", has_limits or options.name in ("recall", "precision", "triage"), type="compact"
    ):
        if options.name == "triage":
            text.html(
                "<small>Low scores are cleared as far as the recall floor allows, high ones are "
                "flagged as far as the other limits allow, and a person reviews the rest.</small>"
            )
        _limits(tab)
        if options.name == "f1":
            _beta(tab)


def _costs(tab: Tab, dataset: AnyDataset) -> None:
    def edit(name: str, typed: str | None) -> None:
        options, cost = _options(tab), (typed or "").strip() or "0"
        tab.edit(goal=replace(options, costs=tuple((dict(options.costs) | {name: cost}).items())))

    sampled = (dataset.sampled(name, "cost_fn") for name in dataset.other_columns)
    columns = [each.name for each in sampled if each.is_numeric and not each.title.says_id]
    labels = {name: OPTIONS[f"cost_{name}"].label for name in url_state.COSTS}
    now = dict(_options(tab).costs)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        for name, label in labels.items():
            style = {"autocomplete": "off", "placeholder": "0; a gain is negative"}
            fields.line(name, label, now.get(name, "0"), partial(edit, name), **style)
        if columns:
            with st.popover("From a column"):
                for name, label in labels.items():
                    question, pick = f"{label} its value in", partial(edit, name)
                    fields.select(f"{name}-column", question, columns, now.get(name), pick)


def _limits(tab: Tab) -> None:
    def limit(name: str, value: float | None) -> None:
        options = _options(tab)
        tab.edit(goal=replace(options, limits=replace(options.limits, **{name: value})))

    def limit_share(name: str, percent: float | None) -> None:
        limit(name, url_state.as_share(percent))

    def limit_flagged(percent: float | None) -> None:
        tab.edit(goal=replace(_options(tab), max_share=url_state.as_share(percent)))

    options, ask = _options(tab), partial(fields.optional_number, placeholder="No limit")
    *for_shares, for_number, for_share = st.columns(len(url_state.SHARES) + 2)
    for name, place in zip(url_state.SHARES, for_shares, strict=True):
        with place:
            percent = url_state.as_percent(getattr(options.limits, name))
            ask(name, OPTIONS[name].label, percent, partial(limit_share, name), fields.PERCENT)
    with for_number:
        most, edit = options.limits.max_flagged, partial(limit, "max_flagged")
        ask("most", OPTIONS["max_flagged"].label, most, edit, fields.WHOLE)
    with for_share:
        percent = url_state.as_percent(options.max_share)
        ask("share", "Share flagged at most (%)", percent, limit_flagged, fields.PERCENT)


def _beta(tab: Tab) -> None:
    def edit(typed: float | None) -> None:
        least, most = url_state.BETAS
        tab.edit(
            goal=replace(_options(tab), beta=1.0 if typed is None else min(max(typed, least), most))
        )

    beta = _options(tab).beta
    fields.optional_number(
        "beta",
        OPTIONS["beta"].label,
        None if beta == 1 else beta,
        edit,
        fields.SMALL,
        placeholder="1",
        width=460,
    )
