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
from .blocks import Answer, Block, Live, Row
from .explorer import operating_point
from .figures import WRONG, axis, dot, intervals_figure, line, plot, share_axis
from .multiclass import confusion_sentence, rarely_found
from .notes import beside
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


def story_words(analysis: Analysis) -> dict[str, Any]:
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


def beats_baseline(analysis: AnyAnalysis, accuracy: Estimate, baseline: float) -> str:
    words = {"fine": f"{check.yes(analysis)}.", "bad": "No.", "cannot-tell": "Cannot tell."}
    return words[against_baseline(accuracy, baseline)]


def _many_classes(analysis: Analysis, wording: Wording) -> list[Block]:
    predictions, result = analysis.predictions, analysis.result
    singular, plural = wording.case
    cases, right = predictions.total, result.confusion.trace().item()
    scale = wording.scale_for(min(right, cases - right), cases)
    scaled = round(right * scale / cases)
    accuracy = result.metrics["accuracy"]
    dumb = baselines(predictions.class_sizes)
    majority, random = (dumb[name]["accuracy"].value or 0 for name in ("majority", "random"))
    verdict = beats_baseline(analysis, accuracy, majority)
    compared = intervals_figure(
        "Share of answers that are right",
        ["This model", f"Always {named(predictions.majority)}", "Guessing"],
        [accuracy, dumb["majority"]["accuracy"], dumb["random"]["accuracy"]],
        percent,
        is_full_scale=True,
    )
    sure = intervals_figure(
        "The likely range", ["This model"], [accuracy], percent, is_full_scale=True
    )
    among = f"It chooses among {len(predictions.classes):,} possible answers."
    expected = f"Expect {interval(accuracy, rough_percent)} right."
    basis = f"That holds for new {plural} like the {predictions.cases:,} tested here."
    if accuracy.low is None:
        expected, basis = "We cannot say.", f"The test has only {study_design.subjects(analysis)}."
    return [
        Answer(
            f"Of {scale:,} {singular if scale == 1 else plural}, the model gets "
            f"{in_words(scaled, right)} right and {in_words(scale - scaled, cases - right)} wrong.",
            [f"{among} {study_design.basis(analysis)}".strip()],
            [Live("presentButton", {})],
        ),
        *rarely_found(predictions, result),
        Row(
            [
                _strengths(predictions, result, wording),
                _common_confusions(predictions, result, wording),
            ]
        ),
        Row(
            [
                Answer(
                    f"{verdict} It is right {rough_percent(accuracy.value)} of the time.",
                    [
                        f"Always answering {named(predictions.majority)} is right "
                        f"{rough_percent(majority)} of the time, and guessing "
                        f"{rough_percent(random)}."
                    ],
                    [compared],
                    "Is it better than doing nothing, or guessing?",
                ),
                Answer(expected, [basis], [sure], "How sure are we?"),
            ]
        ),
    ]


