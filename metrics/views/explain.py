"""The model in plain words. What follows the slider is written in `web/sentences.js`."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.multilabel import MultilabelAnalysis
from ..core import top_confusions
from ..core.baselines import against_baseline, baselines
from ..core.evaluation import ModelResult, confusion_matrix
from ..core.intervals import Estimate, proportion
from ..core.losses import log_losses, worst_case
from ..core.predictions import Model, Predictions
from ..core.thresholds import default_threshold
from . import check, notes, study_design
from .blocks import Answer, Block, Figure, Live, Row
from .explorer import operating_point
from .figures import WRONG, axis, dot, intervals_figure, line, plot, share_axis
from .multiclass import confusion_sentence, rarely_found
from .numbers import in_words, interval, percent, rough_percent
from .words import ENOUGH_TO_SHOW, Wording, named, shortened

MOST_DRAWN = 12


def summary(analysis: Analysis, *, with_tour: bool = False) -> list[Block]:
    predictions, model, result = analysis.predictions, analysis.model, analysis.result
    wording = Wording.of(analysis)
    if not predictions.is_binary:
        return [notes.beside(analysis, "counts"), *_many_classes(analysis, wording)]
    pin = None if analysis.pin is None else operating_point(predictions, model, analysis.pin)
    words = story_words(analysis)
    blocks: list[Block] = [notes.beside(analysis, "counts"), Live("story", {"words": words}, pin)]
    if with_tour:
        log_loss = _log_loss_step(predictions, model, result, wording)
        tour = {"words": words, "auc": result.metrics["roc_auc"], "logLoss": log_loss}
        blocks.append(Live("tour", tour))
    return blocks


def story(analysis: MultilabelAnalysis) -> list[Block]:
    """The plain summary of a multilabel model."""
    wording = Wording.of(analysis)
    plural = wording.case[1]
    finds = _by_label(analysis, "recall", "It finds {}", f"{{}} {plural}", "Share found")
    is_right = _by_label(
        analysis, "precision", "It is right in {}", "{} flags", "Flags that are right"
    )
    questions = {"What does it find?": finds, "Can its flags be trusted?": is_right}
    by_label = [replace(answer, question=asked) for asked, answer in questions.items() if answer]
    rows = [Row(row) for row in (by_label, _against_nothing(analysis, plural)) if row]
    return [notes.beside(analysis, "counts"), _lead(analysis, wording), *rows]


def story_words(analysis: Analysis) -> dict[str, Any]:
    """The words and the scale from which the browser writes its two-class sentences."""
    predictions, model, wording = analysis.predictions, analysis.model, Wording.of(analysis)
    positives = wording.positives
    # The scale suits the usual threshold, and then holds still while the slider moves.
    caught = confusion_matrix(predictions, model, default_threshold(predictions, model)).item(1, 1)
    rarest = min(predictions.class_sizes)
    rarest = min(rarest, ENOUGH_TO_SHOW * caught) if caught else rarest
    return {
        "case": wording.case,
        "positive": wording.positive,
        "positiveCase": positives,
        "action": wording.action,
        "scale": wording.scale_for(rarest, predictions.total),
        "footing": study_design.basis(analysis, positives),
        "yes": check.yes(analysis),
        "tested": study_design.tested_positives(analysis, positives),
    }


def beats_baseline(analysis: AnyAnalysis, accuracy: Estimate, baseline: float) -> str:
    words = {"fine": f"{check.yes(analysis)}.", "bad": "No.", "cannot-tell": "Cannot tell."}
    return words[against_baseline(accuracy, baseline)]


def _log_loss_step(
    predictions: Predictions, model: Model, result: ModelResult, wording: Wording
) -> dict[str, Any] | None:
    average = result.metrics["log_loss"].value
    if average is None:
        return None
    chance, loss = worst_case(predictions.sweep(model))
    singular, plural = wording.case
    chances = np.geomspace(max(min(chance, 0.01), 1e-16), 1, 160)
    figure = plot(
        [line(chances, log_losses(chances)), dot(chance, loss, f"Its worst {singular}", WRONG)],
        share_axis("Chance that the model gave to what really happened"),
        axis("Penalty", rangemode="tozero", hoverformat=".2f"),
    )
    given = percent(chance) if chance >= 1e-6 else "next to no"
    times = round(loss / average)
    weight = f" That one costs as much as {times:,} average {plural}." if times > 1 else ""
    return {
        "text": [
            "Each score is a bet. Log loss charges little for a hesitant mistake and a great deal "
            "for a confident one, because people act on confident answers.",
            f"For its worst {singular}, this model gave {given} chance to what really happened."
            + weight,
        ],
        "figure": figure,
    }


def _many_classes(analysis: Analysis, wording: Wording) -> list[Block]:
    predictions, result = analysis.predictions, analysis.result
    singular, plural = wording.case
    cases, right = predictions.total, result.confusion.trace().item()
    scale = wording.scale_for(min(right, cases - right), cases)
    scaled = round(right * scale / cases)
    accuracy = result.metrics["accuracy"]
    no_model = baselines(predictions.class_sizes)
    majority, random = (no_model[name]["accuracy"].value or 0 for name in ("majority", "random"))
    always = named(predictions.majority)
    shares = {
        "This model": accuracy,
        f"Always {always}": no_model["majority"]["accuracy"],
        "Guessing": no_model["random"]["accuracy"],
    }
    verdict = beats_baseline(analysis, accuracy, majority)
    against_guessing = Answer(
        f"{verdict} It is right {rough_percent(accuracy.value)} of the time.",
        [
            f"Always answering {always} is right {rough_percent(majority)} of the time, and "
            f"guessing {rough_percent(random)}."
        ],
        [_shares_figure("Share of answers that are right", shares)],
        "Is it better than doing nothing, or guessing?",
    )
    among = f"It chooses among {len(predictions.classes):,} possible answers."
    expected = f"Expect {interval(accuracy, rough_percent)} right."
    return [
        Answer(
            f"Of {scale:,} {singular if scale == 1 else plural}, the model gets "
            f"{in_words(scaled, right)} right and {in_words(scale - scaled, cases - right)} wrong.",
            [f"{among} {study_design.basis(analysis)}".strip()],
            [Live("presentButton", {})],
        ),
        *rarely_found(predictions, result),
        Row([_strengths(analysis), _common_confusions(analysis)]),
        Row([against_guessing, _how_sure(analysis, accuracy, expected, predictions.cases)]),
    ]


def _how_sure(analysis: AnyAnalysis, estimate: Estimate, expected: str, tested: int) -> Answer:
    """The range to expect on new cases, or why there is none."""
    basis = f"That holds for new {Wording.of(analysis).case[1]} like the {tested:,} tested here."
    if estimate.low is None:
        expected, basis = "We cannot say.", "The test is too small."
        if isinstance(analysis, Analysis):
            basis = f"The test has only {study_design.subjects(analysis)}."
    figure = _shares_figure("The likely range", {"This model": estimate})
    return Answer(expected, [basis], [] if estimate.value is None else [figure], "How sure are we?")


def _shares_figure(title: str, shares: dict[str, Estimate]) -> Figure:
    return intervals_figure(title, [*shares], [*shares.values()], percent, is_full_scale=True)


def _strengths(analysis: Analysis) -> Answer:
    result, wording = analysis.result, Wording.of(analysis)
    recalls = {name: each["recall"] for name, each in result.per_class.items()}
    sizes = dict(zip(analysis.predictions.classes, result.evidence.sum(1).tolist(), strict=True))
    judged = [name for name in recalls if sizes[name] >= top_confusions.TOO_FEW_CASES]
    names = _best_first(recalls, judged)
    best, worst = recalls[names[0]].value, recalls[names[-1]].value
    if best == worst:
        text = f"It finds {rough_percent(best)} of every class."
    else:
        text = (
            f"It finds {rough_percent(best)} of {wording.members(names[0])}, but "
            f"{rough_percent(worst)} of {wording.members(names[-1])}."
        )
    figure, details = _best_and_worst("Share found", recalls, names, "classes")
    if len(judged) < 2:
        details.append(f"Each class has few {wording.case[1]}, so these shares are rough.")
    return Answer(text, details, [figure], "What is it good and bad at?")


def _best_first(rates: dict[str, Estimate], judged: list[str]) -> list[str]:
    """The names with enough cases to judge or, failing two of those, all that have a rate."""
    known = [name for name, rate in rates.items() if rate.value is not None]
    return sorted(judged if len(judged) > 1 else known, key=lambda name: -(rates[name].value or 0))


def _best_and_worst(
    title: str, rates: dict[str, Estimate], names: list[str], noun: str
) -> tuple[Figure, list[str]]:
    """A figure of the rates at both ends of `names`, and a sentence if any are left out."""
    details = []
    if len(names) > MOST_DRAWN:
        details.append(f"The best and the worst of {len(names):,} {noun} are drawn.")
        names = names[: MOST_DRAWN // 2] + names[-MOST_DRAWN // 2 :]
    return intervals_figure(title, names, [rates[name] for name in names], percent), details


def _common_confusions(analysis: Analysis) -> Answer:
    predictions, result, wording = analysis.predictions, analysis.result, Wording.of(analysis)
    question, classes = "What does it mix up?", predictions.classes
    confusions = top_confusions.most_common(result.confusion, min(len(classes), MOST_DRAWN))
    if not confusions:
        return Answer("Nothing: every answer is right.", question=question)
    names, labels = (
        [f"{words[each.actual]} called {words[each.predicted]}" for each in confusions]
        for words in (classes, shortened(classes, 16))
    )
    sizes, size_ratio = predictions.class_sizes, result.size_ratio.of
    shares = [
        proportion(each.cases, sizes[each.actual], size_ratio=size_ratio("recall", each.actual))
        for each in confusions
    ]
    figure = intervals_figure(
        "The commonest mix-ups",
        names,
        shares,
        percent,
        stands_out=[True] * len(confusions),
        labels=labels,
    )
    return Answer(
        f"{confusion_sentence(classes, confusions[0], wording)}.",
        blocks=[figure],
        question=question,
    )


def _lead(analysis: MultilabelAnalysis, wording: Wording) -> Answer:
    result, (singular, plural) = analysis.result, wording.case
    values = {key: each.value for key, each in result.metrics.items()}
    details = [f"Each {singular} can have any of {len(analysis.labels):,} labels, or none."]
    details += filter(None, [study_design.basis(analysis)])
    clean, flagged = result.baseline["exact_match"].value, values["share_flagged"]
    if clean is None or flagged is None:
        return Answer(f"No {singular} can be judged on every label.", details)
    is_weighted = analysis.dataset.cases.sampling.weight is not None
    cases = float(result.complete_rows) if is_weighted else result.complete_rows
    scale = wording.scale_for((1 - clean) * cases, cases)

    def some(share: float | None) -> str:
        return in_words(round((share or 0) * scale), share or 0)

    text = (
        f"Of {scale:,} {singular if scale == 1 else plural}, {some(1 - clean)} should get a label. "
        f"The model flags {some(flagged)}{f' to {wording.action}' * bool(wording.action)}"
    )
    if "share_reviewed" in values:
        text += f", and sends {some(values['share_reviewed'])} to review"
    details[0] += (
        f" The model gets every label right for {some(values['exact_match'])} of the {scale:,}."
    )
    return Answer(f"{text}.", details, [Live("presentButton", {})])


def _by_label(
    analysis: MultilabelAnalysis, key: str, lead: str, of: str, title: str
) -> Answer | None:
    """The best and worst labels by one rate. `lead` takes the share, and `of` the label."""
    rates = {label: each.result.metrics[key] for label, each in analysis.labels.items()}
    judged = [label for label in rates if not analysis.is_too_rare(label)]
    judged = [label for label in judged if rates[label].value is not None]
    names = _best_first(rates, judged)
    if not names:
        return None
    best, worst = (
        f"{rough_percent(rates[name].value)} of {of.replace('{}', named(name), 1)}"
        for name in (names[0], names[-1])
    )
    is_even = rough_percent(rates[names[0]].value) == rough_percent(rates[names[-1]].value)
    text = lead.format(
        best if len(names) == 1 else f"{best}, {'and' if is_even else 'but'} {worst}"
    )
    figure, details = _best_and_worst(title, rates, names, "labels")
    if len(judged) < 2:
        details.append("Each label is rare in the test, so these shares are rough.")
    return Answer(f"{text}.", details, [figure])


def _against_nothing(analysis: MultilabelAnalysis, plural: str) -> list[Answer]:
    result = analysis.result
    right, idle = result.metrics["exact_match"], result.baseline["exact_match"].value
    if right.value is None or idle is None:
        return []
    verdict = beats_baseline(analysis, right, idle)
    shares = {"This model": right, "Flagging nothing": Estimate(idle)}
    compared = _shares_figure(f"Share of {plural} with every label right", shares)
    caught = result.metrics["recall_micro"]
    expected = f"Expect it to find {interval(caught, rough_percent)} of the labels that apply."
    return [
        Answer(
            f"{verdict} It gets every label right for {rough_percent(right.value)} of {plural}.",
            [f"Flagging nothing does so for {rough_percent(idle)}, but it finds nothing."],
            [compared],
            "Is it right more often than doing nothing?",
        ),
        _how_sure(analysis, caught, expected, analysis.dataset.cases.tested),
    ]
