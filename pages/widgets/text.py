"""Users' text on a Streamlit page. Most Streamlit elements would read it as Markdown."""

import streamlit as st
from markupsafe import Markup

from metrics.core.messages import InputError, Question
from metrics.core.option_names import as_control, worded


def html(template: str, *values: object) -> None:
    """Our markup with each `{}` filled by a value, which is escaped unless it is `Markup`."""
    st.html(Markup('<div class="cl">{}</div>').format(Markup(template).format(*values)))


def problem(error: InputError) -> None:
    html(
        '<p class="cl-note is-bad cl-problem" role="alert" data-testid="problem">{}</p>',
        error.said(as_control),
    )


def question(asked: Question) -> None:
    html('<h2 class="cl-ask" data-testid="question">{}</h2>', worded(asked.text, as_control))
