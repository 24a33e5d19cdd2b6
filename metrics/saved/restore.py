"""Saving an analysis, and restoring it on the same data or on new predictions."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..analysis.analysis import Analysis
from ..analysis.multilabel import Multilabel, why_unmet, with_cuts
from ..analysis.options import chooses_threshold, overridden
from ..analysis.request import Request
from ..core.check import CheckResult, Doubt, of_labels, run_checks
from ..core.intervals import Estimate, undefined
from ..core.messages import InputError, listed, quoted
from ..core.objective import Costs, Limits
from ..core.option_names import option
from ..core.predictions import predicted
from ..core.reference import Reference, cost_of_mistakes, standardized
from ..reading.dataset import ParsedFiles, columns
from ..reading.encode.completeness import completeness
from ..reading.encode.extraction import ModelSource
from ..reading.options import ALL, NONE, ReadOptions, ScoreKind
from ..reading.roles.indicators import choose_label
from ..reading.roles.layout import ModelColumns
from ..reading.table.labels import find_class
from .format import (
    AnySaved,
    DataFile,
    Decision,
    Saved,
    SavedLabel,
    SavedLabels,
    parse_saved,
    pooled_formula,
)

_STEPS = {
    "percent": "as percentages",
    "exp": "as logarithms",
    "softmax": "as logits",
    "confidence": "as the confidence in the answer",
    "reversed": "reversed",
}
_RENAMED = ("truth", "score", "predicted", "count", "weight", "model")
_REREADING = {"positive", "reverse", "score_kind"}

# What new predictions can do without, and the choices that go with each.
_OPTIONAL = {"split": ("report_on", "tune_on"), "model_column": ("model",), "subject": ()}


def saved_from(analysis: Analysis) -> AnySaved:
    dataset, request, whole = analysis.dataset, analysis.request, Multilabel.of(analysis)
    if request.follows_aim and request.aim:
        for part in whole.labels.values() if whole else [analysis]:
            for each in part.of_each_model:
                request = with_cuts(request, each)
    # Every guess is settled, but for the part of a split: new predictions may have other parts.
    reading = replace(dataset.roles, report_on=request.reading.report_on)
    request = replace(request, reading=reading, follows_aim=False, explains=False, against="")
    if whole is None:
        return Saved(_files(dataset.table), _decision(analysis), request, _reference(analysis))
    labels = {
        label: SavedLabel(
            _decision(each), _reference(each), not (request.aim and why_unmet(whole.asked(label)))
        )
        for label, each in whole.labels.items()
    }
    return SavedLabels(_files(dataset.table), whole.model_name, dataset.size[0], labels, request)


def is_its_data(saved: AnySaved, table: ParsedFiles) -> bool:
    return sorted(f.sha256 for f in saved.data) == sorted(f.sha256 for f in table.files)


def restored(
    saved: AnySaved, table: ParsedFiles, options: Mapping[str, Any] | None = None
) -> Request:
    """With the saved threshold in force, unless `options` set or choose another."""
    options = options or {}
    saved = _narrowed(saved, options)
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
    reading, column = remapped(saved, request.reading, table, given)
    analysis = _of_saved_model(
        saved, Analysis(table, replace(request, reading=reading)), column, given
    )
    if _source(analysis).transform.names != saved.decision.steps and not given & _REREADING:
        analysis = _read_alike(saved, analysis)
    _check_same_decision(
        saved.decision, analysis, given | {"score"} if _is_guessed(saved) else given
    )
    request = _as_decided(saved, saved.decision, analysis, analysis.request, options)
    return _against(saved, table, request, options)


def _narrowed(saved: AnySaved, options: Mapping[str, Any]) -> AnySaved:
    """To the one label that the options name."""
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
    return replace(request, words=words, against=saved.to_bytes().decode())


def _check_same_decision(saved: Decision, analysis: Analysis, given: Collection[str]) -> None:
    """Raises `InputError` unless the request, on this data, makes the decision that was saved."""
    now, renamed = _decision(analysis), {"score", "predicted", "classes"} & {*given}
    if saved.model_name and now.model_name not in (None, saved.model_name) and "model" not in given:
        raise InputError(
            f"The saved decision is for the model {quoted(saved.model_name)}, and the column "
            f"{quoted(now.model_column)} of this file names {quoted(now.model_name)}. To use "
            f"that one in its place, say so with {option('model', now.model_name)}."
        )
    if saved.positive is None or now.positive is None or {*given} & _REREADING:
        return
    score = _decision(analysis, saved.columns).score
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


def checked(
    saved: AnySaved, table: ParsedFiles, margin: float = 0, options: Mapping[str, Any] | None = None
) -> tuple[CheckResult, Analysis]:
    saved = _narrowed(saved, options or {})
    analysis = Analysis(table, restored(saved, table, options))
    is_part_named = analysis.request.reading.report_on not in (None, ALL) or bool(
        (options or {}).get("report_on")
    )
    if isinstance(saved, Saved):
        analysis = _without_rivals(saved, analysis)
        return _gate(saved, analysis, margin, is_part_named), analysis
    labels, count = Multilabel(analysis).labels, len(saved.labels)
    gates = {
        name: _gate(saved.of_label(name), labels[name], margin, is_part_named, count)
        for name in saved.labels
    }
    return of_labels(gates, (saved.rows, analysis.dataset.size[0]), margin), analysis


def _without_rivals(saved: Saved, analysis: Analysis) -> Analysis:
    """Models are judged on the rows that they share, but another's gaps are not this one's."""
    rows, source, reading = analysis.predictions, _source(analysis), analysis.request.reading
    was_whole = (saved.reference.completeness.get("share_scored", Estimate(1)).value or 0) > 0.95
    is_needed = len(rows.models) > 1 and rows.rows_left_out and was_whole
    if not is_needed or is_its_data(saved, analysis.dataset.table):
        return analysis
    own = _own_columns(analysis)
    alone = replace(reading, score=own.scores, predicted=tuple(filter(None, [own.predicted])))
    alone = replace(alone, model=source.named[1:]) if source.named else alone
    request = replace(analysis.request, reading=alone, thresholds=(), bands=())
    request = replace(request, threshold=analysis.threshold, clear_below=analysis.clear_below)
    return Analysis(analysis.dataset.table, request)


def check_of(analysis: Analysis) -> tuple[AnySaved, CheckResult | InputError] | None:
    """Where a saved analysis has met other data: the check at the saved settings, or why not."""
    request, table = analysis.request, analysis.dataset.table

    def judge() -> tuple[AnySaved, CheckResult | InputError]:
        saved = parse_saved(request.against.encode(), "")
        with suppress(InputError):
            return saved, checked(saved, table)[0]
        try:  # the user may have named other columns
            named = {name: getattr(request.reading, name) for name in _RENAMED}
            return saved, checked(saved, table, options=named)[0]
        except InputError as error:
            return saved, InputError(error.sentence)

    return table.remember("check", request.against, judge, keep=1) if request.against else None


def _gate(
    saved: Saved, analysis: Analysis, margin: float, is_part_named: bool, parts: int = 1
) -> CheckResult:
    reference, decision = saved.reference, saved.decision
    if (reference.threshold, reference.clear_below) != (decision.threshold, decision.clear_below):
        raise InputError(
            "The saved decision has been edited, and the reference results are for the thresholds "
            "that it had before. Open it with its own data, and save it again."
        )
    aim, rows = saved.request.aim, analysis.predictions
    is_other_task = reference.recalls and reference.recalls.keys().isdisjoint(rows.classes)
    if rows.is_binary == bool(reference.recalls) or is_other_task:
        known = f" ({listed(reference.recalls)})" * bool(reference.recalls)
        raise InputError(
            f"The saved analysis has {len(reference.recalls) or 2:,} classes{known}, and this file "
            f"has {listed(rows.classes)}."
        )
    limits = aim.limits.within_share(aim.max_share, float(reference.total)) if aim else Limits()
    new, costs = _reference(analysis), _costs(analysis) if "cost" in reference.metrics else None
    found = {"cost": undefined("this file has no usable costs")} if costs is None else {}
    shares = None if analysis.design.real_rate else reference.former_shares(new)
    if shares is not None and sum(map(bool, rows.class_sizes)) > 1:
        found |= standardized(rows, analysis.model, new, shares, costs)
    doubts = [] if is_part_named else _part_doubts(reference, new, analysis)
    return run_checks(
        reference, new, limits, margin, standardized=found, doubts=doubts, parts=parts
    )


def _part_doubts(reference: Reference, new: Reference, analysis: Analysis) -> list[Doubt]:
    """Another part of a split may have stood in for the one that should be judged."""
    split = analysis.dataset.study.split
    if split is None:
        return []
    if "test" in map(split.kind_of, split.labels.names) and "test" not in split.kinds.values():
        return ["test-rows-unusable"]
    if set(split.kinds.values()) == {"training"}:
        return ["training-rows"]
    return ["other-part"] if (reference.part, new.part) == ("test", "validation") else []


def _files(table: ParsedFiles) -> tuple[DataFile, ...]:
    return tuple(DataFile(file.name, file.sha256) for file in table.files)


def _reference(analysis: Analysis) -> Reference:
    at, rows, study = analysis.threshold, analysis.predictions, analysis.dataset.study
    results = analysis.result_at(at), analysis.without_real_rate.result_at(at)
    costs, part, usable = _costs(analysis), study.design.reported_on, completeness(study)
    cost = cost_of_mistakes(rows, predicted(analysis.model, at), costs) if costs else None
    return replace(
        Reference.of(rows, *results, analysis.triage, cost),
        completeness=usable.shares,
        scored_by_class=usable.by_class,
        part=study.split.kinds[part] if study.split and part else None,
    )


def _costs(analysis: Analysis) -> Costs | None:
    """Those that the request gives, where this data has them."""
    with suppress(InputError):
        if analysis.predictions.is_binary and analysis.costs.are_given:
            return analysis.costs
    return None


def _source(analysis: Analysis) -> ModelSource:
    return analysis.dataset.saved[analysis.model_index]


def _own_columns(analysis: Analysis) -> ModelColumns:
    """As the file names them. Among stacked models, each has its model's name in front."""
    found, named = _source(analysis).columns, _source(analysis).named
    prefix = f"{named[1]}: " if named else ""
    return replace(
        found,
        scores=tuple(name.removeprefix(prefix) for name in found.scores),
        predicted=found.predicted and found.predicted.removeprefix(prefix),
    )


