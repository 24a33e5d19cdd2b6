"""A dialog that lists rows of the file and downloads them."""

from collections.abc import Callable, Sequence

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.analysis.compare import ModelComparison
from metrics.core.arrays import Ints
from metrics.core.messages import InputError, counted
from metrics.core.review_band import BANDS
from metrics.views.cases import rows_table, safe_csv, to_list
from metrics.views.words import named

from ..server import session
from . import component, text

MOST_LISTED = 200

# Streamlit keeps a dialog's arguments, so each finds its data afresh and holds none.


def _analysis() -> Analysis:
    analysis = session.current().analysis()
    return analysis if isinstance(analysis, Analysis) else st.rerun()


@st.dialog("Cases", width="large", on_dismiss=session.close_dialog)
def in_cell(event: Sequence[list[int] | None]) -> None:
    analysis = _analysis().in_group
    classes = analysis.predictions.classes
    if analysis.clear_below is not None:
        row, band = (side or [0] for side in event[:2])
        title = f"Actually {named(classes[row[0]])}, and {BANDS[band[0]]}"
        _judged(analysis, analysis.rows_in_cell(row, band), title)
        return
    # A heatmap that folds classes together sends None for them, and lists those that it shows.
    shown = event[2] if len(event) > 2 else None
    rest = sorted(set(range(len(classes))) - set(shown or ()))
    actual, answered = (rest if side is None else side for side in event[:2])
    names = [named(classes[s[0]]) if len(s) == 1 else "another class" for s in (actual, answered)]
    title = f"Actually {names[0]}, predicted {names[1]}"
    _judged(analysis, analysis.rows_in_cell(actual, answered), title)


@st.dialog("Cases", width="large", on_dismiss=session.close_dialog)
def only_right(right: str, wrong: str) -> None:
    analysis = _analysis()
    rows = ModelComparison(analysis).rows_only_right(right, wrong)
    _judged(analysis.of_model(wrong), rows, f"Only {named(right)} is right")


@st.dialog("Cases", width="large", on_dismiss=session.close_dialog)
def left_out() -> None:
    analysis = _analysis()
    rows = analysis.dataset.left_out()
    _list(analysis, "Left out", counted(len(rows), "row"), len(rows), lambda most: rows[:most])


def _judged(analysis: Analysis, rows: Ints, title: str) -> None:
    caption, count = counted(len(rows), "row"), analysis.predictions.sampling.count
    if count is not None:
        caption += f" for {counted(int(count[rows].sum()), 'case')}"
    if analysis.model.scores is not None and len(rows) > 1:
        caption += ", the most confidently wrong first"
    _list(analysis, title, caption, len(rows), lambda most: analysis.worst_first(rows, most))


def _list(
    analysis: Analysis, title: str, caption: str, size: int, positions: Callable[[int | None], Ints]
) -> None:
    dataset = analysis.dataset
    if size > MOST_LISTED:
        caption += f". The first {MOST_LISTED} are listed; the download has them all"
    try:
        listed = to_list(analysis, positions(MOST_LISTED))
    except InputError as error:
        text.problem(error)
        return
    component.show("cases", [rows_table(title, listed, f"{caption}.")])
    component.button(
        "cases",
        "Download as CSV",
        "cases.csv",
        lambda: safe_csv(dataset.rows(positions(None))),
        disabled=size == 0,
    )
