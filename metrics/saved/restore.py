"""Restoring a saved analysis on its own data or on new predictions, whose columns may differ."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..analysis import analyse
from ..analysis.analysis import Analysis
from ..analysis.from_options import chooses_threshold, overridden
from ..analysis.multilabel import MultilabelAnalysis
from ..analysis.request import Request
from ..core.messages import InputError, listed, quoted
from ..core.option_names import option
from ..reading.dataset import ParsedFiles, columns
from ..reading.options import NONE, ReadOptions, ScoreKind
from ..reading.roles.indicators import choose_label
from ..reading.table.labels import find_class
from .format import (
    AnySaved,
    Saved,
    SavedLabels,
    to_bytes,
)
from .save import decision_of, output_columns, source_of
from .schema import Decision

_STEPS = {
    "percent": "as percentages",
    "exp": "as logarithms",
    "softmax": "as logits",
    "confidence": "as the confidence in the answer",
    "reversed": "reversed",
}
_REREADING = {"positive", "reverse", "score_kind"}

# What new predictions can do without, and the choices that go with each.
_OPTIONAL = {"split": ("report_on", "tune_on"), "model_column": ("model",), "subject": ()}


def is_its_data(saved: AnySaved, table: ParsedFiles) -> bool:
    return sorted(f.sha256 for f in saved.data) == sorted(f.sha256 for f in table.files)


def restored(
    saved: AnySaved, table: ParsedFiles, options: Mapping[str, Any] | None = None
) -> Request:
    """The request for this data, at the saved threshold unless `options` set or choose another."""
    options = options or {}
    saved = narrowed(saved, options)
    given = {
        name.removeprefix("no_") for name, each in options.items() if each not in (None, (), False)
    }
    request = overridden(saved.request, options)
    if isinstance(saved, SavedLabels):
        whole = _of_saved_labels(saved, table, request, given)
        request = whole.request
        for label, own in saved.labels.items():
            _check_same_decision(own.decision, whole.labels[label], given)
            request = _as_decided(saved, own.decision, whole.labels[label], request, options)
        return _against(saved, table, request, options)
    reading, column = _remapped(saved, request.reading, table, given)
    analysis = _of_saved_model(
        saved, analysed_alone(table, replace(request, reading=reading)), column, given
    )
    if source_of(analysis).transform.names != saved.decision.steps and not given & _REREADING:
        analysis = _read_alike(saved, analysis)
    _check_same_decision(
        saved.decision, analysis, given | {"score"} if _is_guessed(saved) else given
    )
    request = _as_decided(saved, saved.decision, analysis, analysis.request, options)
    return _against(saved, table, request, options)


def analysed_alone(table: ParsedFiles, request: Request) -> Analysis:
    """The analysis for a request that was saved for one truth."""
    if isinstance(analysis := analyse(table, request), Analysis):
        return analysis
    raise InputError(
        f"The saved analysis is of one truth, and {quoted(table.name)} has several labels. "
        f"Name one with {option('label')}."
    )


def narrowed(saved: AnySaved, options: Mapping[str, Any]) -> AnySaved:
    """The saved analysis of the one label that the options name, if they name one."""
    if not isinstance(saved, SavedLabels) or not (label := options.get("label")):
        return saved
    return saved.of_label(choose_label([*saved.labels], label))


def _against(
    saved: AnySaved, table: ParsedFiles, request: Request, options: Mapping[str, Any]
) -> Request:
    if is_its_data(saved, table):
        return request
    # The saved remarks are about other results.
    words = replace(request.words, remarks=options.get("remarks") or "")
    return replace(request, words=words, against=to_bytes(saved).decode())


def _check_same_decision(saved: Decision, analysis: Analysis, given: Collection[str]) -> None:
    """Raises `InputError` unless the request, on this data, makes the decision that was saved."""
    now, renamed = decision_of(analysis), {"score", "predicted", "classes"} & {*given}
    if saved.model_name and now.model_name not in (None, saved.model_name) and "model" not in given:
        raise InputError(
            f"The saved decision is for the model {quoted(saved.model_name)}, and the column "
            f"{quoted(now.model_column)} of this file names {quoted(now.model_name)}. To use "
            f"that one in its place, say so with {option('model', now.model_name)}."
        )
    if saved.positive is None or now.positive is None or {*given} & _REREADING:
        return
    score = decision_of(analysis, saved.columns).score
    is_pooled_alike = {"subject", "per_subject"}.isdisjoint(given)
    pooling = [(each.subject, each.per_subject) for each in (saved, now)]
    is_same_score = (
        renamed or not is_pooled_alike or (saved.score, pooling[0]) == (score, pooling[1])
    )
    with suppress(InputError):
        positive = find_class(saved.positive, analysis.predictions.classes)
        if is_same_score and positive == now.positive:
            return
    raise InputError(
        f"The saved decision flags {quoted(saved.positive)} by {quoted(saved.score, 120)}, but its "
        f"request flags {quoted(now.positive)} by {quoted(score, 120)}. If it has been edited, "
        "restore it, or save it again from its data."
    )


def _as_decided(
    saved: AnySaved,
    decision: Decision,
    analysis: Analysis,
    request: Request,
    options: Mapping[str, Any],
) -> Request:
    threshold = decision.threshold
    if chooses_threshold(options):
        return request
    if analysis.clear_below != decision.clear_below and options.get("clear_below") is None:
        request = request.with_band(analysis.scope, decision.clear_below)
    if is_its_data(saved, analysis.dataset.table) and analysis.threshold == threshold:
        return request
    if threshold is not None and analysis.threshold is None:
        rows = analysis.predictions
        lack = "no scores" if rows.is_binary else f"the classes {listed(rows.classes)}"
        raise InputError(
            f"The saved threshold separates two classes by a score, and this file has {lack}."
        )
    return request if threshold is None else request.at_threshold(analysis.scope, threshold)


def _is_guessed(saved: Saved) -> bool:
    """Whether the outputs' columns must be guessed, as they were saved from unnamed arrays."""
    return not (saved.request.reading.score or saved.request.reading.predicted)


