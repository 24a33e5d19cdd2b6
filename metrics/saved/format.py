"""A saved analysis (the request, the decision and the reference results) and its JSON file."""

import json
import re
from dataclasses import MISSING, dataclass, field, fields, is_dataclass, replace
from pathlib import Path
from typing import Any

from ..analysis.request import Request
from ..core.messages import InputError, printable, quoted
from ..core.reference import Reference
from ..reading.options import NONE, POOLED, ReadOptions
from .schema import (
    FORMAT,
    DataFile,
    Decision,
    PageState,
    StoredAnalysis,
    StoredLabel,
    StoredLabels,
    StoredReference,
    copied,
    request_in,
    stored_request,
)

MARK = "saved analysis"
MOST_BYTES = 10_000_000  # room for the most labels

_MARKED = re.compile(rf'\W*{{.*?"cutline"\s*:\s*"{MARK}"'.encode(), re.DOTALL)


@dataclass(frozen=True)
class _SavedBase:
    data: tuple[DataFile, ...]
    request: Request
    page: PageState = field(default_factory=PageState, kw_only=True)

    @property
    def data_name(self) -> str:
        return ", ".join(file.name for file in self.data)


@dataclass(frozen=True)
class Saved(_SavedBase):
    """A saved analysis of one model with two or many classes."""

    decision: Decision
    reference: Reference


@dataclass(frozen=True)
class SavedLabel:
    decision: Decision
    reference: Reference
    is_limited: bool = True  # by the request's limits: not so where no threshold could meet them


@dataclass(frozen=True)
class SavedLabels(_SavedBase):
    """A saved analysis of a multilabel model as a whole."""

    model: str
    rows: int
    labels: dict[str, SavedLabel]

    def of_label(self, label: str) -> Saved:
        """The analysis as if that label alone had been saved."""
        saved, request = self.labels[label], self.request
        alone = replace(
            request,
            reading=replace(request.reading, label=label),
            model=saved.decision.model,
            goal=request.goal if saved.is_limited else None,
        )
        return Saved(self.data, alone, saved.decision, saved.reference, page=self.page)


AnySaved = Saved | SavedLabels


def pooled_formula(score: str, subject: str | None, per_subject: str | None) -> str:
    """A decision's formula, with any pooling of a subject's rows."""
    return f"{per_subject}({score}) over the rows of each {subject}" if per_subject else score


def to_bytes(saved: AnySaved) -> bytes:
    """The content of the file."""
    request = stored_request(saved.request, saved.page)
    stored: StoredAnalysis | StoredLabels
    if isinstance(saved, Saved):
        reference = copied(saved.reference, StoredReference)
        stored = StoredAnalysis(saved.data, saved.decision, request, reference)
    else:
        labels = {
            name: StoredLabel(
                label.decision, copied(label.reference, StoredReference), label.is_limited
            )
            for name, label in saved.labels.items()
        }
        stored = StoredLabels(saved.data, saved.model, saved.rows, labels, request)
    content = {"cutline": MARK, "format": FORMAT, **_without_defaults(stored)}
    text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
    return f"{text}\n".encode(errors="replace")


def is_saved_analysis(content: bytes) -> bool:
    """Whether this is marked as a saved analysis, even a damaged one."""
    return len(content) <= MOST_BYTES and bool(_MARKED.match(content))


