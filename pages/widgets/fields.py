"""Widgets that show a part of the request, and edit it.

The value is always the widget's default. One set through `session_state` is sent only once, and a
widget that the browser draws later, as in a popover, would show its default and send that back.
"""

import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import streamlit as st

from ..server.session import bound

Option = TypeVar("Option")

# What may be typed, and what to say otherwise.
PERCENT = (r"^\s*(100|\d{1,2}([.,]\d*)?|[.,]\d+)?\s*%?\s*$", "Type a number from 0 to 100.")
INNER_PERCENT = (
    r"^\s*((?=.*[1-9])(\d{1,2}([.,]\d*)?|[.,]\d+)\s*%?)?\s*$",
    "Type a number between 0 and 100.",
)
WHOLE = (r"^\s*(\d{1,12}|\d{1,3}([, ]\d{3}){1,3})?\s*$", "Type a whole number, such as 5,000.")
SMALL = (r"^\s*(\d{1,3}([.,]\d*)?|[.,]\d+)?\s*$", "Type a number, such as 2 or 0.5.")


def select(
    name: str,
    label: str,
    options: Sequence[Option],
    now: Option | None,
    edit: Callable[[Option], None],
    **style: Any,
) -> None:
    index = next((at for at, option in enumerate(options) if option == now), None)
    st.selectbox(
        label, options, index, key=bound(name, None if index is None else now, edit), **style
    )


def segments(
    name: str,
    label: str,
    names: Mapping[Any, str],
    now: object,
    edit: Callable[[Any], None],
    **style: Any,
) -> None:
    now = now if now in names else None
    st.segmented_control(
        label,
        list(names),
        default=now,
        required=True,
        format_func=names.__getitem__,
        key=bound(name, now, edit),
        **style,
    )


def line(name: str, label: str, now: str, edit: Callable[[str], None], **style: Any) -> None:
    st.text_input(label, now, key=bound(name, now, edit), **style)


def number(name: str, label: str, now: float, edit: Callable[[float], None], **style: Any) -> None:
    st.number_input(label, value=now, format="%g", key=bound(name, now, edit), **style)


def optional_number(
    name: str,
    label: str,
    now: float | None,
    edit: Callable[[Any], None],
    kind: tuple[str, str],
    **style: Any,
) -> None:
    """A number that may be left empty: as text, since Streamlit's own field cannot be."""

    def read(typed: str) -> None:
        if not re.match(kind[0], typed):
            return
        digits = re.sub(r"[\s%]", "", typed).replace(",", "" if kind == WHOLE else ".")
        edit(None if not digits else int(digits) if kind == WHOLE else float(digits))

    shown = "" if now is None else f"{now:.10f}".rstrip("0").rstrip(".")
    line(name, label, shown, read, validate=kind, autocomplete="off", **style)