def _of_saved_model(
    saved: Saved, analysis: Analysis, column: str | None, given: Collection[str]
) -> Analysis:
    wanted, models = saved.decision.model, analysis.of_each_model
    alike = [each for each in models if column in output_columns(each)]
    same = [each for each in alike or models if each.model.name == wanted] or [
        each
        for each in alike
        if (source_of(each).named or ("", ""))[1] == saved.decision.model_name
    ]
    is_named = any(name in given for name in ("score", "predicted", "model"))
    may_stand_alone = _is_guessed(saved) or saved.decision.model_name is not None
    is_chosen = is_named or (may_stand_alone and len(models) == 1)
    if found := same or (alike if len(alike) == 1 else models if is_chosen else []):
        return analysis if found[0].model is analysis.model else found[0]
    raise _other_model(wanted, (each.model.name for each in models))


def _of_saved_labels(
    saved: SavedLabels, table: ParsedFiles, request: Request, given: Collection[str]
) -> MultilabelAnalysis:
    reading, _ = _remapped(saved.of_label(next(iter(saved.labels))), request.reading, table, given)
    whole = analyse(table, replace(request, reading=reading))
    present = () if isinstance(whole, Analysis) else whole.dataset.labels
    absent = [label for label in saved.labels if label not in present]
    if isinstance(whole, Analysis) or absent:
        raise InputError(
            f"The saved analysis has {len(saved.labels):,} labels, and {quoted(table.name)} lacks "
            f"{listed(absent)}. Add them, or name one label with {option('label')}."
        )
    models = whole.of_each_model
    same = [each for each in models if each.model_name == saved.model or len(models) == 1]
    if not same:
        raise _other_model(saved.model, whole.dataset.model_names)
    for label, own in saved.labels.items():
        each = same[0].labels[label]
        if source_of(each).transform.names != own.decision.steps and not {*given} & _REREADING:
            raise _other_steps(own.decision.steps, each)
    return same[0]


def _other_model(wanted: str, names: Iterable[str]) -> InputError:
    return InputError(
        f"The saved decision is for the model {quoted(wanted)}, and this file has "
        f"{listed(names)}. Name the one to use with {option('score')}."
    )


def _read_alike(saved: Saved, analysis: Analysis) -> Analysis:
    """The analysis with the scores transformed as they were when saved, whatever they suggest."""
    steps, request = saved.decision.steps, analysis.request
    kinds: list[ScoreKind] = ["confidence" if "confidence" in steps else "positive", "logits"]
    for kind in kinds:
        try:
            reading = replace(request.reading, score_kind=kind)
            again = analysed_alone(analysis.dataset.table, replace(request, reading=reading))
            if source_of(again).transform.names == steps:
                return again
        except InputError:
            continue
    raise _other_steps(steps, analysis)


def _other_steps(steps: Sequence[str], analysis: Analysis) -> InputError:
    before, now = (
        " and ".join(_STEPS[step] for step in each) or "as they stand"
        for each in (steps, source_of(analysis).transform.names)
    )
    return InputError(
        f"The saved analysis read its scores {before}, but those in "
        f"{listed(output_columns(analysis))} can only be read {now}, so the saved "
        "threshold does not apply. Save the scores as they were saved before."
    )


def _remapped(
    saved: Saved, reading: ReadOptions, table: ParsedFiles, given: Collection[str]
) -> tuple[ReadOptions, str | None]:
    """The read options for this table's column names, and the saved model's first column there.

    The options in `given` are the user's own, and stay as they are.
    """
    if not table.sheets and "sheet" not in given:
        reading = replace(reading, sheet=None)
    present = columns(table, reading)

    def found(column: str) -> str | None:
        """A name that several files use has its file's name in front."""
        bare, spellings = column.partition(": ")[2], [column]
        for old, new in zip(saved.data, table.files, strict=False):
            spellings += [f"{new.name}: {bare}"] * (column == f"{old.name}: {bare}")
        spellings += [bare] * (column in saved.decision.columns and len(saved.data) > 1)
        return next((name for name in spellings if name in present), None)

    changes: dict[str, Any] = {}
    pooled_by = ["subject"] * bool(reading.per_subject)
    for role in ("truth", "score", "predicted", "count", "weight", *pooled_by):
        value = getattr(reading, role)
        if value in (None, NONE, ()) or role in given:
            continue
        is_output = isinstance(value, tuple)
        needed = (
            [name for name in value if name in saved.decision.columns] if is_output else [value]
        )
        if absent := [name for name in needed if not found(name)]:
            raise _lacking(role, absent, table, present)
        changes[role] = tuple(filter(None, map(found, value))) if is_output else found(value)
    for role, dependents in _OPTIONAL.items():
        if getattr(reading, role) not in (None, NONE, *present) and role not in given:
            changes |= {name: None for name in (role, *dependents) if name not in given}
    return replace(reading, **changes), next(map(found, saved.decision.columns), None)


def _lacking(
    role: str, absent: Sequence[str], table: ParsedFiles, present: Sequence[str]
) -> InputError:
    without = f", or go without ({option(role, NONE)})" * (role in ("count", "weight"))
    return InputError(
        f"The saved analysis reads its {role} from {listed(absent)}, which {quoted(table.name)} "
        f"lacks; it has {listed(present)}. Rename the column, or name another with "
        f"{option(role)}{without}."
    )
