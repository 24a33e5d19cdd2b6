"""A saved analysis: the request, the decision and the reference results, as a small JSON file.

Users keep these for years. A change to any class in it needs a new `FORMAT`, and a migration.
"""

import json
import re
from dataclasses import MISSING, dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, Literal

from ..analysis.request import Request
from ..core.messages import InputError, printable, quoted
from ..core.reference import Reference
from ..reading.encode.score_transforms import StepName
from ..reading.options import NONE, POOLED, Pooling

FORMAT = 2
MARK = "saved analysis"
MOST_BYTES = 10_000_000  # room for the most labels

_MARKED = re.compile(rf'\W*{{.*?"cutline"\s*:\s*"{MARK}"'.encode(), re.DOTALL)


@dataclass(frozen=True)
class DataFile:
    name: str
    sha256: str


@dataclass(frozen=True)
class Decision:
    """What production code must do, in the terms of the user's own file."""

    model: str
    columns: tuple[str, ...]
    steps: tuple[StepName, ...]  # from the columns' numbers to the score
    score: str  # the same as a formula, for people
    positive: str | None
    flag_when: Literal[">="] | None
    threshold: float | None
    clear_below: float | None = None  # scores from here up to the threshold go to review
    subject: str | None = None  # a column: one decision is made for all rows with the same value
    per_subject: Pooling | None = None  # on their scores, pooled this way
    model_column: str | None = None  # where rows name their model, the decision is for those
    model_name: str | None = None  # with this name


def pooled_formula(score: str, subject: str | None, per_subject: Pooling | None) -> str:
    return f"{per_subject}({score}) over the rows of each {subject}" if per_subject else score


class _File:
    data: tuple[DataFile, ...]

    @property
    def data_name(self) -> str:
        return ", ".join(file.name for file in self.data)

    def to_bytes(self) -> bytes:
        content = {"cutline": MARK, "format": FORMAT, **_briefly(self)}
        text = json.dumps(content, indent=2, ensure_ascii=False, allow_nan=False)
        return f"{text}\n".encode(errors="replace")


@dataclass(frozen=True)
class Saved(_File):
    data: tuple[DataFile, ...]
    decision: Decision
    request: Request
    reference: Reference


@dataclass(frozen=True)
class SavedLabel:
    decision: Decision
    reference: Reference
    is_limited: bool = True  # by the request's limits: not so where no threshold could meet them


@dataclass(frozen=True)
class SavedLabels(_File):
    """Of a multilabel model as a whole."""

    data: tuple[DataFile, ...]
    model: str
    rows: int
    labels: dict[str, SavedLabel]
    request: Request

    def __post_init__(self) -> None:
        if not self.labels:
            raise ValueError("it has no labels")

    def of_label(self, label: str) -> Saved:
        """As if that label alone had been saved."""
        own, request = self.labels[label], self.request
        reading = replace(request.reading, label=label)
        aim = request.aim if own.is_limited else None
        alone = replace(request, reading=reading, model=own.decision.model, aim=aim)
        return Saved(self.data, own.decision, alone, own.reference)


AnySaved = Saved | SavedLabels


def is_saved_analysis(content: bytes) -> bool:
    """A damaged one too."""
    return len(content) <= MOST_BYTES and bool(_MARKED.match(content))


def read_saved(path: Path) -> AnySaved:
    try:
        with path.open("rb") as stream:
            return parse_saved(stream.read(MOST_BYTES + 1), path.name)
    except OSError as error:
        raise InputError(f"Cannot read {quoted(path, 200)}: {error.strerror}.") from None


def parse_saved(content: bytes, name: str) -> AnySaved:
    import msgspec

    def damaged(cause: object) -> InputError:
        return InputError(
            f"The saved analysis {quoted(name)} is damaged: {printable(str(cause)[:200])}. "
            "Restore it, or save it again."
        )

    if not is_saved_analysis(content):
        raise InputError(
            f"{quoted(name)} is not a saved analysis. That is a JSON file, of up to "
            f'{MOST_BYTES // 10**6} MB, that holds "cutline": "{MARK}".'
        )
    try:
        found = json.loads(content, parse_float=_finite, parse_constant=_finite)
        version, _ = found.pop("format", None), found.pop("cutline", None)
    except (ValueError, RecursionError) as error:
        raise damaged(error) from None
    if type(version) is not int or version < 1:
        raise damaged('its "format" is no version number')
    if version > FORMAT:
        raise InputError(
            f"{quoted(name)} was saved by a newer Cutline, in format {version}; this one reads up "
            f"to format {FORMAT}. Upgrade Cutline."
        )
    try:
        kind: Any = SavedLabels if "labels" in found else Saved
        saved: AnySaved = msgspec.convert(found, kind)
    except msgspec.ValidationError as error:
        raise damaged(str(error).replace("$.", "").rstrip(".")) from None
    if unknown := _unknown_key(found, msgspec.to_builtins(saved)):
        raise InputError(
            f"The saved analysis {quoted(name)} has an unknown key, {quoted(unknown[1:], 120)}. "
            "Correct its spelling, or remove it."
        )
    return _from_format_1(saved) if version == 1 else saved


def _from_format_1(saved: AnySaved) -> AnySaved:
    """Its decisions left the pooling and the stacked model to the request."""
    reading = saved.request.reading

    def completed(decision: Decision) -> Decision:
        if reading.per_subject:
            pooling = reading.subject, reading.per_subject
            score = pooled_formula(decision.score, *pooling)
            decision = replace(decision, score=score, subject=pooling[0], per_subject=pooling[1])
        if reading.model_column in (None, NONE) or reading.model == (POOLED,):
            return decision
        # Among several stacked models, a column had its model's name in front.
        name = reading.model[0] if reading.model and len(reading.model) == 1 else None
        own = [*(reading.score or ()), *(reading.predicted or ())]
        for column in (
            c for c in own if decision.columns and decision.columns[0].endswith(f": {c}")
        ):
            name = decision.columns[0].removesuffix(f": {column}")
        return replace(
            decision,
            columns=tuple(column.removeprefix(f"{name}: ") for column in decision.columns),
            score=decision.score.replace(f"{name}: ", ""),
            model_column=reading.model_column,
            model_name=name,
        )

    if isinstance(saved, Saved):
        return replace(saved, decision=completed(saved.decision))
    labels = {k: replace(own, decision=completed(own.decision)) for k, own in saved.labels.items()}
    return replace(saved, labels=labels)


def _finite(text: str) -> float:
    if not abs(number := float(text)) < float("inf"):
        raise ValueError(f"{text} is not a finite number")
    return number


def _briefly(item: Any) -> Any:
    """Without whatever has its default."""
    if isinstance(item, dict):
        return {key: _briefly(each) for key, each in item.items()}
    if isinstance(item, tuple | list):
        return [_briefly(each) for each in item]
    if not is_dataclass(item):
        return item
    return {
        each.name: _briefly(value)
        for each in fields(item)
        if (value := getattr(item, each.name))
        != (each.default if each.default_factory is MISSING else each.default_factory())
    }


def _unknown_key(given: Any, known: Any) -> str:
    """The path to the first one, which the decoder would pass over in silence."""
    inner: list[tuple[str, Any, Any]] = []
    if isinstance(given, dict):
        if extra := [key for key in given if key not in known]:
            return f".{extra[0]}"
        inner = [(f".{key}", each, known[key]) for key, each in given.items()]
    elif isinstance(given, list):
        inner = [(f"[{at}]", each, known[at]) for at, each in enumerate(given)]
    return next((step + path for step, *pair in inner if (path := _unknown_key(*pair))), "")
