"""Does it work for everyone? Results for each group, and a scan for weak spots."""

from dataclasses import replace

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.analysis.multilabel import MultilabelAnalysis
from metrics.analysis.options import OPTIONS
from metrics.analysis.request import Group
from metrics.core.messages import InputError, Question
from metrics.reading.derived.periods import DateOrder
from metrics.views import groups, notes
from metrics.views.blocks import Text
from pages.server.tab import Tab
from pages.widgets import all_labels, component, fields, header, text

ADD_COLUMNS = (
    "Add columns that describe each case, such as a region, an age or a date, and open the file "
    "again. The card fraud example has some."
)


def ask_date_order(tab: Tab, column: str) -> None:
    def answer(order: DateOrder | None) -> None:
        request = tab.request
        if request.group and request.group.column == column:  # its period may be no more
            request = request.in_group(None)
        tab.set(replace(request, dates=request.dates.set(column, order)))

    now, row = tab.request.dates.get(column), OPTIONS["dates"]
    fields.segments(f"dates{hash(column):x}", row.label, row.answers, now, answer)


def explore(tab: Tab, column: str, value: str) -> None:
    tab.set(tab.request.in_group(None).in_group(Group(column, value)))
    tab.destination = "explore"


def show_groups(tab: Tab, analysis: Analysis, column: str) -> None:
    try:
        with st.spinner("Grouping…"):
            results = analysis.groups(column)
    except Question as question:
        text.question(question)
        ask_date_order(tab, column)
        return
    except InputError as error:
        text.problem(error)
        return
    overall, grouping = analysis.overall(column), analysis.grouping(column)
    names = grouping.names

    blocks = [
        groups.verdict(results, analysis, groups.largest_gaps(results, overall)),
        *groups.figures(results, overall, is_trend=grouping.is_trend),
        groups.table(results, overall),
        Text("Click a group to open it in the explorer."),
    ]

    def open_group(name: str) -> None:
        if name in names:  # and not the rest of a very long list
            explore(tab, column, name)

    component.show(f"groups-{hash((column, names)):x}", blocks, {"group": open_group})


def show_weak_spots(tab: Tab, analysis: Analysis) -> None:
    try:
        with st.spinner("Scanning the columns…"):
            scan = analysis.scan()
    except InputError as error:
        text.problem(error)
        return
    component.show(
        "spots",
        groups.weak_spots(scan, analysis),
        {"spot": lambda spot: explore(tab, *spot)},
    )


def page() -> None:
    tab, analysis = header.require_data("check that it works for every group")
    header.bar(tab, analysis)
    columns, is_scanning = analysis.dataset.other_columns, tab.state.is_scanning
    if not columns:
        header.advise("There is nothing to group by", ADD_COLUMNS)
        return
    if isinstance(analysis, MultilabelAnalysis):
        all_labels.ask_for_label()
        return

    def group_by(name: str | None) -> None:
        tab.edit(by=() if name is None else (name,))

    column = next(iter(analysis.group_columns), None)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        fields.select("by", OPTIONS["by"].label, columns, column, group_by, width=300)
        if column and tab.request.dates.get(column):
            ask_date_order(tab, column)
        label = "Hide weak spots" if is_scanning else "Find weak spots"
        if st.button(label, icon=":material/search:"):
            tab.edit_state(is_scanning=not is_scanning)
            st.rerun()

    component.show("notes", [notes.beside(analysis, "counts")])
    if is_scanning:
        show_weak_spots(tab, analysis)
    if column is not None:
        show_groups(tab, analysis, column)
    elif all(analysis.dataset.sampled(name, "by").is_id for name in columns):
        header.advise("The other columns hold only ids", ADD_COLUMNS)
    else:
        header.advise("Pick a column", "Its categories, ranges or periods become the groups.")


page()
