"""The analyses that a request includes: in plain words for Explain, and in full for reports."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import asdict

from ..analysis import AnyAnalysis
from ..analysis.analysis import Analysis
from ..analysis.compare import ModelComparison
from ..analysis.multilabel import MultilabelAnalysis
from ..core.calibration import Calibration
from ..core.messages import InputError
from ..core.option_names import as_control
from . import calibration, comparison, decision, groups, multilabel
from .blocks import Block, Heading, Row, Text
from .decision_support import support
from .words import Wording


def verdicts(analysis: Analysis, included: Mapping[str, bool] | None = None) -> list[Block]:
    """Plain verdicts on what is `included`; by default, on all that the request asks about."""
    predictions, request = analysis.predictions, analysis.request
    if included is None:
        has_groups = bool(request.by) or request.includes.groups
        included = {
            "choice": bool(request.goal),
            "calibration": True,
            "comparison": True,
            "groups": has_groups,
        }
    answers, wording = list[Block](), Wording.of(analysis)
    with suppress(InputError):  # the Decide page says why
        if included.get("choice"):
            answers.append(decision.in_plain_words(analysis))
    if included.get("calibration") and isinstance(analysis.calibration, Calibration):
        answers.append(calibration.verdict(analysis))
    if included.get("comparison") and len(predictions.models) > 1:
        pair = ModelComparison(analysis).comparison
        answers.append(comparison.verdict(predictions, pair, wording.case, is_plain=True))
    with suppress(InputError):  # the Groups page says why
        if included.get("groups"):
            answers += [
                groups.verdict(analysis.groups(column), analysis)
                for column in analysis.group_columns
            ]
    return [Row(answers[at : at + 2]) for at in range(0, len(answers), 2)]


def applicable(analysis: AnyAnalysis) -> dict[str, bool]:
    """The fields of `Includes` that mean something for this data, and whether each is in."""
    request, dataset = analysis.request, analysis.dataset
    applies = {"comparison": len(dataset.model_names) > 1}
    if isinstance(analysis, Analysis):
        applies["choice"] = analysis.threshold is not None
        applies["calibration"] = analysis.model.kind in ("probability", "confidence")
        applies["groups"] = bool(request.by or dataset.other_columns)
    else:  # calibration and groups are for one label at a time
        applies["choice"] = analysis.has_thresholds
    usual = {"choice": request.goal is not None, "calibration": True}
    return {
        name: usual[name] if is_in is None else is_in
        for name, is_in in asdict(request.includes).items()
        if applies.get(name)
    }


def of_model(analysis: Analysis) -> list[Block]:
    includes, blocks = analysis.request.includes, list[Block]()
    is_in = applicable(analysis)
    if is_in.get("choice"):
        blocks += _or_why_not(
            "No threshold could be chosen",
            lambda: [decision.answer(analysis), *support(analysis)],
        )
    if includes.calibration or is_in.get("calibration"):
        blocks.append(calibration.details(analysis))
    if includes.groups:
        blocks += _or_why_not("There are no groups", lambda: _groups(analysis))
    return blocks


def of_models(analysis: Analysis) -> list[Block]:
    if not applicable(analysis).get("comparison"):
        return []
    predictions = analysis.predictions
    return [
        Heading("Which model is better?"),
        comparison.verdict(predictions, ModelComparison(analysis).comparison),
        comparison.leaderboard(predictions, analysis.results),
    ]


def of_labels(analysis: MultilabelAnalysis) -> list[Block]:
    is_in, blocks = applicable(analysis), list[Block]()
    if is_in.get("choice"):
        blocks += _or_why_not(
            "No thresholds could be chosen",
            lambda: [multilabel.answer(analysis), multilabel.table(analysis)],
        )
    if is_in.get("comparison"):
        blocks.append(multilabel.models_table(analysis))
    return blocks


def _groups(analysis: Analysis) -> list[Block]:
    blocks = list[Block]()
    for column in analysis.group_columns:
        blocks += groups.verdict_and_table(analysis.groups(column), analysis, groups.MOST_DRAWN)
    return blocks


def _or_why_not(failure: str, build: Callable[[], list[Block]]) -> list[Block]:
    """The built blocks, or why there are none: a part asked for is never left out in silence."""
    try:
        return build()
    except InputError as error:
        return [Text(f"{failure}. {error.said(as_control)}", "bad")]
