"""An evaluation as the terminal and a notebook show it."""

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.multilabel import MultilabelAnalysis
from ..core import top_confusions
from ..core.messages import quoted
from ..core.option_names import OptionStyle, as_flag, option, worded
from ..core.registry import BY_KEY
from . import check, findings, multiclass, multilabel, review_band, study_design
from .blocks import Answer, Block, Heading, Text
from .decision import what_it_does
from .numbers import decimal, threshold_text
from .tables import class_table, confusion_table, metrics_table
from .words import Wording

MOST_IN_MATRIX = 12
MOST_CLASSES = 20
MOST_LABELS = 20


def summary(analysis: AnyAnalysis) -> list[Block]:
    blocks: list[Block] = [
        reading_line(analysis),
        *check.on_other_data(analysis, as_flag),
        *(study_design.as_lines(analysis.dataset.reasons) if analysis.request.explains else []),
    ]
    if isinstance(analysis, MultilabelAnalysis):
        return [*blocks, *of_every_model(analysis, as_flag)]
    blocks += findings.of_models(analysis)
    for each in analysis.of_each_model:
        blocks += [*model_summary(each), *findings.of_model(each)]
    return blocks


def reading_line(analysis: AnyAnalysis) -> Text:
    dataset = analysis.dataset
    reading = [
        f"{role.lower()} {name}"
        for role, name in (*dataset.summary, *study_design.columns(analysis))
    ]
    if isinstance(analysis, Analysis) and (positive := analysis.predictions.positive) is not None:
        reading.append(f"positive class {quoted(positive)}")
    return Text(f"{dataset.table.name}: {'; '.join([*study_design.phrases(analysis), *reading])}.")


def model_summary(analysis: Analysis) -> list[Block]:
    predictions, result = analysis.predictions, analysis.result
    at = "" if result.threshold is None else f" at threshold {threshold_text(result.threshold)}"
    blocks: list[Block] = [Heading(f"{result.name}{at}")]
    if predictions.is_binary:
        forms = Wording.of(analysis).positives
        if band := analysis.triage:
            blocks += [
                Answer(f"It {review_band.what_it_does(band, forms)}."),
                review_band.table(analysis, band),
            ]
        lead = "Without review, it" if band else "It"
        blocks.append(Answer(f"{lead} {what_it_does(result.counts, forms)}."))
    else:
        blocks.append(Answer(multiclass.headline(predictions, result).text))
        blocks += multiclass.rarely_found(predictions, result)
    if len(predictions.classes) <= MOST_IN_MATRIX:
        blocks.append(confusion_table(predictions, result))
    if not predictions.is_binary:
        blocks.append(multiclass.confusions_table(analysis, most=5))
        shown = list(range(len(predictions.classes)))
        if len(shown) > MOST_CLASSES:
            shown = top_confusions.worst_first(result.evidence)[:MOST_CLASSES]
        blocks.append(class_table(predictions, result, shown, with_intervals=False))
    blocks.append(metrics_table(predictions, result))
    if folds := analysis.folds:
        name = BY_KEY[folds.metric].name
        blocks.append(Text(f"{name} within each fold: {study_design.over_folds(folds)}."))
    # Scores that come with counts have often been rounded, to make the table small.
    if predictions.sampling.count is not None and (result.auc_tie_margin or 0) >= 0.0005:
        margin = decimal(result.auc_tie_margin)
        blocks.append(
            Text(f"Scores tie. If rounding did that, it moved the AUC by at most {margin}.")
        )
    return blocks


def of_every_model(analysis: MultilabelAnalysis, option_style: OptionStyle) -> list[Block]:
    request, models = analysis.request, analysis.of_each_model
    blocks: list[Block] = [multilabel.models_table(analysis)] if len(models) > 1 else []
    for each in models:
        blocks += [
            Heading(each.model_name),
            multilabel.headline(each),
            multilabel.label_table(each, MOST_LABELS, with_intervals=False),
            multilabel.averages_table(each),
        ]
        if request.goal:
            blocks += [multilabel.answer(each, option_style), multilabel.table(each, MOST_LABELS)]
    if request.by or request.includes.calibration:
        text = f"Groups and calibration are shown for one label at a time ({option('label')})."
        blocks.append(Text(worded(text, option_style)))
    return blocks