def _strengths(predictions: Predictions, result: ModelResult, wording: Wording) -> Answer:
    recalls = {name: each["recall"] for name, each in result.per_class.items()}
    sizes = dict(zip(predictions.classes, result.evidence.sum(1).tolist(), strict=True))
    judged = [name for name in recalls if sizes[name] >= top_confusions.TOO_FEW_CASES]
    names = (
        judged if len(judged) > 1 else [name for name in recalls if recalls[name].value is not None]
    )
    names.sort(key=lambda name: -(recalls[name].value or 0))
    best, worst = recalls[names[0]].value, recalls[names[-1]].value
    if best == worst:
        text = f"It finds {rough_percent(best)} of every class."
    else:
        text = (
            f"It finds {rough_percent(best)} of {wording.members(names[0])}, but "
            f"{rough_percent(worst)} of {wording.members(names[-1])}."
        )
    details = []
    if len(names) > MOST_DRAWN:
        details.append(f"The best and the worst of {len(names):,} classes are drawn.")
        names = names[: MOST_DRAWN // 2] + names[-MOST_DRAWN // 2 :]
    if len(judged) < 2:
        details.append(f"Each class has few {wording.case[1]}, so these shares are rough.")
    figure = intervals_figure("Share found", names, [recalls[name] for name in names], percent)
    return Answer(text, details, [figure], "What is it good and bad at?")


def _common_confusions(predictions: Predictions, result: ModelResult, wording: Wording) -> Answer:
    question, classes = "What does it mix up?", predictions.classes
    found = top_confusions.most_common(result.confusion, min(len(classes), MOST_DRAWN))
    if not found:
        return Answer("Nothing: every answer is right.", question=question)
    names, labels = (
        [f"{words[each.actual]} called {words[each.predicted]}" for each in found]
        for words in (classes, shortened(classes, 16))
    )
    sizes, size_ratio = predictions.class_sizes, result.size_ratio.of
    shares = [
        proportion(each.cases, sizes[each.actual], size_ratio=size_ratio("recall", each.actual))
        for each in found
    ]
    figure = intervals_figure(
        "The commonest mix-ups",
        names,
        shares,
        percent,
        stands_out=[True] * len(found),
        labels=labels,
    )
    return Answer(
        f"{confusion_sentence(classes, found[0], wording)}.", blocks=[figure], question=question
    )


def story(whole: MultilabelAnalysis) -> list[Block]:
    wording = Wording.of(whole)
    plural = wording.case[1]
    finds = _by_label(whole, "recall", "It finds {}", f"{{}} {plural}", "Share found")
    is_right = _by_label(
        whole, "precision", "It is right in {}", "{} flags", "Flags that are right"
    )
    rows = [
        [
            replace(answer, question=question)
            for answer, question in (
                (finds, "What does it find?"),
                (is_right, "Can its flags be trusted?"),
            )
            if answer
        ],
        _against_nothing(whole, plural),
    ]
    return [
        beside(whole, "counts"),
        _lead(whole, wording),
        *(Row(row) for row in rows if row),
    ]


def _lead(whole: MultilabelAnalysis, wording: Wording) -> Answer:
    result, (singular, plural) = whole.result, wording.case
    found = {key: each.value for key, each in result.metrics.items()}
    details = [f"Each {singular} can have any of {len(whole.labels):,} labels, or none."]
    details += filter(None, [study_design.basis(whole)])
    clean, flagged = result.baseline["exact_match"].value, found["share_flagged"]
    if clean is None or flagged is None:
        return Answer(f"No {singular} can be judged on every label.", details)
    is_weighted = whole.dataset.cases.sampling.weight is not None
    cases = float(result.complete_rows) if is_weighted else result.complete_rows
    scale = wording.scale_for((1 - clean) * cases, cases)

    def some(share: float | None) -> str:
        return in_words(round((share or 0) * scale), share or 0)

    text = (
        f"Of {scale:,} {singular if scale == 1 else plural}, {some(1 - clean)} should get a label. "
        f"The model flags {some(flagged)}{f' to {wording.action}' * bool(wording.action)}"
    )
    if "share_reviewed" in found:
        text += f", and sends {some(found['share_reviewed'])} to review"
    details[0] += (
        f" The model gets every label right for {some(found['exact_match'])} of the {scale:,}."
    )
    return Answer(f"{text}.", details, [Live("presentButton", {})])


def _by_label(whole: MultilabelAnalysis, key: str, lead: str, of: str, title: str) -> Answer | None:
    """The best and the worst. `lead` takes the share, and `of` the label."""
    rates = {label: each.result.metrics[key] for label, each in whole.labels.items()}
    known = [label for label, rate in rates.items() if rate.value is not None]
    judged = [label for label in known if not whole.is_too_rare(label)]
    names = sorted(judged if len(judged) > 1 else known, key=lambda name: -(rates[name].value or 0))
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
    details = []
    if len(names) > MOST_DRAWN:
        details.append(f"The best and the worst of {len(names):,} labels are drawn.")
        names = names[: MOST_DRAWN // 2] + names[-MOST_DRAWN // 2 :]
    if len(judged) < 2:
        details.append("Each label is rare in the test, so these shares are rough.")
    figure = intervals_figure(title, names, [rates[name] for name in names], percent)
    return Answer(f"{text}.", details, [figure])


def _against_nothing(whole: MultilabelAnalysis, plural: str) -> list[Answer]:
    result = whole.result
    right, idle = result.metrics["exact_match"], result.baseline["exact_match"].value
    if right.value is None or idle is None:
        return []
    verdict = beats_baseline(whole, right, idle)
    compared = intervals_figure(
        f"Share of {plural} with every label right",
        ["This model", "Flagging nothing"],
        [right, Estimate(idle)],
        percent,
        is_full_scale=True,
    )
    caught = result.metrics["recall_micro"]
    expected = f"Expect it to find {interval(caught, rough_percent)} of the labels that apply."
    basis = f"That holds for new {plural} like the {whole.dataset.cases.tested:,} tested here."
    if caught.low is None:
        expected, basis = "We cannot say.", "The test is too small."
    sure = intervals_figure(
        "The likely range", ["This model"], [caught], percent, is_full_scale=True
    )
    return [
        Answer(
            f"{verdict} It gets every label right for {rough_percent(right.value)} of {plural}.",
            [f"Flagging nothing does so for {rough_percent(idle)}, but it finds nothing."],
            [compared],
            "Is it right more often than doing nothing?",
        ),
        Answer(expected, [basis], [sure] * (caught.value is not None), "How sure are we?"),
    ]