def read_saved(path: Path) -> AnySaved:
    try:
        with path.open("rb") as stream:
            return parse_saved(stream.read(MOST_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None


def parse_saved(content: bytes, name: str) -> AnySaved:
    """Read a file of any released format. Raises `InputError`, with the cause, if it is damaged."""
    import msgspec

    if not is_saved_analysis(content):
        raise InputError(
            f"{quoted(name)} is not a saved analysis. That is a JSON file, of up to "
            f'{MOST_BYTES // 10**6} MB, that holds "cutline": "{MARK}".'
        )
    try:
        data = json.loads(content, parse_float=_finite, parse_constant=_finite)
        version, _ = data.pop("format", None), data.pop("cutline", None)
    except (ValueError, RecursionError) as error:
        raise _damaged(name, error) from None
    if type(version) is not int or version < 1:
        raise _damaged(name, 'its "format" is no version number')
    if version > FORMAT:
        raise InputError(
            f"{quoted(name)} was saved by a newer Cutline, in format {version}; this one reads up "
            f"to format {FORMAT}. Upgrade Cutline."
        )
    try:
        schema: Any = StoredLabels if "labels" in data else StoredAnalysis
        stored = msgspec.convert(data, schema)
        unknown = _unknown_key(data, msgspec.to_builtins(stored))
        saved = None if unknown else _saved_in(stored, version)
    except (msgspec.ValidationError, ValueError) as error:
        raise _damaged(name, str(error).replace("$.", "").rstrip(".")) from None
    if saved is None:
        raise InputError(
            f"The saved analysis {quoted(name)} has an unknown key, {quoted(unknown[1:], 120)}. "
            "Correct its spelling, or remove it."
        )
    return saved


def _damaged(name: str, cause: object) -> InputError:
    return InputError(
        f"The saved analysis {quoted(name)} is damaged: {printable(str(cause)[:200])}. "
        "Restore it, or save it again."
    )


def _saved_in(stored: StoredAnalysis | StoredLabels, version: int) -> AnySaved:
    request, page = request_in(stored.request)

    def parts(of: StoredAnalysis | StoredLabel) -> tuple[Decision, Reference]:
        decision = _from_format_1(of.decision, request.reading) if version == 1 else of.decision
        return decision, copied(of.reference, Reference)

    if isinstance(stored, StoredAnalysis):
        return Saved(stored.data, request, *parts(stored), page=page)
    if not stored.labels:
        raise ValueError("it has no labels")
    labels = {
        name: SavedLabel(*parts(each), each.is_limited) for name, each in stored.labels.items()
    }
    return SavedLabels(stored.data, request, stored.model, stored.rows, labels, page=page)


def _from_format_1(decision: Decision, reading: ReadOptions) -> Decision:
    """Format 1 left the pooling of subjects, and the name of a stacked model, to the request."""
    if reading.per_subject:
        score = pooled_formula(decision.score, reading.subject, reading.per_subject)
        decision = replace(
            decision, score=score, subject=reading.subject, per_subject=reading.per_subject
        )
    if reading.model_column in (None, NONE) or reading.model == (POOLED,):
        return decision
    # Among several stacked models, each column had its model's name in front.
    name = reading.model[0] if reading.model and len(reading.model) == 1 else None
    first = next(iter(decision.columns), "")
    for column in (*(reading.score or ()), *(reading.predicted or ())):
        name = first.removesuffix(f": {column}") if first.endswith(f": {column}") else name
    return replace(
        decision,
        columns=tuple(column.removeprefix(f"{name}: ") for column in decision.columns),
        score=decision.score.replace(f"{name}: ", ""),
        model_column=reading.model_column,
        model_name=name,
    )


def _finite(text: str) -> float:
    if not abs(number := float(text)) < float("inf"):
        raise ValueError(f"{text} is not a finite number")
    return number


def _without_defaults(item: Any) -> Any:
    """A dataclass as JSON data, leaving out each field that has its default."""
    if isinstance(item, dict):
        return {key: _without_defaults(each) for key, each in item.items()}
    if isinstance(item, tuple | list):
        return [_without_defaults(each) for each in item]
    if not is_dataclass(item):
        return item
    return {
        each.name: _without_defaults(value)
        for each in fields(item)
        if (value := getattr(item, each.name))
        != (each.default if each.default_factory is MISSING else each.default_factory())
    }


def _unknown_key(given: Any, known: Any) -> str:
    """The path to the first unknown key, which the decoder would pass over in silence."""
    inner: list[tuple[str, Any, Any]] = []
    if isinstance(given, dict):
        if extra := [key for key in given if key not in known]:
            return f".{extra[0]}"
        inner = [(f".{key}", each, known[key]) for key, each in given.items()]
    elif isinstance(given, list):
        inner = [(f"[{at}]", each, known[at]) for at, each in enumerate(given)]
    return next((step + path for step, *pair in inner if (path := _unknown_key(*pair))), "")
