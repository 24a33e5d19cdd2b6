"""Is the new model better? Models side by side, on equal terms."""

from dataclasses import replace

import streamlit as st

from metrics.analysis.analysis import Analysis
from metrics.analysis.compare import ModelComparison
from metrics.analysis.multilabel import MultilabelAnalysis
from metrics.views import comparison, notes
from pages.server.tab import Tab
from pages.widgets import all_labels, cases, component, fields, header

MATCH_ON = {"workload": "Equal workload", "recall": "Equal recall", "own": "Each at its own best"}


def pick_pair(tab: Tab, analysis: Analysis) -> None:
    names, (first, second) = (
        [model.name for model in analysis.predictions.models],
        ModelComparison(analysis).pair,
    )

    def pick_first(name: str) -> None:
        tab.edit("compare", pair=(name, first if name == second else second))

    def pick_second(name: str) -> None:
        tab.edit("compare", pair=(second if name == first else first, name))

    with st.container(horizontal=True):
        fields.select("first", "Compare", names, first, pick_first, width=380)
        fields.select("second", "With", names, second, pick_second, width=380)


def show_leaders(tab: Tab, analysis: Analysis) -> None:
    predictions, results = analysis.predictions, analysis.results
    names = [result.name for result in results]

    def explore(index: int) -> None:
        tab.set(replace(tab.request.in_group(None), model=names[index]))
        tab.destination = "explore"

    curves = analysis.remember("curves", None, lambda: comparison.curves(predictions, results))
    component.show(
        "leaders", [comparison.leaderboard(predictions, results), *curves], {"model": explore}
    )


def page() -> None:
    tab, analysis = header.require_data("compare models")
    header.bar(tab, analysis)
    if len(analysis.dataset.model_names) < 2:
        header.advise(
            "There is only one model",
            "To compare, open a file with a score column for each model, rows stacked with a model "
            "column, or several files dropped together. The card fraud example has two.",
        )
        return
    if isinstance(analysis, MultilabelAnalysis):
        all_labels.compare(analysis)
        return
    if len(analysis.predictions.models) > 2:
        pick_pair(tab, analysis)
    # The paired tests take seconds on millions of rows, so what is already known is shown first.
    spinner, top = st.empty(), st.container()
    show_leaders(tab, analysis)
    terms = tab.request.compare.match_on
    if ModelComparison(analysis).can_be_matched:
        fields.segments(
            "terms",
            "Compare their thresholds at",
            MATCH_ON,
            terms,
            lambda new: tab.edit("compare", match_on=new, target=None),
        )
    with spinner, st.spinner("Comparing the models row by row…"):
        pair = ModelComparison(analysis).comparison
    with top:
        component.show(
            "verdict",
            [notes.of_compared_pair(analysis), comparison.verdict(analysis.predictions, pair)],
        )
    component.show(
        f"matched-{terms}-{analysis.model_index}",
        comparison.blocks(analysis),
        {"target": lambda target: tab.edit("compare", target=target), "only": tab.asker("only")},
    )
    if (only := tab.asked.get("only")) is not None:
        cases.only_right(only, pair.a if only == pair.b else pair.b)


page()
