"""One goal for every label of a multilabel model: what it chooses, and where it cannot be met."""

from ..core.voices import Voice, as_control
from ..multilabel import Multilabel
from .blocks import Answer, Cell, Table, Text, number_cell
from .design import rows_word
from .goals import aim_text
from .multilabel import cuts_cell, facts, in_order, of_labels
from .numbers import percent
from .wording import Wording
from .words import joined, named

MOST_REASONS = 3

_FACTS = ("recall_micro", "precision_micro", "f1_macro", "share_flagged")
_BAND_FACTS = ("precision_micro", "share_flagged", "share_reviewed")


def answer(whole: Multilabel, voice: Voice = as_control) -> Answer:
    advised, unmet, design = whole.advised, whole.unmet, whole.analysis.design
    found, labels = advised.result.metrics, len(whole.labels)
    cases = Wording.of(whole.analysis).case[1]
    which = f"{labels - len(unmet):,} of the {labels:,}" if unmet else f"each of the {labels:,}"
    text = f"It finds a {'band' if 'share_reviewed' in found else 'threshold'} for {which} labels."
    if (flagged := found["share_flagged"].value) is not None:
        text += f" Together they flag {percent(flagged)} of {cases}"
        if "share_reviewed" in found:
            text += f", and send {percent(found['share_reviewed'].value)} to review"
        text += "."
    basis = (
        "These figures are for the rows that the thresholds were chosen on, which flatters them."
    )
    if design.tuned_on:
        basis = (
            f"The thresholds are chosen on the {rows_word(whole.analysis, design.tuned_on)}, and "
            f"these figures are for the {rows_word(whole.analysis, design.reported_on)}."
        )
    faults = [
        Text(
            f"The goal cannot be met for {named(label)}, which keeps its threshold. "
            + why.said(voice),
            "bad",
        )
        for label, why in list(unmet.items())[:MOST_REASONS]
    ]
    if others := [*map(named, unmet)][MOST_REASONS:]:
        faults.append(Text(f"Nor can it for {joined(others, 12)}.", "bad"))
    # Recall and F1 count only flags, and would seem to break a floor on recall with review.
    keys = _BAND_FACTS if "share_reviewed" in found else _FACTS
    return Answer(
        text, [basis], [facts(advised, keys), *faults], f"For the {aim_text(whole.analysis.rule)}"
    )


def table(whole: Multilabel, most: int | None = None) -> Table:
    design, cuts, rows = whole.analysis.design, whole.advised.cuts, {}
    is_band = whole.analysis.rule.goal == "triage"
    for label in in_order(whole)[:most]:
        shares: list[float | None] = []
        verdict = Cell("Cannot be met", tone="bad")
        if label not in whole.unmet:
            choice = whole.asked(label).choice
            shares = [choice.held_out_recall, choice.held_out_precision, choice.held_out]
            verdict = {
                "fine": Cell("Met", tone="good"),
                "cannot-tell": Cell("Not assured on new data", tone="plain"),
                "bad": Cell(
                    f"Missed on the {rows_word(whole.analysis, design.reported_on)}", tone="bad"
                ),
            }[choice.verdict]
        cells = [number_cell(each, percent) for each in shares] or [Cell("")] * 3
        rows[label] = [cuts_cell(*cuts[label]), *cells[: 2 + is_band], verdict]
    where = "expected on new data"
    if design.tuned_on:
        where = f"on the {rows_word(whole.analysis, design.reported_on)}"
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
        whole,
        f"The shares are those {where}.",
    )
