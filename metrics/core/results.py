"""Every model's results with the analyses that were asked for: the JSON, as objects."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from .calibration import Calibration, NoCalibration
from .choice import Choice
from .comparison import Comparison
from .evaluation import ModelResult, plain
from .groups import GroupResult
from .intervals import Estimate
from .messages import Note
from .option_names import OptionStyle
from .review_band import ReviewBand
from .study_design import Folds, StudyDesign

JSON_FORMAT = 1


@dataclass(frozen=True, eq=False)
class Findings:
    """One model's further analyses, each only where it was asked for."""

    choice: Choice | None = None
    calibration: Calibration | NoCalibration | None = None
    groups: Sequence[GroupResult] = ()
    folds: Folds | None = None
    triage: ReviewBand | None = None


@dataclass(frozen=True, eq=False)
class Evaluation:
    """All that a report holds. `to_dict` gives the JSON."""

    rows: int
    rows_left_out: int
    classes: tuple[str, ...]
    positive: str | None
    design: StudyDesign
    notes: tuple[Note, ...]
    baselines: dict[str, dict[str, Estimate]]
    models: tuple[ModelResult, ...]
    findings: tuple[Findings, ...]  # beside `models`
    comparisons: Sequence[Comparison]
    reading: Sequence[object] = ()  # each column's role and the reason, where asked for

    def to_dict(self, option_style: OptionStyle | None = None) -> dict[str, Any]:
        models = [
            result.to_dict() | {key: plain(each) for key, each in vars(findings).items() if each}
            for result, findings in zip(self.models, self.findings, strict=True)
        ]
        optional = {"comparisons": self.comparisons, "reading": self.reading}
        return {
            "format": JSON_FORMAT,
            "rows": self.rows,
            "rows_left_out": self.rows_left_out,
            "classes": list(self.classes),
            "positive": self.positive,
            "design": self.design.to_dict(),
            "notes": [note.to_dict(option_style) for note in self.notes],
            "baselines": plain(self.baselines),
            "models": models,
        } | {key: plain(each) for key, each in optional.items() if each}


@dataclass(frozen=True, eq=False)
class MultilabelResult:
    """One multilabel model's metrics, averaged over its labels and its cases."""

    name: str
    metrics: dict[str, Estimate]
    baseline: dict[str, Estimate]  # of predicting no label at all
    complete_rows: int  # those that have every label, which the figures per case rest on

    def to_dict(self) -> dict[str, Any]:
        return dict(plain(vars(self)))


@dataclass(frozen=True, eq=False)
class LabelsEvaluation(Evaluation):
    """A multilabel evaluation. Its classes and models are those of each of its `labels`."""

    labels: Mapping[str, Evaluation] = field(default_factory=dict)
    overall: tuple[MultilabelResult, ...] = ()

    def to_dict(self, option_style: OptionStyle | None = None) -> dict[str, Any]:
        shared = super().to_dict(option_style)
        for key in ("classes", "positive", "baselines", "models"):
            del shared[key]
        labels = {name: each.to_dict(option_style) for name, each in self.labels.items()}
        return shared | {"labels": labels, "overall": plain(self.overall)}
