"""All that a request asks for, gathered for the JSON and for Python."""

from dataclasses import replace

from ..core.baselines import baselines
from ..core.choice import NEEDS_TWO_CLASSES
from ..core.messages import OTHER_DATA, InputError
from ..core.option_names import option
from ..core.results import Evaluation, Findings
from .analysis import Analysis
from .compare import ModelComparison


def evaluation_of(analysis: Analysis) -> Evaluation:
    """Every model with all that the request asks for. Raises `InputError` where it cannot."""
    request, rows = analysis.request, analysis.predictions
    if request.threshold.default is not None and not rows.is_binary:
        raise InputError(NEEDS_TWO_CLASSES)
    if request.threshold.default is not None and all(each.scores is None for each in rows.models):
        raise InputError("A threshold needs scores, and there are only predicted labels.")
    if request.real_rate.default is not None and analysis.design.real_rate is None:
        raise InputError(f"{option('real_rate')} needs two classes, with cases of each.")
    if request.goal:
        _ = analysis.objective  # a fault in this is no one model's
    for column in request.by:
        analysis.grouping(column)
    findings, notes = [], [*rows.notes, *[OTHER_DATA] * bool(request.against)]
    for each in analysis.of_each_model:
        prefix = f"{each.model.name}: " if len(rows.models) > 1 else ""
        try:
            findings.append(_findings(each))
        except InputError as error:
            raise InputError(f"{prefix}{error.sentence}") from None
        shared = [
            n for n in each.result.notes if all(n in other.notes for other in analysis.results)
        ]
        notes += [
            note if note in shared else replace(note, sentence=prefix + note.sentence)
            for note in each.result.notes
        ]
    return Evaluation(
        rows.cases,
        rows.rows_left_out,
        rows.classes,
        rows.positive,
        analysis.design,
        tuple(dict.fromkeys(notes)),
        baselines(rows.class_sizes),
        tuple(analysis.results),
        tuple(findings),
        ModelComparison(analysis).comparisons if len(rows.models) > 1 else (),
        analysis.dataset.reasons if request.explains else (),
    )


def _findings(analysis: Analysis) -> Findings:
    request, asked = analysis.request, analysis.request.clear_below.default
    if asked is not None and (analysis.threshold is None or asked > analysis.threshold):
        raise InputError(
            f"{option('clear_below')} needs a threshold at or above it "
            f"({option('threshold')}), on the scores of two classes."
        )
    return Findings(
        analysis.choice if request.goal else None,
        analysis.calibration if request.includes.calibration else None,
        [group for column in request.by for group in analysis.groups(column)],
        analysis.folds,
        analysis.triage,
    )
