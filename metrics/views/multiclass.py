"""The overview of a model with more than two classes."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ..analysis.analysis import Analysis
from ..core import top_confusions
from ..core.baselines import baselines
from ..core.curves import curve_points
from ..core.evaluation import ModelResult
from ..core.predictions import Model, Predictions, answers
from ..core.registry import BY_KEY
from ..core.study_design import Folds
from ..core.sweep import Sweep
from . import study_design
from .blocks import (
    Answer,
    Block,
    Cell,
    Fact,
    Facts,
    Figure,
    Fold,
    Live,
    Row,
    Table,
    Text,
    count_cell,
    estimate_cell,
)
from .figures import line, roc_plot, series_style, whole_names
from .numbers import decimal, format_of, out_of, percent, rough_percent
from .tables import class_table, metrics_table
from .words import Wording, joined, named, shortened

MOST_IN_HEATMAP = 30
FOLDED_HEATMAP = 20
MOST_CURVES = 10


def overview(analysis: Analysis, search: str = "", most_classes: int | None = None) -> list[Block]:
    predictions, model, result = analysis.predictions, analysis.model, analysis.result
    listed: Sequence[int] = range(len(predictions.classes))
    if len(listed) > MOST_IN_HEATMAP:
        worst = top_confusions.worst_first(result.evidence)
        listed = [*worst, *sorted(set(listed) - set(worst))][:most_classes]
    confusions_shown = 12 if len(predictions.classes) <= 16 else 17  # to fill the heatmap's height
    curves: list[Block] = [*class_curves(predictions, model, result, search)]
    if answers(predictions, model):
        curves.append(Live("confidence", {}))
    return [
        headline(predictions, result, analysis.folds, Wording.of(analysis).case),
        Row(
            [heatmap(predictions, result, search), confusions_table(analysis, confusions_shown)],
            (3, 2),
        ),
        *rarely_found(predictions, result),
        class_table(predictions, result, listed, with_intervals=True),
        *([Row(curves)] if curves else []),
        averages_table(predictions, result),
        Fold(
            "All metrics, beside two models that never look at the case",
            [metrics_table(predictions, result)],
        ),
    ]


def headline(
    predictions: Predictions,
    result: ModelResult,
    folds: Folds | None = None,
    case: Sequence[str] = ("case", "cases"),
) -> Answer:
    baseline, metrics = baselines(predictions.class_sizes)["majority"], result.metrics
    names = {
        "accuracy": "Accuracy",
        "balanced_accuracy": "Average per-class accuracy",
        "f1_macro": "F1, macro",
        "roc_auc": "AUC, one against the rest",
        "log_loss": "Log loss",
    }
    beside = {key: f"baseline {format_of(key)(baseline[key].value)}" for key in names}
    if folds:
        beside[folds.metric] = study_design.over_folds(folds)
    facts = [
        Fact(name, format_of(key)(metrics[key].value), beside[key])
        for key, name in names.items()
        if metrics[key].value is not None
    ]
    right = out_of(result.confusion.trace().item(), predictions.total, case)
    return Answer(
        f"Right in {right}, among {len(predictions.classes):,} classes.",
        blocks=[Facts(facts)],
    )


def rarely_found(predictions: Predictions, result: ModelResult) -> list[Text]:
    missed = [
        f"{named(predictions.classes[index])} "
        f"({out_of(result.confusion.item(index, index), predictions.class_sizes[index])} found)"
        for index in top_confusions.rarely_found(result.evidence)
    ]
    return [Text(f"The model nearly never finds {joined(missed)}.", "bad")] if missed else []


def confusion_sentence(
    classes: Sequence[str], confusion: top_confusions.Confusion, wording: Wording
) -> str:
    actual, answer = wording.members(classes[confusion.actual]), classes[confusion.predicted]
    called = answer if answer.isdigit() else named(answer)
    return f"{rough_percent(confusion.share)} of {actual} are called {called}"


def confusions_table(analysis: Analysis, most: int) -> Table:
    predictions, result, wording = analysis.predictions, analysis.result, Wording.of(analysis)
    pairs = top_confusions.most_common(result.confusion, most)
    return Table(
        "Commonest confusions",
        ["Confusion", "Cases"],
        [
            [Cell(confusion_sentence(predictions.classes, each, wording)), count_cell(each.cases)]
            for each in pairs
        ],
        "" if pairs else "There are none: every answer is right.",
        action="cell",
        events=[[[each.actual], [each.predicted]] for each in pairs],
    )


def _matching(classes: Sequence[str], search: str) -> list[int]:
    wanted = search.strip().casefold()
    exact = [index for index, name in enumerate(classes) if name.casefold() == wanted]
    return exact or [i for i, name in enumerate(classes) if wanted and wanted in name.casefold()]


def heatmap(predictions: Predictions, result: ModelResult, search: str) -> Live:
    classes, confusion = predictions.classes, result.confusion
    shown, caption = list(range(len(classes))), ""
    is_folded = len(classes) > MOST_IN_HEATMAP
    if is_folded:
        matches = _matching(classes, search)
        wanted = matches or top_confusions.worst_first(result.evidence)[: FOLDED_HEATMAP * 2 // 5]
        shown = top_confusions.with_partners(confusion, wanted, FOLDED_HEATMAP)
        which = f"Classes that match {named(search)}" if matches else "The weakest classes"
        caption = f"{which}, and those they are confused with."
        if search.strip() and not matches:
            caption = f"No class matches {named(search)}. {caption}"
    matrix = top_confusions.folded(confusion, shown)
    places, short = range(len(shown)), shortened(classes, 16)
    orders = {"Weakest first": list(places)} if is_folded else {}
    orders |= {
        "Natural order": sorted(places, key=shown.__getitem__),
        "By size": sorted(places, key=lambda at: -predictions.class_sizes[shown[at]]),
        "Confused together": top_confusions.confused_side_by_side(confusion[np.ix_(shown, shown)]),
    }
    return Live(
        "heatmap",
        {
            "names": [classes[index] for index in shown],
            "shortNames": [short[index] for index in shown],
            "classes": shown,
            "counts": matrix.counts,
            "isWeighted": predictions.sampling.weight is not None,
            "rest": len(classes) - len(shown),
            "rightAmongRest": matrix.right_among_rest,
            "orders": orders,
            "search": search if is_folded else None,
            "caption": caption,
        },
    )


def whole_matrix(predictions: Predictions, result: ModelResult) -> pa.Table:
    names = ["actual \\ predicted", *predictions.classes]
    return pa.table([pa.array(predictions.classes), *result.confusion.T], names=names)


def class_curves(
    predictions: Predictions, model: Model, result: ModelResult, search: str
) -> list[Figure]:
    scores, classes = model.ranked, predictions.classes
    aucs = [
        each["roc_auc"].value if "roc_auc" in each else None for each in result.per_class.values()
    ]
    known = {index: auc for index, auc in enumerate(aucs) if auc is not None}
    if scores is None or not known:
        return []
    chosen, caption = list(known), ""
    if len(known) > MOST_CURVES:
        matches = [index for index in _matching(classes, search) if index in known]
        chosen = (matches or sorted(known, key=known.__getitem__))[:6]
        caption = "The classes searched for." if matches else "The six classes with the lowest AUC."
    labels, names = (
        [f"{words[index]} ({decimal(known[index])})" for index in chosen]
        for words in (shortened(classes, 20), classes)
    )
    curves = [
        line(
            *curve_points(
                Sweep.of(predictions.truth == index, scores[:, index], predictions.sampling)
            )[:2],
            labels[place],
            series_style(place),
        )
        for place, index in enumerate(chosen)
    ]
    corner = 1.0
    if min(known[index] for index in chosen) > 0.97:  # the curves would all hug the corner
        corner, caption = 0.2, f"{caption} Only the top left corner is drawn.".strip()
    figure = roc_plot(
        curves,
        corner,
        meta=whole_names(labels, names),
        legend={
            "x": 0.98,
            "xanchor": "right",
            "y": 0.03,
            "yanchor": "bottom",
            "title": {"text": "Class (AUC)"},
            "bgcolor": "var(--cl-surface)",
        },
    )
    return [Figure("ROC curve of each class", figure, caption, 380)]


def averages_table(predictions: Predictions, result: ModelResult) -> Table:
    kinds = {
        "micro": Cell("Micro", "Every case counts equally"),
        "macro": Cell("Macro", "Every class counts equally"),
        "weighted": Cell("Weighted", "Classes count by their size"),
    }
    keys = ("precision", "recall", "f1")
    rows = [
        [
            name,
            *(estimate_cell(result.metrics[f"{key}_{kind}"], format_of(key)) for key in keys),
        ]
        for kind, name in kinds.items()
    ]
    columns = ["Average", *(BY_KEY[key].name for key in keys)]
    return Table("Three ways to average", columns, rows, _why_averages_differ(predictions, result))


def _why_averages_differ(predictions: Predictions, result: ModelResult) -> str:
    macro, micro = (result.metrics[f"recall_{kind}"].value or 0 for kind in ("macro", "micro"))
    sizes = predictions.class_sizes
    if abs(macro - micro) < 0.005:
        is_even = max(sizes) <= 1.25 * min(size for size in sizes if size)
        cause = (
            "are about the same size"
            if is_even
            else "are found about equally often, large or small"
        )
        return f"Macro and micro recall agree here, because the classes {cause}."
    if any(size == 0 and result.confusion[:, index].any() for index, size in enumerate(sizes)):
        return "They differ partly because a class that is predicted but never occurs counts as 0."
    largest = result.per_class[predictions.majority]["recall"].value
    return (
        f"Macro recall is {'lower' if macro < micro else 'higher'} than micro here, because the "
        f"model does {'worse' if macro < micro else 'better'} on the smaller classes. The largest, "
        f"{named(predictions.majority)}, has {percent(max(sizes) / predictions.total)} of the "
        f"cases and a recall of {percent(largest)}."
    )
