"""An evaluation as the terminal shows it."""

from ..analysis import Analysis
from ..core import mixups
from ..core.catalogue import BY_KEY
from ..core.errors import quoted
from ..core.voices import as_flag
from ..multilabel import Multilabel
from . import design, findings, gate, label_summary, multiclass, reasons, triage
from .blocks import Answer, Block, Heading, Text
from .decision import what_it_does
from .numbers import decimal, threshold_text
from .tables import class_table, confusion_table, metrics_table
from .wording import Wording

MOST_IN_MATRIX = 12
MOST_CLASSES = 20


def summary(analysis: Analysis) -> list[Block]:
    blocks: list[Block] = [
        reading_line(analysis),
        *gate.on_other_data(analysis, as_flag),
        *(reasons.as_lines(analysis.dataset.reasons) if analysis.request.explains else []),
    ]
    if whole := Multilabel.of(analysis):
        return [*blocks, *label_summary.of_every_model(whole, as_flag)]
    blocks += findings.of_models(analysis)
    for each in analysis.of_each_model:
        blocks += [*model_summary(each), *findings.of_model(each)]
    return blocks


def reading_line(analysis: Analysis) -> Text:
    dataset = analysis.dataset
    reading = [
        f"{role.lower()} {name}" for role, name in (*dataset.summary, *design.columns(analysis))
    ]
    if not dataset.all_labels and (positive := analysis.predictions.positive) is not None:
        reading.append(f"positive class {quoted(positive)}")
    return Text(f"{dataset.table.name}: {'; '.join([*design.phrases(analysis), *reading])}.")


def model_summary(analysis: Analysis) -> list[Block]:
    predictions, result = analysis.predictions, analysis.result
    at = "" if result.threshold is None else f" at threshold {threshold_text(result.threshold)}"
    blocks: list[Block] = [Heading(f"{result.name}{at}")]
    if predictions.is_binary:
        forms = Wording.of(analysis).positives
        if band := analysis.triage:
            blocks += [
                Answer(f"It {triage.what_it_does(band, forms)}."),
                triage.table(analysis, band),
            ]
        lead = "Without review, it" if band else "It"
        blocks.append(Answer(f"{lead} {what_it_does(result.counts, forms)}."))
    else:
        blocks.append(Answer(multiclass.headline(predictions, result).text))
        blocks += multiclass.rarely_found(predictions, result)
    if len(predictions.classes) <= MOST_IN_MATRIX:
        blocks.append(confusion_table(predictions, result))
    if not predictions.is_binary:
        blocks.append(multiclass.mixup_table(analysis, most=5))
        shown = list(range(len(predictions.classes)))
        if len(shown) > MOST_CLASSES:
            shown = mixups.worst_first(result.evidence)[:MOST_CLASSES]
        blocks.append(class_table(predictions, result, shown, with_intervals=False))
    blocks.append(metrics_table(predictions, result))
    if folds := analysis.folds:
        name = BY_KEY[folds.metric].name
        blocks.append(Text(f"{name} within each fold: {design.over_folds(folds)}."))
    # Scores that come with counts have often been rounded, to make the table small.
    if predictions.sampling.count is not None and (result.auc_tie_margin or 0) >= 0.0005:
        margin = decimal(result.auc_tie_margin)
        blocks.append(
            Text(f"Scores tie. If rounding did that, it moved the AUC by at most {margin}.")
        )
    return blocks
