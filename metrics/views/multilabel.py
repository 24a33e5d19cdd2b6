"""A multilabel model: its overview, and one goal for every label."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from ..analysis.multilabel import MultilabelAnalysis
from ..core.intervals import Estimate
from ..core.multilabel import RANKINGS, RATES
from ..core.option_names import OptionStyle, as_control
from ..core.registry import BY_KEY
from .blocks import (
    Answer,
    Block,
    Cell,
    Fact,
    Facts,
    Fold,
    Table,
    Text,
    count_cell,
    estimate_cell,
    number_cell,
)
from .goals import goal_text
from .numbers import Format, format_of, interval, out_of, percent, rough_percent, threshold_text
from .study_design import rows_word
from .words import Wording, capitalised, case_forms, joined, named

MOST_IN_ORDER = 20  # more labels than this are listed weakest first
MOST_REASONS = 3

_AVERAGES = {"micro": "micro", "macro": "macro", "samples": "per case"}
_RANKING_NAMES = {
    f"{key}_macro": f"{capitalised(BY_KEY[key].sentence_name)}, macro" for key in RANKINGS
}
NAMES = {
    **{
        f"{rate}_{kind}": f"{BY_KEY[rate].name}, {word}"
        for kind, word in _AVERAGES.items()
        for rate in RATES
    },
    **_RANKING_NAMES,
    "exact_match": "Every label right",
    "hamming_loss": "Wrong answers (Hamming loss)",
    "share_flagged": "Flagged by any label",
    "share_reviewed": "Sent to review by any label",
    "share_flagged_or_reviewed": "Flagged or sent to review",
}
_LEADING = ("f1_micro", "f1_macro", "exact_match", "share_flagged", "share_reviewed")
_FACTS = ("recall_micro", "precision_micro", "f1_macro", "share_flagged")
_BAND_FACTS = ("precision_micro", "share_flagged", "share_reviewed")


def format_for(key: str) -> Format:
    return format_of(key.rpartition("_")[0]) if key.rpartition("_")[2] in _AVERAGES else percent


def overview(analysis: MultilabelAnalysis) -> list[Block]:
    return [
        headline(analysis),
        label_table(analysis),
        Fold("All averages, beside predicting nothing", [averages_table(analysis)]),
    ]


def headline(analysis: MultilabelAnalysis) -> Answer:
    metrics = analysis.result.metrics
    caught, right = (metrics[f"{rate}_micro"].value for rate in ("recall", "precision"))
    text = f"Over {len(analysis.labels):,} labels, it "
    if caught is None or right is None:
        text += "flags nothing." if right is None else "raises only false alarms."
    else:
        text += (
            f"finds {rough_percent(caught)} of those that apply, and {rough_percent(right)} of "
            "its flags are right."
        )
    return Answer(text, blocks=[*weakest(analysis), facts(analysis, _LEADING)])


def weakest(analysis: MultilabelAnalysis) -> list[Text]:
    label = analysis.weakest_first[0]
    result = analysis.labels[label].result
    if result.metrics["f1"].value in (None, 1) or analysis.is_too_rare(label):
        return []
    counts, forms = result.counts, case_forms(analysis.request.words.case)
    precision = result.metrics["precision"].value
    flags = "" if precision is None else f", and {rough_percent(precision)} of its flags are right"
    caught = out_of(counts.tp, counts.tp + counts.fn, forms)
    among = " with enough cases" * any(map(analysis.is_too_rare, analysis.labels))
    return [Text(f"The weakest label{among} is {named(label)}: it finds {caught}{flags}.", "bad")]


def facts(analysis: MultilabelAnalysis, keys: Iterable[str]) -> Facts:
    result, shown = analysis.result, []
    for key in (key for key in keys if key in result.metrics):
        estimate, show = result.metrics[key], format_for(key)
        beside = [estimate.why or interval(estimate, show)]
        if not key.startswith("share") and (idle := result.baseline[key].value) is not None:
            beside.append(f"predicting nothing: {show(idle)}")
        shown.append(Fact(NAMES[key], show(estimate.value), " · ".join(filter(None, beside))))
    return Facts(shown)


def thresholds_cell(high: float | None, low: float | None) -> Cell:
    if high is None:
        return Cell("none")
    review = None if low is None else f"review from {threshold_text(low)}"
    return Cell(threshold_text(high), review, high)


def in_order(analysis: MultilabelAnalysis) -> list[str]:
    return analysis.weakest_first if len(analysis.labels) > MOST_IN_ORDER else [*analysis.labels]


def of_labels(
    title: str,
    columns: Sequence[str],
    rows: dict[str, list[Cell]],
    analysis: MultilabelAnalysis,
    caption: str,
) -> Table:
    """A table in which a click opens a label."""
    places = {label: place for place, label in enumerate(analysis.labels)}
    return Table(
        title,
        ["Label", *columns],
        [[Cell(label), *cells] for label, cells in rows.items()],
        caption,
        action="label",
        events=[places[label] for label in rows],
        sortable=True,
    )


def label_table(
    analysis: MultilabelAnalysis, most: int | None = None, *, with_intervals: bool = True
) -> Table:
    has_scores, has_band = analysis.has_scores, "share_reviewed" in analysis.result.metrics
    keys, rows = (*RATES, *RANKINGS * has_scores), {}
    for label in in_order(analysis)[:most]:
        each = analysis.labels[label]
        scores = [estimate_cell(each.result.metrics[key], format_of(key)) for key in keys]
        if has_band:
            band = each.triage
            scores.append(estimate_cell(band.share_reviewed, percent) if band else Cell("none"))
        warning = "too few to trust" if analysis.is_too_rare(label) else None
        rows[label] = [
            count_cell(each.predictions.class_sizes[1], warning),
            *[thresholds_cell(each.threshold, each.clear_below)] * has_scores,
            *(cell if with_intervals else replace(cell, sub=None) for cell in scores),
        ]
    return of_labels(
        "Each label" if len(rows) == len(analysis.labels) else f"The {len(rows)} weakest labels",
        [
            "Cases",
            *["Threshold"] * has_scores,
            *(BY_KEY[key].name for key in keys),
            *["Sent to review"] * has_band,
        ],
        rows,
        analysis,
        "The small figures are 95% intervals." * with_intervals,
    )


def averages_table(analysis: MultilabelAnalysis) -> Table:
    result = analysis.result
    rows = [
        [
            Cell(name),
            estimate_cell(result.metrics[key], format_for(key)),
            replace(estimate_cell(result.baseline[key], format_for(key)), sub=None),
        ]
        for key, name in NAMES.items()
        if key in result.metrics and (analysis.has_scores or key not in _RANKING_NAMES)
    ]
    caption = (
        "Micro pools all answers, so common labels count most. Macro counts every label equally. "
        "Per case averages each case's own rate, and a case with no label and no flag counts as 0."
    )
    return Table("All averages", ["Figure", "This model", "Predicting nothing"], rows, caption)


def models_table(analysis: MultilabelAnalysis) -> Table:
    keys = ("f1_micro", "f1_macro", *_RANKING_NAMES, "exact_match")

    def row(name: str, metrics: dict[str, Estimate]) -> list[Cell]:
        return [Cell(name), *(estimate_cell(metrics[key], format_for(key)) for key in keys)]

    return Table(
        "Each model over all labels",
        ["Model", *(NAMES[key] for key in keys)],
        [row(each.model_name, each.result.metrics) for each in analysis.of_each_model],
        "Each at its own thresholds. For a paired test on equal terms, pick a label.",
        sortable=True,
        footer=[row("Predicting nothing", analysis.result.baseline)],
    )


def answer(analysis: MultilabelAnalysis, option_style: OptionStyle = as_control) -> Answer:
    """What one goal achieves over all the labels, and for which it cannot be met."""
    advised, unmet, design = analysis.advised, analysis.unmet, analysis.design
    metrics, labels = advised.result.metrics, len(analysis.labels)
    cases = Wording.of(analysis).case[1]
    which = f"{labels - len(unmet):,} of the {labels:,}" if unmet else f"each of the {labels:,}"
    text = (
        f"It finds a {'band' if 'share_reviewed' in metrics else 'threshold'} for {which} labels."
    )
    if (flagged := metrics["share_flagged"].value) is not None:
        text += f" Together they flag {percent(flagged)} of {cases}"
        if "share_reviewed" in metrics:
            text += f", and send {percent(metrics['share_reviewed'].value)} to review"
        text += "."
    basis = (
        "These figures are for the rows that the thresholds were chosen on, which flatters them."
    )
    if design.tuned_on:
        basis = (
            f"The thresholds are chosen on the {rows_word(analysis, design.tuned_on)}, and "
            f"these figures are for the {rows_word(analysis, design.reported_on)}."
        )
    faults = [
        Text(
            f"The goal cannot be met for {named(label)}, which keeps its threshold. "
            + why.said(option_style),
            "bad",
        )
        for label, why in list(unmet.items())[:MOST_REASONS]
    ]
    if others := [*map(named, unmet)][MOST_REASONS:]:
        faults.append(Text(f"Nor can it for {joined(others, 12)}.", "bad"))
    # Recall and F1 count only flags, and would seem to break a floor on recall with review.
    keys = _BAND_FACTS if "share_reviewed" in metrics else _FACTS
    return Answer(
        text,
        [basis],
        [facts(advised, keys), *faults],
        f"For the {goal_text(analysis.objective)}",
    )


def table(analysis: MultilabelAnalysis, most: int | None = None) -> Table:
    """A table of the threshold that the goal chooses for each label."""
    design, thresholds, rows = analysis.design, analysis.advised.thresholds, {}
    is_band = analysis.objective.goal == "triage"
    for label in in_order(analysis)[:most]:
        shares: list[float | None] = []
        verdict = Cell("Cannot be met", tone="bad")
        if label not in analysis.unmet:
            choice = analysis.asked(label).choice
            shares = [choice.held_out_recall, choice.held_out_precision, choice.held_out]
            verdict = {
                "fine": Cell("Met", tone="good"),
                "cannot-tell": Cell("Not assured on new data", tone="plain"),
                "bad": Cell(f"Missed on the {rows_word(analysis, design.reported_on)}", tone="bad"),
            }[choice.verdict]
        cells = [number_cell(each, percent) for each in shares] or [Cell("")] * 3
        rows[label] = [thresholds_cell(*thresholds[label]), *cells[: 2 + is_band], verdict]
    where = "expected on new data"
    if design.tuned_on:
        where = f"on the {rows_word(analysis, design.reported_on)}"
    return of_labels(
        "What it chooses for each label",
        [
            "Threshold",
            "Recall with review" if is_band else "Recall",
            "Precision",
            *["Sent to review"] * is_band,
            "Goal",
        ],
        rows,
        analysis,
        f"The shares are those {where}.",
    )