def _columns(analysis: Analysis) -> tuple[str, ...]:
    found = _own_columns(analysis)
    return found.scores or tuple(filter(None, [found.predicted]))


def _decision(analysis: Analysis, columns: Sequence[str] = ()) -> Decision:
    """`columns` are names for the model's own, in the formula."""
    model, at, design = _source(analysis), analysis.threshold, analysis.design
    names = tuple(columns) if len(columns) == len(_columns(analysis)) else _columns(analysis)
    pooling = (design.subject, design.per_subject) if design.per_subject else (None, None)
    return Decision(
        analysis.model.name,
        names,
        model.transform.names,
        pooled_formula(model.transform.formula(names, analysis.class_index), *pooling),
        analysis.predictions.positive,
        None if at is None else ">=",
        at,
        analysis.clear_below,
        *pooling,
        *(model.named or (None, None)),
    )


def _is_guessed(saved: Saved) -> bool:
    """The columns of unnamed arrays are guessed in a file; any others must be the saved ones."""
    return not (saved.request.reading.score or saved.request.reading.predicted)


def _of_saved_model(
    saved: Saved, analysis: Analysis, column: str | None, given: Collection[str]
) -> Analysis:
    wanted, models = saved.decision.model, analysis.of_each_model
    alike = [each for each in models if column in _columns(each)]
    same = [each for each in alike or models if each.model.name == wanted] or [
        each for each in alike if (_source(each).named or ("", ""))[1] == saved.decision.model_name
    ]
    is_named = any(name in given for name in ("score", "predicted", "model"))
    may_stand_alone = _is_guessed(saved) or saved.decision.model_name is not None
    is_chosen = is_named or (may_stand_alone and len(models) == 1)
    if found := same or (alike if len(alike) == 1 else models if is_chosen else []):
        return analysis if found[0].model is analysis.model else found[0]
    raise _other_model(wanted, (each.model.name for each in models))


