"""A review band: what it does, and the one that a goal chooses."""

from collections.abc import Sequence

from ..analysis.analysis import Analysis
from ..core.review_band import BANDS, ReviewBand
from .blocks import Answer, Block, Cell, Fact, Facts, Table, count_cell, estimate_cell
from .goals import goal_text, limits_advice
from .numbers import decimal, out_of, percent, threshold_text
from .study_design import rows_word
from .words import Wording, capitalised

_ORIGINS = {
    "given": "",
    "reversed": "On the reversed score: ",
    "confidence": "On the probability worked out from the confidence: ",
    "softmax": "After the softmax: ",
}


def where(band: ReviewBand) -> str:
    return f"{threshold_text(band.clear_below)} and {threshold_text(band.flag_from)}"


def table(analysis: Analysis, triage: ReviewBand) -> Table:
    low, high = map(threshold_text, (triage.clear_below, triage.flag_from))
    ranges = f"under {low}", f"{low} to under {high}", f"{high} or more"
    negative, positive = analysis.predictions.classes
    rows = [
        [
            Cell(f"{band.capitalize()}: {scores}"),
            *map(count_cell, counts),
            estimate_cell(triage.likelihood_ratios[band], decimal),
        ]
        for band, scores, counts in zip(BANDS, ranges, triage.counts.T.tolist(), strict=True)
    ]
    columns = ["Band", f"Actually {negative}", f"Actually {positive}", "Likelihood ratio"]
    return Table(f"The three outcomes, at {where(triage)}", columns, rows)


def what_it_does(band: ReviewBand, forms: Sequence[str]) -> str:
    missed, positives = band.counts.item(1, 0), band.counts[1].sum().item()
    reviewed = percent(band.share_reviewed.value)
    return (
        f"sends {reviewed} of all to review, and wrongly clears {out_of(missed, positives, forms)}"
    )


def instruction(analysis: Analysis, forms: Sequence[str] = ()) -> str:
    band, lead = analysis.advised_band, _ORIGINS[analysis.model.origin]
    low, high = map(threshold_text, (band.clear_below, band.flag_from))
    text = f"clear scores under {low}, and flag those of {high} or more"
    text += f": that {what_it_does(band, forms)}" if forms else ""
    if low == high:
        text = f"no review is needed: flagging scores of {high} or more meets every limit"
        if analysis.choice.verdict == "bad":
            rows = rows_word(analysis, analysis.design.reported_on)
            text = f"flag scores of {high} or more, with no review; but the {rows} break the limits"
    return f"{lead}{text}" if lead else capitalised(text)


def answer(analysis: Analysis) -> Answer:
    choice, design = analysis.choice, analysis.design
    new, tuned = "expected on new data", "on these rows, where it was tuned"
    if choice.tuning:
        new = f"on the {rows_word(analysis, design.reported_on)}"
        tuned = f"where it was chosen, on the {rows_word(analysis, design.tuned_on)}"
    facts = [
        Fact(
            f"Sent to review, {new}", percent(choice.held_out), f"{percent(choice.value)} {tuned}"
        ),
        Fact(f"Recall {new}", percent(choice.held_out_recall), "flagged or sent to review"),
        Fact(f"Precision {new}", percent(choice.held_out_precision), "of what is flagged"),
    ]
    # The estimates are for the narrowest band, and a safe one is wider.
    blocks: list[Block] = [
        *[Facts(facts)] * (not analysis.is_safe_in_force),
        *limits_advice(analysis),
    ]
    forms = Wording.of(analysis).positives
    return Answer(
        f"{instruction(analysis, forms)}.", (), blocks, f"For the {goal_text(choice.objective)}"
    )
