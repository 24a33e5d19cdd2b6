"""Open a file or an example."""

from itertools import chain

import streamlit as st

from metrics.samples import SAMPLES
from pages.server import load_job, session
from pages.widgets import component, header, intake, open_work, reading_form, saving, text

WELCOME = """<div class="cl-welcome"><h1>See what your classifier does at every threshold</h1>
<p>Drop in a model's predictions, drag the threshold, and watch what it catches and misses.</p>
</div>"""

EXPECTED = """<section class="cl-card cl-expected"><h2 class="cl-question">A row for each case</h2>
<table class="cl-table">
<thead><tr><th scope="col">y_true</th><th scope="col">y_score</th></tr></thead>
<tbody><tr><td>fraud</td><td>0.91</td></tr><tr><td>legit</td><td>0.08</td></tr>
<tr><td>legit</td><td>0.35</td></tr></tbody></table>
<small>CSV, Excel, Parquet, JSON or NumPy. Predicted labels or a score per class work too.
Your data stays on this machine.</small></section>"""

EXAMPLE = '<div class="cl-example"><p>{}</p><small>{}</small></div>'
EXAMPLES_IN_ROW = 3

tab = session.current()
with st.container(key="cl-start"):
    text.html(WELCOME)
    outcome = st.container()
    drop_zone, picture = st.columns([3, 2])
    with drop_zone:
        intake.drop_zone(tab)
    with picture:
        text.html(EXPECTED)
    with st.container():
        open_work.show(tab)

    text.html('<h2 class="cl-heading">Or open an example</h2>')
    rows = [st.columns(EXAMPLES_IN_ROW) for _ in range(0, len(SAMPLES), EXAMPLES_IN_ROW)]
    for sample, column in zip(SAMPLES.values(), chain(*rows), strict=False):
        with column, st.container(key=f"cl-card-example-{sample.key}", height="stretch"):
            if st.button(f"Open {sample.title[0].lower()}{sample.title[1:]}", type="tertiary"):
                open_work.resume(tab, load_job.example(sample.key))
            text.html(EXAMPLE, sample.about, sample.credit)

    # An empty component fetches the charts' scripts while the visitor is still choosing a file.
    component.show("preload", [])
    with outcome:
        if tab.saved and not intake.is_reading(tab):
            saving.ask_for_data(tab, tab.saved)
        if problem := intake.unsettled(tab):
            reading_form.settle(tab, problem)
        elif tab.job:
            intake.wait_for_end(tab)
            st.rerun()
        elif why := header.why_gone(tab):
            text.html('<p class="cl-note is-plain cl-problem" data-testid="gone">{}</p>', why)
