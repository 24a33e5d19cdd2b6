"""Each of Python's results as the blocks of its summary in a notebook."""

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import Any

from ..analysis import Analysis
from ..core.calibration import Calibration, NoCalibration
from ..core.catalogue import BY_KEY
from ..core.choice import Choice
from ..core.comparison import Comparison
from ..core.findings import Evaluation
from ..core.gate import Gate
from ..core.groups import GroupResult, RateTest
from ..core.label_findings import LabelsEvaluation
from ..core.notes import Note
from ..core.results import ModelResult
from ..core.voices import as_keyword
from ..multilabel import Multilabel
from . import calibration, comparison, decision, findings, gate, groups, label_summary, reasons
from .blocks import Answer, Block, Fact, Facts, Notes, Text, estimate_cell
from .notes import beside
from .numbers import format_of, threshold_text
from .summary import model_summary, reading_line
from .wording import Wording

MOST_NOTES = 8

_TWO_CLASSES = ("precision", "recall", "f1", "roc_auc")
_MANY_CLASSES = ("accuracy", "balanced_accuracy", "f1_macro", "roc_auc")


def of_result(result: object, analysis: Analysis) -> list[Block]:
    match result:
        case LabelsEvaluation():
            models = label_summary.of_every_model(Multilabel(analysis), as_keyword)
            checked = gate.on_other_data(analysis, as_keyword)
            return [reading_line(analysis), *checked, _notes(result.notes), *models]
        case Evaluation():
            return _evaluation(result, analysis)
        case ModelResult():
            return _model(analysis, result.notes)
        case Gate():
            said = _notes(getattr(result, "notes", ()))
            return [Answer(gate.sentence(result, as_keyword)), said, gate.table(result)]
        case Choice():
            return [decision.answer(analysis), beside(analysis)]
        case Calibration() | NoCalibration():
            return [calibration.details(analysis), beside(analysis)]
        case Comparison():
            places = dict.fromkeys(threshold_text(at) for at in result.thresholds if at is not None)
            where = f"at {' and '.join(reversed(places))}" if places else ""
            verdict = comparison.verdict(analysis.predictions, result)
            return [verdict, beside(analysis), comparison.paired_tests(result, where)]
        case GroupResult():
            return [groups.table([result], analysis.overall(result.column))]
        case RateTest():
            return [groups.spot_table([result], Wording.of(analysis))]
    raise TypeError(type(result))


def of_listing(items: Sequence[Any], noun: str, analysis: Analysis) -> list[Block]:
    blocks, wording = list[Block](), Wording.of(analysis)
    if noun == "weak spot":
        blocks += groups.weak_spots(analysis.scan(analysis.request.by), wording)
    elif not items:
        return [Text(f"There is no {noun}.")]
    elif noun == "group":
        for column, run in groupby(items, lambda group: group.column):
            found = list(run)
            blocks += [
                groups.verdict(found, wording),
                groups.table(found, analysis.overall(column)),
            ]
    else:
        blocks += findings.of_models(analysis)
    return [*blocks, beside(analysis, "counts")]


def _evaluation(result: Evaluation, analysis: Analysis) -> list[Block]:
    """Of several models, the leaderboard and then the one on show."""
    return [
        reading_line(analysis),
        *gate.on_other_data(analysis, as_keyword),
        _notes(result.notes),
        *findings.of_models(analysis),
        *_model(analysis, ()),
        *findings.of_model(analysis),
        *(reasons.as_lines(analysis.dataset.reasons) if analysis.request.explains else []),
    ]


def _model(analysis: Analysis, notes: Iterable[Note]) -> list[Block]:
    heading, answer, *rest = model_summary(analysis)
    found, facts = analysis.result.metrics, []
    for key in _TWO_CLASSES if analysis.predictions.is_binary else _MANY_CLASSES:
        cell = estimate_cell(found[key], format_of(key))
        facts.append(Fact(BY_KEY[key].name, cell.text, cell.sub or ""))
    return [heading, answer, _notes(notes), Facts(facts), *rest]


def _notes(notes: Iterable[Note]) -> Notes:
    texts = [note.text for note in notes]
    if len(texts) > MOST_NOTES:
        texts[MOST_NOTES:] = [f"{len(texts) - MOST_NOTES:,} more are in .notes."]
    return Notes(texts, len(texts))