def _of_saved_labels(
    saved: SavedLabels, table: ParsedFiles, request: Request, given: Collection[str]
) -> Multilabel:
    reading, _ = remapped(saved.of_label(next(iter(saved.labels))), request.reading, table, given)
    whole = Multilabel.of(Analysis(table, replace(request, reading=reading)))
    absent = [label for label in saved.labels if not whole or label not in whole.all.datasets]
    if whole is None or absent:
        raise InputError(
            f"The saved analysis has {len(saved.labels):,} labels, and {quoted(table.name)} lacks "
            f"{listed(absent)}. Add them, or name one label with {option('label')}."
        )
    models = whole.of_each_model
    same = [each for each in models if each.model_name == saved.model or len(models) == 1]
    if not same:
        raise _other_model(saved.model, whole.all.model_names)
    for label, own in saved.labels.items():
        each = same[0].labels[label]
        if _source(each).transform.names != own.decision.steps and not {*given} & _REREADING:
            raise _other_steps(own.decision.steps, each)
    return same[0]


def _other_model(wanted: str, names: Iterable[str]) -> InputError:
    return InputError(
        f"The saved decision is for the model {quoted(wanted)}, and this file has "
        f"{listed(names)}. Name the one to use with {option('score')}."
    )


def _read_alike(saved: Saved, analysis: Analysis) -> Analysis:
    """What a score is gets told from its values, and new values may suggest something else."""
    steps, request = saved.decision.steps, analysis.request
    kinds: list[ScoreKind] = ["confidence" if "confidence" in steps else "positive", "logits"]
    for kind in kinds:
        try:
            reading = replace(request.reading, score_kind=kind)
            again = Analysis(analysis.dataset.table, replace(request, reading=reading))
            if _source(again).transform.names == steps:
                return again
        except InputError:
            continue
    raise _other_steps(steps, analysis)


def _other_steps(steps: Sequence[str], analysis: Analysis) -> InputError:
    before, now = (
        " and ".join(_STEPS[step] for step in each) or "as they stand"
        for each in (steps, _source(analysis).transform.names)
    )
    return InputError(
        f"The saved analysis read its scores {before}, but those in "
        f"{listed(_columns(analysis))} can only be read {now}, so the saved "
        "threshold does not apply. Save the scores as they were saved before."
    )


def remapped(
    saved: Saved, reading: ReadOptions, table: ParsedFiles, given: Collection[str]
) -> tuple[ReadOptions, str | None]:
    """With the first column of the saved model. The options in `given` are the user's own word."""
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
